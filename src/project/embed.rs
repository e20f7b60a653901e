//! Gives the twin its vectors, and opens the search index with them.

use serde::Serialize;

use super::{IndexOptions, Project};
use crate::error::Result;
use crate::search::{SearchError, SearchIndex};
use crate::store::Snapshot;

/// How far vectors have come.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct VectorReport {}

impl VectorReport {
    /// In a sentence or two.
    pub fn describe(&self) -> String {
        String::new()
    }
}

impl Project {
    pub(super) fn search_index(&self, snapshot: &dyn Snapshot) -> std::result::Result<SearchIndex, SearchError> {
        SearchIndex::open(&self.index_dir, snapshot)
    }

    /// What an answer that searched has to say, such as how to get vectors.
    pub(super) fn search_notes(&self, _index: &SearchIndex) -> Vec<String> {
        Vec::new()
    }

    pub(super) fn embed(&self, _snapshot: &dyn Snapshot, _options: IndexOptions) -> Result<Option<VectorReport>> {
        Ok(None)
    }

    pub(super) fn vector_status(&self, _snapshot: &dyn Snapshot) -> Result<Option<VectorReport>> {
        Ok(None)
    }
}
