//! Pursues a goal, after AutoGPT and Decomposed Prompting. What it writes is staged, and each step is recorded.

mod pursuit;
mod report;

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::Agent;
use super::cycle::{self, Ending, Ledger, Limits};
use super::plan::Plan;
use super::{AgentOptions, Supervisor};
use crate::Project;
use crate::edit::Changeset;
use crate::store::kept::{self, Change, RUNS};
use crate::util::error::{Error, Result};
use pursuit::Pursuit;

pub use report::RunReport;

const DEFAULT_LIMITS: Limits = Limits { steps: 40, tokens: 400_000 };

/// What to work on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Goal {
    /// In words.
    New(String),
    /// The id of an earlier run, or `last`.
    Resumed(String),
}

/// A run as it is kept.
#[derive(Clone, Serialize, Deserialize)]
struct Run {
    #[serde(rename = "_id")]
    id: String,
    goal: String,
    started: DateTime,
    plan: Plan,
    scratchpad: String,
    ledger: Ledger,
    changes: Changeset,
    /// `None` while it goes on, and after it was cut off.
    ending: Option<Ending>,
    report: Option<String>,
    applied: bool,
}

impl Agent<'_> {
    /// Has the language model work towards a goal. Without [`AgentOptions::apply`], no project file is written.
    pub fn run(
        &self,
        goal: &Goal,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<RunReport> {
        let mut run = match goal {
            Goal::New(goal) if goal.trim().is_empty() => {
                return Err(Error::new("bad-argument", "there is no goal"));
            }
            Goal::New(goal) => Run::new(goal.trim()),
            Goal::Resumed(id) => self.recorded_run(id)?,
        };
        if run.ending != Some(Ending::Finished) {
            let (client, mut ledger) = (self.project.needed_client()?, run.ledger.clone());
            let limits = Limits {
                steps: options.max_steps.unwrap_or(DEFAULT_LIMITS.steps),
                tokens: options.max_tokens.unwrap_or(DEFAULT_LIMITS.tokens),
            };
            run.ending = None;
            let mut pursuit = Pursuit::start(self.project, &mut run, options, supervisor)?;
            let outcome = cycle::run(&mut pursuit, &mut ledger, &limits, &client, supervisor);
            drop(pursuit);
            let resume = format!("`percept run --resume {}` goes on from here", run.id);
            run.ending =
                Some(outcome.map_err(|error| Error {
                    hint: error.hint.clone().or(Some(resume)),
                    ..error
                })?);
            run.keep(self.project)?;
        }
        let mut report = RunReport::of(&run).examined(self.project, &run)?;
        // Also where it was applied before: that may have been undone since.
        if options.apply && run.ending == Some(Ending::Finished) {
            self.project.write_files(&run.changes)?;
            (run.applied, report.applied) = (true, true);
            run.keep(self.project)?;
        }
        Ok(report)
    }

    /// The recorded runs, newest first, without their diffs, problems and citations.
    pub fn runs(&self) -> Result<Vec<RunReport>> {
        Ok(self.recorded_runs()?.iter().map(RunReport::of).collect())
    }

    fn recorded_runs(&self) -> Result<Vec<Run>> {
        let mut runs: Vec<Run> = self
            .project
            .kept()?
            .map_or(Ok(Vec::new()), |kept| kept::list_as(kept.as_ref(), RUNS, ""))?;
        runs.sort_by_key(|run| std::cmp::Reverse(run.started));
        Ok(runs)
    }

    fn recorded_run(&self, id: &str) -> Result<Run> {
        let found = match self.project.kept()? {
            Some(kept) if id != "last" => kept::get_as(kept.as_ref(), RUNS, &[id])?.pop().flatten(),
            _ => self.recorded_runs()?.into_iter().next(),
        };
        found.ok_or_else(|| {
            Error::new("no-match", format!("there is no run `{id}`"))
                .hint("`percept run --list` shows them")
        })
    }
}

impl Run {
    fn new(goal: &str) -> Run {
        Run {
            id: kept::new_id('r'),
            goal: goal.into(),
            started: DateTime::now(),
            plan: Plan::of(goal),
            scratchpad: String::new(),
            ledger: Ledger::default(),
            changes: Changeset::default(),
            ending: None,
            report: None,
            applied: false,
        }
    }

    fn keep(&self, project: &Project) -> Result<()> {
        Ok(project.kept_to_write()?.write(&[Change::put(RUNS, self)?])?)
    }
}
