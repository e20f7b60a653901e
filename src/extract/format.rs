//! Decides how to read a file from its name and first bytes. Content overrules the extension.

use super::code::{Language, Languages};
use super::data::Syntax;
use super::level::engines;
use super::level::reader::{EngineFile, Head, ReadBinary, ReadLine, TextReader};
use super::package::{COMPOUND_MAGIC, ZIP_MAGIC};
use super::sniff;
use super::unread::{MEGABYTE, over_limit, unreadable};
use crate::config::ReaderConfig;
use crate::record::{Unread, UnreadCause, is_office_file, is_workbook_extension, media_sort, path};
use crate::util::decode::{self, EncodingRule};

const NUL_BYTES: &str = "it has NUL bytes, as UTF-16 without a byte order mark does; save it as \
    UTF-8, or name its encoding under [scan.encoding] in percept.toml";

/// Which reader gets a file.
#[derive(Clone)]
pub enum ReadAs<'a> {
    /// The file is decoded, and then read in this format.
    Text(TextFormat<'a>),
    /// A workbook or a Word document. Only the whole file tells which.
    Office,
    /// A PDF document.
    Pdf,
    /// A binary format of an engine.
    Engine(ReadBinary),
    /// An in-house format. What this command prints about the file is extracted.
    InHouse(&'a ReaderConfig),
    /// The file is not read, for this reason.
    Unread(Unread),
}

impl ReadAs<'_> {
    /// About how much memory reading takes at most, for each byte of the file.
    pub fn memory_per_byte(&self) -> u64 {
        match self {
            ReadAs::Unread(_) => 0,
            ReadAs::Text(TextFormat::Engine(_) | TextFormat::Plain | TextFormat::Markdown)
            | ReadAs::Engine(_)
            | ReadAs::Pdf => 5,
            ReadAs::Text(_) | ReadAs::Office | ReadAs::InHouse(_) => 40,
        }
    }
}

/// Which reader gets the text of a file.
#[derive(Clone)]
pub enum TextFormat<'a> {
    /// Source code.
    Code(&'a Language),
    /// JSON, XML or another general syntax.
    Data(Syntax),
    /// A table such as CSV.
    Delimited,
    /// A workbook that was saved as XML Spreadsheet 2003.
    XmlWorkbook,
    /// Plain text, unless it turns out to be a table with tabs.
    MaybeTabbed,
    /// A Markdown document.
    Markdown,
    /// Text of no known format.
    Plain,
    /// A text format of an engine.
    Engine(TextReader),
    /// A file that only gives its neighbour an id.
    Sidecar(ReadLine),
}

/// Chooses the reader for a file of `size` bytes that begins with `bytes`.
pub fn identify<'a>(
    path: &str,
    bytes: &[u8],
    size: u64,
    encoding: EncodingRule,
    languages: &'a Languages,
) -> Result<ReadAs<'a>, Unread> {
    let extension = &*path::extension(path).to_ascii_lowercase();
    let text = decode::decode_head(bytes, encoding);
    let head = Head { path, extension, bytes, text: text.as_deref().map(str::trim_ascii_start) };
    let is_office = is_office_file(path);
    let may_be_misnamed =
        is_office || ["csv", "tsv", "txt", "pdf", "xml", "md", ""].contains(&extension);
    let has = |marker: &str| memchr::memmem::find(bytes, marker.as_bytes()).is_some();
    let is_package = bytes.starts_with(ZIP_MAGIC)
        && (may_be_misnamed || extension != "pptx" && (has("xl/work") || has("word/document")));
    let as_text = |(format, max_megabytes)| (ReadAs::Text(format), max_megabytes);
    let binary = || Unread::new(UnreadCause::Binary, "binary");
    let (format, max_megabytes) = match engines::identify(&head) {
        _ if sniff::is_lfs_pointer(bytes) => {
            let detail = "a Git LFS pointer; run `git lfs pull`";
            return Err(Unread::new(UnreadCause::LfsPointer, detail));
        }
        _ if is_package || bytes.starts_with(COMPOUND_MAGIC) && may_be_misnamed => {
            (ReadAs::Office, 512)
        }
        _ if bytes.starts_with(b"%PDF-") && extension != "ai" => (ReadAs::Pdf, 256),
        _ if is_office && size == 0 => {
            return Err(unreadable("it is empty, so its saving was cut off"));
        }
        _ if is_office && bytes.starts_with(b"{\\rtf") => {
            let detail = "an RTF file; open it in Word or LibreOffice and save it as .docx";
            return Err(Unread::unsupported(detail));
        }
        Some(EngineFile::Binary { max_megabytes, read }) => (ReadAs::Engine(read), max_megabytes),
        _ if media_sort(path).is_some() => return Err(binary()),
        Some(EngineFile::Text(reader)) => {
            as_text((TextFormat::Engine(reader), reader.max_megabytes))
        }
        Some(EngineFile::Data(syntax)) => as_text((TextFormat::Data(syntax), 64)),
        Some(EngineFile::Sidecar(read_line)) => as_text((TextFormat::Sidecar(read_line), 64)),
        Some(EngineFile::NeedsText(remedy)) => {
            let detail = format!("saved in binary form; {remedy}");
            return Err(Unread::new(UnreadCause::BinaryLevel, detail));
        }
        None if let Some(start) = head.text => as_text(text_format(&head, start, languages)),
        None if !is_office && is_text_but_for_nuls(&head, languages) => {
            return Err(Unread::unsupported(NUL_BYTES));
        }
        None if is_office || ["pdf", "csv", "tsv"].contains(&extension) => {
            return Err(unreadable(format!(
                "its contents are no {extension}: it is damaged, or encrypted by another program"
            )));
        }
        None => return Err(binary()),
    };
    if size > max_megabytes * MEGABYTE {
        let megabytes = size.div_ceil(MEGABYTE);
        return Err(over_limit(format!("{megabytes} MB is over the limit of {max_megabytes} MB")));
    }
    Ok(format)
}

/// Whether a file is named as text, and seems to be binary only because of its NUL bytes.
///
/// The name is not enough, because a `.ts` file may be a video and a `.lua` file bytecode.
fn is_text_but_for_nuls(head: &Head<'_>, languages: &Languages) -> bool {
    let nuls = memchr::memchr_iter(0, head.bytes).count();
    match text_format(head, "", languages).0 {
        TextFormat::Plain | TextFormat::MaybeTabbed if head.extension != "txt" => false,
        // Chinese or Japanese in UTF-16 has few NUL bytes and many that look like controls.
        TextFormat::Delimited if nuls * 50 > head.bytes.len() => true,
        _ => nuls * 50 > head.bytes.len() && decode::has_few_controls(head.bytes),
    }
}

/// The format of a text that begins with `start`, and that format's size limit in megabytes.
fn text_format<'a>(
    &Head { path, extension, .. }: &Head<'_>,
    start: &str,
    languages: &'a Languages,
) -> (TextFormat<'a>, u64) {
    match extension {
        _ if let Some(language) = languages.for_file(path, start) => {
            (TextFormat::Code(language), 16)
        }
        "md" | "markdown" | "mdx" => (TextFormat::Markdown, 32),
        _ if is_xml_workbook(start) => (TextFormat::XmlWorkbook, 64),
        _ if let Some(syntax) = Syntax::of(engines::data_extension(extension), start) => {
            (TextFormat::Data(syntax), 64)
        }
        "csv" | "tsv" | "tab" | "psv" => (TextFormat::Delimited, 256),
        _ if is_workbook_extension(extension) && !start.starts_with('<') => {
            (TextFormat::Delimited, 256)
        }
        "txt" | "dat" | "bytes" | "tbl" => (TextFormat::MaybeTabbed, 128),
        _ => (TextFormat::Plain, 32),
    }
}

fn is_xml_workbook(start: &str) -> bool {
    let root = start.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']));
    root.filter(|_| start.starts_with('<')).is_some_and(|root| {
        root.split_whitespace().next().is_some_and(|name| name.ends_with("Workbook"))
            && root.contains("urn:schemas-microsoft-com:office:spreadsheet")
    })
}
