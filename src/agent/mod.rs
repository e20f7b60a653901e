//! What a model does with the twin: answer a question, pursue a goal, stage a dialogue.
//!
//! It reaches the project through [`Project`](crate::Project) alone, and knows no back end.

mod ask;
mod citations;
mod cycle;
mod model_view;
mod plan;
mod run;
mod stage;
mod tools;

use crate::project::Project;

pub use ask::AskReport;
pub use citations::Citation;
pub use cycle::{Ending, Step};
pub use plan::Task;
pub use run::{Goal, RunReport};
pub use stage::{Candidate, StageOptions, StageReport, StagedLine};
pub use tools::ToolDocument;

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

/// The bounds of a question or a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AgentOptions {
    /// How often the model may be asked. By default 8 for a question and 40 for a run.
    pub max_steps: Option<usize>,
    /// How many tokens it may read and write. By default 100,000 for a question and 400,000 for a run.
    pub max_tokens: Option<u64>,
    /// How often a goal is split into smaller tasks. By default twice.
    pub depth: Option<usize>,
    /// Whose stream of memories a run uses beside the shared one.
    pub agent: Option<String>,
    /// Globs for the commands and external tools that may run without asking, besides those of the user's config.
    pub allow: Vec<String>,
    /// Write what a finished run has staged.
    pub apply: bool,
}

/// Whoever the work is done for. `()` hears nothing and approves nothing.
pub trait Supervisor {
    /// A run has been recorded, and can be resumed by this id.
    fn on_start(&self, _run_id: &str) {}

    /// Steps are counted from 1.
    fn on_step(&self, _number: usize, _step: &Step) {}

    /// Whether a command or external tool that no allow-list names may run, this once.
    fn approves(&self, _call: &str) -> bool {
        false
    }
}

impl Supervisor for () {}
