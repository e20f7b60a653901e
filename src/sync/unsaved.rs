//! Extracts contents that are not on disk yet.

use super::read::{content_hash, version};
use crate::extract::{self, Extractors, ReadAs};
use crate::record::{Extraction, FileEntry, Origin, Unread};
use crate::store::Draft;
use crate::util::decode::HEAD_BYTES;

pub fn extract_unsaved(extractors: &Extractors, path: &str, bytes: &[u8]) -> Extraction {
    let format = match extractors.identify(
        path,
        &bytes[..bytes.len().min(HEAD_BYTES)],
        bytes.len() as u64,
    ) {
        ReadAs::Foreign(_) => {
            ReadAs::Unread(Unread::unsupported("its reader takes only files that are on disk"))
        }
        format => format,
    };
    extractors.extract(path, &format, bytes.to_vec())
}

pub fn draft_file(extractors: &Extractors, path: &str, bytes: &[u8]) -> Draft {
    let (extraction, content) =
        (extract_unsaved(extractors, path, bytes), content_hash(bytes.len() as u64, bytes));
    let entry = FileEntry::of(
        &extraction,
        version(extractors, path, &[&content.to_le_bytes()]),
        Origin::Own,
    );
    Draft::new(FileEntry { content, ..entry }, extraction)
}

pub fn draft_folder(extractors: &Extractors, path: &str) -> Draft {
    let extraction = extract::folder(path);
    Draft::new(FileEntry::of(&extraction, version(extractors, path, &[]), Origin::Own), extraction)
}
