//! A snapshot is an open read transaction.

use std::ops::Range;

use parking_lot::Mutex;
use rusqlite::types::FromSql;
use rusqlite::{Params, Row};

use super::pool::Lent;
use super::{FileKeys, PART_BITS, Part, codec, read_head};
use crate::record::{FileEntry, FileVersion, Key, Mention, Ordinal};
use crate::store::contents::hash;
use crate::store::{Answers, Documents, Head, Result, Snapshot, damaged};

pub struct SqliteSnapshot {
    connection: Mutex<Lent>,
    head: Head,
}

impl SqliteSnapshot {
    pub fn begin(connection: Lent) -> Result<SqliteSnapshot> {
        connection.execute_batch("BEGIN")?;
        Ok(SqliteSnapshot { head: read_head(&connection)?, connection: Mutex::new(connection) })
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let connection = self.connection.lock();
        let rows = connection
            .prepare_cached(sql)?
            .query_map(params, read)?
            .collect::<rusqlite::Result<_>>()?;
        Ok(rows)
    }

    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    fn entries(&self, sql: &str, params: impl Params) -> Result<Vec<FileEntry>> {
        let blobs: Vec<Vec<u8>> = self.column(sql, params)?;
        blobs.iter().map(|blob| bson::deserialize_from_slice(blob).map_err(damaged)).collect()
    }

    /// The parts from `first` to `last`, unpacked outside the lock.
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
        self.rows("SELECT path, version FROM files ORDER BY path", [], |row| {
            Ok((row.get(0)?, FileVersion(row.get(1)?)))
        })
    }

    fn files(&self) -> Result<Vec<FileEntry>> {
        self.entries("SELECT entry FROM files ORDER BY path", [])
    }

    fn totals(&self) -> Result<(usize, u64)> {
        let sql =
            "SELECT count(*) FILTER (WHERE NOT is_folder), coalesce(sum(records), 0) FROM files";
        let totals =
            |row: &Row<'_>| Ok((row.get::<_, i64>(0)? as usize, row.get::<_, i64>(1)? as u64));
        Ok(self.rows(sql, [], totals)?.pop().unwrap_or_default())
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
        let keys = self.rows(sql, (PART_BITS, Part::Keys.number(), version.0), |row| {
            Ok((row.get::<_, i64>(0)?, row.get::<_, Vec<u8>>(1)?))
        })?;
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
        for (version, ordinals) in
            self.rows(sql, [hash(key)], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?)))?
        {
            found.extend(
                codec::unpack::<Vec<Ordinal>>(&ordinals)?
                    .into_iter()
                    .map(|ordinal| (FileVersion(version), ordinal)),
            );
        }
        Ok(found)
    }

    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>> {
        let sql = "SELECT version FROM asks JOIN files ON id = file WHERE key = ? ORDER BY path";
        self.rows(sql, [hash(key)], |row| row.get(0).map(FileVersion))
    }

    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)> {
        let sql = "SELECT (SELECT count(*) FROM asks WHERE key = ?1),
            (SELECT count(*) FROM answers WHERE key = ?2)";
        Ok(self
            .rows(sql, [hash(mentioned), hash(answered)], |row| Ok((row.get(0)?, row.get(1)?)))?
            .pop()
            .unwrap_or_default())
    }
}
