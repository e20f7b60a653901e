//! Makes the record of a file that was not read, from its name and the reason.

use super::builder::Builder;
use super::level::{self, engines, media};
use super::unread::unreadable;
use crate::record::code::{MERGE_CONFLICT, TOO_LARGE, UNREADABLE, UNSUPPORTED};
use crate::record::{Extraction, Format, Kind, Unread, UnreadCause, media_sort, path};

/// The message for a file with merge markers in it.
pub const CONFLICT: &str = "it has the markers of a merge conflict that was not resolved";

/// The extraction of a file that was not read. A level or an asset still gets its kind.
pub fn unread_file(file: &str, unread: Unread) -> Extraction {
    let mut builder = Builder::new(file, Kind::File);
    builder.file().summary = format!("Not read: {}", unread.detail);
    match (path::extension(file).to_ascii_lowercase().as_str(), media_sort(file)) {
        (_, Some(sort)) => media::describe(sort, &mut builder),
        (extension, _) if engines::is_level(extension) => {
            level::make_level(extension, &mut builder)
        }
        (extension, _) if engines::is_asset(extension) => builder.file().kind = Kind::Asset,
        _ => {}
    }
    // A media file gets no `unread` field, because it has nothing to read.
    if unread.cause != UnreadCause::Binary || builder.file().kind == Kind::File {
        builder.file().fields.push("unread", unread.detail.as_str());
    }
    let fault = match unread.cause {
        UnreadCause::Binary
        | UnreadCause::BinaryLevel
        | UnreadCause::Symlink
        | UnreadCause::LfsPointer => None,
        UnreadCause::TooLarge => Some(TOO_LARGE),
        UnreadCause::Unsupported => Some(UNSUPPORTED),
        UnreadCause::Unreadable => Some(UNREADABLE),
    };
    if let Some(code) = fault {
        builder.problem(code, None, format!("not read: {}", unread.detail));
    }
    let format = if unread.cause == UnreadCause::Binary { Format::Binary } else { Format::Unread };
    Extraction { unread: Some(unread), ..builder.finish(format, String::new()) }
}

/// The extraction of a file that has a merge conflict at `line`.
pub fn conflicted_file(file: &str, line: u32) -> Extraction {
    let mut extraction = unread_file(file, unreadable(CONFLICT));
    for problem in &mut extraction.problems {
        (problem.code, problem.line) = (MERGE_CONFLICT.name.into(), Some(line));
    }
    extraction
}
