//! Compares Percept with codegraph and ripgrep, which must be on the `PATH`. Each figure is for a
//! whole process.

use std::path::Path;
use std::process::Command;

use crate::measure::{self, median, whole};
use crate::{Outcome, code};

const NAMES: usize = 30;
const IDLE_ROUNDS: usize = 7;

/// Prints the time, memory and disk space of each tool on a copy of the project.
pub fn compare(project: &Path) -> Outcome<()> {
    // codegraph writes into the project.
    let scratch = tempfile::tempdir()?;
    let (root, index_dir) = (scratch.path().join("game"), scratch.path().join("index"));
    measure::copy(project, &root)?;
    let percept = |arguments: &[&str]| whole(measure::percept(&root, &index_dir).args(arguments));
    let peer = |program: &str, arguments: &[&str]| {
        whole(Command::new(program).env("DO_NOT_TRACK", "1").current_dir(&root).args(arguments))
    };

    let [mut times, mut first_answer, mut memory] = [(); 3].map(|()| Pairs::default());
    for _ in 0..measure::ROUNDS {
        [&index_dir, &root.join(".codegraph")]
            .iter()
            .for_each(|dir| drop(std::fs::remove_dir_all(dir)));
        // `show` needs the records and links, but no search index.
        let answered = percept(&["show", "."])?;
        std::fs::remove_dir_all(&index_dir)?;
        let (ours, theirs) =
            (percept(&["index", "--no-summarize"])?, peer("codegraph", &["init"])?);
        first_answer.push(answered.0, theirs.0);
        times.push(ours.0, theirs.0);
        memory.push(ours.1.unwrap_or_default() as f64, theirs.1.unwrap_or_default() as f64);
    }
    times.print("cold index, s", "codegraph");
    first_answer.print("first show, from no index, s", "codegraph");
    memory.print("peak memory, MB", "codegraph");
    Pairs(
        vec![measure::megabytes_in(&index_dir)],
        vec![measure::megabytes_in(&root.join(".codegraph"))],
    )
    .print("on disk, MB", "codegraph");

    let mut idle = Pairs::default();
    for _ in 0..IDLE_ROUNDS {
        idle.push(
            percept(&["index", "--no-summarize"])?.0 * 1000.0,
            peer("codegraph", &["sync"])?.0 * 1000.0,
        );
    }
    idle.print("nothing changed, ms", "codegraph sync");

    let types = measure::list(
        &mut measure::percept(&root, &index_dir),
        "all() | where(kind = 'type') | select(name)",
        "name",
    )?;
    let (mut shown, is_plain) =
        (Pairs::default(), |name: &&String| name.chars().all(char::is_alphanumeric));
    for name in types.iter().filter(is_plain).step_by((types.len() / NAMES).max(1)) {
        shown.push(
            percept(&["show", name])?.0 * 1000.0,
            peer("rg", &["-nw", name, "."])?.0 * 1000.0,
        );
    }
    shown.print("show NAME, ms", "rg -nw");
    code::compare(&root)
}

/// Percept's figures and the peer's, taken in turn.
#[derive(Default)]
struct Pairs(Vec<f64>, Vec<f64>);

impl Pairs {
    fn push(&mut self, ours: f64, theirs: f64) {
        self.0.push(ours);
        self.1.push(theirs);
    }

    fn print(self, what: &str, peer: &str) {
        let (ours, theirs) = (median(self.0), median(self.1));
        println!("{what}: percept {ours:.2}, {peer} {theirs:.2}, ratio {:.2}", theirs / ours);
    }
}
