//! MCP as it is on the wire. `tests/mcp_client.py` tries it with the official client.

use expect_test::expect;
use serde_json::{Value, json};

use super::Mcp;
use crate::support::TestProject;

#[test]
fn an_older_client_gets_flat_schemas_and_the_language_in_few_tokens() {
    let project = TestProject::sample();
    for version in ["2024-11-05", "2025-11-25"] {
        let mut mcp = Mcp::spawn(project.command().arg("mcp"));
        let welcome = mcp.initialize(version);
        assert_eq!(welcome["protocolVersion"], version);
        let list = mcp.request("tools/list", json!({}))["result"].take();
        assert_eq!(list.get("ttlMs"), None);
        for tool in list["tools"].as_array().unwrap() {
            let is_flat = |schema: &Value| {
                ["string", "integer", "boolean"]
                    .iter()
                    .any(|type_| *schema == json!({"type": type_}))
            };
            assert!(
                tool["inputSchema"]["properties"].as_object().unwrap().values().all(is_flat),
                "{tool}"
            );
        }
        let tokens = |text: &str| text.len() as f64 / 3.5;
        assert!(tokens(&list["tools"].to_string()) < 1000.0, "{}", list["tools"]);
        assert!(tokens(welcome["instructions"].as_str().unwrap()) < 450.0);
    }
}

#[test]
fn a_current_client_needs_no_handshake_and_is_told_how_long_to_cache() {
    let project = TestProject::sample();
    let mut mcp = Mcp::spawn(project.command().arg("mcp"));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let found = mcp.request("server/discover", json!({"_meta": meta}));
    assert!(found["result"]["instructions"].as_str().unwrap().contains("by_function"), "{found}");
    let list = mcp.request("tools/list", json!({"_meta": meta}))["result"].take();
    assert!(list["ttlMs"].is_number() && list["cacheScope"].is_string(), "{list}");
}

#[test]
fn every_example_in_the_instructions_is_valid() {
    let project = TestProject::copy_of_sample();
    project.write("Enemy.prefab", "%YAML 1.1\n");
    let mut mcp = Mcp::spawn(project.command().arg("mcp"));
    let instructions = mcp.initialize("2025-11-25")["instructions"].as_str().unwrap().to_owned();
    let after =
        |label: &str| instructions.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    let sources = after("Sources: ").split(", ").map(String::from);
    let views = after("Views: ")
        .split(", ")
        .map(|view| format!("get('Card') | view('{}')", view.split(' ').next().unwrap()));
    let whole = instructions.lines().filter(|line| line.contains(") | ")).map(String::from);
    for dsl in sources.chain(views).chain(whole) {
        mcp.call("query", json!({"dsl": dsl})).unwrap();
    }
}

#[test]
fn a_tool_gives_the_text_of_its_command() {
    let project = TestProject::sample();
    let mut mcp = Mcp::start(&project);
    for (tool, name, value) in [
        ("search", "query", "lower health"),
        ("show", "handle", "Cards[1004]"),
        ("refs", "handle", "Unit.take_damage"),
        ("query", "dsl", "by_parent('Skill')"),
    ] {
        let text = mcp.call(tool, json!({ name: value })).unwrap();
        assert_eq!(format!("$ percept {tool} {value}\n{text}"), project.run(&[tool, value]));
    }
}

#[test]
fn mistakes_come_back_as_text_to_correct_oneself_from() {
    let project = TestProject::sample();
    let mut mcp = Mcp::start(&project);
    let calls = [
        ("query", json!({"dsl": "by_nmae(\"Card\")"})),
        ("show", json!({"handle": "take_damge"})),
        ("show", json!({"name": "Card"})),
        ("refs", json!({})),
        ("search", json!({"query": "card", "kind": "class"})),
        ("search", json!({"query": "card", "limit": "many"})),
    ];
    expect![[r#"
        error: there is no source `by_nmae`
          | by_nmae("Card")
          | ^^^^^^^
        hint: did you mean `by_name("Card")`?
        error: nothing is named `take_damge`
        hint: the nearest names are:
          src/units/unit.gd#Unit/take_damage()
        error: there is no argument `name`
        hint: `show` takes handle, view, offset, limit, budget, page, and needs the first
        error: `handle` is missing
        hint: `refs` takes handle, offset, limit, budget, page, and needs the first
        error: there is no kind `class`; did you mean `type`?
        error: `limit` is a whole number, not "many"
    "#]]
    .assert_eq(
        &calls.map(|(tool, arguments)| mcp.call(tool, arguments).unwrap_err() + "\n").concat(),
    );
    let unknown = mcp.request("tools/call", json!({"name": "rename", "arguments": {}}));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("use explore, search, grep"));
    mcp.call("search", json!({"query": "card", "limit": "3", "kind": null})).unwrap();
}

#[test]
fn it_answers_while_the_first_index_is_held_up() {
    let project = TestProject::new(&[("a.py", "def draw(): pass")]);
    std::fs::create_dir(project.beside("index")).unwrap();
    let lock = std::fs::File::create(project.beside("index/sync.lock")).unwrap();
    lock.lock().unwrap();
    let mut mcp = Mcp::start(&project);
    let reply = mcp.request("tools/call", json!({"name": "show", "arguments": {"handle": "draw"}}));
    assert!(reply.to_string().contains("being indexed for the first time"), "{reply}");
    drop(lock);
    mcp.call("show", json!({"handle": "draw"})).unwrap();
}

#[test]
fn it_ends_with_its_input() {
    let project = TestProject::sample();
    for mut mcp in [Mcp::start(&project), Mcp::spawn(project.command().arg("mcp"))] {
        drop(mcp.process.0.stdin.take());
        assert!(mcp.process.0.wait().unwrap().success());
    }
}

#[test]
fn a_long_record_comes_in_pages_that_join_up_to_the_whole() {
    let lines: String =
        (0..3500).map(|number| format!("    value_{number} = {number}\n")).collect();
    let project = TestProject::new(&[("a.py", &format!("def long():\n{lines}"))]);
    let (mut mcp, mut whole) =
        (Mcp::start(&project), String::from("$ percept show long --budget 0\n"));
    for page in 1..=3 {
        let text = mcp.call("show", json!({"handle": "long", "budget": 0, "page": page})).unwrap();
        let (shown, footer) = text.rsplit_once("… page ").unwrap();
        let next = if page < 3 {
            format!(": repeat this call with page={}", page + 1)
        } else {
            String::new()
        };
        assert!(text.len() <= 32_000);
        assert_eq!(footer, format!("{page} of 3{next}\n"));
        whole += shown;
    }
    assert!(whole == project.run(&["show", "long", "--budget", "0"]));
    let beyond = mcp.call("show", json!({"handle": "long", "page": 4}));
    assert_eq!(beyond.unwrap_err(), "error: there is no page 4; the last is 3");
}

#[test]
fn with_wrong_settings_it_starts_and_names_the_cause_until_they_are_mended() {
    let project = TestProject::new(&[("a.py", "def draw(): pass"), ("percept.toml", "[scan")]);
    let mut mcp = Mcp::start(&project);
    assert!(mcp.call("show", json!({"handle": "draw"})).unwrap_err().contains("percept.toml"));
    project.write("percept.toml", "");
    mcp.call("show", json!({"handle": "draw"})).unwrap();
}
