//! The embedded back end: one SQLite file in WAL mode, which any number of processes may read and
//! write.

use std::path::Path;
use std::time::Duration;

use bson::{RawDocumentBuf, doc};
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};

use super::{Change, FORMAT, Kept, KeptError, Result};
use crate::store::sqlite;

const SCHEMA: &str = "CREATE TABLE documents (
    collection TEXT NOT NULL, id TEXT NOT NULL, document BLOB NOT NULL, PRIMARY KEY (collection, id)
) WITHOUT ROWID";

/// Kept data in an SQLite file.
pub struct SqliteKept(Mutex<Connection>);

impl SqliteKept {
    /// Opens the file, or returns `None` if nothing has been kept yet. No file is made.
    pub fn open(path: &Path) -> Result<Option<SqliteKept>> {
        if !path.exists() {
            return Ok(None);
        }
        let connection = connect(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
        Ok((format_of(&connection)? > 0).then(|| SqliteKept(Mutex::new(connection))))
    }

    /// Opens the file, making it if there is none.
    pub fn create(path: &Path) -> Result<SqliteKept> {
        let connection = connect(path, OpenFlags::default())?;
        if format_of(&connection)? == 0 {
            sqlite::enter_wal_mode(&connection)?;
        }
        SqliteKept::with_tables(connection)
    }

    /// Writes a whole and consistent copy of a file that others may be using.
    pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
        connect(from, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?
            .execute("VACUUM INTO ?", [to.to_string_lossy()])?;
        Ok(sqlite::enter_wal_mode(&connect(to, OpenFlags::default())?)?)
    }

    /// Returns an empty store that is gone when it is dropped.
    pub fn in_memory() -> Result<SqliteKept> {
        SqliteKept::with_tables(Connection::open_in_memory()?)
    }

    fn with_tables(mut connection: Connection) -> Result<SqliteKept> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if format_of(&transaction)? == 0 {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
        Ok(SqliteKept(Mutex::new(connection)))
    }
}

impl Kept for SqliteKept {
    fn get(&self, collection: &str, ids: &[&str]) -> Result<Vec<Option<RawDocumentBuf>>> {
        let mut connection = self.0.lock();
        // The transaction only serves to lock the file once, and not for each id.
        let transaction = connection.transaction()?;
        ids.iter().map(|id| get(&transaction, collection, id)).collect()
    }

    fn list(&self, collection: &str, id_prefix: &str) -> Result<Vec<RawDocumentBuf>> {
        // No UTF-8 holds the byte FF, so it sorts after every text with the prefix.
        let sql = "SELECT document FROM documents \
                   WHERE collection = ?1 AND id >= ?2 AND id < ?2 || x'FF' ORDER BY id";
        let connection = self.0.lock();
        let mut statement = connection.prepare_cached(sql)?;
        let blobs = statement.query_map([collection, id_prefix], |row| row.get::<_, Vec<u8>>(0))?;
        blobs.map(|blob| Ok(RawDocumentBuf::from_bytes(blob?)?)).collect()
    }

    fn write(&self, changes: &[Change]) -> Result<()> {
        let mut connection = self.0.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for change in changes {
            match change {
                Change::Put { collection, document } => put(&transaction, collection, document)?,
                Change::Remove { collection, id } => {
                    let sql = "DELETE FROM documents WHERE collection = ? AND id = ?";
                    transaction.prepare_cached(sql)?.execute((collection, id))?;
                }
                Change::Add { collection, id, amounts } => {
                    let mut sums = match get(&transaction, collection, id)? {
                        Some(document) => bson::deserialize_from_slice(document.as_bytes())?,
                        None => doc! { "_id": id },
                    };
                    for (name, amount) in amounts {
                        sums.insert(*name, sums.get_i64(name).unwrap_or(0).saturating_add(*amount));
                    }
                    put(&transaction, collection, &bson::serialize_to_raw_document_buf(&sums)?)?;
                }
            }
        }
        Ok(transaction.commit()?)
    }
}

fn get(connection: &Connection, collection: &str, id: &str) -> Result<Option<RawDocumentBuf>> {
    let mut statement = connection
        .prepare_cached("SELECT document FROM documents WHERE collection = ? AND id = ?")?;
    let blob = statement.query_row([collection, id], |row| row.get::<_, Vec<u8>>(0)).optional()?;
    Ok(blob.map(RawDocumentBuf::from_bytes).transpose()?)
}

fn put(connection: &Connection, collection: &str, document: &RawDocumentBuf) -> Result<()> {
    let mut statement =
        connection.prepare_cached("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)")?;
    statement.execute((collection, document.get_str("_id")?, document.as_bytes()))?;
    Ok(())
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    // In WAL mode, this setting loses nothing when a process dies, and at worst the last writes
    // when the power fails.
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    // What was forgotten or masked must not linger in free pages.
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

/// Returns the file's format, which is 0 for a file that has no tables yet.
fn format_of(connection: &Connection) -> Result<i64> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        found if found > FORMAT => Err(KeptError::TooNew { found }),
        found => Ok(found),
    }
}

impl From<rusqlite::Error> for KeptError {
    fn from(error: rusqlite::Error) -> KeptError {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => KeptError::Damaged(error.to_string()),
            Some(_) => KeptError::Unavailable(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use bson::rawdoc;

    use super::*;

    #[test]
    fn writers_that_start_together_lose_no_sum() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.sqlite");
        assert!(SqliteKept::open(&path).unwrap().is_none() && !path.exists());
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let kept = SqliteKept::create(&path).unwrap();
                    let add = || {
                        [Change::Add { collection: "c", id: "sum".into(), amounts: vec![("n", 2)] }]
                    };
                    (0..25).for_each(|_| kept.write(&add()).unwrap());
                });
            }
        });
        let kept = SqliteKept::open(&path).unwrap().unwrap();
        assert_eq!(kept.list("c", "").unwrap(), [rawdoc! { "_id": "sum", "n": 200_i64 }]);
    }
}
