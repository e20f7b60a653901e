//! Makes collections with their validators and indexes. Only writers do, so a reader needs no right
//! but to read.

use bson::{Document, doc};
use mongodb::IndexModel;
use mongodb::sync::Database;

use super::{Find, Mongo, MongoError, Result, failure};

/// Of everything in the database. Every later version of Percept reads this one.
const FORMAT: i64 = 1;
const META: &str = "percept";
const NAMESPACE_EXISTS: i32 = 48;

pub struct Collection {
    pub name: &'static str,
    /// The fields that every document has, each with its BSON type.
    pub required: &'static [(&'static str, &'static str)],
    pub indexes: &'static [&'static [&'static str]],
}

impl Mongo {
    /// `part` names these collections as they now are, so it has to change when they do.
    pub fn lay_out(&self, part: &'static str, collections: &[Collection]) -> Result<()> {
        let mut laid_out = self.laid_out.lock();
        if laid_out.contains(&part) {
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
        laid_out.push(part);
        Ok(())
    }

    /// A number that no other call gets, from any machine.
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
                // It may have been made bare, to be sharded. A user who may not change it can still
                // write to it.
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
