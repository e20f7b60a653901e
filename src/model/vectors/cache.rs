//! Caches one model's vectors on disk, for all of a user's projects and processes.

use std::path::Path;

use rusqlite::OptionalExtension;

use super::{Result, VectorError};
use crate::store::SideFile;

const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS vectors \
    (key TEXT NOT NULL UNIQUE, weight REAL NOT NULL, vector BLOB NOT NULL)";

/// The vectors of one model, by word or by hash of a text.
pub struct Cache(SideFile);

/// One entry of the cache.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cached {
    /// A word's rarity, or the length of a mean vector.
    pub weight: f32,
    /// The quantised vector, which is empty if the model gave none.
    pub vector: Vec<i8>,
}

impl Cache {
    /// Opens the cache of one model in `dir`.
    pub fn open(dir: &Path, model_id: &str) -> Result<Cache> {
        std::fs::create_dir_all(dir).map_err(|cause| VectorError::cache(dir, cause))?;
        Ok(Cache(SideFile::new(&dir.join(format!("{model_id}.sqlite")), SCHEMA)))
    }

    /// Looks up each key.
    pub fn get(&self, keys: &[impl AsRef<str>]) -> Result<Vec<Option<Cached>>> {
        let found = self.0.read(|transaction| {
            let mut select =
                transaction.prepare_cached("SELECT weight, vector FROM vectors WHERE key = ?")?;
            let read = |row: &rusqlite::Row<'_>| {
                let vector = row.get::<_, Vec<u8>>(1)?.into_iter().map(u8::cast_signed).collect();
                Ok(Cached { weight: row.get(0)?, vector })
            };
            keys.iter().map(|key| select.query_row([key.as_ref()], read).optional()).collect()
        });
        found.map_err(|cause| VectorError::cache(&self.0.path, cause))
    }

    /// Stores a value under each key, unless the key has one already.
    pub fn put(&self, keys: &[impl AsRef<str>], values: &[Cached]) -> Result<()> {
        let written = self.0.write(|transaction| {
            for (key, value) in keys.iter().zip(values) {
                let bytes: Vec<u8> = value.vector.iter().map(|part| part.cast_unsigned()).collect();
                let mut insert =
                    transaction.prepare_cached("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)")?;
                insert.execute((key.as_ref(), value.weight, bytes))?;
            }
            Ok(())
        });
        written.map_err(|cause| VectorError::cache(&self.0.path, cause))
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
