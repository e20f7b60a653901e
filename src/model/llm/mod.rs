//! A blocking client for OpenAI-compatible and Anthropic servers.
//!
//! Servers that claim one protocol differ in what they take, so the client finds that out and
//! remembers it. Nothing here knows what is asked, and no key is in anything that it returns.

mod client;
mod conform;
mod endpoint;
mod gate;
mod json;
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
pub use server::{Miss, Route, Server};

/// A conversation for the model to go on with.
#[derive(Clone, Debug)]
pub struct Chat {
    pub system: String,
    pub messages: Vec<Message>,
    /// The longest reply that is wanted. Room for hidden reasoning is added where a model needs it.
    pub reply_tokens: u64,
    /// The JSON Schema of the object that the reply is to be. Plain text without one.
    pub schema: Option<Json>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    User(String),
    Assistant(String),
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub text: String,
    /// The model ran out of tokens.
    pub is_cut_off: bool,
    /// The server read only a part of the prompt.
    pub is_prompt_cut: bool,
}

/// What the server billed, or an estimate where it does not say. Replies that were of no use count
/// too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Something that the user should hear of, and that stops nothing.
#[derive(Clone, Copy, Debug)]
pub enum Remark<'a> {
    Warning(&'a str),
    Notice(&'a str),
}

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
    #[error("the model's reply was of no use: {0}")]
    BadReply(String),
}

impl Chat {
    pub fn estimate_input_tokens(&self) -> u64 {
        self.texts().map(|text| estimate_tokens(text) as u64).sum()
    }

    /// About half of what tokenizers count, in any script. White space and repeated characters may
    /// be nearly free.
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

pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(token_sevenths).sum::<usize>().div_ceil(7)
}

/// A token is about 3.5 ASCII characters, or one of any other.
pub fn token_sevenths(character: char) -> usize {
    if character.is_ascii() { 2 } else { 7 }
}

impl From<LlmError> for Error {
    fn from(error: LlmError) -> Error {
        Error::new("llm", error.to_string())
    }
}
