//! Reads one revision from SQLite. A snapshot is an open read transaction.

use std::ops::Range;

use parking_lot::Mutex;
use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use rusqlite::{Params, Row};

use super::pool::PooledConnection;
use super::{FileKeys, PART_BITS, Part, codec, read_head};
use crate::record::{FileEntry, FileVersion, Key, Mention, Ordinal};
use crate::store::contents::hash;
use crate::store::{Answers, Documents, Head, Result, Snapshot, damaged};

/// One revision of an SQLite store.
pub struct SqliteSnapshot {
    connection: Mutex<PooledConnection>,
    head: Head,
}

impl SqliteSnapshot {
    /// Starts a read transaction on the newest revision.
    pub fn begin(connection: PooledConnection) -> Result<SqliteSnapshot> {
        connection.execute_batch("BEGIN")?;
        Ok(SqliteSnapshot { head: read_head(&connection)?, connection: Mutex::new(connection) })
    }

    /// Runs a query, and returns each row as a tuple.
    fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        let connection = self.connection.lock();
        let mut statement = connection.prepare_cached(sql)?;
        statement.query_and_then(params, |row| Ok(T::try_from(row)?))?.collect()
    }

    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(sql, params)?.into_iter().map(|(value,)| value).collect())
    }

    fn entries(&self, sql: &str, params: impl Params) -> Result<Vec<FileEntry>> {
        let blobs: Vec<Vec<u8>> = self.column(sql, params)?;
        blobs.iter().map(|blob| bson::deserialize_from_slice(blob).map_err(damaged)).collect()
    }

    /// Returns the parts from `first` to `last`, which are decompressed outside the lock.
    fn parts(&self, version: FileVersion, first: Part, last: Part) -> Result<Vec<Vec<u8>>> {
        let sql = "SELECT data FROM files JOIN parts
            ON parts.id BETWEEN (files.id << ?1) + ?2 AND (files.id << ?1) + ?3
            WHERE version = ?4 ORDER BY parts.id";
        let blobs: Vec<Vec<u8>> =
            self.column(sql, (PART_BITS, first.number(), last.number(), version.0))?;
        blobs.iter().map(|blob| codec::decompress(blob)).collect()
    }
}

impl Snapshot for SqliteSnapshot {
    fn head(&self) -> Head {
        self.head
    }

    fn versions(&self) -> Result<Vec<(String, FileVersion)>> {
        self.rows("SELECT path, version FROM files ORDER BY path", [])
    }

    fn files(&self) -> Result<Vec<FileEntry>> {
        self.entries("SELECT entry FROM files ORDER BY path", [])
    }

    fn totals(&self) -> Result<(usize, u64)> {
        let sql =
            "SELECT count(*) FILTER (WHERE NOT is_folder), coalesce(sum(records), 0) FROM files";
        let (files, records): (u32, i64) = self.rows(sql, [])?.pop().unwrap_or_default();
        Ok((files as usize, records as u64))
    }

    fn flawed_files(&self) -> Result<Vec<FileEntry>> {
        self.entries("SELECT entry FROM files WHERE flawed ORDER BY path", [])
    }

    fn stale_files(&self) -> Result<Vec<FileEntry>> {
        self.entries("SELECT entry FROM files WHERE stale ORDER BY path", [])
    }

    fn file_at(&self, path: &str) -> Result<Option<FileEntry>> {
        Ok(self.entries("SELECT entry FROM files WHERE path = ?", [path])?.pop())
    }

    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>> {
        Ok(self.entries("SELECT entry FROM files WHERE version = ?", [version.0])?.pop())
    }

    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let mut documents = Documents::default();
        if !pages.is_empty() {
            let parts = self.parts(version, Part::Page(pages.start), Part::Page(pages.end - 1))?;
            parts.iter().try_for_each(|page| documents.append(page))?;
        }
        Ok(documents)
    }

    fn source(&self, version: FileVersion) -> Result<String> {
        String::from_utf8(
            self.parts(version, Part::Source, Part::Source)?.pop().unwrap_or_default(),
        )
        .map_err(damaged)
    }

    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>> {
        self.parts(version, Part::Mentions, Part::Mentions)?
            .pop()
            .map_or(Ok(Vec::new()), |bytes| codec::unpack(&bytes))
    }

    fn answers(&self, version: FileVersion) -> Result<Answers> {
        let sql = "SELECT files.id, data FROM files JOIN parts ON parts.id = (files.id << ?) + ?
            WHERE version = ?";
        let keys: Vec<(i64, Vec<u8>)> =
            self.rows(sql, (PART_BITS, Part::Keys.number(), version.0))?;
        let mut answers = Answers::new();
        for (file, blob) in keys {
            for key in codec::unpack::<FileKeys>(&blob)?.0 {
                for ordinals in self.column::<Vec<u8>>(
                    "SELECT ordinals FROM answers WHERE key = ? AND file = ?",
                    (key, file),
                )? {
                    answers.push((key, codec::unpack(&ordinals)?));
                }
            }
        }
        Ok(answers)
    }

    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>> {
        let sql = "SELECT version, ordinals FROM answers JOIN files ON id = file
            WHERE key = ? ORDER BY path";
        let mut found = Vec::new();
        for (version, ordinals) in self.rows::<(FileVersion, Vec<u8>)>(sql, [hash(key)])? {
            let ordinals: Vec<Ordinal> = codec::unpack(&ordinals)?;
            found.extend(ordinals.into_iter().map(|ordinal| (version, ordinal)));
        }
        Ok(found)
    }

    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>> {
        let sql = "SELECT version FROM asks JOIN files ON id = file WHERE key = ? ORDER BY path";
        self.column(sql, [hash(key)])
    }

    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)> {
        let sql = "SELECT (SELECT count(*) FROM asks WHERE key = ?1),
            (SELECT count(*) FROM answers WHERE key = ?2)";
        Ok(self.rows(sql, [hash(mentioned), hash(answered)])?.pop().unwrap_or_default())
    }
}

impl FromSql for FileVersion {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(FileVersion)
    }
}
