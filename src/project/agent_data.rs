//! The kept data of the agent layer: recorded runs, and the tags that `stage` has paid for.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Project;
use crate::store::kept::{self, Change, Kept, RUNS, STAGE_TAGS};
use crate::util::error::Result;

/// A project's recorded runs. A run is a document with its id in the field `_id`.
pub struct RunStore<'a>(pub &'a Project);

impl RunStore<'_> {
    /// Returns an id for a new run.
    pub fn new_id() -> String {
        kept::new_id('r')
    }

    /// Returns the runs whose id begins with `id_prefix`, in order of id.
    pub fn list<T: DeserializeOwned>(&self, id_prefix: &str) -> Result<Vec<T>> {
        let Some(kept) = self.0.storage.kept()? else { return Ok(Vec::new()) };
        Ok(kept::list_as(kept.as_ref(), RUNS, id_prefix)?)
    }

    /// Stores a run, and replaces any earlier state of it.
    pub fn put(&self, run: &impl Serialize) -> Result<()> {
        Ok(self.0.storage.kept_to_write()?.write(&[Change::put(RUNS, run)?])?)
    }
}

/// The emotions and gestures that a model gave to lines of dialogue, by a hash of each line.
pub struct TagCache(Arc<dyn Kept>);

#[derive(Serialize, Deserialize)]
struct StoredTag {
    _id: String,
    tag: String,
}

impl TagCache {
    /// Opens the project's cache, and creates it if it is missing.
    pub fn open(project: &Project) -> Result<TagCache> {
        Ok(TagCache(project.storage.kept_to_write()?))
    }

    /// Returns the tag, if any, for each hash.
    pub fn get(&self, hashes: &[String]) -> Result<Vec<Option<String>>> {
        let ids: Vec<&str> = hashes.iter().map(String::as_str).collect();
        let found = kept::get_as::<StoredTag>(self.0.as_ref(), STAGE_TAGS, &ids)?;
        Ok(found.into_iter().map(|stored| Some(stored?.tag)).collect())
    }

    /// Stores pairs of a hash and a tag.
    pub fn put(&self, tags: Vec<(String, String)>) -> Result<()> {
        let put = |(_id, tag)| Change::put(STAGE_TAGS, &StoredTag { _id, tag });
        Ok(self.0.write(&tags.into_iter().map(put).collect::<kept::Result<Vec<_>>>()?)?)
    }
}
