//! The HTTP server, on loopback.

use std::io::{BufRead, BufReader};

use expect_test::expect;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::Served;
use crate::support::{TestProject, eventually};

impl Served {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        Client::builder().no_proxy().build().unwrap().request(method, format!("{}{path}", self.url))
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn indexed(project: &TestProject) -> Served {
        let served = Served::start(&mut project.command());
        eventually("it answered", || served.get("/api/status").send().unwrap().status() == 200);
        served
    }
}

fn refusal(request: RequestBuilder) -> String {
    let response = request.send().unwrap();
    let (status, body) = (response.status().as_u16(), response.json::<Value>().unwrap());
    format!(
        "{status} {}: {}\n",
        body["error"]["code"].as_str().unwrap(),
        body["error"]["message"].as_str().unwrap()
    )
}

#[test]
fn routes_give_what_the_commands_print() {
    let project = TestProject::sample();
    let served = Served::indexed(&project);
    let printed = |arguments: &[&str]| project.command().args(arguments).output().unwrap().stdout;
    let posted =
        served.request(Method::POST, "/api/query").json(&json!({"dsl": "by_parent('Skill')"}));
    for (request, arguments) in [
        (
            served.get("/api/search?q=lower+health&kind=function&limit=3"),
            &["search", "lower health", "--kind=function", "--limit=3"][..],
        ),
        (served.get("/api/refs?handle=Cards%5B1004%5D"), &["refs", "Cards[1004]"]),
        (served.get("/api/check"), &["check"]),
        (served.get("/api/changes?since=2h"), &["changes", "--since=2h"]),
        (posted, &["query", "by_parent('Skill')"]),
    ] {
        let expected: Value =
            serde_json::from_slice(&printed(&[arguments, &["--json"]].concat())).unwrap();
        assert_eq!(request.send().unwrap().json::<Value>().unwrap(), expected);
    }
    assert_eq!(
        served.get("/api/show?handle=Card&format=text").send().unwrap().bytes().unwrap(),
        printed(&["show", "Card"])
    );
}

#[test]
fn wrong_requests_get_clear_refusals() {
    let project = TestProject::new(&[("a.py", "")]);
    let served = Served::indexed(&project);
    let query = |body: String| served.request(Method::POST, "/api/query").body(body);
    let requests = [
        served.get("/api/search"),
        served.get("/api/search?q=a&limit=-1"),
        served.get("/api/search?q=a&limit=999999"),
        served.get("/api/show?handle=nothing"),
        served.get("/api/query"),
        served.get("/a.py"),
        query("all()".into()),
        query(" ".repeat((1 << 20) + 1)),
        query(json!({"dsl": "all()\n".repeat(51)}).to_string()),
        served.get("/api/status").header("host", "rebound.example"),
        served.get("/api/status").header("origin", "http://other.example"),
        served.request(Method::POST, "/mcp").header("origin", "null"),
    ];
    expect![[r#"
        400 bad-argument: `q` is missing
        400 bad-argument: Failed to deserialize query string: limit: invalid digit found in string
        400 bad-argument: a page holds 25000 results at most; go on with `offset`
        404 no-match: nothing is named `nothing`
        405 no-route: this route takes another method
        404 no-route: there is no such route
        400 bad-argument: the body should be a JSON object of the route's arguments: expected value at line 1 column 1
        413 too-large: the request is over 1048576 bytes
        400 bad-query: a query has from 1 to 50 statements, and this has 51
        403 bad-host: the Host header does not name this machine
        403 bad-origin: pages of other sites may not ask
        403 bad-origin: pages of other sites may not ask
    "#]]
    .assert_eq(&requests.map(refusal).concat());
    assert_eq!(
        served.get("/api/status").header("origin", &served.url).send().unwrap().status(),
        200
    );
}

#[test]
fn a_route_checks_the_parameters_of_its_command() {
    let project = TestProject::new(&[("a.py", "")]);
    let served = Served::indexed(&project);
    let paths = [
        "/api/search?q=a&q=b",
        "/api/search?q=a&kind=class",
        "/api/check?strict=yes",
        "/api/status?path=a.py",
        "/api/levels?format=text",
    ];
    expect![[r#"
        400 bad-argument: `q` is given twice
        400 bad-argument: there is no kind `class`; did you mean `type`?
        400 bad-argument: `strict` is true or false, not "yes"
        400 bad-argument: there is no argument `path`
        400 bad-argument: this route gives JSON only
    "#]]
    .assert_eq(&paths.map(|path| refusal(served.get(path))).concat());
}

#[test]
fn only_an_indexed_image_is_handed_out_and_only_as_a_download() {
    let files = [
        (".gitignore", "ignored.png"),
        ("ignored.png", "\0"),
        ("a.md", "# A"),
        ("a.svg", "<svg/>"),
    ];
    let project = TestProject::new(&files);
    std::fs::write(project.beside("outside.png"), "\0").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(project.beside("outside.png"), project.root.join("link.png"))
        .unwrap();
    let served = Served::indexed(&project);
    for path in [
        "ignored.png",
        "a.md",
        "link.png",
        "../outside.png",
        &project.beside("outside.png").to_string_lossy(),
    ] {
        assert_eq!(served.get(&format!("/api/image?path={path}")).send().unwrap().status(), 404);
    }
    let response = served.get("/api/image?path=a.svg").send().unwrap();
    let headers = ["content-type", "content-disposition", "x-content-type-options"];
    assert_eq!(
        headers.map(|name| &response.headers()[name]),
        ["application/octet-stream", "attachment", "nosniff"]
    );
    assert_eq!(response.text().unwrap(), "<svg/>");
}

#[test]
fn only_what_is_indexed_is_served() {
    let project = TestProject::new(&[(".gitignore", "ignored.md"), ("ignored.md", "# Hush")]);
    std::fs::write(project.beside("outside.md"), "# Hush").unwrap();
    let served = Served::indexed(&project);
    for handle in ["ignored.md", "../outside.md", &project.beside("outside.md").to_string_lossy()] {
        let response = served.get(&format!("/api/show?handle={handle}")).send().unwrap();
        assert_eq!(response.status(), 404);
        assert!(!response.text().unwrap().contains("Hush"));
    }
}

#[test]
fn another_address_needs_a_token_and_a_token_is_asked_of_all() {
    let project = TestProject::new(&[]);
    expect![[r#"
        $ percept serve --listen 0.0.0.0:0
        2> error: other machines can reach 0.0.0.0:0, so it needs a token
        2> hint: set PERCEPT_TOKEN to a long random text, which clients send as `Authorization: Bearer …`
        [exit 2]
    "#]]
    .assert_eq(&project.run(&["serve", "--listen", "0.0.0.0:0"]));
    let served = Served::start(project.command().env("PERCEPT_TOKEN", "open-sesame"));
    for request in [
        served.get("/api/status"),
        served.get("/api/events").bearer_auth("open"),
        served.request(Method::POST, "/mcp"),
    ] {
        assert!(refusal(request).starts_with("401 bad-token"));
    }
    let from_afar =
        served.get("/api/openapi.json").header("host", "studio.example").bearer_auth("open-sesame");
    assert_eq!(from_afar.send().unwrap().status(), 200);
}

#[test]
fn a_save_arrives_as_an_event_and_again_for_a_client_that_missed_it() {
    let project = TestProject::new(&[("Cards.csv", "id,name,damage\n1,Jab,8\n2,Ice,3\n")]);
    let served = Served::indexed(&project);
    let listen = |request: RequestBuilder| {
        BufReader::new(request.send().unwrap()).lines().map_while(Result::ok)
    };
    let mut lines = listen(served.get("/api/events"));
    assert_eq!(lines.next().unwrap(), "event: status");
    project.replace("Cards.csv", "Jab,8", "Jab,11");
    assert!(lines.any(|line| line.contains("Cards[1].damage 8 → 11")));
    assert!(
        listen(served.get("/api/events").header("last-event-id", "1"))
            .any(|line| line.contains("8 → 11"))
    );
}

#[test]
fn every_route_that_is_described_is_there() {
    let project = TestProject::sample();
    let served = Served::indexed(&project);
    let description: Value = served.get("/api/openapi.json").send().unwrap().json().unwrap();
    let paths = description["paths"].as_object().unwrap();
    assert!(paths.len() > 8);
    for (path, methods) in paths {
        let method = if methods.get("post").is_some() { Method::POST } else { Method::GET };
        let reply = served.request(method, path).send().unwrap();
        // With no run, a town's routes find nothing.
        let expected = if path.starts_with("/api/town") { [404, 404] } else { [200, 400] };
        assert!(expected.contains(&reply.status().as_u16()), "{path}");
        assert!(
            reply.status() != 404 || reply.text().unwrap().contains("no town has run"),
            "{path}"
        );
    }
}

#[test]
fn a_query_that_takes_too_long_is_refused() {
    let project = TestProject::sample();
    let mut options = percept::AskOptions::default();
    options.time_limit = Some(std::time::Duration::ZERO);
    let error =
        project.open().ask(&percept::Request::query("all() | used_by"), &options).unwrap_err();
    assert_eq!(error.code, "too-much-work");
}

#[test]
fn a_query_that_is_cancelled_stops() {
    let (project, options) = (TestProject::sample(), percept::AskOptions::default());
    options.is_cancelled.store(true, std::sync::atomic::Ordering::Relaxed);
    let error =
        project.open().ask(&percept::Request::query("all() | used_by"), &options).unwrap_err();
    assert_eq!(error.code, "too-much-work");
}
