//! The search index, vectors and summaries follow the structure on a thread of their own, so that no save waits.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Shared;
use crate::project::{IndexOptions, Project};
use crate::sync::watch::Mode;
use crate::util::error::Result;

/// While saves come faster than this, a search catches its index up by itself.
const LULL: Duration = Duration::from_millis(500);
const MAX_WAIT: Duration = Duration::from_secs(20);

/// The thread ends after this is dropped.
pub struct FollowUp {
    sender: Sender<Vec<String>>,
    revision: u64,
}

struct Worker {
    shared: Arc<Shared>,
    /// When each file was last saved, for those that are not yet quiet.
    saved: FxHashMap<String, Instant>,
    tokens_spent: u64,
}

impl FollowUp {
    pub fn start(shared: &Arc<Shared>) -> FollowUp {
        let (sender, receiver) = mpsc::channel();
        let worker =
            Worker { shared: Arc::clone(shared), saved: FxHashMap::default(), tokens_spent: 0 };
        std::thread::spawn(move || worker.run(&receiver));
        FollowUp { sender, revision: 0 }
    }

    pub fn after(
        &mut self,
        revision: u64,
        saved: impl Iterator<Item = String>,
        has_new_settings: bool,
    ) {
        if std::mem::replace(&mut self.revision, revision) != revision || has_new_settings {
            // It is gone only after a panic, and the structure is of use without it.
            drop(self.sender.send(saved.collect()));
        }
    }
}

/// Summarises in a process that does not lead, where the one that does has no model.
#[derive(Default)]
pub struct StandIn {
    follow_up: Option<FollowUp>,
    /// The leader's revision, and since when.
    seen: Option<(u64, Instant)>,
}

impl StandIn {
    pub fn look(&mut self, shared: &Arc<Shared>) {
        let posted = shared.desk.posted();
        if posted.summarises || posted.mode == Mode::Starting {
            return;
        }
        let since = self
            .seen
            .filter(|(revision, _)| *revision == posted.revision)
            .map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((posted.revision, since));
        // It is not told which files were saved, so it waits until all are quiet.
        let project = shared.settings.last();
        if summarises(shared, &project)
            && since.elapsed().as_secs() >= project.user_config.llm.quiet_seconds.into()
        {
            self.follow_up.get_or_insert_with(|| FollowUp::start(shared)).after(
                posted.revision,
                std::iter::empty(),
                false,
            );
        }
    }
}

pub fn summarises(shared: &Shared, project: &Project) -> bool {
    !shared.options.index.no_summarize
        && project.endpoint().is_ok_and(|endpoint| endpoint.is_some())
}

impl Worker {
    fn run(mut self, receiver: &Receiver<Vec<String>>) {
        let (mut pause, mut waiting_since) = (Duration::MAX, None::<Instant>);
        loop {
            match receiver.recv_timeout(pause) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
                Ok(paths) => {
                    self.saved.extend(paths.into_iter().map(|path| (path, Instant::now())));
                    if waiting_since.get_or_insert_with(Instant::now).elapsed() < MAX_WAIT {
                        pause = LULL;
                        continue;
                    }
                }
            }
            let project = self.shared.settings.current().0;
            let quiet = Duration::from_secs(project.user_config.llm.quiet_seconds.into());
            self.saved.retain(|_, saved| saved.elapsed() < quiet);
            if let Err(error) = self.follow(&project) {
                project.listener.warn(&error.to_string());
            }
            self.shared.notice.end_stage();
            let left =
                self.saved.values().map(|saved| quiet.saturating_sub(saved.elapsed()).max(LULL));
            (pause, waiting_since) = (left.min().unwrap_or(Duration::MAX), None);
        }
    }

    fn follow(&mut self, project: &Project) -> Result<()> {
        let given = self.shared.options.index;
        let left = project.token_cap(given).map(|cap| cap.saturating_sub(self.tokens_spent));
        let options = IndexOptions { max_tokens: left, full: false, dry_run: false, ..given };
        let waits = |path: &str| self.saved.contains_key(path);
        let (summaries, _) =
            project.with_store(false, |store| project.follow_structure(store, options, &waits))?;
        self.tokens_spent += summaries.map_or(0, |report| report.tokens_spent());
        Ok(())
    }
}
