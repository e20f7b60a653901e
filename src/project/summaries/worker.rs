//! The summary worker, which writes the summaries that the workspaces of a MongoDB store lack.
//!
//! A worker needs no checkout, and any number of workers can run side by side.

use std::thread::sleep;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Summaries;
use crate::config::language::Languages;
use crate::model::llm::Endpoint;
use crate::model::summary::{Recipe, SummaryReport, SummaryStore};
use crate::project::{IndexOptions, Project};
use crate::store::{MongoStore, Workspace};
use crate::util::error::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_SECONDS: u64 = 30;

/// How long a summary worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorkerMode {
    /// The worker stops when nothing is left to do, or at the first failure.
    UntilDone,
    /// The worker waits for new revisions, and tries again after a failure.
    Endless,
}

impl Project {
    /// Summarises the workspace that the project's options name, or else every workspace, and
    /// calls `on_report` for each. The cap on tokens covers the whole call, and reaching it ends
    /// the call.
    pub fn work(
        &self,
        mut options: IndexOptions,
        mode: WorkerMode,
        on_report: &dyn Fn(&Workspace, &SummaryReport),
    ) -> Result<()> {
        let mongo = self.storage.required_mongo()?;
        self.summaries.required_endpoint()?;
        mongo.server.reach()?;
        let is_endless = mode == WorkerMode::Endless;
        options.max_tokens = self.llm.token_cap(options);
        let mut done = FxHashMap::default();
        // Visits each workspace that has changed, and returns whether to go on afterwards.
        let mut round = || {
            let mut workspaces = MongoStore::workspaces(&mongo.server)?;
            if self.storage.named_workspace.is_some() {
                workspaces.retain(|found| found.name == mongo.workspace);
                if workspaces.is_empty() && !is_endless {
                    return Err(mongo.no_workspace_error());
                }
            }
            for workspace in workspaces {
                if done.get(&workspace.name) == Some(&workspace.published) {
                    continue;
                }
                if let Some(report) =
                    self.summaries.work_on(&workspace.name, &self.extractors.languages, options)?
                {
                    on_report(&workspace, &report);
                    options.max_tokens =
                        options.max_tokens.map(|left| left.saturating_sub(report.tokens_spent()));
                    match report.stopped {
                        Some(_) if report.is_capped => return Ok(false),
                        Some(reason) => return Err(Error::new("llm", reason)),
                        None => {}
                    }
                }
                done.insert(workspace.name, workspace.published);
            }
            Ok(is_endless)
        };
        loop {
            match round() {
                Ok(true) => sleep(POLL_INTERVAL),
                Err(Error { message, .. }) if is_endless => {
                    self.listener.warn(&format!("{message}; trying again in {RETRY_SECONDS} s"));
                    sleep(Duration::from_secs(RETRY_SECONDS));
                }
                outcome => return outcome.map(drop),
            }
        }
    }
}

impl Summaries {
    fn required_endpoint(&self) -> Result<Endpoint> {
        self.llm.endpoint()?.ok_or_else(|| {
            Error::new("no-model", "this needs a language model")
                .hint("set PERCEPT_LLM_URL and PERCEPT_LLM_MODEL")
        })
    }

    /// Summarises one workspace. Warns and returns `None` if this worker cannot do that.
    fn work_on(
        &self,
        workspace: &str,
        languages: &Languages,
        options: IndexOptions,
    ) -> Result<Option<SummaryReport>> {
        let mongo = self.storage.open_workspace(&self.storage.required_mongo()?.server, workspace);
        let summaries = SummaryStore::new(mongo.kept());
        let endpoint = self.required_endpoint()?;
        let skip = |reason: &str| {
            self.llm.listener.warn(&format!("the workspace {workspace} is passed over: {reason}"));
            Ok(None)
        };
        let settings = summaries.own_settings()?.unwrap_or_else(|| self.settings(&endpoint));
        if settings.model != endpoint.model {
            return skip(&format!(
                "it is summarised by {}, and only `percept index` changes that",
                settings.model
            ));
        }
        let Some(ingredients) = summaries.ingredients()? else {
            return skip("its schemas are not known until `percept index` has run in the project");
        };
        match Recipe::new(settings, ingredients) {
            Ok(recipe) => self
                .ask_model(
                    (&mongo.store, languages),
                    &summaries,
                    &recipe,
                    endpoint,
                    options,
                    &|_| false,
                )
                .map(Some),
            Err(error) => skip(&error.to_string()),
        }
    }
}
