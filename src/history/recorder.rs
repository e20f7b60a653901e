//! Gathers the changes of one revision while it is written.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::moves::{self, Former, Touched};
use super::{ChangeKind, Edit, Save, diff};
use crate::config::language::Languages;
use crate::link::Linker;
use crate::record::{Extraction, FileEntry, Ordinal, Record, path};
use crate::store::{Head, Result, Snapshot};
use crate::sync::ChangeObserver;

/// Edits and their fields in one save, which has to fit a BSON document.
const MAX_IN_A_SAVE: usize = 5000;
/// Once a record is gone, nothing leads to it. So its users are looked up beforehand, for so many a revision.
const MAX_WITH_USERS: usize = 10;
const USERS_KEPT: usize = 5;
/// A moved file is compared with one of at most so many removed files of its name.
const MAX_NAMESAKES: usize = 1000;

pub struct Recorder<'a> {
    languages: &'a Languages,
    keep: &'a (dyn Fn(Head, &[Save]) + Sync),
    files: Mutex<Vec<Touched>>,
    /// What is gone, by its bare name. Every removal comes before any addition.
    removed: Mutex<FxHashMap<String, Vec<FileEntry>>>,
}

impl<'a> Recorder<'a> {
    /// `keep` is given the base and the saves of the revision after it.
    pub fn new(languages: &'a Languages, keep: &'a (dyn Fn(Head, &[Save]) + Sync)) -> Recorder<'a> {
        Recorder { languages, keep, files: Mutex::default(), removed: Mutex::default() }
    }

    /// How a new file differs from the removed one of its name whose path ends most like its own.
    fn compare_with_namesake(
        &self,
        base: &dyn Snapshot,
        new: &FileEntry,
        extraction: &Extraction,
    ) -> Result<Option<Former>> {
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
            Ok(Former {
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
        let is_told = |file: &FileEntry| file.format != crate::record::Format::Sidecar;
        let (old, new) = (old.filter(|old| is_told(old)), new.filter(|(new, _)| is_told(new)));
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
        let touched = Touched {
            path: file.path.clone(),
            content: file.content,
            old,
            edits,
            left_out,
            former,
        };
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(touched);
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
                .take(USERS_KEPT)
                .map(|user| (user.node.id.clone(), linker.label(&user.node)))
                .collect();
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

fn whole(record: &Record, change: ChangeKind) -> Vec<(Ordinal, Edit)> {
    vec![(0, Edit::new(record, change, Vec::new()))]
}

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

/// The edits that fit one document, and how many do not.
fn within_one_save(mut edits: Vec<(Ordinal, Edit)>) -> (Vec<(Ordinal, Edit)>, usize) {
    let (count, mut room) = (edits.len(), MAX_IN_A_SAVE);
    edits.retain_mut(|(_, edit)| {
        let fits = room > 0;
        edit.fields.truncate(room);
        room = room.saturating_sub(1 + edit.fields.len());
        fits
    });
    let left_out = count - edits.len();
    (edits, left_out)
}
