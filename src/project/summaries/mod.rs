//! Has a language model summarise the records, and lays the summaries over the records for queries.

mod known;
mod worker;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::llm::Llm;
use super::storage::{RECORDS_FILE, Storage, try_lock, wait_for_lock};
use super::{Event, IndexOptions};
use crate::config::language::Languages;
use crate::model::llm::Endpoint;
use crate::model::summary::{
    Cached, Estimator, Mode, ModelSummarizer, Overlay, Recipe, Refused, Run, Settings, Summarizer,
    SummaryError, SummaryReport, SummaryStore,
};
use crate::record::FileEntry;
use crate::store::kept::{Kept, KeptError, SqliteKept};
use crate::store::{Snapshot, SqliteStore, Store};
use crate::sync::watch::locked;
use crate::sync::{Reach, Syncer};
use crate::util::error::{Error, Result};

use known::Links;

pub use worker::WorkerMode;

/// How often to check on the summaries that other processes are writing.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Writes and reads a project's summaries.
pub struct Summaries {
    /// The texts that the model refused to summarise, which are not sent again until `index` runs.
    pub refused: Refused,
    storage: Arc<Storage>,
    llm: Llm,
    has_looked_for_shared: AtomicBool,
}

impl Summaries {
    /// Prepares to keep summaries in `storage`, and to ask `llm` for them.
    pub fn new(storage: &Arc<Storage>, llm: &Llm) -> Summaries {
        Summaries {
            refused: Refused::default(),
            storage: Arc::clone(storage),
            llm: llm.clone(),
            has_looked_for_shared: false.into(),
        }
    }

    /// Returns the newest revision of `store`, with its summaries.
    pub fn snapshot(&self, store: &dyn Store) -> Result<Box<dyn Snapshot>> {
        let snapshot = store.snapshot()?;
        Ok(match self.open_store()? {
            Some((summaries, revision)) if revision != 0 => {
                Box::new(Overlay::new(snapshot, summaries, revision))
            }
            _ => snapshot,
        })
    }

    /// Writes the missing summaries, or in a dry run estimates their cost. Files for which
    /// `is_deferred` holds are left for later, and so are the folders above them.
    pub fn update(
        &self,
        syncer: Syncer<'_>,
        options: IndexOptions,
        is_deferred: &dyn Fn(&str) -> bool,
    ) -> Result<Option<SummaryReport>> {
        let Summaries { storage, llm, .. } = self;
        let mut endpoint = if options.no_summarize { None } else { llm.endpoint()? };
        let mut cache = storage.summary_cache.as_ref();
        if let Some(Err(error)) = cache.map(|cache| cache.server.reach()) {
            llm.listener.warn(&format!(
                "{error}; no summaries are asked for, since the shared store may have them. {}",
                error.hint
            ));
            (endpoint, cache) = (None, None);
        }
        if options.dry_run {
            return endpoint.map(|endpoint| self.estimate(syncer, &endpoint, options)).transpose();
        }
        storage.share_ingredients()?;
        if cache.is_none() && endpoint.is_none() && self.open_store()?.is_none() {
            return Ok(None);
        }
        let mut kept = storage.kept_to_write()?;
        if let Some(cache) = cache {
            let cached = Cached { own: kept, studio: cache.kept(), keeps_copies: true };
            cached.share_backlog(&cache.server.place)?;
            kept = Arc::new(cached);
        }
        let summaries = SummaryStore::new(kept);
        let Some(endpoint) = endpoint else {
            return self.attach_existing(syncer.store, &summaries).map(|()| None);
        };
        // A second process would pay for the same summaries, so it waits and then finds them.
        let lock_file = storage.summary_lock_file()?;
        let _lock = match try_lock(&lock_file, Duration::ZERO)? {
            Some(lock) => lock,
            None => {
                llm.listener.warn("waiting for another process to finish summarising");
                wait_for_lock(&lock_file)?
            }
        };
        let recipe = self.recipe(self.settings(&endpoint))?;
        let records = (syncer.store, &syncer.extractors.languages);
        self.ask_model(records, &summaries, &recipe, endpoint, options, is_deferred).map(Some)
    }

    /// Reports how much is summarised. Returns `None` if no model is set and none was ever used.
    pub fn status(&self, snapshot: &dyn Snapshot) -> Result<Option<SummaryReport>> {
        // A mistake in the settings is left for `index` to report.
        let chosen = self.llm.endpoint().ok().flatten().map(|endpoint| self.settings(&endpoint));
        let summaries = match self.open_store()? {
            None if chosen.is_none() => return Ok(None),
            None => SummaryStore::new(Arc::new(SqliteKept::in_memory()?)),
            Some((summaries, _)) => summaries,
        };
        let Some(settings) = chosen.or(summaries.settings()?) else { return Ok(None) };
        let shared = if self.storage.is_read_only()? { summaries.ingredients()? } else { None };
        let recipe = Recipe::new(settings, shared.map_or_else(|| self.storage.ingredients(), Ok)?)?;
        let files = snapshot.files()?;
        let mode = Mode { wants_covered: false, attaches: false };
        let run = Run::survey(snapshot, &files, &summaries, &recipe, mode)?;
        Ok(Some(SummaryReport::new(&recipe, run.coverage(), summaries.usage()?)))
    }

    /// Asks the model until everything is summarised, by this process or by others, or until a
    /// failure or the cap on tokens stops it.
    fn ask_model(
        &self,
        (store, languages): (&dyn Store, &Languages),
        summaries: &SummaryStore,
        recipe: &Recipe,
        endpoint: Endpoint,
        options: IndexOptions,
        is_deferred: &dyn Fn(&str) -> bool,
    ) -> Result<SummaryReport> {
        let Summaries { llm, refused, .. } = self;
        let client = llm.connect(endpoint)?;
        let threads = llm.config.concurrency.get();
        let author = ModelSummarizer::new(
            &client,
            recipe,
            summaries,
            threads,
            llm.token_cap(options),
            refused,
        );
        let coverage = loop {
            let snapshot = store.snapshot()?;
            let files = snapshot.files()?;
            let mode = Mode { wants_covered: options.summarize_all, attaches: true };
            let links = Links::new(snapshot.as_ref(), &files, languages, recipe);
            let look_up = |files: &[&FileEntry]| links.look_up(files);
            let mut run = Run::survey(snapshot.as_ref(), &files, summaries, recipe, mode)?;
            run.look_up = Some(&look_up);
            run.pass_over(is_deferred);
            run.fill(&author, &|done, total| {
                llm.listener.send(Event::Progress { stage: "Summarising", done, total })
            })?;
            if !author.take_skipped() || author.has_stopped() {
                break run.coverage();
            }
            std::thread::sleep(POLL_INTERVAL);
        };
        let report =
            SummaryReport::new(recipe, coverage, summaries.usage()?).after(author.finish());
        report.trouble().into_iter().for_each(|trouble| llm.listener.warn(&trouble));
        Ok(report)
    }

    /// Attaches stored summaries to the records. Even with no model to ask, a renamed file or an
    /// older branch then gets the summaries that were paid for.
    fn attach_existing(&self, store: &dyn Store, summaries: &SummaryStore) -> Result<()> {
        let Some(settings) = summaries.settings()? else { return Ok(()) };
        let Some(_lock) = try_lock(&self.storage.summary_lock_file()?, Duration::ZERO)? else {
            return Ok(());
        };
        let recipe = self.recipe(settings)?;
        let snapshot = store.snapshot()?;
        let files = snapshot.files()?;
        let mode = Mode { wants_covered: false, attaches: true };
        let mut run = Run::survey(snapshot.as_ref(), &files, summaries, &recipe, mode)?;
        // Looking for other people's summaries reads every unfinished file, so it is done once.
        if self.storage.shares_summaries()
            && !self.has_looked_for_shared.swap(true, Ordering::Relaxed)
        {
            run.refresh_unfinished()?;
        }
        Ok(())
    }

    /// Estimates what the missing summaries would cost for the files as they are on disk.
    fn estimate(
        &self,
        syncer: Syncer<'_>,
        endpoint: &Endpoint,
        options: IndexOptions,
    ) -> Result<SummaryReport> {
        let Summaries { storage, llm, .. } = self;
        let recipe = self.recipe(self.settings(endpoint))?;
        let own: Arc<dyn Kept> = match self.open_store()? {
            Some(_) => storage.kept_to_write()?,
            None => Arc::new(SqliteKept::in_memory()?),
        };
        let summaries = SummaryStore::new(match &storage.summary_cache {
            Some(cache) => Arc::new(Cached { own, studio: cache.kept(), keeps_copies: false }),
            None => own,
        });
        let difference = syncer.difference(&syncer.plan(Reach::Update)?);
        let scratch;
        let snapshot = if difference.changed + difference.removed > 0 && storage.may_index()? {
            // A dry run may not update the index, so it builds a temporary one.
            scratch = storage.temporary_dir()?;
            let store = SqliteStore::open(&scratch.path().join(RECORDS_FILE))?;
            let syncer = Syncer { index_dir: scratch.path(), store: &store, ..syncer };
            syncer.apply(syncer.plan(Reach::Full)?, None, &llm.listener.on_read())?;
            store.snapshot()?
        } else {
            syncer.store.snapshot()?
        };
        let files = snapshot.files()?;
        let mode = Mode { wants_covered: options.summarize_all, attaches: false };
        let links = Links::new(snapshot.as_ref(), &files, &syncer.extractors.languages, &recipe);
        let look_up = |files: &[&FileEntry]| links.look_up(files);
        let mut run = Run::survey(snapshot.as_ref(), &files, &summaries, &recipe, mode)?;
        run.look_up = Some(&look_up);
        let report = SummaryReport::new(&recipe, run.coverage(), summaries.usage()?);
        let estimator = Estimator::new(&recipe);
        run.fill(&estimator, &|_, _| {})?;
        Ok(report.estimating(estimator.usage(), llm.token_cap(options)))
    }

    fn settings(&self, endpoint: &Endpoint) -> Settings {
        let input_tokens = self.llm.config.input_tokens.get().try_into().unwrap_or(u32::MAX);
        Settings { model: endpoint.model.clone(), input_tokens }
    }

    fn recipe(&self, settings: Settings) -> Result<Recipe> {
        Ok(Recipe::new(settings, self.storage.ingredients()?)?)
    }

    /// Opens the stored summaries for reading, with their revision. Records can be queried without
    /// summaries, so damaged data only causes a warning, once for each project.
    fn open_store(&self) -> Result<Option<(SummaryStore, i64)>> {
        static WARNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        let with_revision = |kept| {
            let summaries = SummaryStore::new(kept);
            summaries.revision().map(|revision| (summaries, revision))
        };
        match self.storage.kept().and_then(|kept| kept.map(with_revision).transpose()) {
            Err(error @ (KeptError::Damaged(_) | KeptError::Unavailable(_))) => {
                if locked(&WARNED).insert(self.storage.root.dir.clone()) {
                    self.llm.listener.warn(&format!("{error}; going on without summaries"));
                }
                Ok(None)
            }
            outcome => Ok(outcome?),
        }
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
