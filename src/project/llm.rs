//! Connects to the language model that the user chose.

use serde_json::{Value, json};

use super::{Event, IndexOptions, Listener, locate};
use crate::config::LlmConfig;
use crate::model::llm::{Client, Endpoint, Remark};
use crate::model::prompts::Prompts;
use crate::util::error::{Error, Result};

/// The user's settings for the language model, from which clients are made.
#[derive(Clone)]
pub struct Llm {
    /// The `[llm]` section of the user's config.
    pub config: LlmConfig,
    /// Receives the clients' warnings and notices.
    pub(super) listener: Listener,
}

impl Llm {
    /// Returns a client, or `None` if no model is set.
    pub fn client(&self) -> Result<Option<Client>> {
        self.endpoint()?.map(|endpoint| self.connect(endpoint)).transpose()
    }

    /// Returns a client, or the error `no-model` if no model is set.
    pub fn required_client(&self) -> Result<Client> {
        self.client()?.ok_or_else(|| {
            Error::new("no-model", "this needs a language model, and none is set")
                .hint("set PERCEPT_LLM_URL and PERCEPT_LLM_MODEL, or [llm] in your config")
        })
    }

    /// Returns a client for other settings than the user's, or for another model of their server.
    pub fn other_client(&self, config: Option<&LlmConfig>, model: Option<&str>) -> Result<Client> {
        let endpoint =
            Endpoint::choose_other(config.unwrap_or(&self.config), config.is_none(), model);
        let llm =
            Llm { config: config.unwrap_or(&self.config).clone(), listener: self.listener.clone() };
        let missing = || Error::new("no-model", "a member's `llm` has no `url`");
        llm.connect(endpoint.map_err(|cause| Error::new("bad-config", cause))?.ok_or_else(missing)?)
    }

    /// Loads the agent layer's prompts, including the user's own versions of them.
    pub fn prompts(&self) -> Result<Prompts> {
        Prompts::load(locate::user_views_dir().as_deref())
    }

    /// Creates a client for `endpoint`.
    pub(super) fn connect(&self, endpoint: Endpoint) -> Result<Client> {
        let listener = self.listener.clone();
        Ok(Client::new(endpoint, &self.config, move |remark| match remark {
            Remark::Warning(message) => listener.warn(message),
            Remark::Notice(message) => listener.send(Event::Notice(message)),
        })?)
    }

    /// Returns the endpoint that the environment or the config names, if either does.
    pub(super) fn endpoint(&self) -> Result<Option<Endpoint>> {
        Endpoint::choose(&self.config).map_err(|cause| {
            Error::new("bad-config", cause)
                .hint("see PERCEPT_LLM_URL, _MODEL, _KEY and _API, or [llm] in your config")
        })
    }

    /// Returns how many tokens may be spent on summaries, or `None` for no cap.
    pub(super) fn token_cap(&self, options: IndexOptions) -> Option<u64> {
        options.max_tokens.or((!options.yes).then_some(self.config.max_tokens))
    }
}

/// Returns the JSON Schema of a text in a model's reply that has from 1 to `max` characters.
pub fn text_schema(max: usize) -> Value {
    json!({ "type": "string", "minLength": 1, "maxLength": max })
}
