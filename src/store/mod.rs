//! Revisions of a project's records. Everything else is derived from this store.
//!
//! A back end needs no transactions. What is stored under a [`FileVersion`] never changes, so it
//! can be written at any time. A revision is only a choice among versions, and is published
//! atomically.

mod contents;
mod copy;
mod documents;
pub mod kept;
mod layered;
mod mongo;
pub mod mongo_client;
mod sqlite;
#[cfg(test)]
mod tests;
mod vectors;

use std::fmt::Display;
use std::ops::Range;

use crate::record::{Extraction, FileEntry, FileVersion, Key, Mention, Ordinal};
use crate::store::mongo_client::MongoError;
use crate::util::error::{CONFLICT, DAMAGED, Error};

pub use contents::{Answers, Contents};
pub use copy::{copy_records, copy_vectors};
pub use documents::Documents;
pub use layered::{Draft, Layered};
pub use mongo::{MongoStore, MongoVectors, Workspace};
pub use sqlite::{SideFile, SqliteStore, SqliteVectors};
pub use vectors::{Embedded, Slice, VectorStore};

/// Readers ask for records in aligned runs of this many, which a back end may keep together.
pub const PAGE_RECORDS: Ordinal = 32;

/// The result of an operation on the store.
pub type Result<T> = std::result::Result<T, StoreError>;

/// Why the store could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the index is damaged: {0}")]
    Damaged(String),
    #[error(
        "the index has format {found}, and this version of Percept knows formats up to {known}"
    )]
    TooNew { found: i64, known: i64 },
    #[error("the disk that holds the index is full")]
    Full,
    #[error("another process changed the index meanwhile")]
    Conflict,
    #[error("the index cannot be used: {0}")]
    Unavailable(String),
    #[error("the request needs more work than one may take")]
    TooSlow,
    #[error(transparent)]
    Server(#[from] MongoError),
}

fn damaged(cause: impl Display) -> StoreError {
    StoreError::Damaged(cause.to_string())
}

fn unwritable(cause: impl Display) -> StoreError {
    StoreError::Unavailable(cause.to_string())
}

/// Identifies one revision of one store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// The store's id. It is chosen at random, since a new store counts its revisions from the
    /// start again.
    pub store: i64,
    /// The revision's number, which is 0 until something is published.
    pub revision: u64,
}

/// A back end that holds the revisions of one project.
pub trait Store: Send + Sync {
    /// Returns the newest revision, which stays readable and unchanged for as long as the snapshot
    /// lives. A server may drop a revision an hour after the next one is published, and reads then
    /// fail.
    fn snapshot(&self) -> Result<Box<dyn Snapshot>>;

    /// Starts the revision after `base`. If the writer is dropped unpublished, or after any error,
    /// `base` stays as it was.
    fn writer(&self, base: Head) -> Result<Box<dyn Writer>>;
}

/// Builds the next revision. It takes files from many threads at once.
pub trait Writer: Send + Sync {
    /// Adds a file, replacing any at the same path.
    fn put_contents(&self, entry: &FileEntry, contents: &Contents<'_>) -> Result<()>;

    /// Adds a file straight from its extraction.
    fn put(&self, entry: &FileEntry, extraction: &Extraction) -> Result<()> {
        self.put_contents(entry, &Contents::of(extraction))
    }

    /// Replaces the entry of a file of the base revision, whose version and records stay.
    fn amend(&self, entry: &FileEntry) -> Result<()>;

    /// Removes the file at `path`, if there is one.
    fn remove(&self, path: &str) -> Result<()>;

    /// Makes all changes visible at once. Fails with [`StoreError::Conflict`] if the base is no
    /// longer the newest.
    fn publish(self: Box<Self>) -> Result<Head>;
}

/// A read-only view of one revision. Lists of files come in order of path, whatever the back end.
pub trait Snapshot: Send + Sync {
    /// Returns the revision that this snapshot shows.
    fn head(&self) -> Head;

    /// Returns the path and version of every file.
    fn versions(&self) -> Result<Vec<(String, FileVersion)>>;

    /// Returns the entry of every file and folder.
    fn files(&self) -> Result<Vec<FileEntry>>;

    /// Returns the number of files, not counting folders, and the number of records.
    fn totals(&self) -> Result<(usize, u64)> {
        let files = self.files()?;
        let records = files.iter().map(FileEntry::record_count).map(u64::from).sum();
        Ok((files.iter().filter(|file| !file.is_folder()).count(), records))
    }

    /// The files for which [`FileEntry::is_flawed`] holds.
    fn flawed_files(&self) -> Result<Vec<FileEntry>>;

    /// The files whose [`FileEntry::stale`] is set. Every answer asks for them.
    fn stale_files(&self) -> Result<Vec<FileEntry>>;

    /// Returns the entry of the file at `path`.
    fn file_at(&self, path: &str) -> Result<Option<FileEntry>>;

    /// Returns a file's entry, or `None` for a version that is not part of this revision.
    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>>;

    /// The records on some pages of [`PAGE_RECORDS`] each, as far as the file has them.
    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents>;

    /// Announces that the records and sources of these files are about to be read, so that a server
    /// can fetch them in one request.
    fn expect(&self, _versions: &[FileVersion]) -> Result<()> {
        Ok(())
    }

    /// Returns a file's decoded text.
    fn source(&self, version: FileVersion) -> Result<String>;

    /// Returns a file's unresolved references.
    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>>;

    /// Returns the keys that a file's records can be found by.
    fn answers(&self, version: FileVersion) -> Result<Answers>;

    /// Returns the records that have a key. A hash collision may add a few that do not.
    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>>;

    /// Returns the files that mention a key. A hash collision may add a few that do not.
    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>>;

    /// Returns a number that changes whenever the [`Record::model_summary`](crate::record::Record)
    /// of any record may have changed.
    fn summary_revision(&self) -> Result<i64> {
        Ok(0)
    }

    /// For each file with a model's summaries, a number that changes when they do.
    fn summary_stamps(&self) -> Result<Vec<(FileVersion, i64)>> {
        Ok(Vec::new())
    }

    /// Returns how many files mention the key `mentioned`, and how many have a record with the key
    /// `answered`.
    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)>;
}

/// Implements the [`Snapshot`] methods that summaries do not affect, by calling the snapshot in the
/// field `$inner`. The types in the signatures have to be in scope.
macro_rules! forward_file_reads {
    ($inner:ident) => {
        forward_file_reads! { $inner:
            head() -> Head;
            versions() -> Result<Vec<(String, FileVersion)>>;
            files() -> Result<Vec<FileEntry>>;
            flawed_files() -> Result<Vec<FileEntry>>;
            stale_files() -> Result<Vec<FileEntry>>;
            file_at(path: &str) -> Result<Option<FileEntry>>;
            file(version: FileVersion) -> Result<Option<FileEntry>>;
            expect(versions: &[FileVersion]) -> Result<()>;
            source(version: FileVersion) -> Result<String>;
            mentions(version: FileVersion) -> Result<Vec<Mention>>;
            answers(version: FileVersion) -> Result<Answers>;
            answering(key: &Key) -> Result<Vec<(FileVersion, Ordinal)>>;
            mentioning(key: &Key) -> Result<Vec<FileVersion>>;
            popularity(mentioned: &Key, answered: &Key) -> Result<(u32, u32)>;
        }
    };
    ($inner:ident: $($method:ident($($name:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $method(&self, $($name: $type),*) -> $result {
            self.$inner.$method($($name),*)
        })*
    };
}
pub(crate) use forward_file_reads;

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        let (code, hint) = match error {
            StoreError::Damaged(_) => (DAMAGED, "run `percept index` to build it again"),
            StoreError::TooNew { .. } => {
                ("newer-index", "upgrade Percept, or give this version its own --index-dir")
            }
            StoreError::Full => (
                "disk-full",
                "free some space, or move the index with --index-dir; the last revision is intact",
            ),
            StoreError::TooSlow => {
                ("too-much-work", "narrow it, or run it on the command line, which has no limit")
            }
            StoreError::Conflict => (CONFLICT, "try again"),
            StoreError::Server(error) => return error.into(),
            StoreError::Unavailable(_) => (
                "store",
                "check that the index folder can be written, or choose another with --index-dir",
            ),
        };
        Error::new(code, error.to_string()).hint(hint)
    }
}
