//! The HTTP server: the API, its events, MCP and the web page.
//!
//! It serves what is in the index. The only files that it hands out are indexed images.

mod api;
mod error;
mod events;
mod guard;
mod openapi;
mod page;
mod reading;
mod route;
mod town;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::get;
use axum::serve::ListenerExt;
use percept::LiveProject;

use crate::{mcp, server};
use error::ApiError;

pub use guard::Guard;

/// Answers the requests that `guard` admits, until the process is ended.
pub async fn serve(
    listener: TcpListener,
    guard: Guard,
    live: Arc<LiveProject>,
    mcp: mcp::Server,
) -> io::Result<()> {
    let no_route = |status, message: &'static str| {
        move || async move { ApiError::new(status, "no-route", message, "see /api/openapi.json") }
    };
    let router = Router::new()
        .merge(api::routes())
        .merge(town::routes())
        .merge(reading::routes())
        .route("/api/events", get(events::stream))
        .route("/api/openapi.json", get(|| async { axum::Json(openapi::describe()) }))
        .route_service("/mcp", mcp.into_http_service())
        .fallback(no_route(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(no_route(
            StatusCode::METHOD_NOT_ALLOWED,
            "this route takes another method",
        ))
        .layer(DefaultBodyLimit::max(server::MAX_REQUEST_BYTES))
        .layer(axum::middleware::from_fn_with_state(guard, guard::check))
        .with_state(live);
    listener.set_nonblocking(true)?;
    // Without `TCP_NODELAY`, a small reply can wait 40 ms for more to send.
    let listener = tokio::net::TcpListener::from_std(listener)?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, router).await
}
