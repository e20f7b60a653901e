//! Creates collections with their validators and indexes. Only writers do this, so a reader needs
//! only the right to read.

use bson::{Document, doc};
use mongodb::IndexModel;
use mongodb::sync::Database;

use super::{Find, Mongo, MongoError, Result, failure};

/// The version of everything in the database. Every later version of Percept reads this format.
const FORMAT: i64 = 1;
const META: &str = "percept";
const NAMESPACE_EXISTS: i32 = 48;

/// The definition of one collection.
pub struct Collection {
    pub name: &'static str,
    /// The fields that every document has, each with its BSON type.
    pub required: &'static [(&'static str, &'static str)],
    /// The fields of each index.
    pub indexes: &'static [&'static [&'static str]],
}

impl Mongo {
    /// Creates `collections` unless the database lists `part` as done. The name `part` therefore
    /// has to change when their definitions do.
    pub fn create_collections(&self, part: &'static str, collections: &[Collection]) -> Result<()> {
        let mut created_parts = self.created_parts.lock();
        if created_parts.contains(&part) {
            return Ok(());
        }
        if self.find(META, Find::all(doc! { "_id": "format", "parts": part }))?.is_empty() {
            std::thread::scope(|scope| {
                let making: Vec<_> = collections
                    .iter()
                    .map(|collection| scope.spawn(|| self.make(collection)))
                    .collect();
                making.into_iter().try_for_each(|made| {
                    made.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
            })?;
            let note = doc! { "$max": { "version": FORMAT }, "$addToSet": { "parts": part } };
            self.upsert(META, vec![(doc! { "_id": "format" }, note.into())])?;
        }
        created_parts.push(part);
        Ok(())
    }

    /// Increments a counter, and returns a number that no other call on any machine gets.
    pub fn next_number(&self, counter: &str) -> Result<i64> {
        let counted = self.change(
            META,
            doc! { "_id": counter },
            doc! { "$inc": { "count": 1_i64 } }.into(),
            true,
        )?;
        let missing = || {
            MongoError::new(
                "store",
                format!("the counter `{counter}` is no number"),
                "see the server's log",
            )
        };
        counted.and_then(|counted| counted.get_i64("count").ok()).ok_or_else(missing)
    }

    /// Refuses a database that a later version of Percept has written.
    pub(super) fn check_format(&self, database: &Database) -> Result<()> {
        // A primary that has not heard from a majority since it started holds every majority read
        // back.
        let limit =
            database.write_concern().and_then(|concern| concern.w_timeout).unwrap_or_default();
        let found = database
            .collection::<Document>(META)
            .find_one(doc! { "_id": "format" })
            .max_time(limit)
            .run();
        match found
            .map_err(|error| self.describe(&error))?
            .and_then(|found| found.get_i64("version").ok())
        {
            Some(found) if found > FORMAT => Err(MongoError::new(
                "newer-index",
                format!(
                    "{} has format {found}, and this version of Percept knows formats up to \
                     {FORMAT}",
                    self.place
                ),
                "upgrade Percept",
            )),
            _ => Ok(()),
        }
    }

    fn make(&self, Collection { name, required, indexes }: &Collection) -> Result<()> {
        let names: Vec<&str> = required.iter().map(|(name, _)| *name).collect();
        let types: Document = required
            .iter()
            .map(|(name, type_)| (name.to_string(), doc! { "bsonType": *type_ }.into()))
            .collect();
        let validator = doc! { "$jsonSchema": { "required": names, "properties": types } };
        let index = |keys: &&[&str]| {
            IndexModel::builder()
                .keys(
                    keys.iter()
                        .map(|key| (key.to_string(), bson::Bson::Int32(1)))
                        .collect::<Document>(),
                )
                .build()
        };
        self.retried(|database| {
            match database.create_collection(*name).validator(validator.clone()).run() {
                Err(error) if failure::code(&error) != Some(NAMESPACE_EXISTS) => return Err(error),
                // The collection may have been created without a validator, to be sharded. A user
                // who may not change it can still write to it.
                Err(_) => drop(
                    database.run_command(doc! { "collMod": *name, "validator": &validator }).run(),
                ),
                Ok(()) => {}
            }
            if indexes.is_empty() {
                return Ok(());
            }
            database
                .collection::<Document>(name)
                .create_indexes(indexes.iter().map(index))
                .run()
                .map(drop)
        })
    }
}
