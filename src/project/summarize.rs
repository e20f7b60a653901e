//! Has a model summarise the twin, and lays what it wrote over the records.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::{Event, IndexOptions, Project};
use crate::error::{Error, Result};
use crate::kept::{KeptError, SqliteKept};
use crate::llm::{Client, Endpoint, Remark};
use crate::lock::Lock;
use crate::resources;
use crate::store::{Snapshot, SqliteStore, Store};
use crate::summary::{Estimator, Mode, ModelAuthor, Overlay, Recipe, Run, Settings, Shelf, SummaryError};
use crate::sync::{Reach, Syncer};

pub use crate::summary::SummaryReport;

impl Project {
    /// The newest revision, with its summaries.
    pub(super) fn snapshot(&self, store: &dyn Store) -> Result<Box<dyn Snapshot>> {
        let snapshot = store.snapshot()?;
        Ok(match self.open_shelf()? {
            Some((shelf, revision)) => Box::new(Overlay::new(snapshot, shelf, revision)),
            None => snapshot,
        })
    }

    /// Files for which `waits` holds are not asked about, and neither are the folders above them.
    pub(super) fn summarize(
        &self,
        store: &dyn Store,
        options: IndexOptions,
        waits: &dyn Fn(&str) -> bool,
    ) -> Result<Option<SummaryReport>> {
        let endpoint = if options.no_summarize { None } else { self.endpoint()? };
        match endpoint {
            Some(endpoint) if options.dry_run => self.estimate(store, &endpoint, options).map(Some),
            Some(endpoint) => self.ask_model(store, endpoint, options, waits).map(Some),
            None if options.dry_run => Ok(None),
            None => self.attach_again(store).map(|()| None),
        }
    }

    pub(super) fn summary_status(&self, snapshot: &dyn Snapshot) -> Result<Option<SummaryReport>> {
        // A mistake in the settings is for `index` to report.
        let chosen = self.endpoint().ok().flatten().map(|endpoint| self.settings(&endpoint));
        let shelf = match self.open_shelf()? {
            None if chosen.is_none() => return Ok(None),
            None => Shelf::new(Arc::new(SqliteKept::in_memory()?)),
            Some((shelf, _)) => shelf,
        };
        let Some(settings) = chosen.or(shelf.settings()?) else { return Ok(None) };
        let (recipe, files) = (self.recipe(settings)?, snapshot.files()?);
        let run = Run::survey(snapshot, &files, &shelf, &recipe, Mode { wants_covered: false, attaches: false })?;
        Ok(Some(SummaryReport::new(&recipe, run.coverage(), shelf.usage()?)))
    }

    fn ask_model(
        &self,
        store: &dyn Store,
        endpoint: Endpoint,
        options: IndexOptions,
        waits: &dyn Fn(&str) -> bool,
    ) -> Result<SummaryReport> {
        let (config, recipe) = (&self.user_config.llm, self.recipe(self.settings(&endpoint))?);
        // The second of two processes would pay for the same summaries, so it waits and then finds them.
        let _lock = match self.lock_shelf(false)? {
            None => {
                self.listener.warn("waiting for another process to finish summarising");
                self.lock_shelf(true)?
            }
            lock => lock,
        };
        let shelf = Shelf::new(self.kept_to_write()?);
        let snapshot = store.snapshot()?;
        let (files, mode) = (snapshot.files()?, Mode { wants_covered: options.summarize_all, attaches: true });
        let mut run = Run::survey(snapshot.as_ref(), &files, &shelf, &recipe, mode)?;
        run.pass_over(waits);
        let listener = self.listener.clone();
        let client = Client::new(endpoint, config, move |remark| match remark {
            Remark::Warning(message) => listener.warn(message),
            Remark::Notice(message) => (listener.0)(Event::Notice(message)),
        });
        let client = client.map_err(|error| Error::new("llm", error.to_string()))?;
        let author = ModelAuthor::new(&client, &recipe, &shelf, config.concurrency.get(), self.token_cap(options));
        run.fill(&author, &|done, total| (self.listener.0)(Event::Progress { stage: "Summarising", done, total }))?;
        let report = SummaryReport::new(&recipe, run.coverage(), shelf.usage()?).after(author.finish());
        report.trouble().into_iter().for_each(|trouble| self.listener.warn(&trouble));
        Ok(report)
    }

    /// With no model to ask, a renamed file or an older branch still gets the summaries that were paid for.
    fn attach_again(&self, store: &dyn Store) -> Result<()> {
        let Some((shelf, _)) = self.open_shelf()? else { return Ok(()) };
        let (Some(settings), Some(_lock)) = (shelf.settings()?, self.lock_shelf(false)?) else { return Ok(()) };
        let (recipe, snapshot) = (self.recipe(settings)?, store.snapshot()?);
        let mode = Mode { wants_covered: false, attaches: true };
        Run::survey(snapshot.as_ref(), &snapshot.files()?, &shelf, &recipe, mode)?;
        Ok(())
    }

    fn estimate(&self, store: &dyn Store, endpoint: &Endpoint, options: IndexOptions) -> Result<SummaryReport> {
        let recipe = self.recipe(self.settings(endpoint))?;
        let shelf = match self.open_shelf()? {
            Some((shelf, _)) => shelf,
            None => Shelf::new(Arc::new(SqliteKept::in_memory()?)),
        };
        let scratch = Scratch(self.index_dir.join(format!("dry-run-{}", std::process::id())));
        let snapshot = self.snapshot_of_disk(store, &scratch)?;
        let (files, mode) = (snapshot.files()?, Mode { wants_covered: options.summarize_all, attaches: false });
        let mut run = Run::survey(snapshot.as_ref(), &files, &shelf, &recipe, mode)?;
        let (report, estimator) =
            (SummaryReport::new(&recipe, run.coverage(), shelf.usage()?), Estimator::new(&recipe));
        run.fill(&estimator, &|_, _| {})?;
        Ok(report.estimating(estimator.usage(), self.token_cap(options)))
    }

    /// A dry run may not update the index, so where that is behind, it builds one to throw away.
    fn snapshot_of_disk(&self, store: &dyn Store, Scratch(folder): &Scratch) -> Result<Box<dyn Snapshot>> {
        let difference = self.syncer(store).difference(&self.syncer(store).plan(Reach::Update)?);
        if difference.changed + difference.removed == 0 {
            return Ok(store.snapshot()?);
        }
        fs::create_dir_all(folder).map_err(|cause| Error::io(folder, &cause))?;
        let store = SqliteStore::open(&folder.join("records.sqlite"))?;
        let syncer = Syncer { index_dir: folder, ..self.syncer(&store) };
        syncer
            .apply(syncer.plan(Reach::Full)?, None, &|done, total| (self.listener.0)(Event::Reading { done, total }))?;
        Ok(store.snapshot()?)
    }

    fn endpoint(&self) -> Result<Option<Endpoint>> {
        Endpoint::choose(&self.user_config.llm).map_err(|cause| {
            Error::new("bad-config", cause).hint("see PERCEPT_LLM_URL, _MODEL, _KEY and _API, or [llm] in your config")
        })
    }

    fn settings(&self, endpoint: &Endpoint) -> Settings {
        let input_tokens = self.user_config.llm.input_tokens.get().try_into().unwrap_or(u32::MAX);
        Settings { model: endpoint.model.clone(), input_tokens }
    }

    pub(super) fn token_cap(&self, options: IndexOptions) -> Option<u64> {
        options.max_tokens.or((!options.yes).then_some(self.user_config.llm.max_tokens))
    }

    fn recipe(&self, settings: Settings) -> Result<Recipe> {
        let root = Some(self.root.as_path());
        Ok(Recipe::new(settings, &resources::summary_schemas(root)?, &resources::views(root)?)?)
    }

    /// For reading, with its revision. The structure can be queried without it, so damage costs only a warning.
    fn open_shelf(&self) -> Result<Option<(Shelf, i64)>> {
        static WARNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        let Ok(file) = self.kept_file() else { return Ok(None) };
        let with_revision = |shelf: Shelf| shelf.revision().map(|revision| (shelf, revision));
        match self.kept().and_then(|kept| kept.map(Shelf::new).map(with_revision).transpose()) {
            Ok(found) => Ok(found),
            Err(error @ KeptError::TooNew { .. }) => Err(error.into()),
            Err(error) => {
                if WARNED.lock().unwrap_or_else(PoisonError::into_inner).insert(file) {
                    self.listener.warn(&format!("{error}; going on without summaries"));
                }
                Ok(None)
            }
        }
    }

    fn lock_shelf(&self, waits: bool) -> Result<Option<Lock>> {
        let file = self.kept_file()?.with_file_name("summaries.lock");
        let take = |()| if waits { Lock::wait(&file).map(Some) } else { Lock::try_for(&file, Duration::ZERO) };
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(take).map_err(|cause| Error::io(&file, &cause))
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
