//! A client for one MongoDB database. It connects, retries through a failover, and offers the few
//! operations that the back ends need.
//!
//! Nothing here uses a transaction or a change stream, which a standalone server lacks. The modules
//! `store::mongo` and `store::kept` decide what the collections mean.

mod failure;
mod heartbeat;
mod layout;
mod operations;

use std::time::{Duration, Instant};

use bson::{Document, doc};
use mongodb::options::{Acknowledgment, ClientOptions, ReadConcern, ReadPreference};
use mongodb::sync::{Client, Database};
use parking_lot::Mutex;

use crate::config::{DEFAULT_DATABASE, StoreUrl};
pub use failure::MongoError;
pub use heartbeat::Heartbeat;
pub use layout::Collection;
pub use operations::Find;

const URL_FORM: &str = "write it as mongodb://USER:PASSWORD@HOST:27017/DATABASE, with any of \
    `@ : / ? %` in the password percent-encoded";

/// The result of an operation on MongoDB.
pub type Result<T> = std::result::Result<T, MongoError>;

/// How long to look for a server, unless the URL says otherwise.
const SERVER_SELECTION_TIMEOUT: Duration = Duration::from_secs(3);
/// Once it has been reached, a server gets this long to restart, and a replica set to hold an
/// election.
const RETRY_TIMEOUT: Duration = Duration::from_secs(40);
/// How long a majority of a replica set gets to confirm a write, unless the URL says otherwise.
const MAJORITY_TIMEOUT: Duration = Duration::from_secs(15);

/// A lazily opened connection to one database.
pub struct Mongo {
    url: StoreUrl,
    /// The hosts and the database's name, with no password, for use in messages.
    pub place: String,
    /// How long a lease lasts unless it is renewed.
    pub lease: Duration,
    database: Mutex<Option<Database>>,
    /// The parts of the layout that are known to be there.
    created_parts: Mutex<Vec<&'static str>>,
}

impl Mongo {
    /// Checks the URL. The connection is made by the first operation.
    pub fn new(url: StoreUrl, lease: Duration) -> Result<Mongo> {
        let place = url.place().ok_or_else(|| {
            MongoError::new("bad-config", "the store's URL is not one of MongoDB's", URL_FORM)
        })?;
        Ok(Mongo { place, url, lease, database: Mutex::default(), created_parts: Mutex::default() })
    }

    /// Returns an expression for the end of a lease that begins now. It uses the server's clock,
    /// since the clocks of machines differ.
    pub fn lease_end(&self) -> Document {
        doc! { "$add": ["$$NOW", self.lease.as_millis() as i64] }
    }

    /// Connects now, to find out whether the server can be used.
    pub fn reach(&self) -> Result<()> {
        self.database().map(drop)
    }

    fn database(&self) -> Result<Database> {
        if let Some(known) = self.database.lock().clone() {
            return Ok(known);
        }
        let database = self.connect()?;
        Ok(self.database.lock().get_or_insert(database).clone())
    }

    fn connect(&self) -> Result<Database> {
        let mut options = ClientOptions::parse(self.url.reveal()).run().map_err(|error| {
            // The driver's message quotes the part of the URL that it could not parse.
            let cause = self.url.without_passwords(error.kind.to_string());
            match *error.kind {
                mongodb::error::ErrorKind::DnsResolve { .. } => MongoError::new(
                    "store",
                    format!("the store's name cannot be looked up: {cause}"),
                    "check the URL and your network",
                ),
                _ => MongoError::new(
                    "bad-config",
                    format!("the store's URL cannot be used: {cause}"),
                    URL_FORM,
                ),
            }
        })?;
        options.app_name.get_or_insert_with(|| "percept".into());
        options.server_selection_timeout.get_or_insert(SERVER_SELECTION_TIMEOUT);
        default_concerns(&mut options);
        // Two secondaries may be at different points of one revision.
        options.selection_criteria = Some(ReadPreference::Primary.into());
        let name = options.default_database.clone().unwrap_or_else(|| DEFAULT_DATABASE.into());
        let client = Client::with_options(options).map_err(|error| self.describe(&error))?;
        let database = client.database(&name);
        self.check_format(&database)?;
        Ok(database)
    }

    /// Runs `operation`, retrying after temporary errors. It must be safe to repeat, since a reply
    /// can be lost.
    fn retried<T>(&self, operation: impl Fn(&Database) -> mongodb::error::Result<T>) -> Result<T> {
        let (database, started) = (self.database()?, Instant::now());
        loop {
            match operation(&database) {
                Err(error)
                    if failure::is_temporary(&error) && started.elapsed() < RETRY_TIMEOUT =>
                {
                    std::thread::sleep(Duration::from_millis(200));
                }
                outcome => return outcome.map_err(|error| self.describe(&error)),
            }
        }
    }
}

/// Fills in each part of the read and write concerns that the URL leaves open.
fn default_concerns(options: &mut ClientOptions) {
    let write = options.write_concern.get_or_insert_default();
    // With a weaker write concern, a failover could take back a revision that was published.
    let is_majority = *write.w.get_or_insert(Acknowledgment::Majority) == Acknowledgment::Majority;
    // Without a limit, a write waits for as long as a majority is down.
    write.w_timeout.get_or_insert(MAJORITY_TIMEOUT);
    // A majority read may not see a write that fewer members have acknowledged.
    options.read_concern.get_or_insert_with(if is_majority {
        ReadConcern::majority
    } else {
        ReadConcern::local
    });
}

/// Returns this machine's host name.
pub fn machine_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_option_in_the_url_leaves_the_other_defaults_standing() {
        for (query, w, seconds, read) in [
            ("", Acknowledgment::Majority, 15, ReadConcern::majority()),
            ("?wtimeoutMS=2000", Acknowledgment::Majority, 2, ReadConcern::majority()),
            ("?journal=true", Acknowledgment::Majority, 15, ReadConcern::majority()),
            ("?w=majority", Acknowledgment::Majority, 15, ReadConcern::majority()),
            ("?w=1", Acknowledgment::Nodes(1), 15, ReadConcern::local()),
        ] {
            let mut options =
                ClientOptions::parse(format!("mongodb://127.0.0.1/{query}")).run().unwrap();
            default_concerns(&mut options);
            let write = options.write_concern.unwrap();
            assert_eq!(
                (write.w, write.w_timeout),
                (Some(w), Some(Duration::from_secs(seconds))),
                "{query}"
            );
            assert_eq!(options.read_concern, Some(read), "{query}");
        }
    }
}
