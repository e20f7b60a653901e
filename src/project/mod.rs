//! The one face that front ends and library users call, so that their answers agree.

mod agents;
mod ask;
mod changes;
mod check;
mod disk;
mod embed;
mod index;
mod init;
mod kept;
mod live;
mod locate;
mod status;
mod summarize;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use crate::config::{ProjectConfig, UserConfig};
use crate::error::{DAMAGED, Error, Result};
use crate::extract::Extractors;
use crate::link::Linker;
use crate::lock::Lock;
use crate::resources;
use crate::scan::{Mount, Scanner};
use crate::search::SearchIndex;
use crate::store::{Snapshot, SqliteStore, Store};
use crate::sync::Syncer;
use crate::view::Views;
use crate::watch::Desk;

pub use agents::{Agent, register};
pub use ask::{AskOptions, Request};
pub use changes::ChangeReport;
pub use check::{CheckReport, Strictness};
pub use embed::VectorReport;
pub use index::{IndexOptions, IndexReport};
pub use init::init;
pub use live::{Activity, LiveProject, WatchOptions};
pub use status::{FileStatus, Status};
pub use summarize::SummaryReport;

/// A game project, or any folder, and its twin.
pub struct Project {
    root: PathBuf,
    /// Where paths that the user types begin, if that is not the root.
    working_dir: Option<PathBuf>,
    index_dir: PathBuf,
    /// Whether the user chose the index folder, which then holds kept data too.
    is_index_dir_given: bool,
    user_config: UserConfig,
    vectors: embed::Vectors,
    mounts: Vec<Mount>,
    scanner: Scanner,
    extractors: Extractors,
    views: Views,
    listener: Listener,
    /// Where some process watches the project, queries ask that one instead of looking at the disk.
    desk: Option<Desk>,
}

/// Which project to open, and where its twin is kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default it is looked for from the current folder upward.
    pub root: Option<PathBuf>,
    /// By default `.percept/` in the root, or a folder in the user's cache where the root is not to be written.
    pub index_dir: Option<PathBuf>,
    /// Further folders by name, besides those of the user's config.
    pub mounts: Vec<(String, PathBuf)>,
    /// Is told what happens meanwhile.
    pub listener: Listener,
}

/// Something that a front end may want to show while work is under way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, and that stops nothing.
    Warning(&'a str),
    /// `done` of `total` files that may have changed have been looked at.
    #[allow(missing_docs)]
    Reading { done: usize, total: usize },
    /// A later stage, such as `Summarising`, has done `done` of `total`.
    #[allow(missing_docs)]
    Progress { stage: &'a str, done: u64, total: u64 },
    /// Something that is about to happen, such as a download.
    Notice(&'a str),
}

/// Receives [`Event`]s, from any thread. The default one drops them.
#[derive(Clone)]
pub struct Listener(Arc<dyn Fn(Event<'_>) + Send + Sync>);

impl Project {
    /// Reads the settings. The index is not touched until something is asked.
    pub fn open(options: Options) -> Result<Project> {
        let listener = options.listener;
        let working_dir =
            options.root.is_none().then(|| std::env::current_dir().and_then(dunce::canonicalize).ok()).flatten();
        let root = locate::root(options.root.as_deref(), &listener)?;
        let (config, warnings) = ProjectConfig::load(&root)?;
        warnings.iter().for_each(|warning| listener.warn(warning));
        let user_config =
            locate::user_config_file().map(|file| UserConfig::load(&file)).transpose()?.unwrap_or_default();
        let mounts = locate::mounts(&root, &user_config, options.mounts)?;
        let extractors = Extractors::new(&config, resources::extractors(Some(&root))?)?;
        let extractors = locate::with_readers(extractors, &root, &user_config)?;
        let views = Views::load(&root)?;
        let index_dir = locate::index_dir(&root, options.index_dir.as_deref())?;
        let scanner = Scanner::new(&root, mounts.clone(), &config.scan, &index_dir)
            .map_err(|cause| Error::new("bad-config", format!("percept.toml: {cause}")))?;
        let is_index_dir_given = options.index_dir.is_some();
        Ok(Project {
            root,
            working_dir,
            index_dir,
            is_index_dir_given,
            vectors: embed::Vectors::new(&user_config),
            user_config,
            mounts,
            scanner,
            extractors,
            views,
            listener,
            desk: None,
        })
    }

    /// The project's folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    fn store_file(&self) -> PathBuf {
        self.index_dir.join("records.sqlite")
    }

    fn lock_file(&self) -> PathBuf {
        self.index_dir.join("sync.lock")
    }

    fn syncer<'a>(&'a self, store: &'a dyn Store) -> Syncer<'a> {
        Syncer { scanner: &self.scanner, extractors: &self.extractors, store, index_dir: &self.index_dir }
    }

    fn linker<'a>(&'a self, snapshot: &'a dyn Snapshot, options: &AskOptions) -> Linker<'a> {
        let mut linker = Linker::new(snapshot, &self.extractors.languages);
        linker.graph.deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        linker
    }

    /// Runs `work` on the store. Where it `may_rebuild`, a damaged store is dropped and the work done once more.
    fn with_store<T>(&self, may_rebuild: bool, work: impl Fn(&dyn Store) -> Result<T>) -> Result<T> {
        let attempt = || work(&SqliteStore::open(&self.store_file())?);
        match attempt() {
            Err(error) if error.code == DAMAGED && may_rebuild => {
                self.listener.warn(&format!("{}; building it again", error.message));
                let lock = Lock::wait(&self.lock_file()).map_err(|cause| Error::io(&self.lock_file(), &cause))?;
                SqliteStore::discard(&self.store_file()).map_err(|cause| Error::io(&self.store_file(), &cause))?;
                SearchIndex::discard(&self.index_dir)?;
                drop(lock);
                attempt()
            }
            outcome => outcome,
        }
    }

    /// A path that the user typed, as a project path where it is absolute or starts at the current folder.
    fn project_path(&self, typed: &str) -> Option<String> {
        let from_here = self
            .working_dir
            .as_ref()
            .filter(|_| !self.root.join(typed).exists() || typed.starts_with('.'))
            .map(|dir| dir.join(typed));
        let on_disk = if Path::new(typed).is_absolute() { PathBuf::from(typed) } else { from_here? };
        // The last name is kept as it is, since it may be a link that has a record of its own.
        let resolved = match (on_disk.parent(), on_disk.file_name()) {
            (Some(folder), Some(name)) if on_disk.is_symlink() => dunce::canonicalize(folder).ok()?.join(name),
            _ => dunce::canonicalize(on_disk).ok()?,
        };
        self.scanner
            .project_path(&resolved)
            .map(|path| if path.is_empty() { crate::record::path::ROOT.into() } else { path })
    }
}

impl Listener {
    /// A listener that calls `on_event`.
    pub fn new(on_event: impl Fn(Event<'_>) + Send + Sync + 'static) -> Listener {
        Listener(Arc::new(on_event))
    }

    fn warn(&self, message: &str) {
        (self.0)(Event::Warning(message));
    }
}

impl Default for Listener {
    fn default() -> Listener {
        Listener::new(|_| {})
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}
