//! Updates the vectors to match a revision, a batch at a time. Finished batches are kept if the run
//! is interrupted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use super::{Meaning, records, space_of};
use crate::model::vectors::{Model, Observer, wait_for_lock};
use crate::record::{FileEntry, FileVersion};
use crate::search::index::text;
use crate::search::{Result, locale};
use crate::store::{Slice, Snapshot};
use crate::util::lock::Lock;
use crate::util::text::counted;

const BATCH_RECORDS: u64 = 2000;

/// How many records can be searched by meaning.
#[derive(Clone, Copy)]
pub struct Coverage {
    /// The records that have a current vector.
    pub embedded: u64,
    /// The records that should have one.
    pub records: u64,
}

impl Meaning {
    /// Downloads the model if necessary, and embeds the files that have changed. Queries can run
    /// meanwhile.
    pub fn update(
        &self,
        snapshot: &dyn Snapshot,
        files: &[FileEntry],
        observer: &dyn Observer,
    ) -> Result<()> {
        let model = self.provider.fetch(observer)?;
        let waiting = || observer.notice("waiting for another process to finish embedding");
        let (space, _lock) =
            (space_of(&model), wait_for_lock(&self.index_dir.join("vectors.lock"), waiting)?);
        if let Model::Words(model) = model.as_ref() {
            model
                .warm_up(&|done, total| observer.progress("Embedding common words", done, total))?;
        }
        let mut wanted = slices(snapshot, files)?;
        let all: Vec<Slice> = wanted.iter().map(|(_, slice)| *slice).collect();
        let mut outdated: FxHashSet<Slice> = self.store.slices(&space)?.into_iter().collect();
        wanted.retain(|(_, slice)| !outdated.remove(slice));
        // A slice whose summaries have changed stays in use until its new vectors replace it.
        let replaced: FxHashSet<_> =
            wanted.iter().map(|(_, slice)| (slice.version, slice.first)).collect();
        outdated.retain(|slice| !replaced.contains(&(slice.version, slice.first)));
        self.store.remove(&space, &outdated.into_iter().collect::<Vec<_>>())?;

        wanted.sort_by_key(|(file, _)| file.origin);
        let (total, mut done) = (record_count(&wanted), 0);
        for batch in batches(&wanted) {
            let size = record_count(batch);
            let progress = |part: u64, whole: u64| {
                observer.progress("Embedding", done + size * part / whole, total)
            };
            progress(0, 1);
            let embedded = match model.as_ref() {
                Model::Words(model) => records::by_words(model, snapshot, batch, &progress)?,
                Model::Texts(endpoint) => records::by_texts(endpoint, snapshot, batch)?,
            };
            self.store.put(&space, &embedded)?;
            progress(1, 1);
            done += size;
        }
        if let Model::Texts(endpoint) = model.as_ref()
            && let skipped @ [cause, ..] = endpoint.take_skipped().as_slice()
        {
            let texts = counted(skipped.len(), "text");
            observer.notice(&format!(
                "{texts} can be found by words alone, since the embeddings endpoint {cause}"
            ));
        }
        if let Model::Words(model) = model.as_ref() {
            Vocabulary::update(&self.vocabulary_file(), &space, &all, self.store.as_ref(), model)?;
        }
        Ok(self.store.keep_only(&space)?)
    }

    /// Gets ready to search by the vectors that another machine makes.
    pub fn follow(&self, observer: &dyn Observer) -> Result<()> {
        if self.store.is_used()?
            && let model = self.provider.fetch(observer)?
            && let Model::Words(words) = model.as_ref()
        {
            let (space, _lock) =
                (space_of(&model), Lock::wait(&self.index_dir.join("vectors.lock"))?);
            words
                .warm_up(&|done, total| observer.progress("Embedding common words", done, total))?;
            let all = self.store.slices(&space)?;
            Vocabulary::update(&self.vocabulary_file(), &space, &all, self.store.as_ref(), words)?;
        }
        Ok(())
    }

    /// Counts the embedded records. None count while the model cannot be opened.
    pub fn coverage(&self, snapshot: &dyn Snapshot, files: &[FileEntry]) -> Result<Coverage> {
        let model = self.store.is_used()?.then(|| self.provider.open().ok()).flatten();
        let stored = model.map_or(Ok(Vec::new()), |model| self.store.slices(&space_of(&model)))?;
        let mut wanted = slices(snapshot, files)?;
        let records = record_count(&wanted);
        wanted.retain(|(_, slice)| stored.binary_search(slice).is_ok());
        Ok(Coverage { embedded: record_count(&wanted), records })
    }
}

fn slices<'a>(
    snapshot: &dyn Snapshot,
    files: &'a [FileEntry],
) -> Result<Vec<(&'a FileEntry, Slice)>> {
    let stamps: FxHashMap<FileVersion, i64> = snapshot.summary_stamps()?.into_iter().collect();
    let mut slices = Vec::new();
    let repeats = locale::repeats(files);
    for file in files.iter().filter(|file| !repeats.contains(&file.version)) {
        let (version, summary_stamp) =
            (file.version, stamps.get(&file.version).copied().unwrap_or_default());
        for run in text::slices(file) {
            slices.push((
                file,
                Slice { version, first: run.start, records: run.end - run.start, summary_stamp },
            ));
        }
    }
    Ok(slices)
}

/// Splits slices into batches, each of which ends once it has [`BATCH_RECORDS`] records.
fn batches<T>(slices: &[(T, Slice)]) -> impl Iterator<Item = &[(T, Slice)]> {
    let mut records = 0;
    slices.split_inclusive(move |(_, slice)| {
        records += u64::from(slice.records);
        let is_full = records >= BATCH_RECORDS;
        if is_full {
            records = 0;
        }
        is_full
    })
}

fn record_count(slices: &[(&FileEntry, Slice)]) -> u64 {
    slices.iter().map(|(_, slice)| u64::from(slice.records)).sum()
}
