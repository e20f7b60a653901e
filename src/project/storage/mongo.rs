//! The handles to one workspace of a MongoDB database.

use std::sync::Arc;
use std::time::Duration;

use super::Storage;
use crate::config::{StoreConfig, StoreUrl};
use crate::store::kept::{Kept, MongoKept};
use crate::store::mongo_client::{self, Mongo};
use crate::store::{MongoStore, MongoVectors, VectorStore};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

/// One workspace of a MongoDB database, as this checkout sees it.
pub struct MongoBackend {
    /// The connection to the database.
    pub server: Arc<Mongo>,
    /// The name of the workspace.
    pub workspace: String,
    /// The workspace's records.
    pub store: MongoStore,
    /// Identifies this checkout by its machine and folder.
    pub checkout: String,
    kept: Arc<dyn Kept>,
}

impl Storage {
    /// Returns the MongoDB workspace, or an error if the index is in SQLite.
    pub fn required_mongo(&self) -> Result<&MongoBackend> {
        self.mongo.as_ref().ok_or_else(|| {
            Error::new("bad-argument", "this needs a MongoDB store")
                .hint("give one with --store or PERCEPT_STORE")
        })
    }

    /// Returns the handles to `workspace` in the database at `url`.
    pub(super) fn connect(
        &self,
        url: StoreUrl,
        config: &StoreConfig,
        workspace: &str,
    ) -> Result<MongoBackend> {
        let server = Mongo::new(url, Duration::from_secs(config.lease_seconds.get().into()))?;
        Ok(self.open_workspace(&Arc::new(server), workspace))
    }

    /// Returns the handles to `workspace` in a database that is connected already.
    pub fn open_workspace(&self, server: &Arc<Mongo>, workspace: &str) -> MongoBackend {
        let [checkout, holder] = [&self.root.dir, &self.index_dir]
            .map(|folder| format!("{}:{}", mongo_client::machine_name(), folder.display()));
        MongoBackend {
            server: Arc::clone(server),
            workspace: workspace.to_owned(),
            store: MongoStore::new(server, workspace, &checkout, &holder),
            kept: Arc::new(MongoKept::new(server, workspace)),
            checkout,
        }
    }
}

impl MongoBackend {
    /// Returns the workspace's kept data.
    pub fn kept(&self) -> Arc<dyn Kept> {
        Arc::clone(&self.kept)
    }

    /// Returns the workspace's vectors.
    pub fn vectors(&self) -> Box<dyn VectorStore> {
        Box::new(MongoVectors::new(&self.server, &self.workspace))
    }

    /// Returns the error for a workspace that does not exist. Its hint lists those that do.
    pub fn no_workspace_error(&self) -> Error {
        let workspaces = MongoStore::workspaces(&self.server).unwrap_or_default();
        let names: Vec<String> = workspaces.into_iter().map(|found| found.name).collect();
        let mut hint = "run `percept index` in the project".to_owned();
        if !names.is_empty() {
            hint += &format!(", or give --workspace one of: {}", some_of(&names, 20));
        }
        Error::new("no-index", format!("{} has no workspace {}", self.server.place, self.workspace))
            .hint(hint)
    }
}
