//! Stores embeddings in MongoDB, with one document for each record.

use std::sync::Arc;

use bson::binary::Vector;
use bson::{Document, RawDocument, RawDocumentBuf, doc, rawdoc};
use rustc_hash::FxHashMap;

use super::layout::{self, EMBEDDINGS, SLICES};
use crate::record::{FileVersion, Ordinal};
use crate::store::mongo_client::{Find, Mongo};
use crate::store::vectors::embedding_in;
use crate::store::{Embedded, Result, Slice, VectorStore, damaged};

const BATCH_SIZE: usize = 5000;
/// A slice has to fit a document, and a file with more distinct words than this is no prose.
const MAX_WORD_BYTES: usize = 8 << 20;

/// The vectors of one workspace.
pub struct MongoVectors {
    mongo: Arc<Mongo>,
    workspace: String,
}

/// A hash of workspace and space. Ids begin with it, so each space's documents are one range of
/// ids.
#[derive(Clone, Copy)]
struct SpaceId(i64);

impl MongoVectors {
    /// Makes a handle without contacting the server.
    pub fn new(mongo: &Arc<Mongo>, workspace: &str) -> MongoVectors {
        MongoVectors { mongo: Arc::clone(mongo), workspace: workspace.to_owned() }
    }

    fn set(&self, space: &str) -> SpaceId {
        let digest = blake3::hash(format!("{}\0{space}", self.workspace).as_bytes());
        SpaceId(
            i64::from_le_bytes(*digest.as_bytes().first_chunk().expect("a digest has 32 bytes"))
                >> 1,
        )
    }

    /// Visits a space's documents a page at a time, so that little is in memory and a failover
    /// repeats little.
    fn each(
        &self,
        collection: &str,
        space: &str,
        fields: Document,
        mut visit: impl FnMut(&RawDocument) -> Result<()>,
    ) -> Result<()> {
        let set = self.set(space);
        let mut after = doc! { "set": set.0 };
        loop {
            let rest = doc! { "_id": { "$gt": after, "$lt": { "set": set.0 + 1 } } };
            let page = self
                .mongo
                .find(collection, Find::in_order(rest).only(fields.clone()).at_most(BATCH_SIZE))?;
            page.iter().try_for_each(|document| visit(document))?;
            let Some(last) = page.get(BATCH_SIZE - 1) else { return Ok(()) };
            after = set.id(record_of(last)?);
        }
    }
}

impl SpaceId {
    fn id(self, (version, ordinal): (FileVersion, Ordinal)) -> Document {
        doc! { "set": self.0, "version": version.0, "ordinal": i64::from(ordinal) }
    }

    fn raw_id(self, version: FileVersion, ordinal: Ordinal) -> RawDocumentBuf {
        rawdoc! { "set": self.0, "version": version.0, "ordinal": i64::from(ordinal) }
    }
}

impl VectorStore for MongoVectors {
    fn is_used(&self) -> Result<bool> {
        let any =
            Find::all(doc! { "workspace": &self.workspace }).only(doc! { "_id": 1 }).at_most(1);
        Ok(!self.mongo.find(SLICES, any)?.is_empty())
    }

    fn spaces(&self) -> Result<Vec<String>> {
        let found = self.mongo.distinct(SLICES, "space", doc! { "workspace": &self.workspace })?;
        Ok(found.iter().filter_map(|space| space.as_str().map(String::from)).collect())
    }

    fn slices(&self, space: &str) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        self.each(SLICES, space, doc! { "records": 1, "summary_stamp": 1 }, |found| {
            let ((version, first), number) =
                (record_of(found)?, |name| found.get_i64(name).map_err(damaged));
            slices.push(Slice {
                version,
                first,
                records: number("records")? as u32,
                summary_stamp: number("summary_stamp")?,
            });
            Ok(())
        })?;
        Ok(slices)
    }

    fn put(&self, space: &str, slices: &[Embedded]) -> Result<()> {
        layout::make(&self.mongo)?;
        self.remove(space, &slices.iter().map(|embedded| embedded.slice).collect::<Vec<_>>())?;
        let (set, workspace) = (self.set(space), self.workspace.as_str());
        let (mut embeddings, mut listed) = (Vec::new(), Vec::new());
        for Embedded { slice, words, vectors } in slices {
            for (vector, ordinal) in vectors.iter().zip(slice.first..) {
                let mut document = rawdoc! {
                    "_id": set.raw_id(slice.version, ordinal), "workspace": workspace,
                    "space": space,
                };
                if !vector.is_empty() {
                    document.append(
                        bson::raw::cstr!("embedding"),
                        bson::RawBson::from(Vector::Int8(vector.clone())),
                    );
                }
                embeddings.push(document);
            }
            listed.push(rawdoc! {
                "_id": set.raw_id(slice.version, slice.first), "workspace": workspace,
                "space": space,
                "records": i64::from(slice.records), "summary_stamp": slice.summary_stamp,
                "words": &words[..words.floor_char_boundary(MAX_WORD_BYTES)],
            });
        }
        self.mongo.insert(EMBEDDINGS, &embeddings)?;
        Ok(self.mongo.insert(SLICES, &listed)?)
    }

    fn remove(&self, space: &str, slices: &[Slice]) -> Result<()> {
        let set = self.set(space);
        let run = |slice: &Slice| {
            let [first, end] = [slice.first, slice.first + slice.records]
                .map(|ordinal| set.id((slice.version, ordinal)));
            doc! { "_id": { "$gte": first, "$lt": end } }
        };
        for some in slices.chunks(200) {
            let any = doc! { "$or": some.iter().map(run).collect::<Vec<_>>() };
            [SLICES, EMBEDDINGS]
                .into_iter()
                .try_for_each(|collection| self.mongo.delete(collection, any.clone()))?;
        }
        Ok(())
    }

    fn get(&self, space: &str, records: &[(FileVersion, Ordinal)]) -> Result<Vec<Option<Vec<i8>>>> {
        let (set, mut vectors) = (self.set(space), FxHashMap::default());
        for some in records.chunks(BATCH_SIZE) {
            let ids: Vec<Document> = some.iter().map(|record| set.id(*record)).collect();
            for found in self.mongo.find(EMBEDDINGS, Find::all(doc! { "_id": { "$in": ids } }))? {
                vectors.insert(record_of(&found)?, embedding_in(&found).unwrap_or_default());
            }
        }
        Ok(records.iter().map(|record| vectors.get(record).cloned()).collect())
    }

    fn words(&self, space: &str, slice: &Slice) -> Result<String> {
        let found = self.mongo.find(
            SLICES,
            Find::all(doc! { "_id": self.set(space).id((slice.version, slice.first)) }),
        )?;
        Ok(found
            .first()
            .and_then(|found| found.get_str("words").ok())
            .unwrap_or_default()
            .to_owned())
    }

    fn each_vector(
        &self,
        space: &str,
        visit: &mut dyn FnMut(FileVersion, Ordinal, &[i8]),
    ) -> Result<()> {
        self.each(EMBEDDINGS, space, doc! { "embedding": 1 }, |found| {
            let (version, ordinal) = record_of(found)?;
            embedding_in(found).into_iter().for_each(|vector| visit(version, ordinal, &vector));
            Ok(())
        })
    }

    fn each_word_list(&self, space: &str, visit: &mut dyn FnMut(&str)) -> Result<()> {
        self.each(SLICES, space, doc! { "words": 1 }, |found| {
            found.get_str("words").map(&mut *visit).map_err(damaged)
        })
    }
}

fn record_of(document: &RawDocument) -> Result<(FileVersion, Ordinal)> {
    let number =
        |name| document.get_document("_id").and_then(|id| id.get_i64(name)).map_err(damaged);
    Ok((FileVersion(number("version")?), number("ordinal")? as Ordinal))
}
