//! Against llama-server and a very small model, which `.ci/summaries` starts. They prove the
//! wiring, not the quality.

use std::process::Command;

use super::run;
use crate::support::TestProject;

fn index(project: &TestProject, api: &str) -> Command {
    let setting = |name: &str| {
        std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/summaries"))
    };
    let mut command = project.command();
    command
        .env("PERCEPT_LLM_URL", setting("TEST_LLM_URL"))
        .env("PERCEPT_LLM_KEY", setting("TEST_LLM_KEY"));
    command
        .env("PERCEPT_LLM_MODEL", "SmolLM2-135M-Instruct")
        .env("PERCEPT_LLM_API", api)
        .arg("index");
    command
}

fn check(api: &str, files: &[(&str, &str)], objects: usize) {
    let project = TestProject::new(files);
    let (report, warnings) = run(&mut index(&project, api));
    let found = project.json("all() | where(summary_source = 'llm')");
    for hit in found["results"].as_array().unwrap() {
        println!("{}: {} {}", hit["id"], hit["summary"], hit["summary_fields"]);
        assert!((1..=5).contains(&hit["summary_fields"]["importance"].as_i64().unwrap()));
    }
    assert!(found["total"] == objects && warnings.is_empty(), "{report}\n{warnings}");
    assert!(report["summaries"]["spent"]["output_tokens"].as_u64() > Some(20), "{report}");
    assert_eq!(run(index(&project, api).arg("--full")).0["summaries"]["spent"]["requests"], 0);

    project.write("new.txt", "Poison lasts three turns.");
    let (_, warnings) = run(index(&project, api).env("PERCEPT_LLM_KEY", "a-wrong-key"));
    assert!(warnings.contains("refused the key"), "{warnings}");
}

#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn a_few_objects_over_the_openai_protocol() {
    let code = "var health = 10\n\nfunc heal(amount):\n\thealth += amount\n\nfunc is_dead():\n\
        \treturn health <= 0\n";
    check("openai", &[("unit.gd", code)], 4);
}

/// The server's grammar for this protocol is fixed, and fits one object with the common fields.
#[test]
#[ignore = "needs a model server; run .ci/summaries"]
fn a_few_objects_over_the_anthropic_protocol() {
    check(
        "anthropic",
        &[("design/rules/burn.note", "Burn deals 3 damage at the start of each turn.")],
        4,
    );
}
