//! Lists and opens what `run`, `team`, `think` and `town run` have recorded.

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::record::Run;
use super::think::StoredTree;
use super::{Agent, Ending, RunReport, ThinkReport};
use crate::project::RunStore;
use crate::project::town::TownStore;
use crate::util::error::{Error, Result};

/// One line of the list of recordings.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    id: String,
    /// `run`, `team`, `think` or `town`.
    command: &'static str,
    /// The goal or the problem. A town has none.
    title: String,
    /// In RFC 3339.
    started: String,
    ending: Option<Ending>,
}

/// The whole record of a `run`, `team` or `think`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Recording {
    /// A run of one agent or of a team.
    Run {
        /// What it did.
        #[serde(flatten)]
        report: Box<RunReport>,
        /// Its charts, as SVG.
        pictures: Vec<String>,
    },
    /// A tree of thoughts.
    Think(ThinkReport),
}

#[derive(Deserialize)]
struct TownHeading {
    #[serde(rename = "_id")]
    id: String,
    started: DateTime,
}

impl Agent<'_> {
    /// Lists all recordings, newest first.
    pub fn recordings(&self) -> Result<Vec<Recorded>> {
        let line = |id, command, title, started: DateTime, ending| {
            (
                started,
                Recorded {
                    id,
                    command,
                    title,
                    started: started.try_to_rfc3339_string().unwrap_or_default(),
                    ending,
                },
            )
        };
        let runs = Run::recorded("", self.project)?.into_iter();
        let runs =
            runs.map(|run| line(run.id.clone(), run.command(), run.goal, run.started, run.ending));
        let trees = RunStore(self.project).trees("")?.into_iter().map(
            |StoredTree { id, started, report }| {
                let problem = report.nodes.into_iter().next().map(|root| root.thought);
                line(id, "think", problem.unwrap_or_default(), started, Some(report.ending))
            },
        );
        let towns = TownStore(self.project).states("")?.into_iter();
        let towns =
            towns.map(|TownHeading { id, started }| line(id, "town", String::new(), started, None));
        let mut all: Vec<_> = runs.chain(trees).chain(towns).collect();
        all.sort_by_key(|(started, _)| std::cmp::Reverse(*started));
        Ok(all.into_iter().map(|(_, line)| line).collect())
    }

    /// Opens the recording of a `run`, `team` or `think`.
    pub fn recording(&self, id: &str) -> Result<Recording> {
        let project = self.project;
        if let Some(run) = Run::recorded(id, project)?.into_iter().find(|run| run.id == id) {
            let report = Box::new(RunReport::detailed(project, &run)?);
            let pictures = report.charts.iter().filter_map(|file| project.chart(file)).collect();
            return Ok(Recording::Run { report, pictures });
        }
        let trees: Vec<StoredTree> = RunStore(project).trees(id)?;
        let tree = trees.into_iter().find(|tree| tree.id == id);
        tree.map(|tree| Recording::Think(tree.report))
            .ok_or_else(|| Error::new("no-match", format!("there is no run `{id}`")))
    }
}
