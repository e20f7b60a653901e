use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Outcome, Scripted, step};
use crate::summaries::model::{refuse, say as reply};
use crate::support::{TestProject, eventually};

const TEAM: &str = r#"
[[members]]
name = "lore"
description = "Knows the story"
files = ["story"]
tools = ["show", "read_file", "recall", "create_file"]

[[members]]
name = "coder"
description = "Writes code"
kinds = ["function"]
tools = ["*"]
model = "other"

[[members]]
name = "critic"
reviews = true

[[members]]
name = "python"
kind = "interpreter"

[[members]]
name = "me"
kind = "user"
"#;

fn project(rules: &str) -> TestProject {
    TestProject::new(&[
        ("story/dragon.md", "# Dragon\nThe dragon sleeps under Mount Quillon.\n"),
        ("dragon.gd", "func wake_dragon():\n\treturn 7\n"),
        ("percept/teams/ours.toml", &format!("{rules}{TEAM}")),
    ])
}

fn pick(name: &str) -> Value {
    json!({ "next": name, "message": if name == "done" { "All done." } else { "" } })
}

fn say(text: &str) -> Value {
    json!({ "thoughts": "", "commands": [], "message": text })
}

fn call(name: &str, arguments: &[(&str, &str)]) -> Value {
    json!({ "thoughts": "", "commands": step(name, arguments)["commands"], "message": "" })
}

fn start(model: &Scripted) -> Outcome {
    model.run(&["team", "--team", "ours", "wake the dragon"])
}

fn conversation(ran: &Outcome) -> String {
    let lines = ran.column("messages", "speaker").into_iter().zip(ran.column("messages", "text"));
    lines.map(|(speaker, text)| format!("{speaker}: {text}\n")).collect()
}

#[test]
fn a_pick_of_nobody_is_asked_again_and_then_goes_in_turn() {
    let replies = [
        pick("The Critic, please"),
        say("a"),
        pick("boss"),
        pick("lore"),
        say("b"),
        pick("boss"),
        pick("lore or critic"),
        say("c"),
        pick("done"),
    ];
    let model = Scripted::new(project(""), replies);
    let ran = start(&model);
    assert_eq!(conversation(&ran), "critic: a\nlore: b\ncoder: c\n");
    assert_eq!((ran.status, &ran.json["report"]), (0, &json!("All done.")));
    assert_eq!(
        ran.json["tokens_by_member"]
            .as_object()
            .unwrap()
            .values()
            .map(|own| own.as_u64().unwrap())
            .sum::<u64>(),
        ran.json["tokens"]
    );
    let bodies = model.bodies();
    assert!(bodies[3].to_string().contains(r#"You chose \"boss\""#));
    assert_eq!(bodies.iter().positions(|body| body["model"] == "other").collect_vec(), [7]);
}

#[test]
fn a_fixed_order_and_transitions_limit_the_manager() {
    let model = Scripted::new(
        project("order = ['critic', 'lore']"),
        [say("a"), say("b"), pick("critic"), say("c"), say("d"), pick("done")],
    );
    assert_eq!(start(&model).column("messages", "speaker"), ["critic", "lore", "critic", "lore"]);
    let replies = [pick("lore"), say("a"), pick("coder"), pick("coder"), say("b"), pick("done")];
    let model = Scripted::new(project("transitions = { lore = ['critic'] }"), replies);
    assert_eq!(start(&model).column("messages", "speaker"), ["lore", "critic"]);
}

#[test]
fn what_a_member_retrieves_stays_its_own_and_a_tools_result_is_shared() {
    let replies = [
        pick("lore"),
        call("recall", &[("query", "dragon")]),
        say("Go on."),
        pick("coder"),
        call("calc", &[("code", "print(6 * 7 * 1001)")]),
        say("Done."),
        pick("lore"),
        say("Good."),
        pick("done"),
    ];
    let model = Scripted::new(project(""), replies);
    model.project.run(&[
        "memory",
        "add",
        "--agent",
        "lore",
        "--importance",
        "5",
        "The dragon is called Vex.",
    ]);
    assert_eq!(start(&model).status, 0);
    let prompts = model.prompts();
    let holding =
        |text: &str| prompts.iter().positions(|prompt| prompt.contains(text)).collect_vec();
    assert_eq!([holding("Mount Quillon"), holding("called Vex")], [[1, 2, 7]; 2]);
    assert_eq!([holding("return 7"), holding("42042")], [vec![4, 5], vec![5, 6, 7, 8]]);
}

#[test]
fn a_member_is_refused_the_tools_and_files_of_others() {
    let replies = [
        pick("lore"),
        call("patch_file", &[("path", "dragon.gd"), ("old", "7"), ("new", "8")]),
        call("read_file", &[("path", "dragon.gd")]),
        call("create_file", &[("path", "notes.md"), ("text", "x")]),
        call("show", &[("handle", "wake_dragon")]),
        say("I cannot."),
        pick("done"),
    ];
    let ran = start(&Scripted::new(project(""), replies));
    expect![[r#"
        lore: error: `patch_file` is not one of your commands
        hint: ask the member whose work it is
        lore: error: `dragon.gd` is outside your part of the project
        hint: ask the member whose work it is
        lore: error: `notes.md` is outside your part of the project
        hint: ask the member whose work it is
        lore: error: nothing is named `wake_dragon`
        hint: try `search` with the same words
        lore: I cannot.
    "#]]
    .assert_eq(&conversation(&ran));
    assert_eq!(ran.json["files"], json!([]));
}

#[test]
fn code_is_run_and_mended_from_its_error() {
    let replies = [
        pick("coder"),
        say("```python\nx = 1\nprint(x / 0)\n```"),
        say("```python\nplot('bar', [2])\nprint(2)\n```"),
        pick("done"),
    ];
    let model = Scripted::new(project(""), replies);
    let ran = start(&model);
    assert_eq!(ran.column("messages", "speaker"), ["coder", "python", "coder", "python"]);
    assert!(
        model.prompts()[2].contains("ZeroDivisionError: division by zero\n│  line 2: print(x / 0)")
    );
    assert!(
        ran.column("messages", "text")[3].starts_with("2\nChart: ")
            && ran.json["charts"][0].is_string()
    );
}

#[test]
fn the_critic_sees_a_review_and_only_apply_writes() {
    let patch = call("patch_file", &[("path", "dragon.gd"), ("old", "7"), ("new", "8")]);
    let model = Scripted::new(
        project(""),
        [pick("coder"), patch, say("Raised."), pick("critic"), say("Fine."), pick("done")],
    );
    assert!(start(&model).json["diff"].as_str().unwrap().contains("+\treturn 8"));
    let prompts = model.prompts();
    assert_eq!(
        prompts.iter().positions(|prompt| prompt.contains("A review of the staged")).collect_vec(),
        [4]
    );
    assert!(prompts[4].split("A review of").nth(1).unwrap().contains("wake_dragon"));
    assert!(model.project.read("dragon.gd").contains('7'));
    assert_eq!(model.run(&["team", "--resume", "--apply"]).status, 0);
    assert!(model.project.read("dragon.gd").contains('8'));
}

#[test]
fn with_no_terminal_a_team_waits_for_the_users_reply() {
    let model =
        Scripted::new(project(""), [json!({ "next": "me", "message": "How loud?" }), pick("done")]);
    let paused = start(&model);
    assert_eq!((paused.status, &paused.json["ending"]), (2, &json!("waiting")));
    assert_eq!(
        conversation(&model.run(&["team", "--reply", "Very."])),
        "manager: How loud?\nme: Very.\n"
    );
    assert_eq!(
        model.run(&["team", "--reply", "Again."]).json["error"]["message"],
        "no team waits for a reply"
    );
}

#[test]
fn a_killed_team_goes_on_with_the_member_who_had_the_turn() {
    let count = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&count);
    let patch = call("patch_file", &[("path", "dragon.gd"), ("old", "7"), ("new", "8")]);
    let replies = [pick("coder"), patch, Value::Null, say("Raised."), pick("done")];
    let model = Scripted::by(project(""), move |request| {
        match &replies[seen.fetch_add(1, Ordering::SeqCst)] {
            Value::Null => {
                std::thread::sleep(std::time::Duration::from_secs(3));
                refuse(401, "too late")
            }
            next => reply(request, &next.to_string()),
        }
    });
    let mut child = model
        .command()
        .args(["team", "--team", "ours", "go"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the third request", || count.load(Ordering::SeqCst) == 3);
    child.kill().unwrap();
    child.wait().unwrap();
    let resumed = model.run(&["team", "--resume"]);
    assert_eq!(
        (resumed.column("messages", "speaker"), &resumed.json["files"]),
        (vec!["coder".to_owned(); 2], &json!(["dragon.gd"]))
    );
}

#[test]
fn a_team_stops_at_its_bound() {
    let model = Scripted::new(project(""), [pick("lore"), say("a"), pick("lore"), say("b")]);
    assert_eq!(
        model.run(&["team", "--team", "ours", "go", "--max-steps", "3"]).json["ending"],
        "out-of-steps"
    );
    assert_eq!(
        model.run(&["team", "--resume", "--max-tokens", "10"]).json["ending"],
        "out-of-tokens"
    );
    assert_eq!(model.prompts().len(), 3);
}

#[test]
fn a_projects_team_grants_no_tool_and_names_no_endpoint() {
    let model = Scripted::new(project(""), [pick("done"), pick("done"), pick("done")]);
    for grant in ["allow = ['*']", "llm = { url = 'http://127.0.0.1:1/v1' }"] {
        let team = format!("[[members]]\nname = 'a'\n{grant}\n");
        model.project.write("percept/teams/ours.toml", &team);
        assert!(
            start(&model).json["error"]["message"]
                .as_str()
                .unwrap()
                .contains("a file in the project may not set")
        );
        std::fs::write(model.project.beside("mine.toml"), team).unwrap();
    }
    for team in ["feature", "balance", model.project.beside("mine.toml").to_str().unwrap()] {
        assert_eq!(model.run(&["team", "--team", team, "go"]).status, 0);
    }
}
