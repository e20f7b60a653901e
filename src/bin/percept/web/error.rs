//! Turns a failure into a response: a fitting status, with the JSON that `--json` would print.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

/// A failed request, as its status and the value of `error` in its body.
pub struct ApiError(StatusCode, Value);

impl ApiError {
    /// A failure that the server finds by itself, without asking the project.
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>, hint: &str) -> ApiError {
        ApiError(
            status,
            json!({ "code": code, "message": message.into(), "hint": hint, "candidates": [] }),
        )
    }

    /// A request with a wrong or missing argument.
    pub fn bad_argument(message: impl Into<String>) -> ApiError {
        ApiError::new(StatusCode::BAD_REQUEST, "bad-argument", message, "see /api/openapi.json")
    }

    /// A request whose work panicked.
    pub fn panic() -> ApiError {
        ApiError::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "bug",
            "Percept failed on this request",
            "please report it",
        )
    }
}

impl From<percept::Error> for ApiError {
    fn from(error: percept::Error) -> ApiError {
        let status = match error.code {
            "bad-argument" | "bad-query" => StatusCode::BAD_REQUEST,
            "no-match" | "no-such-path" => StatusCode::NOT_FOUND,
            "too-much-work" => StatusCode::UNPROCESSABLE_ENTITY,
            "indexing" | "no-index" | "store" | "conflict" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        ApiError(status, json!(error))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let advice = match self.0 {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.0, advice, Json(json!({ "error": self.1 }))).into_response()
    }
}
