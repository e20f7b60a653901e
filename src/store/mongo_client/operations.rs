//! Reads and writes. Each is retried while the server is unreachable, so each must be safe to
//! repeat.

use bson::{Bson, Document, RawDocumentBuf, doc};
use mongodb::error::Error;
use mongodb::options::{FindOptions, ReturnDocument, UpdateModifications};

use super::failure::{self, DUPLICATE_KEY, Refused};
use super::{Mongo, Result};

/// A command has to fit one document.
const COMMAND_BYTES: usize = 4 << 20;

/// A query for documents.
pub struct Find {
    filter: Document,
    options: FindOptions,
}

impl Find {
    /// Finds all documents that match, in any order.
    pub fn all(filter: Document) -> Find {
        // By default the first reply holds 101 documents, and the rest cost another round trip.
        Find { filter, options: FindOptions::builder().batch_size(100_000).build() }
    }

    /// Finds all documents that match, in order of `_id`.
    pub fn in_order(filter: Document) -> Find {
        let mut find = Find::all(filter);
        find.options.sort = Some(doc! { "_id": 1 });
        find
    }

    /// Returns only the projected fields.
    pub fn only(mut self, projection: Document) -> Find {
        self.options.projection = Some(projection);
        self
    }

    /// Returns at most `limit` documents.
    pub fn at_most(mut self, limit: usize) -> Find {
        self.options.limit = Some(limit as i64);
        self
    }
}

impl Mongo {
    /// Runs a query and collects its results.
    pub fn find(&self, collection: &str, find: Find) -> Result<Vec<RawDocumentBuf>> {
        self.retried(|database| {
            let collection = database.collection::<RawDocumentBuf>(collection);
            let (mut cursor, mut found) = (
                collection.find(find.filter.clone()).with_options(find.options.clone()).run()?,
                Vec::new(),
            );
            while cursor.advance()? {
                found.push(cursor.current().to_owned());
            }
            Ok(found)
        })
    }

    /// Returns the distinct values of a field among the documents that match.
    pub fn distinct(&self, collection: &str, field: &str, filter: Document) -> Result<Vec<Bson>> {
        self.retried(|database| {
            database.collection::<Document>(collection).distinct(field, filter.clone()).run()
        })
    }

    /// Inserts documents. A document whose id is taken is skipped.
    pub fn insert(&self, collection: &str, documents: &[RawDocumentBuf]) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        self.retried(|database| {
            match database
                .collection::<RawDocumentBuf>(collection)
                .insert_many(documents)
                .ordered(false)
                .run()
            {
                Err(error) if failure::code(&error) != Some(DUPLICATE_KEY) => Err(error),
                _ => Ok(()),
            }
        })
    }

    /// Changes one document atomically, and returns its new state. `filter` must name the `_id`, as
    /// a sharded collection requires. With `may_add`, a missing document is created.
    pub fn change(
        &self,
        collection: &str,
        filter: Document,
        update: UpdateModifications,
        may_add: bool,
    ) -> Result<Option<Document>> {
        self.retried(|database| {
            let collection = database.collection::<Document>(collection);
            collection
                .find_one_and_update(filter.clone(), update.clone())
                .upsert(may_add)
                .return_document(ReturnDocument::After)
                .run()
        })
    }

    /// Updates all documents that match.
    pub fn update(
        &self,
        collection: &str,
        filter: Document,
        update: impl Into<UpdateModifications>,
    ) -> Result<()> {
        let update = update.into();
        self.retried(|database| {
            database
                .collection::<Document>(collection)
                .update_many(filter.clone(), update.clone())
                .run()
                .map(drop)
        })
    }

    /// Deletes all documents that match.
    pub fn delete(&self, collection: &str, filter: Document) -> Result<()> {
        self.retried(|database| {
            database.collection::<Document>(collection).delete_many(filter.clone()).run().map(drop)
        })
    }

    /// Upserts documents in order. Each change is a filter with a new document, operators or a
    /// pipeline.
    ///
    /// The driver's own bulk write would need MongoDB 8.
    pub fn upsert(&self, collection: &str, changes: Vec<(Document, Bson)>) -> Result<()> {
        let (mut updates, mut bytes) = (Vec::new(), 0);
        let last = changes.len();
        for ((filter, update), number) in changes.into_iter().zip(1..) {
            let update = doc! { "q": filter, "u": update, "upsert": true };
            bytes += update.to_vec().map_or(0, |encoded| encoded.len());
            updates.push(update);
            if bytes > COMMAND_BYTES || updates.len() == 10_000 || number == last {
                self.run_updates(
                    doc! { "update": collection, "updates": std::mem::take(&mut updates) },
                )?;
                bytes = 0;
            }
        }
        Ok(())
    }

    fn run_updates(&self, command: Document) -> Result<()> {
        self.retried(|database| {
            let mut command = command.clone();
            if let Some(concern) = database.write_concern() {
                command.insert("writeConcern", bson::serialize_to_document(concern)?);
            }
            let reply = database.run_command(command).run()?;
            let first = reply
                .get_array("writeErrors")
                .ok()
                .and_then(|errors| errors.first()?.as_document());
            first.or(reply.get_document("writeConcernError").ok()).map_or(Ok(()), |error| {
                let (code, message) = (
                    error.get_i32("code").unwrap_or(0),
                    error.get_str("errmsg").unwrap_or_default(),
                );
                Err(Error::custom(Refused { code, message: message.into() }))
            })
        })
    }
}
