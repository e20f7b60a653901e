//! Has a model summarise the twin, and lays what it wrote over the records.

use serde::Serialize;

use super::{IndexOptions, Project};
use crate::error::Result;
use crate::store::{Snapshot, Store};

/// How far summaries have come.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SummaryReport {}

impl SummaryReport {
    /// In a sentence or two.
    pub fn describe(&self) -> String {
        String::new()
    }
}

impl Project {
    /// The newest revision, with its summaries.
    pub(super) fn snapshot(&self, store: &dyn Store) -> Result<Box<dyn Snapshot>> {
        Ok(store.snapshot()?)
    }

    pub(super) fn summarize(&self, _store: &dyn Store, _options: IndexOptions) -> Result<Option<SummaryReport>> {
        Ok(None)
    }

    pub(super) fn summary_status(&self, _snapshot: &dyn Snapshot) -> Result<Option<SummaryReport>> {
        Ok(None)
    }
}
