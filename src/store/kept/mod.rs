//! Data that cannot be built again, as BSON documents in named collections.
//!
//! It lies apart from the index, and nothing here ever discards it. A back end needs no
//! transactions: only a single document has to change in one step. What the documents mean is their
//! owners' business.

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

/// Of the collections and their documents. Every later version of Percept reads this one.
pub const FORMAT: i64 = 1;

pub type Result<T> = std::result::Result<T, KeptError>;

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

/// A document has its id as the text `_id`. A collection that nothing was written to is empty.
pub trait Kept: Send + Sync {
    /// One answer for each id, in their order.
    fn get(&self, collection: &str, ids: &[&str]) -> Result<Vec<Option<RawDocumentBuf>>>;

    /// The documents whose id begins so, in order of id.
    fn list(&self, collection: &str, id_prefix: &str) -> Result<Vec<RawDocumentBuf>>;

    /// Makes the changes in their order. After an error, the first few may have been made.
    fn write(&self, changes: &[Change]) -> Result<()>;

    /// Takes on those jobs that nobody else holds, each given as its id and what it is about, and
    /// says which those are. They are held until they are released or this process dies. On one
    /// machine a file's lock does that instead.
    fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        Ok(vec![true; jobs.len()])
    }

    fn release(&self, _jobs: &[&str]) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone)]
pub enum Change {
    /// Adds a document, in place of any with its id.
    Put {
        collection: &'static str,
        document: RawDocumentBuf,
    },
    Remove {
        collection: &'static str,
        id: String,
    },
    /// Adds to numbers in a document, which start at 0. No sum is lost when several processes add
    /// at once.
    Add {
        collection: &'static str,
        id: String,
        amounts: Vec<(&'static str, i64)>,
    },
}

pub fn get_as<T: DeserializeOwned>(
    kept: &dyn Kept,
    collection: &str,
    ids: &[&str],
) -> Result<Vec<Option<T>>> {
    kept.get(collection, ids)?.iter().map(|found| found.as_ref().map(decode).transpose()).collect()
}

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

/// Short enough to type, and made on any machine without asking the others.
pub fn new_id(initial: char) -> String {
    format!("{initial}{:012x}", RandomState::new().hash_one(std::time::SystemTime::now()) >> 16)
}

impl Change {
    pub fn put(collection: &'static str, document: &impl Serialize) -> Result<Change> {
        Ok(Change::Put { collection, document: bson::serialize_to_raw_document_buf(document)? })
    }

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
