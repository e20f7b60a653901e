//! [`Project`], the one API that the front ends and library users call, so that their answers
//! agree.

mod agent_data;
mod ask;
mod changes;
mod check;
pub(crate) mod citations;
mod coding_agents;
pub mod command;
mod csv;
pub(crate) mod dialogue;
mod disk;
mod drafts;
mod drift;
mod editing;
mod events;
mod images;
mod index;
mod init;
mod live;
mod llm;
mod locate;
mod memories;
mod options;
mod packs;
mod part;
mod privacy;
mod review;
#[cfg(test)]
mod schemas;
mod status;
mod storage;
mod summaries;
mod textconv;
pub(crate) mod town;
mod vectors;
mod visuals;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use crate::answer::view::Views;
use crate::check::Policy;
use crate::config::{ProjectConfig, StageTables, TownConfig, UserConfig, resources};
use crate::extract::Extractors;
use crate::link::Linker;
use crate::record::path::ROOT;
use crate::store::{Layered, Snapshot, Store};
use crate::sync::Syncer;
use crate::sync::scan::{Mount, Scanner};
use crate::sync::watch::WatcherChannel;
use crate::util::error::{CONFLICT, DAMAGED, Error, Result};
use llm::Llm;
use locate::Root;
use storage::Storage;
use summaries::Summaries;
use vectors::Vectors;

pub use crate::check::Strictness;
pub use crate::model::summary::SummaryReport;
pub(crate) use agent_data::{ReplyCache, RunStore};
pub use ask::Request;
pub use changes::ChangeReport;
pub use check::{CheckOptions, CheckReport, ReportFormat};
pub use coding_agents::{CodingAgent, register};
pub(crate) use csv::texts_as_csv;
pub use drift::{CheckedClaim, Claims, DriftReport, Verdict};
pub use editing::{EditOptions, EditReport};
pub use events::{Event, Listener};
pub use index::IndexReport;
pub use init::init;
pub use live::{Activity, LiveProject, WatchOptions};
pub(crate) use llm::text_schema;
pub(crate) use memories::reflection::{
    Insights, Questions, insights_chat, is_reflection_due, questions_chat,
};
pub use memories::{Memories, NewMemory, RecallOptions};
pub(crate) use options::Audience;
pub use options::{AskOptions, IndexOptions, Options};
pub(crate) use part::Part;
pub(crate) use privacy::Sensitivity;
pub use review::{ReviewOptions, ReviewReport};
pub use status::{FileStatus, Status};
pub use storage::{CopyOptions, CopyReport};
pub use summaries::WorkerMode;
pub use textconv::{set_up_git, textconv};
pub use vectors::VectorReport;

/// A game project, or any other folder, together with its index.
pub struct Project {
    /// The folder that paths typed by the user start from, if the root was found from there.
    working_dir: Option<PathBuf>,
    storage: Arc<Storage>,
    summaries: Summaries,
    /// The search index and the embedding model.
    pub(crate) vectors: Vectors,
    /// The language model that the user chose.
    pub(crate) llm: Llm,
    /// The settings from the user's own config file.
    pub(crate) user_config: UserConfig,
    stage_tables: StageTables,
    town_config: TownConfig,
    policy: Policy,
    mounts: Vec<Mount>,
    scanner: Arc<Scanner>,
    extractors: Extractors,
    views: Views,
    /// Receives warnings and progress.
    pub(crate) listener: Listener,
    /// Set in a [`LiveProject`], whose queries ask the watching process instead of scanning.
    watcher: Option<WatcherChannel>,
}

impl Project {
    /// Reads the settings, and rolls back an edit that was interrupted. The index is not touched
    /// until something is asked.
    pub fn open(options: Options) -> Result<Project> {
        Project::open_at(&options, None)
    }

    /// Opens the project at `known_root`, or searches for the root if that is `None`.
    fn open_at(options: &Options, known_root: Option<Root>) -> Result<Project> {
        let listener = options.listener.clone();
        let is_from_here = options.root.is_none() && known_root.is_none();
        let working_dir =
            std::env::current_dir().and_then(dunce::canonicalize).ok().filter(|_| is_from_here);
        let user_config = locate::user_config_file()
            .map(|file| UserConfig::load(&file))
            .transpose()?
            .unwrap_or_default();
        let store_config = &user_config.store;
        let root = known_root.map_or_else(|| storage::find_root(options, store_config), Ok)?;
        let dir = &root.dir;
        let (config, warnings) = ProjectConfig::load(dir)?;
        warnings.iter().for_each(|warning| listener.warn(warning));
        let mounts = locate::mounts(dir, &user_config, options.mounts.clone())?;
        let mut extractors = Extractors::new(&config, resources::extractors(Some(dir))?)?;
        locate::add_readers(&mut extractors, dir, &user_config)?;
        let views = Views::load(dir)?;
        let index_dir = storage::create_index_dir(options, store_config, &root)?;
        let scanner = Scanner::new(dir, mounts.clone(), &config.scan, &index_dir)
            .map(Arc::new)
            .map_err(|cause| Error::new("bad-config", format!("percept.toml: {cause}")))?;
        let storage = Arc::new(Storage::open(options, store_config, root, index_dir, &scanner)?);
        let llm = Llm { config: user_config.llm.clone(), listener: listener.clone() };
        let project = Project {
            working_dir,
            summaries: Summaries::new(&storage, &llm),
            vectors: Vectors::new(&storage, &user_config),
            storage,
            llm,
            user_config,
            stage_tables: config.stage,
            town_config: config.town,
            policy: Policy::new(config.check)?,
            mounts,
            scanner,
            extractors,
            views,
            listener,
            watcher: None,
        };
        project.recover_edit().inspect(|outcome| project.listener.warn(outcome));
        Ok(project)
    }

    /// Returns the project's folder as an absolute path.
    pub fn root(&self) -> &Path {
        &self.storage.root.dir
    }

    fn syncer<'a>(&'a self, store: &'a dyn Store) -> Syncer<'a> {
        Syncer {
            scanner: &self.scanner,
            extractors: &self.extractors,
            store,
            index_dir: &self.storage.index_dir,
        }
    }

    /// Creates a linker that heeds the audience and the time limit of `options`.
    fn linker<'a>(
        &'a self,
        snapshot: &'a dyn Snapshot,
        options: &AskOptions,
    ) -> Result<Linker<'a>> {
        let mut linker = Linker::new(snapshot, &self.extractors.languages);
        linker.disk = Some(Box::new(disk::ProjectDisk::new(&self.scanner)));
        if options.audience == Audience::Model {
            linker.graph.hidden = self.storage.privacy()?.private_among(&snapshot.files()?);
        }
        if let Some(part) = &options.part {
            linker.graph.hidden.extend(
                snapshot.files()?.iter().filter(|file| !part.has(file)).map(|file| file.version),
            );
        }
        linker.graph.deadline =
            options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        linker.graph.is_cancelled = Arc::clone(&options.is_cancelled);
        Ok(linker)
    }

    /// Returns the newest revision with its summaries, and with the drafts of `options` on top.
    fn snapshot_for(&self, store: &dyn Store, options: &AskOptions) -> Result<Box<dyn Snapshot>> {
        let base = self.summaries.snapshot(store)?;
        Ok(if options.drafts.is_empty() {
            base
        } else {
            Box::new(Layered::new(base, &options.drafts, &options.gone)?)
        })
    }

    /// Runs `work` on the store of records, and once more after a conflict with another writer.
    /// With `may_rebuild`, a damaged store is discarded and `work` is also run again.
    fn with_store<T>(
        &self,
        may_rebuild: bool,
        work: impl Fn(&dyn Store) -> Result<T>,
    ) -> Result<T> {
        let storage = &self.storage;
        match storage.with_records(&work) {
            Err(error) if error.code == CONFLICT => {}
            Err(error) if error.code == DAMAGED && may_rebuild && !storage.is_read_only()? => {
                self.listener.warn(&format!("{}; building it again", error.message));
                storage.discard_index()?;
            }
            outcome => return outcome,
        }
        storage.with_records(work)
    }

    /// Catches up with the disk, and runs `work` on the links of one revision.
    fn with_linker<T>(
        &self,
        options: &AskOptions,
        work: impl Fn(&Linker<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_store(!options.no_sync, |store| {
            self.catch_up(store, !options.no_sync)?;
            let snapshot = self.snapshot_for(store, options)?;
            let linker = self.linker(snapshot.as_ref(), options)?;
            let outcome = work(&linker);
            linker.graph.finish()?;
            outcome
        })
    }

    /// Converts a typed path that is absolute, or starts at the current folder, to a project path.
    fn project_path(&self, typed: &str) -> Option<String> {
        let on_disk = if Path::new(typed).is_absolute() {
            PathBuf::from(typed)
        } else if typed.starts_with('.') || !self.root().join(typed).exists() {
            self.working_dir.as_ref()?.join(typed)
        } else {
            return None;
        };
        // The last name is not resolved, since it may be a link that has a record of its own.
        let resolved = match (on_disk.parent(), on_disk.file_name()) {
            (Some(folder), Some(name)) if on_disk.is_symlink() => {
                dunce::canonicalize(folder).ok()?.join(name)
            }
            _ => dunce::canonicalize(on_disk).ok()?,
        };
        let path = self.scanner.project_path(&resolved)?;
        Some(if path.is_empty() { ROOT.into() } else { path })
    }
}
