//! Embeddings in a file of their own, a row for each record.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bson::binary::Vector;
use bson::{RawDocument, rawdoc};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior};

use super::SideFile;
use crate::record::{FileVersion, Ordinal};
use crate::store::vectors::embedding_in;
use crate::store::{Embedded, Result, Slice, VectorStore};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS slices (
        id INTEGER PRIMARY KEY, space TEXT NOT NULL, version INTEGER NOT NULL, first INTEGER NOT NULL,
        records INTEGER NOT NULL, summary_stamp INTEGER NOT NULL, UNIQUE (space, version, first)
    );
    CREATE TABLE IF NOT EXISTS words (slice INTEGER PRIMARY KEY, words TEXT NOT NULL);
    -- Its id is the slice's id, shifted by 32 bits, plus the record's ordinal.
    CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, document BLOB NOT NULL);
";

pub struct SqliteVectors(Mutex<SideFile>);

impl SqliteVectors {
    /// The file is not made until something is put.
    pub fn at(path: &Path) -> SqliteVectors {
        SqliteVectors(Mutex::new(SideFile::new(path, SCHEMA)))
    }

    /// `None` while there is no file.
    fn read<T>(
        &self,
        mut work: impl FnMut(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(file
            .exists()
            .then(|| file.run(|connection| work(&connection.transaction()?)))
            .transpose()?)
    }

    fn write(&self, work: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner).run(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            work(&transaction)?;
            transaction.commit()
        })?)
    }
}

impl VectorStore for SqliteVectors {
    fn is_used(&self) -> Result<bool> {
        let found =
            self.read(|connection| connection.prepare("SELECT 1 FROM slices")?.exists([]))?;
        Ok(found.unwrap_or_default())
    }

    fn spaces(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT space FROM slices";
        Ok(self
            .read(|connection| connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect())?
            .unwrap_or_default())
    }

    fn words(&self, space: &str, slice: &Slice) -> Result<String> {
        let sql = "SELECT words FROM slices JOIN words ON slice = id WHERE space = ? AND version = ? AND first = ?";
        let found = self.read(|connection| {
            connection
                .query_row(sql, (space, slice.version.0, slice.first), |row| row.get(0))
                .optional()
        })?;
        Ok(found.flatten().unwrap_or_default())
    }

    fn slices(&self, space: &str) -> Result<Vec<Slice>> {
        let sql = "SELECT version, first, records, summary_stamp FROM slices WHERE space = ? ORDER BY version, first";
        let slice = |row: &Row<'_>| {
            let version = FileVersion(row.get(0)?);
            Ok(Slice {
                version,
                first: row.get(1)?,
                records: row.get(2)?,
                summary_stamp: row.get(3)?,
            })
        };
        Ok(self
            .read(|connection| connection.prepare(sql)?.query_map([space], slice)?.collect())?
            .unwrap_or_default())
    }

    fn put(&self, space: &str, slices: &[Embedded]) -> Result<()> {
        self.write(|connection| {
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
        })
    }

    fn remove(&self, space: &str, slices: &[Slice]) -> Result<()> {
        self.write(|connection| {
            slices.iter().try_for_each(|slice| remove(connection, space, slice))
        })
    }

    fn settle_on(&self, space: &str) -> Result<()> {
        self.write(|connection| {
            delete(connection, "DELETE FROM slices WHERE space != ? RETURNING id", [space])
        })
    }

    fn get(&self, space: &str, records: &[(FileVersion, Ordinal)]) -> Result<Vec<Option<Vec<i8>>>> {
        let sql =
            "SELECT document FROM slices LEFT JOIN vectors ON vectors.id = (slices.id << 32) + ?3
                   WHERE space = ?1 AND version = ?2 AND first <= ?3 AND ?3 < first + records";
        let found = self.read(|connection| {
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
        Ok(found.unwrap_or_else(|| vec![None; records.len()]))
    }

    fn each_vector(
        &self,
        space: &str,
        visit: &mut dyn FnMut(FileVersion, Ordinal, &[i8]),
    ) -> Result<()> {
        let sql = "SELECT version, vectors.id & 0xFFFFFFFF, document
                   FROM slices JOIN vectors ON vectors.id BETWEEN slices.id << 32 AND (slices.id << 32) + 0xFFFFFFFF
                   WHERE space = ?";
        self.each_row(sql, space, |row| {
            if let Some(vector) = decode(row.get_ref(2)?.as_blob()?) {
                visit(FileVersion(row.get(0)?), row.get(1)?, &vector);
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

impl SqliteVectors {
    fn each_row(
        &self,
        sql: &str,
        space: &str,
        mut visit: impl FnMut(&Row<'_>) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.read(|connection| {
            connection
                .prepare(sql)?
                .query_map([space], &mut visit)?
                .collect::<rusqlite::Result<()>>()
        })
        .map(drop)
    }
}

fn remove(connection: &Connection, space: &str, slice: &Slice) -> rusqlite::Result<()> {
    let sql = "DELETE FROM slices WHERE space = ? AND version = ? AND first = ? RETURNING id";
    delete(connection, sql, (space, slice.version.0, slice.first))
}

/// Runs a statement that deletes slices, and deletes what belongs to them.
fn delete(
    connection: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
) -> rusqlite::Result<()> {
    let ids: rusqlite::Result<Vec<i64>> =
        connection.prepare_cached(sql)?.query_map(params, |row| row.get(0))?.collect();
    for id in ids? {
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
