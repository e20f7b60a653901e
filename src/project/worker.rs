//! Writes the summaries that a studio's workspaces lack, from the store alone and beside any number of others.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::studio::MongoBackend;
use super::{IndexOptions, Project, SummaryReport};
use crate::model::llm::Endpoint;
use crate::model::summary::{Recipe, SummaryStore};
use crate::store::{MongoStore, Workspace};
use crate::util::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_secs(2);
const AFTER_FAILURE: Duration = Duration::from_secs(30);

/// How long a worker goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorkerMode {
    /// Until there is nothing left to do. A failure ends it.
    UntilDone,
    /// It waits for new revisions, and waits out failures.
    Endless,
}

impl Project {
    /// Summarises the workspace that the options named, or else all, and tells `on_report` of each. The cap on tokens
    /// holds for the whole shift, and ends it.
    pub fn work(
        &self,
        options: IndexOptions,
        shift: WorkerMode,
        on_report: &dyn Fn(&Workspace, &SummaryReport),
    ) -> Result<()> {
        let studio = self.needed_studio()?;
        self.needed_endpoint()?;
        studio.mongo.reach()?;
        let (mut left, mut done) = (self.token_cap(options), FxHashMap::default());
        loop {
            let mut round = || {
                let mut workspaces = MongoStore::workspaces(&studio.mongo)?;
                workspaces.retain(|found| {
                    self.named_workspace.is_none() || found.name == studio.workspace
                });
                if workspaces.is_empty()
                    && shift == WorkerMode::UntilDone
                    && self.named_workspace.is_some()
                {
                    return Err(studio.missing());
                }
                for workspace in workspaces {
                    if done.get(&workspace.name) == Some(&workspace.published) {
                        continue;
                    }
                    if let Some(report) =
                        self.work_on(&workspace, IndexOptions { max_tokens: left, ..options })?
                    {
                        on_report(&workspace, &report);
                        left = left.map(|left| left.saturating_sub(report.tokens_spent()));
                        match report.stopped {
                            Some(_) if report.is_capped => return Ok(false),
                            Some(reason) => return Err(Error::new("llm", reason)),
                            None => {}
                        }
                    }
                    done.insert(workspace.name, workspace.published);
                }
                Ok(shift == WorkerMode::Endless)
            };
            match round() {
                Ok(true) => std::thread::sleep(LOOK_EVERY),
                Err(error) if shift == WorkerMode::Endless => {
                    self.listener.warn(&format!(
                        "{}; trying again in {} s",
                        error.message,
                        AFTER_FAILURE.as_secs()
                    ));
                    std::thread::sleep(AFTER_FAILURE);
                }
                outcome => return outcome.map(drop),
            }
        }
    }

    /// `None` for a workspace that is not this worker's to summarise.
    fn work_on(
        &self,
        workspace: &Workspace,
        options: IndexOptions,
    ) -> Result<Option<SummaryReport>> {
        let studio = MongoBackend::new(
            &self.needed_studio()?.mongo,
            &workspace.name,
            &self.root,
            &self.index_dir,
        );
        let (shelf, endpoint) =
            (SummaryStore::new(Arc::clone(&studio.kept) as _), self.needed_endpoint()?);
        let pass_over = |reason: &str| {
            self.listener
                .warn(&format!("the workspace {} is passed over: {reason}", workspace.name));
            Ok(None)
        };
        let settings = shelf.own_settings()?.unwrap_or_else(|| self.settings(&endpoint));
        if settings.model != endpoint.model {
            return pass_over(&format!(
                "it is summarised by {}, and only `percept index` changes that",
                settings.model
            ));
        }
        let Some(ingredients) = shelf.ingredients()? else {
            return pass_over(
                "its schemas are not known until `percept index` has run in the project",
            );
        };
        match Recipe::new(settings, ingredients) {
            Ok(recipe) => self
                .ask_model(&studio.store, (&shelf, &recipe), endpoint, options, &|_| false)
                .map(Some),
            Err(error) => pass_over(&error.to_string()),
        }
    }

    pub(super) fn needed_endpoint(&self) -> Result<Endpoint> {
        let missing = || {
            Error::new("no-model", "this needs a language model")
                .hint("set PERCEPT_LLM_URL and PERCEPT_LLM_MODEL")
        };
        self.endpoint()?.ok_or_else(missing)
    }
}
