//! Brings the store in line with the disk.
//!
//! What is on disk decides. A file whose stamp is unchanged is not opened; any other is hashed, and extracted only if
//! its bytes differ from those in the store.

mod apply;
mod command;
mod plan;
mod read;
pub mod scan;
mod stamps;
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
pub use read::content_hash;
pub use unsaved::{draft_file, draft_folder, extract_unsaved};

#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

pub struct Syncer<'a> {
    pub scanner: &'a Scanner,
    pub extractors: &'a Extractors,
    pub store: &'a dyn Store,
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
