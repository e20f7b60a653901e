//! The index must stay right under many concurrent edits, and when its process is killed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use percept::{AskOptions, Since};
use serde_json::json;

use super::Mcp;
use super::watch::{ask, watch};
use crate::random::{EVERYTHING, edit, everything, without_revision};
use crate::support::{Running, TestProject};

const QUERIES: [&str; 4] = [
    "search('play card')",
    "all() | where(kind = 'type') | used_by",
    "changed('1h')",
    "all() | view('map')",
];

#[test]
fn after_2000_edits_with_8_readers_the_index_equals_a_fresh_one() {
    let (project, mut random) = (TestProject::new(&[]), fastrand::Rng::with_seed(6));
    let (live, is_over) = (watch(&project, None), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for reader in 0..8 {
            let (project, is_over) = (&project, &is_over);
            scope.spawn(move || {
                let mut server = (reader < 6).then(|| Mcp::start(project));
                for query in QUERIES.iter().cycle().skip(reader) {
                    match &mut server {
                        Some(server) => drop(server.call("query", json!({"dsl": query})).unwrap()),
                        None => {
                            let printed = project.run(&["query", query]);
                            assert!(
                                !printed.contains("\n2> ") && !printed.contains("[exit"),
                                "{printed}"
                            );
                        }
                    }
                    if is_over.load(Ordering::Relaxed) {
                        break;
                    }
                }
            });
        }
        for _ in 0..2000 {
            edit(&project, &mut random);
            // The pause spreads the edits over many revisions.
            std::thread::sleep(Duration::from_millis(random.u64(..8)));
        }
        is_over.store(true, Ordering::Relaxed);
    });
    let watched = json!(ask(&live, EVERYTHING));
    assert!(watched["revision"].as_u64() > Some(2));
    assert_eq!(without_revision(watched), everything(&TestProject::at(&project.root)));
}

#[test]
fn after_50_kills_the_index_equals_a_fresh_one_and_the_history_is_whole() {
    let counter = |count: u32| format!("id,name,count\n1,Kills,{count}\n2,Other,0\n");
    let (project, mut random) = (TestProject::new(&[]), fastrand::Rng::with_seed(9));
    let count_up = |count: u32| {
        project.write("Counter.csv", counter(count));
        let printed = project.run(&["search", "play"]);
        assert!(!printed.contains("\n2> ") && !printed.contains("[exit"), "{printed}");
    };
    count_up(0);
    for round in 1..=50 {
        (0..20).for_each(|_| edit_around("Counter.csv", &project, &mut random));
        project.write("Counter.csv", counter(round));
        let mut command = project.command();
        command.arg(random.choice(["watch", "index"]).unwrap());
        let running = Running(
            command
                .stdout(std::process::Stdio::null())
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap(),
        );
        std::thread::sleep(Duration::from_millis(random.u64(..400)));
        drop(running);
        count_up(round);
    }
    assert_eq!(everything(&project), everything(&TestProject::at(&project.root)));
    let mut options = AskOptions::default();
    options.limit = Some(0);
    let report = project.open().changes(Since::Ever, &options).unwrap();
    let counted =
        &report.results.iter().find(|change| change.path == "Counter.csv").unwrap().fields[0];
    assert_eq!(
        json!([&counted.from, &counted.between, &counted.to]),
        json!([0, Vec::from_iter(1..50), 50])
    );
}

/// Makes a random edit that cannot touch the file `kept`.
fn edit_around(kept: &str, project: &TestProject, random: &mut fastrand::Rng) {
    std::fs::rename(project.root.join(kept), project.beside(kept)).unwrap();
    edit(project, random);
    std::fs::rename(project.beside(kept), project.root.join(kept)).unwrap();
}
