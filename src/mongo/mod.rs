//! One MongoDB database: reaching it, riding out a failover, and the few operations that the back ends are made of.
//!
//! Nothing here uses a transaction or a change stream, which a standalone server lacks. What the collections mean is
//! the business of `store` and `kept`.

mod failure;
mod heartbeat;
mod layout;
mod operations;
mod url;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use bson::{Document, doc};
use mongodb::options::{ClientOptions, ReadConcern, ReadPreference, WriteConcern};
use mongodb::sync::{Client, Database};

pub use failure::MongoError;
pub use heartbeat::Heartbeat;
pub use layout::Collection;
pub use operations::Find;
pub use url::StoreUrl;

pub type Result<T> = std::result::Result<T, MongoError>;

/// For finding a server, unless the URL says otherwise.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(3);
/// Once it has been reached, a server gets this long to restart, and a replica set to hold an election.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Mongo {
    url: StoreUrl,
    /// Hosts and database, with no password.
    pub place: String,
    /// How long a lease lasts that is not renewed.
    pub lease: Duration,
    database: Mutex<Option<Database>>,
    /// The parts of the layout that are known to be there.
    laid_out: Mutex<Vec<&'static str>>,
}

impl Mongo {
    /// Connects only when something is asked.
    pub fn new(url: StoreUrl, lease: Duration) -> Result<Mongo> {
        Ok(Mongo { place: url.place()?, url, lease, database: Mutex::default(), laid_out: Mutex::default() })
    }

    /// When a lease that begins now ends, by the server's clock, since those of machines differ.
    pub fn lease_end(&self) -> Document {
        doc! { "$add": ["$$NOW", self.lease.as_millis() as i64] }
    }

    pub fn reach(&self) -> Result<()> {
        self.database().map(drop)
    }

    fn database(&self) -> Result<Database> {
        let slot = || self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slot().clone();
        known.map_or_else(|| self.connect().map(|database| slot().get_or_insert(database).clone()), Ok)
    }

    fn connect(&self) -> Result<Database> {
        let mut options = ClientOptions::parse(self.url.reveal()).run().map_err(|error| self.url.refusal(&error))?;
        options.app_name.get_or_insert_with(|| "percept".into());
        options.server_selection_timeout.get_or_insert(SEARCH_TIMEOUT);
        // With less, a failover could take back a revision that was published.
        options.write_concern.get_or_insert_with(WriteConcern::majority);
        options.read_concern.get_or_insert_with(ReadConcern::majority);
        // Two secondaries may be at different points of one revision.
        options.selection_criteria = Some(ReadPreference::Primary.into());
        let name = options.default_database.clone().unwrap_or_else(|| url::USUAL_DATABASE.into());
        let client = Client::with_options(options).map_err(|error| self.describe(&error))?;
        let database = client.database(&name);
        self.check_format(&database)?;
        Ok(database)
    }

    /// `operation` has to bear being done twice, since a reply can be lost.
    fn retried<T>(&self, operation: impl Fn(&Database) -> mongodb::error::Result<T>) -> Result<T> {
        let (database, started) = (self.database()?, Instant::now());
        loop {
            match operation(&database) {
                Err(error) if failure::may_pass(&error) && started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(200));
                }
                outcome => return outcome.map_err(|error| self.describe(&error)),
            }
        }
    }
}

pub fn machine_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
