//! Classifies a server's error by its status and message, which decides what the client does next.

use serde_json::Value as Json;

/// Why a server refused a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The account has run out of credit.
    NoCredit,
    /// The API key is missing or wrong.
    BadKey,
    /// No such route or model.
    NotFound,
    /// The server may answer later.
    Busy,
    /// A 500, which may be temporary, or may come for this input every time.
    Failed,
    /// A 403 with no known reason. It may be about the key, or a filter may object to this input.
    Forbidden,
    /// Moderation objects to this input.
    Content,
    /// The input exceeds the model's context.
    TooLong,
    /// The server wants the other one of `max_tokens` and `max_completion_tokens`.
    TokenParameter,
    /// The server does not support the way in which JSON was asked for.
    Format,
    /// Something else about this request.
    Other,
}

const MODERATION: [&str; 6] = [
    "moderation",
    "content policy",
    "content_policy",
    "content_filter",
    "content management",
    "data_inspection",
];
const NO_CREDIT: [&str; 4] =
    ["insufficient_quota", "insufficient balance", "insufficient credit", "credit balance"];

/// Works out the reason for an error response.
pub fn classify(status: u16, body: &str) -> Refusal {
    let body = body.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    let is_about_format =
        says(&["response_format", "json_schema", "json_object", "output_config", "grammar"]);
    match status {
        402 => Refusal::NoCredit,
        // Moderation is tested early because the body may quote the flagged text, which can hold
        // any of the phrases below.
        400 | 403 | 422 | 451 if says(&MODERATION) => Refusal::Content,
        // DashScope reports its per-minute limit as `insufficient_quota`, with a link that ends in
        // this anchor.
        _ if says(&["#token-limit"]) => Refusal::Busy,
        // A 429 can also mean that the credit is gone, and then waiting does not help.
        _ if says(&NO_CREDIT) => Refusal::NoCredit,
        401 => Refusal::BadKey,
        403 => Refusal::Forbidden,
        300..=399 | 404 | 405 | 410 => Refusal::NotFound,
        500 | 501 if is_about_format => Refusal::Format,
        // llama.cpp gives 500 for a text that is too long.
        500 if says(&["too large"]) => Refusal::TooLong,
        500 => Refusal::Failed,
        408 | 409 | 429 | 501.. => Refusal::Busy,
        413 => Refusal::TooLong,
        _ if says(&[
            "context length",
            "context_length",
            "context size",
            "context window",
            "too long",
            "too large",
        ]) =>
        {
            Refusal::TooLong
        }
        // The format is tested first, because a server that echoes the whole request also names the
        // token parameter, and a request with no format always works.
        _ if is_about_format => Refusal::Format,
        _ if says(&["max_tokens", "max_completion_tokens"]) => Refusal::TokenParameter,
        _ if says(&["api key", "api_key"]) => Refusal::BadKey,
        _ if says(&["model"])
            && says(&["not found", "not exist", "invalid model", "unknown model"]) =>
        {
            Refusal::NotFound
        }
        _ => Refusal::Other,
    }
}

/// Extracts the message from an error's body, wherever this server puts it.
pub fn error_message(body: &str) -> String {
    let Ok(json) = serde_json::from_str::<Json>(body) else { return body.to_owned() };
    let places = ["/error/message", "/error", "/message", "/detail"];
    places
        .iter()
        .find_map(|place| json.pointer(place)?.as_str())
        .map_or_else(|| json.to_string(), String::from)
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
            (403, "Your input was flagged by moderation", Refusal::Content),
            (
                403,
                r#"{"message":"requires moderation","flagged_input":"Insufficient credit!"}"#,
                Refusal::Content,
            ),
            (403, "<html>Sorry, you have been blocked</html>", Refusal::Forbidden),
            (
                429,
                "insufficient_quota, see https://help.example/error-code#token-limit",
                Refusal::Busy,
            ),
            (500, "json: unsupported value: NaN", Refusal::Failed),
            (400, "Model Not Exist", Refusal::NotFound),
            (400, "filtered by the content policy", Refusal::Content),
        ] {
            assert_eq!(classify(status, body), refusal, "{body}");
        }
    }
}
