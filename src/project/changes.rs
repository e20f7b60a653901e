//! Writes and reads the history of changes.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::json;

use super::{AskOptions, Project};
use crate::answer::view::TextOptions;
use crate::answer::{Change, Part, change_lines, stale_files};
use crate::history::{ChangeKind, Folded, Log, Save, Since, fold};
use crate::link::Linker;
use crate::query::Shape;
use crate::store::{Head, kept};
use crate::util::error::{Error, Result};
use crate::util::text::{counted, some_of};

/// How many changes of a page are listed with the records that use them.
pub(super) const MAX_WITH_USERS: usize = 20;

/// What changed. It serializes to what `changes --json` prints.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct ChangeReport {
    /// The revision that the index is at.
    pub revision: u64,
    /// How many changes there are, on all pages.
    pub total: usize,
    offset: usize,
    /// What may be missing from the history, or out of date.
    pub notes: Vec<String>,
    /// The changes on this page, newest first.
    pub results: Vec<Change>,
}

impl Project {
    /// Lists what changed, by object and field, together with what uses each object.
    pub fn changes(&self, since: Since, options: &AskOptions) -> Result<ChangeReport> {
        self.with_store(!options.no_sync, |store| {
            let mut notes = self.catch_up(store, !options.no_sync)?;
            let snapshot = store.snapshot()?;
            let head @ Head { revision, .. } = snapshot.head();
            if let Since::Revision(wanted) = since
                && wanted > revision
            {
                let message = format!("there is no revision {wanted}; the index is at {revision}");
                return Err(Error::new("bad-argument", message).hint(
                    "an index that was built anew counts from 1 again; a time, such as 2h, reaches \
                     further back",
                ));
            }
            let (changes, remarks) = self.read_changes(head, since)?;
            let linker = self.linker(snapshot.as_ref(), options)?;
            let page = options.page().range(Shape::List);
            let shown = changes.iter().take(page.end).skip(page.start).enumerate();
            let results = shown
                .map(|(at, folded)| Change::of(folded, at < MAX_WITH_USERS, &linker))
                .collect();
            notes.extend(remarks.into_iter().chain(stale_files(&linker)));
            linker.graph.finish()?;
            Ok(ChangeReport {
                revision,
                total: changes.len(),
                offset: options.offset,
                notes,
                results,
            })
        })
    }

    /// Renders a report of changes as text.
    pub fn render_changes(&self, report: &ChangeReport, options: TextOptions) -> Result<String> {
        let ChangeReport { revision, total, offset, notes, results } = report;
        let first = |count: usize| {
            json!({
                "revision": revision, "total": total, "next": offset + count, "notes": notes,
                "lines": change_lines(&results[..count])
            })
        };
        self.views.paged_report("changes", results.len(), first, options)
    }

    /// Reads the changes from `since` up to `head`, with notes on what is missing from them.
    pub(super) fn read_changes(
        &self,
        head: Head,
        since: Since,
    ) -> kept::Result<(Vec<Folded>, Vec<String>)> {
        let Some(kept) = self.storage.kept()? else { return Ok(Default::default()) };
        let (saves, is_cut_short) = Log(kept.as_ref()).read(head, since, SystemTime::now())?;
        let mut notes = Vec::new();
        for Save { left_out, revision, path, .. } in saves.iter().filter(|save| save.left_out > 0) {
            notes.push(format!("{left_out} more in revision {revision} of {path} were not kept"));
        }
        if is_cut_short {
            let max = counted(self.user_config.history.saves as usize, "save");
            notes.push(format!(
                "The history holds the last {max} only (`[history]` in your config)"
            ));
        }
        Ok((fold(saves), notes))
    }

    /// Adds saves to the history. The index is useful without it, so a failure is only a warning.
    pub(super) fn append_history(&self, base: Head, saves: &[Save]) {
        let storage = &self.storage;
        let kept =
            if saves.is_empty() { storage.kept() } else { storage.kept_to_write().map(Some) };
        let max_saves = self.user_config.history.saves;
        let appended = kept.and_then(|kept| {
            kept.map_or(Ok(()), |kept| Log(kept.as_ref()).append(base, saves, max_saves))
        });
        if let Err(error) = appended {
            self.listener.warn(&format!("these changes are not in the history: {error}"));
        }
    }
}

/// Adds to each result of `changed(…)` what happened to it, and notes the records that were
/// removed.
pub(super) fn describe_changes(part: &mut Part, changes: &[Folded], linker: &Linker<'_>) {
    for hit in &mut part.results {
        let own = changes.iter().filter(|folded| folded.edit.id == hit.id);
        hit.changes = own.map(|folded| Change::of(folded, false, linker).text).collect();
    }
    let removed =
        changes.iter().map(|folded| &folded.edit).filter(|edit| edit.change == ChangeKind::Removed);
    let removed: Vec<&str> = removed.map(|edit| edit.label.as_str()).collect();
    part.notes.extend((!removed.is_empty()).then(|| format!("Removed: {}", some_of(&removed, 10))));
}
