//! Decides which files are private: nothing of them goes to any endpoint that Percept calls.

use rustc_hash::FxHashSet;

use super::schema::Schemas;
use super::{Result, SummarySources};
use crate::record::{FileEntry, FileVersion, path};

/// The `skip` rules of a project.
pub struct Privacy(Vec<Schemas>);

impl Privacy {
    /// Reads the rules of several sets of schemas. A file is private if any of the sets says so.
    pub fn new(sources: impl Iterator<Item = SummarySources>) -> Result<Privacy> {
        sources
            .map(|ingredients| Schemas::new(&ingredients.schemas))
            .collect::<Result<_>>()
            .map(Privacy)
    }

    /// Whether a file is skipped, or has the name of a file that holds credentials.
    pub fn is_private(&self, file: &FileEntry) -> bool {
        self.0.iter().any(|schemas| schemas.is_private(file))
    }

    /// Returns the private files of a project, with the folders and sidecar files that would reveal
    /// their names.
    pub fn private_among(&self, files: &[FileEntry]) -> FxHashSet<FileVersion> {
        let mut private: FxHashSet<&str> = files
            .iter()
            .filter(|file| self.is_private(file))
            .map(|file| file.path.as_str())
            .collect();
        if private.is_empty() {
            return FxHashSet::default();
        }
        let is_public = |file: &&FileEntry| {
            !file.is_folder()
                && !private.contains(file.path.as_str())
                && path::described_by(&file.path).is_none()
        };
        let public_folders: FxHashSet<&str> =
            files.iter().filter(is_public).flat_map(|file| path::ancestors(&file.path)).collect();
        let folders: Vec<&str> = private.iter().flat_map(|file| path::ancestors(file)).collect();
        private.extend(folders.into_iter().filter(|folder| !public_folders.contains(folder)));
        let is_hidden = |file: &&FileEntry| {
            let owner = path::described_by(&file.path).unwrap_or(&file.path);
            private.contains(file.path.as_str()) || private.contains(owner)
        };
        files.iter().filter(is_hidden).map(|file| file.version).collect()
    }
}
