//! Finds and opens a project's kept data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{KEPT_FILE, Project, locate};
use crate::error::Error;
use crate::kept::{Kept, KeptError, Result, SqliteKept};

impl Project {
    /// `None` where nothing has been kept yet.
    pub(crate) fn kept(&self) -> Result<Option<Arc<dyn Kept>>> {
        if self.studio.is_some() {
            return self.kept_to_write().map(Some);
        }
        let Ok(file) = self.kept_file() else { return Ok(None) };
        let kept = SqliteKept::open(&file).map_err(|error| in_file(&file, error))?;
        Ok(kept.map(|kept| Arc::new(kept) as _))
    }

    pub(crate) fn kept_to_write(&self) -> Result<Arc<dyn Kept>> {
        if let Some(studio) = &self.studio {
            return Ok(Arc::clone(&studio.kept) as _);
        }
        let file = self.kept_file()?;
        let made = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        let kept =
            made.map_err(|cause| KeptError::Unavailable(cause.to_string())).and_then(|()| SqliteKept::create(&file));
        Ok(Arc::new(kept.map_err(|error| in_file(&file, error))?))
    }

    pub(super) fn kept_file(&self) -> Result<PathBuf> {
        let by_project = || {
            let name = self.root.file_name().unwrap_or_default().to_string_lossy();
            let hash = blake3::hash(self.root.as_os_str().as_encoded_bytes()).to_hex();
            Some(locate::data_dir()?.join("projects").join(format!("{name}-{}", &hash[..12])))
        };
        let folder = if self.is_index_dir_given { Some(self.index_dir.clone()) } else { by_project() };
        let homeless =
            || KeptError::Unavailable("there is no home folder; set PERCEPT_DATA_DIR, or give --index-dir".into());
        Ok(folder.ok_or_else(homeless)?.join(KEPT_FILE))
    }
}

fn in_file(file: &Path, error: KeptError) -> KeptError {
    match error {
        KeptError::Damaged(cause) => KeptError::Damaged(format!("{}: {cause}", file.display())),
        KeptError::Unavailable(cause) => KeptError::Unavailable(format!("{}: {cause}", file.display())),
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
            KeptError::Damaged(_) => ("damaged-kept-data", "restore it from a backup, or move it away to start anew"),
            KeptError::Unavailable(_) => ("kept-data", "check that its folder can be written, and has space"),
        };
        Error::new(code, error.to_string()).hint(hint)
    }
}
