//! Opens the project anew when its settings, views, schemas or languages have changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::config::PROJECT_FILE;
use crate::project::locate::{self, Root};
use crate::project::{Options, Project, workspace};
use crate::sync::scan;
use crate::sync::watch::{WatcherChannel, locked};
use crate::util::error::{Error, Result};

type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub struct Settings {
    options: Options,
    root: Root,
    /// The ignore files that no watch sees and, since another branch is another workspace, the head.
    other_files: Vec<PathBuf>,
    current: Mutex<Current>,
}

struct Current {
    project: Arc<Project>,
    stamps: Stamps,
    /// Why the files as they are now cannot be used.
    fault: Option<String>,
}

impl Settings {
    pub fn open(options: Options) -> Result<(Settings, WatcherChannel)> {
        let first = Project::open(options.clone())?;
        let root = Root { dir: first.root.clone(), is_checkout: first.is_checkout };
        let head_file = first.studio.as_ref().and_then(|_| workspace::head_file(&root.dir));
        let other_files: Vec<PathBuf> =
            scan::outer_ignore_files(&root.dir).into_iter().chain(head_file).collect();
        // Opened once more, so that the stamps are from before what was read.
        let (stamps, mut project) = (
            stamps(&root.dir, &other_files),
            Project::open_at(options.clone(), Some(root.clone()))?,
        );
        let store =
            project.studio.as_ref().map(|studio| (&studio.mongo.place, &project.named_workspace));
        let setup = format!("{} {:?} {store:?}", env!("EXTRACT_FINGERPRINT"), options.mounts);
        let desk =
            WatcherChannel::open(&project.index_dir, &blake3::hash(setup.as_bytes()).to_hex()[..8]);
        let desk = desk.map_err(|cause| Error::io(&project.index_dir, &cause))?;
        project.desk = Some(desk.clone());
        Ok((
            Settings {
                options,
                root,
                other_files,
                current: Mutex::new(Current { project: Arc::new(project), stamps, fault: None }),
            },
            desk,
        ))
    }

    /// With no look at the disk.
    pub fn last(&self) -> Arc<Project> {
        Arc::clone(&locked(&self.current).project)
    }

    /// While the settings are wrong, the project as it last was, with the fault.
    pub fn current(&self) -> (Arc<Project>, Option<String>) {
        let (now, mut current) = (stamps(&self.root.dir, &self.other_files), locked(&self.current));
        if now != current.stamps {
            current.stamps = now;
            current.fault = match Project::open_at(self.options.clone(), Some(self.root.clone())) {
                Ok(project) => {
                    current.project =
                        Arc::new(Project { desk: current.project.desk.clone(), ..project });
                    None
                }
                Err(error) => Some(format!(
                    "the earlier settings stand, since the new ones are wrong: {}",
                    error.message
                )),
            };
        }
        (Arc::clone(&current.project), current.fault.clone())
    }
}

fn stamps(root: &Path, other_files: &[PathBuf]) -> Stamps {
    let own = ["views", "schemas", "extractors"].map(|name| root.join("percept").join(name));
    let mut waiting: Vec<PathBuf> = own
        .into_iter()
        .chain([root.join(PROJECT_FILE)])
        .chain(locate::user_config_file())
        .chain(other_files.to_vec())
        .collect();
    let mut stamps = Stamps::new();
    while let Some(path) = waiting.pop() {
        let Ok(found) = path.metadata() else { continue };
        if found.is_dir() && !path.is_symlink() {
            waiting
                .extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
        stamps.push((path, found.len(), found.modified().ok()));
    }
    stamps
}
