//! A project whose twin is in MongoDB.
//!
//! A workspace follows one checkout: the one that first indexed it, or last took it over. Everyone else only
//! reads, so that nobody's uncommitted edits reach it by accident, and an empty folder cannot empty it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::locate::Root;
use super::{Project, workspace};
use crate::config::StoreConfig;
use crate::config::StoreUrl;
use crate::store::kept::{self, MongoKept};
use crate::store::mongo_client::{self, Mongo};
use crate::store::{MongoStore, MongoVectors, Store, Workspace};
use crate::sync::Plan;
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

pub(super) struct MongoBackend {
    pub mongo: Arc<Mongo>,
    pub workspace: String,
    pub store: MongoStore,
    pub kept: Arc<MongoKept>,
    /// This machine and the project's folder.
    pub checkout: String,
}

impl MongoBackend {
    pub fn new(mongo: &Arc<Mongo>, workspace: &str, root: &Path, index_dir: &Path) -> MongoBackend {
        let [checkout, holder] = [root, index_dir]
            .map(|folder| format!("{}:{}", mongo_client::machine_name(), folder.display()));
        MongoBackend {
            mongo: Arc::clone(mongo),
            workspace: workspace.to_owned(),
            store: MongoStore::new(mongo, workspace, &checkout, &holder),
            kept: Arc::new(MongoKept::new(mongo, workspace)),
            checkout,
        }
    }

    pub fn vectors(&self) -> MongoVectors {
        MongoVectors::new(&self.mongo, &self.workspace)
    }

    pub fn missing(&self) -> Error {
        let names: Vec<String> = MongoStore::workspaces(&self.mongo)
            .into_iter()
            .flatten()
            .map(|found| found.name)
            .collect();
        let hint = match names.is_empty() {
            true => "run `percept index` in the project".to_owned(),
            false => format!(
                "run `percept index` in the project, or give --workspace one of: {}",
                some_of(&names, 20)
            ),
        };
        Error::new("no-index", format!("{} has no workspace {}", self.mongo.place, self.workspace))
            .hint(hint)
    }
}

/// `None` for an empty URL, and for `embedded`, with which a flag overrules the config.
pub(super) fn chosen(given: Option<StoreUrl>, configured: &Option<StoreUrl>) -> Option<StoreUrl> {
    given
        .or_else(|| configured.clone())
        .filter(|url| !["", "embedded"].map(StoreUrl::from).contains(url))
}

pub(super) fn server(url: StoreUrl, config: &StoreConfig) -> Result<Arc<Mongo>> {
    Ok(Arc::new(Mongo::new(url, Duration::from_secs(config.lease_seconds.get().into()))?))
}

pub(super) fn workspace_name(given: Option<&str>, root: &Root) -> Result<String> {
    match given.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) if name.len() > 200 || name.contains(char::is_control) => {
            Err(Error::new("bad-argument", "a workspace's name is one line of 200 bytes at most"))
        }
        name => Ok(name.map_or_else(|| workspace::name(&root.dir), String::from)),
    }
}

impl Project {
    /// The workspaces of the MongoDB store.
    pub fn workspaces(&self) -> Result<Vec<Workspace>> {
        Ok(MongoStore::workspaces(&self.needed_studio()?.mongo)?)
    }

    /// Deletes a workspace of the MongoDB store with its history. Summaries belong to the studio, and stay.
    pub fn drop_workspace(&self, name: &str) -> Result<()> {
        let studio =
            MongoBackend::new(&self.needed_studio()?.mongo, name, &self.root, &self.index_dir);
        studio.store.describe()?.ok_or_else(|| studio.missing())?;
        kept::OF_WORKSPACE
            .into_iter()
            .try_for_each(|collection| kept::clear(studio.kept.as_ref(), collection))?;
        Ok(studio.store.discard()?)
    }

    pub(super) fn needed_studio(&self) -> Result<&MongoBackend> {
        let missing = || {
            Error::new("bad-argument", "this needs a MongoDB store")
                .hint("give one with --store or PERCEPT_STORE")
        };
        self.studio.as_ref().ok_or_else(missing)
    }

    /// `None` where this process may sync. Otherwise, what an answer has to say about that.
    pub(super) fn only_reads(&self) -> Result<Option<Vec<String>>> {
        let Some(studio) = &self.studio else { return Ok(None) };
        Ok(match studio.store.describe()? {
            None if self.is_checkout => None,
            None => return Err(studio.missing()),
            Some(workspace) if workspace.checkout == studio.checkout => None,
            Some(_) if !self.is_checkout => Some(Vec::new()),
            Some(Workspace { name, checkout, .. }) => {
                let source = if checkout.is_empty() {
                    "is a copy".to_owned()
                } else {
                    format!("follows {checkout}")
                };
                Some(vec![format!(
                    "the workspace {name} {source}, so it lacks edits made here; `--store embedded` has them"
                )])
            }
        })
    }

    /// Whether `index` is to read the disk. With no checkout it only catches up with the workspace.
    pub(super) fn may_index(&self) -> Result<bool> {
        let Some(studio) = self.studio.as_ref().filter(|_| !self.is_checkout) else {
            return Ok(true);
        };
        match studio.store.describe()? {
            None if self.root.read_dir().is_ok_and(|mut all| all.next().is_none()) => {
                Err(studio.missing())
            }
            found => Ok(found.is_none_or(|workspace| workspace.checkout == studio.checkout)),
        }
    }

    /// Has the workspace follow this checkout if that is wanted, unless the plan shows that it is another project's.
    pub(super) fn take_over(&self, plan: &Plan, is_wanted: bool) -> Result<()> {
        let Some(studio) = &self.studio else { return Ok(()) };
        let Some(workspace) =
            studio.store.describe()?.filter(|found| found.checkout != studio.checkout)
        else {
            return Ok(());
        };
        let paths = studio.store.snapshot()?.versions()?.len() - 1;
        if plan.removed.len() * 2 > paths && !plan.is_full() {
            let message = format!(
                "{} of the {paths} files and folders in the workspace {} are not here",
                plan.removed.len(),
                workspace.name
            );
            return Err(Error::new("other-project", message)
                .hint("name another with --workspace, or replace it with --take-over --full"));
        }
        if !is_wanted {
            let source = if workspace.checkout.is_empty() {
                "is a copy".into()
            } else {
                format!("follows {}", workspace.checkout)
            };
            let hint = "index your own edits with --store embedded or another --workspace, or have it follow this folder with --take-over";
            return Err(Error::new(
                "other-checkout",
                format!("the workspace {} {source}", workspace.name),
            )
            .hint(hint));
        }
        if !workspace.checkout.is_empty() {
            self.listener.warn(&format!(
                "the workspace {} now follows this folder, and no longer {}",
                workspace.name, workspace.checkout
            ));
        }
        Ok(studio.store.follow(&studio.checkout)?)
    }
}
