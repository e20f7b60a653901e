//! Publishes the leader's revision and progress to the other processes.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::project::{Event, Listener};
use crate::sync::watch::{WatcherChannel, WatcherStatus, locked};

/// Progress is posted at most this often, and not at all for work that ends sooner.
const MIN_POST_INTERVAL: Duration = Duration::from_millis(200);

/// Posts this process's status to the watcher channel, for as long as this process leads.
#[derive(Default)]
pub struct StatusPublisher {
    /// `None` while another process leads.
    leading: Mutex<Option<Leading>>,
    /// A lasting fault is met again at every save, so a repeated warning is dropped.
    last_warning: Mutex<String>,
}

struct Leading {
    channel: WatcherChannel,
    status: WatcherStatus,
    /// When the current step began, or its progress was last posted.
    last_post: Option<Instant>,
}

impl StatusPublisher {
    /// Returns a listener that publishes progress, and passes events on to `inner`.
    pub fn wrap(self: Arc<Self>, inner: Listener) -> Listener {
        Listener::new(move |event| {
            match event {
                Event::Reading { done, total } => {
                    self.progress("Reading", done as u64, total as u64)
                }
                Event::Progress { stage, done, total } => self.progress(stage, done, total),
                Event::Warning(text)
                    if mem::replace(&mut *locked(&self.last_warning), text.into()) == text =>
                {
                    return;
                }
                _ => {}
            }
            inner.send(event);
        })
    }

    /// Starts publishing, from the revision that the previous leader reached.
    pub fn take_over(&self, channel: WatcherChannel) {
        let status = WatcherStatus { revision: channel.posted().revision, ..Default::default() };
        // Readers can do without a status, and the sync reports a full disk.
        drop(channel.post(&status));
        *locked(&self.leading) = Some(Leading { channel, status, last_post: None });
    }

    /// Stops publishing.
    pub fn step_down(&self) {
        *locked(&self.leading) = None;
    }

    /// Applies `change` to the status, and posts the status if that made a difference.
    pub fn update(&self, change: impl FnOnce(&mut WatcherStatus)) {
        let Some(Leading { channel, status, .. }) = &mut *locked(&self.leading) else { return };
        let before = status.clone();
        change(status);
        if *status != before {
            drop(channel.post(status));
        }
    }

    /// Publishes that no work is in progress.
    pub fn clear_progress(&self) {
        locked(&self.leading).iter_mut().for_each(|leading| leading.last_post = None);
        self.update(|status| status.stage = None);
    }

    fn progress(&self, stage: &str, done: u64, total: u64) {
        let is_due = locked(&self.leading).as_mut().is_some_and(|leading| {
            let last_post = leading.last_post.get_or_insert_with(Instant::now);
            if last_post.elapsed() < MIN_POST_INTERVAL {
                return done == total && leading.status.stage.is_some();
            }
            *last_post = Instant::now();
            true
        });
        if is_due {
            self.update(|status| status.stage = Some((stage.to_owned(), done, total)));
        }
    }
}
