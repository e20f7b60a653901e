//! The HTTP server: the API, its events, MCP and the page. It serves what is in the index, and never a file by its path.

mod api;
mod events;
mod guard;
mod openapi;
mod page;
mod refusal;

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
use refusal::Refusal;

pub use guard::Guard;

pub async fn serve(
    listener: TcpListener,
    guard: Guard,
    live: Arc<LiveProject>,
    mcp: mcp::Server,
) -> io::Result<()> {
    let unknown = || async {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "no-route",
            "there is no such route",
            "see /api/openapi.json",
        )
    };
    let wrong_method = || async {
        Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "no-route",
            "this route takes another method",
            "see /api/openapi.json",
        )
    };
    let router = Router::new()
        .merge(api::routes())
        .route("/api/events", get(events::stream))
        .route("/api/openapi.json", get(|| async { axum::Json(openapi::describe()) }))
        .route_service("/mcp", mcp.over_http())
        .fallback(unknown)
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(server::MAX_REQUEST_BYTES))
        .layer(axum::middleware::from_fn_with_state(guard, guard::check))
        .with_state(live);
    listener.set_nonblocking(true)?;
    // Without this a small reply can wait 40 ms for more to send.
    let listener = tokio::net::TcpListener::from_std(listener)?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, router).await
}
