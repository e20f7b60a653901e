//! Whole exchanges with the command, on the sample project.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use expect_test::expect_file;

use crate::support::TestProject;

#[test]
fn the_tutorials_show_what_the_commands_print() {
    check_tutorial(&TestProject::sample(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/explore.md"));
    check_tutorial(&TestProject::sample(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/town.md"));
    check_tutorial(
        &TestProject::sample(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tutorial.md"),
    );
    check_tutorial(
        &TestProject::copy_of_sample(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tutorial-editing.md"),
    );
}

/// Runs each `$ percept …` in a tutorial, and checks that the page shows what the command prints.
fn check_tutorial(project: &TestProject, file: &str) {
    let (mut page, mut is_output, mut commands) = (String::new(), false, 0);
    let word = regex::Regex::new(r#"'([^']*)'|"([^"]*)"|(\S+)"#).unwrap();
    for line in fs::read_to_string(file).unwrap().lines() {
        let command = line.strip_prefix("$ percept ");
        is_output &= line != "```" && command.is_none();
        if !is_output {
            page.extend([line, "\n"]);
        }
        if let Some(command) = command {
            let words = word.captures_iter(command).map(|groups| groups.extract::<1>().1[0]);
            let arguments: Vec<&str> = words.collect();
            page.extend(
                project
                    .run(&arguments)
                    .lines()
                    .skip(1)
                    .map(|line| format!("{}\n", line.trim_start_matches("2> "))),
            );
            (is_output, commands) = (true, commands + 1);
        }
    }
    assert!(commands > 0);
    let run_id = regex::Regex::new(r"\bt[0-9a-f]{12}\b").unwrap();
    expect_file![file].assert_eq(&run_id.replace_all(&page, "t3f09c1d27b64"));
}

#[test]
fn the_manuals_commands_mean_the_same_in_bash_powershell_and_cmd() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let texts =
        pages.chain([root.join("README.md")]).filter_map(|page| fs::read_to_string(page).ok());
    let texts: Vec<String> = texts.collect();
    let lines =
        texts.iter().flat_map(|text| text.lines()).map(|line| line.trim_start_matches("$ "));
    let commands: Vec<&str> = lines.filter(|line| line.starts_with("percept ")).collect();
    // A word is plain, or is in double quotes with nothing that a shell expands.
    let word = r#"[\w./:=~-][\w./:=~@#-]*|"[^"$`\\]*""#;
    let portable = regex::Regex::new(&format!("^percept( +({word}))*( +# .*)?$")).unwrap();
    let others =
        commands.iter().filter(|line| !portable.is_match(line) || line.matches('%').count() > 1);
    assert!(commands.len() > 50);
    assert_eq!(others.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn json_has_the_documented_shapes() {
    let project = TestProject::new(&[(
        "card.gd",
        "class_name Card\n## Spends energy.\nfunc play(target: Unit) -> void:\n\tpass\n\
         func replay():\n\tplay(null)\n",
    )]);
    let runs = [
        &["--no-sync", "--json", "show", "play"][..],
        &["index", "--json", "--no-embed", "--no-summarize"],
        &["--json", "show", "play"],
        &["refs", "play", "--json"],
        &["--json", "query", "all() | where(kind = 'function') | count"],
        &["--json", "query", "al()"],
        &["--json", "status", "card.gd"],
        &["--json", "search", "nothing"],
        &["search", "play", "--kind", "method"],
    ];
    expect_file!["snapshots/json.txt"]
        .assert_eq(&runs.map(|arguments| project.run(arguments)).concat());
}

#[test]
fn a_query_can_come_from_standard_input() {
    let project = TestProject::sample();
    let mut child = project
        .command()
        .args(["query", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all("\u{feff}by_parent(\"Status\") | count\r\n".as_bytes())
        .unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"6\n");
}

#[test]
fn the_root_is_found_from_a_folder_inside_and_the_index_ignores_itself() {
    let project = TestProject::new(&[("project.godot", ""), ("src/a.gd", "func f():\n\tpass\n")]);
    let output = project
        .bare_command()
        .current_dir(project.root.join("src"))
        .args(["show", "./a.gd#f"])
        .output()
        .unwrap();
    assert_eq!(
        (output.stdout.as_slice(), output.stderr.as_slice()),
        (&b"f()  src/a.gd:1-2\nfunc f():\n\tpass\n"[..], &b""[..])
    );
    assert_eq!(fs::read_to_string(project.root.join(".percept/.gitignore")).unwrap(), "*\n");
}

#[test]
fn nothing_is_written_in_a_perforce_workspace_or_with_an_index_folder() {
    let project = TestProject::new(&[(".p4ignore", ""), ("a.md", "# A")]);
    assert!(
        project
            .bare_command()
            .arg("-C")
            .arg(&project.root)
            .arg("index")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(project.run(&["search", "a"]).contains("a.md"));
    assert_eq!(
        (
            project.root.read_dir().unwrap().count(),
            project.beside("cache/indexes").read_dir().unwrap().count()
        ),
        (2, 1)
    );
}

#[cfg(unix)]
#[test]
fn the_home_folder_is_never_indexed_unasked() {
    let project = TestProject::new(&[(".git/HEAD", ""), ("notes/a.md", "# A")]);
    let run = |dir: &str| {
        project
            .bare_command()
            .env("HOME", &project.root)
            .current_dir(project.root.join(dir))
            .arg("index")
            .output()
            .unwrap()
    };
    assert_eq!(run(".").status.code(), Some(2));
    assert!(
        String::from_utf8(run("notes").stderr).unwrap().contains("the root is the current folder")
    );
    assert!(
        project.root.join("notes/.percept").exists() && !project.root.join(".percept").exists()
    );
}

#[test]
fn init_writes_valid_settings_and_keeps_those_that_are_there() {
    let project = TestProject::new(&[]);
    assert!(project.run(&["init"]).contains("Wrote"));
    let file = project.root.join("percept.toml");
    let template = fs::read_to_string(&file).unwrap().replace('\r', "");
    // The template shows two forms of `encoding`, of which a file may have only one.
    for other_form in ["# encoding = ", "# [scan.encoding]"] {
        let switched_on: String = template
            .split_inclusive("\n\n")
            .filter(|paragraph| !paragraph.contains(other_form))
            .flat_map(str::lines)
            .map(|line| {
                let is_setting =
                    line.contains(" = ") || line.ends_with(']') && line.starts_with('#');
                format!("{}\n", if is_setting { &line[2..] } else { line })
            })
            .collect();
        project.write("percept.toml", &switched_on);
        assert!(project.run(&["init"]).contains("Kept"));
        assert_eq!((fs::read_to_string(&file).unwrap(), project.index().files), (switched_on, 1));
    }
}

#[test]
fn colour_and_completions_come_when_asked_for() {
    let project = TestProject::sample();
    let coloured = project
        .command()
        .env("CLICOLOR_FORCE", "1")
        .args(["search", "Deck"])
        .output()
        .unwrap()
        .stdout;
    assert!(coloured.starts_with(b"\x1b[1mDeck\x1b[0m"));
    assert!(project.run(&["completions", "bash"]).contains("--no-sync"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = TestProject::sample();
    let mut child = project
        .command()
        .args(["query", "all()"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
