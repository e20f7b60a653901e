//! `levels`: gives the routes between levels, for the web page to draw.

use super::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Levels {}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![Levels::on(Http, "levels", "Which level leads to which").replying("LevelMap")]
}

impl Run for Levels {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        Reply::json(&context.project.level_map(&context.options)?)
    }
}
