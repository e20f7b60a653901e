//! Hears of changes on disk, and lets the processes that share an index talk to the one that watches it.
//!
//! An event only means "look at this path again". Nothing here reads a project's files or knows a record.

mod channel;
mod inbox;
mod watches;

pub use channel::{Mode, Reply, WatcherChannel, WatcherStatus};
pub use inbox::{Inbox, Mail};
pub use watches::Watches;

/// No state here is left half changed by a panic.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
