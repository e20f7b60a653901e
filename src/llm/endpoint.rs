//! Which server and model the user chose, and keeping the secrets among that out of messages.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::Url;

use crate::config::{LlmApi, LlmConfig, LlmSecret};

const HIDDEN: &str = "[hidden]";
/// A shorter key is a stand-in such as `ollama`, and hiding that word would spoil what a model wrote.
const SHORTEST_REAL_KEY: usize = 8;

/// It has no `Debug`, since its URL may hold a password.
pub struct Endpoint {
    pub model: String,
    pub(super) api: LlmApi,
    pub(super) url: Url,
    pub(super) key: Option<LlmSecret>,
    /// Longest first, since one may be part of another.
    secrets: Vec<LlmSecret>,
}

impl Endpoint {
    /// From the environment, then the user's config. `None` where neither has a URL.
    pub fn choose(config: &LlmConfig) -> Result<Option<Endpoint>, String> {
        Endpoint::from_settings(config, |name| std::env::var(format!("PERCEPT_LLM_{name}")).ok())
    }

    fn from_settings(config: &LlmConfig, env: impl Fn(&str) -> Option<String>) -> Result<Option<Endpoint>, String> {
        let env = |name: &str| env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let Some(base) = env("URL").map(LlmSecret::new).or_else(|| config.url.clone()) else { return Ok(None) };
        let base = parse(&base).ok_or("the model's URL must look like http://127.0.0.1:8080/v1")?;
        // The config's key is for the config's server, and must not go to another.
        let is_same_server =
            config.url.as_ref().is_none_or(|own| parse(own).is_some_and(|own| own.origin() == base.origin()));
        let api = match env("API").map(|api| api.to_lowercase()).as_deref() {
            None => config.api.filter(|_| is_same_server).unwrap_or_default(),
            Some("openai") => LlmApi::OpenAi,
            Some("anthropic") => LlmApi::Anthropic,
            Some(_) => return Err("PERCEPT_LLM_API must be `openai` or `anthropic`".into()),
        };
        let model = env("MODEL").or_else(|| config.model.clone()).ok_or("the model's URL is set, but not its name")?;
        let key = env("KEY").map(LlmSecret::new).or_else(|| config.key.clone().filter(|_| is_same_server));
        let key = key.filter(|key| !key.reveal().is_empty());
        if key.as_ref().is_some_and(|key| !key.reveal().bytes().all(|byte| matches!(byte, b' '..=b'~'))) {
            return Err("the model's key holds a character that cannot be sent in a header".into());
        }
        Ok(Some(Endpoint { secrets: secrets_of(&base, key.as_ref()), url: chat_url(base, api), model, api, key }))
    }

    /// The URL without its user, password and query.
    pub(super) fn place(&self) -> String {
        self.scrub_reply(&format!("{}{}", self.url.origin().ascii_serialization(), self.url.path()))
    }

    /// A server's complaint, without the credentials that it may have echoed.
    pub(super) fn scrub(&self, text: &str) -> String {
        static BASIC: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"Basic [\w+/]{8,}=*").expect("it is valid"));
        BASIC.replace_all(&self.hide(text, 3), HIDDEN).into_owned()
    }

    pub(super) fn scrub_reply(&self, text: &str) -> String {
        self.hide(text, SHORTEST_REAL_KEY)
    }

    fn hide(&self, text: &str, shortest: usize) -> String {
        let secrets = self.secrets.iter().map(LlmSecret::reveal).filter(|secret| secret.len() >= shortest);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }
}

fn parse(url: &LlmSecret) -> Option<Url> {
    Url::parse(url.reveal()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// People give a bare host, a base URL or the whole route.
fn chat_url(mut url: Url, api: LlmApi) -> Url {
    let base = url.path().trim_end_matches('/');
    let (route, lacks_version) = match api {
        LlmApi::OpenAi => ("/chat/completions", base.is_empty()),
        LlmApi::Anthropic => ("/messages", !base.ends_with("/v1")),
    };
    let path = match base.ends_with(route) {
        true => base.to_owned(),
        false => format!("{base}{}{route}", if lacks_version { "/v1" } else { "" }),
    };
    url.set_path(&path);
    url
}

fn secrets_of(url: &Url, key: Option<&LlmSecret>) -> Vec<LlmSecret> {
    let pairs = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let in_query = pairs.filter(|(name, _)| !name.contains("version")).map(|(_, value)| value);
    // A user with no password is a token.
    let written = in_query.chain([url.password().unwrap_or(url.username())]);
    let mut secrets: Vec<LlmSecret> =
        written.flat_map(|text| [text.to_owned(), unescape(text)]).map(LlmSecret::new).chain(key.cloned()).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.reveal().len()));
    secrets
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(config: &str, env: &[(&str, &str)]) -> Endpoint {
        let env = |name: &str| env.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        Endpoint::from_settings(&toml::from_str(config).unwrap(), env).unwrap().unwrap()
    }

    #[test]
    fn any_usual_spelling_of_a_url_leads_to_the_route() {
        for (url, api, route) in [
            ("http://h", "openai", "http://h/v1/chat/completions"),
            ("http://h/api/v4/", "openai", "http://h/api/v4/chat/completions"),
            ("http://h/x/chat/completions?api-version=1", "openai", "http://h/x/chat/completions?api-version=1"),
            ("http://h/v1", "anthropic", "http://h/v1/messages"),
            ("http://h/anthropic", "Anthropic", "http://h/anthropic/v1/messages"),
        ] {
            assert_eq!(choose("model = 'm'", &[("URL", url), ("API", api)]).url.as_str(), route);
        }
    }

    #[test]
    fn the_configured_key_goes_to_the_configured_server_only() {
        let config = "url = 'https://one.test/v1'\nmodel = 'm'\nkey = 'hunter22'";
        assert!(choose(config, &[("URL", "https://one.test/v2")]).key.is_some());
        assert!(choose(config, &[("URL", "https://two.test/v1")]).key.is_none());
        assert!(!format!("{:?}", toml::from_str::<LlmConfig>(config).unwrap()).contains("hunter22"));
    }

    #[test]
    fn keys_and_passwords_are_hidden_in_every_spelling() {
        let endpoint = choose("model = 'm'\nkey = 'sk-1'", &[("URL", "http://me:p%40ss@h/v1?token=abcd")]);
        assert_eq!(endpoint.place(), "http://h/v1/chat/completions");
        assert_eq!(endpoint.scrub("sk-1 p@ss p%40ss abcd Basic bWU6cEBzcw=="), [HIDDEN; 5].join(" "));
    }
}
