//! `index`, and the options for models that it shares with the watching commands and `worker`.

use std::time::Instant;

use clap::Args;
use percept::{IndexOptions, IndexReport, Severity, SummaryReport, VectorReport, printable};

use super::output::Exit;
use super::session::Session;

/// The arguments of `index`.
#[derive(Args)]
pub struct IndexArgs {
    /// Read every file again, changed or not
    #[arg(long)]
    full: bool,
    /// Change nothing, and say what would be read and what summaries would cost
    #[arg(long)]
    dry_run: bool,
    /// Have a shared MongoDB workspace follow this checkout, with its uncommitted edits
    #[arg(long)]
    take_over: bool,
    #[command(flatten)]
    models: ModelArgs,
}

/// The options that say which models may be used while indexing.
#[derive(Args)]
pub struct ModelArgs {
    /// Make no vectors, and download nothing
    #[arg(long)]
    no_embed: bool,
    /// Ask no model for summaries
    #[arg(long, conflicts_with = "summarize_all")]
    no_summarize: bool,
    #[command(flatten)]
    cost: CostArgs,
}

/// The options that bound what summaries may cost.
#[derive(Args)]
pub struct CostArgs {
    /// Also summarise fields, components and plain rows, which their parent's summary
    /// covers otherwise
    #[arg(long)]
    summarize_all: bool,
    /// Stop asking for summaries after this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Lift the default cap on the tokens that summaries may cost
    #[arg(long)]
    yes: bool,
}

impl IndexArgs {
    /// Brings the index up to date, and prints what was done.
    pub fn run(self, session: &Session) -> Exit {
        let mut options = self.models.options();
        (options.full, options.dry_run, options.take_over) =
            (self.full, self.dry_run, self.take_over);
        let (project, started) = (session.open()?, Instant::now());
        let report = project.index(options)?;
        let models = [
            report.vectors.as_ref().map(VectorReport::describe),
            report.summaries.as_ref().map(SummaryReport::describe),
        ];
        let mut text = describe(&report, self.dry_run, started);
        text.extend(models.into_iter().flatten().map(|line| printable(&line) + "\n"));
        session.output.print(&report, &text)
    }
}

impl ModelArgs {
    /// The same choices as options for the library.
    pub fn options(&self) -> IndexOptions {
        let mut options = self.cost.options();
        (options.no_embed, options.no_summarize) = (self.no_embed, self.no_summarize);
        options
    }
}

impl CostArgs {
    /// The same choices as options for the library.
    pub fn options(&self) -> IndexOptions {
        let mut options = IndexOptions::default();
        (options.summarize_all, options.max_tokens, options.yes) =
            (self.summarize_all, self.max_tokens, self.yes);
        options
    }
}

fn describe(report: &IndexReport, is_dry_run: bool, started: Instant) -> String {
    let IndexReport { revision, files, read, records, problems, .. } = report;
    if is_dry_run {
        return format!("Files that would be read: {read}. Nothing was changed.\n");
    }
    let mut text = format!(
        "Revision {revision}: {files} files ({read} read), {records} records, in {:.2} s.\n",
        started.elapsed().as_secs_f32()
    );
    match problems.iter().filter(|problem| problem.severity != Severity::Note).count() {
        0 => {}
        count => text.push_str(&format!("Problems: {count}. `percept check` lists them.\n")),
    }
    text
}
