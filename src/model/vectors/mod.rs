//! Turns words and texts into vectors, with a local model or through an endpoint.
//!
//! Nothing here knows a record or a project, so any text can be embedded with it.

mod cache;
mod endpoint;
mod hub;
mod local;
pub mod vector;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::config::EmbeddingsConfig;
use crate::util::lock::Lock;

pub use endpoint::Endpoint;
pub use hub::Hub;
pub use local::{Script, Word, WordModel};

/// Why no vectors could be had.
#[derive(Debug, thiserror::Error)]
pub enum VectorError {
    #[error("{0}")]
    Settings(String),
    #[error("the model has not been downloaded")]
    NotDownloaded,
    #[error("the model could not be downloaded from {hub}: {cause}")]
    Download { hub: String, cause: String },
    #[error("{} is not usable as a model: {cause}", path.display())]
    Model { path: PathBuf, cause: String },
    #[error("{}: {cause}", path.display())]
    Cache { path: PathBuf, cause: String },
    #[error("the embeddings endpoint {url} {cause}")]
    Endpoint { url: String, cause: String },
}

/// The result of work on vectors.
pub type Result<T, E = VectorError> = std::result::Result<T, E>;

/// Receives messages and progress during slow work.
pub trait Observer: Sync {
    /// Shows a message to the user.
    fn notice(&self, message: &str);

    /// Reports how much of a named step is done.
    fn progress(&self, step: &str, done: u64, total: u64);
}

/// A source of vectors.
pub enum Model {
    /// A local model. Each word has a vector, and a text's vector is the sum of its words' vectors.
    Words(Box<WordModel>),
    /// A server, which gives each text a vector of its own.
    Texts(Box<Endpoint>),
}

/// Opens the model that the settings name when it is first needed, and then keeps it.
pub struct Provider {
    config: EmbeddingsConfig,
    hub: Hub,
    cache_dir: Option<PathBuf>,
    opened: Mutex<Option<Arc<Model>>>,
}

impl Provider {
    /// Returns `None` when vectors are turned off.
    pub fn new(config: EmbeddingsConfig, hub: Hub, cache_dir: Option<PathBuf>) -> Option<Provider> {
        (!config.off).then(|| Provider { config, hub, cache_dir, opened: Mutex::default() })
    }

    /// Whether texts are sent to a server.
    pub fn is_endpoint(&self) -> bool {
        self.config.url.is_some()
    }

    /// The model's name, for people.
    pub fn name(&self) -> String {
        match (&self.config.url, &self.config.dir) {
            (Some(_), _) => self.config.model.clone().unwrap_or_default(),
            (None, Some(dir)) => {
                dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy().into_owned()
            }
            (None, None) => self.repository().rsplit('/').next().unwrap_or_default().to_owned(),
        }
    }

    /// The model, if it can be had without a download.
    pub fn open(&self) -> Result<Arc<Model>> {
        let mut opened = self.opened.lock();
        if let Some(model) = opened.as_ref() {
            return Ok(Arc::clone(model));
        }
        let vectors_dir = self.cache_dir()?.join("vectors");
        let local = |dir: &Path| {
            WordModel::open(dir, &vectors_dir).map(|model| Model::Words(Box::new(model)))
        };
        let model = match (&self.config.url, &self.config.dir) {
            (Some(url), _) => {
                Model::Texts(Box::new(Endpoint::open(url, &self.config, &vectors_dir)?))
            }
            (None, Some(dir)) => local(dir)?,
            (None, None) => local(
                &Some(self.download_dir()?)
                    .filter(|dir| hub::is_complete(dir))
                    .ok_or(VectorError::NotDownloaded)?,
            )?,
        };
        Ok(Arc::clone(opened.insert(Arc::new(model))))
    }

    /// The model, downloaded first if need be.
    pub fn fetch(&self, observer: &dyn Observer) -> Result<Arc<Model>> {
        match self.open() {
            Err(VectorError::NotDownloaded) => {
                self.hub.download(self.repository(), &self.download_dir()?, observer)?;
                self.open()
            }
            outcome => outcome,
        }
    }

    fn repository(&self) -> &str {
        self.config.model.as_deref().unwrap_or(hub::DEFAULT_MODEL)
    }

    fn download_dir(&self) -> Result<PathBuf> {
        Ok(self.cache_dir()?.join("models").join(hub::folder_name(self.repository())?))
    }

    fn cache_dir(&self) -> Result<&Path> {
        let missing = || {
            VectorError::Settings(
                "there is no home folder, and PERCEPT_CACHE_DIR is not set".into(),
            )
        };
        self.cache_dir.as_deref().ok_or_else(missing)
    }
}

impl VectorError {
    fn cache(path: &Path, cause: impl ToString) -> VectorError {
        VectorError::Cache { path: path.to_owned(), cause: cause.to_string() }
    }

    fn model(path: &Path, cause: impl ToString) -> VectorError {
        VectorError::Model { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Takes a file lock, calling `on_wait` first if another process holds it.
pub fn wait_for_lock(path: &Path, on_wait: impl FnOnce()) -> io::Result<Lock> {
    Lock::try_for(path, Duration::ZERO)?.map(Ok).unwrap_or_else(|| {
        on_wait();
        Lock::wait(path)
    })
}

/// A URL without the parts that may hold a password or key.
fn printable(url: &reqwest::Url) -> String {
    url.origin().ascii_serialization() + url.path().trim_end_matches('/')
}
