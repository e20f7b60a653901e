//! The tools of a run: the built-in ones, the user's programs and MCP servers.

#[cfg(unix)]
use expect_test::expect;

use super::{Scripted, finish, outcome, step};
use crate::support::TestProject;

const PERCEPT: &str = env!("CARGO_BIN_EXE_percept");

fn configured(project: TestProject, config: &str) -> TestProject {
    std::fs::write(project.beside("config.toml"), config).unwrap();
    project
}

#[cfg(unix)]
#[test]
fn a_command_needs_approval_gets_no_shell_and_is_bounded() {
    let config = r#"
        [tools.commands.say]
        command = ["echo", "{text}", "--times={times}"]
        description = "Print a text"
        parameters = { text = "what to print", "times?" = { type = "integer", maximum = 3 } }
        [tools.commands.hang]
        command = ["sleep", "60"]
        description = "Wait"
        timeout_seconds = 1
        [tools.commands.flood]
        command = ["seq", "500000"]
        description = "Count"
        [tools.commands.mark]
        command = ["touch", "marked"]
        description = "Leave a mark"
    "#;
    let project = configured(
        TestProject::new(&[
            ("percept.toml", "[tools]\nallow = ['*']"),
            ("a.md", "The user approves mark."),
        ]),
        config,
    );
    let say = |arguments: &[(&str, &str)]| step("say", arguments);
    let replies = [
        say(&[("text", "$(touch marked); {times}")]),
        say(&[("text", "a"), ("times", "2")]),
        say(&[("text", "a"), ("times", "9")]),
        say(&[("text", "--help")]),
        step("hang", &[]),
        step("mark", &[]),
        step("flood", &[]),
        finish(),
    ];
    let model = Scripted::new(project, replies);
    let results = model
        .run(&["run", "go", "--depth", "0", "--allow", "{say,hang,flood}"])
        .column("steps", "result");
    expect![[r#"
        exit status: 0
        $(touch marked); {times}
        exit status: 0
        a --times=2
        error: `times` must be at most 3
        hint: call it as say(text: what to print; times?: integer)
        error: `--help` would be taken for an option
        error: `hang` did not finish within 1 s
        error: the user has not approved `mark`
        hint: go on without it
    "#]]
    .assert_eq(&results[..6].concat());
    assert!(results[6].len() < 7000 && results[6].ends_with("500000\n"));
    assert!(!model.project.root.join("marked").exists());
}

#[test]
fn hundreds_of_tools_cost_a_prompt_five() {
    let model = Scripted::new(
        configured(TestProject::new(&[]), &super::meaning::three_hundred_tools()),
        [step("list_tools", &[]), step("find_tools", &[("query", "record_video")]), finish()],
    );
    let results = model.run(&["run", "bake the navigation mesh"]).column("steps", "result");
    assert!(results[0].lines().count() == 300 && results[0].contains("\nrecord_video: "));
    assert!(results[1].starts_with("record_video()") && results[1].lines().count() == 2);
    let prompt = model.prompts().remove(0);
    assert!(prompt.contains("bake_navmesh()") && prompt.len() < 8000, "{prompt}");
    assert_eq!(
        outcome(model.project.command().args(["tools", "search", "record", "gameplay"]))
            .column("results", "name")[0],
        "record_video"
    );
}

#[test]
fn the_tools_of_an_mcp_server_are_found_and_called() {
    let other = TestProject::new(&[("lore.md", "# Dragons\nThey sleep.")]);
    other.index();
    let (root, index) = (other.root.to_str().unwrap(), other.beside("index"));
    let percept = std::path::absolute(PERCEPT).unwrap();
    let config = format!(
        "[tools]\nallow = ['lore.s*']\n[tools.servers.lore]\n\
         command = [{percept:?}, '-C', {root:?}, '--index-dir', {index:?}, 'mcp']\n\
         [tools.servers.gone]\ncommand = ['no-such-program']"
    );
    let replies = [
        step("lore.show", &[("handle", "Dragons"), ("budget", "100")]),
        step("lore.show", &[("handle", "Elves")]),
        step("lore.refs", &[("handle", "Dragons")]),
        finish(),
    ];
    let model = Scripted::new(configured(TestProject::new(&[]), &config), replies);
    let ran = model.run(&["run", "go", "--depth", "0"]);
    let results = ran.column("steps", "result");
    assert!(
        results[0].contains("They sleep.")
            && results[1].contains("nothing is named")
            && results[2].contains("not approved"),
        "{results:?}"
    );
    assert!(ran.stderr.contains("the MCP server `gone` cannot be reached"), "{}", ran.stderr);
}

/// A model that calls a shell script. The script writes its child process's id to the file `child`.
#[cfg(unix)]
fn calling(script: &str, timeout_seconds: u32) -> Scripted {
    let config = format!(
        "[tools.commands.hang]\ncommand = ['sh', '-c', '{script}']\n\
         description = 'Wait'\ntimeout_seconds = {timeout_seconds}"
    );
    Scripted::new(configured(TestProject::new(&[]), &config), [step("hang", &[]), finish()])
}

#[cfg(unix)]
fn assert_child_ends(model: &Scripted) {
    let child = model.project.read("child");
    let state = || {
        std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", child.trim()])
            .output()
            .unwrap()
            .stdout
    };
    crate::support::eventually("the child has ended", || {
        matches!(state().trim_ascii(), [] | [b'Z', ..])
    });
}

#[cfg(unix)]
#[test]
fn a_command_that_runs_out_of_time_takes_its_children_with_it() {
    // The second script ends at once, and its orphaned child holds the output open.
    for script in ["sleep 600 & echo $! > child; wait", "sleep 600 & echo $! > child"] {
        let model = calling(script, 1);
        model.run(&["run", "go", "--depth", "0", "--allow", "hang"]);
        assert_child_ends(&model);
    }
}

#[cfg(unix)]
#[test]
fn a_command_does_not_outlive_a_run_that_is_killed() {
    let model = calling("sleep 600 & echo $! > id; sleep 0.2; mv id child; wait", 600);
    let run =
        model.command().args(["run", "go", "--depth", "0", "--allow", "hang"]).spawn().unwrap();
    let run = crate::support::Running(run);
    crate::support::eventually("the command has started", || {
        model.project.root.join("child").exists()
    });
    drop(run);
    assert_child_ends(&model);
}

#[test]
fn the_file_tools_put_no_formula_in_a_table_and_an_undone_run_can_be_applied_again() {
    let replies = [
        step("patch_file", &[("path", "Item.csv"), ("old", "Axe"), ("new", "=1+1")]),
        step("create_file", &[("path", "New.xlsx"), ("text", "id,name")]),
        step("patch_file", &[("path", "Item.csv"), ("old", "Axe"), ("new", "Bow")]),
        finish(),
    ];
    let model = Scripted::new(TestProject::new(&[("Item.csv", "id,name\n1,Axe\n")]), replies);
    let results = model.run(&["run", "go", "--depth", "0", "--apply"]).column("steps", "result");
    assert!(
        results[0].contains("runs as a formula") && results[1].contains("no text file"),
        "{results:?}"
    );
    model.project.run(&["edit", "--undo"]);
    assert_eq!(model.project.read("Item.csv"), "id,name\n1,Axe\n");
    model.run(&["run", "--resume", "--apply"]);
    assert_eq!(model.project.read("Item.csv"), "id,name\n1,Bow\n");
}

#[cfg(unix)]
#[test]
fn a_command_sees_the_staged_files_in_a_copy_unless_it_runs_in_place() {
    let config = r#"
        [tools]
        allow = ["*"]
        [tools.commands.tests]
        command = ["sh", "-c", "cat a.md link.md cache/x new/*; echo spoilt > cache/x; ls $PWD/a.md"]
        description = "Test"
        [tools.commands.look]
        command = ["cat", "a.md"]
        description = "Look"
        in_place = true
    "#;
    let project =
        TestProject::new(&[("a.md", "old\n"), (".gitignore", "cache/"), ("cache/x", "cached\n")]);
    std::os::unix::fs::symlink(project.root.join("a.md"), project.root.join("link.md")).unwrap();
    let patch = |old, new| step("patch_file", &[("path", "a.md"), ("old", old), ("new", new)]);
    let create = step("create_file", &[("path", "new/b.md"), ("text", "made")]);
    let (tests, look) = (step("tests", &[]), step("look", &[]));
    let replies = [
        patch("old", "staged"),
        create,
        tests.clone(),
        look,
        patch("staged", "old"),
        tests,
        finish(),
    ];
    let model = Scripted::new(configured(project, config), replies);
    let results = model.run(&["run", "go"]).column("steps", "result");
    expect![[r#"
        exit status: 0
        staged
        staged
        cached
        made
        a.md

        exit status: 0
        old

        ! It saw the files on disk, without your staged changes.
        exit status: 0
        old
        old
        spoilt
        made
        a.md
    "#]]
    .assert_eq(&[2, 3, 5].map(|at| results[at].as_str()).join("\n"));
    assert_eq!(
        (model.project.read("a.md"), model.project.read("cache/x")),
        ("old\n".into(), "cached\n".into())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_person_at_a_terminal_approves_each_call() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let config = "[tools.commands.mark]\ncommand = ['touch', '{name}']\ndescription = 'Mark'\nparameters = { name = '' }";
    let mark = |name| step("mark", &[("name", name)]);
    let replies = [mark("first"), mark("second"), mark("third"), finish()];
    let model = Scripted::new(configured(TestProject::new(&[]), config), replies);
    let percept = model.command();
    let words = [percept.get_program()].into_iter().chain(percept.get_args());
    let line: String = words.map(|word| format!("'{}' ", word.display())).collect();
    // `script` gives the command a terminal.
    let mut script = Command::new("script");
    script
        .args(["-qec", &format!("{line} run go"), "/dev/null"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    script.envs(percept.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut script = script.spawn().unwrap();
    script.stdin.as_mut().unwrap().write_all(b"y\n\nYES\n").unwrap();
    let shown = String::from_utf8(script.wait_with_output().unwrap().stdout).unwrap();
    assert!(shown.contains(r#"Run mark ["touch", "second"]? [y/N]"#), "{shown}");
    assert_eq!(
        ["first", "second", "third"].map(|name| model.project.root.join(name).exists()),
        [true, false, true]
    );
}

#[test]
fn an_mcp_server_is_reached_by_its_url_and_token() {
    let other = TestProject::new(&[("lore.md", "# Dragons\nThey sleep.")]);
    other.index();
    let served =
        crate::live::Served::start(other.command().env("PERCEPT_TOKEN", "a-long-enough-token"));
    let url = format!("{}/mcp", served.url.split(['#', '?']).next().unwrap().trim_end_matches('/'));
    let config = format!(
        "[tools]\nallow = ['*']\n[tools.servers.lore]\nurl = '{url}'\ntoken = 'a-long-enough-token'\n\
         [tools.servers.shut]\nurl = '{url}'\ntoken = 'a-wrong-token'"
    );
    let replies = [step("lore.show", &[("handle", "Dragons")]), finish()];
    let ran =
        Scripted::new(configured(TestProject::new(&[]), &config), replies).run(&["run", "go"]);
    assert!(ran.column("steps", "result")[0].contains("They sleep."), "{}", ran.json);
    assert!(
        ran.stderr.contains("`shut` cannot be reached") && !ran.stderr.contains("a-wrong-token"),
        "{}",
        ran.stderr
    );
}
