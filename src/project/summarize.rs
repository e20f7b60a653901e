//! Has a model summarise the twin, and lays what it wrote over the records.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::{Event, IndexOptions, Project};
use crate::config::resources;
use crate::model::llm::Endpoint;
use crate::model::summary::{
    Author, Cached, Estimator, Ingredients, Mode, ModelAuthor, Overlay, Privacy, Recipe, Run,
    Settings, SummaryError, SummaryStore,
};
use crate::store::kept::{Kept, KeptError, SqliteKept};
use crate::store::{Snapshot, SqliteStore, Store};
use crate::sync::{Reach, Syncer};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

pub use crate::model::summary::SummaryReport;

/// Between looks at the summaries that others are writing.
const PAUSE: Duration = Duration::from_millis(500);

impl Project {
    /// The newest revision, with its summaries.
    pub(super) fn snapshot(&self, store: &dyn Store) -> Result<Box<dyn Snapshot>> {
        let snapshot = store.snapshot()?;
        Ok(match self.open_shelf()? {
            Some((shelf, revision)) if revision != 0 => {
                Box::new(Overlay::new(snapshot, shelf, revision))
            }
            _ => snapshot,
        })
    }

    /// Files for which `waits` holds are not asked about, and neither are the folders above them.
    pub(super) fn summarize(
        &self,
        store: &dyn Store,
        options: IndexOptions,
        waits: &dyn Fn(&str) -> bool,
    ) -> Result<Option<SummaryReport>> {
        let mut endpoint = if options.no_summarize { None } else { self.endpoint()? };
        let mut cache = self.summary_cache.as_ref();
        if let Some(Err(error)) = cache.map(|cache| cache.mongo.reach()) {
            self.listener.warn(&format!(
                "{error}; no summaries are asked for, since the studio may have them. {}",
                error.hint
            ));
            (endpoint, cache) = (None, None);
        }
        if options.dry_run {
            return endpoint.map(|endpoint| self.estimate(store, &endpoint, options)).transpose();
        }
        self.share_ingredients()?;
        let kept = match (cache, &endpoint) {
            (Some(cache), _) => {
                let cached = Cached {
                    own: self.kept_to_write()?,
                    studio: Arc::clone(&cache.kept) as _,
                    keeps_copies: true,
                };
                cached.share_backlog(&cache.mongo.place)?;
                Arc::new(cached)
            }
            (None, Some(_)) => self.kept_to_write()?,
            (None, None) if self.open_shelf()?.is_some() => self.kept_to_write()?,
            (None, None) => return Ok(None),
        };
        let shelf = SummaryStore::new(kept);
        let Some(endpoint) = endpoint else {
            return self.attach_again(store, &shelf).map(|()| None);
        };
        // The second of two processes would pay for the same summaries, so it waits and then finds them.
        let _lock = match self.lock_shelf(false)? {
            None => {
                self.listener.warn("waiting for another process to finish summarising");
                self.lock_shelf(true)?
            }
            lock => lock,
        };
        let recipe = self.recipe(self.settings(&endpoint))?;
        self.ask_model(store, (&shelf, &recipe), endpoint, options, waits).map(Some)
    }

    /// Lets workers and readers with no checkout know the project's schemas and prompts.
    pub(super) fn share_ingredients(&self) -> Result<()> {
        let Some(studio) = &self.studio else { return Ok(()) };
        Ok(SummaryStore::new(Arc::clone(&studio.kept) as _)
            .share_ingredients(&self.ingredients()?)?)
    }

    pub(super) fn summary_status(&self, snapshot: &dyn Snapshot) -> Result<Option<SummaryReport>> {
        // A mistake in the settings is for `index` to report.
        let chosen = self.endpoint().ok().flatten().map(|endpoint| self.settings(&endpoint));
        let shelf = match self.open_shelf()? {
            None if chosen.is_none() => return Ok(None),
            None => SummaryStore::new(Arc::new(SqliteKept::in_memory()?)),
            Some((shelf, _)) => shelf,
        };
        let Some(settings) = chosen.or(shelf.settings()?) else { return Ok(None) };
        let shared = if self.only_reads()?.is_some() { shelf.ingredients()? } else { None };
        let (recipe, files) = (
            Recipe::new(settings, shared.map_or_else(|| self.ingredients(), Ok)?)?,
            snapshot.files()?,
        );
        let run = Run::survey(
            snapshot,
            &files,
            &shelf,
            &recipe,
            Mode { wants_covered: false, attaches: false },
        )?;
        Ok(Some(SummaryReport::new(&recipe, run.coverage(), shelf.usage()?)))
    }

    /// Ends when all is summarised, here or by others, or the author stops.
    pub(super) fn ask_model(
        &self,
        store: &dyn Store,
        (shelf, recipe): (&SummaryStore, &Recipe),
        endpoint: Endpoint,
        options: IndexOptions,
        waits: &dyn Fn(&str) -> bool,
    ) -> Result<SummaryReport> {
        let config = &self.user_config.llm;
        let client = self.client_of(endpoint)?;
        let author = ModelAuthor::new(
            &client,
            recipe,
            shelf,
            config.concurrency.get(),
            self.token_cap(options),
            &self.refused_summaries,
        );
        let coverage = loop {
            let snapshot = store.snapshot()?;
            let (files, mode) =
                (snapshot.files()?, Mode { wants_covered: options.summarize_all, attaches: true });
            let mut run = Run::survey(snapshot.as_ref(), &files, shelf, recipe, mode)?;
            run.pass_over(waits);
            run.fill(&author, &|done, total| {
                (self.listener.0)(Event::Progress { stage: "Summarising", done, total })
            })?;
            if !author.take_passed_over() || author.has_stopped() {
                break run.coverage();
            }
            std::thread::sleep(PAUSE);
        };
        let report = SummaryReport::new(recipe, coverage, shelf.usage()?).after(author.finish());
        report.trouble().into_iter().for_each(|trouble| self.listener.warn(&trouble));
        Ok(report)
    }

    /// With no model to ask, a renamed file or an older branch still gets the summaries that were paid for.
    fn attach_again(&self, store: &dyn Store, shelf: &SummaryStore) -> Result<()> {
        let (Some(settings), Some(_lock)) = (shelf.settings()?, self.lock_shelf(false)?) else {
            return Ok(());
        };
        let (recipe, snapshot) = (self.recipe(settings)?, store.snapshot()?);
        let mode = Mode { wants_covered: false, attaches: true };
        let files = snapshot.files()?;
        let mut run = Run::survey(snapshot.as_ref(), &files, shelf, &recipe, mode)?;
        // It reads every unfinished file, which is too much for each save.
        let is_shared = self.studio.is_some() || self.summary_cache.is_some();
        if is_shared && !self.has_looked_for_shared_summaries.swap(true, Ordering::Relaxed) {
            run.look_again()?;
        }
        Ok(())
    }

    fn estimate(
        &self,
        store: &dyn Store,
        endpoint: &Endpoint,
        options: IndexOptions,
    ) -> Result<SummaryReport> {
        let recipe = self.recipe(self.settings(endpoint))?;
        let own: Arc<dyn Kept> = match self.open_shelf()? {
            Some(_) => self.kept_to_write()?,
            None => Arc::new(SqliteKept::in_memory()?),
        };
        let shelf = SummaryStore::new(match &self.summary_cache {
            Some(cache) => {
                Arc::new(Cached { own, studio: Arc::clone(&cache.kept) as _, keeps_copies: false })
            }
            None => own,
        });
        let scratch = Scratch(self.index_dir.join(format!("dry-run-{}", std::process::id())));
        let snapshot = self.snapshot_of_disk(store, &scratch)?;
        let (files, mode) =
            (snapshot.files()?, Mode { wants_covered: options.summarize_all, attaches: false });
        let mut run = Run::survey(snapshot.as_ref(), &files, &shelf, &recipe, mode)?;
        let (report, estimator) =
            (SummaryReport::new(&recipe, run.coverage(), shelf.usage()?), Estimator::new(&recipe));
        run.fill(&estimator, &|_, _| {})?;
        Ok(report.estimating(estimator.usage(), self.token_cap(options)))
    }

    /// A dry run may not update the index, so where that is behind, it builds one to throw away.
    fn snapshot_of_disk(
        &self,
        store: &dyn Store,
        Scratch(folder): &Scratch,
    ) -> Result<Box<dyn Snapshot>> {
        let difference = self.syncer(store).difference(&self.syncer(store).plan(Reach::Update)?);
        if difference.changed + difference.removed == 0 || !self.may_index()? {
            return Ok(store.snapshot()?);
        }
        fs::create_dir_all(folder).map_err(|cause| Error::io(folder, &cause))?;
        let store = SqliteStore::open(&folder.join("records.sqlite"))?;
        let syncer = Syncer { index_dir: folder, ..self.syncer(&store) };
        syncer.apply(syncer.plan(Reach::Full)?, None, &|done, total| {
            (self.listener.0)(Event::Reading { done, total })
        })?;
        Ok(store.snapshot()?)
    }

    pub(super) fn settings(&self, endpoint: &Endpoint) -> Settings {
        let input_tokens = self.user_config.llm.input_tokens.get().try_into().unwrap_or(u32::MAX);
        Settings { model: endpoint.model.clone(), input_tokens }
    }

    pub(super) fn token_cap(&self, options: IndexOptions) -> Option<u64> {
        options.max_tokens.or((!options.yes).then_some(self.user_config.llm.max_tokens))
    }

    /// Which files no model may see. A reader of a shared store heeds the workspace's rules as well as its own.
    pub(super) fn privacy(&self) -> Result<Privacy> {
        let shelf =
            self.studio.as_ref().map(|studio| SummaryStore::new(Arc::clone(&studio.kept) as _));
        let shared = if self.only_reads()?.is_some() {
            shelf.map(|shelf| shelf.ingredients()).transpose()?
        } else {
            None
        };
        Ok(Privacy::new(shared.flatten().into_iter().chain([self.ingredients()?]))?)
    }

    fn recipe(&self, settings: Settings) -> Result<Recipe> {
        Ok(Recipe::new(settings, self.ingredients()?)?)
    }

    fn ingredients(&self) -> Result<Ingredients> {
        let root = Some(self.root.as_path());
        Ok(Ingredients::of(&resources::summary_schemas(root)?, &resources::views(root)?))
    }

    /// For reading, with its revision. The structure can be queried without it, so damage costs only a warning.
    fn open_shelf(&self) -> Result<Option<(SummaryStore, i64)>> {
        static WARNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        let with_revision =
            |shelf: SummaryStore| shelf.revision().map(|revision| (shelf, revision));
        match self
            .kept()
            .and_then(|kept| kept.map(SummaryStore::new).map(with_revision).transpose())
        {
            Ok(found) => Ok(found),
            Err(error @ (KeptError::TooNew { .. } | KeptError::Server(_))) => Err(error.into()),
            Err(error) => {
                if WARNED.lock().unwrap_or_else(PoisonError::into_inner).insert(self.root.clone()) {
                    self.listener.warn(&format!("{error}; going on without summaries"));
                }
                Ok(None)
            }
        }
    }

    fn lock_shelf(&self, waits: bool) -> Result<Option<Lock>> {
        let beside = if self.studio.is_some() { self.lock_file() } else { self.kept_file()? };
        let file = beside.with_file_name("summaries.lock");
        let take = |()| {
            if waits { Lock::wait(&file).map(Some) } else { Lock::try_for(&file, Duration::ZERO) }
        };
        file.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(take)
            .map_err(|cause| Error::io(&file, &cause))
    }
}

impl From<SummaryError> for Error {
    fn from(error: SummaryError) -> Error {
        match error {
            SummaryError::Store(error) => error.into(),
            SummaryError::Kept(error) => error.into(),
            SummaryError::Recipe { .. } => Error::new("bad-config", error.to_string()),
        }
    }
}

/// A folder that is removed when this is dropped.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        // It may never have been made.
        let _ = fs::remove_dir_all(&self.0);
    }
}
