//! Copies a twin with its kept data between the embedded store, a folder and MongoDB.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::studio::{self, MongoBackend};
use super::{Event, KEPT_FILE, LOCK_FILE, Project, RECORDS_FILE, VECTORS_FILE, workspace};
use crate::store::kept::{self, Kept, SqliteKept};
use crate::store::{self, SqliteStore, SqliteVectors, Store, VectorStore};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

/// How to copy.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CopyOptions {
    /// Replace what is there. Summaries, memories and runs are only ever added.
    pub overwrite: bool,
    /// The workspace to write, where that is not the one to read.
    pub to_workspace: Option<String>,
}

/// What was copied. It serializes to what `store copy --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct CopyReport {
    pub from: String,
    pub to: String,
    pub files: usize,
    pub records: u64,
    pub embeddings: u64,
    /// Documents of kept data, summaries among them.
    pub kept: usize,
}

enum Place {
    Files { dir: PathBuf, kept_file: PathBuf },
    MongoBackend(MongoBackend),
}

struct Opened {
    store: Box<dyn Store>,
    vectors: Box<dyn VectorStore>,
    kept: Arc<dyn Kept>,
}

impl Project {
    /// `from` and `to` are each a MongoDB URL, a folder as `--index-dir` takes it, or `embedded` for this project's own.
    pub fn copy_store(&self, from: &str, to: &str, options: &CopyOptions) -> Result<CopyReport> {
        let own = self.named_workspace.clone().unwrap_or_else(|| workspace::name(&self.root));
        let (from, to) = (
            self.place(from, &own)?,
            self.place(to, options.to_workspace.as_ref().unwrap_or(&own))?,
        );
        if from.name() == to.name() {
            return Err(Error::new(
                "bad-argument",
                format!("{} cannot be copied to itself", from.name()),
            ));
        }
        let source = from.open_to_read()?;
        let snapshot = source.store.snapshot()?;
        let (_lock, target) = to.open_to_write(&self.index_dir)?;
        let has_kept = |found: bool, collection| {
            Ok::<_, Error>(found || !target.kept.list(collection, "")?.is_empty())
        };
        if !options.overwrite
            && kept::OF_WORKSPACE
                .into_iter()
                .try_fold(target.store.snapshot()?.head().revision > 0, has_kept)?
        {
            return Err(Error::new("not-empty", format!("{} holds a twin already", to.name()))
                .hint("--overwrite replaces it"));
        }
        let mut kept = 0;
        for collection in
            kept::OF_STUDIO.into_iter().chain(kept::OF_PROJECT).chain(kept::OF_WORKSPACE)
        {
            if kept::OF_WORKSPACE.contains(&collection) {
                kept::clear(target.kept.as_ref(), collection)?;
            }
            kept += kept::add_missing(source.kept.as_ref(), target.kept.as_ref(), collection)?;
        }
        let embeddings = store::copy_vectors(source.vectors.as_ref(), target.vectors.as_ref())?;
        store::copy_records(snapshot.as_ref(), target.store.as_ref(), &|done, total| {
            (self.listener.0)(Event::Reading { done, total })
        })?;
        if let Place::MongoBackend(studio) = &to {
            let is_ours = self.is_checkout
                && matches!(&from, Place::Files { dir, .. } if *dir == self.index_dir);
            studio.store.follow(if is_ours { &studio.checkout } else { "" })?;
        }
        let (files, records) = snapshot.totals()?;
        Ok(CopyReport { from: from.name(), to: to.name(), files, records, embeddings, kept })
    }

    fn place(&self, written: &str, workspace: &str) -> Result<Place> {
        if written.contains("://") {
            let mongo = studio::server(written.into(), &self.user_config.store)?;
            return Ok(Place::MongoBackend(MongoBackend::new(
                &mongo,
                workspace,
                &self.root,
                &self.index_dir,
            )));
        }
        if written == "embedded" {
            return Ok(Place::Files { dir: self.index_dir.clone(), kept_file: self.kept_file()? });
        }
        let dir = dunce::canonicalize(written).or_else(|_| std::path::absolute(written));
        let dir = dir.map_err(|cause| Error::io(Path::new(written), &cause))?;
        let kept_file = if dir == self.index_dir { self.kept_file()? } else { dir.join(KEPT_FILE) };
        Ok(Place::Files { dir, kept_file })
    }
}

impl Place {
    fn name(&self) -> String {
        match self {
            Place::Files { dir, .. } => dir.display().to_string(),
            Place::MongoBackend(studio) => {
                format!("{}, workspace {}", studio.mongo.place, studio.workspace)
            }
        }
    }

    fn open_to_read(&self) -> Result<Opened> {
        match self {
            Place::MongoBackend(studio) if studio.store.describe()?.is_none() => {
                Err(studio.missing())
            }
            Place::Files { dir, .. } if !dir.join(RECORDS_FILE).exists() => {
                Err(Error::new("no-index", format!("there is no index in {}", dir.display()))
                    .hint("run `percept index` first"))
            }
            _ => self.open(|file| SqliteKept::open(file)?.map_or_else(SqliteKept::in_memory, Ok)),
        }
    }

    fn open_to_write(&self, index_dir: &Path) -> Result<(Lock, Opened)> {
        let mut lock_file = index_dir.join(LOCK_FILE);
        if let Place::Files { dir, kept_file } = self {
            for folder in [dir.as_path()].into_iter().chain(kept_file.parent()) {
                std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, &cause))?;
            }
            lock_file = dir.join(LOCK_FILE);
        }
        Ok((
            Lock::wait(&lock_file).map_err(|cause| Error::io(&lock_file, &cause))?,
            self.open(SqliteKept::create)?,
        ))
    }

    fn open(&self, open_kept: impl Fn(&Path) -> kept::Result<SqliteKept>) -> Result<Opened> {
        Ok(match self {
            Place::Files { dir, kept_file } => Opened {
                store: Box::new(SqliteStore::open(&dir.join(RECORDS_FILE))?),
                vectors: Box::new(SqliteVectors::at(&dir.join(VECTORS_FILE))),
                kept: Arc::new(open_kept(kept_file)?),
            },
            Place::MongoBackend(studio) => Opened {
                store: Box::new(studio.store.clone()),
                vectors: Box::new(studio.vectors()),
                kept: Arc::clone(&studio.kept) as _,
            },
        })
    }
}
