//! Limits how many requests of one client are under way, and pauses or stops them together.

use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::LlmError;

/// The queue that every request of a client passes through.
pub struct RequestLimiter {
    max: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    in_flight: usize,
    /// Whether the server has answered yet. Until it has, one request at a time finds out what the
    /// server accepts.
    has_answered: bool,
    paused_until: Option<Instant>,
    closed: Option<LlmError>,
}

/// The right to have one request under way.
pub struct Permit<'a>(&'a RequestLimiter);

impl RequestLimiter {
    /// Allows up to `max` requests at once.
    pub fn new(max: usize) -> RequestLimiter {
        RequestLimiter { max, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Blocks until there is room for one more request.
    pub fn acquire(&self) -> Permit<'_> {
        let is_full =
            |state: &mut State| state.in_flight >= if state.has_answered { self.max } else { 1 };
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, is_full);
        state.in_flight += 1;
        Permit(self)
    }

    /// Whether the server has answered a request.
    pub fn has_answered(&self) -> bool {
        self.state.lock().has_answered
    }

    /// Records that the server has answered, which allows concurrent requests.
    pub fn mark_answered(&self) {
        self.change(|state| state.has_answered = true);
    }

    /// Pauses all requests until `time`. A rate limit applies to the account, not to one request.
    pub fn pause_until(&self, time: Instant) {
        self.change(|state| state.paused_until = state.paused_until.max(Some(time)));
    }

    /// Makes all waiting and later requests fail with `error`.
    pub fn close(&self, error: &LlmError) {
        self.change(|state| state.closed = state.closed.take().or_else(|| Some(error.clone())));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }
}

impl Permit<'_> {
    /// Waits for any pause to end. Fails once the limiter is closed.
    pub fn wait_for_turn(&self) -> Result<(), LlmError> {
        let mut state = self.0.state.lock();
        loop {
            if let Some(error) = &state.closed {
                return Err(error.clone());
            }
            let Some(time) = state.paused_until.filter(|time| *time > Instant::now()) else {
                return Ok(());
            };
            self.0.changed.wait_until(&mut state, time);
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.in_flight -= 1);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_hold_keeps_every_request_back_and_a_shorter_one_does_not_end_it() {
        let limiter = RequestLimiter::new(2);
        limiter.mark_answered();
        let (_refused, other) = (limiter.acquire(), limiter.acquire());
        let until = Instant::now() + Duration::from_millis(20);
        limiter.pause_until(until);
        limiter.pause_until(Instant::now());
        other.wait_for_turn().unwrap();
        assert!(Instant::now() >= until);
    }

    #[test]
    fn closing_ends_a_hold_with_the_error() {
        let limiter = RequestLimiter::new(1);
        limiter.pause_until(Instant::now() + Duration::from_secs(3600));
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| limiter.acquire().wait_for_turn());
            limiter.close(&LlmError::Unavailable("no credit".into()));
            assert_eq!(waiting.join().unwrap().unwrap_err().to_string(), "no credit");
        });
    }
}
