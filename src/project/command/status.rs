//! `status`: reports on the whole index, or on how one file was read.

use clap::ValueHint;

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Status {
    // Only the command line takes a path, because the server serves only what is in the index.
    #[arg(value_hint = ValueHint::AnyPath)]
    #[serde(skip)]
    path: Option<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let help = "Show counts, freshness and blind spots; for a path, how it was read or why not";
    vec![
        Status::cli("status", help),
        Status::on(Http, "status", "Counts, freshness and blind spots"),
    ]
}

impl Run for Status {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let Context { project, options, .. } = context;
        match &self.path {
            Some(path) => {
                context.reply(&project.file_status(path, options)?, Project::render_file_status)
            }
            None => context.reply(&project.status(options)?, Project::render_status),
        }
    }
}
