//! Renews a lease for as long as its holder lives.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// Its thread ends after this is dropped.
pub struct Heartbeat {
    _alive: Sender<()>,
}

impl Heartbeat {
    /// Two beats can be missed before the lease runs out.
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
