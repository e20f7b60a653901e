//! Collects the changes of one revision while that revision is being written.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::moves::{self, ChangedFile, MoveCandidate};
use super::{ChangeKind, Edit, Save, diff};
use crate::config::language::Languages;
use crate::link::Linker;
use crate::record::{Extraction, FileEntry, Ordinal, Record, path};
use crate::store::{Head, Result, Snapshot};
use crate::sync::ChangeObserver;

/// The most edits and changed fields in one save, which has to fit in a BSON document.
const MAX_EDITS_PER_SAVE: usize = 5000;
/// The most removed records in a revision whose users are looked up. This has to be done before the
/// removal, because no link leads to a record that is gone.
const MAX_WITH_USERS: usize = 10;
/// How many users of a removed record are stored by name.
const MAX_USERS_KEPT: usize = 5;
/// The most removed files of one name that are considered as the origin of a new file.
const MAX_NAMESAKES: usize = 1000;

/// Observes a sync, and turns the files that it changes into [`Save`]s.
pub struct Recorder<'a> {
    languages: &'a Languages,
    keep: &'a (dyn Fn(Head, &[Save]) + Sync),
    files: Mutex<Vec<ChangedFile>>,
    /// The removed files, by file name. A sync reports every removal before any addition.
    removed: Mutex<FxHashMap<String, Vec<FileEntry>>>,
}

impl<'a> Recorder<'a> {
    /// Creates a recorder. When the sync has seen every file, `keep` is called with the previous
    /// revision and the saves of the new one.
    pub fn new(languages: &'a Languages, keep: &'a (dyn Fn(Head, &[Save]) + Sync)) -> Recorder<'a> {
        Recorder { languages, keep, files: Mutex::default(), removed: Mutex::default() }
    }

    /// Compares a new file with a removed file of the same name. If there are several, it takes the
    /// one whose path ends most like the new path.
    fn compare_with_namesake(
        &self,
        base: &dyn Snapshot,
        new: &FileEntry,
        extraction: &Extraction,
    ) -> Result<Option<MoveCandidate>> {
        let removed = self.removed.lock().unwrap_or_else(PoisonError::into_inner);
        let namesakes = removed.get(path::file_name(&new.path)).map_or(&[][..], Vec::as_slice);
        let shared_names = |old: &&FileEntry| {
            old.path.rsplit('/').zip(new.path.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let is_comparable =
            |old: &FileEntry| old.content != new.content && old.format == new.format;
        let old = namesakes
            .iter()
            .take(MAX_NAMESAKES)
            .max_by_key(shared_names)
            .cloned()
            .filter(is_comparable);
        drop(removed);
        let former = |old: FileEntry| {
            let (edits, left_out) = within_one_save(edits_between(base, &old, new, extraction)?);
            Ok(MoveCandidate {
                records: old.record_count().max(new.record_count()),
                path: old.path,
                edits,
                left_out,
            })
        };
        old.map(former).transpose()
    }
}

impl ChangeObserver for Recorder<'_> {
    fn file(
        &self,
        base: &dyn Snapshot,
        old: Option<&FileEntry>,
        new: Option<(&FileEntry, &Extraction)>,
    ) -> Result<()> {
        let is_reported = |file: &FileEntry| file.format != crate::record::Format::Sidecar;
        let (old, new) =
            (old.filter(|old| is_reported(old)), new.filter(|(new, _)| is_reported(new)));
        let mut former = None;
        let (file, edits) = match (old, new) {
            (None, None) => return Ok(()),
            (Some(old), Some((new, _))) if old.content == new.content => return Ok(()),
            (None, Some((new, extraction))) => {
                former = self.compare_with_namesake(base, new, extraction)?;
                (new, whole(&extraction.records[0], ChangeKind::Added))
            }
            (Some(old), None) => {
                let mut removed = self.removed.lock().unwrap_or_else(PoisonError::into_inner);
                removed.entry(path::file_name(&old.path).to_owned()).or_default().push(old.clone());
                (old, whole(&base.records(old.version, 0..1)?.decode(0)?, ChangeKind::Removed))
            }
            (Some(old), Some((new, extraction))) => {
                (new, edits_between(base, old, new, extraction)?)
            }
        };
        let ((edits, left_out), old) = (within_one_save(edits), old.map(|old| old.version));
        let changed = ChangedFile {
            path: file.path.clone(),
            content: file.content,
            old,
            edits,
            left_out,
            former,
        };
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(changed);
        Ok(())
    }

    fn finish(&self, base: &dyn Snapshot) {
        let mut files =
            std::mem::take(&mut *self.files.lock().unwrap_or_else(PoisonError::into_inner));
        files.sort_by(|a, b| b.path.cmp(&a.path));
        moves::simplify(&mut files);
        let linker = Linker::new(base, self.languages);
        let edits = files
            .iter_mut()
            .rev()
            .flat_map(|file| file.edits.iter_mut().zip(std::iter::repeat(file.old)));
        let removed = edits.filter(|((_, edit), _)| edit.change == ChangeKind::Removed);
        for ((ordinal, edit), version) in removed.take(MAX_WITH_USERS) {
            let node = version.and_then(|version| linker.graph.node((version, *ordinal)));
            let users = node.map(|node| linker.used_by(&node).certain).unwrap_or_default();
            edit.user_count = users.len() as i64;
            edit.users = users
                .iter()
                .take(MAX_USERS_KEPT)
                .map(|user| (user.node.id.clone(), linker.label(&user.node)))
                .collect();
        }
        let (head, time) = (base.head(), bson::DateTime::now());
        let save = |file: ChangedFile| Save {
            store: head.store,
            revision: head.revision as i64 + 1,
            time,
            path: file.path,
            edits: file.edits.into_iter().map(|(_, edit)| edit).collect(),
            left_out: file.left_out as i64,
        };
        (self.keep)(head, &files.into_iter().map(save).collect::<Vec<_>>());
    }
}

/// Returns one edit for the record that stands for the whole file.
fn whole(record: &Record, change: ChangeKind) -> Vec<(Ordinal, Edit)> {
    vec![(0, Edit::new(record, change, Vec::new()))]
}

/// Returns the edits between two versions of a file. If no record differs, or a version could not
/// be read, the file as a whole counts as edited.
fn edits_between(
    base: &dyn Snapshot,
    old: &FileEntry,
    new: &FileEntry,
    extraction: &Extraction,
) -> Result<Vec<(Ordinal, Edit)>> {
    let are_read = old.unread.is_none() && new.unread.is_none();
    let edits = if are_read { diff::between(base, old, extraction)? } else { Vec::new() };
    Ok(if edits.is_empty() { whole(&extraction.records[0], ChangeKind::Edited) } else { edits })
}

/// Returns the edits that fit in one stored document, and the number of those that do not.
fn within_one_save(mut edits: Vec<(Ordinal, Edit)>) -> (Vec<(Ordinal, Edit)>, usize) {
    let (count, mut room) = (edits.len(), MAX_EDITS_PER_SAVE);
    edits.retain_mut(|(_, edit)| {
        let fits = room > 0;
        edit.fields.truncate(room);
        room = room.saturating_sub(1 + edit.fields.len());
        fits
    });
    let left_out = count - edits.len();
    (edits, left_out)
}
