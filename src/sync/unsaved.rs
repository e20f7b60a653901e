//! Extracts contents that are not on disk yet.

use super::read::{content_hash, version};
use crate::decode::HEAD_BYTES;
use crate::extract::{self, Extractors, Format};
use crate::record::{FileEntry, Origin, Unread};
use crate::store::Draft;

pub fn draft_file(extractors: &Extractors, path: &str, bytes: &[u8]) -> Draft {
    let size = bytes.len() as u64;
    let format = match extractors.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], size) {
        Format::Foreign(_) => Format::Unread(Unread::unsupported("its reader takes only files that are on disk")),
        format => format,
    };
    let (extraction, content) = (extractors.extract(path, &format, bytes.to_vec()), content_hash(size, bytes));
    let entry = FileEntry::of(&extraction, version(extractors, path, &[&content.to_le_bytes()]), Origin::Own);
    Draft::new(FileEntry { content, ..entry }, extraction)
}

pub fn draft_folder(extractors: &Extractors, path: &str) -> Draft {
    let extraction = extract::folder(path);
    Draft::new(FileEntry::of(&extraction, version(extractors, path, &[]), Origin::Own), extraction)
}
