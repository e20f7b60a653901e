//! A snapshot whose records have their summaries. It needs no model, prompt or schema.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::store::SummaryStore;
use crate::record::{FileEntry, FileVersion, Key, Mention, ModelSummary, Ordinal};
use crate::store::kept::KeptError;
use crate::store::{Answers, Documents, Head, PAGE_RECORDS, Result, Snapshot, StoreError};

pub struct Overlay {
    inner: Box<dyn Snapshot>,
    shelf: SummaryStore,
    revision: i64,
    standings: Mutex<FxHashMap<FileVersion, Standing>>,
}

/// How a file stands to its attachments.
#[derive(Clone)]
enum Standing {
    Bare,
    Unchanged,
    /// With the basis that each record has now.
    Changed(Arc<[i64]>),
}

impl Overlay {
    pub fn new(inner: Box<dyn Snapshot>, shelf: SummaryStore, revision: i64) -> Overlay {
        Overlay { inner, shelf, revision, standings: Mutex::default() }
    }

    fn standing(&self, version: FileVersion) -> Result<Standing> {
        if let Some(known) = self.standings.lock().get(&version) {
            return Ok(known.clone());
        }
        let Some(file) = self.inner.file(version)? else { return Ok(Standing::Bare) };
        let standing = match self.shelf.file(&file.path)?.filter(|state| state.stamp.is_some()) {
            None => Standing::Bare,
            // A folder's version says nothing about what is in it.
            Some(state) if state.version == version || file.is_folder() => Standing::Unchanged,
            Some(_) => {
                let outline = Outline::read(self.inner.as_ref(), &file, |_, _| {})?;
                Standing::Changed(outline.places.iter().map(|place| place.basis).collect())
            }
        };
        self.standings.lock().insert(version, standing.clone());
        Ok(standing)
    }
}

impl Snapshot for Overlay {
    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let first = (pages.start * PAGE_RECORDS) as usize;
        let (documents, standing) = (self.inner.records(version, pages)?, self.standing(version)?);
        if matches!(standing, Standing::Bare) {
            return Ok(documents);
        }
        let mut records = documents.decode_all()?;
        let attachments = self
            .shelf
            .attachments(&records.iter().map(|record| record.id.as_str()).collect::<Vec<_>>())?;
        let attached: Vec<_> = attachments
            .iter()
            .enumerate()
            .filter_map(|(at, found)| Some((at, found.as_ref()?)))
            .collect();
        if attached.is_empty() {
            return Ok(documents);
        }
        let summaries = self.shelf.summaries(
            &attached.iter().map(|(_, found)| found.summary.as_str()).collect::<Vec<_>>(),
        )?;
        for ((at, attachment), summary) in attached.into_iter().zip(summaries) {
            let is_outdated = match &standing {
                Standing::Changed(bases) => bases.get(first + at) != Some(&attachment.basis),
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
            .shelf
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

    fn head(&self) -> Head {
        self.inner.head()
    }

    fn versions(&self) -> Result<Vec<(String, FileVersion)>> {
        self.inner.versions()
    }

    fn files(&self) -> Result<Vec<FileEntry>> {
        self.inner.files()
    }

    fn flawed_files(&self) -> Result<Vec<FileEntry>> {
        self.inner.flawed_files()
    }

    fn stale_files(&self) -> Result<Vec<FileEntry>> {
        self.inner.stale_files()
    }

    fn file_at(&self, path: &str) -> Result<Option<FileEntry>> {
        self.inner.file_at(path)
    }

    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>> {
        self.inner.file(version)
    }

    fn expect(&self, versions: &[FileVersion]) -> Result<()> {
        self.inner.expect(versions)
    }

    fn source(&self, version: FileVersion) -> Result<String> {
        self.inner.source(version)
    }

    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>> {
        self.inner.mentions(version)
    }

    fn answers(&self, version: FileVersion) -> Result<Answers> {
        self.inner.answers(version)
    }

    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>> {
        self.inner.answering(key)
    }

    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>> {
        self.inner.mentioning(key)
    }

    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)> {
        self.inner.popularity(mentioned, answered)
    }
}

/// Never [`StoreError::Damaged`], which would have a sound index built again.
impl From<KeptError> for StoreError {
    fn from(error: KeptError) -> StoreError {
        match error {
            KeptError::Server(error) => error.into(),
            error => StoreError::Unavailable(error.to_string()),
        }
    }
}
