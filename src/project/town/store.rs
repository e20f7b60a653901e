//! Keeps the runs of towns. A run has one document for its state, and parts that are only added to.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::Project;
use crate::store::kept::{self, Change, TOWN_PARTS, TOWNS};
use crate::util::error::Result;

/// A project's town runs. Each document has its id in the field `_id`.
pub struct TownStore<'a>(pub &'a Project);

impl TownStore<'_> {
    /// Returns an id for a new run.
    pub fn new_id() -> String {
        kept::new_id('t')
    }

    /// Returns the states of the runs whose id begins with `id_prefix`.
    pub fn states<T: DeserializeOwned>(&self, id_prefix: &str) -> Result<Vec<T>> {
        self.0.kept_list(TOWNS, id_prefix)
    }

    /// Returns the parts whose id begins with `id_prefix`, in order of id.
    pub fn parts<T: DeserializeOwned>(&self, id_prefix: &str) -> Result<Vec<T>> {
        self.0.kept_list(TOWN_PARTS, id_prefix)
    }

    /// Stores parts, and then the state that counts them, so that a state never lacks a part.
    pub fn put(&self, parts: &[impl Serialize], state: Option<&impl Serialize>) -> Result<()> {
        let parts = parts.iter().map(|part| Change::put(TOWN_PARTS, part));
        let changes = parts.chain(state.map(|state| Change::put(TOWNS, state)));
        Ok(self.0.storage.kept_to_write()?.write(&changes.collect::<kept::Result<Vec<_>>>()?)?)
    }
}
