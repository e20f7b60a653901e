//! Gathers events until it is time to look.

use std::path::PathBuf;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::locked;

/// Past this many paths, one look at everything is the cheaper.
const MAX_PATHS: usize = 4096;
/// A save is several events in a row.
const QUIET: Duration = Duration::from_millis(20);
/// A file that is written without a pause must not hold up the others.
const MAX_WAIT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    mail: Mail,
    /// When the first and the last path came.
    times: Option<(Instant, Instant)>,
    is_closed: bool,
}

#[derive(Default)]
pub struct Mail {
    pub paths: FxHashSet<PathBuf>,
    /// Events were lost, so anything may have changed.
    pub has_overflowed: bool,
    pub requests: Vec<PathBuf>,
}

impl Inbox {
    /// `None` stands for any path.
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

    pub fn add_request(&self, request: PathBuf) {
        locked(&self.state).mail.requests.push(request);
        self.changed.notify_all();
    }

    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.changed.notify_all();
    }

    /// Waits for a request, a lull after some events, or the deadline. `None` once it is closed.
    pub fn take(&self, deadline: Instant) -> Option<Mail> {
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
