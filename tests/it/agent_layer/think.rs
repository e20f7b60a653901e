use expect_test::expect;
use serde_json::{Value, json};

use super::{Scripted, finish, prompt, step};
use crate::summaries::model::say;
use crate::support::TestProject;

fn proposal(steps: &[&str], queries: &[&str]) -> Value {
    json!({ "queries": queries, "steps": steps.iter().map(|step| json!({ "step": step, "is_answer": false })).collect::<Vec<_>>() })
}

/// A maze in which the left way looks better, and only the right way leads out.
fn maze() -> Scripted {
    Scripted::by(TestProject::new(&[("a.md", "# Maze")]), |request| {
        let text = prompt(request);
        let has = |step: &str| text.contains(&format!(". \"{step}\""));
        let reply = match () {
            () if text.contains("As `steps`") && has("left") => proposal(&["wall"], &[]),
            () if text.contains("As `steps`") && has("right") => proposal(&["pit", "exit"], &[]),
            () if text.contains("As `steps`") => proposal(&["right", "left"], &[]),
            () if text.contains("Choice 1") => {
                let mut choices = text.lines().filter(|line| line.starts_with("Choice"));
                json!({ "analysis": "", "best": choices.position(|line| line.contains("exit") || line.ends_with("\"left\"")).unwrap_or(0) + 1 })
            }
            () => {
                let scores = [("wall", 0), ("pit", 1), ("exit", 10), ("left", 8), ("right", 6)];
                json!({ "analysis": "", "score": scores.iter().find(|(step, _)| has(step)).unwrap().1 })
            }
        };
        say(request, &reply.to_string())
    })
}

#[test]
fn a_wider_beam_and_backtracking_find_what_a_greedy_search_misses() {
    let model = maze();
    let answer = |search, breadth| {
        model
            .run(&["think", "get out", "--depth", "2", "--search", search, "--breadth", breadth])
            .json["answer"]
            .clone()
    };
    assert_eq!([answer("bfs", "1"), answer("dfs", "1")], [Value::Null, Value::Null]);
    assert_eq!([answer("bfs", "2"), answer("dfs", "2")], ["exit", "exit"]);
    assert_eq!(
        model.run(&["think", "get out", "--depth", "2", "--judge", "vote"]).json["answer"],
        "exit"
    );
    let printed =
        model.command().args(["think", "get out", "--depth", "2"]).output().unwrap().stdout;
    expect![[r#"
        → get out
          → 0.60 right
            · 0.10 pit
            → 1.00 exit
          · 0.80 left
            · 0.00 wall

        exit
    "#]]
    .assert_eq(String::from_utf8(printed).unwrap().split("It finished").next().unwrap());
}

#[test]
fn a_search_sends_no_request_past_its_bounds() {
    let model = maze();
    assert_eq!(model.run(&["think", "get out", "--max-steps", "2"]).json["ending"], "out-of-steps");
    assert_eq!(
        model.run(&["think", "get out", "--max-tokens", "100"]).json["ending"],
        "out-of-tokens"
    );
    assert_eq!(model.prompts().len(), 2);
}

#[test]
fn a_thought_can_rest_on_a_query() {
    let project = TestProject::new(&[("Cards.csv", "id,cost\n1,4711\n2,3\n")]);
    let replies = [
        proposal(&[], &["rows(Cards) | select(cost)"]),
        proposal(&["It is dear."], &[]),
        json!({ "analysis": "", "score": 9 }),
    ];
    let model = Scripted::new(project, replies);
    assert_eq!(model.run(&["think", "well?", "--depth", "1"]).json["answer"], "It is dear.");
    assert_eq!(
        model.prompts().iter().map(|prompt| prompt.contains("4711")).collect::<Vec<_>>(),
        [false, true, true]
    );
}

#[test]
fn a_run_follows_the_best_plan_and_backs_out_of_one_that_check_rejects() {
    let model = Scripted::by(TestProject::copy_of_sample(), |request| {
        let text = prompt(request);
        let is_first = !text.contains("Staged ");
        let reply = match () {
            () if text.contains("different plans") => proposal(&["Add a note", "Rename it"], &[]),
            () if text.contains("Choice 1") => {
                json!({ "analysis": "", "best": if text.contains("Choice 1: \"Rename") { 1 } else { 2 } })
            }
            () if text.contains("chosen among several:\n│Add") && !text.contains("Staged a.md") => {
                step("create_file", &[("path", "a.md"), ("text", "x")])
            }
            () if is_first => step(
                "patch_file",
                &[
                    ("path", "src/ui/menu.gd"),
                    ("old", "func _on_quit_pressed"),
                    ("new", "func _leave"),
                ],
            ),
            () => finish(),
        };
        say(request, &reply.to_string())
    });
    let ran = model.run(&["run", "go", "--branches", "2"]);
    assert_eq!((ran.status, &ran.json["files"]), (0, &json!(["a.md"])));
    assert!(model.prompts().last().unwrap().contains("no longer staged:\n│Rename it\n│scenes/"));
}
