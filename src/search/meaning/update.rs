//! Brings the vectors level with a revision, a batch at a time. What is done stays done if the run
//! is cut short.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use super::{Meaning, records, space_of};
use crate::model::vectors::{Model, Observer, wait_for_lock};
use crate::record::{FileEntry, FileVersion};
use crate::search::Result;
use crate::search::index::text;
use crate::store::{Slice, Snapshot};
use crate::util::lock::Lock;
use crate::util::text::counted;

const BATCH_RECORDS: u64 = 2000;

/// How many records are searched by meaning, of how many that could be.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub embedded: u64,
    pub records: u64,
}

impl Meaning {
    /// Downloads the model if need be, and embeds those of `files` that have changed. Queries go on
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
        let stamp = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one(wanted.iter().map(|(_, slice)| slice).collect::<Vec<_>>());
        let mut outdated: FxHashSet<Slice> = self.store.slices(&space)?.into_iter().collect();
        wanted.retain(|(_, slice)| !outdated.remove(slice));
        // A slice whose summaries have changed serves until its successor is put in its place.
        let replaced: FxHashSet<_> =
            wanted.iter().map(|(_, slice)| (slice.version, slice.first)).collect();
        outdated.retain(|slice| !replaced.contains(&(slice.version, slice.first)));
        self.store.remove(&space, &outdated.into_iter().collect::<Vec<_>>())?;

        wanted.sort_by_key(|(file, _)| file.origin);
        let (total, mut done, mut rest) = (record_count(&wanted), 0, wanted.as_slice());
        while !rest.is_empty() {
            let (batch, size);
            (batch, rest) = rest.split_at(batch_length(rest));
            size = record_count(batch);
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
            Vocabulary::update(&self.vocabulary_file(), &space, stamp, self.store.as_ref(), model)?;
        }
        Ok(self.store.settle_on(&space)?)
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
            let stamp =
                BuildHasherDefault::<DefaultHasher>::new().hash_one(self.store.slices(&space)?);
            Vocabulary::update(&self.vocabulary_file(), &space, stamp, self.store.as_ref(), words)?;
        }
        Ok(())
    }

    /// Nothing counts as embedded while the model cannot be had.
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
    for file in files {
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

fn batch_length(slices: &[(&FileEntry, Slice)]) -> usize {
    let mut records = 0;
    let has_room = |(_, slice): &&(_, Slice)| {
        let before = records;
        records += u64::from(slice.records);
        before < BATCH_RECORDS
    };
    slices.iter().take_while(has_room).count()
}

fn record_count(slices: &[(&FileEntry, Slice)]) -> u64 {
    slices.iter().map(|(_, slice)| u64::from(slice.records)).sum()
}
