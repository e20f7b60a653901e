//! Extracts contents that are not on disk yet.

use super::read::{content_hash, version};
use crate::decode::HEAD_BYTES;
use crate::extract::{self, Extractors, Format};
use crate::record::{Extraction, FileEntry, Origin, Unread};
use crate::store::Draft;

pub fn extract_unsaved(extractors: &Extractors, path: &str, bytes: &[u8]) -> Extraction {
    let format = match extractors.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], bytes.len() as u64) {
        Format::Foreign(_) => Format::Unread(Unread::unsupported("its reader takes only files that are on disk")),
        format => format,
    };
    extractors.extract(path, &format, bytes.to_vec())
}

pub fn draft_file(extractors: &Extractors, path: &str, bytes: &[u8]) -> Draft {
    let (extraction, content) = (extract_unsaved(extractors, path, bytes), content_hash(bytes.len() as u64, bytes));
    let entry = FileEntry::of(&extraction, version(extractors, path, &[&content.to_le_bytes()]), Origin::Own);
    Draft::new(FileEntry { content, ..entry }, extraction)
}

pub fn draft_folder(extractors: &Extractors, path: &str) -> Draft {
    let extraction = extract::folder(path);
    Draft::new(FileEntry::of(&extraction, version(extractors, path, &[]), Origin::Own), extraction)
}
