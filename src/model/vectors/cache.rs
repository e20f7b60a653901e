//! What one model has given so far, shared by all of a user's projects and processes.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::{Result, VectorError};
use crate::store::SideFile;

const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS vectors (key TEXT NOT NULL UNIQUE, weight REAL NOT NULL, vector BLOB NOT NULL)";

pub struct Cache {
    path: PathBuf,
    file: Mutex<SideFile>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cached {
    pub weight: f32,
    pub vector: Vec<i8>,
}

impl Cache {
    pub fn open(dir: &Path, model_id: &str) -> Result<Cache> {
        std::fs::create_dir_all(dir).map_err(|cause| VectorError::cache(dir, cause))?;
        let path = dir.join(format!("{model_id}.sqlite"));
        Ok(Cache { file: Mutex::new(SideFile::new(&path, SCHEMA)), path })
    }

    pub fn get(&self, keys: &[impl AsRef<str>]) -> Result<Vec<Option<Cached>>> {
        self.with_connection(|connection| {
            let transaction = connection.transaction()?;
            let mut select =
                transaction.prepare_cached("SELECT weight, vector FROM vectors WHERE key = ?")?;
            let read = |row: &rusqlite::Row<'_>| {
                let vector = row.get::<_, Vec<u8>>(1)?.into_iter().map(u8::cast_signed).collect();
                Ok(Cached { weight: row.get(0)?, vector })
            };
            keys.iter().map(|key| select.query_row([key.as_ref()], read).optional()).collect()
        })
    }

    pub fn put(&self, keys: &[impl AsRef<str>], values: &[Cached]) -> Result<()> {
        self.with_connection(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (key, value) in keys.iter().zip(values) {
                let bytes: Vec<u8> = value.vector.iter().map(|part| part.cast_unsigned()).collect();
                let mut insert =
                    transaction.prepare_cached("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)")?;
                insert.execute((key.as_ref(), value.weight, bytes))?;
            }
            transaction.commit()
        })
    }

    fn with_connection<T>(
        &self,
        work: impl FnMut(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.run(work).map_err(|cause| VectorError::cache(&self.path, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_share_a_model_and_models_share_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let value = |number: i8| Cached { weight: 1.5, vector: vec![number, -number] };
        std::thread::scope(|scope| {
            for number in 0..4 {
                let dir = dir.path();
                scope.spawn(move || {
                    Cache::open(dir, "a")
                        .unwrap()
                        .put(&[number.to_string()], &[value(number)])
                        .unwrap()
                });
            }
        });
        let get =
            |model: &str| Cache::open(dir.path(), model).unwrap().get(&["3", "4", "1"]).unwrap();
        assert_eq!(get("a"), [Some(value(3)), None, Some(value(1))]);
        assert_eq!(get("b"), [None, None, None]);
    }
}
