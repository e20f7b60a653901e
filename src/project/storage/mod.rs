//! Where a project's records, vectors and kept data are stored: in SQLite files on this machine,
//! or in a workspace of a MongoDB database.
//!
//! [`Storage`] makes that choice once, so that the rest of `project` need not know the answer.

mod copy;
mod kept_dir;
mod mongo;
mod summary_sources;
mod workspace_name;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tempfile::TempDir;

use super::locate::{self, Root};
use super::{Listener, Options};
use crate::config::{StoreConfig, StoreUrl};
use crate::search::SearchIndex;
use crate::store::kept::{self, Kept, KeptError};
use crate::store::{SqliteStore, SqliteVectors, Store, VectorStore};
use crate::sync::scan::Scanner;
use crate::sync::watch::locked;
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;
use kept_dir::KeptDir;
use mongo::MongoBackend;

pub use copy::{CopyOptions, CopyReport};

/// The name of the SQLite file that holds the records.
pub const RECORDS_FILE: &str = "records.sqlite";
const VECTORS_FILE: &str = "vectors.sqlite";
const KEPT_FILE: &str = "kept.sqlite";
const LOCK_FILE: &str = "sync.lock";

/// A project's stores and locks, and the rules on who may write to them.
pub struct Storage {
    /// The project's folder.
    pub root: Root,
    /// The folder for the search index and the locks, and for the SQLite index if there is one.
    pub index_dir: PathBuf,
    /// The folder of kept data on this machine. With MongoDB it holds only the undo file.
    pub kept_dir: KeptDir,
    /// The database through which a SQLite index shares its summaries.
    pub summary_cache: Option<MongoBackend>,
    /// The workspace that `--workspace` names.
    pub named_workspace: Option<String>,
    /// Receives warnings and progress.
    pub listener: Listener,
    /// The workspace that holds everything, or `None` if SQLite does.
    mongo: Option<MongoBackend>,
    /// The SQLite store, which stays open between calls.
    sqlite: Mutex<Option<SqliteStore>>,
}

/// Finds the project's root. A MongoDB store can also be read from outside any project.
pub fn find_root(options: &Options, config: &StoreConfig) -> Result<Root> {
    locate::find_root(options, server_url(&options.store, &config.url).is_some())
}

/// Chooses the index folder, and creates it if it is missing.
pub fn create_index_dir(options: &Options, config: &StoreConfig, root: &Root) -> Result<PathBuf> {
    let workspace = match server_url(&options.store, &config.url) {
        Some(_) => workspace_name::choose(options, &root.dir)?,
        None => String::new(),
    };
    locate::index_dir(root, options.index_dir.as_deref(), &workspace)
}

/// Returns the URL that is given, or else the configured one. An empty URL and `embedded` mean no
/// server, which lets a flag overrule the config.
fn server_url(given: &Option<StoreUrl>, configured: &Option<StoreUrl>) -> Option<StoreUrl> {
    given
        .clone()
        .or(configured.clone())
        .filter(|url| !["", "embedded"].map(StoreUrl::from).contains(url))
}

impl Storage {
    /// Chooses between SQLite and MongoDB. No file is opened and no server is contacted yet.
    pub fn open(
        options: &Options,
        config: &StoreConfig,
        root: Root,
        index_dir: PathBuf,
        scanner: &Arc<Scanner>,
    ) -> Result<Storage> {
        let mut storage = Storage {
            kept_dir: KeptDir {
                path: options
                    .index_dir
                    .as_ref()
                    .map_or(OnceLock::new(), |_| index_dir.clone().into()),
                root: root.dir.clone(),
                index_dir: index_dir.clone(),
                scanner: Arc::clone(scanner),
                listener: options.listener.clone(),
            },
            root,
            index_dir,
            summary_cache: None,
            named_workspace: options.workspace.clone().filter(|name| !name.trim().is_empty()),
            listener: options.listener.clone(),
            mongo: None,
            sqlite: Mutex::default(),
        };
        if let Some(url) = server_url(&options.store, &config.url) {
            // The index folder exists by now, so a default name is remembered in it.
            let workspace = workspace_name::choose(options, &storage.root.dir)?;
            storage.mongo = Some(storage.connect(url, config, &workspace)?);
        } else if let Some(url) = server_url(&options.summary_cache, &config.summary_cache) {
            storage.summary_cache = Some(storage.connect(url, config, "")?);
        }
        Ok(storage)
    }

    /// Runs `work` on the store of records.
    pub fn with_records<T>(&self, work: impl Fn(&dyn Store) -> Result<T>) -> Result<T> {
        if let Some(mongo) = &self.mongo {
            return work(&mongo.store);
        }
        let open = locked(&self.sqlite).clone().filter(SqliteStore::is_current);
        let store =
            open.map_or_else(|| SqliteStore::open(&self.index_dir.join(RECORDS_FILE)), Ok)?;
        *locked(&self.sqlite) = Some(store.clone());
        work(&store)
    }

    /// Deletes the records and the search index. Kept data stays.
    pub fn discard_index(&self) -> Result<()> {
        let _lock = self.lock()?;
        let file = self.index_dir.join(RECORDS_FILE);
        match &self.mongo {
            Some(mongo) => mongo.store.discard()?,
            None => SqliteStore::discard(&file).map_err(|cause| Error::io(&file, &cause))?,
        }
        Ok(SearchIndex::discard(&self.index_dir)?)
    }

    /// Returns the error for a query that finds no index and may not build one.
    pub fn no_index_error(&self) -> Error {
        match &self.mongo {
            Some(mongo) => mongo.no_workspace_error(),
            None => Error::new("no-index", "this project has no index yet")
                .hint("run `percept index`, or leave out --no-sync"),
        }
    }

    /// Returns the store of vectors.
    pub fn vectors(&self) -> Box<dyn VectorStore> {
        match &self.mongo {
            Some(mongo) => mongo.vectors(),
            None => Box::new(SqliteVectors::at(&self.index_dir.join(VECTORS_FILE))),
        }
    }

    /// Opens the kept data, or returns `None` if nothing has been kept yet.
    pub fn kept(&self) -> kept::Result<Option<Arc<dyn Kept>>> {
        self.mongo.as_ref().map_or_else(|| self.kept_dir.open(), |mongo| Ok(Some(mongo.kept())))
    }

    /// Opens the kept data, and creates it if it is missing.
    pub fn kept_to_write(&self) -> kept::Result<Arc<dyn Kept>> {
        self.mongo.as_ref().map_or_else(|| self.kept_dir.create(), |mongo| Ok(mongo.kept()))
    }

    /// Returns whether other machines may write summaries that this project can use.
    pub fn shares_summaries(&self) -> bool {
        self.mongo.is_some() || self.summary_cache.is_some()
    }

    /// Returns the MongoDB hosts and database that hold the index, for display.
    pub fn server_name(&self) -> Option<&String> {
        Some(&self.mongo.as_ref()?.server.place)
    }

    /// Returns git's `HEAD` file, if a change of branch means a change of workspace.
    pub fn branch_file(&self) -> Option<PathBuf> {
        self.mongo.as_ref().and_then(|_| workspace_name::head_file(&self.root.dir))
    }

    /// Creates a folder in the index folder that is deleted when the result is dropped.
    pub fn temporary_dir(&self) -> Result<TempDir> {
        TempDir::new_in(&self.index_dir).map_err(|cause| Error::io(&self.index_dir, &cause))
    }

    /// Takes the lock that a writer of the index holds, and waits for it as long as needed.
    pub fn lock(&self) -> Result<Lock> {
        wait_for_lock(&self.index_dir.join(LOCK_FILE))
    }

    /// Takes the writer's lock, or returns `None` if it is still held after `timeout`.
    pub fn try_lock(&self, timeout: Duration) -> Result<Option<Lock>> {
        try_lock(&self.index_dir.join(LOCK_FILE), timeout)
    }

    /// Returns the file that a process locks while it writes summaries.
    pub fn summary_lock_file(&self) -> Result<PathBuf> {
        let dir = if self.mongo.is_some() { &self.index_dir } else { self.kept_dir.required()? };
        create_dir(dir)?;
        Ok(dir.join("summaries.lock"))
    }
}

/// Locks `file`, and waits for that as long as needed.
pub fn wait_for_lock(file: &Path) -> Result<Lock> {
    Lock::wait(file).map_err(|cause| Error::io(file, &cause))
}

/// Locks `file`, or returns `None` if another process still holds it after `timeout`.
pub fn try_lock(file: &Path, timeout: Duration) -> Result<Option<Lock>> {
    Lock::try_for(file, timeout).map_err(|cause| Error::io(file, &cause))
}

fn create_dir(dir: &Path) -> Result<()> {
    std::fs::create_dir_all(dir).map_err(|cause| Error::io(dir, &cause))
}

impl From<KeptError> for Error {
    fn from(error: KeptError) -> Error {
        let (code, hint) = match error {
            KeptError::TooNew { .. } => {
                ("newer-kept-data", "upgrade Percept, or give this version its own --index-dir")
            }
            KeptError::Server(error) => return error.into(),
            KeptError::Damaged(_) => {
                ("damaged-kept-data", "restore it from a backup, or move it away to start anew")
            }
            KeptError::Unavailable(_) => {
                ("kept-data", "check that its folder can be written, and has space")
            }
        };
        Error::new(code, error.to_string()).hint(hint)
    }
}
