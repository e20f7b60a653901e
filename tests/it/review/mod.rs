//! `review`, `textconv` and `init --git`.

mod breaks;
mod changes;
mod formats;
mod sources;

use std::path::Path;
use std::process::Command;

use crate::support::TestProject;

/// Git, or a shell that runs it, kept away from the settings of whoever runs the tests.
fn isolated(program: &str, project: &TestProject) -> Command {
    let (mut command, percept) = (Command::new(program), project.bare_command());
    for (name, value) in percept.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let own = Path::new(percept.get_program()).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    command.env(
        "PATH",
        std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others))).unwrap(),
    );
    command.env("GIT_CONFIG_GLOBAL", project.beside("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "Test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    command.current_dir(&project.root);
    command
}

fn git(project: &TestProject, arguments: &str) -> String {
    let output = isolated("git", project).args(arguments.split(' ')).output().unwrap();
    assert!(
        output.status.success(),
        "git {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn commit(project: &TestProject) {
    for arguments in ["init -q -b main", "add -A", "commit -q -m work"] {
        git(project, arguments);
    }
}

/// Commits a project, edits it, and reviews the edit.
fn review(project: &TestProject, edit: impl FnOnce(&TestProject)) -> String {
    commit(project);
    edit(project);
    project.run(&["review"])
}

fn remove(project: &TestProject, path: &str) {
    std::fs::remove_file(project.root.join(path)).unwrap();
}

fn rename(project: &TestProject, from: &str, to: &str) {
    project.write(to, project.read(from));
    remove(project, from);
}
