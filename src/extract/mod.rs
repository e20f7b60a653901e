//! Turns the bytes of one file into records, mentions and problems.
//!
//! Nothing here opens a file or reads the store, so files can be extracted in any order.

mod builder;
pub mod code;
mod lines;
mod sniff;
#[cfg(test)]
pub mod testing;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::{Encoding, UTF_8};

use crate::config::{ConfigError, PROJECT_FILE, ProjectConfig};
use crate::decode;
use crate::record::{Extraction, FileEntry, Kind, Severity, Unread, UnreadCause, path};
use crate::resources::Files;
use builder::Builder;
use code::{Language, Languages};

const MEGABYTE: u64 = 1 << 20;

/// Every way of reading a file that one project has.
pub struct Extractors {
    pub languages: Languages,
    legacy_encoding: Option<&'static Encoding>,
    fingerprint: blake3::Hash,
}

/// How a file is to be read, as told by its name and first bytes.
#[derive(Clone)]
pub enum Format<'a> {
    Code(&'a Language),
    Markdown,
    PlainText,
    Unread(Unread),
}

impl Extractors {
    pub fn new(config: &ProjectConfig, data: Files) -> Result<Extractors, ConfigError> {
        let label = config.scan.encoding.as_deref();
        let unknown_encoding = |label: &str| ConfigError {
            path: PROJECT_FILE.into(),
            cause: format!("`{label}` is no encoding; try gbk, big5, shift_jis, euc-kr or windows-1252"),
        };
        let legacy_encoding = label
            .map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown_encoding(label)))
            .transpose()?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(env!("EXTRACT_FINGERPRINT").as_bytes()).update(label.unwrap_or_default().as_bytes());
        for (name, text) in data.iter().filter(|(_, text)| matches!(text, std::borrow::Cow::Owned(_))) {
            hasher.update(name.as_bytes()).update(text.as_bytes());
        }
        Ok(Extractors { languages: Languages::new(&data)?, legacy_encoding, fingerprint: hasher.finalize() })
    }

    /// Changes whenever the same bytes at the same path might give other records.
    pub fn fingerprint(&self) -> &[u8] {
        self.fingerprint.as_bytes()
    }

    /// `head` is the first [`decode::HEAD_BYTES`] of the file. For [`Format::Unread`] no more is needed.
    pub fn identify(&self, path: &str, head: &[u8], size: u64) -> Format<'_> {
        if sniff::is_lfs_pointer(head) {
            return Format::Unread(Unread::new(UnreadCause::LfsPointer, "a Git LFS pointer; run `git lfs pull`"));
        }
        if !decode::is_text(head) {
            return Format::Unread(Unread::new(UnreadCause::Binary, "binary"));
        }
        let extension = path::extension(path).to_ascii_lowercase();
        let (format, limit_megabytes) = match self.languages.for_file(&extension, head) {
            Some(language) => (Format::Code(language), 16),
            None if matches!(extension.as_str(), "md" | "markdown" | "mdx") => (Format::Markdown, 32),
            None => (Format::PlainText, 32),
        };
        if size > limit_megabytes * MEGABYTE {
            let detail = format!("{} MB is over the limit of {limit_megabytes} MB", size.div_ceil(MEGABYTE));
            return Format::Unread(Unread::new(UnreadCause::TooLarge, detail));
        }
        format
    }

    /// Never fails: what goes wrong with one file is that file's problem.
    pub fn extract(&self, path: &str, format: &Format<'_>, bytes: Vec<u8>) -> Extraction {
        catch_unwind(AssertUnwindSafe(|| self.read(path, format, bytes)))
            .unwrap_or_else(|_| {
                Err(Unread::new(UnreadCause::Unreadable, "Percept's reader failed on it; this is a bug"))
            })
            .unwrap_or_else(|unread| unread_file(path, unread))
    }

    fn read(&self, path: &str, format: &Format<'_>, bytes: Vec<u8>) -> Result<Extraction, Unread> {
        let mut builder = Builder::new(path, Kind::File);
        let text = self.decode(bytes, &mut builder);
        let name = match format {
            Format::Code(language) => code::extract(language, &text, &mut builder).map(|()| language.name.as_str())?,
            Format::Markdown => {
                text::markdown(&text, &mut builder);
                "markdown"
            }
            Format::PlainText => {
                text::plain(&text, &mut builder);
                "text"
            }
            Format::Unread(unread) => return Err(unread.clone()),
        };
        let generated = sniff::says_generated(&text, matches!(format, Format::Code(_)));
        Ok(Extraction { generated, ..builder.finish(name, text) })
    }

    fn decode(&self, bytes: Vec<u8>, builder: &mut Builder) -> String {
        let decoded = decode::decode(bytes, self.legacy_encoding);
        if decoded.encoding != UTF_8 {
            builder.file().fields.push("encoding", decoded.encoding.name());
        }
        if decoded.lossy {
            let message = format!("some bytes are not valid {} and were replaced", decoded.encoding.name());
            builder.problem(Severity::Note, "bad-encoding", None, message);
        }
        decoded.text
    }
}

/// The record of a file whose contents are not known, with the reason.
pub fn unread_file(path: &str, unread: Unread) -> Extraction {
    let mut builder = Builder::new(path, Kind::File);
    builder.file().summary = format!("Not read: {}", unread.detail);
    builder.file().fields.push("unread", unread.detail.as_str());
    let fault = match unread.cause {
        UnreadCause::Binary | UnreadCause::Symlink | UnreadCause::LfsPointer => None,
        UnreadCause::TooLarge => Some((Severity::Warning, "too-large")),
        UnreadCause::Unreadable => Some((Severity::Error, "unreadable")),
    };
    if let Some((severity, code)) = fault {
        builder.problem(severity, code, None, format!("not read: {}", unread.detail));
    }
    let format = if unread.cause == UnreadCause::Binary { "binary" } else { "unread" };
    Extraction { unread: Some(unread), ..builder.finish(format, String::new()) }
}

pub fn folder(path: &str) -> Extraction {
    let mut builder = Builder::new(path, Kind::Folder);
    builder.file().summary = if path == path::ROOT { "The project's folder" } else { "Folder" }.into();
    builder.finish(FileEntry::FOLDER, String::new())
}
