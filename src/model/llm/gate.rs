//! The queue that all requests of one client pass through.

use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::LlmError;

pub struct Gate {
    most: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    inside: usize,
    /// Until a server has answered once, one request at a time finds out what it takes.
    is_proven: bool,
    held_until: Option<Instant>,
    closed: Option<LlmError>,
}

/// The right to have one request under way.
pub struct Pass<'a>(&'a Gate);

impl Gate {
    pub fn new(most: usize) -> Gate {
        Gate { most, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn enter(&self) -> Pass<'_> {
        let is_full =
            |state: &mut State| state.inside >= if state.is_proven { self.most } else { 1 };
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, is_full);
        state.inside += 1;
        Pass(self)
    }

    pub fn is_proven(&self) -> bool {
        self.state.lock().is_proven
    }

    pub fn prove(&self) {
        self.change(|state| state.is_proven = true);
    }

    /// A limit is on the account, not on one request, so every request waits.
    pub fn hold_until(&self, time: Instant) {
        self.change(|state| state.held_until = state.held_until.max(Some(time)));
    }

    pub fn close(&self, error: &LlmError) {
        self.change(|state| state.closed = state.closed.take().or_else(|| Some(error.clone())));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }
}

impl Pass<'_> {
    /// Waits out any hold. Fails once the gate is closed.
    pub fn wait_for_turn(&self) -> Result<(), LlmError> {
        let mut state = self.0.state.lock();
        loop {
            if let Some(error) = &state.closed {
                return Err(error.clone());
            }
            let Some(time) = state.held_until.filter(|time| *time > Instant::now()) else {
                return Ok(());
            };
            self.0.changed.wait_until(&mut state, time);
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.inside -= 1);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_hold_keeps_every_request_back_and_a_shorter_one_does_not_end_it() {
        let gate = Gate::new(2);
        gate.prove();
        let (_refused, other) = (gate.enter(), gate.enter());
        let until = Instant::now() + Duration::from_millis(20);
        gate.hold_until(until);
        gate.hold_until(Instant::now());
        other.wait_for_turn().unwrap();
        assert!(Instant::now() >= until);
    }

    #[test]
    fn closing_ends_a_hold_with_the_error() {
        let gate = Gate::new(1);
        gate.hold_until(Instant::now() + Duration::from_secs(3600));
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| gate.enter().wait_for_turn());
            gate.close(&LlmError::Unavailable("no credit".into()));
            assert_eq!(waiting.join().unwrap().unwrap_err().to_string(), "no credit");
        });
    }
}
