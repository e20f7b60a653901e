//! Kept data in MongoDB. `_id` is `{workspace, id}` in a workspace's collections, and
//! `{project, id}` in a project's.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};

use bson::{Bson, Document, RawDocument, RawDocumentBuf, doc, rawdoc};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::collections::*;
use super::{Change, Kept, Result};
use crate::store::mongo_client::{self, Collection, Find, Heartbeat, Mongo};

const JOBS: &str = "summary_jobs";
const IDS_PER_QUERY: usize = 2000;

const TEXT_ID: (&str, &str) = ("_id", "string");
const PAIR_ID: (&str, &str) = ("_id", "object");
const LAYOUT: [Collection; 16] = [
    Collection {
        name: SUMMARIES,
        required: &[TEXT_ID, ("model", "string"), ("text", "string"), ("written", "date")],
        indexes: &[],
    },
    Collection { name: SUMMARY_USAGE, required: &[TEXT_ID], indexes: &[] },
    Collection { name: SUMMARY_STUDIO, required: &[TEXT_ID], indexes: &[] },
    Collection {
        name: SUMMARY_ATTACHMENTS,
        required: &[PAIR_ID, ("path", "string"), ("summary", "string")],
        indexes: &[],
    },
    Collection { name: SUMMARY_FILES, required: &[PAIR_ID, ("version", "long")], indexes: &[] },
    Collection { name: SUMMARY_STATE, required: &[PAIR_ID], indexes: &[] },
    Collection { name: CHANGES, required: &[PAIR_ID], indexes: &[] },
    Collection {
        name: MEMORIES,
        required: &[PAIR_ID, ("text", "string"), ("created", "date")],
        indexes: &[],
    },
    Collection { name: MEMORY_SUBJECTS, required: &[PAIR_ID, ("memory", "string")], indexes: &[] },
    Collection { name: RUNS, required: &[PAIR_ID, ("goal", "string")], indexes: &[] },
    Collection { name: THOUGHTS, required: &[PAIR_ID, ("started", "date")], indexes: &[] },
    Collection { name: STAGE_TAGS, required: &[PAIR_ID, ("tag", "string")], indexes: &[] },
    Collection { name: DRIFT_VERDICTS, required: &[PAIR_ID, ("reply", "string")], indexes: &[] },
    Collection { name: TOWNS, required: &[PAIR_ID, ("started", "date")], indexes: &[] },
    Collection { name: TOWN_PARTS, required: &[PAIR_ID], indexes: &[] },
    Collection {
        name: JOBS,
        required: &[TEXT_ID, ("worker", "string"), ("until", "date")],
        indexes: &[],
    },
];

/// One workspace's view of the kept data in a MongoDB database.
pub struct MongoKept {
    mongo: Arc<Mongo>,
    workspace: String,
    worker: String,
    held: Arc<Mutex<BTreeSet<String>>>,
    heartbeat: OnceLock<Heartbeat>,
}

impl MongoKept {
    /// Makes the view without contacting the server.
    pub fn new(mongo: &Arc<Mongo>, workspace: &str) -> MongoKept {
        let worker = format!(
            "{} {} {:x}",
            mongo_client::machine_name(),
            std::process::id(),
            RandomState::new().hash_one(workspace)
        );
        MongoKept {
            mongo: Arc::clone(mongo),
            workspace: workspace.into(),
            worker,
            held: Arc::default(),
            heartbeat: OnceLock::new(),
        }
    }

    fn id(&self, collection: &str, id: &str) -> Bson {
        let project = || self.workspace.split('@').next().unwrap_or_default();
        match collection {
            _ if DATABASE_COLLECTIONS.contains(&collection) => id.into(),
            _ if PROJECT_COLLECTIONS.contains(&collection) => {
                doc! { "project": project(), "id": id }.into()
            }
            _ => doc! { "workspace": &self.workspace, "id": id }.into(),
        }
    }

    /// Writes changes of one kind to one collection, in as few commands as possible.
    fn write_alike(&self, changes: &[Change]) -> Result<()> {
        let collection = changes[0].collection();
        let (mut removed, mut replaced) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Remove { id, .. } => removed.push(self.id(collection, id)),
                Change::Put { document, .. } => {
                    let (id, mut document) = (
                        self.id(collection, document.get_str("_id")?),
                        Document::try_from(document.as_ref())?,
                    );
                    document.insert("_id", &id);
                    replaced.push((doc! { "_id": id }, document.into()));
                }
                // On a replica set, the driver ensures that a retried increment is applied once.
                Change::Add { id, amounts, .. } => {
                    let amounts: Document = amounts
                        .iter()
                        .map(|(name, amount)| (name.to_string(), (*amount).into()))
                        .collect();
                    self.mongo.change(
                        collection,
                        doc! { "_id": self.id(collection, id) },
                        doc! { "$inc": amounts }.into(),
                        true,
                    )?;
                }
            }
        }
        removed
            .chunks(IDS_PER_QUERY)
            .try_for_each(|ids| self.mongo.delete(collection, doc! { "_id": { "$in": ids } }))?;
        Ok(self.mongo.upsert(collection, replaced)?)
    }

    fn keep_renewing(&self) {
        self.heartbeat.get_or_init(|| {
            let (mongo, worker, held) =
                (Arc::clone(&self.mongo), self.worker.clone(), Arc::clone(&self.held));
            Heartbeat::start(self.mongo.lease, move || {
                let ids: Vec<String> = held.lock().iter().cloned().collect();
                if !ids.is_empty() {
                    let renew = vec![doc! { "$set": { "until": mongo.lease_end() } }];
                    // If the renewal fails, at worst another worker does the job too.
                    drop(mongo.update(
                        JOBS,
                        doc! { "_id": { "$in": ids }, "worker": &worker },
                        renew,
                    ));
                }
            })
        });
    }
}

impl Kept for MongoKept {
    fn get(&self, collection: &str, ids: &[&str]) -> Result<Vec<Option<RawDocumentBuf>>> {
        let mut by_id = FxHashMap::default();
        for some in ids.chunks(IDS_PER_QUERY) {
            let wanted: Vec<Bson> = some.iter().map(|id| self.id(collection, id)).collect();
            for found in
                self.mongo.find(collection, Find::all(doc! { "_id": { "$in": wanted } }))?
            {
                let found = with_text_id(&found)?;
                by_id.insert(found.get_str("_id")?.to_owned(), found);
            }
        }
        Ok(ids.iter().map(|id| by_id.get(*id).cloned()).collect())
    }

    fn list(&self, collection: &str, id_prefix: &str) -> Result<Vec<RawDocumentBuf>> {
        let [first, last] = [id_prefix.to_owned(), format!("{id_prefix}{}", char::MAX)]
            .map(|id| self.id(collection, &id));
        let found = self
            .mongo
            .find(collection, Find::in_order(doc! { "_id": { "$gte": first, "$lte": last } }))?;
        found.iter().map(|found| with_text_id(found)).collect()
    }

    fn write(&self, changes: &[Change]) -> Result<()> {
        let sort = |change: &Change| (change.collection(), std::mem::discriminant(change));
        changes.chunk_by(|a, b| sort(a) == sort(b)).try_for_each(|alike| {
            self.mongo.create_collections("kept 1", &LAYOUT)?;
            self.write_alike(alike)
        })
    }

    fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        self.mongo.create_collections("kept 1", &LAYOUT)?;
        self.keep_renewing();
        // A new job has no `until`, and a missing value compares as less than any time.
        let take = |value: Document, field: &str| {
            doc! { "$cond": [{ "$lt": ["$until", "$$NOW"] }, value, field] }
        };
        let bid = |(id, about): &(&str, &str)| {
            let set = doc! {
                "worker": take(doc! { "$literal": &self.worker }, "$worker"),
                "until": take(self.mongo.lease_end(), "$until"),
                "record": take(doc! { "$literal": *about }, "$record"),
            };
            (doc! { "_id": *id }, vec![doc! { "$set": set }].into())
        };
        self.mongo.upsert(JOBS, jobs.iter().map(bid).collect())?;
        let ids: Vec<&str> = jobs.iter().map(|(id, _)| *id).collect();
        let won = self
            .mongo
            .find(JOBS, Find::all(doc! { "_id": { "$in": &ids }, "worker": &self.worker }))?;
        let won: Vec<&str> = won.iter().filter_map(|job| job.get_str("_id").ok()).collect();
        self.held.lock().extend(won.iter().map(|id| id.to_string()));
        Ok(ids.iter().map(|id| won.contains(id)).collect())
    }

    fn release(&self, jobs: &[&str]) -> Result<()> {
        self.held.lock().retain(|id| !jobs.contains(&id.as_str()));
        Ok(self.mongo.delete(JOBS, doc! { "_id": { "$in": jobs }, "worker": &self.worker })?)
    }
}

fn with_text_id(document: &RawDocument) -> Result<RawDocumentBuf> {
    let Ok(pair) = document.get_document("_id") else { return Ok(document.to_owned()) };
    let mut plain = rawdoc! { "_id": pair.get_str("id")? };
    for field in document {
        let (name, value) = field?;
        if name.as_str() != "_id" {
            plain.append(name, value);
        }
    }
    Ok(plain)
}
