//! The index follows the disk, and survives what may happen to it.

use std::fs;

use percept::{AskOptions, IndexOptions, Request};

use crate::random::{edit, everything};
use crate::support::{TestProject, eventually};

#[test]
fn after_any_edits_the_updated_index_equals_a_fresh_one() {
    let mut links_seen = 0;
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = TestProject::new(&[]);
        for round in 0..8 {
            (0..if round == 0 { 25 } else { random.usize(1..8) })
                .for_each(|_| edit(&project, &mut random));
            let updated = everything(&project);
            assert_eq!(
                updated,
                everything(&TestProject::at(&project.root)),
                "seed {seed}, round {round}"
            );
            links_seen += updated.to_string().matches("\"certainty\"").count();
        }
    }
    assert!(links_seen > 100, "{links_seen}");
}

#[test]
fn a_second_index_reads_only_what_changed() {
    let project = TestProject::new(&[("a.py", "x = 1"), ("b.py", "y = 1")]);
    let run = || {
        let report = project.index();
        (report.revision, report.read)
    };
    assert_eq!((run(), run()), ((1, 2), (1, 0)));
    project.write("a.py", "x = 1");
    assert_eq!(run(), (1, 0));

    // The same size and time of modification, as a tool that restores files leaves them.
    let file = project.root.join("a.py");
    let modified = file.metadata().unwrap().modified().unwrap();
    project.write("a.py", "z = 1");
    fs::File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
    let mut options = IndexOptions::default();
    options.dry_run = true;
    assert_eq!(
        project.open().index(options).map(|report| (report.revision, report.read)).unwrap(),
        (1, 1)
    );
    assert_eq!(run(), (2, 1));

    (options.dry_run, options.full) = (false, true);
    assert_eq!(project.open().index(options).unwrap().read, 2);
}

#[test]
fn show_sees_each_change_after_a_scan_that_found_none() {
    let project = TestProject::new(&[("a.py", "def draw(): return 1")]);
    let show = |name: &str| {
        let answer = project.open().ask(&Request::show(name), &AskOptions::default());
        answer.ok().map(|answer| serde_json::to_string(&answer).unwrap())
    };
    let settle = || {
        let hash = project.beside("index/unchanged");
        drop(fs::remove_file(&hash));
        eventually("a scan finds no change", || show(".").is_some() && hash.exists());
    };
    settle();
    project.write("a.py", "def draw(): return 2");
    assert!(show("draw").unwrap().contains("return 2"));
    settle();
    project.write("b.py", "def play(): pass");
    assert!(show("play").is_some());
    assert!(!project.beside("index/search-index").exists());
    settle();
    fs::remove_file(project.root.join("a.py")).unwrap();
    assert_eq!(show("draw"), None);
    settle();
    fs::remove_file(project.beside("index/records.sqlite")).unwrap();
    assert!(show("play").is_some());
}

#[test]
fn a_damaged_store_or_search_index_is_built_again() {
    let project = TestProject::new(&[("a.py", "def draw(): pass")]);
    for part in ["records.sqlite", "search-index/meta.json", "stamps"] {
        project.index();
        fs::write(project.beside("index").join(part), "rubbish ".repeat(999)).unwrap();
        assert_eq!(
            project.ask(Request::search("draw")).results().next().unwrap().name,
            "draw",
            "{part}"
        );
    }
}

#[test]
fn an_index_from_a_later_version_is_refused_and_left_alone() {
    let project = TestProject::new(&[("a.py", "")]);
    project.index();
    let store = rusqlite::Connection::open(project.beside("index/records.sqlite")).unwrap();
    store.pragma_update(None, "user_version", 99).unwrap();
    assert_eq!(project.open().index(IndexOptions::default()).unwrap_err().code, "newer-index");
    assert_eq!(
        store.query_row("SELECT count(*) FROM files", [], |row| row.get::<_, i64>(0)).unwrap(),
        2
    );
}

#[test]
fn commands_that_start_together_all_answer() {
    let project = TestProject::sample();
    let start = || {
        project
            .command()
            .args(["search", "reshuffle"])
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in [(); 5].map(|()| start()) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.starts_with(b"Deck.reshuffle()"));
    }
    assert_eq!(project.index().revision, 1);
}
