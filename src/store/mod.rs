//! Revisions of a project's records. The store is the truth; everything else is derived from it.
//!
//! A back end needs no transactions for this. What is stored under a [`FileVersion`] never changes,
//! so it can be written at leisure, and a revision is only a choice among versions, published in
//! one step.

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

pub type Result<T> = std::result::Result<T, StoreError>;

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

/// Names one state of one store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// Chosen at random when the store is made, since a new store counts its revisions from the
    /// start again.
    pub store: i64,
    /// 0 until something is published.
    pub revision: u64,
}

pub trait Store: Send + Sync {
    /// The newest revision, which stays readable, whole and unchanged, for as long as the snapshot
    /// lives. A server may drop it an hour after the next one, and reads then fail.
    fn snapshot(&self) -> Result<Box<dyn Snapshot>>;

    /// Starts the revision after `base`. Dropped unpublished, or after any error, it leaves `base`
    /// as it was.
    fn writer(&self, base: Head) -> Result<Box<dyn Writer>>;
}

/// Takes files from many threads at once.
pub trait Writer: Send + Sync {
    /// Adds a file, in place of any at its path.
    fn put_contents(&self, entry: &FileEntry, contents: &Contents<'_>) -> Result<()>;

    fn put(&self, entry: &FileEntry, extraction: &Extraction) -> Result<()> {
        self.put_contents(entry, &Contents::of(extraction))
    }

    /// Replaces the entry of a file of the base revision, whose version and records stay.
    fn amend(&self, entry: &FileEntry) -> Result<()>;

    fn remove(&self, path: &str) -> Result<()>;

    /// Makes all changes visible at once. Fails with [`StoreError::Conflict`] if the base is no
    /// longer the newest.
    fn publish(self: Box<Self>) -> Result<Head>;
}

/// Lists of files come in order of path, whatever the back end.
pub trait Snapshot: Send + Sync {
    fn head(&self) -> Head;

    fn versions(&self) -> Result<Vec<(String, FileVersion)>>;

    fn files(&self) -> Result<Vec<FileEntry>>;

    /// How many files there are, folders aside, and how many records.
    fn totals(&self) -> Result<(usize, u64)> {
        let files = self.files()?;
        let records = files.iter().map(FileEntry::record_count).map(u64::from).sum();
        Ok((files.iter().filter(|file| !file.is_folder()).count(), records))
    }

    /// The files for which [`FileEntry::is_flawed`] holds.
    fn flawed_files(&self) -> Result<Vec<FileEntry>>;

    /// The files whose [`FileEntry::stale`] is set. Every answer asks for them.
    fn stale_files(&self) -> Result<Vec<FileEntry>>;

    fn file_at(&self, path: &str) -> Result<Option<FileEntry>>;

    /// `None` for a version that is not part of this revision.
    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>>;

    /// The records on some pages of [`PAGE_RECORDS`] each, as far as the file has them.
    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents>;

    /// Says that the records and sources of these files are about to be read whole, which a server
    /// can do at one go.
    fn expect(&self, _versions: &[FileVersion]) -> Result<()> {
        Ok(())
    }

    fn source(&self, version: FileVersion) -> Result<String>;

    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>>;

    fn answers(&self, version: FileVersion) -> Result<Answers>;

    /// The records that answer to a key, and perhaps a few that do not.
    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>>;

    /// The files with a mention of a key, and perhaps a few without.
    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>>;

    /// Changes whenever the [`Record::model_summary`](crate::record::Record) of any record may
    /// have.
    fn summary_revision(&self) -> Result<i64> {
        Ok(0)
    }

    /// For each file with a model's summaries, a number that changes when they do.
    fn summary_stamps(&self) -> Result<Vec<(FileVersion, i64)>> {
        Ok(Vec::new())
    }

    /// How many files mention one key, and how many have a record that answers to another.
    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)>;
}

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
