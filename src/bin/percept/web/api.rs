//! The routes that answer. Each gives the JSON of its command, or with `format=text` its text.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use percept::{
    AskOptions, Kind, LiveProject, Order, Project, Request, Since, Strictness, TextOptions,
};
use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::server::{self, MAX_REQUEST_BYTES};

/// A longer list is read a page at a time.
pub const MAX_RESULTS: usize = 25_000;

type Outcome<T = Response> = Result<T, Refusal>;

pub struct Route {
    pub name: &'static str,
    pub summary: &'static str,
    /// Besides those of every route. One that ends in `!` is required.
    pub parameters: &'static [&'static str],
    /// The name of its answer's schema, where there is one.
    pub answer: Option<&'static str>,
    run: fn(&Project, &Parameters) -> Outcome,
}

pub static ROUTES: [Route; 11] = [
    Route {
        name: "search",
        summary: "Ranked records, by name and by meaning",
        parameters: &["q!", "kind", "in", "view"],
        answer: Some("Answer"),
        run: |project, given| {
            let kind = |name: &str| {
                name.parse::<Kind>().map_err(|hint| {
                    Refusal::bad_argument(format!("there is no kind `{name}`; {hint}"))
                })
            };
            let kinds = given
                .kind
                .iter()
                .flat_map(|kinds| kinds.split(','))
                .filter(|name| !name.is_empty());
            let paths = given.r#in.iter().filter(|path| !path.is_empty());
            let request = Request::search_within(
                needed("q", &given.q)?,
                kinds.map(kind).collect::<Outcome<Vec<_>>>()?,
                paths,
            );
            given.answer(project, &request)
        },
    },
    Route {
        name: "show",
        summary: "One record in full",
        parameters: &["handle!", "view"],
        answer: Some("Answer"),
        run: |project, given| {
            given.answer(project, &Request::show(needed("handle", &given.handle)?))
        },
    },
    Route {
        name: "refs",
        summary: "What uses a record directly",
        parameters: &["handle!", "view"],
        answer: Some("Answer"),
        run: |project, given| {
            given.answer(project, &Request::refs(needed("handle", &given.handle)?))
        },
    },
    Route {
        name: "impact",
        summary: "What would break, directly and through others",
        parameters: &["handle!", "view"],
        answer: Some("Answer"),
        run: |project, given| {
            given.answer(project, &Request::impact(needed("handle", &given.handle)?))
        },
    },
    Route {
        name: QUERY,
        summary: "Runs statements of the query language",
        parameters: &["dsl!", "view"],
        answer: Some("Answer"),
        run: |project, given| given.answer(project, &Request::query(needed("dsl", &given.dsl)?)),
    },
    Route {
        name: "rows",
        summary: "A page of a table, each cell with where it leads",
        parameters: &["handle!", "sort", "descending"],
        answer: Some("Grid"),
        run: |project, given| {
            let order = given.sort.as_deref().map(if given.descending {
                Order::Falling
            } else {
                Order::Rising
            });
            given.data(project.grid(needed("handle", &given.handle)?, order, &given.options()?)?)
        },
    },
    Route {
        name: "level",
        summary: "The layers and objects of a level, with their places",
        parameters: &["handle!"],
        answer: Some("LevelPlan"),
        run: |project, given| {
            let mut options = given.options()?;
            options.limit.get_or_insert(MAX_RESULTS);
            given.data(project.level_plan(needed("handle", &given.handle)?, &options)?)
        },
    },
    Route {
        name: "levels",
        summary: "Which level leads to which",
        parameters: &[],
        answer: Some("LevelMap"),
        run: |project, given| given.data(project.level_map(&given.options()?)?),
    },
    Route {
        name: "changes",
        summary: "What changed, by object and field",
        parameters: &["since"],
        answer: Some("ChangeReport"),
        run: |project, given| {
            let since = given
                .since
                .as_deref()
                .map_or(Ok(Since::Ever), str::parse)
                .map_err(Refusal::bad_argument)?;
            let report = project.changes(since, &given.options()?)?;
            given.reply(&report, |text| project.render_changes(&report, text))
        },
    },
    Route {
        name: "check",
        summary: "Dangling references, duplicate keys and unreadable files",
        parameters: &["strict"],
        answer: None,
        run: |project, given| {
            let strictness = if given.strict { Strictness::Strict } else { Strictness::Normal };
            let report = project.check(strictness, &given.options()?)?;
            given.reply(&report, |text| project.render_check(&report, text))
        },
    },
    Route {
        name: "status",
        summary: "Counts, freshness and blind spots",
        parameters: &[],
        answer: None,
        run: |project, given| {
            let status = project.status(&given.options()?)?;
            given.reply(&status, |text| project.render_status(&status, text))
        },
    },
];

/// The one route that takes its parameters as a JSON body.
pub const QUERY: &str = "query";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Parameters {
    q: Option<String>,
    kind: Option<String>,
    r#in: Option<String>,
    handle: Option<String>,
    dsl: Option<String>,
    since: Option<String>,
    strict: bool,
    sort: Option<String>,
    descending: bool,
    view: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    budget: Option<usize>,
    format: Format,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Json,
    Text,
}

pub fn routes() -> Router<Arc<LiveProject>> {
    ROUTES.iter().fold(Router::new(), |router, route| {
        let from_address = move |State(live), given: Result<Query<Parameters>, QueryRejection>| async move {
            route.call(&live, given.map_err(|rejection| Refusal::bad_argument(rejection.body_text()))?.0).await
        };
        let from_body = move |State(live), body| async move { route.call(&live, parse_body(body)?).await };
        router.route(
            &format!("/api/{}", route.name),
            if route.name == QUERY { post(from_body) } else { get(from_address) },
        )
    })
}

fn parse_body(body: Result<Bytes, BytesRejection>) -> Outcome<Parameters> {
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => Refusal::new(
            status,
            "too-large",
            format!("the request is over {MAX_REQUEST_BYTES} bytes"),
            "ask for less at once",
        ),
        _ => Refusal::bad_argument(rejection.body_text()),
    })?;
    let wrong = |cause| {
        Refusal::bad_argument(format!(
            "the body should be JSON such as {{\"dsl\": \"all()\"}}: {cause}"
        ))
    };
    serde_json::from_slice(&body).map_err(wrong)
}

fn needed<'a>(name: &str, value: &'a Option<String>) -> Outcome<&'a str> {
    value.as_deref().ok_or_else(|| Refusal::bad_argument(format!("`{name}` is missing")))
}

impl Route {
    async fn call(&'static self, live: &Arc<LiveProject>, given: Parameters) -> Outcome {
        server::with_project(live, move |project| (self.run)(project, &given))
            .await
            .ok_or_else(Refusal::panic)?
    }
}

impl Parameters {
    fn options(&self) -> Outcome<AskOptions> {
        let limit = match self.limit {
            Some(0) => Some(MAX_RESULTS),
            Some(limit) if limit > MAX_RESULTS => {
                return Err(Refusal::bad_argument(format!(
                    "a page holds {MAX_RESULTS} results at most; go on with `offset`"
                )));
            }
            limit => limit,
        };
        Ok(server::ask_options(limit, self.offset, self.view.clone()))
    }

    fn answer(&self, project: &Project, request: &Request) -> Outcome {
        let answer = project.ask(request, &self.options()?)?;
        self.reply(&answer, |text| project.render(&answer, text))
    }

    fn data(&self, data: impl Serialize) -> Outcome {
        match self.format {
            Format::Json => Ok(Json(data).into_response()),
            Format::Text => Err(Refusal::bad_argument("this route gives JSON only")),
        }
    }

    fn reply(
        &self,
        data: &impl Serialize,
        text: impl FnOnce(TextOptions) -> percept::Result<String>,
    ) -> Outcome {
        Ok(match self.format {
            Format::Json => Json(data).into_response(),
            Format::Text => text(server::text_options(self.budget))?.into_response(),
        })
    }
}
