//! `check`: finds what is broken in the project.

use super::prelude::*;
use crate::Strictness;

#[derive(Args, Deserialize, JsonSchema)]
struct Check {
    /// Count warnings as errors
    #[arg(long)]
    #[serde(default)]
    strict: bool,
    /// List the assets that nothing is known to use, instead
    #[arg(long)]
    #[serde(skip)]
    unused: bool,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let help = "Find dangling references, duplicate keys, wrong values and unreadable files";
    vec![
        Check::cli("check", help),
        Check::on(Mcp, "check", "Broken references and wrong values.")
            .without("strict")
            .paged()
            .without("limit"),
        Check::on(Http, "check", "Dangling references, duplicate keys and unreadable files"),
    ]
}

impl Run for Check {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let check = if self.unused { Project::check_unused } else { Project::check };
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Normal };
        let report = check(context.project, strictness, &context.options)?;
        let outcome = if report.errors > 0 { Outcome::FoundErrors } else { Outcome::Done };
        Ok(Reply { outcome, ..context.reply(&report, Project::render_check)? })
    }
}
