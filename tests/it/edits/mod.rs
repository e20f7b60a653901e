//! `edit`: what is checked, what is written, and what stays.

pub mod assets;
mod bulk;
mod checks;
mod excel;
mod formulas;
mod interrupted;
mod text;
mod workbooks;
mod writes;

use crate::support::TestProject;

/// Each command is split at `|`.
fn session(project: &TestProject, commands: &[&str]) -> String {
    let run = |command: &&str| {
        project.run(&["edit"].into_iter().chain(command.split('|')).collect::<Vec<_>>())
    };
    commands.iter().map(run).collect()
}

#[track_caller]
fn apply(project: &TestProject, command: &str) {
    let told = session(project, &[&format!("{command}|--apply")]);
    assert!(!told.contains("[exit"), "{told}");
}

fn bytes(project: &TestProject, path: &str) -> Vec<u8> {
    std::fs::read(project.root.join(path)).unwrap()
}
