//! Opens the tantivy index, and updates it to match the store.

mod disk;
mod doc_table;
mod document;
mod features;
mod schema;
mod segments;
pub mod text;

use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tantivy::query::{BooleanQuery, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{Index, IndexSettings, IndexWriter, ReloadPolicy, Searcher, Term};

use super::{Result, SearchError};
use crate::record::FileVersion;
use crate::store::{Head, Snapshot};
use crate::util::lock::Lock;
use disk::{IoCause, RetryingDirectory};
use document::Document;
use schema::{SUMMARY_STAMP, VERSION};
use segments::{SEGMENT_MEMORY_BYTES, Segments};

pub use doc_table::{Doc, DocTable};
pub use document::GLOSS_MARK;
pub use features::RankFeatures;
pub use schema::Fields;

const FILES_PER_BATCH: usize = 48;

/// The tantivy index of one revision's terms.
pub struct TermIndex {
    /// Reads the index's segments.
    pub(super) searcher: Searcher,
    /// The fields of the index.
    pub(super) fields: Fields,
    /// The table of documents, which the first search reads.
    pub(super) doc_table: OnceLock<DocTable>,
    /// How many files the index holds.
    pub(super) file_count: usize,
    /// The revisions of the records and of the summaries that the index holds.
    pub(super) revisions: (Head, i64),
}

/// The revision that an index was last updated to, which is stored with its commit.
#[derive(Default, Serialize, Deserialize)]
struct Stamp {
    /// The fingerprint of the code that built the index.
    fingerprint: String,
    store: i64,
    revision: u64,
    summary_revision: i64,
    file_count: usize,
}

impl TermIndex {
    /// Opens the index in `index_dir`, first updating it to the snapshot. A damaged index is
    /// rebuilt.
    pub fn open(index_dir: &Path, snapshot: &dyn Snapshot) -> Result<TermIndex> {
        let dir = index_dir.join("search-index");
        let (head, summary_revision) = (snapshot.head(), snapshot.summary_revision()?);
        let current = || {
            let index = open_index(&dir).ok()?;
            let stamp = Stamp::of(&index).ok()?.filter(|stamp| stamp.store == head.store)?;
            // A later revision will do: hits that the snapshot lacks are dropped.
            let is_current =
                stamp.revision == head.revision && stamp.summary_revision == summary_revision;
            (is_current || stamp.revision > head.revision).then_some(())?;
            TermIndex::reading(&index).ok()
        };
        if let Some(index) = current() {
            return Ok(index);
        }
        let _lock = Lock::wait(&index_dir.join("search.lock"))?;
        if let Some(index) = current() {
            return Ok(index);
        }
        let usable = open_index(&dir).and_then(|index| Ok(Stamp::of(&index)?.map(|_| index)));
        match usable.and_then(|index| index.map(|index| catch_up(&index, snapshot)).transpose()) {
            Ok(Some(index)) => Ok(index),
            Err(error @ SearchError::Store(_)) => Err(error),
            Err(SearchError::Index(error)) if error.is_refusal() => Err(error.into()),
            _ => {
                remove(&dir)?;
                std::fs::create_dir_all(&dir)?;
                let folder = RetryingDirectory::open(&dir)?;
                catch_up(
                    &Index::create(folder, schema::build().0, IndexSettings::default())?,
                    snapshot,
                )
            }
        }
    }

    /// Builds an index in `scratch` from the one in `index_dir`, which stays unchanged.
    pub fn forked(index_dir: &Path, scratch: &Path, snapshot: &dyn Snapshot) -> Result<TermIndex> {
        let lock = Lock::wait(&index_dir.join("search.lock"))?;
        // Tantivy never writes to a finished file, so two indexes can share one.
        for entry in index_dir.join("search-index").read_dir()? {
            let (from, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            if !name.to_string_lossy().ends_with(".lock") {
                std::fs::hard_link(&from, scratch.join(&name))
                    .or_else(|_| std::fs::copy(&from, scratch.join(&name)).map(drop))?;
            }
        }
        drop(lock);
        catch_up(&open_index(scratch)?, snapshot)
    }

    /// Deletes the index in `index_dir`.
    pub fn discard(index_dir: &Path) -> Result<()> {
        let _lock = Lock::wait(&index_dir.join("search.lock"))?;
        remove(&index_dir.join("search-index"))
    }

    fn reading(index: &Index) -> Result<TermIndex> {
        // The stamp is read first, so that it is never newer than the segments.
        let Stamp { store, revision, summary_revision, file_count, .. } =
            Stamp::of(index)?.unwrap_or_default();
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(TermIndex {
            searcher: reader.searcher(),
            fields: schema::build().1,
            doc_table: OnceLock::new(),
            file_count,
            revisions: (Head { store, revision }, summary_revision),
        })
    }

    /// Returns each indexed file with the stamp of its summaries.
    fn files(&self) -> Result<FxHashSet<(FileVersion, i64)>> {
        let mut files = FxHashSet::default();
        for segment in self.searcher.segment_readers() {
            let (versions, stamps) =
                (segment.fast_fields().i64(VERSION)?, segment.fast_fields().i64(SUMMARY_STAMP)?);
            files.extend(
                segment
                    .doc_ids_alive()
                    .filter_map(|doc| versions.first(doc).map(FileVersion).zip(stamps.first(doc))),
            );
        }
        Ok(files)
    }
}

impl Stamp {
    /// Returns `None` for an index that a different version of the code built.
    fn of(index: &Index) -> Result<Option<Stamp>> {
        let stamp = index
            .load_metas()?
            .payload
            .and_then(|payload| serde_json::from_str::<Stamp>(&payload).ok());
        Ok(stamp.filter(|stamp| stamp.fingerprint == env!("SEARCH_FINGERPRINT")))
    }
}

fn open_index(dir: &Path) -> Result<Index> {
    Ok(Index::open(RetryingDirectory::open(dir)?)?)
}

/// Deletes the index while the caller holds the lock. A reader takes no lock and makes a file in
/// the folder when it opens the index, so the folder is moved away first.
fn remove(dir: &Path) -> Result<()> {
    let gone = dir.with_extension("gone");
    drop(std::fs::remove_dir_all(&gone));
    match std::fs::rename(dir, &gone) {
        Ok(()) => drop(std::fs::remove_dir_all(gone)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
        Err(_) => std::fs::remove_dir_all(dir)?,
    }
    Ok(())
}

fn catch_up(index: &Index, snapshot: &dyn Snapshot) -> Result<TermIndex> {
    let before = TermIndex::reading(index)?;
    let mut outdated = before.files()?;
    let stamps: FxHashMap<FileVersion, i64> = snapshot.summary_stamps()?.into_iter().collect();
    let stamped = |(_, version)| (version, stamps.get(&version).copied().unwrap_or_default());
    let mut missing: Vec<(FileVersion, i64)> =
        snapshot.versions()?.into_iter().map(stamped).collect();
    let (file_count, summary_revision) = (missing.len(), snapshot.summary_revision()?);
    missing.retain(|file| !outdated.remove(file));

    let mut writer: IndexWriter<Document> =
        index.writer_with_num_threads(1, SEGMENT_MEMORY_BYTES)?;
    for (version, stamp) in outdated {
        // A deletion reaches the new segments too, which may have the version with another stamp.
        let terms = [(before.fields.version, version.0), (before.fields.summary_stamp, stamp)];
        let terms = terms.map(|(field, value)| -> Box<dyn Query> {
            Box::new(TermQuery::new(Term::from_field_i64(field, value), IndexRecordOption::Basic))
        });
        writer.delete_query(Box::new(BooleanQuery::intersection(terms.into())))?;
    }
    let segments = Segments::new(&writer);
    let add = |documents| segments.add(documents);
    missing.par_chunks(FILES_PER_BATCH).try_for_each(|files| {
        snapshot.expect(&files.iter().map(|(version, _)| *version).collect::<Vec<_>>())?;
        files
            .par_iter()
            .try_for_each(|file| document::for_each(snapshot, *file, before.fields, add))
    })?;
    segments.finish()?;
    let Head { store, revision } = snapshot.head();
    let mut commit = writer.prepare_commit()?;
    let stamp = Stamp {
        fingerprint: env!("SEARCH_FINGERPRINT").into(),
        store,
        revision,
        summary_revision,
        file_count,
    };
    commit.set_payload(&serde_json::to_string(&stamp).map_err(std::io::Error::other)?);
    commit.commit()?;
    writer.wait_merging_threads()?;
    TermIndex::reading(index)
}
