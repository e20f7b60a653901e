//! Against llama-server and a very small model, which `.ci/summaries` starts. They prove the wiring, not the quality.

use super::{Outcome, outcome};
use crate::support::TestProject;

fn run(project: &TestProject, arguments: &[&str]) -> Outcome {
    let setting = |name: &str| {
        std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/summaries"))
    };
    let mut command = project.command();
    command
        .env("PERCEPT_LLM_URL", setting("TEST_LLM_URL"))
        .env("PERCEPT_LLM_KEY", setting("TEST_LLM_KEY"));
    let ran = outcome(command.env("PERCEPT_LLM_MODEL", "SmolLM2-135M-Instruct").args(arguments));
    println!("{:#}", ran.json);
    ran
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn ask_ends_cleanly() {
    let asked =
        run(&TestProject::sample(), &["ask", "What lowers a unit's health?", "--max-steps", "3"]);
    assert!(asked.json["ending"].is_string() && asked.json["tokens"].as_u64() > Some(500));
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn run_plans_takes_a_step_and_ends_cleanly() {
    let ran = run(
        &TestProject::copy_of_sample(),
        &["run", "add a skill that steals health", "--depth", "1", "--max-steps", "2"],
    );
    let actions = ran.column("steps", "action");
    assert!(
        ran.json["ending"].is_string()
            && actions[0].starts_with("plan: ")
            && actions[1].ends_with(')')
    );
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn stage_gets_a_tag_for_each_line() {
    let staged = run(&TestProject::copy_of_sample(), &["stage", "--apply"]);
    assert!(
        staged.json["applied"] == true && !staged.json["notes"].to_string().contains("own words")
    );
    assert_eq!(staged.column("results", "tag").len(), 8);
}
