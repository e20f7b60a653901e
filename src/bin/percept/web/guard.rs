//! Decides who may make a request.
//!
//! With no token set, anyone on this machine may, except another site's page in a browser. With a
//! token set, which any address but loopback needs, whoever has the token may.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::ApiError;
use super::page;

/// The rules by which requests are admitted.
#[derive(Clone)]
pub struct Guard {
    /// The hash of the token, since hashes compare in constant time.
    token: Option<blake3::Hash>,
}

impl Guard {
    /// Fails if other machines can reach `address` and there is no token.
    pub fn new(address: SocketAddr, token: Option<&str>) -> Result<Guard, String> {
        match token.map(str::trim).filter(|token| !token.is_empty()) {
            None if !address.ip().to_canonical().is_loopback() => Err(format!(
                "other machines can reach {address}, so it needs a token\n\
                 hint: set PERCEPT_TOKEN to a long random text, which clients send as \
                 `Authorization: Bearer …`"
            )),
            token => Ok(Guard { token: token.map(|token| blake3::hash(token.as_bytes())) }),
        }
    }

    fn admit(&self, headers: &HeaderMap, needs_token: bool) -> Result<(), ApiError> {
        let text =
            |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let forbid = |code, message: &str, hint| {
            Err(ApiError::new(StatusCode::FORBIDDEN, code, message, hint))
        };
        let host = text(header::HOST).unwrap_or_default();
        // A site can point its own name at this machine, but it cannot know a token.
        if self.token.is_none() && !is_loopback(host) {
            return forbid(
                "bad-host",
                "the Host header does not name this machine",
                "use localhost, or serve with a token",
            );
        }
        let is_ours = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host))
        };
        if !text(header::ORIGIN).is_none_or(is_ours) {
            return forbid(
                "bad-origin",
                "pages of other sites may not ask",
                "ask from a program, or from Percept's own page",
            );
        }
        let given = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        if needs_token
            && self.token.is_some()
            && self.token != given.map(|(_, token)| blake3::hash(token.trim().as_bytes()))
        {
            let hint = "send `Authorization: Bearer TOKEN`";
            return Err(ApiError::new(
                StatusCode::UNAUTHORIZED,
                "bad-token",
                "the token is missing or wrong",
                hint,
            ));
        }
        Ok(())
    }
}

/// Middleware that refuses what the guard does not admit, serves the files of the web page, and
/// adds the security headers.
pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    // The page's files need no token, because the page is where a person types the token in.
    let page = page::file(request.uri().path())
        .filter(|_| [Method::GET, Method::HEAD].contains(request.method()));
    // A browser logs each failed request as an error, even for a half-typed query, so the page
    // asks for status 200 and reads failures from the body.
    let wants_200 = request.headers().get("prefer").is_some_and(|wish| wish == "status=200");
    let mut response = match (guard.admit(request.headers(), page.is_none()), page) {
        (Ok(()), Some(page)) => page,
        (Ok(()), None) => next.run(request).await,
        (Err(refusal), _) => refusal.into_response(),
    };
    if wants_200 {
        *response.status_mut() = StatusCode::OK;
    }
    let rules = [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, page::POLICY),
    ];
    for (name, value) in rules {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
