//! A run of one agent or of a team, as it is stored.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::session::{Ending, TeamMessage, Transcript};
use crate::edit::Changeset;
use crate::project::{Project, RunStore};
use crate::util::error::{Error, Result};

/// What a run works on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Goal {
    /// A new goal, in words.
    New(String),
    /// The id of an earlier run to resume, or `last`.
    Resumed(String),
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    #[serde(rename = "_id")]
    pub id: String,
    pub goal: String,
    pub started: DateTime,
    pub plan: Plan,
    /// The notes that the model keeps for itself between steps.
    pub scratchpad: String,
    #[serde(rename = "ledger")]
    pub transcript: Transcript,
    pub changes: Changeset,
    /// `None` while the run goes on, and after it was interrupted.
    pub ending: Option<Ending>,
    pub report: Option<String>,
    pub applied: bool,
    /// The plans that were proposed for the goal and not given up. The first is being followed.
    #[serde(default)]
    pub approaches: Vec<String>,
    /// Each plan that was given up, with the errors that it caused.
    #[serde(default)]
    pub failures: Vec<String>,
    /// The files of the charts that were drawn.
    #[serde(default)]
    pub charts: Vec<String>,
    #[serde(default)]
    pub team: Option<Conversation>,
}

/// What a team has said, and whose turn it is.
#[derive(Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The team's name, or the path of its file.
    pub source: String,
    pub messages: Vec<TeamMessage>,
    /// Who has had a turn, in order.
    pub speakers: Vec<String>,
    /// Who is having one.
    pub speaker: Option<String>,
    /// The code that the interpreter has yet to run.
    pub code: Option<String>,
    /// The fingerprint of the changes whose problems the team has been told of.
    pub warned_of: String,
    /// By speaker.
    pub tokens: BTreeMap<String, u64>,
}

impl Conversation {
    pub fn end_turn(&mut self) {
        self.speakers.extend(self.speaker.take());
    }
}

impl Run {
    /// Begins a run, or loads the recorded run of a team or of one agent.
    pub fn of(goal: &Goal, is_team: bool, project: &Project) -> Result<Run> {
        let id = match goal {
            Goal::New(goal) if goal.trim().is_empty() => {
                return Err(Error::new("bad-argument", "there is no goal"));
            }
            Goal::New(goal) => return Ok(Run::new(goal.trim())),
            Goal::Resumed(id) => id,
        };
        let runs = Run::recorded(if id == "last" { "" } else { id }, project)?;
        match runs
            .into_iter()
            .find(|run| run.id == *id || id == "last" && run.team.is_some() == is_team)
        {
            Some(run) if run.team.is_some() == is_team => Ok(run),
            Some(run) => Err(Error::new(
                "bad-argument",
                format!("`percept {} --resume {id}` goes on with that run", run.command()),
            )),
            None => Err(Error::new("no-match", format!("there is no run `{id}`"))
                .hint("`percept run --list` shows them")),
        }
    }

    /// The runs whose id begins so, newest first.
    pub fn recorded(id_prefix: &str, project: &Project) -> Result<Vec<Run>> {
        let mut runs: Vec<Run> = RunStore(project).list(id_prefix)?;
        runs.sort_by_key(|run| Reverse(run.started));
        Ok(runs)
    }

    /// The command that goes on with the run.
    pub fn command(&self) -> &'static str {
        if self.team.is_some() { "team" } else { "run" }
    }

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
            approaches: Vec::new(),
            failures: Vec::new(),
            charts: Vec::new(),
            team: None,
        }
    }
}
