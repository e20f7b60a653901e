//! Stores embeddings in an SQLite file of their own, with one row for each record.

use std::path::Path;

use bson::binary::Vector;
use bson::{RawDocument, rawdoc};
use rusqlite::{Connection, OptionalExtension, Row};

use super::SideFile;
use crate::record::{FileVersion, Ordinal};
use crate::store::vectors::embedding_in;
use crate::store::{Embedded, Result, Slice, VectorStore};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS slices (
        id INTEGER PRIMARY KEY, space TEXT NOT NULL, version INTEGER NOT NULL,
        first INTEGER NOT NULL, records INTEGER NOT NULL, summary_stamp INTEGER NOT NULL,
        UNIQUE (space, version, first)
    );
    CREATE TABLE IF NOT EXISTS words (slice INTEGER PRIMARY KEY, words TEXT NOT NULL);
    -- Its id is the slice's id, shifted by 32 bits, plus the record's ordinal.
    CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, document BLOB NOT NULL);
";

/// The vectors of one project.
pub struct SqliteVectors(SideFile);

impl SqliteVectors {
    /// Uses the file at `path`, which is not made until vectors are stored.
    pub fn at(path: &Path) -> SqliteVectors {
        SqliteVectors(SideFile::new(path, SCHEMA))
    }

    /// Returns the default value while there is no file, so that reading never creates one.
    fn read<T: Default>(&self, work: impl FnMut(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        Ok(if self.0.exists() { self.0.read(work)? } else { T::default() })
    }

    fn each_row(
        &self,
        sql: &str,
        space: &str,
        mut visit: impl FnMut(&Row<'_>) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.read(|connection| connection.prepare(sql)?.query_map([space], &mut visit)?.collect())
    }
}

impl VectorStore for SqliteVectors {
    fn is_used(&self) -> Result<bool> {
        self.read(|connection| connection.prepare("SELECT 1 FROM slices")?.exists([]))
    }

    fn spaces(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT space FROM slices";
        self.read(|connection| connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
    }

    fn words(&self, space: &str, slice: &Slice) -> Result<String> {
        let sql = "SELECT words FROM slices JOIN words ON slice = id
            WHERE space = ? AND version = ? AND first = ?";
        let found = self.read(|connection| {
            connection
                .query_row(sql, (space, slice.version.0, slice.first), |row| row.get(0))
                .optional()
        })?;
        Ok(found.unwrap_or_default())
    }

    fn slices(&self, space: &str) -> Result<Vec<Slice>> {
        let sql = "SELECT version, first, records, summary_stamp FROM slices
            WHERE space = ? ORDER BY version, first";
        let slice = |row: &Row<'_>| {
            let (version, first, records, summary_stamp) = row.try_into()?;
            Ok(Slice { version, first, records, summary_stamp })
        };
        self.read(|connection| connection.prepare(sql)?.query_map([space], slice)?.collect())
    }

    fn put(&self, space: &str, slices: &[Embedded]) -> Result<()> {
        Ok(self.0.write(|connection| {
            let mut insert_slice =
                connection.prepare("INSERT INTO slices VALUES (NULL, ?, ?, ?, ?, ?)")?;
            let mut insert_words = connection.prepare("INSERT INTO words VALUES (?, ?)")?;
            let mut insert_vector = connection.prepare("INSERT INTO vectors VALUES (?, ?)")?;
            for Embedded { slice, words, vectors } in slices {
                remove(connection, space, slice)?;
                let id = insert_slice.insert((
                    space,
                    slice.version.0,
                    slice.first,
                    slice.records,
                    slice.summary_stamp,
                ))?;
                insert_words.execute((id, words))?;
                for (vector, ordinal) in
                    vectors.iter().zip(slice.first..).filter(|(vector, _)| !vector.is_empty())
                {
                    insert_vector.execute(((id << 32) + i64::from(ordinal), encode(vector)))?;
                }
            }
            Ok(())
        })?)
    }

    fn remove(&self, space: &str, slices: &[Slice]) -> Result<()> {
        Ok(self.0.write(|connection| {
            slices.iter().try_for_each(|slice| remove(connection, space, slice))
        })?)
    }

    fn get(&self, space: &str, records: &[(FileVersion, Ordinal)]) -> Result<Vec<Option<Vec<i8>>>> {
        let sql =
            "SELECT document FROM slices LEFT JOIN vectors ON vectors.id = (slices.id << 32) + ?3
                   WHERE space = ?1 AND version = ?2 AND first <= ?3 AND ?3 < first + records";
        let mut found: Vec<_> = self.read(|connection| {
            let mut select = connection.prepare_cached(sql)?;
            let vector = |row: &Row<'_>| {
                Ok(row.get_ref(0)?.as_blob_or_null()?.and_then(decode).unwrap_or_default())
            };
            records
                .iter()
                .map(|(version, ordinal)| {
                    select.query_row((space, version.0, ordinal), vector).optional()
                })
                .collect()
        })?;
        found.resize(records.len(), None);
        Ok(found)
    }

    fn each_vector(
        &self,
        space: &str,
        visit: &mut dyn FnMut(FileVersion, Ordinal, &[i8]),
    ) -> Result<()> {
        let sql = "SELECT version, vectors.id & 0xFFFFFFFF, document
            FROM slices JOIN vectors
            ON vectors.id BETWEEN slices.id << 32 AND (slices.id << 32) + 0xFFFFFFFF
                   WHERE space = ?";
        self.each_row(sql, space, |row| {
            if let Some(vector) = decode(row.get_ref(2)?.as_blob()?) {
                visit(row.get(0)?, row.get(1)?, &vector);
            }
            Ok(())
        })
    }

    fn each_word_list(&self, space: &str, visit: &mut dyn FnMut(&str)) -> Result<()> {
        self.each_row(
            "SELECT words FROM slices JOIN words ON slice = id WHERE space = ?",
            space,
            |row| {
                visit(row.get_ref(0)?.as_str()?);
                Ok(())
            },
        )
    }
}

fn remove(connection: &Connection, space: &str, slice: &Slice) -> rusqlite::Result<()> {
    let sql = "DELETE FROM slices WHERE space = ? AND version = ? AND first = ? RETURNING id";
    let (mut delete, key) =
        (connection.prepare_cached(sql)?, (space, slice.version.0, slice.first));
    if let Some(id) = delete.query_row(key, |row| row.get::<_, i64>(0)).optional()? {
        connection.prepare_cached("DELETE FROM words WHERE slice = ?")?.execute([id])?;
        connection
            .prepare_cached("DELETE FROM vectors WHERE id >= ? AND id < ?")?
            .execute([id << 32, (id + 1) << 32])?;
    }
    Ok(())
}

fn encode(vector: &[i8]) -> Vec<u8> {
    rawdoc! { "embedding": Vector::Int8(vector.to_vec()) }.into_bytes()
}

/// A record whose vector is damaged ranks as one with none.
fn decode(document: &[u8]) -> Option<Vec<i8>> {
    embedding_in(RawDocument::from_bytes(document).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_is_a_bson_int8_vector() {
        let bytes = encode(&[1, -2, 127]);
        let binary = RawDocument::from_bytes(&bytes).unwrap().get_binary("embedding").unwrap();
        assert_eq!((u8::from(binary.subtype), binary.bytes), (9, &[0x03, 0, 1, 0xFE, 127][..]));
        assert_eq!(decode(&bytes), Some(vec![1, -2, 127]));
    }
}
