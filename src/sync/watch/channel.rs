//! Lets other processes talk to the process that watches a project, through a lock, a status file
//! and a folder of requests in the index folder.
//!
//! A request is an empty file. The watcher gets its event after the events of all earlier saves,
//! indexes those saves, and then deletes the request. A query therefore sees what its caller has
//! just saved, without a socket. Where events come in no fixed order, the watcher scans first.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::util::files::write_atomically;
use crate::util::lock::Lock;

const REQUEST: &str = "ask-";

/// The files through which processes reach one watcher. Both the watcher and its clients use this.
#[derive(Clone)]
pub struct WatcherChannel {
    folder: PathBuf,
}

/// The status that the watcher publishes for other processes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatcherStatus {
    /// How the watcher learns of changes.
    pub mode: Mode,
    /// The latest revision that the watcher knows of.
    pub revision: u64,
    /// The name of the work in progress, the amount that is done, and the total.
    pub stage: Option<(String, u64, u64)>,
    /// Why the index may be behind.
    pub trouble: Option<String>,
    /// Whether the watcher has a language model, and so writes summaries itself.
    #[serde(default)]
    pub summarises: bool,
}

/// How the watcher learns of changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    /// The watcher has not finished its first scan.
    #[default]
    Starting,
    /// The watcher receives file system events.
    Listening,
    /// The watcher gets no events, so it knows nothing of changes since its last scan.
    Polling,
}

/// How a request to the watcher ended.
pub enum Reply {
    /// The watcher has indexed every save that came before the request.
    Done,
    /// The watcher is polling or cannot be reached, so the caller has to scan for itself.
    ScanYourself,
    /// The watcher did not answer in time.
    Late,
}

impl WatcherChannel {
    /// Opens the channel called `name`. Processes share a watcher only if they use the same name,
    /// so the name must reflect the settings that affect watching.
    pub fn open(index_dir: &Path, name: &str) -> io::Result<WatcherChannel> {
        let folder = index_dir.join(format!("watch-{name}"));
        fs::create_dir_all(&folder)?;
        Ok(WatcherChannel { folder })
    }

    /// Returns the folder of requests, and creates it again if it has been deleted.
    pub fn folder(&self) -> io::Result<&Path> {
        fs::create_dir_all(&self.folder).map(|()| self.folder.as_path())
    }

    /// Tries to become the watcher. Returns the lock to hold, or `None` if another process holds
    /// it.
    pub fn try_become_watcher(&self) -> io::Result<Option<Lock>> {
        Lock::try_for(&self.folder()?.with_extension("lock"), Duration::ZERO)
    }

    /// Whether the lock file still exists. It is lost when the index folder is deleted, as
    /// `git clean` does.
    pub fn is_there(&self) -> bool {
        self.folder.with_extension("lock").exists()
    }

    /// Returns the watcher's last published status, or the default if there is none.
    pub fn posted(&self) -> WatcherStatus {
        let bytes = fs::read(self.folder.with_extension("json")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Publishes the watcher's status, replacing the earlier one in one step.
    pub fn post(&self, status: &WatcherStatus) -> io::Result<()> {
        write_atomically(&self.folder.with_extension("json"), &serde_json::to_vec(status)?)
    }

    /// Waits until the watcher has indexed everything saved so far, or until `timeout` has passed.
    pub fn ask(&self, timeout: Duration) -> Reply {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name =
            format!("{REQUEST}{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let (request, started) = (self.folder.join(name), Instant::now());
        if File::create(&request).is_err() {
            return Reply::ScanYourself;
        }
        let reply = loop {
            match self.posted().mode {
                Mode::Polling => break Reply::ScanYourself,
                _ if !request.exists() => return Reply::Done,
                _ if started.elapsed() > timeout => break Reply::Late,
                _ => std::thread::sleep((started.elapsed() / 8).min(Duration::from_millis(20))),
            }
        };
        self.answer(&[request]);
        reply
    }

    /// Whether `path` is a request in this channel.
    pub fn is_request(&self, path: &Path) -> bool {
        path.parent() == Some(&self.folder)
            && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(REQUEST))
    }

    /// Lists the requests that have not been answered.
    pub fn requests(&self) -> Vec<PathBuf> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| self.is_request(path)).collect()
    }

    /// Answers requests by deleting their files.
    pub fn answer(&self, requests: &[PathBuf]) {
        // An error is ignored, because a client deletes its own request when it stops waiting.
        requests.iter().for_each(|request| drop(fs::remove_file(request)));
    }
}
