//! The one face that front ends and library users call, so that their answers agree.

mod ask;
mod changes;
mod check;
mod coding_agents;
pub mod command;
mod copy;
mod disk;
mod drafts;
mod editing;
mod embed;
mod index;
mod init;
mod kept;
mod live;
mod locate;
mod memories;
mod model;
mod private;
mod reflection;
#[cfg(test)]
mod schemas;
mod status;
mod studio;
mod summarize;
mod visuals;
mod worker;
mod workspace;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use crate::answer::view::Views;
use crate::config::StoreUrl;
use crate::config::resources;
use crate::config::{ProjectConfig, StageTables, UserConfig};
use crate::extract::Extractors;
use crate::link::Linker;
use crate::model::summary::Refused;
use crate::search::SearchIndex;
use crate::store::{Snapshot, SqliteStore, Store};
use crate::sync::Syncer;
use crate::sync::scan::{Mount, Scanner};
use crate::sync::watch::{WatcherChannel, locked};
use crate::util::error::{CONFLICT, DAMAGED, Error, Result};
use crate::util::lock::Lock;
use locate::Root;
use studio::MongoBackend;

pub(crate) use ask::Audience;
pub use ask::{AskOptions, Request};
pub use changes::ChangeReport;
pub use check::{CheckReport, Strictness};
pub use coding_agents::{CodingAgent, register};
pub use copy::{CopyOptions, CopyReport};
pub use editing::{EditOptions, EditReport};
pub use embed::VectorReport;
pub use index::{IndexOptions, IndexReport};
pub use init::init;
pub use live::{Activity, LiveProject, WatchOptions};
pub use memories::{Memories, NewMemory, RecallOptions};
pub(crate) use private::Reach;
pub use status::{FileStatus, Status};
pub use summarize::SummaryReport;
pub use worker::WorkerMode;

const RECORDS_FILE: &str = "records.sqlite";
const VECTORS_FILE: &str = "vectors.sqlite";
const KEPT_FILE: &str = "kept.sqlite";
const LOCK_FILE: &str = "sync.lock";

/// A game project, or any folder, and its twin.
pub struct Project {
    root: PathBuf,
    /// Where paths that the user types begin, if that is not the root.
    working_dir: Option<PathBuf>,
    index_dir: PathBuf,
    /// Whether the user chose the index folder, which then holds kept data too.
    is_index_dir_given: bool,
    known_kept_dir: OnceLock<PathBuf>,
    is_checkout: bool,
    /// Both are kept open between calls.
    embedded: Mutex<Option<SqliteStore>>,
    last_search_index: Mutex<Option<SearchIndex>>,
    /// `None` for the embedded store.
    studio: Option<MongoBackend>,
    /// Where an embedded twin shares its summaries.
    summary_cache: Option<MongoBackend>,
    has_looked_for_shared_summaries: AtomicBool,
    refused_summaries: Refused,
    /// The one that `--workspace` names.
    named_workspace: Option<String>,
    pub(crate) user_config: UserConfig,
    pub(crate) stage_tables: StageTables,
    vectors: embed::Vectors,
    mounts: Vec<Mount>,
    scanner: Scanner,
    extractors: Extractors,
    views: Views,
    pub(crate) listener: Listener,
    /// Where some process watches the project, queries ask that one instead of looking at the disk.
    desk: Option<WatcherChannel>,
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
    /// Keeps the twin in MongoDB. By default the user's config decides, which `embedded` overrules.
    pub store: Option<StoreUrl>,
    /// Which project and branch in that store. By default it is worked out from the root.
    pub workspace: Option<String>,
    /// Shares summaries through MongoDB, while the twin stays embedded.
    pub summary_cache: Option<StoreUrl>,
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
    /// Reads the settings, and takes back an edit that was cut off. The index is not touched until
    /// something is asked.
    pub fn open(options: Options) -> Result<Project> {
        Project::open_at(options, None)
    }

    /// `found` is the root from an earlier time.
    fn open_at(options: Options, found: Option<Root>) -> Result<Project> {
        let listener = options.listener;
        let is_from_here = options.root.is_none() && found.is_none();
        let working_dir = is_from_here
            .then(|| std::env::current_dir().and_then(dunce::canonicalize).ok())
            .flatten();
        let user_config = locate::user_config_file()
            .map(|file| UserConfig::load(&file))
            .transpose()?
            .unwrap_or_default();
        let settings = &user_config.store;
        let store = studio::chosen(options.store, &settings.url);
        let found = found.map_or_else(
            || locate::find_root(options.root.as_deref(), store.is_some(), &listener),
            Ok,
        )?;
        let workspace = store
            .as_ref()
            .map(|_| studio::workspace_name(options.workspace.as_deref(), &found))
            .transpose()?;
        let (root, workspace) = (found.dir.clone(), workspace.unwrap_or_default());
        let (config, warnings) = ProjectConfig::load(&root)?;
        warnings.iter().for_each(|warning| listener.warn(warning));
        let mounts = locate::mounts(&root, &user_config, options.mounts)?;
        let extractors = Extractors::new(&config, resources::extractors(Some(&root))?)?;
        let extractors = locate::with_readers(extractors, &root, &user_config)?;
        let views = Views::load(&root)?;
        let index_dir = locate::index_dir(&found, options.index_dir.as_deref(), &workspace)?;
        if store.is_some() && found.is_checkout && options.workspace.is_none() {
            // The index folder is there only now, to remember the name in.
            workspace::name(&root);
        }
        let connect = |url| {
            studio::server(url, settings)
                .map(|mongo| MongoBackend::new(&mongo, &workspace, &root, &index_dir))
        };
        let summary_cache = studio::chosen(options.summary_cache, &settings.summary_cache)
            .filter(|_| store.is_none());
        let (studio, summary_cache) =
            (store.map(connect).transpose()?, summary_cache.map(connect).transpose()?);
        let scanner = Scanner::new(&root, mounts.clone(), &config.scan, &index_dir)
            .map_err(|cause| Error::new("bad-config", format!("percept.toml: {cause}")))?;
        let is_index_dir_given = options.index_dir.is_some();
        let project = Project {
            root,
            working_dir,
            index_dir,
            is_index_dir_given,
            known_kept_dir: OnceLock::new(),
            is_checkout: found.is_checkout,
            embedded: Mutex::default(),
            last_search_index: Mutex::default(),
            studio,
            summary_cache,
            has_looked_for_shared_summaries: AtomicBool::new(false),
            refused_summaries: Refused::default(),
            named_workspace: options.workspace.filter(|name| !name.trim().is_empty()),
            vectors: embed::Vectors::new(&user_config),
            user_config,
            stage_tables: config.stage,
            mounts,
            scanner,
            extractors,
            views,
            listener,
            desk: None,
        };
        project.recover_edit().inspect(|outcome| project.listener.warn(outcome));
        Ok(project)
    }

    /// The project's folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    fn store_file(&self) -> PathBuf {
        self.index_dir.join(RECORDS_FILE)
    }

    fn lock_file(&self) -> PathBuf {
        self.index_dir.join(LOCK_FILE)
    }

    fn syncer<'a>(&'a self, store: &'a dyn Store) -> Syncer<'a> {
        Syncer {
            scanner: &self.scanner,
            extractors: &self.extractors,
            store,
            index_dir: &self.index_dir,
        }
    }

    fn linker<'a>(
        &'a self,
        snapshot: &'a dyn Snapshot,
        options: &AskOptions,
    ) -> Result<Linker<'a>> {
        let mut linker = Linker::new(snapshot, &self.extractors.languages);
        linker.disk = Some(Box::new(disk::ProjectDisk::new(&self.scanner)));
        if options.audience == Audience::Model {
            linker.graph.hidden = self.privacy()?.private_among(&snapshot.files()?);
        }
        linker.graph.deadline =
            options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Ok(linker)
    }

    fn embedded(&self) -> Result<SqliteStore> {
        let known = locked(&self.embedded).clone().filter(SqliteStore::is_current);
        let store = known.map_or_else(|| SqliteStore::open(&self.store_file()), Ok)?;
        Ok(locked(&self.embedded).insert(store).clone())
    }

    /// Runs `work` on the store. Where it `may_rebuild`, a damaged store is dropped and the work done once more.
    fn with_store<T>(
        &self,
        may_rebuild: bool,
        work: impl Fn(&dyn Store) -> Result<T>,
    ) -> Result<T> {
        let attempt = || match &self.studio {
            Some(studio) => work(&studio.store),
            None => work(&self.embedded()?),
        };
        match attempt() {
            Err(error) if error.code == CONFLICT => attempt(),
            Err(error) if error.code == DAMAGED && may_rebuild && self.only_reads()?.is_none() => {
                self.listener.warn(&format!("{}; building it again", error.message));
                let lock = Lock::wait(&self.lock_file())
                    .map_err(|cause| Error::io(&self.lock_file(), &cause))?;
                match &self.studio {
                    Some(studio) => studio.store.discard()?,
                    None => SqliteStore::discard(&self.store_file())
                        .map_err(|cause| Error::io(&self.store_file(), &cause))?,
                }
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
        let on_disk =
            if Path::new(typed).is_absolute() { PathBuf::from(typed) } else { from_here? };
        // The last name is kept as it is, since it may be a link that has a record of its own.
        let resolved = match (on_disk.parent(), on_disk.file_name()) {
            (Some(folder), Some(name)) if on_disk.is_symlink() => {
                dunce::canonicalize(folder).ok()?.join(name)
            }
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

    pub(crate) fn warn(&self, message: &str) {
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
