//! What a run came to.

use serde::Serialize;

use super::Run;
use crate::agent::citations::{self, Citation};
use crate::agent::{Ending, Step, Task};
use crate::project::Audience;
use crate::util::error::Result;
use crate::util::text::counted;
use crate::{Problem, Project};

/// A run, finished or not. It serializes to what `run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    /// By which it can be resumed.
    pub id: String,
    /// What it was to do.
    pub goal: String,
    /// `None` for one that was cut off, or is under way.
    pub ending: Option<Ending>,
    /// What the model says that it did.
    pub report: Option<String>,
    /// The records that it names there.
    pub citations: Vec<Citation>,
    /// The goal, then each task before its parts.
    pub plan: Vec<Task>,
    /// The files that it changes.
    pub files: Vec<String>,
    /// How it changes them.
    pub diff: String,
    /// What `check` finds with those changes and not without.
    pub problems: Vec<Problem>,
    /// Whether they have been written.
    pub applied: bool,
    /// Each reply of the model, and what came of it.
    pub steps: Vec<Step>,
    /// How many tokens the model read and wrote.
    pub tokens: u64,
}

impl RunReport {
    pub(super) fn of(run: &Run) -> RunReport {
        RunReport {
            id: run.id.clone(),
            goal: run.goal.clone(),
            ending: run.ending,
            report: run.report.clone(),
            citations: Vec::new(),
            plan: run.plan.0.clone(),
            files: run.changes.paths(),
            diff: String::new(),
            problems: Vec::new(),
            applied: run.applied,
            steps: run.ledger.steps.clone(),
            tokens: run.ledger.usage.tokens(),
        }
    }

    pub(super) fn examined(self, project: &Project, run: &Run) -> Result<RunReport> {
        let staged = if run.applied { &Default::default() } else { &run.changes };
        let citations = citations::check(
            project,
            run.report.as_deref().unwrap_or_default(),
            &project.seeing(staged),
        )?;
        Ok(RunReport {
            citations,
            diff: project.diff(&run.changes),
            problems: project.new_problems(staged, Audience::User)?,
            ..self
        })
    }

    /// How it ended and after how many steps, in a phrase.
    pub fn describe_ending(&self) -> String {
        format!(
            "{}, after {}",
            self.ending.map_or("was cut off", Ending::describe),
            counted(self.steps.len(), "step")
        )
    }

    /// The diff, the model's report, new problems, and what can be done next.
    pub fn describe(&self) -> String {
        let mut text = self.diff.clone();
        text.extend(
            self.report.iter().map(|report| {
                format!("{}{report}\n", if self.diff.is_empty() { "" } else { "\n" })
            }),
        );
        text += &citations::warnings(&self.citations);
        text.extend(self.problems.iter().map(|problem| {
            format!("! {}: {} [{}]\n", problem.path, problem.message, problem.code)
        }));
        let (id, files) = (&self.id, counted(self.files.len(), "file"));
        let next = match self.ending {
            _ if self.applied && !self.files.is_empty() => {
                format!("Wrote {files}; `percept edit --undo` takes that back.")
            }
            Some(Ending::Finished) if self.files.is_empty() => "It changed no file.".into(),
            Some(Ending::Finished) => {
                format!("`percept run --resume {id} --apply` writes {files}.")
            }
            _ => format!("Nothing was written; `percept run --resume {id}` goes on."),
        };
        crate::printable(&format!("{text}Run {id} {}. {next}\n", self.describe_ending()))
    }
}
