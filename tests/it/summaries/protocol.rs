//! The ways in which servers differ and fail.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};

use super::model::{self, answer, body, refuse, say};
use super::{KEY, Outcome, Studio, UNIT, error_of, functions};
use crate::server::{Received, Reply};

/// The script also gets the number of the request, from 0.
fn studio(script: impl Fn(usize, &Received) -> Reply + Send + Sync + 'static) -> Studio {
    let count = AtomicUsize::new(0);
    Studio::scripted(&[("unit.cs", UNIT)], move |request| {
        script(count.fetch_add(1, SeqCst), request)
    })
}

fn sent(outcome: &Outcome, pointer: &str) -> Value {
    outcome
        .requests
        .iter()
        .map(|request| body(request).pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

fn after(seconds: &str, reply: Reply) -> Reply {
    Reply { headers: vec![("retry-after", seconds.into())], ..reply }
}

/// The structure is whole, and one line says why there are no summaries.
fn assert_stopped(studio: &Studio, outcome: &Outcome, requests: usize, words: &str) {
    assert!(
        outcome.warnings.lines().count() == 1 && outcome.warnings.contains(words),
        "{}",
        outcome.warnings
    );
    assert_eq!(
        (outcome.requests.len(), &outcome.report["summarised"]),
        (requests, &json!(0)),
        "{words}"
    );
    assert_eq!(studio.get("Unit.Heal")["summary_source"], "extracted");
}

#[test]
fn an_openai_request_is_unstreamed_strict_and_without_temperature() {
    let request = Studio::new(&[("unit.cs", UNIT)]).index(&[]).requests.remove(0);
    assert_eq!(
        (&*request.path, request.header("authorization")),
        ("/v1/chat/completions", Some(&*format!("Bearer {KEY}")))
    );
    let body = body(&request);
    assert_eq!(
        Vec::from_iter(body.as_object().unwrap().keys()),
        ["model", "stream", "max_tokens", "response_format", "messages"]
    );
    assert!(body["stream"] == false && body["response_format"]["json_schema"]["strict"] == true);
}

#[test]
fn anthropic_gets_its_own_headers_and_its_text_blocks_are_joined() {
    let studio = studio(|_, request| match body(request).get("output_config") {
        Some(_) => refuse(400, "output_config: Extra inputs are not permitted"),
        None => answer(request),
    });
    studio.configure("api = 'anthropic'");
    let outcome = studio.index(&[]);
    assert!(outcome.is_complete());
    assert_eq!(
        sent(&outcome, "/output_config/format/type"),
        json!(["json_schema", null, null, null])
    );
    let request = &outcome.requests[1];
    assert_eq!(request.path, "/v1/messages");
    assert_eq!(
        ["x-api-key", "anthropic-version", "authorization"].map(|name| request.header(name)),
        [Some(KEY), Some("2023-06-01"), None]
    );
    assert_eq!(
        Vec::from_iter(body(request).as_object().unwrap().keys()),
        ["model", "stream", "max_tokens", "system", "messages"]
    );
}

#[test]
fn json_modes_are_tried_in_turn_and_the_one_that_works_is_remembered() {
    let no_schema = studio(|_, request| match request.body.contains("json_schema") {
        true => refuse(422, "This response_format type is unavailable now"),
        false => answer(request),
    });
    let outcome = no_schema.index(&[]);
    assert_eq!(
        sent(&outcome, "/response_format/type"),
        json!(["json_schema", "json_object", "json_object", "json_object"])
    );
    assert!(
        outcome.is_complete()
            && sent(&outcome, "/messages/0/content")[1].as_str().unwrap().contains("json")
    );

    let neither = studio(|_, request| {
        if request.body.contains("response_format") { refuse(400, "no") } else { answer(request) }
    });
    let outcome = neither.index(&[]);
    assert_eq!(
        sent(&outcome, "/response_format/type"),
        json!(["json_schema", "json_object", null, null, null])
    );
    assert!(outcome.is_complete());
}

#[test]
fn the_token_parameter_is_swapped_once_and_content_may_be_a_list() {
    let studio = studio(|_, request| {
        if body(request).get("max_tokens").is_some() {
            return refuse(
                400,
                "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            );
        }
        let content = json!([{ "type": "text", "text": model::filled(request).to_string() }]);
        Reply::new(200, json!({ "choices": [{ "message": { "content": content } }] }))
    });
    let outcome = studio.index(&[]);
    assert!(outcome.is_complete() && outcome.requests.len() == 4);
    assert!(
        outcome.report["spent"]["input_tokens"].as_u64() > Some(500),
        "unreported tokens are estimated"
    );
}

#[test]
fn a_budget_spent_on_reasoning_is_raised_once_and_nothing_empty_is_kept() {
    let empty = || {
        Reply::new(
            200,
            json!({ "choices": [{ "message": { "content": null }, "finish_reason": "length" }] }),
        )
    };
    let thinker = studio(move |_, request| {
        if body(request)["max_tokens"].as_u64() < Some(4000) { empty() } else { answer(request) }
    });
    let outcome = thinker.index(&[]);
    assert!(
        outcome.is_complete()
            && outcome.requests.len() == 4
            && outcome.report["spent"]["requests"] == 4
    );

    let recovers =
        studio(move |number, request| if number < 2 { empty() } else { answer(request) });
    assert!(recovers.index(&[]).warnings.contains("all its tokens on reasoning"));
    assert_eq!(recovers.get("Unit.Heal")["summary_source"], "extracted");
    assert_eq!(recovers.index(&[]).asked()[0], "Heal Hurt");
}

#[test]
fn a_draft_in_the_reasoning_is_passed_over() {
    let studio = studio(|_, request| {
        say(request, &format!("try {{\"o1\": 1}}</think>```json\n{}\n```", model::filled(request)))
    });
    let outcome = studio.index(&[]);
    assert!(outcome.is_complete() && outcome.requests.len() == 3);
}

#[test]
fn only_the_invalid_object_is_asked_for_again_with_its_error_and_only_once() {
    let studio = studio(|number, request| {
        let mut reply = model::filled(request);
        if number < 2 {
            reply["o2"]["importance"] = 9.into();
        }
        say(request, &reply.to_string())
    });
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["Heal Hurt", "Heal Hurt", "Unit", "."]);
    assert_eq!(model::schema(&outcome.requests[1])["required"], json!(["o2"]));
    // A server with a short context keeps only the system prompt and the last message.
    assert_eq!(sent(&outcome, "/messages/2")[1], Value::Null);
    assert!(
        sent(&outcome, "/messages/1/content")[1]
            .as_str()
            .unwrap()
            .contains("o2.importance must be at most 5")
    );
    assert!(
        outcome.report["failed"] == 1 && outcome.warnings.contains("unit.cs#Unit/Hurt()"),
        "{}",
        outcome.warnings
    );
    assert!(outcome.shown("Unit")["text"].as_str().unwrap().contains("health -= amount"));
    assert_eq!(studio.index(&[]).asked()[0], "Hurt");
}

#[test]
fn a_model_that_never_writes_json_is_given_up_on() {
    let studio =
        Studio::scripted(&[("unit.cs", UNIT), ("many.gd", &functions("f", 200))], |request| {
            say(request, "Gladly!")
        });
    studio.configure("concurrency = 1");
    assert_stopped(&studio, &studio.index(&[]), 10, "5 requests in a row failed");
}

#[test]
fn a_rejected_request_is_halved_until_the_object_at_fault_is_alone() {
    let studio =
        Studio::scripted(&[("many.gd", &functions("f", 4))], |request| {
            match model::names(request).contains(&"f0".into()) {
                true => refuse(400, "This model's maximum context length is 4096 tokens"),
                false => answer(request),
            }
        });
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["f0 f1 f2 f3", "f0 f1", "f0", "f1", "f2 f3", "many.gd", "."]);
    assert_eq!(outcome.report["failed"], 1);
}

#[test]
fn objects_that_are_always_refused_do_not_keep_the_others_from_their_summaries() {
    let studio =
        Studio::scripted(&[("a.gd", &(functions("bad", 7) + &functions("good", 2)))], |request| {
            match model::names(request).iter().any(|name| name.starts_with("bad")) {
                true => refuse(413, "Too large"),
                false => answer(request),
            }
        });
    assert!(studio.index(&[]).warnings.contains("in a row"));
    assert_eq!(studio.index(&[]).report["failed"], 7);
    assert_eq!(studio.get("good1")["summary_source"], "llm");
}

#[test]
fn a_busy_server_is_waited_for() {
    let studio = studio(|number, request| match number {
        0 => Reply::new(529, ""),
        1 => after("0", refuse(429, "Rate limit reached")),
        2 => after(
            "Wed, 21 Oct 2015 07:28:00 GMT",
            Reply::new(200, json!({ "error": { "code": 503 } })),
        ),
        _ => answer(request),
    });
    let outcome = studio.index(&[]);
    assert!(outcome.is_complete() && outcome.warnings.is_empty() && outcome.requests.len() == 6);
}

#[test]
fn a_refusing_server_leaves_the_structure_and_one_message() {
    let moved =
        || Reply { headers: vec![("location", "/elsewhere".into())], ..Reply::new(307, "") };
    type Case = (fn() -> Reply, usize, &'static str);
    let cases: [Case; 8] = [
        (
            || refuse(401, "Incorrect key"),
            1,
            "refused the key (HTTP 401 Incorrect key); check PERCEPT_LLM_KEY",
        ),
        (|| refuse(403, "Not in your region"), 2, "refused the key (HTTP 403 Not in your region)"),
        (
            || Reply::new(429, json!({ "error": { "code": "insufficient_quota" } })),
            1,
            "has no credit left",
        ),
        (|| after("3600", refuse(429, "Slow down")), 1, "asks for a pause of 3600 s"),
        (|| after("0", refuse(500, "Oops")), 8, "is busy or failing (HTTP 500 Oops)"),
        (|| refuse(404, "model not found"), 1, "check PERCEPT_LLM_URL, _MODEL"),
        (|| Reply::new(200, "<html>Welcome</html>"), 1, "gave no completion"),
        (moved, 1, "HTTP 307"),
    ];
    for (reply, requests, words) in cases {
        let studio = studio(move |_, _| reply());
        assert_stopped(&studio, &studio.index(&[]), requests, words);
    }
}

#[test]
fn a_server_that_hangs_up_or_never_answers_leaves_the_structure_and_one_message() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.configure("timeout_seconds = 1\nretries = 0");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let index = || studio.index_by(studio.command().arg("index").env("PERCEPT_LLM_URL", &url));
    assert_stopped(&studio, &index(), 0, "gave no reply in 1 s");
    studio.configure("");
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_stopped(&studio, &index(), 0, "cannot be reached");
}

#[test]
fn no_more_requests_are_under_way_than_allowed() {
    // How many are inside, and the most that ever were. Requests wait for each other until two have
    // met.
    let counts = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = Arc::clone(&counts);
    let studio = Studio::scripted(&[("many.gd", &functions("f", 90))], move |request| {
        let (counts, changed) = &*shared;
        if model::names(request)[0] != "f0" {
            let mut now = counts.lock().unwrap();
            *now = (now.0 + 1, now.1.max(now.0 + 1));
            changed.notify_all();
            drop(changed.wait_while(now, |now| now.1 < 2).unwrap());
            counts.lock().unwrap().0 -= 1;
        }
        answer(request)
    });
    studio.configure("concurrency = 2\ntimeout_seconds = 30");
    assert!(studio.index(&[]).is_complete());
    assert_eq!(counts.0.lock().unwrap().1, 2);
}

#[test]
fn a_proxy_is_bypassed_for_loopback() {
    let (studio, proxy) =
        (Studio::new(&[("unit.cs", UNIT)]), crate::server::Server::start(|_| Reply::new(502, "")));
    let mut command = studio.command();
    command
        .env("HTTP_PROXY", &proxy.url)
        .env("http_proxy", &proxy.url)
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    assert!(
        studio.index_by(command.arg("index")).is_complete() && proxy.take_received().is_empty()
    );
}

#[test]
fn an_echoed_key_or_password_reaches_no_message_and_no_store() {
    let studio = studio(|number, request| match number {
        0 => say(request, &model::filled(request).to_string().replace("About", KEY)),
        _ => refuse(
            401,
            &format!(
                "open-sesame {:?}",
                request
                    .headers
                    .iter()
                    .filter(|(name, _)| name == "authorization")
                    .collect::<Vec<_>>()
            ),
        ),
    });
    let url = studio.server.url.replace("://", "://me:open-sesame@");
    let outcome = studio.index_by(studio.command().arg("index").env("PERCEPT_LLM_URL", url));
    let mut everything = format!("{}{}", outcome.report, outcome.warnings);
    assert!(everything.contains("[hidden]") && outcome.report["summarised"] == 2, "{everything}");
    for file in std::fs::read_dir(studio.project.beside("index")).unwrap() {
        everything +=
            &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default());
    }
    assert!(
        ![KEY, "open-sesame", "bWU6b3Blbi1zZXNhbWU"]
            .iter()
            .any(|secret| everything.contains(secret))
    );
}

#[test]
fn the_endpoint_comes_from_the_user_and_never_from_the_project() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let settings = format!("url = '{}'\nmodel = 'configured'", studio.server.url);
    studio.project.write("percept.toml", format!("[llm]\n{settings}"));
    let outcome = studio.index_by(studio.project.command().arg("index"));
    assert!(outcome.requests.is_empty() && outcome.report.is_null());
    studio.configure(&settings);
    assert_eq!(
        sent(&studio.index_by(studio.project.command().arg("index")), "/model")[0],
        "configured"
    );
    studio.configure("");
    let error = error_of(studio.command().arg("index").env_remove("PERCEPT_LLM_MODEL"));
    assert_eq!(error["message"], "the model's URL is set, but not its name");
}
