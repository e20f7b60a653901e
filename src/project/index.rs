//! Brings the twin up to date, when asked to and before a query.

use std::time::Duration;

use serde::Serialize;

use super::embed::Part;
use super::{Event, Project, SummaryReport, VectorReport};
use crate::history::{Recorder, Save};
use crate::record::Problem;
use crate::search::SearchIndex;
use crate::store::{Head, Store};
use crate::sync::{Applied, Plan, Reach};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

/// How long a query waits for another process's update before it answers from the last revision.
const PATIENCE: Duration = Duration::from_secs(3);
/// After a revision of more files, the project is known by other files than before.
const MANY_FILES: usize = 20;

/// How to index.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct IndexOptions {
    /// Read every file again, changed or not.
    pub full: bool,
    /// Change nothing, and report what would be read.
    pub dry_run: bool,
    /// Have a shared workspace follow this checkout, in place of the one that it follows now.
    pub take_over: bool,
    /// Make no vectors, and download nothing.
    pub no_embed: bool,
    /// Ask no model for summaries.
    pub no_summarize: bool,
    /// Also summarise the kinds that their parent's summary covers.
    pub summarize_all: bool,
    /// Stop asking for summaries after this many tokens, in place of the default cap.
    pub max_tokens: Option<u64>,
    /// Lift the default cap on tokens.
    pub yes: bool,
}

/// The twin after indexing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct IndexReport {
    /// The revision that the twin is now at.
    pub revision: u64,
    /// How many files it has, read or not.
    pub files: usize,
    /// How many files were extracted in this run, or in a dry run would be.
    pub read: usize,
    /// How many records it has.
    pub records: u64,
    /// The problems of all its files.
    pub problems: Vec<Problem>,
    /// Where a model is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summaries: Option<SummaryReport>,
    /// Unless vectors are off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vectors: Option<VectorReport>,
}

impl Project {
    /// Brings the twin up to date. Only files that changed are read.
    pub fn index(&self, options: IndexOptions) -> Result<IndexReport> {
        self.refused_summaries.forget();
        self.with_store(!options.dry_run, |store| {
            let reach = if options.full { Reach::Full } else { Reach::Update };
            let read = if !self.may_index()? {
                0
            } else if options.dry_run {
                self.syncer(store).difference(&self.syncer(store).plan(reach)?).changed
            } else {
                self.update(store, reach, options.take_over)?
            };
            let (summaries, vectors) = self.follow_structure(store, options, &|_| false)?;
            let snapshot = store.snapshot()?;
            let (files, records) = snapshot.totals()?;
            Ok(IndexReport {
                revision: snapshot.head().revision,
                files,
                read,
                records,
                problems: snapshot
                    .flawed_files()?
                    .into_iter()
                    .flat_map(|file| file.problems)
                    .collect(),
                summaries,
                vectors,
            })
        })
    }

    /// Brings the search index, vectors and summaries level with the records. No model hears of files that `waits` names.
    pub(super) fn follow_structure(
        &self,
        store: &dyn Store,
        options: IndexOptions,
        waits: &dyn Fn(&str) -> bool,
    ) -> Result<(Option<SummaryReport>, Option<VectorReport>)> {
        if !options.dry_run && self.only_reads()?.is_some() {
            let snapshot = self.snapshot(store)?;
            self.search_index(snapshot.as_ref())?;
            return Ok((None, self.embed(snapshot.as_ref(), options, Part::Reader)?));
        }
        let make_searchable = || {
            let snapshot = self.snapshot(store)?;
            if !options.dry_run {
                self.search_index(snapshot.as_ref())?;
            }
            self.embed(snapshot.as_ref(), options, Part::Writer)
        };
        let vectors = make_searchable()?;
        let before = self.snapshot(store)?.summary_revision()?;
        let summaries = self.summarize(store, options, waits)?;
        let has_new_summaries = self.snapshot(store)?.summary_revision()? != before;
        Ok((summaries, if has_new_summaries { make_searchable()? } else { vectors }))
    }

    fn update(&self, store: &dyn Store, reach: Reach, takes_over: bool) -> Result<usize> {
        let _lock = self.lock(Duration::ZERO)?.map_or_else(|| self.wait_for_lock(), Ok)?;
        let plan = self.syncer(store).plan(reach)?;
        self.take_over(&plan, takes_over)?;
        for name in &plan.absent_mounts {
            self.listener
                .warn(&format!("the mount @{name} was not given, so its records are dropped"));
        }
        if reach == Reach::Full {
            SearchIndex::discard(&self.index_dir)?;
        }
        Ok(self.apply(store, plan)?.extracted)
    }

    /// Catches up before a query, and gives what the answer has to say about its freshness.
    pub(super) fn catch_up(&self, store: &dyn Store, is_wanted: bool) -> Result<Vec<String>> {
        // A server outlives the commands that edit beside it.
        let recovered = self.recover_edit();
        Ok(recovered.into_iter().chain(self.catch_up_records(store, is_wanted)?).collect())
    }

    fn catch_up_records(&self, store: &dyn Store, is_wanted: bool) -> Result<Vec<String>> {
        if !is_wanted {
            let is_built = store.snapshot()?.head().revision > 0;
            let missing = || {
                if let Some(studio) = &self.studio {
                    return studio.missing();
                }
                Error::new("no-index", "this project has no index yet")
                    .hint("run `percept index`, or leave out --no-sync")
            };
            return if is_built { Ok(Vec::new()) } else { Err(missing()) };
        }
        if let Some(notes) =
            self.only_reads()?.map_or_else(|| self.ask_watcher(store), |notes| Ok(Some(notes)))?
        {
            return Ok(notes);
        }
        let mut plan = self.syncer(store).plan(Reach::CatchUp)?;
        let absent = plan.absent_mounts.iter().map(|name| {
            format!("the mount @{name} was not given, so its records are as they were last indexed")
        });
        let mut notes: Vec<String> = absent.collect();
        if plan.is_empty() {
            return Ok(notes);
        }
        let _lock = match self.lock(PATIENCE)? {
            Some(lock) => lock,
            None if plan.base.revision == 0 => self.wait_for_lock()?,
            None => {
                notes.push(
                    "another process is still updating the index, so this answer may be stale"
                        .into(),
                );
                return Ok(notes);
            }
        };
        if store.snapshot()?.head() != plan.base {
            plan = self.syncer(store).plan(Reach::CatchUp)?;
        }
        self.apply(store, plan)?;
        Ok(notes)
    }

    /// The caller holds the lock.
    pub(super) fn apply(&self, store: &dyn Store, plan: Plan) -> Result<Applied> {
        // Before the records, since they may say which of those no model is to see.
        self.share_ingredients()?;
        let report = |done: usize, total: usize| (self.listener.0)(Event::Reading { done, total });
        let keep = |base: Head, saves: &[Save]| self.keep_changes(base, saves);
        let recorder = Recorder::new(&self.extractors.languages, &keep);
        if plan.is_empty() {
            return Ok(Applied::default());
        }
        let applied = self.syncer(store).apply(plan, Some(&recorder), &report)?;
        self.update_kept_owner(applied.extracted > MANY_FILES);
        Ok(applied)
    }

    fn lock(&self, patience: Duration) -> Result<Option<Lock>> {
        Lock::try_for(&self.lock_file(), patience)
            .map_err(|cause| Error::io(&self.lock_file(), &cause))
    }

    fn wait_for_lock(&self) -> Result<Lock> {
        self.listener.warn("waiting for another process to finish indexing");
        Lock::wait(&self.lock_file()).map_err(|cause| Error::io(&self.lock_file(), &cause))
    }
}
