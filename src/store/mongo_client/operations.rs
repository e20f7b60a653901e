//! Reads and writes. Each is tried again while the server is away, so each has to bear being done
//! twice.

use bson::{Bson, Document, RawDocumentBuf, doc};
use mongodb::error::Error;
use mongodb::options::{ReturnDocument, UpdateModifications};

use super::failure::{self, DUPLICATE_KEY, Refused};
use super::{Mongo, Result};

/// A command has to fit one document.
const COMMAND_BYTES: usize = 4 << 20;

pub struct Find {
    filter: Document,
    projection: Option<Document>,
    sort: Option<Document>,
    /// 0 is no limit.
    limit: i64,
}

impl Find {
    pub fn all(filter: Document) -> Find {
        Find { filter, projection: None, sort: None, limit: 0 }
    }

    /// By `_id`.
    pub fn in_order(filter: Document) -> Find {
        Find { sort: Some(doc! { "_id": 1 }), ..Find::all(filter) }
    }

    pub fn only(self, projection: Document) -> Find {
        Find { projection: Some(projection), ..self }
    }

    pub fn at_most(self, limit: usize) -> Find {
        Find { limit: limit as i64, ..self }
    }
}

impl Mongo {
    pub fn find(&self, collection: &str, find: Find) -> Result<Vec<RawDocumentBuf>> {
        let mut options = mongodb::options::FindOptions::default();
        // By default the first reply holds 101 documents, and the rest cost another round trip.
        options.batch_size = Some(100_000);
        (options.projection, options.sort, options.limit) =
            (find.projection, find.sort, Some(find.limit).filter(|limit| *limit > 0));
        self.retried(|database| {
            let collection = database.collection::<RawDocumentBuf>(collection);
            let (mut cursor, mut found) = (
                collection.find(find.filter.clone()).with_options(options.clone()).run()?,
                Vec::new(),
            );
            while cursor.advance()? {
                found.push(cursor.current().to_owned());
            }
            Ok(found)
        })
    }

    pub fn distinct(&self, collection: &str, field: &str, filter: Document) -> Result<Vec<Bson>> {
        self.retried(|database| {
            database.collection::<Document>(collection).distinct(field, filter.clone()).run()
        })
    }

    /// A document whose id is taken is left as it is.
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

    /// Changes one document in one step, and gives it as it then is. `filter` names its `_id`, as a
    /// shard needs.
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

    pub fn delete(&self, collection: &str, filter: Document) -> Result<()> {
        self.retried(|database| {
            database.collection::<Document>(collection).delete_many(filter.clone()).run().map(drop)
        })
    }

    /// In their order. Each is a filter with a new document, operators or a pipeline.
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
