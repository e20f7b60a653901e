//! Every failure is the JSON that `--json` prints for one, under a fitting status.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub struct Refusal(StatusCode, Value);

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>, hint: &str) -> Refusal {
        Refusal(
            status,
            json!({ "code": code, "message": message.into(), "hint": hint, "candidates": [] }),
        )
    }

    pub fn bad_argument(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::BAD_REQUEST, "bad-argument", message, "see /api/openapi.json")
    }

    pub fn panic() -> Refusal {
        Refusal::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "bug",
            "Percept failed on this request",
            "please report it",
        )
    }
}

impl From<percept::Error> for Refusal {
    fn from(error: percept::Error) -> Refusal {
        let status = match error.code {
            "bad-argument" | "bad-query" => StatusCode::BAD_REQUEST,
            "no-match" | "no-such-path" => StatusCode::NOT_FOUND,
            "too-much-work" => StatusCode::UNPROCESSABLE_ENTITY,
            "indexing" | "no-index" | "store" | "conflict" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Refusal(status, json!(error))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.0 {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.0, advice, Json(json!({ "error": self.1 }))).into_response()
    }
}
