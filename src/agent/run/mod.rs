//! Works towards a goal, in the manner of AutoGPT and Decomposed Prompting.
//!
//! A run's changes to files stay pending until they are applied. Each step is recorded, so that a
//! run can be resumed.

mod report;
mod session;

use std::cmp::Reverse;

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::Agent;
use super::plan::Plan;
use super::session::{AgentOptions, Ending, Session, Supervisor, Transcript};
use crate::edit::Changeset;
use crate::project::RunStore;
use crate::util::error::{Error, Result};
use session::RunSession;

pub use report::RunReport;

/// What a run works on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Goal {
    /// A new goal, in words.
    New(String),
    /// The id of an earlier run to resume, or `last`.
    Resumed(String),
}

/// A run as it is stored.
#[derive(Serialize, Deserialize)]
struct Run {
    #[serde(rename = "_id")]
    id: String,
    goal: String,
    started: DateTime,
    plan: Plan,
    /// The notes that the model keeps for itself between steps.
    scratchpad: String,
    #[serde(rename = "ledger")]
    transcript: Transcript,
    changes: Changeset,
    /// `None` while the run goes on, and after it was interrupted.
    ending: Option<Ending>,
    report: Option<String>,
    applied: bool,
}

impl Agent<'_> {
    /// Has the language model work towards a goal. Without [`AgentOptions::apply`], no file of the
    /// project is written.
    pub fn run(
        &self,
        goal: &Goal,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<RunReport> {
        let project = self.project;
        let mut run = match goal {
            Goal::New(goal) if goal.trim().is_empty() => {
                return Err(Error::new("bad-argument", "there is no goal"));
            }
            Goal::New(goal) => Run::new(goal.trim()),
            Goal::Resumed(id) => self.recorded_run(id)?,
        };
        if run.ending != Some(Ending::Finished) {
            let client = project.llm.required_client()?;
            let mut transcript = run.transcript.clone();
            let resume = format!("`percept run --resume {}` goes on from here", run.id);
            run.ending = None;
            let ending = RunSession::start(project, &mut run, options, supervisor)?
                .drive(
                    &mut transcript,
                    &client,
                    project.llm.config.context_tokens.get(),
                    options,
                    supervisor,
                )
                .map_err(|error| Error { hint: error.hint.or(Some(resume)), ..error })?;
            run.ending = Some(ending);
            RunStore(project).put(&run)?;
        }
        let mut report = RunReport::detailed(project, &run)?;
        // A run that was applied before is applied again, since that may have been undone.
        if options.apply && run.ending == Some(Ending::Finished) {
            project.write_files(&run.changes)?;
            (run.applied, report.applied) = (true, true);
            RunStore(project).put(&run)?;
        }
        Ok(report)
    }

    /// Lists the recorded runs, newest first, without their diffs, problems and citations.
    pub fn runs(&self) -> Result<Vec<RunReport>> {
        Ok(self.recorded_runs("")?.iter().map(RunReport::brief).collect())
    }

    fn recorded_runs(&self, id_prefix: &str) -> Result<Vec<Run>> {
        let mut runs: Vec<Run> = RunStore(self.project).list(id_prefix)?;
        runs.sort_by_key(|run| Reverse(run.started));
        Ok(runs)
    }

    fn recorded_run(&self, id: &str) -> Result<Run> {
        let is_last = id == "last";
        let runs = self.recorded_runs(if is_last { "" } else { id })?;
        runs.into_iter().find(|run| is_last || run.id == id).ok_or_else(|| {
            Error::new("no-match", format!("there is no run `{id}`"))
                .hint("`percept run --list` shows them")
        })
    }
}

impl Run {
    fn new(goal: &str) -> Run {
        Run {
            id: RunStore::new_id(),
            goal: goal.into(),
            started: DateTime::now(),
            plan: Plan::of(goal),
            scratchpad: String::new(),
            transcript: Transcript::default(),
            changes: Changeset::default(),
            ending: None,
            report: None,
            applied: false,
        }
    }
}
