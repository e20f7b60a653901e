//! Renews a lease for as long as its holder lives.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// A thread that renews a lease, and ends after this value is dropped.
pub struct Heartbeat {
    _alive: Sender<()>,
}

impl Heartbeat {
    /// Calls `renew` four times in each `lease`, so that two calls can be missed before the lease
    /// expires.
    pub fn start(lease: Duration, renew: impl Fn() + Send + 'static) -> Heartbeat {
        let (alive, stop) = mpsc::channel();
        std::thread::spawn(move || {
            while stop.recv_timeout(lease / 4) == Err(RecvTimeoutError::Timeout) {
                renew();
            }
        });
        Heartbeat { _alive: alive }
    }
}
