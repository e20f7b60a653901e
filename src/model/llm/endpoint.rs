//! Reads the user's choice of server and model.

use super::server::{Route, Server};
use crate::config::{LlmApi, LlmConfig, LlmSecret};

/// A server and a model on it. This has no `Debug`, since the URL may hold a password.
pub struct Endpoint {
    /// The model's name.
    pub model: String,
    /// The protocol that the server speaks.
    pub(super) api: LlmApi,
    /// The server's URL and credentials.
    pub(super) server: Server,
}

impl Endpoint {
    /// Reads the environment, and then the user's config. Returns `None` if neither has a URL.
    pub fn choose(config: &LlmConfig) -> Result<Option<Endpoint>, String> {
        Endpoint::from_settings(config, |name| std::env::var(format!("PERCEPT_LLM_{name}")).ok())
    }

    /// As [`Endpoint::choose`], with another model if one is given.
    pub fn choose_other(
        config: &LlmConfig,
        heeds_environment: bool,
        model: Option<&str>,
    ) -> Result<Option<Endpoint>, String> {
        let variable = |name: &str| {
            std::env::var(format!("PERCEPT_LLM_{name}")).ok().filter(|_| heeds_environment)
        };
        Endpoint::from_settings(config, |name| {
            model.filter(|_| name == "MODEL").map(String::from).or_else(|| variable(name))
        })
    }

    fn from_settings(
        config: &LlmConfig,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Endpoint>, String> {
        let env = |name: &str| {
            env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let Some(base) = env("URL").map(LlmSecret::new).or_else(|| config.url.clone()) else {
            return Ok(None);
        };
        let parse = |url: &LlmSecret| Server::parse_url(url.reveal());
        let base = parse(&base).ok_or("the model's URL must look like http://127.0.0.1:8080/v1")?;
        // The config's key, headers and fields are for the config's server, and must not go to
        // another.
        let is_same_server = config
            .url
            .as_ref()
            .is_none_or(|own| parse(own).is_some_and(|own| own.origin() == base.origin()));
        let api = match env("API").map(|api| api.to_lowercase()).as_deref() {
            None => config.api.filter(|_| is_same_server).unwrap_or_default(),
            Some("openai") => LlmApi::OpenAi,
            Some("anthropic") => LlmApi::Anthropic,
            Some(_) => return Err("PERCEPT_LLM_API must be `openai` or `anthropic`".into()),
        };
        let model = env("MODEL")
            .or_else(|| config.model.clone())
            .ok_or("the model's URL is set, but not its name")?;
        let key = env("KEY")
            .map(LlmSecret::new)
            .or_else(|| config.key.clone().filter(|_| is_same_server));
        let mut server = Server::new(base, Route::Chat(api), key)?;
        if is_same_server {
            server = server.with_extras(&config.extra_headers, &config.extra_body)?;
        }
        Ok(Some(Endpoint { model, api, server }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(config: &str, env: &[(&str, &str)]) -> Endpoint {
        let env = |name: &str| {
            env.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string())
        };
        Endpoint::from_settings(&toml::from_str(config).unwrap(), env).unwrap().unwrap()
    }

    #[test]
    fn the_configured_secrets_belong_to_the_configured_server_only() {
        let config = "url = 'https://one.test/v1'\nmodel = 'm'\nkey = 'hunter22'\n\
                      extra_headers.x-team = 'hunter23'";
        let knows_key = |url: &str| {
            choose(config, &[("URL", url)]).server.scrub_reply("hunter22") != "hunter22"
        };
        assert!(knows_key("https://one.test/v2") && !knows_key("https://two.test/v1"));
        assert!(!format!("{:?}", toml::from_str::<LlmConfig>(config).unwrap()).contains("hunter2"));
    }

    #[test]
    fn the_protocol_may_be_written_in_any_case() {
        let endpoint = choose("model = 'm'", &[("URL", "http://h"), ("API", "Anthropic")]);
        assert_eq!(endpoint.server.place(), "http://h/v1/messages");
    }
}
