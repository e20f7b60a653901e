//! A studio's store, which is one workspace of a MongoDB database. `docs/mongodb.md` describes the
//! documents.
//!
//! Each write has a number, and owns all the ids whose upper half is that number, so the documents
//! of two writers never mix. A document counts only once a manifest lists it and the workspace's
//! head names that manifest. The head changes atomically, and only for the holder of its lease.

mod head;
mod layout;
mod manifest;
mod parts;
mod read;
mod sweep;
mod vectors;
mod write;

use std::sync::Arc;

use bson::doc;
use parking_lot::Mutex;

use super::{Head, Result, Snapshot, Store, StoreError, Writer};
use crate::store::mongo_client::{Find, Mongo};
use head::HeadDocument;
use manifest::Manifest;

pub use head::Workspace;
pub use vectors::MongoVectors;

/// The records of one workspace in MongoDB.
#[derive(Clone)]
pub struct MongoStore {
    mongo: Arc<Mongo>,
    workspace: String,
    /// The machine and folder that this process writes from.
    checkout: String,
    /// The name of the local lock that this process writes under. A lease with the same name
    /// belongs to a process that has died.
    holder: String,
    newest: Arc<Mutex<Arc<Manifest>>>,
}

impl MongoStore {
    /// Makes a handle to a workspace without contacting the server.
    pub fn new(mongo: &Arc<Mongo>, workspace: &str, checkout: &str, holder: &str) -> MongoStore {
        MongoStore {
            mongo: Arc::clone(mongo),
            workspace: workspace.into(),
            checkout: checkout.into(),
            holder: holder.into(),
            newest: Arc::default(),
        }
    }

    /// Lists the workspaces that have a revision, in order of name.
    pub fn workspaces(mongo: &Mongo) -> Result<Vec<Workspace>> {
        let found =
            mongo.find(layout::WORKSPACES, Find::in_order(doc! { "revision": { "$gt": 0 } }))?;
        found.iter().map(|found| Ok(parts::decode::<HeadDocument>(found)?.describe())).collect()
    }

    /// Describes this workspace, or returns `None` until it has a revision.
    pub fn describe(&self) -> Result<Option<Workspace>> {
        Ok(self.read_head()?.filter(|head| head.revision > 0).map(|head| head.describe()))
    }

    fn manifest(&self) -> Result<Arc<Manifest>> {
        let mut tried = None;
        loop {
            let Some(head) = self.read_head()?.filter(|head| head.revision > 0) else {
                return Ok(Arc::default());
            };
            let known = Arc::clone(&self.newest.lock());
            match Manifest::at(head.head(), &head.chain, known, &self.mongo)? {
                Some(manifest) => return Ok(self.remember(manifest)),
                // A revision's links are deleted as soon as a later manifest lists all files, so
                // the head is read again.
                None if tried.replace(head.revision) != Some(head.revision) => {}
                None => {
                    return Err(StoreError::Damaged(format!(
                        "revision {} has lost its manifest",
                        head.revision
                    )));
                }
            }
        }
    }

    fn remember(&self, manifest: Arc<Manifest>) -> Arc<Manifest> {
        *self.newest.lock() = Arc::clone(&manifest);
        manifest
    }
}

impl Store for MongoStore {
    fn snapshot(&self) -> Result<Box<dyn Snapshot>> {
        Ok(Box::new(read::MongoSnapshot {
            mongo: Arc::clone(&self.mongo),
            manifest: self.manifest()?,
            fetched: Mutex::default(),
        }))
    }

    fn writer(&self, base: Head) -> Result<Box<dyn Writer>> {
        Ok(Box::new(write::MongoWriter::begin(self, base)?))
    }
}
