//! Extracts records from contents that are not on disk yet, such as the pending changes of a run.

use super::read::{content_hash, version};
use crate::extract::{self, Extractors, ReadAs};
use crate::record::{Extraction, FileEntry, Origin, Unread};
use crate::store::Draft;
use crate::util::decode::HEAD_BYTES;

/// Extracts the records that a file at `path` would have if it held `bytes`. A file that needs an
/// in-house reader is not read.
pub fn extract_unsaved(extractors: &Extractors, path: &str, bytes: &[u8]) -> Extraction {
    let format = match extractors.identify(
        path,
        &bytes[..bytes.len().min(HEAD_BYTES)],
        bytes.len() as u64,
    ) {
        ReadAs::InHouse(_) => {
            ReadAs::Unread(Unread::unsupported("its reader takes only files that are on disk"))
        }
        format => format,
    };
    extractors.extract(path, &format, bytes.to_vec())
}

/// Returns an unsaved file in a form that can be laid over a snapshot of the store.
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

/// Returns a folder that does not exist yet, in a form that can be laid over a snapshot of the
/// store.
pub fn draft_folder(extractors: &Extractors, path: &str) -> Draft {
    let extraction = extract::folder(path);
    Draft::new(FileEntry::of(&extraction, version(extractors, path, &[]), Origin::Own), extraction)
}
