//! The routes for the web page that are no commands. They only read, and ask no model.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use percept::{Agent, Claims, LiveProject, Project, Town};
use serde::Deserialize;
use serde_json::json;

use super::api::parse_query;
use super::error::ApiError;
use super::route::Route;
use crate::server;

pub const ROUTES: [Route; 6] = [
    Route::get("activity", "The revision of the index, and what the watcher is doing", &[]),
    Route::get("image", "The bytes of an indexed image, as a download", &[("path", "string")]),
    Route::get(
        "drift",
        "The claims of documents, with their evidence and the verdicts that are known",
        &[("handle", "string"), ("claim", "string"), ("offset", "integer")],
    ),
    Route::get("runs", "What `run`, `team`, `think` and `town run` have recorded", &[]),
    Route::get("run", "The record of one `run`, `team` or `think`", &[("id", "string")]),
    Route::get(
        "town/day",
        "One day of a town, to be played back",
        &[("run", "string"), ("day", "integer")],
    ),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    path: Option<String>,
    handle: Option<String>,
    claim: Option<String>,
    offset: Option<usize>,
    id: Option<String>,
    run: Option<String>,
    day: Option<u32>,
}

pub fn routes() -> Router<Arc<LiveProject>> {
    ROUTES.into_iter().fold(Router::new(), |router, Route { name, .. }| {
        let call = move |State(live): State<Arc<LiveProject>>, url: Uri| async move {
            // This is asked for twice a second, and must not wait behind a slow request.
            if name == "activity" {
                return Ok(Json(live.activity()).into_response());
            }
            let arguments = parse_query(&url)?;
            let reply = server::with_project(&live, move |project| read(name, arguments, project));
            reply.await.ok_or_else(ApiError::panic)?
        };
        router.route(&format!("/api/{name}"), get(call))
    })
}

fn read(name: &str, arguments: Arguments, project: &Project) -> Result<Response, ApiError> {
    let Arguments { path, handle, claim, offset, id, run, day } = arguments;
    let (agent, options) = (Agent::new(project), server::ask_options(None, offset, None));
    let required = |value: Option<String>, name: &str| {
        value.ok_or_else(|| ApiError::bad_argument(format!("`{name}` is missing")))
    };
    let reply = match name {
        // An SVG image can hold scripts, so no image is served as one. The page decodes the bytes.
        "image" => {
            let headers = [
                (header::CONTENT_TYPE, "application/octet-stream"),
                (header::CONTENT_DISPOSITION, "attachment"),
            ];
            return Ok(
                (headers, project.image(&required(path, "path")?, &options)?).into_response()
            );
        }
        "drift" => {
            let claims =
                claim.map(Claims::Sentence).or(handle.map(Claims::In)).unwrap_or(Claims::All);
            json!(agent.drift_as_judged(&claims, &options)?)
        }
        "runs" => json!({ "results": agent.recordings()? }),
        "run" => json!(agent.recording(&required(id, "id")?)?),
        _ => json!(Town::open(project, run.as_deref())?.day(day)),
    };
    Ok(Json(reply).into_response())
}
