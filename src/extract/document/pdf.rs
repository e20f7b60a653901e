//! Extracts a PDF's text, with a section for each page.

use lopdf::{Document, LoadOptions};

use crate::extract::builder::{Builder, FILE};
use crate::extract::unread::{over_limit, unreadable};
use crate::extract::{package, prose_mentions};
use crate::record::code::NO_TEXT;
use crate::record::{Kind, Unread};
use crate::util::text::{counted, first_sentence};

/// The limit for one unpacked stream.
const MAX_STREAM_BYTES: usize = 64 << 20;
const MAX_PAGES: usize = 5000;

/// Adds a section for each page that has text.
pub fn extract(bytes: &[u8], builder: &mut Builder) -> Result<(), Unread> {
    let options =
        LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..LoadOptions::default() };
    let document = Document::load_mem_with_options(bytes, options).map_err(|error| match error
        .to_string()
    {
        cause if cause.contains("password") || cause.contains("crypt") => package::encrypted(),
        cause => unreadable(format!("it is cut off or damaged ({cause})")),
    })?;
    let pages = document.get_pages();
    match pages.len() {
        _ if document.is_encrypted() => return Err(package::encrypted()),
        0 => {
            return Err(unreadable(
                "it has no page that can be found, so it is cut off or damaged",
            ));
        }
        count if count > MAX_PAGES => {
            return Err(over_limit(format!("{count} pages are over the limit of {MAX_PAGES}")));
        }
        _ => {}
    }
    let mut opening = String::new();
    let mut textless = 0;
    for number in pages.keys() {
        let text =
            document.extract_text_with_limit(&[*number], MAX_STREAM_BYTES).unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let text = Vec::from_iter(lines).join("\n");
        if text.is_empty() {
            textless += 1;
            continue;
        }
        let ordinal = builder.add(FILE, Kind::Section, &format!("Page {number}"));
        builder.give_text(ordinal, &text);
        prose_mentions::mention(&text, ordinal, builder);
        let record = builder.record(ordinal);
        record.summary = first_sentence(&text);
        record.at = Some(format!("Page {number}"));
        if opening.is_empty() {
            opening.clone_from(&record.summary);
        }
    }
    if textless > 0 {
        builder.problem(
            NO_TEXT,
            None,
            format!("{} gave no text: pictures are not read", counted(textless, "page")),
        );
    }
    builder.file().summary = opening;
    builder.file().fields.push("pages", pages.len() as i64);
    Ok(())
}
