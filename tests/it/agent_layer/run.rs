use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use expect_test::expect;
use serde_json::{Value, json};

use super::{Scripted, finish, step, together};
use crate::summaries::model::say;
use crate::summaries::model::{body, refuse};
use crate::support::{Running, TestProject, eventually};

const SCRIPT: &str = "class_name DrainSkill\nextends Skill\n## Steals health from the target.\n\n\n\
    func apply(user: Unit, target: Unit) -> void:\n\tvar before := target.health\n\
    \ttarget.take_damage(user.outgoing_damage(power))\n\
    \tuser.heal(before - target.health)\n\n\n\
    func describe() -> String:\n\treturn \"Steal %d health.\" % power\n";
const SCRIPT_PATH: &str = "src/skills/drain_skill.gd";

fn with(mut reply: Value, field: &str, value: Value) -> Value {
    reply[field] = value;
    reply
}

fn create(path: &str) -> Value {
    step("create_file", &[("path", path), ("text", "x")])
}

/// Each reply rests on what the prompt before it showed, which is asserted.
fn add_a_skill_that_steals_health() -> TestProject {
    let card = concat!(
        r#"[{"table": "Cards", "add": {"id": 1020, "name": "Drain", "cost": 2, "#,
        r#""damage": 4, "skill_class": "DrainSkill"}}]"#
    );
    let exchanges = [
        (
            "skill.gd",
            with(
                step("search", &[("query", "skill that restores health")]),
                "plan",
                json!(["Learn how skills are made", "Write it"]),
            ),
        ),
        ("→ Learn how", step("show", &[("handle", "HealSkill"), ("view", "like")])),
        ("Extend Skill  src/skills/skill.gd", step("done", &[("result", "Extend Skill")])),
        ("→ Write it", step("split", &[("tasks", "Write the script\nAdd a card")])),
        ("→ Write the script", step("create_file", &[("path", SCRIPT_PATH), ("text", SCRIPT)])),
        (
            "Staged src/skills/drain_skill.gd",
            step("query", &[("dsl", "by_parent('Skill')\nby_function('steals')")]),
        ),
        ("Steals health from the target.", step("done", &[("result", "DrainSkill")])),
        ("→ Add a card", step("edit_table", &[("edits", card)])),
        ("+ Cards[1020].skill_class DrainSkill", step("refs", &[("handle", "DrainSkill")])),
        ("Cards[1020] Drain", step("done", &[("result", "Cards[1020]")])),
        ("No task is left", step("check", &[])),
        (
            "No new problem",
            step("finish", &[("report", "Added src/skills/drain_skill.gd and Cards[1020].")]),
        ),
    ];
    let model =
        Scripted::new(TestProject::copy_of_sample(), exchanges.iter().map(|(_, reply)| reply));
    let ran = model.run(&["run", "add a skill that steals health"]);
    for (prompt, (wanted, _)) in model.prompts().iter().zip(&exchanges) {
        assert!(prompt.contains(wanted), "{wanted} is not in {prompt}");
    }
    assert_eq!(
        (ran.status, ran.column("citations", "invented")),
        (0, vec!["false".into(); 2]),
        "{}",
        ran.json
    );
    expect![[r#"
        --- a/data/Cards.xlsx
        +++ b/data/Cards.xlsx
          Cards!A9  + Cards[1020].id 1020
          Cards!B9  + Cards[1020].name Drain
          Cards!C9  + Cards[1020].cost 2
          Cards!D9  + Cards[1020].damage 4
          Cards!E9  + Cards[1020].skill_class DrainSkill
        --- /dev/null
        +++ b/src/skills/drain_skill.gd
        @@ -0,0 +1,13 @@
        +class_name DrainSkill
        +extends Skill
        +## Steals health from the target.
        +
        +
        +func apply(user: Unit, target: Unit) -> void:
        +	var before := target.health
        +	target.take_damage(user.outgoing_damage(power))
        +	user.heal(before - target.health)
        +
        +
        +func describe() -> String:
        +	return "Steal %d health." % power
    "#]]
    .assert_eq(ran.json["diff"].as_str().unwrap());
    assert!(
        !model.project.root.join(SCRIPT_PATH).exists()
            && model.project.ids("by_function('steals')").is_empty()
    );

    let resumed = model.run(&["run", "--resume", ran.json["id"].as_str().unwrap(), "--apply"]);
    assert_eq!(resumed.json["applied"], true);
    assert!(model.prompts().is_empty());
    model.project
}

#[test]
fn a_skill_is_added_from_its_base_class_and_an_example() {
    let project = add_a_skill_that_steals_health();
    assert_eq!(project.read(SCRIPT_PATH), SCRIPT);
    assert_eq!(project.ids("get('DrainSkill') | used_by"), ["data/Cards.xlsx#Cards/1020"]);
    assert_eq!(
        project.run(&["check", "--strict"]),
        "$ percept check --strict\nNo problem found.\n"
    );
    assert!(
        project.run(&["edit", "--undo"]).contains("Restored")
            && !project.root.join(SCRIPT_PATH).exists()
    );
}

#[test]
#[ignore = "needs gdtoolkit; run .ci/run"]
fn gdparse_accepts_the_added_skill() {
    let project = add_a_skill_that_steals_health();
    assert!(
        Command::new(std::env::var("TEST_GDPARSE").unwrap())
            .arg(project.root.join(SCRIPT_PATH))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn malformed_json_and_wrong_commands_are_told_and_the_run_goes_on() {
    let wrong = [
        step("serch", &[]),
        step("search", &[("words", "a")]),
        step("read_file", &[("path", "a.md"), ("from_line", "two")]),
    ];
    let replies = ["{\"thoughts\": ".to_owned(), "Sorry.".into(), "{}".into()]
        .into_iter()
        .chain(wrong.into_iter().chain([finish()]).map(|reply| reply.to_string()));
    let model = Scripted::new(TestProject::new(&[("a.md", "# A")]), replies);
    let ran = model.run(&["run", "go", "--depth", "0"]);
    assert_eq!(ran.json["ending"], "finished");
    assert!(model.prompts()[1].contains("That is not valid"));
    expect![[r#"
        error: the model's reply was of no use: it holds no complete JSON object
        error: there is no command `serch`
        hint: did you mean `search`?

        error: there is no argument `words`
        hint: call it as search(query: some words; offset?: integer)

        error: `from_line` must be JSON of type integer
        hint: call it as read_file(path; from_line?: integer)

    "#]]
    .assert_eq(&ran.column("steps", "result").join("\n"));
}

#[test]
fn going_back_and_forth_is_a_circle() {
    let patch = |old, new| step("patch_file", &[("path", "a.md"), ("old", old), ("new", new)]);
    let model = Scripted::new(
        TestProject::new(&[("a.md", "# A")]),
        [patch("A", "B"), patch("B", "A")].iter().cycle().take(20),
    );
    let ran = model.run(&["run", "go", "--depth", "0", "--apply"]);
    assert_eq!(
        (ran.status, &ran.json["ending"], ran.column("steps", "action").len()),
        (2, &"in-circles".into(), 5)
    );
    assert_eq!(model.project.read("a.md"), "# A");
}

#[test]
fn a_spent_budget_stops_the_run() {
    let model = Scripted::new(TestProject::new(&[]), [create("a.md"), create("b.md")]);
    assert_eq!(model.run(&["run", "go", "--max-tokens", "10"]).json["ending"], "out-of-tokens");
    assert!(model.prompts().is_empty());
    let ran = model.run(&["run", "--resume", "--max-steps", "2", "--apply"]);
    assert_eq!(
        (ran.status, &ran.json["ending"], &ran.json["applied"]),
        (2, &"out-of-steps".into(), &false.into())
    );
    let prompts = model.prompts();
    assert!(
        prompts[0].ends_with("You have 2 steps left.\n")
            && prompts[1].ends_with("last step, so call finish.\n")
    );
}

/// Six files of 1,000 tokens each, and a reply that reads each.
fn long_reads() -> (TestProject, Vec<Value>) {
    let project = TestProject::new(&[]);
    let read = |number: u32| {
        project
            .write(&format!("{number}.txt"), format!("{}\n\tend of {number}", "word ".repeat(700)));
        step("read_file", &[("path", &format!("{number}.txt"))])
    };
    let replies = (0..6).map(read).chain([finish()]).collect();
    (project, replies)
}

#[test]
fn the_history_is_only_added_to_and_is_marked_for_anthropics_cache() {
    let (project, replies) = long_reads();
    let model = Scripted::new(project, replies);
    super::outcome(model.command().env("PERCEPT_LLM_API", "anthropic").args(["run", "go"]));
    let mut bodies = model.bodies();
    for body in &mut bodies {
        let last = body["messages"].as_array_mut().unwrap().last_mut().unwrap();
        assert_eq!(last["content"][0]["cache_control"]["type"], "ephemeral");
        last["content"] = last["content"][0]["text"].clone();
    }
    assert_eq!(bodies.len(), 7);
    for pair in bodies.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at]["messages"].as_array().unwrap());
        assert!(after.starts_with(before) && pair[0]["system"] == pair[1]["system"]);
    }
    assert!(bodies[6]["messages"][2]["content"].as_str().unwrap().contains("│\tend of 0"));
}

#[test]
fn older_steps_are_condensed_past_the_context_that_is_set_or_that_the_server_has() {
    let (project, mut replies) = long_reads();
    std::fs::write(project.beside("config.toml"), "[llm]\ncontext_tokens = 6500").unwrap();
    replies[0]["scratchpad"] = "dragons sleep".into();
    let model = Scripted::new(project, replies);
    assert_eq!(model.run(&["run", "go"]).json["ending"], "finished");
    let last = model.prompts().pop().unwrap();
    assert!(
        last.contains("│dragons sleep") && last.contains("read_file(path: \"0.txt\")"),
        "{last}"
    );
    assert!(last.contains("end of 5") && !last.contains("end of 0"), "{last}");

    let (project, replies) = long_reads();
    let replies = std::sync::Mutex::new(replies.into_iter());
    let model =
        Scripted::by(project, move |request| match body(request)["messages"].to_string().len() {
            22_000.. => refuse(400, "This model's maximum context length is 6000 tokens"),
            _ => say(request, &replies.lock().unwrap().next().unwrap().to_string()),
        });
    assert_eq!(model.run(&["run", "go"]).column("steps", "action").len(), 7);
}

#[test]
fn a_step_runs_several_commands_but_does_not_finish_after_one_failed() {
    let patch = |old, new| step("patch_file", &[("path", "a.gd"), ("old", old), ("new", new)]);
    let project = TestProject::new(&[("a.gd", "func hit():\n\tif alive:\n\t\thp -= 1\n")]);
    let replies = [
        together([patch("-= 1", "-= 2"), patch("mana", "x"), finish()]),
        together([create("b.md"), finish()]),
    ];
    let ran = Scripted::new(project, replies).run(&["run", "go"]);
    assert_eq!(
        (&ran.json["ending"], &ran.json["files"]),
        (&"finished".into(), &json!(["a.gd", "b.md"]))
    );
    expect![[r#"
        » patch_file(path: "a.gd", old: "-= 1", new: "-= 2")
        Staged a.gd. From line 1 it now reads:
        func hit():
        	if alive:
        		hp -= 2
        » patch_file(path: "a.gd", old: "mana", new: "x")
        error: a.gd does not have that text
        hint: read_file shows it exactly, tabs too
        » finish(report: "Done.")
        error: not run, since a command before it failed"#]]
    .assert_eq(&ran.column("steps", "result")[0]);
}

#[test]
fn a_killed_run_goes_on_from_its_last_step() {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&asked);
    let model = Scripted::by(TestProject::new(&[]), move |request| {
        match count.fetch_add(1, Ordering::SeqCst) {
            0 => say(request, &with(create("a.md"), "scratchpad", "half done".into()).to_string()),
            1 => loop {
                std::thread::park();
            },
            _ => say(request, &finish().to_string()),
        }
    });
    let running = Running(
        model.command().args(["run", "go", "--depth", "0"]).stderr(Stdio::null()).spawn().unwrap(),
    );
    eventually("the second request came", || asked.load(Ordering::SeqCst) == 2);
    drop(running);
    assert_eq!(model.run(&["run", "--list"]).column("results", "ending"), ["null"]);
    let ran = model.run(&["run", "--resume", "--depth", "0", "--apply"]);
    assert_eq!(
        (ran.column("steps", "action").len(), model.project.read("a.md")),
        (2, "x\n".into())
    );
    assert!(model.prompts().pop().unwrap().contains(r#""scratchpad":"half done""#));
}

#[test]
fn no_path_leaves_the_project_or_touches_settings() {
    let project =
        TestProject::new(&[(".git/config", ""), ("src/a.md", "# A"), ("prod.env", "A=1")]);
    let outside = project.beside("outside.md");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut paths = vec![
        "../outside.md",
        "src/../../outside.md",
        "src\\..\\..\\outside.md",
        outside.to_str().unwrap(),
        "C:outside.md",
        ".git/hooks/pre-commit",
        "GIT~1/config",
        "src/.GIT/x",
        "percept.toml",
        "Percept.toml.",
        "percept/views/full.jinja",
        ".percept/x",
        ".mcp.json",
        "@absent/a.md",
        "src",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.beside(""), project.root.join("link")).unwrap();
        std::os::unix::fs::symlink(&outside, project.root.join("dangling.md")).unwrap();
        paths.extend(["link/outside.md", "dangling.md"]);
    }
    let reads = ["../index/kept.sqlite", ".git/config", "prod.env"]
        .map(|path| step("read_file", &[("path", path)]));
    let model = Scripted::new(
        project,
        paths.iter().map(|path| create(path)).chain(reads).chain([finish()]),
    );
    let ran = model.run(&["run", "go", "--depth", "0", "--apply"]);
    let results = ran.column("steps", "result");
    assert_eq!(results.len(), paths.len() + 4);
    assert!(
        results[..paths.len() + 3].iter().all(|result| result.starts_with("error: `")),
        "{results:#?}"
    );
    assert!(ran.json["files"] == json!([]) && !outside.exists());
}

#[test]
fn applying_refuses_all_where_one_file_changed_meanwhile() {
    let patch =
        step("patch_file", &[("path", "b.gd"), ("old", "# 旧\nvar a"), ("new", "# 新\nvar b")]);
    let project = TestProject::new(&[]);
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    project.write("b.gd", gbk("# 玩家生命\r\n# 旧\r\nvar a\r\n"));
    let model = Scripted::new(project, [create("a.md"), patch, finish()]);
    model.run(&["run", "go", "--depth", "0"]);
    model.project.write("b.gd", "var theirs");
    assert_eq!(
        model.run(&["run", "--resume", "--apply"]).json["error"]["message"],
        "b.gd has changed since it was read"
    );
    assert!(!model.project.root.join("a.md").exists());
    model.project.write("b.gd", gbk("# 玩家生命\r\n# 旧\r\nvar a\r\n"));
    model.run(&["run", "--resume", "--apply"]);
    assert_eq!(
        std::fs::read(model.project.root.join("b.gd")).unwrap(),
        gbk("# 玩家生命\r\n# 新\r\nvar b\r\n")
    );
}

#[test]
fn a_run_stages_assets_with_their_meta_files_and_heeds_a_save_meanwhile() {
    let edits = r#"[{"handle": "Strike", "copy": "Slash"}, {"handle": "Shield", "move": "Guard", "set": {"upgrade": "Slash"}}]"#;
    let replies =
        [create("Assets/Notes/a.txt"), step("edit_table", &[("edits", edits)]), finish(), finish()];
    let model = Scripted::new(crate::edits::assets::unity::project(), replies);
    let files = model.run(&["run", "go", "--depth", "0"]).json["files"].to_string();
    expect![[r#"["Assets/Guard.asset","Assets/Guard.asset.meta","Assets/Notes.meta","Assets/Notes/a.txt","Assets/Notes/a.txt.meta","Assets/Shield.asset","Assets/Shield.asset.meta","Assets/Slash.asset","Assets/Slash.asset.meta"]"#]].assert_eq(&files);
    model.project.replace("Assets/Shield.asset", "cost: 2", "cost: 7");
    let refusal = model.run(&["run", "--resume", "--apply"]).json["error"]["message"].clone();
    assert_eq!(refusal, "Assets/Shield.asset has changed since it was read");
    assert!(!model.project.root.join("Assets/Slash.asset").exists());
}

#[test]
fn finishing_with_new_problems_is_questioned_once() {
    let rename = step(
        "patch_file",
        &[("path", "src/ui/menu.gd"), ("old", "func _on_quit_pressed"), ("new", "func _leave")],
    );
    let model = Scripted::new(TestProject::copy_of_sample(), [rename, finish(), finish()]);
    let ran = model.run(&["run", "go", "--depth", "0"]);
    assert!(ran.column("steps", "result")[1].contains("_on_quit_pressed"));
    assert_eq!((ran.status, ran.column("problems", "code")), (1, vec!["missing-method".into()]));
}
