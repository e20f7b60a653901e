//! `ask`, `run` and `stage` against llama-server and a very small model, which `.ci/summaries`
//! starts.
//!
//! The model's words are of no use, so these tests assert what must hold whatever it writes: each
//! reply is accepted, and the ending, the exit status and the files agree with the replies.

use serde_json::json;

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
fn ask_answers_or_spends_its_steps_on_statements() {
    let asked =
        run(&TestProject::sample(), &["ask", "What lowers a unit's health?", "--max-steps", "3"]);
    let actions = asked.column("steps", "action");
    let statements = actions.iter().take_while(|action| action.starts_with('<')).count();
    let results = asked.column("steps", "result");
    assert!(results[..statements].iter().all(|result| !result.is_empty()));
    if statements == 3 {
        assert_eq!((&asked.json["ending"], asked.status), (&json!("out-of-steps"), 2));
        assert!(asked.json["answer"].is_null());
    } else {
        assert_eq!(actions[statements..], ["answer"]);
        assert_eq!((&asked.json["ending"], asked.status), (&json!("finished"), 0));
        assert!(!asked.json["answer"].as_str().unwrap().trim().is_empty());
    }
    // The prompt alone is longer than this, so the server's count has been read.
    assert!(asked.json["tokens"].as_u64() > Some(500));
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn run_gives_commands_and_writes_nothing() {
    let (project, goal) = (TestProject::copy_of_sample(), "add a skill that steals health");
    let revision = project.index().revision;
    let ran = run(&project, &["run", goal, "--max-steps", "1"]);
    let actions = ran.column("steps", "action");
    let [commands] = actions.as_slice() else { panic!("not one step: {actions:?}") };
    // A reply that is accepted may have thoughts and no command.
    let is_accepted = commands.ends_with(')') || ran.json["steps"][0]["thoughts"] != "";
    assert!(is_accepted, "the reply did not fit its schema: {commands:?}");

    // Only a valid call of `finish` leaves a report.
    let has_finished = commands.contains("finish(") && ran.json["report"].is_string();
    let (ending, status) = if has_finished { ("finished", 0) } else { ("out-of-steps", 2) };
    assert_eq!((&ran.json["ending"], ran.status), (&json!(ending), status));
    assert_eq!(ran.json["applied"], false);
    assert_eq!(project.index().revision, revision, "a file was written without --apply");
    assert_eq!(run(&project, &["run", "--list"]).column("results", "ending"), [ending]);
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn stage_gets_a_tag_for_each_line_and_writes_its_choices() {
    let project = TestProject::copy_of_sample();
    let staged = run(&project, &["stage", "--apply"]);
    assert_eq!((&staged.json["applied"], staged.status), (&json!(true), 0));
    assert!(!staged.json["notes"].to_string().contains("own words"));
    let lines = staged.json["results"].as_array().unwrap();
    assert_eq!(lines.len(), 8);
    let table = project.read("data/Dialogue.csv");
    for line in lines {
        assert_ne!(line["tag"], line["text"]);
        let row = table.lines().find(|row| row.contains(line["text"].as_str().unwrap())).unwrap();
        assert_eq!(row.rsplit(',').next().unwrap(), line["action"].as_str().unwrap_or_default());
    }
}
