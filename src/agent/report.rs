//! The report of a run, as data and as text.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::record::Run;
use crate::agent::plan::Task;
use crate::agent::session::{AgentOptions, Ending, Step, TeamMessage};
use crate::project::citations::{self, Citation};
use crate::project::{Audience, Project, RunStore};
use crate::record::Problem;
use crate::util::error::Result;
use crate::util::text::{counted, printable};

/// A run, finished or not. It serializes to what `run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    /// The id by which the run can be resumed.
    pub id: String,
    /// The goal, in the user's words.
    pub goal: String,
    /// Why the run stopped, or `None` if it was interrupted or is under way.
    pub ending: Option<Ending>,
    /// What the model says that it did.
    pub report: Option<String>,
    /// The records that the model's report names.
    pub citations: Vec<Citation>,
    /// The goal, then each task before its parts.
    pub plan: Vec<Task>,
    /// The files that the run changes.
    pub files: Vec<String>,
    /// The changes to those files, as a diff.
    pub diff: String,
    /// The problems that `check` finds with the changes, and not without them.
    pub problems: Vec<Problem>,
    /// Whether the changes have been written.
    pub applied: bool,
    /// Each reply of the model, and what came of it.
    pub steps: Vec<Step>,
    /// How many tokens the model read and wrote.
    pub tokens: u64,
    /// How often the model was asked.
    pub requests: u64,
    /// The SVG files of the charts that were drawn.
    pub charts: Vec<String>,
    /// What a team said and did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<TeamMessage>,
    /// A team's tokens, by member.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens_by_member: BTreeMap<String, u64>,
    #[serde(skip)]
    command: &'static str,
}

impl RunReport {
    /// Reports on a run without its diff, problems and citations.
    pub(super) fn brief(run: &Run) -> RunReport {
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
            steps: run.transcript.steps.clone(),
            tokens: run.transcript.usage.tokens(),
            requests: run.transcript.usage.requests,
            charts: run.charts.iter().unique().cloned().collect(),
            messages: run.team.as_ref().map(|team| team.messages.clone()).unwrap_or_default(),
            tokens_by_member: run.team.as_ref().map(|team| team.tokens.clone()).unwrap_or_default(),
            command: run.command(),
        }
    }

    /// Reports on a run that has stopped, and writes its changes if it has finished and `options` say so.
    pub(super) fn conclude(
        project: &Project,
        mut run: Run,
        options: &AgentOptions,
    ) -> Result<RunReport> {
        let mut report = RunReport::detailed(project, &run)?;
        // A run that was applied before is applied again, since that may have been undone.
        if options.apply && run.ending == Some(Ending::Finished) {
            project.write_files(&run.changes)?;
            (run.applied, report.applied) = (true, true);
            RunStore(project).put(&run)?;
        }
        Ok(report)
    }

    /// Reports on a run in full, which needs the index.
    pub(super) fn detailed(project: &Project, run: &Run) -> Result<RunReport> {
        let pending = if run.applied { &Default::default() } else { &run.changes };
        Ok(RunReport {
            citations: citations::check(
                project,
                run.report.as_deref(),
                &project.with_pending(pending),
            )?,
            diff: project.diff(&run.changes),
            problems: project.new_problems(pending, Audience::User)?,
            ..RunReport::brief(run)
        })
    }

    /// Says in a phrase how the run ended, and after how many steps.
    pub fn describe_ending(&self) -> String {
        let ending = self.ending.map_or("was cut off", Ending::describe);
        format!("{ending}, after {}", counted(self.steps.len(), "step"))
    }

    /// Returns the diff, the model's report, the new problems, and what can be done next.
    pub fn describe(&self) -> String {
        let mut text = self.diff.clone();
        if let Some(report) = &self.report {
            text += &format!("{}{report}\n", if text.is_empty() { "" } else { "\n" });
        }
        text += &citations::warnings(&self.citations);
        for Problem { path, message, code, .. } in &self.problems {
            text += &format!("! {path}: {message} [{code}]\n");
        }
        text.extend(self.charts.iter().map(|chart| format!("Chart: {chart}\n")));
        if !self.tokens_by_member.is_empty() {
            let shares =
                self.tokens_by_member.iter().map(|(name, tokens)| format!("{name} {tokens}"));
            text += &format!("Tokens: {}\n", shares.format(", "));
        }
        let (id, command) = (&self.id, self.command);
        let files = counted(self.files.len(), "file");
        let next = match self.ending {
            _ if self.applied && !self.files.is_empty() => {
                format!("Wrote {files}; `percept edit --undo` takes that back.")
            }
            Some(Ending::Finished) if self.files.is_empty() => "It changed no file.".into(),
            Some(Ending::Finished) => {
                format!("`percept {command} --resume {id} --apply` writes {files}.")
            }
            Some(Ending::Waiting) => {
                text.extend(
                    self.messages.last().map(|last| format!("{}: {}\n", last.speaker, last.text)),
                );
                format!("`percept team --resume {id} --reply TEXT` goes on.")
            }
            _ => format!("Nothing was written; `percept {command} --resume {id}` goes on."),
        };
        printable(&format!("{text}Run {id} {}. {next}\n", self.describe_ending()))
    }
}
