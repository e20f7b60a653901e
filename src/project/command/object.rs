//! `object`: gives one object of a level with its components, for the web page to show.

use super::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Object {
    /// The object's `key` in its level, or its id
    key: String,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let summary = "An object with its components, and the values that they have in its level";
    vec![Object::on(Http, "object", summary).replying("LevelObject")]
}

impl Run for Object {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        Reply::json(&context.project.level_object(&self.key, &context.options)?)
    }
}
