//! `map`: lists the project's most referenced things.

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Map {}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![Map::cli("map", "List the project's most referenced things")]
}

impl Run for Map {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::map())
    }
}
