//! Embeds the records, opens the search index with their vectors, and compares texts by meaning.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use super::storage::Storage;
use super::{IndexOptions, Sensitivity, locate};
use crate::config::UserConfig;
use crate::model::vectors::{Hub, Provider, VectorError};
use crate::record::FileEntry;
use crate::search::{Coverage, Meaning, SearchError, SearchIndex, Similarity};
use crate::store::Snapshot;
use crate::sync::watch::locked;
use crate::util::error::Result;

type SearchResult = std::result::Result<SearchIndex, SearchError>;

/// How many records have vectors.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct VectorReport {
    /// The name of the embedding model.
    pub model: String,
    /// How many records have a vector for their current text.
    pub embedded: u64,
    /// How many records there are to embed.
    pub records: u64,
    /// Why this run could not embed them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// The embedding model and the search index. Both stay open between calls, so that a server opens
/// them once.
pub struct Vectors {
    storage: Arc<Storage>,
    /// `None` when vectors are turned off.
    provider: Option<Arc<Provider>>,
    last_search_index: Mutex<Option<SearchIndex>>,
    /// Remembered so that a lasting failure is reported once.
    last_problem: Mutex<Option<String>>,
}

/// Whether this process makes the vectors, or uses those that another machine made.
pub(super) enum Role {
    /// This process embeds the records.
    Writer,
    /// This process uses the vectors that are in the store.
    Reader,
}

impl VectorReport {
    /// Describes the report in a sentence.
    pub fn describe(&self) -> String {
        let VectorReport { model, embedded, records, .. } = self;
        match embedded {
            _ if embedded == records => format!("All records are embedded with {model}."),
            0 => "No records are embedded, so search goes by words alone until `percept index` \
                  embeds them."
                .into(),
            _ => format!(
                "{embedded} of {records} records are embedded with {model}; `percept index` embeds \
                 the rest."
            ),
        }
    }
}

impl Vectors {
    /// Reads the settings for the embedding model, which is opened when it is first needed.
    pub(super) fn new(storage: &Arc<Storage>, user_config: &UserConfig) -> Vectors {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let config = user_config.embeddings.clone().with_environment(variable);
        let provider = Provider::new(config, Hub::from_environment(variable), locate::cache_dir());
        Vectors {
            storage: Arc::clone(storage),
            provider: provider.map(Arc::new),
            last_search_index: Mutex::default(),
            last_problem: Mutex::default(),
        }
    }

    /// Scores each text against each question: by meaning if the embedding model is at hand, and
    /// otherwise by words. The model is never downloaded for this, and private texts are never
    /// sent to a server.
    pub fn likeness(
        &self,
        sensitivity: Sensitivity,
        questions: &[&str],
        texts: &[impl AsRef<str>],
    ) -> Similarity {
        let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        if let Some(provider) = &self.provider
            && (sensitivity == Sensitivity::Public || !provider.is_endpoint())
        {
            match provider
                .open()
                .and_then(|model| Similarity::by_meaning(&model, questions, &texts))
            {
                Ok(likeness) => return likeness,
                Err(VectorError::NotDownloaded) => {}
                Err(error) => self.storage.listener.warn(&format!("{error}; going by words alone")),
            }
        }
        Similarity::by_words(questions, &texts)
    }

    /// Opens the search index, and brings it up to date with `snapshot`.
    pub(super) fn search_index(&self, snapshot: &dyn Snapshot) -> SearchResult {
        let last = locked(&self.last_search_index).as_ref().map(|last| last.with_meaning(None));
        let index = match last {
            Some(last) if last.is_current_for(snapshot)? => last,
            _ => SearchIndex::open(&self.storage.index_dir, snapshot)?,
        };
        let with_vectors = index.with_meaning(self.meaning());
        // Only Unix can delete a file that is mapped, so other systems do not keep the index open.
        *locked(&self.last_search_index) = Some(index).filter(|_| cfg!(unix));
        Ok(with_vectors)
    }

    /// Opens a search index for `drafted`, which is `saved` with drafts on top. The index lives in
    /// the folder `scratch`.
    pub(super) fn draft_search_index(
        &self,
        saved: &dyn Snapshot,
        drafted: &dyn Snapshot,
        scratch: &Path,
    ) -> SearchResult {
        self.search_index(saved)?;
        Ok(SearchIndex::forked(&self.storage.index_dir, scratch, drafted)?
            .with_meaning(self.meaning()))
    }

    /// Embeds the records that lack a vector. A model that is not available only causes a warning,
    /// since the index is useful without vectors.
    pub(super) fn update(
        &self,
        snapshot: &dyn Snapshot,
        options: IndexOptions,
        role: Role,
    ) -> Result<Option<VectorReport>> {
        let Some(meaning) = self.meaning().filter(|_| !options.no_embed) else { return Ok(None) };
        let listener = &self.storage.listener;
        let outcome = match role {
            _ if options.dry_run => Ok(()),
            Role::Writer => meaning.update(snapshot, &self.files_to_embed(snapshot)?, listener),
            Role::Reader => meaning.follow(listener),
        };
        let problem = match outcome {
            Ok(()) => None,
            Err(SearchError::Vectors(error)) => Some(format!("{error}. {}", advice(&error))),
            Err(error) => return Err(error.into()),
        };
        if std::mem::replace(&mut *locked(&self.last_problem), problem.clone()) != problem {
            problem.iter().for_each(|problem| listener.warn(problem));
        }
        Ok(self.status(snapshot)?.map(|report| VectorReport { problem, ..report }))
    }

    /// Counts the records that have vectors. Returns `None` when vectors are turned off.
    pub(super) fn status(&self, snapshot: &dyn Snapshot) -> Result<Option<VectorReport>> {
        let (Some(provider), Some(meaning)) = (&self.provider, self.meaning()) else {
            return Ok(None);
        };
        let Coverage { embedded, records } =
            meaning.coverage(snapshot, &self.files_to_embed(snapshot)?)?;
        Ok(Some(VectorReport { model: provider.name(), embedded, records, problem: None }))
    }

    /// Returns whether texts are sent to a server to be embedded.
    pub(super) fn is_remote(&self) -> bool {
        self.provider.as_ref().is_some_and(|provider| provider.is_endpoint())
    }

    fn files_to_embed(&self, snapshot: &dyn Snapshot) -> Result<Vec<FileEntry>> {
        let mut files = snapshot.files()?;
        if self.is_remote() {
            let private = self.storage.privacy()?.private_among(&files);
            files.retain(|file| !private.contains(&file.version));
        }
        Ok(files)
    }

    fn meaning(&self) -> Option<Meaning> {
        Some(Meaning::new(self.provider.clone()?, self.storage.vectors(), &self.storage.index_dir))
    }
}

fn advice(error: &VectorError) -> &'static str {
    match error {
        VectorError::Download { .. } | VectorError::NotDownloaded => {
            "Run `percept index` to try again, with HF_ENDPOINT set to a mirror or \
             PERCEPT_EMBED_DIR to a folder with the model; or set PERCEPT_EMBED=off"
        }
        VectorError::Cache { .. } => {
            "Set PERCEPT_CACHE_DIR to a folder that can be written, or PERCEPT_EMBED=off"
        }
        VectorError::Settings(_) | VectorError::Model { .. } | VectorError::Endpoint { .. } => {
            "Check the PERCEPT_EMBED_* variables and `[embeddings]` in your config, and run \
             `percept index` again"
        }
    }
}
