//! Has a language model summarise every record, from the leaves up to the project.
//!
//! A summary is stored under a hash of everything that went into it, and is attached to the records
//! that have that input now. Nothing is therefore paid for twice, and a run that stops anywhere can
//! be resumed. Nothing here depends on a front end.

mod attach;
mod author;
mod batch;
mod cache;
mod compact;
mod field;
mod input;
mod node;
mod outline;
mod overlay;
mod privacy;
mod recipe;
mod report;
mod run;
mod schema;
mod select;
mod store;
#[cfg(test)]
mod tests;
mod tree;

use crate::store::StoreError;
use crate::store::kept::KeptError;

pub use attach::Mode;
pub use author::{Estimator, ModelSummarizer, Refused, Summarizer};
pub use cache::Cached;
pub use overlay::Overlay;
pub use privacy::Privacy;
pub use recipe::{Recipe, Settings, SummarySources};
pub use report::SummaryReport;
pub use run::Run;
pub use store::SummaryStore;
pub use tree::Known;

/// The result of work on summaries.
pub type Result<T> = std::result::Result<T, SummaryError>;

/// Why summaries could not be read or planned.
#[derive(Debug, thiserror::Error)]
pub enum SummaryError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Kept(#[from] KeptError),
    /// A project's own schema or prompt is wrong.
    #[error("percept/{file}: {cause}")]
    Recipe { file: String, cause: String },
}

/// Hashes several parts. The hash is stored, so the same parts must give the same hash in every
/// version.
fn digest(parts: &[&[u8]]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize()
}

fn short_digest(parts: &[&[u8]]) -> i64 {
    i64::from_le_bytes(*digest(parts).as_bytes().first_chunk().expect("a digest has 32 bytes"))
}
