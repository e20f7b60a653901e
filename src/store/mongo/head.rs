//! A workspace's head document, which holds its current revision and the lease on writing the next.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use bson::{DateTime, Document, doc};
use serde::{Deserialize, Serialize};

use super::layout::{FILES, WORKSPACES};
use super::manifest::ManifestLink;
use super::{MongoStore, parts};
use crate::store::mongo_client::{Find, MongoError};
use crate::store::{Head, Result, StoreError, damaged, unwritable};

/// One project's branch in a MongoDB database.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Workspace {
    /// The name that `--workspace` takes.
    pub name: String,
    /// The workspace's current revision.
    pub revision: u64,
    /// When that revision was published, in RFC 3339.
    pub published: String,
    /// The machine and folder that the workspace follows. This is empty after a copy from
    /// elsewhere.
    pub checkout: String,
}

/// A workspace's document in the `workspaces` collection.
#[derive(Deserialize)]
pub struct HeadDocument {
    #[serde(rename = "_id")]
    name: String,
    /// The random id of the workspace's store.
    pub store: i64,
    /// The current revision, or 0 before the first.
    pub revision: i64,
    /// A manifest of all files, followed by the manifests of each later revision's changes.
    pub chain: Vec<ManifestLink>,
    checkout: String,
    published: Option<DateTime>,
    lease: Option<Lease>,
    /// The writes that have begun and were not published.
    pub unfinished: Vec<i64>,
    /// The published revisions whose files are not yet marked as current or retired.
    pub unsettled: Vec<ManifestLink>,
}

#[derive(Deserialize)]
struct Lease {
    holder: String,
}

impl HeadDocument {
    /// Returns the current revision. A workspace with none has the default head.
    pub fn head(&self) -> Head {
        Head {
            store: if self.revision == 0 { 0 } else { self.store },
            revision: self.revision as u64,
        }
    }

    /// Returns what users are shown of the workspace.
    pub fn describe(&self) -> Workspace {
        Workspace {
            name: self.name.clone(),
            revision: self.revision as u64,
            published: self
                .published
                .and_then(|time| time.try_to_rfc3339_string().ok())
                .unwrap_or_default(),
            checkout: self.checkout.clone(),
        }
    }
}

impl MongoStore {
    /// Makes the workspace follow a checkout, or no checkout if `checkout` is empty.
    pub fn follow(&self, checkout: &str) -> Result<()> {
        self.change_head(doc! {}, doc! { "$set": { "checkout": checkout } }).map(drop)
    }

    /// Reads the head document, if the workspace exists.
    pub(super) fn read_head(&self) -> Result<Option<HeadDocument>> {
        self.mongo
            .find(WORKSPACES, Find::all(doc! { "_id": &self.workspace }))?
            .first()
            .map(|found| parts::decode(found))
            .transpose()
    }

    /// Takes the lease on writing the revision after `base`. This waits long enough for another
    /// lease to expire, in case its holder has died.
    pub(super) fn take_lease(&self, base: Head, write: i64) -> Result<HeadDocument> {
        let mut expected = doc! { "revision": base.revision as i64 };
        if base.revision == 0 {
            self.add_head()?;
        } else {
            expected.insert("store", base.store);
        }
        let has_run_out = doc! { "$expr": { "$lt": ["$lease.until", "$$NOW"] } };
        expected.insert(
            "$or",
            vec![doc! { "lease": null }, doc! { "lease.holder": &self.holder }, has_run_out],
        );
        let lease = doc! {
            "write": write, "holder": { "$literal": &self.holder }, "until": self.mongo.lease_end(),
        };
        let unfinished = doc! { "$setUnion": ["$unfinished", [write]] };
        let take = vec![doc! { "$set": { "lease": lease, "unfinished": unfinished } }];
        let started = Instant::now();
        loop {
            if let Some(head) = self.change_head(expected.clone(), take.clone())? {
                return Ok(head);
            }
            let head =
                self.read_head()?.filter(|head| head.head() == base).ok_or(StoreError::Conflict)?;
            if let Some(Lease { holder }) =
                head.lease.filter(|_| started.elapsed() > self.mongo.lease * 2)
            {
                let message =
                    format!("the workspace {} is being updated from {holder}", self.workspace);
                return Err(MongoError::new("store", message, "try again when that is done").into());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Extends the lease, and returns false if it has been lost.
    pub(super) fn renew_lease(&self, write: i64) -> Result<bool> {
        let renew = vec![doc! { "$set": { "lease.until": self.mongo.lease_end() } }];
        Ok(self.change_head(doc! { "lease.write": write }, renew)?.is_some())
    }

    /// Releases the lease, if this write still holds it.
    pub(super) fn give_up_lease(&self, write: i64) -> Result<()> {
        self.change_head(doc! { "lease.write": write }, doc! { "$set": { "lease": null } })
            .map(drop)
    }

    /// Publishes a revision atomically. The last link of `chain` is the new one.
    pub(super) fn advance(&self, write: i64, chain: &[ManifestLink]) -> Result<()> {
        let (links, own) =
            (bson::serialize_to_bson(chain).map_err(unwritable)?, &chain[chain.len() - 1]);
        let mut set = doc! { "chain": links, "lease": null };
        if own.revision == 1 {
            set.insert("checkout", &self.checkout);
        }
        let advance = doc! {
            "$set": set,
            "$inc": { "revision": 1_i64 },
            "$currentDate": { "published": true },
            "$pull": { "unfinished": write },
            "$push": { "unsettled": bson::serialize_to_bson(own).map_err(unwritable)? },
        };
        // If only the reply was lost, the retry finds no lease. The link is then in the chain, or
        // its files have been marked already.
        let settled = || {
            let mut filter = parts::among(parts::ids_of(write));
            filter.insert("current", doc! { "$exists": true });
            self.mongo.find(FILES, Find::all(filter).at_most(1))
        };
        let is_done = self.change_head(doc! { "lease.write": write }, advance)?.is_some()
            || self.read_head()?.is_some_and(|head| head.chain.contains(own))
            || !settled()?.is_empty();
        if is_done { Ok(()) } else { Err(StoreError::Conflict) }
    }

    /// Updates the head document if it matches `filter`, and returns its new state.
    pub(super) fn change_head(
        &self,
        mut filter: Document,
        update: impl Into<mongodb::options::UpdateModifications>,
    ) -> Result<Option<HeadDocument>> {
        filter.insert("_id", &self.workspace);
        let changed = self.mongo.change(WORKSPACES, filter, update.into(), false)?;
        changed.map(|head| bson::deserialize_from_document(head).map_err(damaged)).transpose()
    }

    fn add_head(&self) -> Result<()> {
        let store = RandomState::new().hash_one(&self.workspace) as i64;
        let head = bson::rawdoc! {
            "_id": self.workspace.as_str(), "store": store, "revision": 0_i64, "checkout": "",
            "chain": [], "unfinished": [], "unsettled": [],
        };
        Ok(self.mongo.insert(WORKSPACES, &[head])?)
    }
}
