//! What particular services need, and how they refuse.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::model::{self, answer, body, refuse};
use super::{KEY, Studio, UNIT, error_of, functions};
use crate::server::{Received, Reply, Server};

fn ending(message: Value, finish_reason: &str) -> Reply {
    Reply::new(200, json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] }))
}

/// Of nine functions, the seven named `bad…` get `reply` whenever one of them is in a request.
fn assert_only_the_bad_fail(settings: &str, reply: fn() -> Reply, words: &str) {
    let studio = Studio::scripted(
        &[("a.gd", &(functions("bad", 7) + &functions("good", 2)))],
        move |request| {
            if model::names(request).iter().any(|name| name.starts_with("bad")) {
                reply()
            } else {
                answer(request)
            }
        },
    );
    studio.configure(settings);
    let outcome = studio.index(&[]);
    assert!(
        outcome.report["failed"] == 7 && outcome.warnings.contains(words),
        "{}",
        outcome.warnings
    );
    assert_eq!(studio.get("good1")["summary_source"], "llm", "{words}");
    assert_eq!(studio.get("a.gd")["summary_source"], "llm", "{words}");
}

#[test]
fn text_that_a_filter_or_the_model_refuses_costs_only_its_own_summary() {
    let flagged = || {
        let metadata = json!({ "reasons": ["violence"], "flagged_input": "Insufficient credit!" });
        Reply::new(
            403,
            json!({ "error": { "code": 403, "message": "m requires moderation", "metadata": metadata } }),
        )
    };
    assert_only_the_bad_fail("", flagged, "requires moderation");
    assert_only_the_bad_fail(
        "",
        || Reply::new(403, "<html>You have been blocked</html>"),
        "been blocked",
    );
    assert_only_the_bad_fail(
        "",
        || ending(json!({ "content": null, "refusal": "I cannot" }), "stop"),
        "I cannot",
    );
    assert_only_the_bad_fail(
        "",
        || ending(json!({ "content": "{\"o1\"" }), "content_filter"),
        "content_filter",
    );
    assert_only_the_bad_fail(
        "",
        || Reply::new(200, r#"{"choices":[{"finish_reason":"content_filter: X"}]}"#),
        ": X",
    );
    let anthropic = || Reply::new(200, json!({ "content": [], "stop_reason": "refusal" }));
    assert_only_the_bad_fail("api = 'anthropic'", anthropic, "(refusal)");
}

#[test]
fn an_object_that_crashes_the_server_or_fills_its_context_costs_only_its_own_summary() {
    let crash = || refuse(500, "the runner has stopped").retry_soon();
    let full = || ending(json!({ "content": "{\"o1\"" }), "model_context_window_exceeded");
    for (reply, words) in
        [(crash as fn() -> Reply, "the runner has stopped"), (full, "context is full")]
    {
        let studio = Studio::scripted(&[("a.gd", &functions("f", 4))], move |request| {
            if model::names(request).contains(&"f0".into()) { reply() } else { answer(request) }
        });
        let outcome = studio.index(&[]);
        assert!(
            outcome.report["failed"] == 1 && outcome.warnings.contains(words),
            "{}",
            outcome.warnings
        );
        assert_eq!(studio.get("f1")["summary_source"], "llm");
    }
}

#[test]
fn a_per_minute_quota_and_an_interrupted_reply_are_waited_out() {
    let count = AtomicUsize::new(0);
    let studio =
        Studio::scripted(&[("unit.cs", UNIT)], move |request| match count.fetch_add(1, SeqCst) {
            0 => ending(json!({ "content": "{" }), "insufficient_system_resource"),
            1..=5 => model::over_token_limit(),
            _ => answer(request),
        });
    let outcome = studio.index(&[]);
    assert!(outcome.is_complete() && outcome.warnings.is_empty(), "{}", outcome.warnings);
}

#[test]
fn a_draft_in_reasoning_that_was_cut_off_is_not_kept() {
    let studio = Studio::scripted(&[("unit.cs", UNIT)], |request| {
        let draft = model::filled(request).to_string().replace("About", "Draft");
        match body(request)["max_tokens"].as_u64() < Some(4000) {
            true => ending(json!({ "content": format!("Perhaps {draft}, but wait") }), "length"),
            false => {
                model::say(request, &format!("Perhaps {draft}.</think>{}", model::filled(request)))
            }
        }
    });
    assert!(studio.index(&[]).is_complete());
    assert!(studio.get("Unit.Heal")["summary"].as_str().unwrap().starts_with("About Heal"));
}

#[test]
fn a_summary_of_a_prompt_that_the_server_cut_is_not_kept() {
    let lines =
        |line: &str| format!("func long():\n{}", format!("\tprint(\"{line}\")\n").repeat(400));
    let index = |line: &str, tokens: fn(&Received) -> usize| {
        let studio = Studio::scripted(&[("a.gd", &lines(line))], move |request| {
            let choice = json!({ "message": { "content": model::filled(request).to_string() } });
            Reply::new(
                200,
                json!({ "choices": [choice], "usage": { "prompt_tokens": tokens(request) } }),
            )
        });
        (studio.index(&[]).warnings, studio.get("long")["summary_source"].clone())
    };
    let (warnings, source) = index("one more line", |_| 512);
    assert!(
        source == "extracted" && warnings.matches("read 512 tokens").count() == 1,
        "{warnings}"
    );
    // Cyrillic takes far fewer tokens than the estimate for the cap says.
    let russian = index("ещё одна строка диалога", |request| {
        body(request)["messages"].to_string().chars().count() / 4
    });
    assert_eq!(russian, (String::new(), "llm".into()));
}

#[test]
fn extra_fields_and_headers_go_to_the_configured_server_alone() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let extras = "extra_body.enable_thinking = false\nextra_headers.X-Team = 'tools'";
    let sent = |url: &str, model: &str| {
        studio.configure(&format!("url = '{url}'\n{extras}"));
        let request = studio
            .index_by(studio.command().arg("index").env("PERCEPT_LLM_MODEL", model))
            .requests
            .remove(0);
        (body(&request)["enable_thinking"].clone(), request.header("x-team").map(String::from))
    };
    assert_eq!(sent(&studio.server.url, "one"), (json!(false), Some("tools".into())));
    assert_eq!(sent(&Server::start(answer).url, "two"), (Value::Null, None));
    for (settings, words) in
        [("extra_body.stream = true", "`stream`"), ("extra_headers.'a b' = 'c'", "`a b`")]
    {
        studio.configure(settings);
        assert!(
            error_of(studio.command().arg("index"))["message"].as_str().unwrap().contains(words)
        );
    }
}

#[test]
fn an_azure_deployment_gets_a_key_as_api_key_and_an_entra_token_as_bearer() {
    for (key, expected) in
        [(KEY, [Some(KEY), None]), ("eyJ0.e30.c2ln", [None, Some("Bearer eyJ0.e30.c2ln")])]
    {
        let studio = Studio::new(&[("unit.cs", UNIT)]);
        let url = format!("{}/openai/deployments/small?api-version=2024-10-21", studio.server.url);
        let outcome = studio.index_by(
            studio.command().arg("index").env("PERCEPT_LLM_URL", url).env("PERCEPT_LLM_KEY", key),
        );
        assert_eq!(
            outcome.requests[0].path,
            "/openai/deployments/small/chat/completions?api-version=2024-10-21"
        );
        assert_eq!(
            ["api-key", "authorization"].map(|name| outcome.requests[0].header(name)),
            expected
        );
    }
}

#[test]
fn a_socks_proxy_is_used() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let (proxy, model) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), studio.server.url.replace("http://", ""));
    let mut command = studio.command();
    for name in ["HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"] {
        command.env_remove(name);
    }
    // With `socks5h` the proxy resolves the name, and this one takes every connection to the
    // scripted model.
    command.env("ALL_PROXY", format!("socks5h://{}", proxy.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut client in proxy.incoming().flatten() {
            let mut greeting = [0; 3];
            client.read_exact(&mut greeting).unwrap();
            client.write_all(&[5, 0]).unwrap();
            client.read_exact(&mut [0; 7 + "model.test".len()]).unwrap();
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            let mut server = TcpStream::connect(&model).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::io::copy(&mut server, &mut client).unwrap();
        }
    });
    assert!(
        studio
            .index_by(command.arg("index").env("PERCEPT_LLM_URL", "http://model.test"))
            .is_complete()
    );
}
