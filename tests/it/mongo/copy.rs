//! `store copy`.

use serde_json::json;

use super::summaries::with_model;
use super::{database, everything, json, on, with_no_checkout};
use crate::server::{Reply, Server};
use crate::summaries::model;
use crate::support::TestProject;

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn everything_goes_to_mongodb_and_back() {
    let (url, project, nowhere) =
        (database::fresh(), TestProject::copy_of_sample(), TestProject::new(&[]));
    let server = Server::start(|request| match model::body(request)["input"].as_array() {
        None => model::answer(request),
        Some(texts) => {
            let embed = |(index, text): (usize, &serde_json::Value)| json!({"index": index, "embedding": [text.to_string().len() % 7, 3, 1]});
            Reply::new(
                200,
                json!({ "data": texts.iter().enumerate().map(embed).collect::<Vec<_>>() }),
            )
        }
    });
    let with_vectors = |mut command: std::process::Command| {
        command
            .env_remove("PERCEPT_EMBED")
            .env("PERCEPT_EMBED_URL", &server.url)
            .env("PERCEPT_EMBED_MODEL", "scripted");
        command
    };
    project.index();
    project.replace("levels/crypt.tmx", "Golem", "Guardian");
    json(with_vectors(with_model(project.command(), &server)), &["index"]);
    let expected = everything(with_vectors(project.command()));
    assert!(expected.to_string().contains("\"llm\""));

    let there = json(on(&url, &project), &["store", "copy", "embedded", &url]);
    assert!(
        there["embeddings"].as_u64() > Some(200) && there["kept"].as_u64() > Some(200),
        "{there}"
    );
    assert_eq!(everything(with_vectors(on(&url, &project))), expected);
    assert_eq!(
        json(on(&url, &project), &["store", "copy", "embedded", &url])["error"]["code"],
        "not-empty"
    );
    assert_eq!(
        json(on(&url, &project), &["store", "copy", "embedded", &url, "--overwrite"]),
        there
    );

    let restored = TestProject::at(&project.root);
    let back = json(
        with_no_checkout(&url, &nowhere),
        &["store", "copy", &url, &restored.beside("index").to_string_lossy()],
    );
    assert_eq!(
        [&back["records"], &back["embeddings"], &back["kept"]],
        [&there["records"], &there["embeddings"], &there["kept"]]
    );
    assert_eq!(everything(with_vectors(restored.command())), expected);
    assert_eq!(
        json(restored.command(), &["changes"])["results"][0]["text"],
        "crypt/Guardian renamed from Golem"
    );
    assert_eq!(json(restored.command(), &["index"])["read"], 0);
}

#[test]
fn a_backup_is_an_index_folder_and_is_not_overwritten_unasked() {
    let project = TestProject::new(&[("a.py", "def draw(): pass")]);
    let backup = TestProject::at(&project.root);
    let folder = backup.beside("index").to_string_lossy().into_owned();
    let copy = |from: &str, to: &str| json(project.command(), &["store", "copy", from, to]);
    assert_eq!(copy("embedded", &folder)["error"]["code"], "no-index");
    project.index();
    assert_eq!(copy("embedded", &folder)["files"], 1);
    assert_eq!(copy("embedded", &folder)["error"]["code"], "not-empty");
    assert_eq!(copy(&folder, &folder)["error"]["code"], "bad-argument");
    assert_eq!(json(backup.command(), &["--no-sync", "show", "draw"])["total"], 1);
}
