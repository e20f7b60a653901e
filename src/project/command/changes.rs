//! `changes`: lists what changed, by object and field.

use serde::{Deserializer, de};

use super::prelude::*;
use crate::Since;

#[derive(Args, Deserialize, JsonSchema)]
struct Changes {
    /// A revision, or a time such as 30m, 2h or 7d [default: all of the history]
    #[arg(long, value_name = "WHEN")]
    #[serde(default, deserialize_with = "since")]
    #[schemars(with = "String", description = "A revision, or a time such as 2h")]
    since: Option<Since>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![
        Changes::cli("changes", "List what changed, by object and field"),
        Changes::on(Http, "changes", "What changed, by object and field").replying("ChangeReport"),
    ]
}

impl Run for Changes {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let report = context.project.changes(self.since.unwrap_or_default(), &context.options)?;
        context.reply(&report, Project::render_changes)
    }
}

fn since<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<Since>, D::Error> {
    String::deserialize(from)?.parse().map(Some).map_err(de::Error::custom)
}
