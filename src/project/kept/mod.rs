//! Finds and opens a project's kept data.

mod by_path;
mod locate;
mod owner;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::locate::data_dir;
use super::{KEPT_FILE, Project};
use crate::store::kept::{Kept, KeptError, Result, SqliteKept};
use crate::util::error::Error;

impl Project {
    /// `None` where nothing has been kept yet.
    pub(crate) fn kept(&self) -> Result<Option<Arc<dyn Kept>>> {
        if self.studio.is_some() {
            return self.kept_to_write().map(Some);
        }
        let Some(file) = self.existing_kept_dir()?.map(|dir| dir.join(KEPT_FILE)) else {
            return Ok(None);
        };
        let kept = SqliteKept::open(&file).map_err(|error| in_file(&file, error))?;
        Ok(kept.map(|kept| Arc::new(kept) as _))
    }

    pub(crate) fn kept_to_write(&self) -> Result<Arc<dyn Kept>> {
        if let Some(studio) = &self.studio {
            return Ok(Arc::clone(&studio.kept) as _);
        }
        let file = self.kept_file()?;
        let made = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        let kept = made
            .map_err(|cause| KeptError::Unavailable(cause.to_string()))
            .and_then(|()| SqliteKept::create(&file));
        Ok(Arc::new(kept.map_err(|error| in_file(&file, error))?))
    }

    /// The file of kept data, in a folder that is made if the project has none yet.
    pub(super) fn kept_file(&self) -> Result<PathBuf> {
        let homeless = || {
            KeptError::Unavailable(
                "there is no home folder; set PERCEPT_DATA_DIR, or give --index-dir".into(),
            )
        };
        Ok(self.kept_dir(true)?.ok_or_else(homeless)?.join(KEPT_FILE))
    }

    /// The folder of kept data, if the project has one.
    pub(super) fn existing_kept_dir(&self) -> Result<Option<PathBuf>> {
        self.kept_dir(false)
    }

    fn kept_dir(&self, creates: bool) -> Result<Option<PathBuf>> {
        if self.is_index_dir_given {
            return Ok(Some(self.index_dir.clone()));
        }
        if let Some(known) = self.known_kept_dir.get() {
            return Ok(Some(known.clone()));
        }
        let Some(projects) = data_dir().map(|dir| dir.join("projects")) else { return Ok(None) };
        let found = self.find_kept_dir(&projects, creates);
        let found = found
            .map_err(|cause| KeptError::Unavailable(format!("{}: {cause}", projects.display())))?;
        Ok(found.map(|dir| self.known_kept_dir.get_or_init(|| dir).clone()))
    }
}

fn in_file(file: &Path, error: KeptError) -> KeptError {
    match error {
        KeptError::Damaged(cause) => KeptError::Damaged(format!("{}: {cause}", file.display())),
        KeptError::Unavailable(cause) => {
            KeptError::Unavailable(format!("{}: {cause}", file.display()))
        }
        other => other,
    }
}

impl From<KeptError> for Error {
    fn from(error: KeptError) -> Error {
        let (code, hint) = match error {
            KeptError::TooNew { .. } => {
                ("newer-kept-data", "upgrade Percept, or give this version its own --index-dir")
            }
            KeptError::Server(error) => return error.into(),
            KeptError::Damaged(_) => {
                ("damaged-kept-data", "restore it from a backup, or move it away to start anew")
            }
            KeptError::Unavailable(_) => {
                ("kept-data", "check that its folder can be written, and has space")
            }
        };
        Error::new(code, error.to_string()).hint(hint)
    }
}
