//! A part of the project, to which an agent's view can be narrowed.

use globset::{Glob, GlobSet};
use itertools::Itertools;

use crate::record::{FileEntry, Format, Kind};

/// The files that match some globs and hold records of some kinds.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    files: GlobSet,
    kinds: Vec<Kind>,
}

impl Part {
    /// An empty list allows all. A glob may also name a folder.
    pub fn new(files: &[String], kinds: &[String]) -> Result<Part, String> {
        let globs = files
            .iter()
            .flat_map(|glob| [glob.clone(), format!("{}/**", glob.trim_end_matches('/'))]);
        let files =
            globs.map(|glob| Glob::new(&glob)).try_collect::<_, Vec<_>, _>().and_then(GlobSet::new);
        let kinds = kinds
            .iter()
            .map(|name| name.parse().map_err(|hint| format!("there is no kind `{name}`; {hint}")));
        Ok(Part { files: files.map_err(|error| error.to_string())?, kinds: kinds.try_collect()? })
    }

    /// Folders and side files are in every part, since the others cannot be followed without them.
    pub(super) fn has(&self, file: &FileEntry) -> bool {
        let is_of_kind = self.kinds.is_empty() || self.kinds.iter().any(|kind| file.has(*kind));
        matches!(file.format, Format::Folder | Format::Sidecar)
            || is_of_kind && (self.files.is_empty() || self.files.is_match(&file.path))
    }
}
