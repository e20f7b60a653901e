//! Keeps a project in sync for as long as a server or `watch` runs.
//!
//! Of the processes that share an index, one leads: it watches and syncs. The others only read, and one of them takes
//! over when it dies.

mod follow_up;
mod leader;
mod notice;
mod settings;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use serde::Serialize;

use super::{IndexOptions, Options, Project};
use crate::store::Store;
use crate::sync::watch::{Inbox, Mode, Reply, WatcherChannel, WatcherStatus};
use crate::util::error::{Error, INDEXING, Result};
use settings::Settings;

/// How long a query waits for the watcher before it answers from the last revision.
const PATIENCE: Duration = Duration::from_secs(2);

/// A project that is kept in sync in the background, until this is dropped.
pub struct LiveProject {
    shared: Arc<Shared>,
    leader: Option<JoinHandle<()>>,
}

/// How to watch.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WatchOptions {
    /// Scan this often and rely on no events. That is also done for a network drive, and where events cannot be had.
    pub poll: Option<Duration>,
    /// For vectors and summaries. A cap on tokens holds for all the time that this runs.
    pub index: IndexOptions,
}

/// What the process that watches is doing, whichever that is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The revision that it has reached.
    pub revision: u64,
    /// It has taken its first look at the project.
    pub ready: bool,
    /// Such as `Reading` or `Summarising`.
    pub stage: Option<String>,
    /// How much of that is done.
    pub done: u64,
    /// How much there is of it.
    pub total: u64,
    /// Why the index may be behind.
    pub trouble: Option<String>,
}

struct Shared {
    settings: Settings,
    options: WatchOptions,
    desk: WatcherChannel,
    inbox: Arc<Inbox>,
    notice: Arc<notice::Notice>,
}

impl LiveProject {
    /// Returns at once. Until there is an index, a query waits briefly and then fails with `indexing`.
    pub fn start(options: Options, watch: WatchOptions) -> Result<LiveProject> {
        let notice = Arc::new(notice::Notice::default());
        let (settings, desk) =
            Settings::open(Options { listener: notice.listening(options.listener), ..options })?;
        let shared =
            Arc::new(Shared { settings, options: watch, desk, inbox: Arc::default(), notice });
        let for_leader = Arc::clone(&shared);
        Ok(LiveProject {
            shared,
            leader: Some(std::thread::spawn(move || leader::run(&for_leader))),
        })
    }

    /// The project with its settings, views and schemas as they are now. Its queries see all that has been saved.
    pub fn project(&self) -> Arc<Project> {
        self.shared.settings.current().0
    }

    /// This costs little enough to be asked many times a second.
    pub fn activity(&self) -> Activity {
        let WatcherStatus { mode, revision, stage, trouble, .. } = self.shared.desk.posted();
        let (stage, done, total) =
            stage.map_or((None, 0, 0), |(stage, done, total)| (Some(stage), done, total));
        Activity { revision, ready: mode != Mode::Starting, stage, done, total, trouble }
    }
}

impl Drop for LiveProject {
    fn drop(&mut self) {
        self.shared.inbox.close();
        // A panic in it has been printed already.
        drop(self.leader.take().map(JoinHandle::join));
    }
}

impl Project {
    /// What an answer has to say of its freshness. `None` where no watcher vouches for that.
    pub(super) fn ask_watcher(&self, store: &dyn Store) -> Result<Option<Vec<String>>> {
        let Some(desk) = &self.desk else { return Ok(None) };
        let reply = desk.ask(PATIENCE);
        let WatcherStatus { stage, trouble, revision, .. } = desk.posted();
        let progress = stage
            .map(|(stage, done, total)| format!(" ({}: {done} of {total})", stage.to_lowercase()));
        let progress = progress.unwrap_or_default();
        let is_built = || store.snapshot().map(|snapshot| snapshot.head().revision > 0);
        Ok(match reply {
            Reply::LookYourself => None,
            // Its own look gives a caller the error in full.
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
