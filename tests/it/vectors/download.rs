//! Fetching the model, from a hub on loopback.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::{FILES, Setup, tiny};
use crate::server::{Received, Reply, Server};
use crate::support::TestProject;

const DEFAULT_FOLDER: &str =
    "cache/models/sentence-transformers--paraphrase-multilingual-MiniLM-L12-v2";

fn with_hub(hub: &Server) -> Setup {
    Setup::new(TestProject::new(&FILES))
        .with("HF_HUB_OFFLINE", "0")
        .with("HF_ENDPOINT", format!("{}/mirror/", hub.url))
}

fn tiny_file(request: &Received) -> Reply {
    let file = tiny::files(tiny::TOPICS).into_iter().find(|(name, _)| request.path.ends_with(name));
    Reply { body: file.unwrap().1, ..Reply::new(200, "") }
}

#[test]
fn the_first_index_downloads_the_model_and_nothing_else_does() {
    let hub = Server::start(tiny_file);
    let setup = with_hub(&hub).with("PERCEPT_EMBED_MODEL", "studio/tiny");
    for arguments in
        [&["search", "torch"][..], &["status"], &["index", "--no-embed"], &["index", "--dry-run"]]
    {
        setup.run(arguments);
    }
    assert!(hub.take_received().is_empty());

    assert!(setup.index().is_fully_embedded());
    assert_eq!(hub.take_received()[0].path, "/mirror/studio/tiny/resolve/main/config.json");
    assert_eq!(setup.search("torch").first(), "a.py#kindle_lantern()");
    assert_eq!(setup.run(&["index", "--full"]).stderr, "");
    assert!(hub.take_received().is_empty());
}

#[test]
fn the_download_is_announced_and_a_file_with_another_hash_is_not_kept() {
    let setup = with_hub(&Server::start(tiny_file));
    let outcome = setup.index();
    let notice = outcome.stderr.lines().next().unwrap();
    assert!(notice.contains("(480 MB)") && notice.contains("HF_ENDPOINT"), "{notice}");
    assert!(
        outcome.warning().contains("config.json: it is not the expected file"),
        "{}",
        outcome.stderr
    );
    assert!(!setup.project.beside(DEFAULT_FOLDER).exists());
    assert_eq!(setup.search("river").first(), "b.py#cross_river()");
}

#[test]
fn a_part_from_an_earlier_try_is_carried_on() {
    let hub = Server::start(|_| Reply::new(503, "").retry_soon());
    let setup = with_hub(&hub);
    let draft = setup.project.beside(&format!("{DEFAULT_FOLDER}.partial"));
    fs::create_dir_all(&draft).unwrap();
    fs::write(draft.join("config.json"), "{\n").unwrap();
    assert!(setup.index().warning().contains("503"));
    assert!(hub.take_received()[0].headers.contains(&("range".into(), "bytes=2-".into())));
    assert_eq!(fs::read(draft.join("config.json")).unwrap(), b"{\n");
}

#[test]
fn a_failed_download_leaves_no_model_and_the_next_index_tries_again() {
    for (status, expected) in [(404, "the server answered 404"), (200, "is no safetensors file")] {
        let is_mended = Arc::new(AtomicBool::new(false));
        let seen = Arc::clone(&is_mended);
        let hub = Server::start(move |request| match request.path.ends_with("safetensors") {
            true if !seen.load(Ordering::Relaxed) => Reply::new(status, "<html>Sign in</html>"),
            _ => tiny_file(request),
        });
        let setup = with_hub(&hub).with("PERCEPT_EMBED_MODEL", "studio/tiny");
        let outcome = setup.index();
        assert!(
            outcome.warning().contains(expected) && outcome.warning().contains("HF_ENDPOINT"),
            "{}",
            outcome.stderr
        );
        assert!(!setup.project.beside("cache/models/studio--tiny").exists());
        is_mended.store(true, Ordering::Relaxed);
        assert!(setup.index().is_fully_embedded());
    }
}

#[test]
fn nothing_is_asked_for_when_offline_or_for_a_name_that_is_a_path() {
    let hub = Server::start(tiny_file);
    assert!(
        with_hub(&hub)
            .with("HF_HUB_OFFLINE", "1")
            .index()
            .warning()
            .contains("HF_HUB_OFFLINE is set")
    );
    assert!(
        with_hub(&hub)
            .with("PERCEPT_EMBED_MODEL", "../model")
            .index()
            .warning()
            .contains("`owner/name`")
    );
    assert!(hub.take_received().is_empty());
}

#[test]
fn the_default_model_is_fetched_by_its_commit() {
    let hub = Server::start(tiny_file);
    with_hub(&hub).index();
    assert!(
        hub.take_received()[0]
            .path
            .ends_with("/resolve/e8f8c211226b894fcb81acc59f3b34ba3efd5f42/config.json")
    );
}

#[test]
fn a_busy_hub_is_waited_for_and_all_files_come_from_one_commit() {
    let count = AtomicUsize::new(0);
    let hub = Server::start(move |request| match count.fetch_add(1, Ordering::Relaxed) {
        0 => Reply::new(429, "").retry_soon(),
        1 => Reply::new(502, "").retry_soon(),
        _ => Reply { headers: vec![("x-repo-commit", "a".repeat(40))], ..tiny_file(request) },
    });
    assert!(with_hub(&hub).with("PERCEPT_EMBED_MODEL", "studio/tiny").index().is_fully_embedded());
    let revisions: Vec<String> = hub
        .take_received()
        .iter()
        .map(|request| request.path.rsplit('/').nth(1).unwrap()[..4].into())
        .collect();
    assert_eq!(revisions, ["main", "main", "main", "aaaa", "aaaa"]);
}

#[test]
fn the_token_goes_to_the_hub_and_not_where_it_redirects() {
    let moved = |place: String| Reply { headers: vec![("location", place)], ..Reply::new(302, "") };
    let cdn = Server::start(move |request| match request.path.starts_with("/edge") {
        true => tiny_file(request),
        false => moved(format!("/edge{}", request.path)),
    });
    let cdn_url = cdn.url.clone();
    let hub = Server::start(move |request| moved(format!("{cdn_url}{}", request.path)));
    let setup =
        with_hub(&hub).with("PERCEPT_EMBED_MODEL", "studio/tiny").with("HF_TOKEN", "hf_made_up");
    assert!(setup.index().is_fully_embedded());
    assert!(
        hub.take_received()
            .iter()
            .all(|request| request.header("authorization") == Some("Bearer hf_made_up"))
    );
    assert!(cdn.take_received().iter().all(|request| request.header("authorization").is_none()));
}
