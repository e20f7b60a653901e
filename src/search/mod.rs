//! Finds records by words, by meaning, by name and by exact text.
//!
//! The search index is derived from the store and stamped with its revision. Every back end
//! therefore ranks alike, and losing the index costs only time. The index holds no records, only
//! their positions in the store.

mod combine;
mod cover;
mod excerpt;
mod expand;
mod found;
mod grep;
mod index;
mod intent;
mod lexicon;
mod likeness;
mod locale;
mod meaning;
mod names;
mod postings;
mod prior;
mod question;
mod rank;
mod ranked;
mod score;
mod tally;
#[cfg(test)]
mod tests;
mod translations;
mod trigrams;

use std::path::Path;
use std::sync::Arc;

use crate::model::vectors::VectorError;
use crate::store::{Snapshot, StoreError};
use crate::util::error::Error;
use index::TermIndex;

pub use combine::Scope;
pub use cover::{Cover, Terms};
pub use found::{Match, each_value};
pub use grep::{FILES_AT_ONCE, Pattern, ReadText};
pub use likeness::Similarity;
pub use meaning::{Coverage, Meaning};
pub use ranked::Ranked;

/// Searches one revision by words and names, and by meaning where there are vectors.
pub struct SearchIndex {
    terms: Arc<TermIndex>,
    meaning: Option<Meaning>,
}

impl SearchIndex {
    /// Opens the index in `index_dir` and updates it to the snapshot. A damaged index is rebuilt.
    pub fn open(index_dir: &Path, snapshot: &dyn Snapshot) -> Result<SearchIndex> {
        Ok(SearchIndex { terms: TermIndex::open(index_dir, snapshot)?.into(), meaning: None })
    }

    /// Builds an index in `scratch` for a snapshot with drafts, starting from the index in
    /// `index_dir`, which stays unchanged.
    pub fn forked(
        index_dir: &Path,
        scratch: &Path,
        snapshot: &dyn Snapshot,
    ) -> Result<SearchIndex> {
        Ok(SearchIndex {
            terms: TermIndex::forked(index_dir, scratch, snapshot)?.into(),
            meaning: None,
        })
    }

    /// Deletes the index in `index_dir`, so that the next search rebuilds it.
    pub fn discard(index_dir: &Path) -> Result<()> {
        TermIndex::discard(index_dir)
    }

    /// Returns a handle to the same index that also searches by meaning, as far as there are
    /// vectors.
    pub fn with_meaning(&self, meaning: Option<Meaning>) -> SearchIndex {
        SearchIndex { terms: Arc::clone(&self.terms), meaning }
    }

    /// Whether the index holds exactly the snapshot's records and summaries.
    pub fn is_current_for(&self, snapshot: &dyn Snapshot) -> Result<bool> {
        Ok(self.terms.revisions == (snapshot.head(), snapshot.summary_revision()?))
    }

    /// Returns the notes for the user that the searches so far have left about their vectors.
    pub fn notes(&self) -> Vec<String> {
        self.meaning.iter().flat_map(Meaning::notes).collect()
    }
}

/// Why a search or an update of its index failed.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Vectors(#[from] VectorError),
    #[error("the search index cannot be used: {0}")]
    Index(#[from] tantivy::TantivyError),
    #[error("the search index cannot be used: {0}")]
    Io(#[from] std::io::Error),
}

/// The result of a search or an update of its index.
pub type Result<T> = std::result::Result<T, SearchError>;

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Error {
        match error {
            SearchError::Store(error) => error.into(),
            other => Error::new("search-index", other.to_string())
                .hint("run `percept index --full` to build it again"),
        }
    }
}
