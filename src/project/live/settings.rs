//! Opens the project anew when its settings, views, schemas or languages have changed.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::config::PROJECT_FILE;
use crate::error::{Error, Result};
use crate::project::{Options, Project, locate};
use crate::watch::{Desk, locked};

type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub struct Settings {
    options: Options,
    current: Mutex<Current>,
}

struct Current {
    project: Arc<Project>,
    stamps: Stamps,
    /// Why the files as they are now cannot be used.
    fault: Option<String>,
}

impl Settings {
    pub fn open(options: Options) -> Result<(Settings, Desk)> {
        let root = locate::root(options.root.as_deref(), &options.listener)?;
        let options = Options { root: Some(root), ..options };
        let (stamps, mut project) = (stamps(&options), Project::open(options.clone())?);
        let setup = format!("{} {:?}", env!("EXTRACT_FINGERPRINT"), options.mounts);
        let desk = Desk::open(&project.index_dir, &blake3::hash(setup.as_bytes()).to_hex()[..8]);
        let desk = desk.map_err(|cause| Error::io(&project.index_dir, &cause))?;
        project.desk = Some(desk.clone());
        Ok((
            Settings { options, current: Mutex::new(Current { project: Arc::new(project), stamps, fault: None }) },
            desk,
        ))
    }

    /// While the settings are wrong, the project as it last was, with the fault.
    pub fn current(&self) -> (Arc<Project>, Option<String>) {
        let (now, mut current) = (stamps(&self.options), locked(&self.current));
        if now != current.stamps {
            current.stamps = now;
            current.fault = match Project::open(self.options.clone()) {
                Ok(project) => {
                    current.project = Arc::new(Project { desk: current.project.desk.clone(), ..project });
                    None
                }
                Err(error) => {
                    Some(format!("the earlier settings stand, since the new ones are wrong: {}", error.message))
                }
            };
        }
        (Arc::clone(&current.project), current.fault.clone())
    }
}

fn stamps(options: &Options) -> Stamps {
    let root = options.root.clone().unwrap_or_default();
    let own = ["views", "schemas", "extractors"].map(|name| root.join("percept").join(name));
    let mut waiting: Vec<PathBuf> =
        own.into_iter().chain([root.join(PROJECT_FILE)]).chain(locate::user_config_file()).collect();
    let mut stamps = Stamps::new();
    while let Some(path) = waiting.pop() {
        let Ok(found) = path.metadata() else { continue };
        if found.is_dir() && !path.is_symlink() {
            waiting.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
        stamps.push((path, found.len(), found.modified().ok()));
    }
    stamps
}
