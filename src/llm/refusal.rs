//! Tells from a server's status and words what to do next.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value as Json;

use super::wire::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoCredit,
    BadKey,
    /// No such route or model.
    NotFound,
    /// It may answer later.
    Busy,
    TooLong,
    TokenParameter,
    Format,
    /// Something else about this request.
    Other,
}

pub fn classify(status: u16, body: &str, dialect: Dialect) -> Refusal {
    let body = body.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    let is_about_format = says(&["response_format", "json_schema", "json_object", "output_config", "grammar"]);
    match status {
        402 => Refusal::NoCredit,
        // A 429 can mean this too, and then no waiting helps.
        _ if says(&["insufficient_quota", "insufficient balance", "insufficient credit", "credit balance"]) => {
            Refusal::NoCredit
        }
        403 if says(&["moderation", "flagged", "content policy", "content_policy"]) => Refusal::Other,
        401 | 403 => Refusal::BadKey,
        300..=399 | 404 | 405 | 410 => Refusal::NotFound,
        500 | 501 if is_about_format => Refusal::Format,
        408 | 409 | 429 | 500.. => Refusal::Busy,
        413 => Refusal::TooLong,
        _ if says(&["context length", "context_length", "context size", "context window", "too long", "too large"]) => {
            Refusal::TooLong
        }
        // First, since a server that echoes the whole request names both, and doing without a format always works.
        _ if is_about_format => Refusal::Format,
        _ if says(&[dialect.token_parameter()]) => Refusal::TokenParameter,
        _ if says(&["api key", "api_key"]) => Refusal::BadKey,
        _ if says(&["model"]) && says(&["not found", "not exist", "invalid model", "unknown model"]) => {
            Refusal::NotFound
        }
        _ => Refusal::Other,
    }
}

/// The sentence in an error's body, wherever this server puts it.
pub fn complaint(body: &str) -> String {
    let Ok(json) = serde_json::from_str::<Json>(body) else { return body.to_owned() };
    let places = ["/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| json.pointer(place)?.as_str()).map_or_else(|| json.to_string(), String::from)
}

/// How long the server asks to be left alone, given in seconds or as a date.
pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(text).ok()?.duration_since(now).unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_decide_where_the_status_does_not() {
        for (status, body, refusal) in [
            (429, "Rate limit reached", Refusal::Busy),
            (429, r#"{"error":{"code":"insufficient_quota"}}"#, Refusal::NoCredit),
            (400, "Your credit balance is too low", Refusal::NoCredit),
            (529, "", Refusal::Busy),
            (400, "Unsupported parameter: 'max_tokens'", Refusal::TokenParameter),
            (400, "max_tokens exceeds the model's context length", Refusal::TooLong),
            (422, "response_format: unknown variant `json_schema`", Refusal::Format),
            (422, r#"invalid body: {"max_tokens": 9, "response_format": {}}"#, Refusal::Format),
            (403, "Your input was flagged by moderation", Refusal::Other),
            (400, "Model Not Exist", Refusal::NotFound),
            (400, "filtered by the content policy", Refusal::Other),
        ] {
            assert_eq!(classify(status, body, Dialect::default()), refusal, "{body}");
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Wed, 21 Oct 2015 07:28:00 GMT").unwrap();
        let wait = |text: &str| {
            let headers = HeaderMap::from_iter([("retry-after".parse().unwrap(), text.parse().unwrap())]);
            retry_after(&headers, now).map(|wait| wait.as_millis())
        };
        assert_eq!(["120", "0.5", "soon", "-1"].map(wait), [Some(120_000), Some(500), None, None]);
        assert_eq!(
            ["Wed, 21 Oct 2015 07:28:30 GMT", "Wed, 21 Oct 2015 07:00:00 GMT"].map(wait),
            [Some(30_000), Some(0)]
        );
    }
}
