//! Summaries are paid for once in a studio, whoever asks.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::{database, json, on, with_no_checkout};
use crate::server::Server;
use crate::summaries::model;
use crate::support::{Running, TestProject, eventually};

const FILES: [(&str, &str); 2] =
    [("src/a.py", "def draw(): pass\ndef play(): draw()"), ("rules.md", "# Burn\nIt hurts.")];

pub fn with_model(mut command: Command, server: &Server) -> Command {
    command
        .env("PERCEPT_LLM_URL", format!("{}/v1", server.url))
        .env("PERCEPT_LLM_MODEL", "scripted");
    command
}

fn with_cache(url: &str, project: &TestProject) -> Command {
    let mut command = project.command();
    command.args(["--summary-cache", url]);
    command
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn branches_and_embedded_indexes_share_what_anyone_paid_for() {
    let (url, server) = (database::fresh(), Server::start(model::answer));
    let [early, branch, own, modelless] = [(); 4].map(|()| TestProject::new(&FILES));
    let index = |command| {
        let report = json(with_model(command, &server), &["index"])["summaries"].take();
        assert!(
            report["summarised"] == report["objects"] && report["objects"].is_number(),
            "{report}"
        );
        server.take_received().iter().flat_map(model::names).collect::<Vec<_>>()
    };
    assert!(index(early.command()).len() > 5);
    assert_eq!(index(with_cache(&url, &early)), [""; 0]);
    assert_eq!(index(on(&url, &branch)), [""; 0]);
    own.write("src/a.py", "def draw(): pass\ndef play(): pass");
    assert_eq!(index(with_cache(&url, &own))[..2], ["play", "a.py"]);
    branch.write("src/a.py", own.read("src/a.py"));
    assert_eq!(index(on(&url, &branch)), [""; 0]);

    json(with_cache(&url, &modelless), &["index"]);
    assert_eq!(modelless.json("get('play')")["results"][0]["summary_source"], "llm");
}

#[test]
fn without_its_cache_an_index_is_built_and_nothing_is_paid() {
    let (project, server) = (TestProject::new(&FILES), Server::start(model::answer));
    let url = format!(
        "mongodb://127.0.0.1:{}/a?serverSelectionTimeoutMS=200",
        super::servers::free_port()
    );
    let output = with_model(with_cache(&url, &project), &server).arg("index").output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("no summaries are asked for")
    );
    assert!(server.take_received().is_empty());
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn three_workers_finish_every_job_and_repeat_only_what_a_killed_one_held() {
    let (url, project, nowhere) = (database::fresh(), TestProject::new(&[]), TestProject::new(&[]));
    for file in 0..40 {
        let functions: String = (0..12)
            .map(|number| format!("def f{file}_{number}():\n    return {number}\n"))
            .collect();
        project.write(&format!("d{}/m{file}.py", file % 4), functions);
    }
    project.write("secret/plan.py", "def never_sent(): pass");
    project.write(
        "percept/schemas/summaries/private.toml",
        "skip = true\n[select]\npaths = ['secret/', 'percept/']",
    );
    json(on(&url, &project), &["index"]);
    std::fs::write(
        nowhere.beside("config.toml"),
        "[store]\nlease_seconds = 4\n[llm]\nconcurrency = 2",
    )
    .unwrap();
    let count = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&count);
    // The doomed worker's third request is never answered.
    let hanging = Server::start(move |request| {
        if counted.fetch_add(1, Ordering::SeqCst) >= 2 {
            std::thread::sleep(Duration::from_secs(600));
        }
        model::answer(request)
    });
    let servers = [(); 2].map(|()| Server::start(model::answer));
    let start = |server: &Server| {
        let mut command = with_model(with_no_checkout(&url, &nowhere), server);
        Running(command.args(["worker", "--until-done"]).stdout(Stdio::null()).spawn().unwrap())
    };
    let doomed = start(&hanging);
    eventually("it held two requests", || count.load(Ordering::SeqCst) == 4);
    let others = servers.each_ref().map(start);
    drop(doomed);
    for mut worker in others {
        assert!(worker.0.wait().unwrap().success());
    }
    let of_doomed = hanging.take_received();
    let mut times: BTreeMap<String, usize> = BTreeMap::new();
    let all = servers.iter().flat_map(Server::take_received).chain(of_doomed.clone());
    all.flat_map(|request| model::names(&request))
        .for_each(|name| *times.entry(name).or_default() += 1);
    assert_eq!((times.len(), times.get("never_sent")), (40 * 13 + 4 + 1, None));
    times.retain(|_, count| *count > 1);
    let is_held =
        |request: &&_| model::names(request).iter().all(|name| times.get(name) == Some(&2));
    let held: Vec<usize> =
        of_doomed.iter().filter(is_held).map(|request| model::names(request).len()).collect();
    assert_eq!((held.len(), held.iter().sum::<usize>()), (2, times.len()));
    let status = json(with_no_checkout(&url, &nowhere), &["status"])["summaries"].take();
    assert_eq!([&status["summarised"], &status["objects"]], [525, 525]);
}
