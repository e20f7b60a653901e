//! One route of a model server, for chats and embeddings alike: its URL, its credentials and a
//! single exchange.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use percent_encoding::percent_decode_str;
use regex::Regex;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value as Json};

use super::refusal::{self, Refusal};
use crate::config::{LlmApi, LlmSecret};
use crate::util::http;
use crate::util::text::one_line;

const HIDDEN: &str = "[hidden]";
/// A shorter key is a placeholder such as `ollama`, and hiding that word would spoil what a model
/// wrote.
const MIN_REAL_KEY: usize = 8;
/// 128 embeddings of 4,096 numbers each take about 12 MB.
const MAX_BODY_BYTES: u64 = 64 << 20;
/// The fields of a request that the user's config cannot replace.
const RESERVED_FIELDS: [&str; 5] = ["model", "messages", "system", "input", "stream"];

/// What a server is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Chat(LlmApi),
    Embeddings,
}

/// One route of a server, with its credentials. This has no `Debug`, since the URL may hold a
/// password.
pub struct Server {
    url: Url,
    headers: HeaderMap,
    extra_body: Map<String, Json>,
    /// The key and the secrets in the URL, longest first, since one may be part of another.
    secrets: Vec<LlmSecret>,
    /// The values of the user's own headers, any of which may be a key.
    header_secrets: Vec<LlmSecret>,
}

/// Why one exchange gave no result.
pub enum RequestError {
    /// The server answered with an error. `words` is its explanation, and `pause` is how long it
    /// asks the client to wait.
    Refused {
        refusal: Refusal,
        status: u16,
        words: String,
        pause: Option<Duration>,
    },
    TimedOut,
    /// No connection could be made.
    Unreachable(String),
    /// The connection broke.
    Disconnected(String),
}

impl Server {
    /// Sets up a route. `base` may be a bare host, a base URL or the route's whole URL.
    pub fn new(base: Url, route: Route, key: Option<LlmSecret>) -> Result<Server, String> {
        let key = key.filter(|key| !key.reveal().is_empty());
        let mut headers = HeaderMap::new();
        if route == Route::Chat(LlmApi::Anthropic) {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = key.as_ref().map(LlmSecret::reveal) {
            // Azure's deployment routes take only an Entra token, which is a JWT, as a bearer
            // token.
            let is_azure_key =
                base.path().contains("/openai/deployments/") && !key.starts_with("eyJ");
            let (name, value) = match route {
                Route::Chat(LlmApi::Anthropic) => ("x-api-key", key.to_owned()),
                _ if is_azure_key => ("api-key", key.to_owned()),
                _ => ("authorization", format!("Bearer {key}")),
            };
            let value = sensitive(&value)
                .ok_or("the model's key holds a character that cannot be sent in a header")?;
            headers.insert(name, value);
        }
        let secrets = secrets_of(&base, key);
        Ok(Server {
            url: route_url(base, route),
            headers,
            extra_body: Map::new(),
            secrets,
            header_secrets: Vec::new(),
        })
    }

    /// Adds the user's own headers and fields to every request. They replace ours of the same name.
    pub fn with_extras(
        mut self,
        headers: &BTreeMap<String, LlmSecret>,
        body: &Map<String, Json>,
    ) -> Result<Server, String> {
        if let Some(name) = RESERVED_FIELDS.iter().find(|name| body.contains_key(**name)) {
            return Err(format!("`extra_body` cannot set `{name}`"));
        }
        for (name, value) in headers {
            let header = HeaderName::try_from(name).ok().zip(sensitive(value.reveal()));
            let (name, sent) =
                header.ok_or_else(|| format!("`{name}` in `extra_headers` is no valid header"))?;
            self.headers.insert(name, sent);
            // In a value such as `Bearer KEY`, the last word is the secret.
            self.header_secrets
                .extend(value.reveal().rsplit(' ').next().map(|word| LlmSecret::new(word.into())));
        }
        Ok(Server { extra_body: body.clone(), ..self })
    }

    /// Parses an http or https URL, and returns `None` for anything else.
    pub fn parse_url(text: &str) -> Option<Url> {
        Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    /// The whole URL, which may hold a password.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Returns the URL without its user, password and query, for use in messages.
    pub fn place(&self) -> String {
        self.scrub_reply(&format!("{}{}", self.url.origin().ascii_serialization(), self.url.path()))
    }

    /// Sends `body` once. `read` gives `None` for JSON that is not what this route returns.
    pub fn post<T>(
        &self,
        client: &reqwest::blocking::Client,
        mut body: Json,
        timeout: Duration,
        read: impl FnOnce(&Json) -> Option<T>,
    ) -> Result<T, RequestError> {
        self.extra_body.iter().for_each(|(name, value)| body[name] = value.clone());
        let request = client.post(self.url.clone()).timeout(timeout);
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = request.json(&body).send().map_err(|error| {
            let (is_unreachable, is_slow) =
                (error.is_connect() || error.is_builder(), error.is_timeout());
            match self.scrub(&http::root_cause(&error.without_url())) {
                cause if is_unreachable => RequestError::Unreachable(cause),
                _ if is_slow => RequestError::TimedOut,
                cause => RequestError::Disconnected(cause),
            }
        })?;
        let (status, pause) =
            (response.status(), http::retry_after(response.headers(), SystemTime::now()));
        let mut bytes = Vec::new();
        let received = response.take(MAX_BODY_BYTES).read_to_end(&mut bytes);
        received.map_err(|_| RequestError::Disconnected("its reply broke off".into()))?;
        let text = String::from_utf8_lossy(&bytes);
        let json: Json = serde_json::from_str(&text).unwrap_or_default();
        let refusal = match status.is_success().then(|| read(&json)) {
            Some(Some(result)) => return Ok(result),
            // Gateways pass a provider's error on inside a 200.
            Some(None) if json["error"].is_object() => {
                let inner =
                    json["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
                refusal::classify(inner.unwrap_or(500), &text)
            }
            Some(None) => Refusal::NotFound,
            None => refusal::classify(status.as_u16(), &text),
        };
        let words = one_line(&self.scrub(&refusal::error_message(&text)), 200);
        Err(RequestError::Refused { refusal, status: status.as_u16(), words, pause })
    }

    /// Returns a model's reply without any key that the model may have echoed.
    pub fn scrub_reply(&self, text: &str) -> String {
        hide(text, &self.secrets, MIN_REAL_KEY)
    }

    /// Returns an error message without the credentials that the server may have echoed.
    fn scrub(&self, text: &str) -> String {
        static BASIC: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"Basic [\w+/]{8,}=*").expect("it is valid"));
        let text = hide(&hide(text, &self.header_secrets, MIN_REAL_KEY), &self.secrets, 3);
        BASIC.replace_all(&text, HIDDEN).into_owned()
    }
}

fn hide(text: &str, secrets: &[LlmSecret], shortest: usize) -> String {
    let secrets = secrets.iter().map(LlmSecret::reveal).filter(|secret| secret.len() >= shortest);
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok().filter(|_| text.is_ascii())?;
    value.set_sensitive(true);
    Some(value)
}

fn route_url(mut url: Url, route: Route) -> Url {
    let base = url.path().trim_end_matches('/');
    let (ending, lacks_version) = match route {
        Route::Chat(LlmApi::OpenAi) => ("/chat/completions", base.is_empty()),
        Route::Embeddings => ("/embeddings", base.is_empty()),
        Route::Chat(LlmApi::Anthropic) => ("/messages", !base.ends_with("/v1")),
    };
    let path = match base.ends_with(ending) {
        true => base.to_owned(),
        false => format!("{base}{}{ending}", if lacks_version { "/v1" } else { "" }),
    };
    url.set_path(&path);
    url
}

fn secrets_of(url: &Url, key: Option<LlmSecret>) -> Vec<LlmSecret> {
    let pairs = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let in_query = pairs.filter(|(name, _)| !name.contains("version")).map(|(_, value)| value);
    // A user name with no password is an access token.
    let written = in_query.chain([url.password().unwrap_or(url.username())]);
    let mut secrets: Vec<LlmSecret> = written
        .flat_map(|text| [text.to_owned(), percent_decode_str(text).decode_utf8_lossy().into()])
        .map(LlmSecret::new)
        .chain(key)
        .collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.reveal().len()));
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPENAI: Route = Route::Chat(LlmApi::OpenAi);

    fn server(url: &str, route: Route, key: &str) -> Server {
        Server::new(Server::parse_url(url).unwrap(), route, Some(LlmSecret::new(key.into())))
            .unwrap()
    }

    #[test]
    fn any_usual_spelling_of_a_url_leads_to_the_route() {
        for (url, route, expected) in [
            ("http://h", OPENAI, "http://h/v1/chat/completions"),
            ("http://h/api/v4/", OPENAI, "http://h/api/v4/chat/completions"),
            (
                "http://h/x/chat/completions?api-version=1",
                OPENAI,
                "http://h/x/chat/completions?api-version=1",
            ),
            ("http://h/v1", Route::Chat(LlmApi::Anthropic), "http://h/v1/messages"),
            (
                "http://h/anthropic",
                Route::Chat(LlmApi::Anthropic),
                "http://h/anthropic/v1/messages",
            ),
            ("http://h", Route::Embeddings, "http://h/v1/embeddings"),
            ("http://h/api/v4/", Route::Embeddings, "http://h/api/v4/embeddings"),
            ("http://h/embeddings", Route::Embeddings, "http://h/embeddings"),
        ] {
            assert_eq!(server(url, route, "").url.as_str(), expected);
        }
    }

    #[test]
    fn keys_and_passwords_are_hidden_in_every_spelling() {
        let headers =
            BTreeMap::from([("x-gateway".into(), LlmSecret::new("Bearer gateway-key".into()))]);
        let server = server("http://me:p%40ss@h/v1?token=abcd", OPENAI, "sk-1");
        let server = server.with_extras(&headers, &Map::new()).unwrap();
        assert_eq!(server.place(), "http://h/v1/chat/completions");
        assert_eq!(
            server.scrub("sk-1 p@ss p%40ss abcd Basic bWU6cEBzcw== gateway-key"),
            [HIDDEN; 6].join(" ")
        );
    }
}
