//! The commands for a store that a team shares: `worker` and `store`.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use percept::{CopyOptions, CopyReport, Project, SummaryReport, WorkerMode, Workspace, printable};
use serde_json::json;

use super::index::CostArgs;
use super::output::{Exit, text_or};
use super::session::Session;

/// The arguments of `worker`.
#[derive(Args)]
pub struct WorkerArgs {
    /// End when nothing is left, instead of waiting for more
    #[arg(long)]
    until_done: bool,
    #[command(flatten)]
    cost: CostArgs,
}

/// The subcommands of `store`.
#[derive(Subcommand)]
pub enum StoreCommand {
    /// Copy an index with its summaries and history; each end is a MongoDB URL, a folder, or
    /// `embedded`
    Copy {
        from: String,
        to: String,
        /// Replace what is there
        #[arg(long, visible_alias = "force")]
        overwrite: bool,
        /// The workspace to write [default: the one that is read]
        #[arg(long, value_name = "NAME")]
        to_workspace: Option<String>,
    },
    /// List the workspaces
    List,
    /// Delete a workspace with its history; summaries stay
    Drop {
        name: String,
        /// Do it; it cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

impl WorkerArgs {
    /// Writes summaries, and prints a report for each revision of a workspace that was worked on.
    pub fn run(self, session: &Session) -> Exit {
        let print = |workspace: &Workspace, report: &SummaryReport| {
            let Workspace { name, revision, .. } = workspace;
            let text = format!("{name} at revision {revision}: {}\n", report.describe());
            let data = json!({ "workspace": workspace, "summaries": report });
            // The summaries are useful even if nobody reads the output, so the work goes on.
            drop(session.output.print(&data, &printable(&text)));
        };
        let mode = if self.until_done { WorkerMode::UntilDone } else { WorkerMode::Endless };
        session.open()?.work(self.cost.options(), mode, &print)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl StoreCommand {
    /// Runs the subcommand and prints its result.
    pub fn run(self, session: &Session) -> Exit {
        let (data, text) = match self {
            StoreCommand::Copy { from, to, overwrite, to_workspace } => {
                let (mut options, mut copy) = (session.options(), CopyOptions::default());
                (copy.overwrite, copy.to_workspace) = (overwrite, to_workspace);
                // With a server at one end, no checkout is needed.
                options.store =
                    [&from, &to].into_iter().find(|place| place.contains("://")).map(Into::into);
                let report = Project::open(options)?.copy_store(&from, &to, &copy)?;
                let CopyReport { from, to, files, records, embeddings, kept, .. } = &report;
                let text = format!(
                    "From {from}\nto {to}:\n{files} files, {records} records, \
                     {embeddings} embeddings and {kept} documents of kept data.\n"
                );
                (json!(report), text)
            }
            StoreCommand::List => {
                let workspaces = session.open()?.workspaces()?;
                let line = |Workspace { name, revision, published, checkout, .. }: &Workspace| {
                    format!("{name}  revision {revision}, {published}  {checkout}\n")
                };
                let text = text_or(workspaces.iter().map(line).collect(), "No workspaces.\n");
                (json!({ "results": workspaces }), text)
            }
            StoreCommand::Drop { name, .. } => {
                session.open()?.drop_workspace(&name)?;
                (json!({ "dropped": name }), format!("Dropped {name}.\n"))
            }
        };
        session.output.print(&data, &printable(&text))
    }
}
