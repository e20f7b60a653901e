//! Gathers the changes of one revision while it is written.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{ChangeKind, Edit, Save, diff};
use crate::extract::code::Languages;
use crate::link::Linker;
use crate::record::{Extraction, FileEntry, FileVersion, Ordinal};
use crate::store::{Head, Result, Snapshot};
use crate::sync::Witness;

/// Edits and their fields in one save, which has to fit a BSON document.
const MOST_IN_A_SAVE: usize = 5000;
/// Once a record is gone, nothing leads to it. So its users are looked up beforehand, for so many a revision.
const MOST_WITH_USERS: usize = 10;
const USERS_KEPT: usize = 5;

pub struct Recorder<'a> {
    languages: &'a Languages,
    keep: &'a (dyn Fn(Head, &[Save]) + Sync),
    files: Mutex<Vec<Touched>>,
}

struct Touched {
    path: String,
    content: i64,
    old: Option<FileVersion>,
    /// Each with its ordinal, which for a removed record is the old one.
    edits: Vec<(Ordinal, Edit)>,
    left_out: usize,
}

impl<'a> Recorder<'a> {
    /// `keep` is given the base and the saves of the revision after it.
    pub fn new(languages: &'a Languages, keep: &'a (dyn Fn(Head, &[Save]) + Sync)) -> Recorder<'a> {
        Recorder { languages, keep, files: Mutex::default() }
    }
}

impl Witness for Recorder<'_> {
    fn file(&self, base: &dyn Snapshot, old: Option<&FileEntry>, new: Option<(&FileEntry, &Extraction)>) -> Result<()> {
        let is_told = |file: &FileEntry| !file.is_folder() && file.format != FileEntry::SIDECAR;
        let (old, new) = (old.filter(|old| is_told(old)), new.filter(|(new, _)| is_told(new)));
        let whole = |record, change| vec![(0, Edit::new(record, change, Vec::new()))];
        let (file, mut edits) = match (old, new) {
            (None, None) => return Ok(()),
            (Some(old), Some((new, _))) if old.content == new.content => return Ok(()),
            (None, Some((new, extraction))) => (new, whole(&extraction.records[0], ChangeKind::Added)),
            (Some(old), None) => (
                old,
                vec![(0, Edit::new(&base.records(old.version, 0..1)?.decode(0)?, ChangeKind::Removed, Vec::new()))],
            ),
            (Some(old), Some((new, extraction))) => {
                let are_read = old.unread.is_none() && new.unread.is_none();
                let edits = if are_read { diff::between(base, old, extraction)? } else { Vec::new() };
                (new, if edits.is_empty() { whole(&extraction.records[0], ChangeKind::Edited) } else { edits })
            }
        };
        let (count, mut room) = (edits.len(), MOST_IN_A_SAVE);
        edits.retain_mut(|(_, edit)| {
            let fits = room > 0;
            edit.fields.truncate(room);
            room = room.saturating_sub(1 + edit.fields.len());
            fits
        });
        let (path, old) = (file.path.clone(), old.map(|old| old.version));
        let touched = Touched { path, content: file.content, old, left_out: count - edits.len(), edits };
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(touched);
        Ok(())
    }

    fn finish(&self, base: &dyn Snapshot) {
        let mut files = std::mem::take(&mut *self.files.lock().unwrap_or_else(PoisonError::into_inner));
        files.sort_by(|a, b| b.path.cmp(&a.path));
        pair_renamed(&mut files);
        let linker = Linker::new(base, self.languages);
        let edits = files.iter_mut().rev().flat_map(|file| file.edits.iter_mut().zip(std::iter::repeat(file.old)));
        let removed = edits.filter(|((_, edit), _)| edit.change == ChangeKind::Removed);
        for ((ordinal, edit), version) in removed.take(MOST_WITH_USERS) {
            let node = version.and_then(|version| linker.graph.node((version, *ordinal)));
            let users = node.map(|node| linker.used_by(&node).certain).unwrap_or_default();
            edit.user_count = users.len() as i64;
            edit.users =
                users.iter().take(USERS_KEPT).map(|user| (user.node.id.clone(), linker.label(&user.node))).collect();
        }
        let (head, time) = (base.head(), bson::DateTime::now());
        let save = |file: Touched| Save {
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

/// A file that is gone and one that is new with the same bytes are one that was renamed.
fn pair_renamed(files: &mut Vec<Touched>) {
    let is = |file: &Touched, change| matches!(&file.edits[..], [(0, edit)] if edit.change == change);
    let mut gone: FxHashMap<i64, Vec<usize>> = FxHashMap::default();
    for (at, file) in files.iter().enumerate().rev().filter(|(_, file)| is(file, ChangeKind::Removed)) {
        gone.entry(file.content).or_default().push(at);
    }
    for at in 0..files.len() {
        if is(&files[at], ChangeKind::Added)
            && let Some(former) = gone.get_mut(&files[at].content).and_then(Vec::pop)
        {
            let paths = vec![diff::rename("path", &files[former].path, &files[at].path)];
            files[former].edits.clear();
            let (_, edit) = &mut files[at].edits[0];
            (edit.change, edit.fields) = (ChangeKind::Renamed, paths);
        }
    }
    files.retain(|file| !file.edits.is_empty());
}
