//! Edits to the saved values of scenes, assets and data files.

mod cocos;
mod data;
mod editors;
mod files;
mod godot;
pub mod unity;

use similar::TextDiff;

use super::{apply, session};
use crate::support::TestProject;

/// The lines of `file` that some edits change.
fn diff(project: &TestProject, file: &str, commands: &[&str]) -> String {
    let before = project.read(file);
    commands.iter().for_each(|command| apply(project, command));
    let after = project.read(file);
    let diff = TextDiff::from_lines(&before, &after).unified_diff().context_radius(1).to_string();
    // A space at the end of a line would not survive in this source.
    let shown = |line: &str| {
        line.strip_suffix(' ').map_or(format!("{line}\n"), |rest| format!("{rest}·\n"))
    };
    diff.lines().filter(|line| !line.starts_with("@@")).map(shown).collect()
}

/// The errors of edits that must all be refused.
fn refusals(project: &TestProject, commands: &[&str]) -> String {
    let refusal = |command: &&str| {
        let told = session(project, &[&format!("{command}|--apply")]);
        assert!(told.ends_with("[exit 2]\n"), "{told}");
        told.lines()
            .filter_map(|line| line.strip_prefix("2> "))
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    };
    commands.iter().map(refusal).collect()
}

/// Asserts that `file` is as it was after some edits, and differs after the first.
fn assert_round_trip(project: &TestProject, file: &str, commands: &[&str]) {
    let before = project.read(file);
    assert_ne!(diff(project, file, &commands[..1]), "");
    diff(project, file, &commands[1..]);
    assert_eq!(project.read(file), before);
}
