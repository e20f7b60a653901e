//! Opens the project again when its settings, views, schemas or languages have changed.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::config::PROJECT_FILE;
use crate::project::{Options, Project, locate};
use crate::sync::scan;
use crate::sync::watch::{WatcherChannel, locked};
use crate::util::error::{Error, Result};

/// The path, size and time of last change of some files.
type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// Holds a project, and replaces it when a file that configures it changes.
pub struct Reloader {
    options: Options,
    /// The files and folders that configure the project.
    watched: Vec<PathBuf>,
    current: Mutex<Current>,
}

struct Current {
    project: Arc<Project>,
    stamps: Stamps,
    /// Why the settings as they are now cannot be used.
    fault: Option<String>,
}

impl Reloader {
    /// Opens the project, and the channel that it shares with the other processes on its index.
    pub fn open(options: Options) -> Result<(Reloader, WatcherChannel)> {
        let storage = Project::open(options.clone())?.storage;
        let root = &storage.root.dir;
        let watched: Vec<PathBuf> = ["views", "schemas", "extractors"]
            .into_iter()
            .map(|name| root.join("percept").join(name))
            .chain([root.join(PROJECT_FILE)])
            .chain(locate::user_config_file())
            .chain(scan::outer_ignore_files(root))
            .chain(storage.branch_file())
            .collect();
        // The project is opened once more, so that the stamps are older than the settings it read.
        let stamps = stamps(&watched);
        let mut project = Project::open_at(&options, Some(storage.root.clone()))?;
        let storage = &project.storage;
        let store = storage.server_name().map(|server| (server, &storage.named_workspace));
        let setup = format!("{} {:?} {store:?}", env!("EXTRACT_FINGERPRINT"), options.mounts);
        let channel =
            WatcherChannel::open(&storage.index_dir, &blake3::hash(setup.as_bytes()).to_hex()[..8])
                .map_err(|cause| Error::io(&storage.index_dir, &cause))?;
        project.watcher = Some(channel.clone());
        let current = Mutex::new(Current { project: Arc::new(project), stamps, fault: None });
        Ok((Reloader { options, watched, current }, channel))
    }

    /// Returns the project as it was last opened, without looking at the disk.
    pub fn last(&self) -> Arc<Project> {
        Arc::clone(&locked(&self.current).project)
    }

    /// Returns the project with its current settings. While those are invalid, it returns the last
    /// project that could be opened, together with a message about the fault.
    pub fn current(&self) -> (Arc<Project>, Option<String>) {
        let now = stamps(&self.watched);
        let Current { project, stamps, fault } = &mut *locked(&self.current);
        if now != *stamps {
            *stamps = now;
            *fault = match Project::open_at(&self.options, Some(project.storage.root.clone())) {
                Ok(reopened) => {
                    *project = Arc::new(Project { watcher: project.watcher.clone(), ..reopened });
                    None
                }
                Err(Error { message, .. }) => Some(format!(
                    "the earlier settings stand, since the new ones are wrong: {message}"
                )),
            };
        }
        (Arc::clone(project), fault.clone())
    }
}

/// Returns the stamps of `paths`, and of everything inside the folders among them.
fn stamps(paths: &[PathBuf]) -> Stamps {
    let mut pending = paths.to_vec();
    let mut stamps = Stamps::new();
    while let Some(path) = pending.pop() {
        let Ok(found) = path.metadata() else { continue };
        if found.is_dir() && !path.is_symlink() {
            pending.extend(locate::entries(&path));
        }
        stamps.push((path, found.len(), found.modified().ok()));
    }
    stamps
}
