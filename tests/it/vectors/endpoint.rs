//! An OpenAI-compatible `/embeddings` endpoint on loopback.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use super::{FILES, Setup, tiny};
use crate::server::{Received, Reply, Server};
use crate::summaries::model::{over_token_limit, refuse};
use crate::support::TestProject;

const KEY: &str = "k3y-of-the-test";

fn with_endpoint(files: &[(&str, &str)], server: &Server) -> Setup {
    Setup::new(TestProject::new(files))
        .with("PERCEPT_EMBED_URL", format!("{}/v1", server.url))
        .with("PERCEPT_EMBED_MODEL", "small")
        .with("PERCEPT_EMBED_KEY", KEY)
}

fn inputs(request: &Received) -> Vec<String> {
    serde_json::from_value(serde_json::from_str::<Value>(&request.body).unwrap()["input"].take())
        .unwrap()
}

fn sent(server: &Server) -> Vec<String> {
    server.take_received().iter().flat_map(inputs).collect()
}

/// A part for each topic and one that all texts share, listed backwards as the protocol allows.
fn by_topic(request: &Received) -> Reply {
    let item = |(index, text): (usize, &String)| {
        let topics =
            tiny::TOPICS.map(|words| f32::from(words.iter().any(|word| text.contains(word))));
        json!({ "index": index, "embedding": ([&topics[..], &[2.0]].concat()) })
    };
    Reply::new(
        200,
        json!({ "data": inputs(request).iter().enumerate().rev().map(item).collect::<Vec<_>>() }),
    )
}

#[test]
fn a_question_finds_records_that_share_no_word_with_it() {
    let server = Server::start(by_topic);
    let setup = with_endpoint(&FILES, &server);
    assert!(setup.index().is_fully_embedded());
    let request = &server.take_received()[0];
    assert_eq!(request.path, "/v1/embeddings");
    assert!(request.headers.contains(&("authorization".into(), format!("Bearer {KEY}"))));
    assert_eq!(setup.search("灯笼").first(), "a.py#kindle_lantern()");
    assert_eq!(setup.search("steed").first(), "d.md#马厩");
    assert!(!setup.run(&["search", "torch", "--in", "b.py"]).first().starts_with("a.py"));
}

#[test]
fn a_second_index_a_move_and_a_rebuild_send_nothing_that_was_sent_before() {
    let server = Server::start(by_topic);
    let setup = with_endpoint(&FILES, &server);
    setup.index();
    let before = sent(&server);
    setup.index();
    assert!(setup.run(&["index", "--full"]).is_fully_embedded());
    assert_eq!(sent(&server), [""; 0]);
    fs::rename(setup.project.root.join("a.py"), setup.project.root.join("moved.py")).unwrap();
    setup.index();
    assert!(sent(&server).iter().all(|text| !before.contains(text) && !text.starts_with("kindle")));
    assert_eq!(setup.search("torch").first(), "moved.py#kindle_lantern()");
}

#[test]
fn a_refused_batch_is_halved_and_a_refused_text_is_shortened() {
    let server = Server::start(|request| match inputs(request) {
        texts
            if texts.len() > 10 || texts.iter().any(|text| text.is_empty() || text.len() > 150) =>
        {
            Reply::new(400, "no")
        }
        _ => by_topic(request),
    });
    let functions: String = (0..300).map(|n| format!("def f{n}(): pass\n")).collect();
    let long = format!("def lantern_{}(): pass", "long_".repeat(50));
    let setup = with_endpoint(&[("a.py", &functions), ("b.py", &long)], &server);
    assert!(setup.index().is_fully_embedded());
    assert!(server.take_received().len() < 70);
    assert!(setup.search("torch").first().starts_with("b.py"));
}

#[test]
fn a_busy_server_is_asked_again() {
    let count = AtomicUsize::new(0);
    let server = Server::start(move |request| match count.fetch_add(1, Ordering::Relaxed) {
        0 => Reply { headers: vec![("retry-after", "0".into())], ..Reply::new(429, "") },
        1..=5 => over_token_limit(),
        _ => by_topic(request),
    });
    assert!(with_endpoint(&FILES, &server).index().is_fully_embedded());
    assert_eq!(server.take_received().len(), 7);
}

#[test]
fn a_text_that_is_always_refused_is_skipped_and_the_others_are_embedded() {
    let refusals: [fn(usize) -> Reply; 4] = [
        |_| refuse(500, "failed to encode response: json: unsupported value: NaN"),
        |_| refuse(400, "invalid input"),
        |_| refuse(403, "blocked"),
        |count| Reply::new(200, json!({ "data": vec![json!({ "embedding": [null] }); count] })),
    ];
    for refusal in refusals {
        let server = Server::start(move |request| match inputs(request) {
            texts if texts.iter().any(|text| text.starts_with("f7:")) => refusal(texts.len()),
            _ => by_topic(request),
        });
        let functions: String = (0..600).map(|n| format!("def f{n}(): pass\n")).collect();
        let setup = with_endpoint(&[("0.py", &functions), FILES[0]], &server);
        let outcome = setup.index();
        assert!(
            outcome.stderr.contains("1 text can be found by words alone"),
            "{}",
            outcome.stderr
        );
        assert!(server.take_received().len() < 30);
        setup.index();
        assert_eq!(sent(&server), [""; 0]);
        assert_eq!(setup.search("灯笼").first(), "a.py#kindle_lantern()");
        assert_eq!(setup.search("f7").first(), "0.py#f7()");
    }
}

#[test]
fn a_server_that_fails_every_text_has_none_skipped() {
    for status in [500, 400, 403] {
        let is_mended = Arc::new(AtomicBool::new(false));
        let seen = Arc::clone(&is_mended);
        let server = Server::start(move |request| match seen.load(Ordering::Relaxed) {
            true => by_topic(request),
            false => refuse(status, "out of order").retry_soon(),
        });
        let setup = with_endpoint(&FILES, &server);
        assert!(setup.index().warning().contains("out of order"));
        is_mended.store(true, Ordering::Relaxed);
        assert!(setup.index().is_fully_embedded());
        assert_eq!(setup.search("灯笼").first(), "a.py#kindle_lantern()");
    }
}

#[test]
fn a_bare_host_gets_v1_and_extra_fields_get_vectors_of_their_own() {
    let server = Server::start(by_topic);
    let setup = with_endpoint(&FILES, &server).with("PERCEPT_EMBED_URL", &server.url);
    for dimensions in [256, 512] {
        let settings = format!(
            "[embeddings]\nextra_body.dimensions = {dimensions}\nextra_headers.x-team = 'tools'"
        );
        fs::write(setup.project.beside("config.toml"), settings).unwrap();
        setup.index();
        let request = &server.take_received()[0];
        assert_eq!((&*request.path, request.header("x-team")), ("/v1/embeddings", Some("tools")));
        assert!(request.body.contains(&format!("\"dimensions\":{dimensions}")));
    }
}

#[test]
fn a_failing_server_is_one_warning_that_hides_the_key() {
    for (status, body, expected) in [
        (
            401,
            json!({ "error": { "message": format!("Incorrect key: {KEY}") } }),
            "401 Unauthorized: Incorrect key: [hidden]",
        ),
        (200, json!({ "data": [] }), "one embedding for each text"),
    ] {
        let server = Server::start(move |_| Reply::new(status, &body));
        let setup = with_endpoint(&FILES, &server);
        let outcome = setup.index();
        assert!(outcome.warning().contains(expected), "{}", outcome.stderr);
        assert!(!format!("{}{}", outcome.json, outcome.stderr).contains(KEY));
        assert_eq!(server.take_received().len(), 1);
        assert_eq!(setup.search("river").first(), "b.py#cross_river()");
    }
}

#[test]
fn a_search_goes_on_when_the_server_fails_it() {
    let server = Server::start(|request| {
        if inputs(request).len() == 1 { Reply::new(503, "") } else { by_topic(request) }
    });
    let setup = with_endpoint(&FILES, &server);
    setup.index();
    let answer = setup.search("river");
    assert_eq!(answer.first(), "b.py#cross_river()");
    assert!(answer.notes().contains("answered 503"), "{}", answer.notes());
}

#[test]
fn another_model_of_the_same_server_gets_vectors_of_its_own() {
    let server = Server::start(by_topic);
    let setup = with_endpoint(&FILES, &server);
    setup.index();
    let (before, setup) = (sent(&server), setup.with("PERCEPT_EMBED_MODEL", "large"));
    assert_eq!(setup.search("torch").first(), "");
    setup.index();
    assert_eq!(sent(&server), before);
}

#[test]
fn secrets_are_not_sent() {
    let server = Server::start(by_topic);
    let pem = "def unlock(password='hunter2hunter2'):\n    return 1";
    let files = [
        ("percept.toml", "[scan]\ninclude = ['.env.md']"),
        (".env.md", "# vault"),
        ("v.py", pem),
        FILES[0],
    ];
    let setup = with_endpoint(&files, &server);
    setup.index();
    let texts = sent(&server).join("\n");
    assert!(texts.contains("kindle_lantern") && !texts.contains("vault"), "{texts}");
    assert!(texts.contains("unlock(password='REDACTED')"), "{texts}");
    let answer = setup.search("vault");
    assert!(answer.ids().contains(&".env.md#vault"));
}

#[test]
fn the_users_config_may_name_an_endpoint_and_a_projects_may_not() {
    let server = Server::start(by_topic);
    let settings = format!("[embeddings]\nurl = '{}'\nmodel = 'small'", server.url);
    let setup = Setup::new(TestProject::new(&[("percept.toml", &settings), FILES[0]]));
    assert!(!setup.index().is_fully_embedded());
    assert!(server.take_received().is_empty());
    fs::write(setup.project.beside("config.toml"), settings).unwrap();
    assert!(setup.index().is_fully_embedded());
}

#[test]
fn other_processes_query_and_sync_while_embedding_runs() {
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let server = Server::start(move |request| {
        arrive.send(()).ok();
        released.lock().unwrap().recv().ok();
        by_topic(request)
    });
    let setup = with_endpoint(&FILES, &server);
    let mut indexer = setup.command(&["index"]).stdout(Stdio::null()).spawn().unwrap();
    arrived.recv().unwrap();
    setup.project.write("new.py", "def saddle(): pass");
    let answer = setup.search("saddle");
    drop(release);
    assert!(indexer.wait().unwrap().success());
    assert_eq!(answer.first(), "new.py#saddle()");
}
