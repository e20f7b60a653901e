//! The user's settings for search by meaning.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::LlmSecret;

/// Where vectors come from. By default it is a local model, which `index` downloads.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EmbeddingsConfig {
    /// No vectors and no download. `PERCEPT_EMBED=off` or `on` overrules it.
    pub off: bool,
    /// A folder with the local model's `config.json`, `tokenizer.json` and `model.safetensors`, in
    /// place of a download. Also `PERCEPT_EMBED_DIR`.
    pub dir: Option<PathBuf>,
    /// The base URL of an OpenAI-compatible server, to use in place of a local model. Also
    /// `PERCEPT_EMBED_URL`.
    pub url: Option<String>,
    /// The model to ask that server for or, with no `url`, the `owner/name` of one to download.
    /// Also `PERCEPT_EMBED_MODEL`.
    pub model: Option<String>,
    /// The server's key. Also `PERCEPT_EMBED_KEY`.
    pub key: Option<String>,
    /// Further fields for the JSON of each request, such as `dimensions = 512`.
    pub extra_body: serde_json::Map<String, serde_json::Value>,
    /// Further HTTP headers for each request.
    pub extra_headers: BTreeMap<String, LlmSecret>,
}

impl EmbeddingsConfig {
    /// Returns these settings with the environment's overrides. `variable` looks up one variable.
    pub fn with_environment(
        mut self,
        variable: impl Fn(&str) -> Option<String>,
    ) -> EmbeddingsConfig {
        let dir = variable("PERCEPT_EMBED_DIR");
        let url = variable("PERCEPT_EMBED_URL");
        // The key, fields and headers in the file must not be sent to another server.
        if url.as_ref().is_some_and(|url| self.url.as_ref().is_some_and(|own| own != url)) {
            self.key = None;
            self.extra_body.clear();
            self.extra_headers.clear();
        }
        let is_off =
            |value: String| ["off", "0", "false", "no"].contains(&value.to_lowercase().as_str());
        EmbeddingsConfig {
            off: variable("PERCEPT_EMBED").map_or(self.off, is_off),
            url: url.or(self.url.filter(|_| dir.is_none())),
            dir: dir.map(PathBuf::from).or(self.dir),
            model: variable("PERCEPT_EMBED_MODEL").or(self.model),
            key: variable("PERCEPT_EMBED_KEY").or(self.key),
            ..self
        }
    }
}

/// Leaves out the key, and also the URL, because a URL may contain a key.
impl fmt::Debug for EmbeddingsConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EmbeddingsConfig")
            .field("off", &self.off)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_from_the_file_does_not_follow_another_url() {
        let file: EmbeddingsConfig =
            toml::from_str("url = 'https://a.example/v1'\nkey = 'k'").unwrap();
        let with_url = |url: &str| {
            file.clone().with_environment(|name| name.ends_with("_URL").then(|| url.into()))
        };
        assert_eq!(with_url("https://a.example/v1").key.as_deref(), Some("k"));
        assert_eq!(with_url("https://b.example/v1").key, None);
    }
}
