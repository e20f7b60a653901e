//! Gives the twin its vectors, and opens the search index with them.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::private::Reach;
use super::{Event, IndexOptions, Listener, Project, VECTORS_FILE, locate};
use crate::config::UserConfig;
use crate::model::vectors::{Hub, Observer, Provider, VectorError};
use crate::record::FileEntry;
use crate::search::{Coverage, Likeness, Meaning, SearchError, SearchIndex};
use crate::store::{Snapshot, SqliteVectors, Store, VectorStore};
use crate::sync::watch::locked;
use crate::util::error::Result;

/// How far vectors have come.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct VectorReport {
    /// The model's name.
    pub model: String,
    /// How many records have been embedded as they now are.
    pub embedded: u64,
    /// How many there are to embed.
    pub records: u64,
    /// Why this run could not embed them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// What a project keeps between calls, so that a server opens its model once.
pub(super) struct Vectors {
    /// `None` when vectors are off.
    provider: Option<Arc<Provider>>,
    /// A failure that lasts is told once.
    last_problem: Mutex<Option<String>>,
}

/// Whether this process makes the vectors, or uses those of another machine.
pub(super) enum Part {
    Writer,
    Reader,
}

impl VectorReport {
    /// In a sentence or two.
    pub fn describe(&self) -> String {
        let VectorReport { model, embedded, records, .. } = self;
        match embedded {
            _ if embedded == records => format!("All records are embedded with {model}."),
            0 => "No records are embedded, so search goes by words alone until `percept index` embeds them.".into(),
            _ => format!("{embedded} of {records} records are embedded with {model}; `percept index` embeds the rest."),
        }
    }
}

impl Vectors {
    pub fn new(user_config: &UserConfig) -> Vectors {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let config = user_config.embeddings.clone().with_environment(variable);
        let provider = Provider::new(config, Hub::from_environment(variable), locate::cache_dir());
        Vectors { provider: provider.map(Arc::new), last_problem: Mutex::default() }
    }
}

impl Project {
    pub(super) fn search_index(
        &self,
        snapshot: &dyn Snapshot,
    ) -> std::result::Result<SearchIndex, SearchError> {
        let meaning = self.vectors.provider.as_ref().map(|provider| self.meaning(provider));
        let last = locked(&self.last_search_index).as_ref().map(|last| last.with_meaning(None));
        let index = match last {
            Some(last) if last.is_level_with(snapshot)? => return Ok(last.with_meaning(meaning)),
            _ => SearchIndex::open(&self.index_dir, snapshot)?,
        };
        let answering = index.with_meaning(meaning);
        // Elsewhere a file that is mapped cannot be deleted.
        *locked(&self.last_search_index) = Some(index).filter(|_| cfg!(unix));
        Ok(answering)
    }

    /// For a snapshot with drafts. It lasts as long as `scratch` does.
    pub(super) fn draft_search_index(
        &self,
        store: &dyn Store,
        drafted: &dyn Snapshot,
        scratch: &Path,
    ) -> std::result::Result<SearchIndex, SearchError> {
        let saved = self.snapshot(store).map_err(|error| std::io::Error::other(error.message))?;
        let meaning = self
            .search_index(saved.as_ref())
            .map(|_| self.vectors.provider.as_ref().map(|provider| self.meaning(provider)))?;
        Ok(SearchIndex::forked(&self.index_dir, scratch, drafted)?.with_meaning(meaning))
    }

    /// By meaning where the model for vectors is at hand, and else by words. It is never downloaded for this.
    pub(crate) fn likeness(&self, questions: &[&str], texts: &[&str]) -> Likeness {
        self.likeness_within(Reach::Anywhere, questions, texts)
    }

    /// The same, for texts that may have to stay on this machine.
    pub(crate) fn likeness_within(
        &self,
        reach: Reach,
        questions: &[&str],
        texts: &[&str],
    ) -> Likeness {
        let provider = self
            .vectors
            .provider
            .as_ref()
            .filter(|_| reach == Reach::Anywhere || !self.embeds_remotely());
        let model = provider.map(|provider| provider.open());
        match model.map(|model| Likeness::by_meaning(model?.as_ref(), questions, texts)) {
            Some(Ok(likeness)) => return likeness,
            None | Some(Err(VectorError::NotDownloaded)) => {}
            Some(Err(error)) => self.listener.warn(&format!("{error}; going by words alone")),
        }
        Likeness::by_words(questions, texts)
    }

    /// What an answer that searched has to say, such as how to get vectors.
    pub(super) fn search_notes(&self, index: &SearchIndex) -> Vec<String> {
        index.notes()
    }

    /// A model that cannot be had is a warning: the twin is of use without it.
    pub(super) fn embed(
        &self,
        snapshot: &dyn Snapshot,
        options: IndexOptions,
        part: Part,
    ) -> Result<Option<VectorReport>> {
        let Some(provider) = self.vectors.provider.as_ref().filter(|_| !options.no_embed) else {
            return Ok(None);
        };
        let outcome = match part {
            _ if options.dry_run => Ok(()),
            Part::Writer => self.meaning(provider).update(
                snapshot,
                &self.files_to_embed(snapshot)?,
                &self.listener,
            ),
            Part::Reader => self.meaning(provider).follow(&self.listener),
        };
        let problem = match outcome {
            Ok(()) => None,
            Err(SearchError::Vectors(error)) => Some(format!("{error}. {}", advice(&error))),
            Err(error) => return Err(error.into()),
        };
        let mut last = self.vectors.last_problem.lock().unwrap_or_else(PoisonError::into_inner);
        problem.iter().filter(|_| problem != *last).for_each(|problem| self.listener.warn(problem));
        last.clone_from(&problem);
        Ok(self.vector_status(snapshot)?.map(|report| VectorReport { problem, ..report }))
    }

    pub(super) fn vector_status(&self, snapshot: &dyn Snapshot) -> Result<Option<VectorReport>> {
        let Some(provider) = &self.vectors.provider else { return Ok(None) };
        let Coverage { embedded, records } =
            self.meaning(provider).coverage(snapshot, &self.files_to_embed(snapshot)?)?;
        Ok(Some(VectorReport { model: provider.name(), embedded, records, problem: None }))
    }

    /// Whether texts are sent away to be embedded.
    pub(crate) fn embeds_remotely(&self) -> bool {
        self.vectors.provider.as_ref().is_some_and(|provider| provider.is_endpoint())
    }

    fn files_to_embed(&self, snapshot: &dyn Snapshot) -> Result<Vec<FileEntry>> {
        let mut files = snapshot.files()?;
        if self.embeds_remotely() {
            let private = self.privacy()?.private_among(&files);
            files.retain(|file| !private.contains(&file.version));
        }
        Ok(files)
    }

    fn meaning(&self, provider: &Arc<Provider>) -> Meaning {
        let store: Box<dyn VectorStore> = match &self.studio {
            Some(studio) => Box::new(studio.vectors()),
            None => Box::new(SqliteVectors::at(&self.index_dir.join(VECTORS_FILE))),
        };
        Meaning::new(Arc::clone(provider), store, &self.index_dir)
    }
}

fn advice(error: &VectorError) -> &'static str {
    match error {
        VectorError::Download { .. } | VectorError::NotDownloaded => {
            "Run `percept index` to try again, with HF_ENDPOINT set to a mirror or PERCEPT_EMBED_DIR to a folder with \
             the model; or set PERCEPT_EMBED=off"
        }
        VectorError::Cache { .. } => {
            "Set PERCEPT_CACHE_DIR to a folder that can be written, or PERCEPT_EMBED=off"
        }
        VectorError::Settings(_) | VectorError::Model { .. } | VectorError::Endpoint { .. } => {
            "Check the PERCEPT_EMBED_* variables and `[embeddings]` in your config, and run `percept index` again"
        }
    }
}

impl Observer for Listener {
    fn notice(&self, message: &str) {
        (self.0)(Event::Notice(message));
    }

    fn progress(&self, stage: &str, done: u64, total: u64) {
        (self.0)(Event::Progress { stage, done, total });
    }
}
