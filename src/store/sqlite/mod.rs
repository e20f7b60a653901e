//! The embedded store: one SQLite file in WAL mode, which any number of processes can read while
//! one writes.
//!
//! Records are compressed a page at a time, because ids and field names repeat a lot. Fetching one
//! record still takes only one read.

mod codec;
mod pool;
mod read;
mod side;
mod vectors;
mod write;

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::{Head, Result, Snapshot, Store, StoreError, Writer};
use pool::Pool;

pub use side::SideFile;
pub use vectors::SqliteVectors;

/// The version of the tables below. They hold only what can be rebuilt.
const FORMAT: i64 = 1;

const SCHEMA: &str = "
    CREATE TABLE head (store INTEGER NOT NULL, revision INTEGER NOT NULL);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, version INTEGER NOT NULL UNIQUE,
        is_folder INTEGER NOT NULL, records INTEGER NOT NULL,
        flawed INTEGER NOT NULL, stale INTEGER NOT NULL DEFAULT 0, entry BLOB NOT NULL
    );
    CREATE UNIQUE INDEX files_by_path ON files (path, version);
    CREATE INDEX flawed_files ON files (path) WHERE flawed;
    CREATE INDEX stale_files ON files (path) WHERE stale;
    -- The id is the file's id, shifted, plus the number of a page of records or of another part.
    CREATE TABLE parts (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE answers (
        key INTEGER, file INTEGER, ordinals BLOB NOT NULL, PRIMARY KEY (key, file)
    ) WITHOUT ROWID;
    CREATE TABLE asks (key INTEGER, file INTEGER, PRIMARY KEY (key, file)) WITHOUT ROWID;
";

const PART_BITS: u32 = 24;

/// The hashes of the keys that one file has, and of the keys that it mentions.
type FileKeys = (Vec<i64>, Vec<i64>);

#[derive(Clone, Copy)]
enum Part {
    Source,
    Mentions,
    /// The file's hashes in `answers` and `asks`, which are needed to remove the file again.
    Keys,
    Page(u32),
}

/// The records of one project in an SQLite file.
#[derive(Clone)]
pub struct SqliteStore(Arc<Pool>);

impl SqliteStore {
    /// Opens the file, making it if there is none.
    pub fn open(path: &Path) -> Result<SqliteStore> {
        let mut connection = connect(path)?;
        let format = |connection: &Connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))
        };
        if format(&connection)? == 0 {
            connection.execute_batch("PRAGMA page_size = 8192")?;
            enter_wal_mode(&connection)?;
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if format(&transaction)? == 0 {
                transaction.execute_batch(SCHEMA)?;
                transaction.execute(
                    "INSERT INTO head VALUES (?, 0)",
                    [RandomState::new().hash_one(path) as i64],
                )?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
            }
            transaction.commit()?;
        }
        match format(&connection)? {
            found if found > FORMAT => Err(StoreError::TooNew { found, known: FORMAT }),
            _ => Ok(SqliteStore(Pool::new(path, connection))),
        }
    }

    /// Whether the file at the store's path is still the one that was opened, so that this handle
    /// may be reused.
    pub fn is_current(&self) -> bool {
        self.0.is_current()
    }

    /// Deletes the store at `path`, so that it can be built again.
    pub fn discard(path: &Path) -> std::io::Result<()> {
        for ending in ["-wal", "-shm", ""] {
            let mut name = path.as_os_str().to_owned();
            name.push(ending);
            match std::fs::remove_file(name) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Store for SqliteStore {
    fn snapshot(&self) -> Result<Box<dyn Snapshot>> {
        Ok(Box::new(read::SqliteSnapshot::begin(self.0.get()?)?))
    }

    fn writer(&self, base: Head) -> Result<Box<dyn Writer>> {
        Ok(Box::new(write::SqliteWriter::begin(connect(&self.0.path)?, base)?))
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    Ok(connection)
}

/// Switches a file to WAL mode. SQLite's busy timeout does not apply to that, so this retries for
/// two processes that start together.
pub(super) fn enter_wal_mode(connection: &Connection) -> rusqlite::Result<()> {
    let mut tries_left = 200;
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && tries_left > 0 =>
            {
                tries_left -= 1
            }
            outcome => return outcome,
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn read_head(connection: &Connection) -> Result<Head> {
    let head = |row: &rusqlite::Row<'_>| {
        Ok(Head { store: row.get(0)?, revision: row.get::<_, i64>(1)? as u64 })
    };
    Ok(connection.query_row("SELECT store, revision FROM head", [], head)?)
}

impl Part {
    fn number(self) -> i64 {
        match self {
            Part::Source => 0,
            Part::Mentions => 1,
            Part::Keys => 2,
            Part::Page(page) => (3 + i64::from(page)).min((1 << PART_BITS) - 1),
        }
    }

    fn id(self, file: i64) -> i64 {
        (file << PART_BITS) + self.number()
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> StoreError {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => StoreError::Full,
            // The statements are fixed, so one that does not fit the tables means that the tables
            // are wrong.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => StoreError::Damaged(error.to_string()),
            Some(_) => StoreError::Unavailable(error.to_string()),
        }
    }
}
