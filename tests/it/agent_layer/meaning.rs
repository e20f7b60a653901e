//! Finds tools and actions with the default embedding model. `.ci/vectors` downloads that model and
//! runs these tests.

use std::process::Command;

use super::stage::echo_tags;
use super::{Scripted, outcome};
use crate::support::TestProject;

fn rows(file: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!(
        "{}/tests/fixtures/labelled/{file}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    text.lines().map(|line| line.split('\t').map(String::from).collect()).collect()
}

pub fn three_hundred_tools() -> String {
    let tools = rows("tools.tsv");
    assert_eq!(tools.len(), 300);
    tools
        .iter()
        .map(|tool| {
            format!(
                "[tools.commands.{}]\ncommand = ['true']\ndescription = {:?}\n",
                tool[0], tool[1]
            )
        })
        .collect()
}

fn with_vectors(mut command: Command) -> Command {
    let cache = std::env::var("PERCEPT_TEST_CACHE")
        .expect("PERCEPT_TEST_CACHE names a cache with the model; see .ci/vectors");
    command.env("PERCEPT_CACHE_DIR", cache).env_remove("PERCEPT_EMBED");
    command
}

#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn the_right_tool_of_300_is_among_the_first_five_for_seven_requests_in_ten() {
    let (project, requests) = (TestProject::new(&[]), rows("tool-requests.tsv"));
    std::fs::write(project.beside("config.toml"), three_hundred_tools()).unwrap();
    let found = |request: &str| {
        outcome(with_vectors(project.command()).args(["tools", "search", request]))
            .column("results", "name")
    };
    let missed: Vec<_> = requests
        .iter()
        .map(|request| (request, found(&request[0])))
        .filter(|(request, found)| !found.contains(&request[1]))
        .collect();
    println!("{} of {}, but not {missed:?}", requests.len() - missed.len(), requests.len());
    assert!(missed.len() * 10 <= requests.len() * 3);
}

#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn a_fitting_action_comes_first_for_four_tags_in_five() {
    let tags = rows("emotion-tags.tsv");
    // Each is a scene of its own, and anyone can play anything, so that the tag alone decides.
    let lines: String = tags
        .iter()
        .zip(1..)
        .map(|(tag, id)| format!("{id},s{id},Ash,{}/{},\n", tag[0], tag[1]))
        .collect();
    let actions = TestProject::sample()
        .read("data/Actions.csv")
        .replacen("performers", "unused", 1)
        .replacen("适用角色", "无", 1);
    let project = TestProject::new(&[
        ("Actions.csv", &actions),
        ("Dialogue.csv", &format!("id,scene,speaker,text,action\n{lines}")),
    ]);
    let model = Scripted::by(project, echo_tags);
    let staged = outcome(with_vectors(model.command()).arg("stage"));
    let chosen = tags.iter().zip(staged.column("results", "action"));
    let missed: Vec<_> = chosen
        .filter(|(tag, action)| !tag[2].split(' ').any(|fitting| fitting == action))
        .collect();
    println!("{} of {}, but not {missed:?}", tags.len() - missed.len(), tags.len());
    assert!(
        tags.len() >= 60
            && missed.len() * 5 <= tags.len()
            && staged.json["notes"] == serde_json::json!([])
    );
}
