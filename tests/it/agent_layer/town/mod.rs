//! `town`, with no model and with one that answers from its prompt alone.

mod levels;
mod minds;
mod routines;

use serde_json::Value;

use super::{Outcome, outcome};
use crate::support::TestProject;

const MAP: &str = include_str!("../../../../sample-project/village/village.tmx");
const RESIDENTS: &str = include_str!("../../../../sample-project/village/Residents.csv");

fn village(residents: &str) -> TestProject {
    TestProject::new(&[("village.tmx", MAP), ("Residents.csv", residents)])
}

/// The arguments that start the village and run it up to a time.
fn start(until: &str) -> Vec<&str> {
    vec!["town", "run", "village.tmx", "--residents", "Residents", "--until", until]
}

fn without_model(project: &TestProject, arguments: &[&str]) -> Outcome {
    outcome(project.command().args(arguments))
}

fn events(ran: &Outcome) -> &[Value] {
    ran.json["events"].as_array().unwrap_or_else(|| panic!("{}", ran.json))
}

/// A line for each event of a kind whose text has these words.
fn lines(ran: &Outcome, kind: &str, words: &str) -> String {
    let text = |event: &Value, key: &str| event[key].as_str().unwrap().to_owned();
    let found =
        events(ran).iter().filter(|own| own["kind"] == kind && text(own, "text").contains(words));
    found
        .map(|own| {
            ["time", "resident", "place", "text"].map(|key| text(own, key)).join(" | ") + "\n"
        })
        .collect()
}
