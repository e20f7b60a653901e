//! The command `think`.

use clap::Args;
use percept::{Agent, AgentOptions, Judge, Search, ThinkOptions};

use super::output::{COULD_NOT_BE_DONE, Exit};
use super::session::Session;

/// The arguments of `think`.
#[derive(Args)]
pub struct ThinkArgs {
    #[arg(required = true)]
    problem: Vec<String>,
    /// The order of the search
    #[arg(long, value_enum, default_value_t)]
    search: Search,
    /// How thoughts are judged
    #[arg(long, value_enum, default_value_t)]
    judge: Judge,
    /// How many thoughts of a level are kept, or with dfs are tried after each one
    #[arg(long, value_name = "N", default_value_t = ThinkOptions::default().breadth)]
    breadth: usize,
    /// The most steps to an answer
    #[arg(long, value_name = "N", default_value_t = ThinkOptions::default().depth)]
    depth: usize,
    /// The most thoughts that are proposed after each one
    #[arg(long, value_name = "N", default_value_t = ThinkOptions::default().proposals)]
    proposals: usize,
    /// A thought whose value is lower is a dead end
    #[arg(long, value_name = "0..1", default_value_t = ThinkOptions::default().min_score)]
    min_score: f64,
    /// How often the model may be asked [default: 200]
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// How many tokens it may read and write [default: 400000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
}

impl ThinkArgs {
    /// Prints the tree with the chosen path, and the answer.
    pub fn run(self, session: &Session) -> Exit {
        let (mut think, mut options) = (ThinkOptions::default(), AgentOptions::default());
        (think.search, think.judge, think.min_score) = (self.search, self.judge, self.min_score);
        (think.breadth, think.depth, think.proposals) = (self.breadth, self.depth, self.proposals);
        (options.max_steps, options.max_tokens) = (self.max_steps, self.max_tokens);
        let report =
            Agent::new(&session.open()?).think(&self.problem.join(" "), &think, &options)?;
        let success = session.output.print(&report, &report.describe())?;
        Ok(if report.answer.is_some() { success } else { COULD_NOT_BE_DONE.into() })
    }
}
