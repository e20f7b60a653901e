//! An SQLite file apart from the store, for data that can be rebuilt. Its writers never block the
//! store's writers.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Result, TransactionBehavior};

use super::{SqliteStore, connect, enter_wal_mode};

/// An SQLite file that is opened on first use, and replaced if it is damaged.
pub struct SideFile {
    /// Where the file is.
    pub path: PathBuf,
    schema: &'static str,
    connection: Mutex<Option<Connection>>,
}

impl SideFile {
    /// The file is made on first use. `schema` is run on every opening, so it has to say
    /// `IF NOT EXISTS`.
    pub fn new(path: &Path, schema: &'static str) -> SideFile {
        SideFile { path: path.to_owned(), schema, connection: Mutex::default() }
    }

    /// Whether the file has been made.
    pub fn exists(&self) -> bool {
        self.connection.lock().is_some() || self.path.exists()
    }

    /// Runs `work` in a read transaction.
    pub fn read<T>(&self, work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        self.run(TransactionBehavior::Deferred, work)
    }

    /// Runs `work` in a write transaction, which is committed if the work succeeds.
    pub fn write(&self, work: impl FnMut(&Connection) -> Result<()>) -> Result<()> {
        self.run(TransactionBehavior::Immediate, work)
    }

    /// If the file turns out to be damaged, it is deleted and the work is done once more.
    fn run<T>(
        &self,
        behavior: TransactionBehavior,
        mut work: impl FnMut(&Connection) -> Result<T>,
    ) -> Result<T> {
        let mut slot = self.connection.lock();
        let mut attempt = |slot: &mut Option<Connection>| -> Result<T> {
            let connection = slot.take().map_or_else(|| self.open(), Ok)?;
            let transaction = slot.insert(connection).transaction_with_behavior(behavior)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        };
        match attempt(&mut slot) {
            Err(error)
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                ) =>
            {
                *slot = None;
                SqliteStore::discard(&self.path).map_err(|_| error)?;
                attempt(&mut slot)
            }
            outcome => outcome,
        }
    }

    fn open(&self) -> Result<Connection> {
        let connection = connect(&self.path)?;
        connection.execute_batch("PRAGMA page_size = 8192")?;
        enter_wal_mode(&connection)?;
        connection
            .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000")?;
        connection.execute_batch(self.schema)?;
        Ok(connection)
    }
}
