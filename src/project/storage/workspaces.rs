//! Lists and deletes MongoDB workspaces, and decides who may write to one.
//!
//! A workspace follows one checkout: the checkout that first indexed it, or last took it over.
//! Everyone else only reads, so that nobody's uncommitted edits reach the workspace by accident,
//! and an empty folder cannot empty it.

use super::Storage;
use crate::project::Project;
use crate::store::{MongoStore, Store, Workspace, kept};
use crate::sync::Plan;
use crate::util::error::{Error, Result};

impl Project {
    /// Lists the workspaces of the MongoDB store.
    pub fn workspaces(&self) -> Result<Vec<Workspace>> {
        Ok(MongoStore::workspaces(&self.storage.required_mongo()?.server)?)
    }

    /// Deletes a workspace of the MongoDB store with its history. Summaries stay, since all
    /// workspaces share them.
    pub fn drop_workspace(&self, name: &str) -> Result<()> {
        let mongo = self.storage.open_workspace(&self.storage.required_mongo()?.server, name);
        mongo.store.describe()?.ok_or_else(|| mongo.no_workspace_error())?;
        for collection in kept::WORKSPACE_COLLECTIONS {
            kept::clear(mongo.kept().as_ref(), collection)?;
        }
        Ok(mongo.store.discard()?)
    }
}

impl Storage {
    /// Describes the project's workspace. Returns `None` for SQLite, and before the first index.
    pub fn workspace(&self) -> Result<Option<Workspace>> {
        Ok(self.mongo.as_ref().map_or(Ok(None), |mongo| mongo.store.describe())?)
    }

    /// Returns whether the index belongs to another checkout, so that this process may not sync.
    pub fn is_read_only(&self) -> Result<bool> {
        Ok(self.read_only_notes()?.is_some())
    }

    /// Returns `None` if this process may sync, and otherwise the notes that tell the user so.
    pub fn read_only_notes(&self) -> Result<Option<Vec<String>>> {
        let Some(mongo) = &self.mongo else { return Ok(None) };
        Ok(match mongo.store.describe()? {
            None if self.root.is_checkout => None,
            None => return Err(mongo.no_workspace_error()),
            Some(workspace) if workspace.checkout == mongo.checkout => None,
            Some(_) if !self.root.is_checkout => Some(Vec::new()),
            Some(workspace) => Some(vec![format!(
                "{}, so it lacks edits made here; `--store embedded` has them",
                describe_source(&workspace)
            )]),
        })
    }

    /// Returns whether `index` should read the disk. Outside a checkout, `index` only catches up
    /// with the workspace.
    pub fn may_index(&self) -> Result<bool> {
        let Some(mongo) = self.mongo.as_ref().filter(|_| !self.root.is_checkout) else {
            return Ok(true);
        };
        match mongo.store.describe()? {
            None if self.root.dir.read_dir().is_ok_and(|mut all| all.next().is_none()) => {
                Err(mongo.no_workspace_error())
            }
            found => Ok(found.is_none_or(|workspace| workspace.checkout == mongo.checkout)),
        }
    }

    /// Makes sure that this checkout may apply `plan`. A workspace that follows another checkout
    /// is taken over if `may_take_over`, unless the plan shows that it holds another project.
    pub fn claim_workspace(&self, plan: &Plan, may_take_over: bool) -> Result<()> {
        let Some(mongo) = &self.mongo else { return Ok(()) };
        let foreign = mongo.store.describe()?.filter(|found| found.checkout != mongo.checkout);
        let Some(workspace @ Workspace { name, checkout, .. }) = &foreign else { return Ok(()) };
        let paths = mongo.store.snapshot()?.versions()?.len() - 1;
        let removed = plan.removed.len();
        if removed * 2 > paths && !plan.is_full() {
            let message = format!(
                "{removed} of the {paths} files and folders in the workspace {name} are not here"
            );
            return Err(Error::new("other-project", message)
                .hint("name another with --workspace, or replace it with --take-over --full"));
        }
        if !may_take_over {
            return Err(Error::new("other-checkout", describe_source(workspace)).hint(
                "index your own edits with --store embedded or another --workspace, or have it \
                 follow this folder with --take-over",
            ));
        }
        if !checkout.is_empty() {
            self.listener.warn(&format!(
                "the workspace {name} now follows this folder, and no longer {checkout}"
            ));
        }
        Ok(mongo.store.follow(&mongo.checkout)?)
    }
}

fn describe_source(Workspace { name, checkout, .. }: &Workspace) -> String {
    if checkout.is_empty() {
        format!("the workspace {name} is a copy")
    } else {
        format!("the workspace {name} follows {checkout}")
    }
}
