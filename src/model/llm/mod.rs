//! A blocking client for OpenAI-compatible and Anthropic servers.
//!
//! Servers that claim one protocol differ in the requests that they accept, so the client finds
//! that out and remembers it. Nothing here knows what is being asked, and nothing that it returns
//! contains an API key.

mod client;
mod conform;
mod endpoint;
mod json;
mod limiter;
mod refusal;
mod server;
mod wire;

use crate::util::error::Error;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use client::Client;
pub use endpoint::Endpoint;
pub use json::strict_object;
pub use refusal::Refusal;
pub use server::{RequestError, Route, Server};

/// A conversation for the model to continue.
#[derive(Clone, Debug)]
pub struct Chat {
    /// The system prompt.
    pub system: String,
    /// The turns so far, oldest first.
    pub messages: Vec<Message>,
    /// The longest reply that is wanted. Room for hidden reasoning is added where a model needs it.
    pub reply_tokens: u64,
    /// The JSON Schema that the reply has to fit, or `None` for plain text.
    pub schema: Option<Json>,
    /// The next request will begin with these messages, so a server should cache them.
    pub is_continued: bool,
}

/// One turn of a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    User(String),
    Assistant(String),
}

/// A model's answer.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The answer, without any reasoning.
    pub text: String,
    /// The model ran out of tokens.
    pub is_cut_off: bool,
    /// The server read only a part of the prompt.
    pub is_prompt_cut: bool,
}

/// What the server billed, or an estimate if it does not say. Unusable replies count too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// A message for the user that does not stop the work.
#[derive(Clone, Copy, Debug)]
pub enum Remark<'a> {
    Warning(&'a str),
    Notice(&'a str),
}

/// Why a chat got no usable reply.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LlmError {
    /// No request can succeed for now. The client sends no more, and gives this error to every
    /// caller.
    #[error("{0}")]
    Unavailable(String),
    /// The server will not take this request, perhaps for its length. A smaller one may do.
    #[error("{0}")]
    Rejected(String),
    /// The model or a filter objects to some text in this request, which says nothing about other
    /// requests.
    #[error("{0}")]
    Declined(String),
    /// The reply was empty, or did not fit the schema.
    #[error("the model's reply was of no use: {0}")]
    BadReply(String),
}

impl Chat {
    /// Estimates the size of the prompt.
    pub fn estimate_input_tokens(&self) -> u64 {
        self.texts().map(|text| estimate_tokens(text) as u64).sum()
    }

    /// Estimates the size of the reply's schema, which most servers bill as input.
    pub fn estimate_schema_tokens(&self) -> u64 {
        let sent = self.schema.iter().map(|schema| wire::without_repeats(schema).to_string());
        sent.map(|text| estimate_tokens(&text) as u64).sum()
    }

    /// Returns a lower bound on the prompt's tokens: about half of what tokenizers count, in any
    /// script. White space and repeated characters are left out, since they may be nearly free.
    fn min_input_tokens(&self) -> u64 {
        let mut characters: Vec<char> = self.texts().flat_map(|text| text.chars()).collect();
        characters.retain(|character| !character.is_whitespace());
        characters.dedup();
        // Chinese, Japanese and Korean begin here, and have fewer characters to a token.
        characters.iter().map(|character| if *character >= '\u{2e80}' { 2 } else { 1 }).sum::<u64>()
            / 7
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        self.messages
            .iter()
            .map(|(Message::User(text) | Message::Assistant(text))| text)
            .chain([&self.system])
    }
}

impl Usage {
    /// Returns the sum of input and output tokens.
    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Usage) {
        self.requests += more.requests;
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
    }
}

/// Estimates how many tokens a text takes.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(token_sevenths).sum::<usize>().div_ceil(7)
}

/// Returns a character's cost in sevenths of a token. A token is about 3.5 ASCII characters, or one
/// other character.
pub fn token_sevenths(character: char) -> usize {
    if character.is_ascii() { 2 } else { 7 }
}

impl From<LlmError> for Error {
    fn from(error: LlmError) -> Error {
        Error::new("llm", error.to_string())
    }
}
