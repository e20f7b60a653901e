//! Brings the index up to date, both on request and before a query.

use std::panic::resume_unwind;
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::vectors::Role;
use super::{IndexOptions, Project, SummaryReport, VectorReport};
use crate::history::{Recorder, Save};
use crate::record::Problem;
use crate::search::SearchIndex;
use crate::store::Store;
use crate::sync::{Applied, Plan, Reach};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

/// How long a query waits for another process's update before it answers from the last revision.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);
/// When a revision reads more files than this, the files that identify the project to its kept
/// data are chosen again.
const MANY_FILES: usize = 20;
/// Judging packs resolves links, which recurses deeply. A main thread has this much.
const SCAN_STACK_BYTES: usize = 8 << 20;

/// The state of the index after indexing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct IndexReport {
    /// The revision that the index is now at.
    pub revision: u64,
    /// How many files the index has, including those whose contents were not read.
    pub files: usize,
    /// How many files were extracted in this run, or would be in a dry run.
    pub read: usize,
    /// How many records the index has.
    pub records: u64,
    /// The problems of all indexed files.
    pub problems: Vec<Problem>,
    /// The state of the summaries, if a language model is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summaries: Option<SummaryReport>,
    /// The state of the vectors, unless they are turned off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vectors: Option<VectorReport>,
}

impl Project {
    /// Brings the index up to date. Only files that changed are read.
    pub fn index(&self, options: IndexOptions) -> Result<IndexReport> {
        self.summaries.refused.forget();
        self.with_store(!options.dry_run, |store| {
            let reach = if options.full { Reach::Full } else { Reach::Update };
            let syncer = self.syncer(store);
            let read = if !self.storage.may_index()? {
                0
            } else if options.dry_run {
                syncer.difference(&syncer.plan(reach)?).changed
            } else {
                let _lock =
                    self.storage.try_lock(Duration::ZERO)?.map_or_else(|| self.await_lock(), Ok)?;
                let plan = syncer.plan(reach)?;
                self.storage.claim_workspace(&plan, options.take_over)?;
                for name in &plan.absent_mounts {
                    self.listener.warn(&format!(
                        "the mount @{name} was not given, so its records are dropped"
                    ));
                }
                if options.full {
                    SearchIndex::discard(syncer.index_dir)?;
                }
                self.apply(store, plan)?.extracted
            };
            let (summaries, vectors) = self.update_derived(store, options, &|_| false)?;
            let snapshot = store.snapshot()?;
            let revision = snapshot.head().revision;
            let (files, records) = snapshot.totals()?;
            let problems =
                snapshot.flawed_files()?.into_iter().flat_map(|file| file.problems).collect();
            Ok(IndexReport { revision, files, read, records, problems, summaries, vectors })
        })
    }

    /// Updates what is derived from the records: the search index, vectors and summaries. Files
    /// for which `is_deferred` holds are not summarised yet.
    pub(super) fn update_derived(
        &self,
        store: &dyn Store,
        options: IndexOptions,
        is_deferred: &dyn Fn(&str) -> bool,
    ) -> Result<(Option<SummaryReport>, Option<VectorReport>)> {
        let snapshot = || self.summaries.snapshot(store);
        let make_searchable = |role| {
            let snapshot = snapshot()?;
            if !options.dry_run {
                self.vectors.search_index(snapshot.as_ref())?;
            }
            self.vectors.update(snapshot.as_ref(), options, role)
        };
        if !options.dry_run && self.storage.is_read_only()? {
            return Ok((None, make_searchable(Role::Reader)?));
        }
        let mut vectors = make_searchable(Role::Writer)?;
        let before = snapshot()?.summary_revision()?;
        let summaries = self.summaries.update(self.syncer(store), options, is_deferred)?;
        if snapshot()?.summary_revision()? != before {
            vectors = make_searchable(Role::Writer)?;
        }
        Ok((summaries, vectors))
    }

    /// Catches up with the disk before a query, and returns notes on how fresh the answer will be.
    /// Without `may_sync`, it only checks that there is an index.
    pub(super) fn catch_up(&self, store: &dyn Store, may_sync: bool) -> Result<Vec<String>> {
        // An `edit` command may have been killed since a server opened the project.
        let mut notes = Vec::from_iter(self.recover_edit());
        if may_sync {
            notes.extend(self.sync_records(store)?);
        } else if store.snapshot()?.head().revision == 0 {
            return Err(self.storage.no_index_error());
        }
        Ok(notes)
    }

    /// Works like [`Project::catch_up`], and meanwhile does `work` on the revision before. It skips
    /// `work` where a watcher saves the scan, or a second connection to a server would be made.
    pub(super) fn catch_up_beside<T>(
        &self,
        store: &dyn Store,
        work: impl FnOnce() -> Option<T>,
    ) -> Result<(Vec<String>, Option<T>)> {
        if self.watcher.is_some() || self.storage.server_name().is_some() {
            return Ok((self.catch_up(store, true)?, None));
        }
        thread::scope(|scope| {
            let scan = thread::Builder::new()
                .stack_size(SCAN_STACK_BYTES)
                .spawn_scoped(scope, || self.catch_up(store, true))
                .map_err(|cause| Error::io(self.root(), &cause))?;
            let done = work();
            Ok((scan.join().unwrap_or_else(|panic| resume_unwind(panic))?, done))
        })
    }

    fn sync_records(&self, store: &dyn Store) -> Result<Vec<String>> {
        if let Some(notes) = self.storage.read_only_notes()? {
            return Ok(notes);
        }
        if let Some(notes) = self.ask_watcher(store)? {
            return Ok(notes);
        }
        let syncer = self.syncer(store);
        let Some(mut plan) = syncer.plan_if_changed()? else { return Ok(Vec::new()) };
        let absent = plan.absent_mounts.iter().map(|name| {
            format!("the mount @{name} was not given, so its records are as they were last indexed")
        });
        let mut notes: Vec<String> = absent.collect();
        if plan.is_empty() {
            return Ok(notes);
        }
        let _lock = match self.storage.try_lock(LOCK_TIMEOUT)? {
            Some(lock) => lock,
            None if plan.base.revision == 0 => self.await_lock()?,
            None => {
                notes.push(
                    "another process is still updating the index, so this answer may be stale"
                        .into(),
                );
                return Ok(notes);
            }
        };
        if store.snapshot()?.head() != plan.base {
            plan = syncer.plan(Reach::CatchUp)?;
        }
        self.apply(store, plan)?;
        Ok(notes)
    }

    /// Writes the revision that `plan` describes. The caller must hold the writer's lock.
    pub(super) fn apply(&self, store: &dyn Store, plan: Plan) -> Result<Applied> {
        // The schemas are shared first, since they may mark some of the new records as private.
        self.storage.share_ingredients()?;
        if plan.is_empty() {
            return Ok(Applied::default());
        }
        let append = |base, saves: &[Save]| self.append_history(base, saves);
        // What a watcher reports has just happened, whatever time the file was given.
        let is_late = plan.is_whole();
        let save_time = |path: &str| {
            self.scanner
                .disk_path(path)
                .metadata()
                .and_then(|own| own.modified())
                .ok()
                .filter(|_| is_late)
        };
        let recorder = Recorder::new(&self.extractors.languages, &save_time, &append);
        let (syncer, packs) = (self.syncer(store), plan.packs());
        let applied = syncer.apply(plan, Some(&recorder), &self.listener.on_read())?;
        let misjudged = self.judge_packs(store, &packs)?;
        if !misjudged.is_empty() {
            // No file has changed, so the history is not told.
            syncer.apply(
                syncer.plan_within(Reach::CatchUp, &misjudged, &|_| {})?,
                None,
                &|_, _| {},
            )?;
        }
        self.storage.kept_dir.update_owner(applied.extracted > MANY_FILES);
        Ok(applied)
    }

    /// Tells the user that another process holds the writer's lock, and waits for it.
    fn await_lock(&self) -> Result<Lock> {
        self.listener.warn("waiting for another process to finish indexing");
        self.storage.lock()
    }
}
