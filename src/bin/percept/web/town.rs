//! The routes by which an engine steps a town and reads it.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::Uri;
use axum::routing::{get, post};
use axum::{Json, Router};
use percept::{LiveProject, Project, Town, TownOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{parse_body, parse_query, read_body};
use super::error::ApiError;
use super::route::Route;
use crate::server;

const RUN: (&str, &str) = ("run", "string");

pub const ROUTES: [Route; 4] = [
    Route::get("town", "What each resident of a town perceives and does now", &[RUN]),
    Route::post(
        "town/step",
        "Lets minutes pass, and also gives their events",
        &[("minutes", "integer"), RUN],
    ),
    Route::post(
        "town/set",
        "Gives a thing a state",
        &[("thing", "string"), ("state", "string"), RUN],
    ),
    Route::post(
        "town/tell",
        "Speaks as a resident's inner voice",
        &[("resident", "string"), ("text", "string"), RUN],
    ),
];
const MAX_MINUTES: u32 = 24 * 60;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    run: Option<String>,
    minutes: Option<u32>,
    thing: String,
    state: String,
    resident: String,
    text: String,
}

/// The run that was last used, so that a step need not read its whole log.
type Latest = Arc<Mutex<Option<Town>>>;

pub fn routes() -> Router<Arc<LiveProject>> {
    let latest = Latest::default();
    ROUTES.into_iter().fold(Router::new(), |router, Route { name, is_posted, .. }| {
        let (for_url, for_body) = (latest.clone(), latest.clone());
        let from_url = move |State(live), url: Uri| async move {
            call(name, live, for_url, parse_query(&url)?).await
        };
        let from_body = move |State(live), body: Result<Bytes, BytesRejection>| async move {
            let body = read_body(body)?;
            call(
                name,
                live,
                for_body,
                if body.is_empty() { Arguments::default() } else { parse_body(&body)? },
            )
            .await
        };
        router
            .route(&format!("/api/{name}"), if is_posted { post(from_body) } else { get(from_url) })
    })
}

async fn call(
    name: &'static str,
    live: Arc<LiveProject>,
    latest: Latest,
    arguments: Arguments,
) -> Result<Json<Value>, ApiError> {
    if arguments.minutes > Some(MAX_MINUTES) {
        return Err(ApiError::bad_argument(format!("a step has at most {MAX_MINUTES} minutes")));
    }
    let reply = server::with_project(&live, move |project| {
        let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
        let mut town = Town::reopen(latest.take(), project, arguments.run.as_deref())?;
        let reply = act(name, &mut town, project, &arguments)?;
        *latest = Some(town);
        Ok::<_, percept::Error>(reply)
    });
    Ok(Json(reply.await.ok_or_else(ApiError::panic)??))
}

fn act(
    name: &str,
    town: &mut Town,
    project: &Project,
    arguments: &Arguments,
) -> percept::Result<Value> {
    let (mark, mut ending) = (town.mark(), None);
    match name {
        "town/set" => drop(town.set(project, &arguments.thing, &arguments.state)?),
        "town/tell" => drop(town.tell(project, &arguments.resident, &arguments.text)?),
        "town/step" => {
            let mut options = TownOptions::default();
            options.minutes = arguments.minutes.or(Some(1));
            ending = Some(town.run(project, &options, &())?);
        }
        _ => {}
    }
    let mut reply = json!(town.moment());
    if ending.is_some() {
        (reply["ending"], reply["events"]) = (json!(ending), json!(town.events_since(mark)));
    }
    Ok(reply)
}
