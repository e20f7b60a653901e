//! Reads as much of a file as its format needs, and computes the hash that identifies its version.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::command;
use crate::extract::{Extractors, ReadAs, unread_file};
use crate::record::{Extraction, FileEntry, FileVersion, Unread, UnreadCause};
use crate::sync::scan::{Found, FoundKind, Marks, Stamp};
use crate::util::decode::HEAD_BYTES;

/// A file that has been read, but whose records have not been extracted.
pub struct Opened<'a> {
    /// How to extract the records, or why the file is not read.
    pub format: ReadAs<'a>,
    /// The file's contents. Of a file that is not read, this is at most the beginning.
    pub bytes: Vec<u8>,
    /// A hash of everything that the file's records depend on.
    pub version: FileVersion,
    /// A hash of the size and bytes alone, by which a moved file is recognised.
    pub content: i64,
    /// False after an I/O error, which may not recur even though the file is unchanged.
    pub is_repeatable: bool,
}

/// Reads a file and closes it at once, because an open handle can make a designer's save fail.
pub fn open<'a>(extractors: &'a Extractors, file: &Found) -> Opened<'a> {
    let unread = |cause: UnreadCause, detail: &str| {
        (ReadAs::Unread(Unread::new(cause, detail)), Vec::new(), 0)
    };
    let outcome = match &file.what {
        FoundKind::File(_) => read(extractors, file),
        FoundKind::Symlink => Ok(unread(
            UnreadCause::Symlink,
            "a symbolic link, which is not followed; use --mount for what it leads to",
        )),
        FoundKind::Inaccessible(reason) => Ok(unread(UnreadCause::Unreadable, reason)),
    };
    let is_repeatable = outcome.is_ok();
    let (format, bytes, size) =
        outcome.unwrap_or_else(|error| unread(UnreadCause::Unreadable, &error.to_string()));
    let detail = if let ReadAs::Unread(unread) = &format { unread.detail.as_bytes() } else { &[] };
    let is_vendored = file.marks.vendored == Some(true);
    let marks = [u8::from(is_vendored), file.marks.generated.map_or(2, u8::from)];
    let content = content_hash(size, &bytes);
    let version = version(extractors, &file.path, &[&marks, detail, &content.to_le_bytes()]);
    Opened { format, bytes, version, content, is_repeatable }
}

/// Extracts a file that has been read. An in-house reader runs in `root`.
pub fn extract(
    extractors: &Extractors,
    root: &Path,
    file: &Found,
    opened: Opened<'_>,
) -> (FileEntry, Extraction) {
    let bytes = match &opened.format {
        ReadAs::InHouse(reader) => command::run(reader, root, &file.disk_path),
        _ => Ok(opened.bytes),
    };
    let extraction = bytes.map_or_else(
        |unread| unread_file(&file.path, unread),
        |bytes| extractors.extract(&file.path, &opened.format, bytes),
    );
    let entry = FileEntry::of(&extraction, opened.version, file.marks.origin(extraction.generated));
    (FileEntry { content: opened.content, ..entry }, extraction)
}

/// Reads and extracts the file at `place`, as if it were at `path` in the project.
pub fn extract_from(
    extractors: &Extractors,
    root: &Path,
    (path, marks): (&str, Marks),
    place: &Path,
) -> (FileEntry, Extraction) {
    let what = place.metadata().map_or_else(
        |error| FoundKind::Inaccessible(error.to_string()),
        |metadata| FoundKind::File(Stamp::of(&metadata)),
    );
    let file = Found { path: path.to_owned(), disk_path: place.to_owned(), what, marks };
    extract(extractors, root, &file, open(extractors, &file))
}

/// About how many bytes of memory extracting a file takes at most.
pub fn memory_for(extractors: &Extractors, found: &Found) -> u64 {
    head(found).map_or(0, |(_, bytes, size)| {
        size * extractors.identify(&found.path, &bytes, size).memory_per_byte()
    })
}

fn head(found: &Found) -> io::Result<(File, Vec<u8>, u64)> {
    let mut file = File::open(&found.disk_path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::with_capacity(HEAD_BYTES);
    (&mut file).take(HEAD_BYTES as u64).read_to_end(&mut bytes)?;
    Ok((file, bytes, size))
}

fn read<'a>(extractors: &'a Extractors, found: &Found) -> io::Result<(ReadAs<'a>, Vec<u8>, u64)> {
    let (file, mut bytes, size) = head(found)?;
    let format = extractors.identify(&found.path, &bytes, size);
    if !matches!(format, ReadAs::Unread(_)) {
        // The file may be growing, like a log, so read no more than the size that was checked
        // against the limits.
        let rest = size.saturating_sub(bytes.len() as u64);
        bytes.reserve_exact(rest as usize);
        file.take(rest).read_to_end(&mut bytes)?;
    }
    Ok((format, bytes, size))
}

/// Hashes a file's size together with the bytes that were read from it.
pub fn content_hash(size: u64, bytes: &[u8]) -> i64 {
    hash(&[&size.to_le_bytes(), bytes])
}

/// Hashes `parts` with the path and the extractors' fingerprint, so that a changed extractor gives
/// every file a new version.
pub fn version(extractors: &Extractors, path: &str, parts: &[&[u8]]) -> FileVersion {
    FileVersion(hash(&[&[extractors.fingerprint(), path.as_bytes(), &[0]], parts].concat()))
}

fn hash(parts: &[&[u8]]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    i64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a digest has 32 bytes"))
}
