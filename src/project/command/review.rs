//! `review`: tells what a change did and broke.

use std::path::PathBuf;

use super::prelude::*;
use crate::{ReportFormat, ReviewOptions, Strictness};

#[derive(Args, Deserialize, JsonSchema)]
struct Review {
    /// The old git revision, or a range such as main...topic [default: HEAD]
    #[schemars(description = "A git revision")]
    base: Option<String>,
    /// The new git revision [default: the working tree]
    #[schemars(description = "A git revision; by default the working tree")]
    head: Option<String>,
    /// Compare with the old files in this folder, without git
    #[arg(long, value_name = "DIR", conflicts_with = "base")]
    #[serde(skip)]
    against: Option<PathBuf>,
    /// Count warnings as errors
    #[arg(long)]
    #[serde(skip)]
    strict: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    #[serde(skip)]
    format: ReportFormat,
    /// Add the changed rows as grids, and name the changed levels
    #[arg(skip)]
    #[serde(default)]
    views: bool,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![
        Review::cli(
            "review",
            "Tell what a change did to tables, scenes and code, and what it broke",
        ),
        Review::on(Mcp, "review", "What uncommitted work changed and broke.")
            .without("head")
            .without("views")
            .with_budget(),
        Review::on(Http, "review", "What a change did and broke"),
    ]
}

impl Run for Review {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let review = ReviewOptions {
            base: self.base.clone(),
            head: self.head.clone(),
            against: self.against.clone(),
            with_views: self.views,
            strictness: if self.strict { Strictness::Strict } else { Strictness::Normal },
        };
        let report = context.project.review(&review, &context.options)?;
        context.verdict(&report, report.errors, self.format, Project::format_review)
    }
}
