//! Deletes the documents that no reader needs. Each step relies only on facts that can never become
//! false, so even a writer that has lost its lease does no harm here.

use std::ops::Range;

use bson::{Document, doc};

use super::MongoStore;
use super::layout::{EMBEDDINGS, FILE_COLLECTIONS, FILES, MANIFESTS, OVERFLOW, SLICES, WORKSPACES};
use super::manifest::{ManifestLink, Page};
use super::parts::{self, ids_of};
use crate::store::mongo_client::Find;
use crate::store::{Result, damaged};

/// How long a reader may go on with a revision after the next one.
const GRACE_MS: i64 = 3600 * 1000;

impl MongoStore {
    /// Deletes the workspace's records and vectors.
    pub fn discard(&self) -> Result<()> {
        self.mongo.delete(WORKSPACES, doc! { "_id": &self.workspace })?;
        for collection in
            FILE_COLLECTIONS.into_iter().chain([MANIFESTS, OVERFLOW, SLICES, EMBEDDINGS])
        {
            self.mongo.delete(collection, doc! { "workspace": &self.workspace })?;
        }
        Ok(())
    }

    /// Deletes the documents of a write that can no longer be published.
    pub(super) fn undo(&self, write: i64) -> Result<()> {
        self.delete(&FILE_COLLECTIONS, &[ids_of(write)])?;
        self.mongo.delete(MANIFESTS, parts::among(ids_of(write)))?;
        self.change_head(doc! {}, doc! { "$pull": { "unfinished": write } }).map(drop)
    }

    /// Marks the files of a published revision as current, and those that it replaced as retired.
    pub(super) fn mark_files(&self, link: &ManifestLink) -> Result<()> {
        for page in parts::read(&self.mongo, MANIFESTS, parts::among(link.ids()))? {
            let retired = parts::decode::<Page>(&page)?.retired;
            if !retired.is_empty() {
                let retire =
                    doc! { "$set": { "current": false }, "$currentDate": { "retired": true } };
                self.mongo.update(FILES, doc! { "_id": { "$in": retired } }, retire)?;
            }
        }
        let mut unmarked = parts::among(ids_of(link.first >> 32));
        unmarked.insert("current", doc! { "$exists": false });
        self.mongo.update(FILES, unmarked, doc! { "$set": { "current": true } })?;
        self.change_head(doc! {}, doc! { "$pull": { "unsettled": { "first": link.first } } })
            .map(drop)
    }

    /// Cleans up after the last link of `chain` has been published.
    pub(super) fn clean_up(&self, chain: &[ManifestLink]) -> Result<()> {
        chain.last().into_iter().try_for_each(|link| self.mark_files(link))?;
        if let [whole] = chain {
            self.collect(MANIFESTS, &[MANIFESTS], doc! { "revision": { "$lt": whole.revision } })?;
        }
        self.collect_files(GRACE_MS)
    }

    /// Deletes the files that were retired at least `grace_ms` ago.
    pub(in crate::store) fn collect_files(&self, grace_ms: i64) -> Result<()> {
        let is_old = doc! { "$lte": ["$retired", { "$subtract": ["$$NOW", grace_ms] }] };
        self.collect(
            FILES,
            &FILE_COLLECTIONS,
            doc! { "retired": { "$type": "date" }, "$expr": is_old },
        )
    }

    /// Deletes from `collections` the ids of the documents that `filter` finds in `owners`.
    fn collect(&self, owners: &str, collections: &[&str], mut filter: Document) -> Result<()> {
        filter.insert("workspace", &self.workspace);
        let found = self.mongo.find(owners, Find::in_order(filter).only(doc! { "end": 1 }))?;
        let mut ranges: Vec<Range<i64>> = Vec::new();
        for owner in found {
            let first = owner.get_i64("_id").map_err(damaged)?;
            let end = owner.get_i64("end").unwrap_or(first + 1);
            match ranges.last_mut().filter(|last| last.end == first) {
                Some(last) => last.end = end,
                None => ranges.push(first..end),
            }
        }
        ranges.chunks(100).try_for_each(|some| self.delete(collections, some))
    }

    fn delete(&self, collections: &[&str], ranges: &[Range<i64>]) -> Result<()> {
        let any = |filter: fn(Range<i64>) -> Document| {
            doc! { "$or": ranges.iter().cloned().map(filter).collect::<Vec<_>>() }
        };
        self.mongo.delete(OVERFLOW, any(parts::overflow_of))?;
        Ok(collections
            .iter()
            .try_for_each(|collection| self.mongo.delete(collection, any(parts::among)))?)
    }
}
