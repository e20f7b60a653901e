//! Updates the store to match the files on disk.
//!
//! A file whose size and timestamps are unchanged is not opened. Any other file is hashed, and its
//! records are extracted only if its bytes differ from the stored version.

mod apply;
mod command;
pub mod other;
mod plan;
mod read;
pub mod scan;
mod schedule;
mod stamps;
mod unchanged;
mod unsaved;
pub mod watch;

use std::io;
use std::path::{Path, PathBuf};

use crate::extract::Extractors;
use crate::store::{Store, StoreError};
use crate::sync::scan::Scanner;
use crate::util::error::Error;

pub use apply::{Applied, ChangeObserver};
pub use plan::{Plan, Reach};
pub use read::{content_hash, extract_from};
pub use unsaved::{draft_file, draft_folder, extract_unsaved};

/// Why a sync failed. A file that cannot be read does not fail a sync.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    /// The store could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A folder could not be scanned, or the index folder could not be written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// Syncs one project in two steps: [`Syncer::plan`] finds the work, and [`Syncer::apply`] does it.
pub struct Syncer<'a> {
    /// Lists the project's files.
    pub scanner: &'a Scanner,
    /// Turns files into records.
    pub extractors: &'a Extractors,
    /// Holds the records.
    pub store: &'a dyn Store,
    /// The folder in which the files' stamps are saved.
    pub index_dir: &'a Path,
}

impl From<SyncError> for Error {
    fn from(error: SyncError) -> Error {
        match error {
            SyncError::Store(error) => error.into(),
            SyncError::Io { path, cause } => Error::io(&path, &cause),
        }
    }
}
