//! The same answers as the embedded store, and who may write to a workspace.

use serde_json::json;

use super::{database, everything, json, on, with_no_checkout};
use crate::live::Mcp;
use crate::random::edit;
use crate::support::{TestProject, eventually};

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn both_stores_give_the_same_answers() {
    let (url, project) = (database::fresh(), TestProject::sample());
    assert_eq!(everything(on(&url, &project)), everything(project.command()));
    for arguments in [&["check"][..], &["map"], &["impact", "Cards[1004]"], &["show", "crypt.tmx"]]
    {
        assert_eq!(json(on(&url, &project), arguments), json(project.command(), arguments));
    }
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn after_any_edits_the_workspace_equals_a_fresh_index() {
    let (url, project, mut random) =
        (database::fresh(), TestProject::new(&[]), fastrand::Rng::with_seed(7));
    for round in 0..6 {
        (0..if round == 0 { 25 } else { 5 }).for_each(|_| edit(&project, &mut random));
        assert_eq!(
            everything(on(&url, &project)),
            everything(TestProject::at(&project.root).command()),
            "{round}"
        );
    }
    assert!(json(on(&url, &project), &["changes"])["total"].as_u64() > Some(5));
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn a_reader_with_no_checkout_queries_serves_and_changes_nothing() {
    let (url, project, nowhere) = (
        database::fresh(),
        TestProject::new(&[("a.py", "def draw(): pass")]),
        TestProject::new(&[]),
    );
    assert_eq!(
        json(with_no_checkout(&url, &nowhere), &["search", "draw"])["error"]["code"],
        "no-index"
    );
    let expected = everything(on(&url, &project));
    assert_eq!(json(with_no_checkout(&url, &nowhere), &["index"])["files"], 1);
    assert_eq!(everything(with_no_checkout(&url, &nowhere)), expected);
    let mut mcp = Mcp::start_by(with_no_checkout(&url, &nowhere).arg("mcp"));
    assert!(mcp.call("search", json!({"query": "draw"})).unwrap().contains("a.py"));
    project.write("b.py", "def shuffle(): pass");
    json(on(&url, &project), &["index"]);
    assert!(mcp.call("search", json!({"query": "shuffle"})).unwrap().contains("b.py"));
    assert_eq!(nowhere.root.read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn a_workspace_follows_one_checkout_until_another_takes_it_over() {
    let url = database::fresh();
    let [first, second] = ["first", "second"]
        .map(|name| TestProject::new(&[("a.py", &format!("def {name}(): pass"))]));
    let found = |project: &TestProject| {
        json(on(&url, project), &["query", "all() | where(kind = 'function')"])
    };
    assert_eq!(found(&first)["results"][0]["name"], "first");
    assert_eq!(found(&second)["results"][0]["name"], "first");
    assert!(found(&second)["notes"][0].as_str().unwrap().contains("lacks edits made here"));
    assert_eq!(json(on(&url, &second), &["index", "--full"])["error"]["code"], "other-checkout");
    assert_eq!(found(&first)["results"][0]["name"], "first");
    json(on(&url, &second), &["index", "--take-over"]);
    assert_eq!(found(&first)["results"][0]["name"], "second");

    let stranger = TestProject::new(&[("b.py", "def stranger(): pass")]);
    assert_eq!(
        json(on(&url, &stranger), &["index", "--take-over"])["error"]["code"],
        "other-project"
    );
    assert_eq!(json(on(&url, &stranger), &["index", "--take-over", "--full"])["files"], 1);
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn each_branch_has_its_workspace_also_in_a_running_server() {
    let url = database::fresh();
    let project =
        TestProject::new(&[(".git/HEAD", "ref: refs/heads/main"), ("a.py", "def stable(): pass")]);
    let command = || {
        let mut command = project.command();
        command.args(["--store", &url]);
        command
    };
    let names = || {
        json(command(), &["store", "list"])["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["name"].clone())
            .collect::<Vec<_>>()
    };
    let mut mcp = Mcp::start_by(command().arg("mcp"));
    mcp.call("show", json!({"handle": "stable"})).unwrap();
    project.write(".git/HEAD", "ref: refs/heads/feature");
    project.write("a.py", "def daring(): pass");
    eventually("it followed", || mcp.call("show", json!({"handle": "daring"})).is_ok());
    assert_eq!(names(), ["game@feature", "game@main"]);
    assert_eq!(
        json(command(), &["--workspace=game@main", "--no-sync", "show", "stable"])["total"],
        1
    );
    json(command(), &["store", "drop", "game@main", "--yes"]);
    assert_eq!(names(), ["game@feature"]);
}

#[test]
fn a_server_that_is_not_there_is_named_without_the_password() {
    let project = TestProject::new(&[]);
    let url = format!("mongodb://ann:hush-hush@127.0.0.1:{}/game", super::servers::free_port());
    let quick = format!("{url}?serverSelectionTimeoutMS=200");
    let misspelt = format!("{url}?tls=hush-hush");
    for arguments in [
        &["--store", &quick, "map"][..],
        &["--store", &quick, "watch"],
        &["--store", &misspelt, "map"],
        &["map", &url],
    ] {
        let printed = project.run(arguments);
        let (_, told) = printed.split_once('\n').unwrap();
        assert!(told.ends_with("[exit 2]\n") && !told.contains("hush"), "{told}");
    }
    assert!(project.run(&["--store", &quick, "map"]).contains("/game cannot be reached: "));
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn memories_are_shared_by_the_branches_of_a_project_and_copied_with_it() {
    let (url, project) = (database::fresh(), TestProject::new(&[("a.py", "def draw(): pass")]));
    let in_workspace = |name: &str| {
        let mut command = project.command();
        command.args(["--store", &url, "--workspace", name]);
        command
    };
    json(in_workspace("game@main"), &["memory", "add", "It never blocks", "--about", "draw"]);
    assert_eq!(
        json(in_workspace("game@next"), &["show", "draw"])["results"][0]["memories"][0]["stale"],
        false
    );
    assert_eq!(json(in_workspace("other@main"), &["memory", "list"])["total"], 0);
    json(in_workspace("game@main"), &["store", "copy", &url, "embedded"]);
    let recalled = json(in_workspace("game@next"), &["memory", "recall", "blocks"]);
    assert_eq!(
        json(project.command(), &["memory", "list"])["results"][0]["id"],
        recalled["results"][0]["id"].as_str().unwrap()
    );
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn a_town_goes_on_alike_in_both_stores() {
    let (url, project) = (database::fresh(), TestProject::sample());
    let morning = |command: &dyn Fn() -> std::process::Command| {
        json(command(), &["town", "run", "village.tmx", "--residents=Residents", "--until=07:00"]);
        json(command(), &["town", "set", "Stove", "burning"]);
        json(command(), &["town", "run", "--resume", "--until=09:00"])["events"].clone()
    };
    let events = morning(&|| on(&url, &project));
    assert!(events.to_string().contains("burning"), "{events}");
    assert_eq!(events, morning(&|| project.command()));
}
