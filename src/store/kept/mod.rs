//! Data that cannot be rebuilt, as BSON documents in named collections.
//!
//! Kept data is stored apart from the index, and nothing here ever discards it. A back end needs no
//! transactions, because only a single document has to change atomically. The modules that own the
//! documents decide what they mean.

mod collections;
mod mongo;
mod sqlite;

use std::hash::{BuildHasher, RandomState};

use bson::RawDocumentBuf;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::mongo_client::MongoError;

pub use collections::*;
pub use mongo::MongoKept;
pub use sqlite::SqliteKept;

/// The version of the collections and their documents. Every later version of Percept reads this
/// format.
pub const FORMAT: i64 = 1;

/// The result of an operation on kept data.
pub type Result<T> = std::result::Result<T, KeptError>;

/// Why kept data could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
pub enum KeptError {
    #[error(
        "the kept data has format {found}, and this version of Percept knows formats up to {FORMAT}"
    )]
    TooNew { found: i64 },
    #[error("the kept data is damaged: {0}")]
    Damaged(String),
    #[error("the kept data cannot be used: {0}")]
    Unavailable(String),
    #[error(transparent)]
    Server(#[from] MongoError),
}

/// A store of kept data. Each document has a string id in `_id`. A collection that was never
/// written to is empty.
pub trait Kept: Send + Sync {
    /// Looks up each id, and returns the results in the same order.
    fn get(&self, collection: &str, ids: &[&str]) -> Result<Vec<Option<RawDocumentBuf>>>;

    /// Returns the documents whose id begins with `id_prefix`, in order of id.
    fn list(&self, collection: &str, id_prefix: &str) -> Result<Vec<RawDocumentBuf>>;

    /// Makes the changes in their order. After an error, the first few may have been made.
    fn write(&self, changes: &[Change]) -> Result<()>;

    /// Leases the jobs that nobody else holds, and returns which leases were won. Each job is an id
    /// and a description. A lease lasts until it is released or this process dies. A local store
    /// grants every lease, since a file lock keeps other processes out.
    fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        Ok(vec![true; jobs.len()])
    }

    /// Gives up the leases on these job ids.
    fn release(&self, _jobs: &[&str]) -> Result<()> {
        Ok(())
    }
}

/// One write to a collection.
#[derive(Clone)]
pub enum Change {
    /// Adds a document, replacing any with the same id.
    Put { collection: &'static str, document: RawDocumentBuf },
    /// Removes a document, if it exists.
    Remove { collection: &'static str, id: String },
    /// Adds to numbers in a document, which start at 0. No sum is lost when several processes add
    /// at once.
    Add { collection: &'static str, id: String, amounts: Vec<(&'static str, i64)> },
}

/// Looks up each id, and deserializes the documents that are found.
pub fn get_as<T: DeserializeOwned>(
    kept: &dyn Kept,
    collection: &str,
    ids: &[&str],
) -> Result<Vec<Option<T>>> {
    kept.get(collection, ids)?.iter().map(|found| found.as_ref().map(decode).transpose()).collect()
}

/// Deserializes the documents whose id begins with `id_prefix`, in order of id.
pub fn list_as<T: DeserializeOwned>(
    kept: &dyn Kept,
    collection: &str,
    id_prefix: &str,
) -> Result<Vec<T>> {
    kept.list(collection, id_prefix)?.iter().map(decode).collect()
}

fn decode<T: DeserializeOwned>(document: &RawDocumentBuf) -> Result<T> {
    Ok(bson::deserialize_from_slice(document.as_bytes())?)
}

/// Returns a random id that begins with `initial`. It is short enough to type, and needs no
/// coordination between machines.
pub fn new_id(initial: char) -> String {
    format!("{initial}{:012x}", RandomState::new().hash_one(std::time::SystemTime::now()) >> 16)
}

impl Change {
    /// Serializes a document, which must have an `_id`, into a [`Change::Put`].
    pub fn put(collection: &'static str, document: &impl Serialize) -> Result<Change> {
        Ok(Change::Put { collection, document: bson::serialize_to_raw_document_buf(document)? })
    }

    /// Returns the collection that the change writes to.
    pub fn collection(&self) -> &'static str {
        let (Change::Put { collection, .. }
        | Change::Remove { collection, .. }
        | Change::Add { collection, .. }) = self;
        collection
    }
}

impl From<bson::error::Error> for KeptError {
    fn from(error: bson::error::Error) -> KeptError {
        KeptError::Damaged(error.to_string())
    }
}
