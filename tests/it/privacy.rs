//! Plants markers as secrets and in a skipped file, and looks for them in all that leaves Percept.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::agent_layer::{Scripted, finish, step};
use crate::live::Mcp;
use crate::server::{Received, Reply, Server};
use crate::summaries::model;
use crate::support::{TestProject, workbook};

/// Each secret has this in it.
const SECRET: &str = "zq7marker";
/// Each name and word of the skipped files has this in it.
const PRIVATE: &str = "unsaid";

fn planted() -> TestProject {
    let project = TestProject::new(&[
        ("percept/schemas/summaries/private.toml", "skip = true\nselect.paths = ['story/']"),
        ("story/unsaid_ending.md", "# Unsaid twist\nThe unsaid traitor calls `Login.Enter`.\n"),
        (
            "story/Dialogue.csv",
            "id,text,action,ItemId\nunsaid_1,An unsaid line,,1001\nunsaid_2,Unsaid too,,1002\n",
        ),
        ("Action.csv", "id,description\nwave,A friendly wave\n"),
        ("Item.csv", "id,name\n1001,Rope\n1002,Lamp\n"),
        (
            "Login.cs",
            "class Login {\n  const string ApiKey = \"a1zq7marker9f8e\";\n  \
             void Enter() { Dial(30); }\n}\n",
        ),
        ("server.ini", "[db]\nregion = harbour\npassword = b2zq7marker9f8e\n"),
        ("Accounts.csv", "id,user,password\n1,admin,c3zq7marker9f8e\n"),
        ("credentials.json", "{\"stripe\": \"d4zq7marker9f8e\"}"),
        ("puzzle.json", "{\"door\": {\"password\": \"swordfish\", \"key\": \"key_01\"}}"),
    ]);
    project.write(
        "Sdk.xlsx",
        workbook("Sdk", &[&["id", "name", "app_secret"], &["1", "Ads", "e5zq7marker9f8e"]]),
    );
    project
}

#[track_caller]
fn assert_lacks(text: &str, markers: &[&str]) {
    let found = markers.iter().find_map(|marker| text.to_lowercase().find(marker));
    assert!(
        found.is_none(),
        "{}",
        String::from_utf8_lossy(&text.as_bytes()[found.unwrap().saturating_sub(300)..])
    );
}

/// Every file below a folder, with the compressed parts of the index unpacked.
fn contents(dir: &Path) -> String {
    let mut all = Vec::new();
    for file in ignore::WalkBuilder::new(dir).standard_filters(false).build().flatten() {
        let bytes = fs::read(file.path()).unwrap_or_default();
        for start in memchr::memmem::find_iter(&bytes, &[0x28, 0xB5, 0x2F, 0xFD]) {
            let mut frame = zstd::Decoder::new(&bytes[start..]).unwrap().single_frame();
            drop(std::io::Read::read_to_end(&mut frame, &mut all));
        }
        all.extend(bytes);
    }
    String::from_utf8_lossy(&all).into_owned()
}

fn embeddings(request: &Received) -> Reply {
    let count =
        serde_json::from_str::<Value>(&request.body).unwrap()["input"].as_array().unwrap().len();
    let data: Vec<Value> =
        (0..count).map(|index| json!({ "index": index, "embedding": [1.0, 0.5] })).collect();
    Reply::new(200, json!({ "data": data }))
}

fn run_with(mut command: Command, endpoint: &Server, arguments: &[&str]) -> String {
    command
        .env_remove("PERCEPT_EMBED")
        .env("PERCEPT_EMBED_URL", &endpoint.url)
        .env("PERCEPT_EMBED_MODEL", "small");
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn sent(server: &Server) -> String {
    server.take_received().into_iter().map(|request| request.body).collect()
}

#[test]
fn no_answer_and_nothing_stored_holds_a_secret_and_the_rest_is_still_found() {
    let project = planted();
    project.index();
    project.replace("server.ini", "b2zq7", "f6zq7");
    project.replace("Accounts.csv", "admin,c3zq7", "root,g7zq7");
    project.replace("Login.cs", "a1zq7", "h8zq7");
    let commands: [&[&str]; 9] = [
        &["--json", "--limit", "0", "--view", "full", "query", "all()"],
        &["search", "password api key secret"],
        &["refs", "Login.Enter"],
        &["--json", "changes"],
        &["status"],
        &["check"],
        &["edit", "Accounts[1]", "--delete"],
        &["edit", "Sdk[1]", "app_secret=none"],
        &["--json", "memory", "list"],
    ];
    project.run(&["memory", "add", "The staging password: i9zq7marker9f8e"]);
    let mut printed: String = commands.map(|arguments| project.run(arguments)).concat();
    let mut mcp = Mcp::start_by(project.command().arg("mcp"));
    printed.extend(
        ["server.ini", "Login", "Accounts[1]", "credentials.json"]
            .map(|handle| mcp.call("show", json!({ "handle": handle })).unwrap()),
    );
    drop(mcp);
    assert_lacks(&printed, &[SECRET]);
    let stored = contents(&project.beside("index"));
    assert!(stored.contains("region = harbour"), "the index was not unpacked");
    assert_lacks(&stored, &[SECRET]);
    for kept in [
        "swordfish",
        "key_01",
        "harbour",
        "Dial(30)",
        "admin → root",
        "masked in Accounts.csv, Login.cs, Sdk.xlsx",
    ] {
        assert!(printed.contains(kept), "{kept}");
    }
}

#[test]
fn a_workbook_of_settings_is_masked_however_its_header_is_read() {
    for rows in [
        "Server|prod\nUser|root\nPassword|a1zq7marker9f8e\nPort|22",
        "setting|note|value\nhost|a|b\ndb_password|the db|a1zq7marker9f8e\nport|p|22",
        "setting|note|value\nport|p|22\ndb_password|the key to the db|a1zq7marker9f8e",
        "setting|dev|prod\nhost|a|b\ndb_password|zq7marker|a1zq7marker9f8e\nport|22|22",
        "id|user|pw\nint|string|string\n编号|账号|密码\n1|a|a1zq7marker9f8e\n22|b|c",
    ] {
        let rows: Vec<Vec<&str>> = rows.lines().map(|row| row.split('|').collect()).collect();
        let project = TestProject::new(&[]);
        project.write("Net.xlsx", workbook("Net", &Vec::from_iter(rows.iter().map(Vec::as_slice))));
        let printed = project.run(&["--json", "--limit", "0", "--view", "full", "query", "all()"]);
        assert!(printed.contains("REDACTED") && printed.contains("22"), "{printed}");
        assert_lacks(&(printed + &contents(&project.beside("index"))), &[SECRET]);
    }
}

#[test]
fn nothing_private_is_summarised_or_embedded() {
    let (studio, endpoint) = (Scripted::by(planted(), model::answer), Server::start(embeddings));
    run_with(studio.command(), &endpoint, &["index"]);
    run_with(
        studio.command(),
        &endpoint,
        &["memory", "add", "The unsaid twist", "--about", "Unsaid twist"],
    );
    assert!(
        run_with(studio.command(), &endpoint, &["memory", "recall", "twist"]).contains("unsaid")
    );
    assert!(run_with(studio.command(), &endpoint, &["stage"]).contains("private"));
    for text in [studio.prompts().concat(), sent(&endpoint)] {
        assert!(text.contains("Enter"), "{text}");
        assert_lacks(&text, &[SECRET, PRIVATE, "stripe"]);
    }
    assert!(studio.project.run(&["search", "traitor"]).contains("unsaid_ending.md"));
}

#[test]
fn a_model_that_asks_for_everything_is_shown_nothing_private() {
    let statements = [
        "<all() | select(id, summary)> \
         <by_parent('Accounts') | where(kind = 'row') | select(user, password)>",
        "<get('Login.Enter') | used_by> <by_function('traitor twist')> \
         <get('Item[1001]') | impact>",
        "<changed('1h')> <get('story')> <get('server.ini')> <get('ending')>",
        "That is all.",
    ];
    let studio = Scripted::new(planted(), statements);
    studio.project.index();
    studio
        .project
        .write("story/Dialogue.csv", "id,text,action,ItemId\nunsaid_1,An unsaid line,,1001\n");
    assert_eq!(studio.run(&["ask", "what is there?"]).status, 0);
    let prompts = studio.prompts().concat();
    assert!(prompts.contains("admin | REDACTED") && prompts.contains("harbour"), "{prompts}");
    assert_lacks(&prompts, &[SECRET, PRIVATE, "stripe"]);
}

#[test]
fn a_run_neither_reads_nor_keeps_anything_private() {
    let edit = |edits: Value| step("edit_table", &[("edits", &edits.to_string())]);
    let replies = [
        step("read_file", &[("path", "story/Dialogue.csv")]),
        step("read_file", &[("path", "Accounts.csv")]),
        step("patch_file", &[("path", "Login.cs"), ("old", "30"), ("new", "60")]),
        edit(json!([{ "row": "Accounts[1]", "set": { "user": "root" } }])),
        edit(json!([{ "table": "Dialogue", "add": { "id": "new", "nothing": 1 } }])),
        edit(json!([{ "row": "Item[1001]", "delete": true }])),
        step("create_file", &[("path", "Item2.csv"), ("text", "id,name\n1,a")]),
        step("check", &[]),
        finish(),
    ];
    let studio = Scripted::new(planted(), replies);
    let ran = studio.run(&["run", "--depth", "0", "look around"]);
    let results = ran.column("steps", "result");
    for (result, wanted) in results.iter().zip([
        "is private",
        "admin,REDACTED",
        "holds a secret",
        "holds a secret",
        "no table",
        "private file",
    ]) {
        assert!(result.contains(wanted), "{result}");
    }
    assert_eq!(ran.json["files"], json!(["Item2.csv"]));
    assert_lacks(&studio.prompts().concat(), &[SECRET, PRIVATE]);
    assert_lacks(&contents(&studio.project.beside("index")), &[SECRET]);
}

#[test]
fn a_history_from_before_masking_loses_its_secrets() {
    let project = TestProject::new(&[("Accounts.csv", "id,user,password\n1,admin,first\n")]);
    project.index();
    project.replace("Accounts.csv", "first", "second");
    project.index();
    let kept = rusqlite::Connection::open(project.beside("index/kept.sqlite")).unwrap();
    let rewrite = |id: &str, change: &dyn Fn(&mut bson::Document)| {
        let read = "SELECT document FROM documents WHERE collection = 'changes' AND id = ?";
        let mut document = bson::deserialize_from_slice(
            &kept.query_row(read, [id], |row| row.get::<_, Vec<u8>>(0)).unwrap(),
        )
        .unwrap();
        change(&mut document);
        kept.execute(
            "UPDATE documents SET document = ? WHERE id = ?",
            (bson::serialize_to_vec(&document).unwrap(), id),
        )
        .unwrap();
    };
    rewrite("bounds", &|bounds| drop(bounds.remove("is_masked")));
    rewrite("000000000000", &|save| {
        let edit = save.get_array_mut("edits").unwrap()[0].as_document_mut().unwrap();
        edit.get_array_mut("fields").unwrap()[0]
            .as_document_mut()
            .unwrap()
            .insert("from", "a1zq7marker9f8e");
    });
    drop(kept);
    project.write("other.md", "# Other");
    assert!(project.run(&["changes"]).contains("password REDACTED → second"));
    assert_lacks(&contents(&project.beside("index")), &[SECRET]);
}
