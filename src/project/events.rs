//! Warnings and progress, which the library reports to a listener instead of printing them.

use std::fmt;
use std::sync::Arc;

use crate::model::vectors::Observer;

/// Something that a front end may want to show while work is under way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A problem that the user should know of, but that does not stop the work.
    Warning(&'a str),
    /// Progress in reading the files that may have changed.
    Reading {
        /// How many files have been read.
        done: usize,
        /// How many files there are to read.
        total: usize,
    },
    /// Progress in a step that follows reading.
    Progress {
        /// The name of the step, such as `Summarising`.
        stage: &'a str,
        /// How much of the step is done.
        done: u64,
        /// How much work the step has in all.
        total: u64,
    },
    /// Something that is about to happen, such as a download.
    Notice(&'a str),
}

/// Receives [`Event`]s, from any thread. The default listener ignores them.
#[derive(Clone)]
pub struct Listener(Arc<dyn Fn(Event<'_>) + Send + Sync>);

impl Listener {
    /// Creates a listener that calls `on_event`.
    pub fn new(on_event: impl Fn(Event<'_>) + Send + Sync + 'static) -> Listener {
        Listener(Arc::new(on_event))
    }

    /// Passes an event to the listener.
    pub(super) fn send(&self, event: Event<'_>) {
        (self.0)(event);
    }

    /// Sends an [`Event::Warning`].
    pub(crate) fn warn(&self, message: &str) {
        self.send(Event::Warning(message));
    }

    /// Returns a progress callback that sends [`Event::Reading`].
    pub(super) fn on_read(&self) -> impl Fn(usize, usize) {
        |done, total| self.send(Event::Reading { done, total })
    }
}

impl Observer for Listener {
    fn notice(&self, message: &str) {
        self.send(Event::Notice(message));
    }

    fn progress(&self, stage: &str, done: u64, total: u64) {
        self.send(Event::Progress { stage, done, total });
    }
}

impl Default for Listener {
    fn default() -> Listener {
        Listener::new(|_| {})
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}
