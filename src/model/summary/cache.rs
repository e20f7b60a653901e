//! A user's local kept data, backed by the studio's shared summaries.

use std::sync::Arc;

use bson::{RawDocumentBuf, rawdoc};

use super::SummaryStore;
use crate::store::kept::{
    self, Change, DATABASE_COLLECTIONS, Kept, Result, SUMMARIES, SUMMARY_STATE,
};

/// Reads from the local store first and from the studio's second, and writes shared collections to
/// both.
pub struct Cached {
    /// The user's local store.
    pub own: Arc<dyn Kept>,
    /// The store that the studio shares.
    pub studio: Arc<dyn Kept>,
    /// Whether a summary from the studio is copied to the local store once it is used, so that
    /// queries never need the server.
    pub keeps_copies: bool,
}

impl Cached {
    /// Uploads the summaries that were written without the studio's store. `place` names that
    /// store, so that an unchanged backlog is not sent twice.
    pub fn share_backlog(&self, place: &str) -> Result<()> {
        let requests = SummaryStore::new(Arc::clone(&self.own)).usage()?.requests as i64;
        let mark = rawdoc! { "_id": "shared", "place": place, "requests": requests };
        if self.own.get(SUMMARY_STATE, &["shared"])?[0].as_ref() == Some(&mark) {
            return Ok(());
        }
        kept::add_missing(self.own.as_ref(), self.studio.as_ref(), SUMMARIES)?;
        self.own.write(&[Change::Put { collection: SUMMARY_STATE, document: mark }])
    }
}

impl Kept for Cached {
    fn get(&self, collection: &str, ids: &[&str]) -> Result<Vec<Option<RawDocumentBuf>>> {
        let mut found = self.own.get(collection, ids)?;
        let missing: Vec<usize> = (0..ids.len()).filter(|at| found[*at].is_none()).collect();
        if missing.is_empty() || !DATABASE_COLLECTIONS.contains(&collection) {
            return Ok(found);
        }
        let shared =
            self.studio.get(collection, &missing.iter().map(|at| ids[*at]).collect::<Vec<_>>())?;
        let copies = shared
            .iter()
            .flatten()
            .map(|document| Change::Put { collection: SUMMARIES, document: document.clone() });
        let copies: Vec<Change> =
            copies.filter(|_| self.keeps_copies && collection == SUMMARIES).collect();
        if !copies.is_empty() {
            self.own.write(&copies)?;
        }
        missing.into_iter().zip(shared).for_each(|(at, document)| found[at] = document);
        Ok(found)
    }

    fn list(&self, collection: &str, id_prefix: &str) -> Result<Vec<RawDocumentBuf>> {
        self.own.list(collection, id_prefix)
    }

    fn write(&self, changes: &[Change]) -> Result<()> {
        self.own.write(changes)?;
        self.studio.write(
            &changes
                .iter()
                .filter(|change| DATABASE_COLLECTIONS.contains(&change.collection()))
                .cloned()
                .collect::<Vec<_>>(),
        )
    }

    fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        self.studio.lease(jobs)
    }

    fn release(&self, jobs: &[&str]) -> Result<()> {
        self.studio.release(jobs)
    }
}
