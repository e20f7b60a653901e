//! Puts a language model to work on a project: it answers a question, works towards a goal alone
//! or in a team, weighs alternatives, stages a dialogue, plays the residents of a town, or judges the claims of a design document.
//!
//! This layer reaches the index and the kept data only through `project`.

mod archive;
mod ask;
mod calc;
mod commands;
mod drift;
mod history;
mod model_view;
mod plan;
mod record;
mod report;
mod requests;
mod run;
mod session;
mod stage;
mod team;
mod think;
mod tools;
mod town;

use crate::project::Project;

pub use archive::{Recorded, Recording};
pub use ask::AskReport;
pub use calc::{CalcReport, count_memory, serve as serve_calc};
pub use plan::Task;
pub use record::Goal;
pub use report::RunReport;
pub use session::{AgentOptions, Ending, Step, Supervisor, TeamMessage};
pub use stage::{Candidate, StageOptions, StageReport, StagedLine};
pub use team::TeamOptions;
pub use think::{Judge, Search, ThinkOptions, ThinkReport, Thought};
pub use tools::ToolDocument;
pub use town::{
    Interview, Town, TownDay, TownEvent, TownMoment, TownOptions, TownOverview, TownReport,
    TownRun, TownWatcher,
};

/// Puts a language model to work on a project.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    project: &'a Project,
}

impl<'a> Agent<'a> {
    /// Creates an agent that works on `project`, with the model that the user's config names.
    pub fn new(project: &'a Project) -> Agent<'a> {
        Agent { project }
    }
}
