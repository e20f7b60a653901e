//! In-house formats, read by a command from the user's own config.

#[cfg(unix)]
use expect_test::expect;

use crate::support::TestProject;

fn with_reader(command: &[&str], more: &str, files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::new(files);
    let config = format!(
        "[[project.'{}'.readers]]\nfiles = '*.lvl'\ncommand = {command:?}\n{more}",
        project.root.display()
    );
    std::fs::write(project.beside("config.toml"), config).unwrap();
    project
}

#[test]
#[cfg(unix)]
fn what_a_reader_prints_joins_the_graph() {
    let dump = r#"{"kind": "level", "records": [
        {"kind": "object", "name": "Play", "fields": {"type": "Button", "position": [4, 8], "text": "Start"}},
        {"kind": "table", "name": "Bag"}, {"kind": "row", "name": "7", "parent": "Bag", "fields": {"count": 3}}],
        "mentions": [{"from": "Play", "kind": "calls", "name": "Menu.Begin", "via": "click"}, {"from": "7", "path": "Menu.cs"}]}"#;
    let project = with_reader(
        &["cat", "{}"],
        "",
        &[("a b; c.lvl", dump), ("Menu.cs", "class Menu { void Begin() {} }")],
    );
    let exchange =
        project.run(&["refs", "Menu.cs"]) + &project.run(&["show", "a b; c.lvl", "--view", "ui"]);
    expect![[r#"
        $ percept refs Menu.cs
        Menu.cs
        Used by 2:
        a b; c.lvl
          Play "Start" calls Menu.Begin() by click ~>
          Bag[7] refers
        ~> inferred: the text has its name
        $ percept show a b; c.lvl --view ui
        a b; c.lvl
        Play [Button] "Start": click calls Menu.Begin()
    "#]]
    .assert_eq(&exchange);
}

#[test]
#[cfg(unix)]
fn a_reader_that_fails_hangs_or_prints_nonsense_is_one_problem() {
    let check = |command: &[&str], text: &str| {
        with_reader(command, "timeout_seconds = 1", &[("a.lvl", text)])
            .run(&["check"])
            .lines()
            .nth(4)
            .unwrap()
            .trim_start()
            .to_owned()
            + "\n"
    };
    let reports = [
        check(&["sh", "-c", "echo no licence >&2; exit 3"], ""),
        check(&["sleep", "60"], ""),
        check(&["no-such-program"], ""),
        check(&["cat"], r#"{"records": [{"kind": "object", "name": "A", "parent": "B"}]}"#),
        check(&["cat"], r#"{"record": []}"#),
    ];
    expect![[r#"
        error: not read: its reader `sh` failed (exit status: 3): no licence [unreadable]
        error: not read: its reader `sleep` did not finish within 1 s [unreadable]
        error: not read: its reader `no-such-program` could not be started: No such file or directory (os error 2) [unreadable]
        error: not read: what its reader printed does not fit schemas/reader-output.json: no earlier record has the id `B` [unreadable]
        error: not read: what its reader printed does not fit schemas/reader-output.json: unknown field `record`, expected one of `kind`, `summary`, `records`, `mentions`, `problems` at line 1 column 9 [unreadable]
    "#]].assert_eq(&reports.concat());
}

#[test]
fn a_project_cannot_name_a_reader() {
    let project = TestProject::new(&[(
        "percept.toml",
        "[[readers]]\nfiles = '*'\ncommand = ['touch', 'ran']\n",
    )]);
    assert!(project.run(&["index"]).contains("`readers` is passed over"));
    assert!(!project.root.join("ran").exists());
}

#[test]
#[ignore = "needs python3"]
fn the_example_reader_works() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/readers/waves.py");
    let project = with_reader(
        &["python3", script],
        "",
        &[("a.lvl", "wave First\nspawn Bat 40 16 bat.tscn\n"), ("bat.tscn", "")],
    );
    assert!(project.run(&["refs", "bat.tscn"]).contains(":2 First/Bat instances"));
}
