//! The commands for a studio's store: `worker` and `store`.

use std::process::ExitCode;

use percept::{
    CopyOptions, CopyReport, Options, Project, StoreUrl, SummaryReport, WorkerMode, Workspace,
    printable,
};
use serde_json::json;

use super::args::{CostArgs, StoreCommand};
use super::output::{Failure, Output};

pub fn work(
    options: Options,
    is_until_done: bool,
    cost: &CostArgs,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let tell = |workspace: &Workspace, report: &SummaryReport| {
        let text = || {
            Ok(printable(&format!(
                "{} at revision {}: {}\n",
                workspace.name,
                workspace.revision,
                report.describe()
            )))
        };
        // The work is of use though nobody reads of it.
        drop(output.print(&json!({ "workspace": workspace, "summaries": report }), text));
    };
    Project::open(options)?.work(
        cost.options(),
        if is_until_done { WorkerMode::UntilDone } else { WorkerMode::Endless },
        &tell,
    )?;
    Ok(ExitCode::SUCCESS)
}

pub fn run(
    mut options: Options,
    command: StoreCommand,
    output: &Output,
) -> Result<ExitCode, Failure> {
    match command {
        StoreCommand::Copy { from, to, overwrite, to_workspace } => {
            let mut how = CopyOptions::default();
            (how.overwrite, how.to_workspace) = (overwrite, to_workspace);
            // With a server at one end, no checkout is needed.
            options.store =
                [&from, &to].into_iter().find(|place| place.contains("://")).map(Into::into);
            let report = Project::open(options)?.copy_store(&from, &to, &how)?;
            let CopyReport { from, to, files, records, embeddings, kept, .. } = &report;
            let text = format!(
                "From {from}\nto {to}:\n{files} files, {records} records, {embeddings} embeddings and {kept} documents of kept data.\n"
            );
            output.print(&report, || Ok(printable(&text)))
        }
        StoreCommand::List => {
            let workspaces = Project::open(options)?.workspaces()?;
            let line = |found: &Workspace| {
                format!(
                    "{}  revision {}, {}  {}\n",
                    found.name, found.revision, found.published, found.checkout
                )
            };
            let text = if workspaces.is_empty() {
                "No workspaces.\n".into()
            } else {
                workspaces.iter().map(line).collect::<String>()
            };
            output.print(&json!({ "results": workspaces }), || Ok(printable(&text)))
        }
        StoreCommand::Drop { name, .. } => {
            Project::open(options)?.drop_workspace(&name)?;
            output
                .print(&json!({ "dropped": name }), || Ok(printable(&format!("Dropped {name}.\n"))))
        }
    }
}

/// A complaint about the command line quotes its arguments, and a URL among them may hold a password.
pub fn without_urls(text: &str) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let urls = arguments.filter_map(|argument| {
        Some(argument[argument.find("mongodb")?..].to_owned()).filter(|url| url.contains("://"))
    });
    urls.fold(text.to_owned(), |text, url| {
        text.replace(&url, &format!("{:?}", StoreUrl::from(url.as_str())))
    })
}
