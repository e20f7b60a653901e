//! Collects the changes of one revision while that revision is being written.

use std::time::SystemTime;

use super::comparison::Comparison;
use super::moves::ChangedFile;
use super::{ChangeKind, Edit, FieldEdit, Save};
use crate::config::language::Languages;
use crate::link::Linker;
use crate::record::{Extraction, FileEntry, Format, Ordinal};
use crate::store::{Head, Result, Snapshot};
use crate::sync::ChangeObserver;

/// The most edits and changed fields in one save, which has to fit in a BSON document.
const MAX_EDITS_PER_SAVE: usize = 5000;
/// The most removed records in a revision whose users are looked up.
const MAX_WITH_USERS: usize = 10;

/// Gives the time at which the file at a path was saved, if that is not simply now.
type SaveTime<'a> = dyn Fn(&str) -> Option<SystemTime> + Sync + 'a;

/// Observes a sync, and turns the files that it changes into [`Save`]s.
pub struct Recorder<'a> {
    languages: &'a Languages,
    save_time: &'a SaveTime<'a>,
    keep: &'a (dyn Fn(Head, &[Save]) + Sync),
    comparison: Comparison,
}

impl<'a> Recorder<'a> {
    /// Creates a recorder. When the sync has seen every file, `keep` is called with the previous
    /// revision and the saves of the new one.
    pub fn new(
        languages: &'a Languages,
        save_time: &'a SaveTime<'a>,
        keep: &'a (dyn Fn(Head, &[Save]) + Sync),
    ) -> Recorder<'a> {
        Recorder { languages, save_time, keep, comparison: Comparison::new(fit_in_one_save) }
    }
}

impl ChangeObserver for Recorder<'_> {
    fn file(
        &self,
        base: &dyn Snapshot,
        old: Option<&FileEntry>,
        new: Option<(&FileEntry, &Extraction)>,
    ) -> Result<()> {
        let is_reported = |file: &FileEntry| file.format != Format::Sidecar;
        match (old.filter(|old| is_reported(old)), new.filter(|(new, _)| is_reported(new))) {
            (Some(old), Some((new, _))) if old.content == new.content => Ok(()),
            (old, new) => self.comparison.add(base, old, new),
        }
    }

    fn finish(&self, base: &dyn Snapshot) {
        let (mut files, linker) = (self.comparison.finish(), Linker::new(base, self.languages));
        let edits = files.iter_mut().rev().flat_map(|file| &mut file.edits);
        let removed = edits.filter(|(_, edit)| edit.change == ChangeKind::Removed);
        removed.take(MAX_WITH_USERS).for_each(|(_, edit)| edit.note_users(&linker));
        let (head, time) = (base.head(), bson::DateTime::now());
        let save = |file: ChangedFile| {
            // A file keeps its time when it is moved.
            let is_moved = file
                .edits
                .iter()
                .all(|(ordinal, edit)| *ordinal == 0 && edit.change == ChangeKind::Renamed);
            let saved = (self.save_time)(&file.path).filter(|_| !is_moved);
            Save {
                store: head.store,
                revision: head.revision as i64 + 1,
                time,
                saved: saved.map(bson::DateTime::from_system_time).filter(|saved| *saved < time),
                path: file.path,
                edits: file.edits.into_iter().map(|(_, edit)| edit).collect(),
                left_out: file.left_out as i64,
            }
        };
        (self.keep)(head, &files.into_iter().map(save).collect::<Vec<_>>());
    }
}

/// Keeps the edits that fit in one stored document, and returns the number of those that do not.
fn fit_in_one_save(edits: &mut Vec<(Ordinal, Edit)>) -> usize {
    let (count, mut room) = (edits.len(), MAX_EDITS_PER_SAVE);
    edits.retain_mut(|(_, edit)| {
        let fits = room > 0;
        // Whole rows would crowd out the edits that follow them.
        let is_whole = matches!(edit.change, ChangeKind::Added | ChangeKind::Removed);
        let fields = edit.fields.drain(..).take(if is_whole { 0 } else { room });
        edit.fields = fields.map(FieldEdit::shortened).collect();
        room = room.saturating_sub(1 + edit.fields.len());
        fits
    });
    count - edits.len()
}
