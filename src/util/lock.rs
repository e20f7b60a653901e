//! File locks, which let one process write at a time.
//!
//! The system releases a lock when its holder dies, so no stale lock is ever left behind.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// An exclusive lock on a file, which is held until this value is dropped.
pub struct Lock {
    _held: File,
}

impl Lock {
    /// Takes the lock. Returns `None` if another process still holds it after `timeout`.
    pub fn try_for(path: &Path, timeout: Duration) -> io::Result<Option<Lock>> {
        let file = open(path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lock { _held: file })),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if started.elapsed() >= timeout => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    /// Takes the lock, however long another process holds it.
    pub fn wait(path: &Path) -> io::Result<Lock> {
        let file = open(path)?;
        file.lock()?;
        Ok(Lock { _held: file })
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).write(true).open(path)
}
