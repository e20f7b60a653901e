//! Where processes meet the one that watches: a lock, a notice and a folder of requests, all in the index folder.
//!
//! A request is an empty file. The watcher hears of it after every change that came before it, takes those in, and
//! deletes it. So a query sees what its caller has just saved, with no scan and no socket.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::util::lock::Lock;

const REQUEST: &str = "ask-";

#[derive(Clone)]
pub struct WatcherChannel {
    folder: PathBuf,
}

/// What the watcher says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatcherStatus {
    pub mode: Mode,
    pub revision: u64,
    /// What it is at, how much of that is done, and of how much.
    pub stage: Option<(String, u64, u64)>,
    /// Why the index may be behind.
    pub trouble: Option<String>,
    /// It has a language model.
    #[serde(default)]
    pub summarises: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Starting,
    Listening,
    /// It gets no events, so it cannot vouch for the time since its last scan.
    Polling,
}

pub enum Reply {
    Done,
    LookYourself,
    Late,
}

impl WatcherChannel {
    /// Processes share a watcher only if they would watch alike, which `name` stands for.
    pub fn open(index_dir: &Path, name: &str) -> io::Result<WatcherChannel> {
        let folder = index_dir.join(format!("watch-{name}"));
        fs::create_dir_all(&folder)?;
        Ok(WatcherChannel { folder })
    }

    /// Makes it again if it is gone.
    pub fn folder(&self) -> io::Result<&Path> {
        fs::create_dir_all(&self.folder).map(|()| self.folder.as_path())
    }

    pub fn try_to_lead(&self) -> io::Result<Option<Lock>> {
        Lock::try_for(&self.folder()?.with_extension("lock"), Duration::ZERO)
    }

    /// False once the index folder has been deleted, as `git clean` does, and the lock with it.
    pub fn is_there(&self) -> bool {
        self.folder.with_extension("lock").exists()
    }

    pub fn posted(&self) -> WatcherStatus {
        let bytes = fs::read(self.folder.with_extension("json")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn post(&self, posted: &WatcherStatus) -> io::Result<()> {
        let draft = self.folder.with_extension("new");
        fs::write(&draft, serde_json::to_vec(posted)?)?;
        fs::rename(draft, self.folder.with_extension("json"))
    }

    /// Waits until the watcher has taken in all that has been saved so far.
    pub fn ask(&self, patience: Duration) -> Reply {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name =
            format!("{REQUEST}{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let (request, started) = (self.folder.join(name), Instant::now());
        if File::create(&request).is_err() {
            return Reply::LookYourself;
        }
        let reply = loop {
            match self.posted().mode {
                Mode::Polling => break Reply::LookYourself,
                _ if !request.exists() => return Reply::Done,
                _ if started.elapsed() > patience => break Reply::Late,
                _ => std::thread::sleep((started.elapsed() / 8).min(Duration::from_millis(20))),
            }
        };
        self.answer(&[request]);
        reply
    }

    pub fn is_request(&self, path: &Path) -> bool {
        path.parent() == Some(&self.folder)
            && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(REQUEST))
    }

    pub fn requests(&self) -> Vec<PathBuf> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| self.is_request(path)).collect()
    }

    pub fn answer(&self, requests: &[PathBuf]) {
        // One that is gone was withdrawn.
        requests.iter().for_each(|request| drop(fs::remove_file(request)));
    }
}
