//! An SQLite file beside the store, for data that can be made again. Its writers never hold up the store's.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode};

use super::{SqliteStore, connect, enter_wal_mode};

pub struct SideFile {
    path: PathBuf,
    schema: &'static str,
    connection: Option<Connection>,
}

impl SideFile {
    /// The file is made on first use. `schema` is run on every opening, so it has to say `IF NOT EXISTS`.
    pub fn new(path: &Path, schema: &'static str) -> SideFile {
        SideFile { path: path.to_owned(), schema, connection: None }
    }

    pub fn exists(&self) -> bool {
        self.connection.is_some() || self.path.exists()
    }

    /// Where the file turns out to be damaged, it is begun anew and the work is done once more.
    pub fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut Connection) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        match self.connection().and_then(&mut work) {
            Err(error)
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                ) =>
            {
                self.connection = None;
                SqliteStore::discard(&self.path).map_err(|_| error)?;
                self.connection().and_then(work)
            }
            outcome => outcome,
        }
    }

    fn connection(&mut self) -> rusqlite::Result<&mut Connection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let connection = connect(&self.path)?;
                enter_wal_mode(&connection)?;
                connection.execute_batch(
                    "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000",
                )?;
                connection.execute_batch(self.schema)?;
                connection
            }
        };
        Ok(self.connection.insert(connection))
    }
}
