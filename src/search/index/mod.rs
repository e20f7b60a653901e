//! Opens the tantivy index and keeps it level with the store.

mod document;
mod schema;
mod traits;

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tantivy::{Index, IndexWriter, ReloadPolicy, Searcher, Term};

use super::{Result, SearchError};
use crate::lock::Lock;
use crate::record::FileVersion;
use crate::store::{Head, Snapshot};
use document::Document;

pub use document::GLOSS_MARK;
pub use schema::{Fields, TRAITS, VERSION};
pub use traits::Traits;

const WRITER_MEMORY_BYTES: usize = 48 << 20;

pub struct SearchIndex {
    pub(super) searcher: Searcher,
    pub(super) fields: Fields,
    pub(super) file_count: usize,
}

/// What an index was last caught up with.
#[derive(Default, Serialize, Deserialize)]
struct Stamp {
    /// Of the code that built it.
    fingerprint: String,
    store: i64,
    revision: u64,
    file_count: usize,
}

impl SearchIndex {
    /// Opens the index in `index_dir`, first catching it up with the snapshot. A damaged one is built anew.
    pub fn open(index_dir: &Path, snapshot: &dyn Snapshot) -> Result<SearchIndex> {
        let dir = index_dir.join("search-index");
        let current = || {
            let index = Index::open_in_dir(&dir).ok()?;
            // A later revision will do: hits that the snapshot lacks are dropped.
            Stamp::of(&index)
                .filter(|head| head.store == snapshot.head().store && head.revision >= snapshot.head().revision)?;
            SearchIndex::reading(&index).ok()
        };
        if let Some(index) = current() {
            return Ok(index);
        }
        let _lock = Lock::wait(&index_dir.join("search.lock"))?;
        if let Some(index) = current() {
            return Ok(index);
        }
        let usable = Index::open_in_dir(&dir).ok().filter(|index| Stamp::of(index).is_some());
        match usable.map(|index| catch_up(&index, snapshot)) {
            Some(outcome @ (Ok(_) | Err(SearchError::Store(_)))) => outcome,
            _ => {
                SearchIndex::discard(index_dir)?;
                std::fs::create_dir_all(&dir)?;
                catch_up(&Index::create_in_dir(&dir, schema::build().0)?, snapshot)
            }
        }
    }

    pub fn discard(index_dir: &Path) -> Result<()> {
        match std::fs::remove_dir_all(index_dir.join("search-index")) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn reading(index: &Index) -> Result<SearchIndex> {
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(SearchIndex {
            searcher: reader.searcher(),
            fields: schema::build().1,
            file_count: Stamp::of(index).unwrap_or_default().file_count,
        })
    }

    fn versions(&self) -> Result<FxHashSet<FileVersion>> {
        let mut versions = FxHashSet::default();
        for segment in self.searcher.segment_readers() {
            let column = segment.fast_fields().i64(VERSION)?;
            versions.extend(segment.doc_ids_alive().filter_map(|doc| column.first(doc)).map(FileVersion));
        }
        Ok(versions)
    }
}

impl Stamp {
    /// `None` for an index that other code than this built.
    fn of(index: &Index) -> Option<Stamp> {
        let stamp: Stamp = serde_json::from_str(&index.load_metas().ok()?.payload?).ok()?;
        (stamp.fingerprint == env!("SEARCH_FINGERPRINT")).then_some(stamp)
    }
}

fn catch_up(index: &Index, snapshot: &dyn Snapshot) -> Result<SearchIndex> {
    let before = SearchIndex::reading(index)?;
    let mut outdated = before.versions()?;
    let mut missing: Vec<FileVersion> = snapshot.versions()?.into_iter().map(|(_, version)| version).collect();
    let file_count = missing.len();
    missing.retain(|version| !outdated.remove(version));

    schema::register_tokenizer(index);
    let threads = if missing.len() > 100 { rayon::current_num_threads().min(4) } else { 1 };
    let mut writer: IndexWriter<Document> = index.writer_with_num_threads(threads, threads * WRITER_MEMORY_BYTES)?;
    for version in outdated {
        writer.delete_term(Term::from_field_i64(before.fields.version, version.0));
    }
    missing.into_par_iter().try_for_each(|version| {
        document::for_each(snapshot, version, before.fields, |document| Ok(writer.add_document(document).map(drop)?))
    })?;
    let Head { store, revision } = snapshot.head();
    let mut commit = writer.prepare_commit()?;
    let stamp = Stamp { fingerprint: env!("SEARCH_FINGERPRINT").into(), store, revision, file_count };
    commit.set_payload(&serde_json::to_string(&stamp).map_err(std::io::Error::other)?);
    commit.commit()?;
    writer.wait_merging_threads()?;
    SearchIndex::reading(index)
}
