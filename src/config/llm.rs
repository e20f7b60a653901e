//! The user's settings for the language model that writes summaries.

use std::collections::BTreeMap;
use std::fmt;
use std::num::{NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::util::http::DEFAULT_RETRIES;

/// The language model. `PERCEPT_LLM_URL`, `_MODEL`, `_KEY` and `_API` overrule the first four
/// settings.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LlmConfig {
    /// The server's base URL, such as `http://127.0.0.1:8080/v1`. Without one, no model is asked.
    pub url: Option<LlmSecret>,
    /// The model's name on that server.
    pub model: Option<String>,
    /// The API key, if the server wants one.
    pub key: Option<LlmSecret>,
    /// The protocol that the server speaks, by default `openai`.
    pub api: Option<LlmApi>,
    /// Further fields for the JSON of each request, such as `enable_thinking = false`.
    pub extra_body: serde_json::Map<String, serde_json::Value>,
    /// Further HTTP headers for each request.
    pub extra_headers: BTreeMap<String, LlmSecret>,
    /// How many requests may be under way at once.
    pub concurrency: NonZeroUsize,
    /// How long to wait for one reply.
    pub timeout_seconds: NonZeroU64,
    /// How often a request is sent again to a server that is busy or failing.
    pub retries: u32,
    /// How many tokens of project text one request may hold.
    pub input_tokens: NonZeroUsize,
    /// How many tokens the history of `ask` or `run` may take before its older steps are condensed.
    pub context_tokens: NonZeroU64,
    /// How many tokens one `index` may spend on summaries, unless `--yes` or `--max-tokens` is
    /// given.
    pub max_tokens: u64,
    /// How long a watched file must go unsaved before it is summarised again.
    pub quiet_seconds: u32,
}

/// The protocol of a language model's server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LlmApi {
    #[default]
    OpenAi,
    Anthropic,
}

/// A key, or a URL that may hold one.
// It has no `Display` and no `Serialize`, so that it cannot reach a message or a store by accident.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LlmSecret(String);

impl Default for LlmConfig {
    fn default() -> LlmConfig {
        LlmConfig {
            url: None,
            model: None,
            key: None,
            api: None,
            extra_body: serde_json::Map::new(),
            extra_headers: BTreeMap::new(),
            concurrency: const { NonZeroUsize::new(4).unwrap() },
            timeout_seconds: const { NonZeroU64::new(300).unwrap() },
            retries: DEFAULT_RETRIES,
            // With the prompt and the reply, this fits in Ollama's default context of 4,096 tokens.
            input_tokens: const { NonZeroUsize::new(2200).unwrap() },
            context_tokens: const { NonZeroU64::new(48_000).unwrap() },
            max_tokens: 500_000,
            quiet_seconds: 60,
        }
    }
}

impl LlmSecret {
    /// Wraps a key or URL.
    pub fn new(text: String) -> LlmSecret {
        LlmSecret(text)
    }

    /// The secret itself, without the white space that pasting leaves around it.
    pub fn reveal(&self) -> &str {
        self.0.trim()
    }
}

impl fmt::Debug for LlmSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}
