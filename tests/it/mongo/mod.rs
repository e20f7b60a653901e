//! The commands on MongoDB. `.ci/mongo` starts the servers, and without one these fail.

mod copy;
mod database;
mod servers;
mod summaries;
mod workspaces;

use std::process::Command;

use serde_json::Value;

use crate::support::TestProject;

/// The command with the index in the workspace `game`.
fn on(url: &str, project: &TestProject) -> Command {
    let mut command = project.command();
    command.env("PERCEPT_STORE", url).args(["--workspace", "game"]);
    command
}

/// The same from a folder that is no project.
fn with_no_checkout(url: &str, nowhere: &TestProject) -> Command {
    let mut command = nowhere.bare_command();
    command.current_dir(&nowhere.root).args(["--store", url, "--workspace", "game"]);
    command
}

/// What it prints, be that an answer or an error.
fn json(mut command: Command, arguments: &[&str]) -> Value {
    let output = command.arg("--json").args(arguments).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn everything(command: Command) -> Value {
    let answer = json(command, &["--limit=0", "query", crate::random::EVERYTHING]);
    assert!(answer["revision"].is_number(), "{answer}");
    crate::random::without_revision(answer)
}
