//! Updates the search index, vectors and summaries on a thread of their own, so that syncing a
//! saved file never waits for them.

use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Shared;
use crate::project::{IndexOptions, Project};
use crate::sync::watch::Mode;

/// The thread starts work once no file has been saved for this long. Until then, a search brings
/// the search index up to date by itself.
const DEBOUNCE: Duration = Duration::from_millis(500);
/// The thread starts work after this long even if files are still being saved.
const MAX_WAIT: Duration = Duration::from_secs(20);

/// A handle to the thread that updates what is derived from the records. The thread ends after the
/// handle is dropped.
pub struct FollowUp {
    sender: Sender<Vec<String>>,
    revision: u64,
}

impl FollowUp {
    /// Starts the thread.
    pub fn start(shared: &Arc<Shared>) -> FollowUp {
        let (sender, receiver) = mpsc::channel();
        let shared = Arc::clone(shared);
        std::thread::spawn(move || run(&shared, &receiver));
        FollowUp { sender, revision: 0 }
    }

    /// Wakes the thread if the revision or the settings are new. `saved` lists the saved files.
    pub fn notify(&mut self, revision: u64, saved: Vec<String>, has_new_settings: bool) {
        if mem::replace(&mut self.revision, revision) != revision || has_new_settings {
            // The thread is gone only after a panic, and the records are useful without it.
            drop(self.sender.send(saved));
        }
    }
}

/// Writes summaries in a process that does not lead, when the leader has no language model.
#[derive(Default)]
pub struct BackupSummarizer {
    follow_up: Option<FollowUp>,
    /// The leader's revision, and when this process first saw it.
    seen: Option<(u64, Instant)>,
}

impl BackupSummarizer {
    /// Reads the leader's status, and starts summarising if that is due.
    pub fn poll(&mut self, shared: &Arc<Shared>) {
        let leader = shared.channel.posted();
        if leader.summarises || leader.mode == Mode::Starting {
            return;
        }
        self.seen.take_if(|(revision, _)| *revision != leader.revision);
        let (_, since) = self.seen.get_or_insert((leader.revision, Instant::now()));
        // This process is not told which files were saved, so it waits until all are quiet.
        let project = shared.reloader.last();
        if summarises(shared, &project) && since.elapsed() >= quiet_time(&project) {
            let follow_up = self.follow_up.get_or_insert_with(|| FollowUp::start(shared));
            follow_up.notify(leader.revision, Vec::new(), false);
        }
    }
}

/// Returns whether this process can and may ask a model for summaries.
pub fn summarises(shared: &Shared, project: &Project) -> bool {
    !shared.options.index.no_summarize && matches!(project.llm.endpoint(), Ok(Some(_)))
}

/// Returns how long a file has to stay unchanged before it is summarised.
fn quiet_time(project: &Project) -> Duration {
    Duration::from_secs(project.llm.config.quiet_seconds.into())
}

fn run(shared: &Shared, receiver: &Receiver<Vec<String>>) {
    // When each file was last saved, for the files that are not quiet yet.
    let mut saved = FxHashMap::default();
    let mut tokens_spent = 0;
    let mut pause = Duration::MAX;
    let mut waiting_since = None;
    loop {
        match receiver.recv_timeout(pause) {
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {}
            Ok(paths) => {
                saved.extend(paths.into_iter().map(|path| (path, Instant::now())));
                if waiting_since.get_or_insert_with(Instant::now).elapsed() < MAX_WAIT {
                    pause = DEBOUNCE;
                    continue;
                }
            }
        }
        let project = shared.reloader.current().0;
        let quiet = quiet_time(&project);
        saved.retain(|_, time| time.elapsed() < quiet);
        let given = shared.options.index;
        let max_tokens = project.llm.token_cap(given).map(|cap| cap.saturating_sub(tokens_spent));
        let options = IndexOptions { max_tokens, full: false, dry_run: false, ..given };
        let is_deferred = |path: &str| saved.contains_key(path);
        match project
            .with_store(false, |store| project.update_derived(store, options, &is_deferred))
        {
            Ok((summaries, _)) => tokens_spent += summaries.map_or(0, |done| done.tokens_spent()),
            Err(error) => project.listener.warn(&error.to_string()),
        }
        shared.publisher.clear_progress();
        let left = saved.values().map(|time| quiet.saturating_sub(time.elapsed()).max(DEBOUNCE));
        pause = left.min().unwrap_or(Duration::MAX);
        waiting_since = None;
    }
}
