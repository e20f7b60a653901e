//! Finds records by words, by meaning and by name.
//!
//! The index here is derived: it is stamped with the store's revision and caught up from it, so every back end ranks
//! alike and losing it costs only time. It holds no record, only where each stands in the store.

mod directory;
mod index;
mod intent;
mod lexicon;
mod likeness;
mod meaning;
mod names;
mod postings;
mod question;
mod rank;
mod score;
#[cfg(test)]
mod tests;
mod widen;

use crate::model::vectors::VectorError;
use crate::store::StoreError;
use crate::util::error::Error;

pub use index::SearchIndex;
pub use likeness::Likeness;
pub use meaning::{Coverage, Meaning};
pub use rank::Scope;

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
