//! Copies an index with its kept data between the project's own files, a folder and MongoDB.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::mongo::MongoBackend;
use super::{
    KEPT_FILE, LOCK_FILE, RECORDS_FILE, VECTORS_FILE, create_dir, wait_for_lock, workspace_name,
};
use crate::project::Project;
use crate::store::kept::{
    self, DATABASE_COLLECTIONS, Kept, PROJECT_COLLECTIONS, SqliteKept, WORKSPACE_COLLECTIONS,
};
use crate::store::{self, SqliteStore, SqliteVectors, Store, VectorStore};
use crate::util::error::{Error, Result};

/// How to copy a store.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CopyOptions {
    /// Replace the index at the target. Summaries, memories and runs are only ever added.
    pub overwrite: bool,
    /// The workspace to write, if it differs from the workspace that is read.
    pub to_workspace: Option<String>,
}

/// What was copied. It serializes to what `store copy --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CopyReport {
    /// The source: a folder, or a database and a workspace.
    pub from: String,
    /// The target, written like the source.
    pub to: String,
    /// The number of indexed files.
    pub files: usize,
    /// The number of records.
    pub records: u64,
    /// The number of vectors.
    pub embeddings: u64,
    /// The number of documents of kept data, including summaries.
    pub kept: usize,
}

/// The source or the target of a copy.
enum Location {
    Files { dir: PathBuf, kept_dir: PathBuf },
    Mongo(MongoBackend),
}

/// The opened stores of a [`Location`].
struct Stores {
    records: Box<dyn Store>,
    vectors: Box<dyn VectorStore>,
    kept: Arc<dyn Kept>,
}

impl Project {
    /// Copies records, vectors and kept data. `from` and `to` are each a MongoDB URL, a folder as
    /// `--index-dir` takes it, or `embedded` for this project's own files.
    pub fn copy_store(&self, from: &str, to: &str, options: &CopyOptions) -> Result<CopyReport> {
        let storage = &self.storage;
        let workspace =
            storage.named_workspace.clone().unwrap_or_else(|| workspace_name::default(self.root()));
        let from = Location::parse(self, from, &workspace)?;
        let to = Location::parse(self, to, options.to_workspace.as_ref().unwrap_or(&workspace))?;
        if from.name() == to.name() {
            let message = format!("{} cannot be copied to itself", from.name());
            return Err(Error::new("bad-argument", message));
        }
        let source = from.open_to_read()?;
        let snapshot = source.records.snapshot()?;
        let _lock = match &to {
            Location::Files { dir, kept_dir } => {
                create_dir(dir)?;
                create_dir(kept_dir)?;
                wait_for_lock(&dir.join(LOCK_FILE))?
            }
            Location::Mongo(_) => storage.lock()?,
        };
        let target = to.open(SqliteKept::create)?;
        if !options.overwrite && target.has_index()? {
            return Err(Error::new("not-empty", format!("{} holds an index already", to.name()))
                .hint("--overwrite replaces it"));
        }
        let mut kept = 0;
        for collection in
            DATABASE_COLLECTIONS.into_iter().chain(PROJECT_COLLECTIONS).chain(WORKSPACE_COLLECTIONS)
        {
            if WORKSPACE_COLLECTIONS.contains(&collection) {
                kept::clear(target.kept.as_ref(), collection)?;
            }
            kept += kept::add_missing(source.kept.as_ref(), target.kept.as_ref(), collection)?;
        }
        let embeddings = store::copy_vectors(source.vectors.as_ref(), target.vectors.as_ref())?;
        store::copy_records(snapshot.as_ref(), target.records.as_ref(), &self.listener.on_read())?;
        if let Location::Mongo(mongo) = &to {
            let is_own_index = storage.root.is_checkout
                && matches!(&from, Location::Files { dir, .. } if *dir == storage.index_dir);
            mongo.store.follow(if is_own_index { &mongo.checkout } else { "" })?;
        }
        let (files, records) = snapshot.totals()?;
        Ok(CopyReport { from: from.name(), to: to.name(), files, records, embeddings, kept })
    }
}

impl Location {
    fn parse(project: &Project, text: &str, workspace: &str) -> Result<Location> {
        let Project { storage, user_config, .. } = project;
        if text.contains("://") {
            return storage
                .connect(text.into(), &user_config.store, workspace)
                .map(Location::Mongo);
        }
        let dir = if text == "embedded" {
            storage.index_dir.clone()
        } else {
            dunce::canonicalize(text)
                .or_else(|_| std::path::absolute(text))
                .map_err(|cause| Error::io(Path::new(text), &cause))?
        };
        let kept_dir = if dir == storage.index_dir { storage.kept_dir.required()? } else { &dir };
        Ok(Location::Files { kept_dir: kept_dir.clone(), dir })
    }

    fn name(&self) -> String {
        match self {
            Location::Files { dir, .. } => dir.display().to_string(),
            Location::Mongo(mongo) => {
                format!("{}, workspace {}", mongo.server.place, mongo.workspace)
            }
        }
    }

    fn open_to_read(&self) -> Result<Stores> {
        match self {
            Location::Mongo(mongo) if mongo.store.describe()?.is_none() => {
                Err(mongo.no_workspace_error())
            }
            Location::Files { dir, .. } if !dir.join(RECORDS_FILE).exists() => {
                Err(Error::new("no-index", format!("there is no index in {}", dir.display()))
                    .hint("run `percept index` first"))
            }
            _ => self.open(|file| SqliteKept::open(file)?.map_or_else(SqliteKept::in_memory, Ok)),
        }
    }

    fn open(&self, open_kept: impl Fn(&Path) -> kept::Result<SqliteKept>) -> Result<Stores> {
        Ok(match self {
            Location::Files { dir, kept_dir } => Stores {
                records: Box::new(SqliteStore::open(&dir.join(RECORDS_FILE))?),
                vectors: Box::new(SqliteVectors::at(&dir.join(VECTORS_FILE))),
                kept: Arc::new(open_kept(&kept_dir.join(KEPT_FILE))?),
            },
            Location::Mongo(mongo) => Stores {
                records: Box::new(mongo.store.clone()),
                vectors: mongo.vectors(),
                kept: mongo.kept(),
            },
        })
    }
}

impl Stores {
    /// Returns whether there are records, or kept data that belongs to one workspace.
    fn has_index(&self) -> Result<bool> {
        let mut found = self.records.snapshot()?.head().revision > 0;
        for collection in WORKSPACE_COLLECTIONS {
            found = found || !self.kept.list(collection, "")?.is_empty();
        }
        Ok(found)
    }
}
