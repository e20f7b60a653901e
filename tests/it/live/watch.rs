//! What the watcher has to survive. Queries here never scan: the watcher alone keeps them fresh.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use percept::{Answer, AskOptions, LiveProject, Request, Since, TextOptions, WatchOptions};
use serde_json::{Value, json};

use super::Mcp;
use crate::support::{Running, TestProject, eventually, workbook};

/// Starts watching, and waits for the first index.
pub fn watch(project: &TestProject, poll: Option<Duration>) -> LiveProject {
    let mut options = WatchOptions::default();
    (options.poll, options.index.no_embed, options.index.no_summarize) = (poll, true, true);
    let live = LiveProject::start(project.options(), options).unwrap();
    eventually("the first index was built", || live.activity().ready);
    live
}

/// Repeats a query until its answer no longer says that the index is catching up.
pub fn ask(live: &LiveProject, query: &str) -> Answer {
    let (mut options, mut answer) = (AskOptions::default(), None);
    options.limit = Some(0);
    eventually("the watcher caught up", || {
        let found = answer.insert(live.project().ask(&Request::query(query), &options).unwrap());
        !found.notes().any(|note| note.contains("still catching up"))
    });
    answer.unwrap()
}

fn functions(live: &LiveProject) -> Vec<String> {
    ask(live, "all() | where(kind = 'function')").results().map(|hit| hit.id.to_string()).collect()
}

fn changes(live: &LiveProject) -> Vec<String> {
    ask(live, "all() | count");
    let report = live.project().changes(Since::Ever, &AskOptions::default()).unwrap();
    report.results.into_iter().map(|change| change.text).collect()
}

#[test]
fn a_query_sees_what_was_saved_just_before_it() {
    let project = TestProject::new(&[("a.py", "def old(): pass")]);
    let live = watch(&project, None);
    for round in 0..20 {
        let saved = format!("def f{round}(): pass");
        if round % 2 == 0 {
            project.write("a.py", saved);
        } else {
            project.write(".a.py.swp", saved);
            fs::rename(project.root.join(".a.py.swp"), project.root.join("a.py")).unwrap();
        }
        assert_eq!(functions(&live), [format!("a.py#f{round}()")]);
    }
}

#[test]
fn the_way_excel_saves_is_one_edit() {
    let cards = |damage| {
        workbook("Cards", &[&["id", "name", "damage"], &["1", "Jab", damage], &["2", "Ice", "3"]])
    };
    let project = TestProject::new(&[]);
    project.write("Cards.xlsx", cards("8"));
    let (live, at) = (watch(&project, None), |name: &str| project.root.join(name));
    project.write("~$Cards.xlsx", "lock");
    project.write("A1B2C3D4", cards("11"));
    assert_eq!(changes(&live), [""; 0]);
    fs::rename(at("Cards.xlsx"), at("9F3E11AB.tmp")).unwrap();
    fs::rename(at("A1B2C3D4"), at("Cards.xlsx")).unwrap();
    fs::remove_file(at("9F3E11AB.tmp")).unwrap();
    assert_eq!(changes(&live), ["Cards[1].damage 8 → 11"]);
}

#[test]
fn folders_that_are_new_renamed_or_replaced_stay_watched() {
    let project = TestProject::new(&[("a/b/one.py", "def one(): pass")]);
    let live = watch(&project, None);
    fs::rename(project.root.join("a"), project.root.join("c")).unwrap();
    assert_eq!(functions(&live), ["c/b/one.py#one()"]);
    project.write("c/b/one.py", "def two(): pass");
    project.write("a/b/deep/new.py", "def new(): pass");
    assert_eq!(functions(&live), ["a/b/deep/new.py#new()", "c/b/one.py#two()"]);
    fs::remove_dir_all(project.root.join("c")).unwrap();
    project.write("c/b/one.py", "def three(): pass");
    project.write("a/b/deep/new.py", "");
    assert_eq!(functions(&live), ["c/b/one.py#three()"]);
    project.write("c/b/one.py", "def four(): pass");
    assert_eq!(functions(&live), ["c/b/one.py#four()"]);
}

#[test]
fn a_switch_of_thousands_of_files_is_followed() {
    let project = TestProject::new(&[]);
    let write_all = |name: &str| {
        (0..4500).for_each(|n| project.write(&format!("{}/{n}.md", n % 30), format!("# {name}")))
    };
    write_all("Old");
    let live = watch(&project, None);
    (0..30).for_each(|folder| fs::remove_dir_all(project.root.join(folder.to_string())).unwrap());
    write_all("New");
    let count = |name| ask(&live, &format!("all() | where(name = '{name}')")).results().count();
    assert_eq!((count("Old"), count("New")), (0, 4500));
}

#[test]
fn ignore_files_settings_and_views_take_effect_at_once() {
    let project =
        TestProject::new(&[("a/one.py", "def one(): pass"), ("b/two.py", "def two(): pass")]);
    let live = watch(&project, None);
    project.write(".gitignore", "a/");
    assert_eq!(functions(&live), ["b/two.py#two()"]);
    project.write("percept.toml", "[scan]\nexclude = ['b/']\ninclude = ['a/']");
    assert_eq!(functions(&live), ["a/one.py#one()"]);
    project.write("a/one.py", "def three(): pass");
    project.write("percept.toml", "[scan");
    assert_eq!(functions(&live), ["a/one.py#three()"]);
    assert!(json!(ask(&live, "all()"))["notes"].to_string().contains("the earlier settings stand"));

    project.write("percept.toml", "");
    project.write(
        "percept/views/shout.jinja",
        "{% for hit in results %}{{ hit.name | upper }}!{% endfor %}",
    );
    let answer = ask(&live, "get('two') | view('shout')");
    assert_eq!(live.project().render(&answer, TextOptions::default()).unwrap().trim(), "TWO!");
}

#[test]
fn polling_needs_no_events_and_no_query() {
    let project = TestProject::new(&[("a.py", "")]);
    let live = watch(&project, Some(Duration::from_millis(50)));
    project.write("a.py", "def new(): pass");
    eventually("the scan found it", || live.activity().revision >= 2);
    assert_eq!(functions(&live), ["a.py#new()"]);
}

// Windows does not let a folder with an open database be deleted.
#[cfg(unix)]
#[test]
fn an_index_folder_that_is_deleted_is_built_again() {
    let project = TestProject::new(&[("a.py", "def old(): pass")]);
    let live = watch(&project, None);
    eventually("it is gone", || fs::remove_dir_all(project.beside("index")).is_ok());
    for name in ["new", "newer"] {
        project.write("a.py", format!("def {name}(): pass"));
        eventually("it answered", || {
            live.project().ask(&Request::show(name), &AskOptions::default()).is_ok()
        });
    }
}

#[test]
fn another_process_takes_over_from_one_that_is_killed() {
    let project = TestProject::new(&[("a.py", "def old(): pass")]);
    let mut first = Mcp::start(&project);
    first.call("show", json!({"handle": "old"})).unwrap();
    let mut second = Mcp::start(&project);
    project.write("a.py", "def shared(): pass");
    second.call("show", json!({"handle": "shared"})).unwrap();
    assert!(project.run(&["show", "shared"]).contains("def shared"));
    drop(first);
    project.write("a.py", "def alone(): pass");
    eventually("the second synced unasked", || {
        project.run(&["--no-sync", "show", "alone"]).contains("def alone")
    });
    second.call("show", json!({"handle": "alone"})).unwrap();
}

#[test]
fn the_watch_command_prints_each_change() {
    let project = TestProject::new(&[("Cards.csv", "id,name,damage\n1,Jab,8\n2,Ice,3\n")]);
    let child = project
        .command()
        .args(["--json", "watch"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut running = Running(child.unwrap());
    let mut notes = BufReader::new(running.0.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("watching"));
    project.replace("Cards.csv", "Jab,8", "Jab,11");
    let line = BufReader::new(running.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&line).unwrap()["results"][0]["text"],
        "Cards[1].damage 8 → 11"
    );
}
