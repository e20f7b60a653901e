//! Keeps a few connections open between snapshots, since a new one starts with no schema and no
//! pages.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::connect;

const MAX_IDLE: usize = 4;

/// The idle connections to one file.
pub struct Pool {
    pub path: PathBuf,
    file: Option<(u64, u64)>,
    idle: Mutex<Vec<Connection>>,
}

/// A connection that returns to its pool when it is dropped.
pub struct PooledConnection {
    connection: Option<Connection>,
    pool: Arc<Pool>,
}

impl Pool {
    /// Starts a pool with one open connection.
    pub fn new(path: &Path, first: Connection) -> Arc<Pool> {
        let pool =
            Arc::new(Pool { path: path.to_owned(), file: identity(path), idle: Mutex::default() });
        drop(PooledConnection { connection: Some(first), pool: Arc::clone(&pool) });
        pool
    }

    /// Returns false once the file has been deleted or replaced.
    pub fn is_current(&self) -> bool {
        self.file.is_some() && self.file == identity(&self.path)
    }

    /// Returns an idle connection, or opens a new one.
    pub fn get(self: &Arc<Pool>) -> rusqlite::Result<PooledConnection> {
        let idle = self.idle.lock().pop().filter(|_| self.is_current());
        Ok(PooledConnection {
            connection: Some(idle.map_or_else(|| connect(&self.path), Ok)?),
            pool: Arc::clone(self),
        })
    }
}

impl Deref for PooledConnection {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for PooledConnection {
    fn drop(&mut self) {
        let is_clean = self.is_autocommit() || self.execute_batch("ROLLBACK").is_ok();
        let mut idle = self.pool.idle.lock();
        if is_clean && self.pool.file.is_some() && idle.len() < MAX_IDLE {
            idle.extend(self.connection.take());
        }
    }
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}

/// On other systems no connection is kept idle, since an open file could not be deleted.
#[cfg(not(unix))]
fn identity(_path: &Path) -> Option<(u64, u64)> {
    None
}
