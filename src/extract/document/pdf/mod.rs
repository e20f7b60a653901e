//! Extracts a PDF's text, in the sections of its outline or else a section for each page.
//!
//! The pdfplumber library decodes the fonts and places the glyphs.

mod broken_words;
mod letters;
mod lines;
mod outline;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use lopdf::{DecompressError, Document, LoadOptions};
use pdfplumber::{ExtractOptions, Pdf, PdfError, PdfErrorKind};

use crate::extract::builder::{Builder, FILE};
use crate::extract::unread::{over_limit, unreadable};
use crate::extract::{package, prose_mentions};
use crate::record::code::NO_TEXT;
use crate::record::{Kind, Unread};
use crate::util::text::{counted, first_sentence};
use lines::Line;

/// The limit for one unpacked stream.
const MAX_STREAM_MEGABYTES: usize = 64;
const MAX_PAGES: usize = 5000;

/// Adds the sections. Returns the text that their spans refer to, unless each was given its own.
pub fn extract(bytes: &[u8], builder: &mut Builder) -> Result<String, Unread> {
    let pdf = open(bytes)?;
    let read = |index: usize| pdf.page(index).ok().map(|page| lines::of(&page));
    let pages: Vec<Option<Vec<Line>>> = (0..pdf.page_count()).map(read).collect();
    report_gaps(&pages, builder);
    let mut pages: Vec<Vec<Line>> = pages.into_iter().map(Option::unwrap_or_default).collect();
    broken_words::join(&mut pages);
    builder.file().fields.push("pages", pages.len() as i64);
    Ok(outline::add_sections(&pages, pdf.bookmarks(), builder).unwrap_or_else(|| {
        add_pages(&pages, builder);
        String::new()
    }))
}

fn open(bytes: &[u8]) -> Result<Pdf, Unread> {
    if has_oversized_stream(bytes) {
        let detail = format!("a part of it unpacks to over the limit of {MAX_STREAM_MEGABYTES} MB");
        return Err(over_limit(detail));
    }
    let options = ExtractOptions {
        max_pages: Some(MAX_PAGES),
        collect_warnings: false,
        ..Default::default()
    };
    let refusal = |error: PdfError| match error.kind() {
        PdfErrorKind::PasswordRequired | PdfErrorKind::InvalidPassword => package::encrypted(),
        PdfErrorKind::ResourceLimit => {
            over_limit(format!("it has over the limit of {MAX_PAGES} pages"))
        }
        _ => unreadable("it is cut off or damaged"),
    };
    Some(Pdf::open_bytes(bytes, Some(options)).map_err(refusal)?)
        .filter(|pdf| pdf.page_count() > 0)
        .ok_or_else(|| unreadable("it has no page that can be found, so it is cut off or damaged"))
}

/// Pdfplumber unpacks streams with no limit, so they are measured first. It never unpacks pictures.
fn has_oversized_stream(bytes: &[u8]) -> bool {
    let limit = MAX_STREAM_MEGABYTES << 20;
    let is_over = |error: lopdf::Error| {
        matches!(error, lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }))
    };
    let options = LoadOptions { max_decompressed_size: Some(limit), ..LoadOptions::default() };
    Document::load_mem_with_options(bytes, options).map_or_else(is_over, |document| {
        let streams = document.objects.values().filter_map(|object| object.as_stream().ok());
        streams
            .filter(|stream| {
                !stream
                    .dict
                    .get(b"Subtype")
                    .and_then(|sort| sort.as_name())
                    .is_ok_and(|sort| sort == b"Image")
            })
            .any(|stream| stream.decompressed_content_with_limit(limit).is_err_and(is_over))
    })
}

/// Notes the pages whose text is missing in whole or in part.
fn report_gaps(pages: &[Option<Vec<Line>>], builder: &mut Builder) {
    let is_garbled = |lines: &&Vec<Line>| {
        let characters = || lines.iter().flat_map(|line| line.text.chars());
        characters().filter(|c| *c == char::REPLACEMENT_CHARACTER).count() * 10
            > characters().count()
    };
    let read = || pages.iter().flatten();
    for (count, why) in [
        (read().filter(|lines| lines.is_empty()).count(), "gave no text: pictures are not read"),
        (read().filter(is_garbled).count(), "used a font that does not say what its letters are"),
        (pages.len() - read().count(), "could not be read, so the file may be damaged"),
    ] {
        if count > 0 {
            builder.problem(NO_TEXT, None, format!("{} {why}", counted(count, "page")));
        }
    }
}

fn add_pages(pages: &[Vec<Line>], builder: &mut Builder) {
    for (lines, number) in pages.iter().zip(1..).filter(|(lines, _)| !lines.is_empty()) {
        let text = lines.iter().map(|line| &line.text).join("\n");
        let name = format!("Page {number}");
        let ordinal = builder.add(FILE, Kind::Section, &name);
        builder.give_text(ordinal, &text);
        prose_mentions::mention(&text, ordinal, builder);
        let record = builder.record(ordinal);
        record.summary = first_sentence(&text);
        record.at = Some(name);
        if ordinal == FILE + 1 {
            builder.file().summary = first_sentence(&text);
        }
    }
}
