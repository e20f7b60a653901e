//! Keeps a project in sync for as long as a server or `watch` runs.
//!
//! Of the processes that share an index, one is the leader, which watches the disk and syncs. The
//! others only read, and one of them takes over when the leader dies.

mod follow_up;
mod leader;
mod publisher;
mod reloader;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use serde::Serialize;

use super::{IndexOptions, Options, Project};
use crate::store::Store;
use crate::sync::watch::{Inbox, Mode, Reply, WatcherChannel, WatcherStatus};
use crate::util::error::{Error, INDEXING, Result};
use publisher::StatusPublisher;
use reloader::Reloader;

/// How long a query waits for the watcher before it answers from the last revision.
const WATCHER_TIMEOUT: Duration = Duration::from_secs(2);

/// A project that is kept in sync in the background, until this is dropped.
pub struct LiveProject {
    shared: Arc<Shared>,
    leader: Option<JoinHandle<()>>,
}

/// How to watch.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WatchOptions {
    /// Scan this often instead of relying on file events. Scanning is also used for a network
    /// drive, and where events are not available.
    pub poll: Option<Duration>,
    /// The options for vectors and summaries. A cap on tokens covers the whole time that the
    /// project is watched.
    pub index: IndexOptions,
}

/// What the leader is doing. The leader is the process that watches, which may be another process.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The revision that the leader has reached.
    pub revision: u64,
    /// Whether the leader has finished its first scan of the project.
    pub ready: bool,
    /// The step in progress, such as `Reading` or `Summarising`.
    pub stage: Option<String>,
    /// How much of that step is done.
    pub done: u64,
    /// How much work that step has in all.
    pub total: u64,
    /// Why the index may be behind.
    pub trouble: Option<String>,
}

/// The state that this process's threads share.
struct Shared {
    reloader: Reloader,
    options: WatchOptions,
    channel: WatcherChannel,
    inbox: Arc<Inbox>,
    publisher: Arc<StatusPublisher>,
}

impl LiveProject {
    /// Starts watching, and returns at once. Until there is an index, a query waits briefly and
    /// then fails with `indexing`.
    pub fn start(options: Options, watch: WatchOptions) -> Result<LiveProject> {
        let publisher = Arc::<StatusPublisher>::default();
        let listener = Arc::clone(&publisher).wrap(options.listener);
        let (reloader, channel) = Reloader::open(Options { listener, ..options })?;
        let shared = Arc::new(Shared {
            reloader,
            options: watch,
            channel,
            inbox: Arc::default(),
            publisher,
        });
        let for_leader = Arc::clone(&shared);
        let leader = Some(std::thread::spawn(move || leader::run(&for_leader)));
        Ok(LiveProject { shared, leader })
    }

    /// Returns the project with its current settings, views and schemas. Its queries see every file
    /// that has been saved.
    pub fn project(&self) -> Arc<Project> {
        self.shared.reloader.current().0
    }

    /// Returns what the leader is doing. This is cheap enough to call many times a second.
    pub fn activity(&self) -> Activity {
        let WatcherStatus { mode, revision, stage, trouble, .. } = self.shared.channel.posted();
        let (stage, done, total) =
            stage.map_or((None, 0, 0), |(stage, done, total)| (Some(stage), done, total));
        Activity { revision, ready: mode != Mode::Starting, stage, done, total, trouble }
    }
}

impl Drop for LiveProject {
    fn drop(&mut self) {
        self.shared.inbox.close();
        // A panic in the thread has been printed already.
        drop(self.leader.take().map(JoinHandle::join));
    }
}

impl Project {
    /// Asks the leader to catch up, and returns notes on how fresh the answer will be. Returns
    /// `None` if no leader does that, so that the caller has to sync by itself.
    pub(super) fn ask_watcher(&self, store: &dyn Store) -> Result<Option<Vec<String>>> {
        let Some(channel) = &self.watcher else { return Ok(None) };
        let reply = channel.ask(WATCHER_TIMEOUT);
        let WatcherStatus { stage, trouble, revision, .. } = channel.posted();
        let progress = stage
            .map(|(stage, done, total)| format!(" ({}: {done} of {total})", stage.to_lowercase()))
            .unwrap_or_default();
        let is_built = || store.snapshot().map(|snapshot| snapshot.head().revision > 0);
        Ok(match reply {
            Reply::ScanYourself => None,
            // The first sync failed. A caller that syncs by itself gets the error in full.
            Reply::Done if !is_built()? => None,
            Reply::Done => Some(Vec::from_iter(trouble)),
            Reply::Late if revision == 0 || !is_built()? => {
                let message = format!("the project is being indexed for the first time{progress}");
                return Err(Error::new(INDEXING, message).hint("ask again in a few seconds"));
            }
            Reply::Late => Some(vec![format!(
                "the index is still catching up{progress}, so this answer may be stale"
            )]),
        })
    }
}
