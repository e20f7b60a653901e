//! Collects file system events, and hands them over in batches.

use std::path::PathBuf;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::locked;

/// With more changed paths than this, scanning the whole project is quicker.
const MAX_PATHS: usize = 4096;
/// How long to wait for more events, since one save causes several in a row.
const QUIET: Duration = Duration::from_millis(20);
/// The longest that a batch is delayed, so that a file that is written without a pause cannot hold
/// up the others.
const MAX_WAIT: Duration = Duration::from_millis(500);

/// A queue between the thread that receives events and the thread that syncs.
#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    mail: EventBatch,
    /// When the first and the last event of the current batch arrived.
    times: Option<(Instant, Instant)>,
    is_closed: bool,
}

/// One batch of events.
#[derive(Default)]
pub struct EventBatch {
    /// The paths that may have changed.
    pub paths: FxHashSet<PathBuf>,
    /// Whether events were lost, in which case any path may have changed.
    pub has_overflowed: bool,
    /// The request files of the processes that are waiting for this batch to be indexed.
    pub requests: Vec<PathBuf>,
}

impl Inbox {
    /// Notes that a path may have changed. `None` means that any path may have.
    pub fn add(&self, path: Option<PathBuf>) {
        let mut state = locked(&self.state);
        match path.filter(|_| state.mail.paths.len() < MAX_PATHS) {
            Some(path) => drop(state.mail.paths.insert(path)),
            None => state.mail.has_overflowed = true,
        }
        let (now, before) = (Instant::now(), state.times);
        state.times = Some((before.map_or(now, |(first, _)| first), now));
        if before.is_none() {
            self.changed.notify_all();
        }
    }

    /// Notes a request from a process that is waiting, which ends the current batch at once.
    pub fn add_request(&self, request: PathBuf) {
        locked(&self.state).mail.requests.push(request);
        self.changed.notify_all();
    }

    /// Closes the inbox, and wakes the thread that is waiting in [`Inbox::take`].
    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.changed.notify_all();
    }

    /// Waits for a request, a pause after some events, or the deadline, and returns the batch.
    /// Returns `None` once the inbox is closed.
    pub fn take(&self, deadline: Instant) -> Option<EventBatch> {
        let mut state = locked(&self.state);
        while !state.is_closed {
            let lull = state.times.map(|(first, last)| (last + QUIET).min(first + MAX_WAIT));
            let left = lull.unwrap_or(deadline).saturating_duration_since(Instant::now());
            if left.is_zero() || !state.mail.requests.is_empty() {
                state.times = None;
                return Some(std::mem::take(&mut state.mail));
            }
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_paths_become_a_look_at_everything() {
        let inbox = Inbox::default();
        (0..MAX_PATHS * 2).for_each(|number| inbox.add(Some(number.to_string().into())));
        let mail = inbox.take(Instant::now()).unwrap();
        assert!(mail.has_overflowed && mail.paths.len() == MAX_PATHS);
    }
}
