//! Writes a revision to SQLite as one transaction. Callers' threads do the encoding, and hold the
//! lock only to insert.

use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, ToSql, params_from_iter};

use super::{FileKeys, Part, codec, read_head};
use crate::record::FileEntry;
use crate::store::{
    Contents, Documents, Head, PAGE_RECORDS, Result, StoreError, Writer, unwritable,
};

/// Keys are inserted in sorted batches of about this many, because scattered inserts touch a page
/// each.
const KEY_BATCH: usize = 500_000;
const ROWS_PER_INSERT: usize = 64;

/// A file with more pages than this has them encoded on all cores.
const MANY_PAGES: usize = 256;

/// A revision that is being written to SQLite.
pub struct SqliteWriter {
    state: Mutex<State>,
    base: Head,
}

struct State {
    connection: Connection,
    answers: Vec<(i64, i64, Vec<u8>)>,
    asks: Vec<(i64, i64)>,
}

impl SqliteWriter {
    /// Starts a write transaction, and fails if `base` is no longer the newest revision.
    pub fn begin(connection: Connection, base: Head) -> Result<SqliteWriter> {
        // Text that was removed from a file, or may no longer be stored, must not linger in free
        // pages.
        connection.pragma_update(None, "secure_delete", true)?;
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;
             PRAGMA journal_size_limit = 4000000; BEGIN IMMEDIATE",
        )?;
        if read_head(&connection)? != base {
            return Err(StoreError::Conflict);
        }
        Ok(SqliteWriter {
            state: Mutex::new(State { connection, answers: Vec::new(), asks: Vec::new() }),
            base,
        })
    }

    fn state(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.state.lock();
        // After some errors SQLite rolls back by itself, and later statements would then stand
        // alone.
        if state.connection.is_autocommit() {
            Err(StoreError::Unavailable("an earlier write failed".into()))
        } else {
            Ok(state)
        }
    }
}

impl Writer for SqliteWriter {
    fn put_contents(&self, entry: &FileEntry, contents: &Contents<'_>) -> Result<()> {
        let answers =
            contents.answers.iter().map(|(hash, ordinals)| Ok((*hash, codec::pack(ordinals)?)));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        let keys: FileKeys = (answers.iter().map(|(hash, _)| *hash).collect(), contents.asks());
        let parts = encode_parts(contents, &keys)?;
        let entry_bytes = bson::serialize_to_vec(entry).map_err(unwritable)?;

        let mut state = self.state()?;
        state.remove(&entry.path)?;
        let insert_file = "INSERT INTO files
            (path, version, is_folder, records, flawed, stale, entry) VALUES (?, ?, ?, ?, ?, ?, ?)";
        let file = state.connection.prepare_cached(insert_file)?.insert((
            &entry.path,
            entry.version.0,
            entry.is_folder(),
            entry.record_count(),
            entry.is_flawed(),
            entry.stale.is_some(),
            entry_bytes,
        ))?;
        for (part, data) in parts {
            state
                .connection
                .prepare_cached("INSERT INTO parts VALUES (?, ?)")?
                .execute((part.id(file), data))?;
        }
        state.answers.extend(answers.into_iter().map(|(hash, ordinals)| (hash, file, ordinals)));
        state.asks.extend(keys.1.into_iter().map(|hash| (hash, file)));
        if state.answers.len() + state.asks.len() > KEY_BATCH { state.flush_keys() } else { Ok(()) }
    }

    fn amend(&self, entry: &FileEntry) -> Result<()> {
        let bytes = bson::serialize_to_vec(entry).map_err(unwritable)?;
        let update = "UPDATE files SET flawed = ?, stale = ?, entry = ? WHERE version = ?";
        Ok(self
            .state()?
            .connection
            .execute(update, (entry.is_flawed(), entry.stale.is_some(), bytes, entry.version.0))
            .map(drop)?)
    }

    fn remove(&self, path: &str) -> Result<()> {
        self.state()?.remove(path)
    }

    fn publish(self: Box<Self>) -> Result<Head> {
        let mut state = self.state()?;
        state.flush_keys()?;
        state.connection.execute_batch("UPDATE head SET revision = revision + 1; COMMIT")?;
        Ok(Head { revision: self.base.revision + 1, ..self.base })
    }
}

fn encode_parts(contents: &Contents<'_>, keys: &FileKeys) -> Result<Vec<(Part, Vec<u8>)>> {
    let mut parts = Vec::new();
    if !contents.source.is_empty() {
        parts.push((Part::Source, codec::compress(contents.source.as_bytes())?));
    }
    if !contents.mentions.is_empty() {
        parts.push((Part::Mentions, codec::compress(&codec::pack(contents.mentions)?)?));
    }
    parts.push((Part::Keys, codec::pack(keys)?));
    let pages =
        contents.records.par_chunks(PAGE_RECORDS as usize).enumerate().with_min_len(MANY_PAGES);
    let pages = pages.map(|(page, records)| {
        Ok((Part::Page(page as u32), codec::compress(&Documents::encode(records)?)?))
    });
    parts.extend(pages.collect::<Result<Vec<_>>>()?);
    Ok(parts)
}

impl State {
    fn remove(&mut self, path: &str) -> Result<()> {
        let find = "SELECT id FROM files WHERE path = ?";
        let Some(file) = self
            .connection
            .prepare_cached(find)?
            .query_row([path], |row| row.get::<_, i64>(0))
            .optional()?
        else {
            return Ok(());
        };
        // File ids only rise, so this tells whether this writer put the file and its keys are still
        // pending.
        if self.answers.first().is_some_and(|(_, first, _)| *first <= file) {
            self.flush_keys()?;
        }
        let connection = &self.connection;
        connection.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([file])?;
        let blob: Vec<u8> = connection
            .prepare_cached("SELECT data FROM parts WHERE id = ?")?
            .query_row([Part::Keys.id(file)], |row| row.get(0))?;
        let (answered, asked): FileKeys = codec::unpack(&blob)?;
        for (sql, hashes) in [
            ("DELETE FROM answers WHERE key = ? AND file = ?", answered),
            ("DELETE FROM asks WHERE key = ? AND file = ?", asked),
        ] {
            let mut statement = connection.prepare_cached(sql)?;
            hashes.into_iter().try_for_each(|hash| statement.execute((hash, file)).map(drop))?;
        }
        let (first, next) = (Part::Source.id(file), Part::Source.id(file + 1));
        connection
            .prepare_cached("DELETE FROM parts WHERE id >= ? AND id < ?")?
            .execute((first, next))?;
        Ok(())
    }

    fn flush_keys(&mut self) -> Result<()> {
        self.answers.sort_unstable_by_key(|(hash, file, _)| (*hash, *file));
        self.asks.sort_unstable();
        insert_all(
            &self.connection,
            "answers",
            &std::mem::take(&mut self.answers),
            |(key, file, ordinals)| [key, file, ordinals],
        )?;
        insert_all(&self.connection, "asks", &std::mem::take(&mut self.asks), |(key, file)| {
            [key, file]
        })
    }
}

/// Inserts many rows with each statement, since starting a statement costs more than a row does.
fn insert_all<T, const COLUMNS: usize>(
    connection: &Connection,
    table: &str,
    rows: &[T],
    values: fn(&T) -> [&dyn ToSql; COLUMNS],
) -> Result<()> {
    let (whole, rest) = rows.split_at(rows.len() - rows.len() % ROWS_PER_INSERT);
    for (rows, count) in
        [(whole, ROWS_PER_INSERT), (rest, 1)].into_iter().filter(|(rows, _)| !rows.is_empty())
    {
        let places = vec![format!("({})", ["?"; COLUMNS].join(",")); count].join(",");
        // With FAIL, SQLite keeps no statement journal. After any error the whole revision is
        // dropped anyway.
        let mut insert =
            connection.prepare_cached(&format!("INSERT OR FAIL INTO {table} VALUES {places}"))?;
        rows.chunks(count).try_for_each(|rows| {
            insert.execute(params_from_iter(rows.iter().flat_map(values))).map(drop)
        })?;
    }
    Ok(())
}
