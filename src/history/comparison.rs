//! Collects how the files of two revisions differ, and finds those that moved.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::moves::{self, ChangedFile, MoveCandidate};
use super::{ChangeKind, Edit, diff};
use crate::record::{Extraction, FileEntry, Format, Ordinal, Record, path};
use crate::store::{Result, Snapshot};

/// The most removed files of one name that are considered as the origin of a new file.
const MAX_NAMESAKES: usize = 1000;
/// A new file is compared with the removed ones in its folder only if there are no more than this.
const MAX_NEIGHBOURS: usize = 4;

/// Cuts the edits of one file down to those that are kept, and returns how many were dropped.
type Trim = fn(&mut Vec<(Ordinal, Edit)>) -> usize;

/// Takes changed files from many threads at once. Every removal must come before any addition.
pub struct Comparison {
    trim: Trim,
    files: Mutex<Vec<ChangedFile>>,
    /// The removed files, by their name and by their folder, which ends in `/`.
    removed: Mutex<FxHashMap<String, Vec<FileEntry>>>,
}

impl Comparison {
    /// A comparison that has seen no file yet.
    pub fn new(trim: Trim) -> Comparison {
        Comparison { trim, files: Mutex::default(), removed: Mutex::default() }
    }

    /// Adds a file that was added, removed or changed. `old` is its entry in `base`.
    pub fn add(
        &self,
        base: &dyn Snapshot,
        old: Option<&FileEntry>,
        new: Option<(&FileEntry, &Extraction)>,
    ) -> Result<()> {
        let mut former = None;
        let (file, mut edits) = match (old, new) {
            (None, None) => return Ok(()),
            (None, Some(new @ (file, extraction))) => {
                former = self.origin_of(base, new)?;
                (file, whole(&extraction.records[0], ChangeKind::Added, [None, Some(file)]))
            }
            (Some(old), None) => {
                let mut removed = self.removed.lock().unwrap_or_else(PoisonError::into_inner);
                for key in keys(old) {
                    removed.entry(key).or_default().push(old.clone());
                }
                let record = base.records(old.version, 0..1)?.decode(0)?;
                (old, whole(&record, ChangeKind::Removed, [Some(old), None]))
            }
            (Some(old), Some(new)) => (new.0, diff::between(base, old, new)?.edits),
        };
        let left_out = (self.trim)(&mut edits);
        let changed =
            ChangedFile { path: file.path.clone(), content: file.content, edits, left_out, former };
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(changed);
        Ok(())
    }

    /// Returns the changed files in reverse order of path.
    pub fn finish(&self) -> Vec<ChangedFile> {
        let mut files =
            std::mem::take(&mut *self.files.lock().unwrap_or_else(PoisonError::into_inner));
        files.sort_by(|a, b| b.path.cmp(&a.path));
        moves::simplify(&mut files);
        files
    }

    /// Compares a new file with the removed file of the same name whose path ends most like its own.
    /// If there is none, it looks for a like file among those removed from its folder.
    fn origin_of(
        &self,
        base: &dyn Snapshot,
        new: (&FileEntry, &Extraction),
    ) -> Result<Option<MoveCandidate>> {
        let removed = self.removed.lock().unwrap_or_else(PoisonError::into_inner);
        let [namesakes, neighbours] =
            keys(new.0).map(|key| removed.get(&key).map_or(&[][..], Vec::as_slice));
        let shared_names = |old: &&FileEntry| {
            old.path.rsplit('/').zip(new.0.path.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let mut candidates = match namesakes.iter().take(MAX_NAMESAKES).max_by_key(shared_names) {
            Some(namesake) => vec![namesake.clone()],
            None if neighbours.len() <= MAX_NEIGHBOURS => neighbours.to_vec(),
            None => Vec::new(),
        };
        let has_namesake = !namesakes.is_empty();
        drop(removed);
        candidates.retain(|old| {
            old.content != new.0.content
                && old.format == new.0.format
                && old.format != Format::Folder
        });
        for old in candidates {
            let diff::Diff { mut edits, is_alike } = diff::between(base, &old, new)?;
            if is_alike || has_namesake {
                let left_out = (self.trim)(&mut edits);
                return Ok(Some(MoveCandidate { path: old.path, is_alike, edits, left_out }));
            }
        }
        Ok(None)
    }
}

fn keys(file: &FileEntry) -> [String; 2] {
    [path::file_name(&file.path).to_owned(), format!("{}/", path::folder(&file.path))]
}

/// Returns one edit for the record that stands for the whole file.
fn whole(
    record: &Record,
    change: ChangeKind,
    files: [Option<&FileEntry>; 2],
) -> Vec<(Ordinal, Edit)> {
    let sides = files.map(|file| Some((file?.version, 0)));
    vec![(0, Edit { sides, ..Edit::new(record, change, Vec::new()) })]
}
