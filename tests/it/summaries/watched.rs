//! Summaries while a server watches.

use serde_json::json;

use super::{Studio, model};
use crate::live::Mcp;
use crate::support::eventually;

#[test]
fn a_file_is_summarised_again_only_once_it_has_been_quiet() {
    let studio = Studio::new(&[("a.py", "def first(): pass"), ("b.py", "")]);
    studio.configure("quiet_seconds = 3600");
    let mut mcp = Mcp::start_by(studio.command().arg("mcp"));
    let is_summarised = |handle: &str| studio.get(handle)["summary_source"] == "llm";
    eventually("the project was summarised", || is_summarised("."));
    for name in ["draft", "last"] {
        studio.project.write("a.py", format!("def {name}(): pass"));
        mcp.call("show", json!({ "handle": name })).unwrap();
    }
    studio.configure("quiet_seconds = 0");
    mcp.call("show", json!({"handle": "last"})).unwrap();
    eventually("the edit was summarised", || is_summarised("last"));
    let asked: Vec<String> = studio.server.take_received().iter().flat_map(model::names).collect();
    assert!(!asked.contains(&"draft".to_owned()), "{asked:?}");
}

#[test]
fn a_mistake_in_the_config_does_not_print_the_key() {
    let studio = Studio::new(&[]);
    for settings in ["key = \"sk-0123456789", "concurrency = \"sk-0123456789\""] {
        studio.configure(settings);
        let printed = studio.project.run(&["index"]);
        assert!(printed.contains("line 2") && !printed.contains("0123456789"), "{printed}");
    }
}

#[test]
fn a_server_summarises_where_the_leader_has_no_model_and_asks_once_for_what_fails() {
    let studio = Studio::scripted(&[("a.py", "def refused(): pass")], |request| {
        match model::names(request) == ["refused"] {
            true => model::refuse(400, "content policy"),
            false => model::answer(request),
        }
    });
    studio.configure("quiet_seconds = 0");
    let mut leader = Mcp::start_by(studio.project.command().arg("mcp"));
    eventually("it leads", || leader.call("show", json!({ "handle": "refused" })).is_ok());
    let _follower = Mcp::start_by(studio.command().arg("mcp"));
    let is_summarised = |handle: &str| studio.get(handle)["summary_source"] == "llm";
    eventually("the project was summarised", || is_summarised("."));
    let asked = || studio.server.take_received().iter().flat_map(model::names).collect::<Vec<_>>();
    assert!(asked().contains(&"refused".into()));
    studio.project.write("b.py", "def later(): pass");
    eventually("the new file was summarised", || is_summarised("b.py"));
    assert!(!asked().contains(&"refused".into()));
}
