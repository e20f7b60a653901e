//! Writes and reads the change feed.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::json;

use super::{AskOptions, Project};
use crate::answer::view::TextOptions;
use crate::answer::{Change, Part, stale_files};
use crate::history::{ChangeKind, Folded, Log, Save, Since, fold};
use crate::link::Linker;
use crate::query::{Page, Shape};
use crate::store::Head;
use crate::store::kept;
use crate::util::error::{Error, Result};
use crate::util::text::{counted, some_of};

const MAX_WITH_USERS: usize = 20;

/// What changed. It serializes to what `changes --json` prints.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct ChangeReport {
    /// The revision that the twin is at.
    pub revision: u64,
    /// How many changes there are, on all pages.
    pub total: usize,
    offset: usize,
    /// What the history cannot vouch for.
    pub notes: Vec<String>,
    /// The changes on this page, newest first.
    pub results: Vec<Change>,
}

impl Project {
    /// What changed, by object and field, with what uses it.
    pub fn changes(&self, since: Since, options: &AskOptions) -> Result<ChangeReport> {
        self.with_store(!options.no_sync, |store| {
            let mut notes = self.catch_up(store, !options.no_sync)?;
            let snapshot = store.snapshot()?;
            let head = snapshot.head();
            if let Since::Revision(wanted) = since
                && wanted > head.revision
            {
                let message = format!("there is no revision {wanted}; the index is at {}", head.revision);
                return Err(Error::new("bad-argument", message).hint(
                    "an index that was built anew counts from 1 again; a time, such as 2h, reaches further back",
                ));
            }
            let (changes, remarks) = self.read_changes(head, since)?;
            let linker = self.linker(snapshot.as_ref(), options)?;
            let page = Page { offset: options.offset, limit: options.limit }.range(Shape::List);
            let shown = changes.iter().take(page.end).skip(page.start).enumerate();
            let results = shown.map(|(at, folded)| Change::of(folded, at < MAX_WITH_USERS, &linker)).collect();
            notes.extend(remarks.into_iter().chain(stale_files(&linker)));
            linker.graph.finish()?;
            Ok(ChangeReport { revision: head.revision, total: changes.len(), offset: options.offset, notes, results })
        })
    }

    /// A report of changes as text.
    pub fn render_changes(&self, report: &ChangeReport, options: TextOptions) -> Result<String> {
        let shown = |change: &Change| {
            let mut shown = json!(change);
            (shown["age"], shown["user_labels"]) = (json!(change.age), json!(change.user_labels));
            shown
        };
        let results: Vec<_> = report.results.iter().map(shown).collect();
        let ChangeReport { revision, total, offset, notes, .. } = report;
        let first = |count: usize| json!({"revision": revision, "total": total, "offset": offset, "notes": notes, "results": results[..count]});
        self.views.paged_report("changes", results.len(), first, options)
    }

    /// With notes on what is missing from them.
    pub(super) fn read_changes(
        &self,
        head: Head,
        since: Since,
    ) -> kept::Result<(Vec<Folded>, Vec<String>)> {
        let Some(kept) = self.kept()? else { return Ok(Default::default()) };
        let (saves, is_cut_short) = Log(kept.as_ref()).read(head, since, SystemTime::now())?;
        let cut = saves.iter().filter(|save| save.left_out > 0);
        let mut notes: Vec<String> = cut
            .map(|save| {
                format!(
                    "{} more in revision {} of {} were not kept",
                    save.left_out, save.revision, save.path
                )
            })
            .collect();
        let most = counted(self.user_config.history.saves as usize, "save");
        notes.extend(is_cut_short.then(|| {
            format!("The history holds the last {most} only (`[history]` in your config)")
        }));
        Ok((fold(saves), notes))
    }

    /// The index is of use without its history, so a failure is only a warning.
    pub(super) fn keep_changes(&self, base: Head, saves: &[Save]) {
        let kept = if saves.is_empty() { self.kept() } else { self.kept_to_write().map(Some) };
        let append = |kept: std::sync::Arc<dyn kept::Kept>| {
            Log(kept.as_ref()).append(base, saves, self.user_config.history.saves)
        };
        if let Err(error) = kept.and_then(|kept| kept.map_or(Ok(()), append)) {
            self.listener.warn(&format!("these changes are not in the history: {error}"));
        }
    }
}

/// Tells the results of `changed(…)` what happened to them, and names those that are gone.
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
