//! `level`: gives a level's objects with their places, for the web page to draw.

use super::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Level {
    #[schemars(description = HANDLE)]
    handle: String,
    /// Add its tiles, sprites and collision shapes
    #[serde(default)]
    art: bool,
    /// With `art`: a git revision to take the level from
    at: Option<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let summary = "The layers and objects of a level, with their places";
    vec![Level::on(Http, "level", summary).replying("LevelPlan")]
}

impl Run for Level {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let mut options = context.options.clone();
        options.limit.get_or_insert(MAX_PAGE_RESULTS);
        Reply::json(&match self.art {
            true => context.project.level_art(&self.handle, self.at.as_deref(), &options)?,
            false => context.project.level_plan(&self.handle, &options)?,
        })
    }
}
