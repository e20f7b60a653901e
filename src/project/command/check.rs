//! `check`: finds what is broken in the project.

use std::path::PathBuf;

use super::prelude::*;
use crate::{CheckOptions, ReportFormat, Strictness};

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
    /// Report only the problems that this file does not accept
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    baseline: Option<PathBuf>,
    /// Accept every problem that there is now, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    #[serde(skip)]
    write_baseline: Option<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    #[serde(skip)]
    format: ReportFormat,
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
        let check = CheckOptions {
            strictness: if self.strict { Strictness::Strict } else { Strictness::Normal },
            unused: self.unused,
            baseline: self.baseline.clone(),
            write_baseline: self.write_baseline.clone(),
        };
        let report = context.project.check_with(&check, &context.options)?;
        context.verdict(&report, report.errors, self.format, Project::format_check)
    }
}
