//! Adds stored summaries to a snapshot's records. This needs no model, prompt or schema.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::store::SummaryStore;
use crate::record::{FileEntry, FileVersion, Key, Mention, ModelSummary, Ordinal};
use crate::store::kept::KeptError;
use crate::store::{
    Answers, Documents, Head, PAGE_RECORDS, Result, Snapshot, StoreError, forward_file_reads,
};

/// A snapshot whose records carry their summaries.
pub struct Overlay {
    inner: Box<dyn Snapshot>,
    store: SummaryStore,
    revision: i64,
    freshness_by_file: Mutex<FxHashMap<FileVersion, Freshness>>,
}

/// Whether a file has changed since its summaries were attached.
#[derive(Clone)]
enum Freshness {
    /// The file has no summaries.
    Unsummarised,
    Unchanged,
    /// The file has changed, and these are the content hashes that its records have now.
    Changed(Arc<[i64]>),
}

impl Overlay {
    /// Wraps a snapshot. `revision` is the summary store's current [`SummaryStore::revision`].
    pub fn new(inner: Box<dyn Snapshot>, store: SummaryStore, revision: i64) -> Overlay {
        Overlay { inner, store, revision, freshness_by_file: Mutex::default() }
    }

    fn freshness(&self, version: FileVersion) -> Result<Freshness> {
        if let Some(known) = self.freshness_by_file.lock().get(&version) {
            return Ok(known.clone());
        }
        let Some(file) = self.inner.file(version)? else { return Ok(Freshness::Unsummarised) };
        let freshness = match self.store.file(&file.path)?.filter(|state| state.stamp.is_some()) {
            None => Freshness::Unsummarised,
            // A folder's version says nothing about what is in it.
            Some(state) if state.version == version || file.is_folder() => Freshness::Unchanged,
            Some(_) => {
                let outline = Outline::read(self.inner.as_ref(), &file, |_, _| {})?;
                Freshness::Changed(outline.places.iter().map(|place| place.content_hash).collect())
            }
        };
        self.freshness_by_file.lock().insert(version, freshness.clone());
        Ok(freshness)
    }
}

impl Snapshot for Overlay {
    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let first = (pages.start * PAGE_RECORDS) as usize;
        let (documents, freshness) =
            (self.inner.records(version, pages)?, self.freshness(version)?);
        if matches!(freshness, Freshness::Unsummarised) {
            return Ok(documents);
        }
        let mut records = documents.decode_all()?;
        let attachments = self
            .store
            .attachments(&records.iter().map(|record| record.id.as_str()).collect::<Vec<_>>())?;
        let attached: Vec<_> = attachments
            .iter()
            .enumerate()
            .filter_map(|(at, found)| Some((at, found.as_ref()?)))
            .collect();
        if attached.is_empty() {
            return Ok(documents);
        }
        let summaries = self.store.summaries(
            &attached.iter().map(|(_, found)| found.summary.as_str()).collect::<Vec<_>>(),
        )?;
        for ((at, attachment), summary) in attached.into_iter().zip(summaries) {
            let is_outdated = match &freshness {
                Freshness::Changed(bases) => {
                    bases.get(first + at) != Some(&attachment.content_hash)
                }
                _ => attachment.is_outdated,
            };
            records[at].model_summary = summary.map(|summary| {
                Box::new(ModelSummary { text: summary.text, fields: summary.fields, is_outdated })
            });
        }
        Documents::of(&records)
    }

    fn summary_revision(&self) -> Result<i64> {
        Ok(self.revision)
    }

    fn summary_stamps(&self) -> Result<Vec<(FileVersion, i64)>> {
        let stamps: FxHashMap<String, i64> = self
            .store
            .files()?
            .into_iter()
            .filter_map(|state| Some((state.path, state.stamp?)))
            .collect();
        Ok(self
            .versions()?
            .into_iter()
            .filter_map(|(path, version)| Some((version, *stamps.get(&path)?)))
            .collect())
    }

    forward_file_reads!(inner);
}

/// Never gives [`StoreError::Damaged`], which would cause a sound index to be rebuilt.
impl From<KeptError> for StoreError {
    fn from(error: KeptError) -> StoreError {
        match error {
            KeptError::Server(error) => error.into(),
            error => StoreError::Unavailable(error.to_string()),
        }
    }
}
