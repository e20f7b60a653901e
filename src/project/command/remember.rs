//! `remember`: keeps a fact for later sessions. The command line has `memory add` instead.

use super::prelude::*;
use crate::NewMemory;

#[derive(Deserialize, JsonSchema)]
struct Remember {
    text: String,
    about: Option<String>,
    importance: Option<usize>,
    agent: Option<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let description = "Keep a fact for later sessions. about: a handle. importance: 1-10.";
    vec![Remember::on(Mcp, "remember", description).effect(Effect::Remembers)]
}

impl Run for Remember {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let added = context.project.memories().remember(&NewMemory {
            text: self.text.clone(),
            about: self.about.clone(),
            importance: self.importance.map(|number| number.try_into().unwrap_or(u8::MAX)),
            agent: self.agent.clone(),
        })?;
        Ok(Reply::text(format!("Remembered as {}\n", added[0].id)))
    }
}
