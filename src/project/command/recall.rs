//! `recall`: lists the memories that best fit some words. The command line has `memory recall`.

use super::prelude::*;
use crate::{Memory, RecallOptions};

const MAX_MEMORIES: usize = 50;

#[derive(Deserialize, JsonSchema)]
struct Recall {
    query: String,
    agent: Option<String>,
    /// 0 asks for as many as are allowed.
    limit: Option<usize>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![Recall::on(Mcp, "recall", "What was remembered, best first.")]
}

impl Run for Recall {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let limit =
            self.limit.map(|limit| if limit == 0 { MAX_MEMORIES } else { limit.min(MAX_MEMORIES) });
        let (agent, audience) = (self.agent.clone(), context.options.audience);
        let options = RecallOptions { agent, limit, audience, ..RecallOptions::default() };
        let recalled = context.project.memories().recall(&self.query, &options)?;
        let text: String = recalled.iter().map(Memory::describe).collect();
        Ok(Reply::text(if text.is_empty() { "No memories.\n".into() } else { text }))
    }
}
