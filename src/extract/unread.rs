//! The record of a file whose contents are not known, with the reason.

use super::builder::Builder;
use super::level::{self, media};
use crate::record::{Extraction, Format, Kind, Severity, Unread, UnreadCause, path};

pub const CONFLICT: &str = "it has the markers of a merge conflict that was not resolved";

const LEVELS: [&str; 8] = ["unity", "prefab", "tscn", "scn", "umap", "tmx", "tmj", "ldtkl"];
const ASSETS: [&str; 7] = ["asset", "mat", "controller", "anim", "tres", "res", "uasset"];

pub fn unreadable(detail: impl Into<String>) -> Unread {
    Unread::new(UnreadCause::Unreadable, detail)
}

pub fn over_limit(detail: String) -> Unread {
    Unread::new(UnreadCause::TooLarge, detail)
}

pub fn unread_file(file: &str, unread: Unread) -> Extraction {
    let mut builder = Builder::new(file, Kind::File);
    builder.file().summary = format!("Not read: {}", unread.detail);
    match (path::extension(file).to_ascii_lowercase().as_str(), crate::record::media_sort(file)) {
        (_, Some(sort)) => media::describe(sort, &mut builder),
        (extension, _) if LEVELS.contains(&extension) => level::make_level(extension, &mut builder),
        (extension, _) if ASSETS.contains(&extension) => builder.file().kind = Kind::Asset,
        _ => {}
    }
    // There is nothing to read in an image.
    if unread.cause != UnreadCause::Binary || builder.file().kind == Kind::File {
        builder.file().fields.push("unread", unread.detail.as_str());
    }
    let fault = match unread.cause {
        UnreadCause::Binary
        | UnreadCause::BinaryLevel
        | UnreadCause::Symlink
        | UnreadCause::LfsPointer => None,
        UnreadCause::TooLarge => Some((Severity::Warning, "too-large")),
        UnreadCause::Unsupported => Some((Severity::Warning, "unsupported")),
        UnreadCause::Unreadable => Some((Severity::Error, "unreadable")),
    };
    if let Some((severity, code)) = fault {
        builder.problem(severity, code, None, format!("not read: {}", unread.detail));
    }
    let format = if unread.cause == UnreadCause::Binary { Format::Binary } else { Format::Unread };
    Extraction { unread: Some(unread), ..builder.finish(format, String::new()) }
}

pub fn conflicted_file(file: &str, line: u32) -> Extraction {
    let mut extraction = unread_file(file, unreadable(CONFLICT));
    extraction
        .problems
        .iter_mut()
        .for_each(|problem| (problem.code, problem.line) = ("merge-conflict".into(), Some(line)));
    extraction
}
