//! Receives file system events, and lets the processes that share an index talk to the process that
//! watches it.
//!
//! An event only means "look at this path again". Nothing here reads a project's files or knows
//! about records.

mod channel;
mod inbox;
mod watches;

pub use channel::{Mode, Reply, WatcherChannel, WatcherStatus};
pub use inbox::{EventBatch, Inbox};
pub use watches::{ARE_EVENTS_IN_ORDER, Watches};

/// Locks a mutex even if it is poisoned. Use this only for state that a panic cannot leave half
/// changed.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
