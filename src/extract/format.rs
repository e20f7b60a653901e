//! Tells how to read a file from its name and first bytes. Content overrules the extension.

use super::code::{Language, Languages};
use super::data::Syntax;
use super::level::{godot, sidecar, unity, unreal};
use super::package::{COMPOUND_MAGIC, ZIP_MAGIC};
use super::{MEGABYTE, over_limit, sniff, unreadable};
use crate::config::ReaderConfig;
use crate::record::{Unread, UnreadCause, is_office_file, is_workbook_extension, path};
use crate::util::decode;

#[derive(Clone)]
pub enum ReadAs<'a> {
    Text(TextFormat<'a>),
    /// A workbook or a Word document; only the whole file tells which.
    Office,
    Pdf,
    Unreal,
    /// What is extracted is what this command prints.
    Foreign(&'a ReaderConfig),
    Unread(Unread),
}

#[derive(Clone)]
pub enum TextFormat<'a> {
    Code(&'a Language),
    Data(Syntax),
    Delimited,
    /// Plain text, unless it turns out to be a table with tabs.
    MaybeTabbed,
    Markdown,
    Plain,
    Godot,
    Sidecar,
    Unity,
}

pub fn identify<'a>(file: &str, head: &[u8], size: u64, languages: &'a Languages) -> ReadAs<'a> {
    let extension = path::extension(file).to_ascii_lowercase();
    let extension = extension.as_str();
    let is_office = is_office_file(file);
    let may_be_misnamed =
        is_office || ["csv", "tsv", "txt", "pdf", "xml", "md", ""].contains(&extension);
    let has = |marker: &str| memchr::memmem::find(head, marker.as_bytes()).is_some();
    let is_package = head.starts_with(ZIP_MAGIC)
        && (may_be_misnamed || extension != "pptx" && (has("xl/work") || has("word/document")));
    let (format, limit_megabytes) = match () {
        () if sniff::is_lfs_pointer(head) => {
            return ReadAs::Unread(Unread::new(
                UnreadCause::LfsPointer,
                "a Git LFS pointer; run `git lfs pull`",
            ));
        }
        () if is_package || head.starts_with(COMPOUND_MAGIC) && may_be_misnamed => {
            (ReadAs::Office, 512)
        }
        () if head.starts_with(b"%PDF-") && extension != "ai" => (ReadAs::Pdf, 256),
        () if is_office && size == 0 => {
            return ReadAs::Unread(unreadable("it is empty, so its saving was cut off"));
        }
        () if head.starts_with(b"{\\rtf") && is_office => {
            return ReadAs::Unread(Unread::unsupported(
                "an RTF file; open it in Word or LibreOffice and save it as .docx",
            ));
        }
        () if head.starts_with(&unreal::package::MAGIC) && extension != "uexp"
            || ["uasset", "umap"].contains(&extension) =>
        {
            (ReadAs::Unreal, 1024)
        }
        () if crate::record::media_sort(file).is_some() => {
            return ReadAs::Unread(Unread::new(UnreadCause::Binary, "binary"));
        }
        () if decode::is_text(head) => text_format(file, extension, head, languages),
        () if let Some(remedy) = way_to_text(extension, head) => {
            return ReadAs::Unread(Unread::new(
                UnreadCause::BinaryLevel,
                format!("saved in binary form; {remedy}"),
            ));
        }
        () if is_office || ["pdf", "csv", "tsv"].contains(&extension) => {
            return ReadAs::Unread(unreadable(format!(
                "its contents are no {extension}: it is damaged, or encrypted by another program"
            )));
        }
        () => return ReadAs::Unread(Unread::new(UnreadCause::Binary, "binary")),
    };
    if size > limit_megabytes * MEGABYTE {
        return ReadAs::Unread(over_limit(format!(
            "{} MB is over the limit of {limit_megabytes} MB",
            size.div_ceil(MEGABYTE)
        )));
    }
    format
}

/// For a binary scene or asset that its engine can also save as text.
fn way_to_text(extension: &str, head: &[u8]) -> Option<&'static str> {
    match extension {
        _ if head.starts_with(b"RSRC") || head.starts_with(b"RSCC") => {
            Some("save it from Godot as .tscn or .tres")
        }
        "unity" | "prefab" | "asset" | "mat" | "controller" | "anim" => {
            Some("set Unity's Asset Serialization to Force Text")
        }
        _ => None,
    }
}

/// With its limit in megabytes.
fn text_format<'a>(
    file: &str,
    extension: &str,
    head: &[u8],
    languages: &'a Languages,
) -> (ReadAs<'a>, u64) {
    let start = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    let is_markup = start.starts_with(b"<");
    let (format, limit_megabytes) = match extension {
        _ if unity::is_unity(start)
            || ["unity", "prefab"].contains(&extension) && !start.starts_with(b"[") =>
        {
            (TextFormat::Unity, 1024)
        }
        _ if godot::is_godot(file, start) => (TextFormat::Godot, 256),
        _ if sidecar::is_sidecar(extension, start) => (TextFormat::Sidecar, 64),
        "tsx" if start.starts_with(b"<tileset") => (TextFormat::Data(Syntax::Xml), 64),
        _ if let Some(language) = languages.for_file(extension, head) => {
            (TextFormat::Code(language), 16)
        }
        "md" | "markdown" | "mdx" => (TextFormat::Markdown, 32),
        _ if let Some(syntax) = Syntax::of(extension, head) => (TextFormat::Data(syntax), 64),
        "csv" | "tsv" | "tab" | "psv" => (TextFormat::Delimited, 256),
        _ if is_workbook_extension(extension) && !is_markup => (TextFormat::Delimited, 256),
        "txt" | "dat" | "bytes" | "tbl" => (TextFormat::MaybeTabbed, 128),
        _ => (TextFormat::Plain, 32),
    };
    (ReadAs::Text(format), limit_megabytes)
}
