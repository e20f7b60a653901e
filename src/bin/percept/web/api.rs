//! Offers the library's commands as routes. Each gives JSON, or text with `format=text`.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use percept::LiveProject;
use percept::command::{Arguments, Command, Context, FrontEnd, MAX_PAGE_RESULTS, Parameter};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::error::ApiError;
use crate::server::{self, MAX_REQUEST_BYTES};

type Outcome<T = Response> = Result<T, ApiError>;

/// The options that the server applies itself, whatever the route.
#[derive(Deserialize)]
struct CommonOptions {
    view: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    budget: Option<usize>,
    #[serde(default)]
    format: Format,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Json,
    Text,
}

/// The parameters that every route takes besides those of its command.
pub fn common_parameters() -> [Parameter; 4] {
    let number =
        |description| json!({ "type": "integer", "minimum": 0, "description": description });
    let mut limit = number("0 is the most");
    limit["maximum"] = MAX_PAGE_RESULTS.into();
    let format = json!({ "type": "string", "enum": ["json", "text"], "default": "json" });
    [
        Parameter::new("limit", limit),
        Parameter::new("offset", number("How many results to pass over")),
        Parameter::new("format", format),
        Parameter::new("budget", number("Of text, in tokens; 0 is no limit")),
    ]
}

/// A route under `/api/` for each command.
pub fn routes() -> Router<Arc<LiveProject>> {
    FrontEnd::Http.commands().fold(Router::new(), |router, command| {
        let from_url = move |State(live), url: Uri| async move {
            let pairs: Vec<(String, String)> = parse_query(&url)?;
            let given = pairs.into_iter().map(|(name, value)| (name, value.into()));
            call(command, live, parse_query(&url)?, given).await
        };
        let from_body = move |State(live), body| async move {
            let body = read_body(body)?;
            call(command, live, parse_body(&body)?, parse_body::<Arguments>(&body)?).await
        };
        let handler = if command.is_posted { post(from_body) } else { get(from_url) };
        router.route(&format!("/api/{}", command.name), handler)
    })
}

async fn call(
    command: &Command,
    live: Arc<LiveProject>,
    common: CommonOptions,
    given: impl IntoIterator<Item = (String, Value)>,
) -> Outcome {
    // A parameter that only another route takes is ignored. One that no route takes is refused.
    let is_for_command = |(name, _): &(String, Value)| {
        command.parameter(name).is_some()
            || common_parameters().iter().all(|common| common.name != *name)
                && FrontEnd::Http.commands().all(|other| other.parameter(name).is_none())
    };
    let (call, _) = command
        .parse(given.into_iter().filter(is_for_command))
        .map_err(|error| ApiError::bad_argument(error.message))?;
    if common.limit > Some(MAX_PAGE_RESULTS) {
        return Err(ApiError::bad_argument(format!(
            "a page holds {MAX_PAGE_RESULTS} results at most; go on with `offset`"
        )));
    }
    let limit = common.limit.map(|limit| if limit == 0 { MAX_PAGE_RESULTS } else { limit });
    let mut options = server::ask_options(limit, common.offset, common.view);
    let waiting = server::Waiting::default();
    options.is_cancelled = waiting.flag_for(command);
    let text = (common.format == Format::Text).then(|| server::text_options(common.budget));
    let reply =
        server::with_project(&live, move |project| call.run(&Context { project, options, text }));
    let reply = reply.await.ok_or_else(ApiError::panic)??;
    match (reply.is_json, text) {
        (false, _) => Ok(reply.body.into_response()),
        (true, None) => {
            Ok(([(header::CONTENT_TYPE, "application/json")], reply.body).into_response())
        }
        (true, Some(_)) => Err(ApiError::bad_argument("this route gives JSON only")),
    }
}

pub fn parse_query<T: DeserializeOwned>(url: &Uri) -> Outcome<T> {
    Ok(Query::try_from_uri(url).map_err(|cause| ApiError::bad_argument(cause.body_text()))?.0)
}

pub fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Outcome<T> {
    serde_json::from_slice(body).map_err(|cause| {
        ApiError::bad_argument(format!(
            "the body should be a JSON object of the route's arguments: {cause}"
        ))
    })
}

pub fn read_body(body: Result<Bytes, BytesRejection>) -> Outcome<Bytes> {
    body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => ApiError::new(
            status,
            "too-large",
            format!("the request is over {MAX_REQUEST_BYTES} bytes"),
            "ask for less at once",
        ),
        _ => ApiError::bad_argument(rejection.body_text()),
    })
}
