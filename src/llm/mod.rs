//! A blocking client for OpenAI-compatible and Anthropic servers.
//!
//! Servers that claim one protocol differ in what they take, so the client finds that out and remembers it. Nothing
//! here knows what is asked, and no key is in anything that it returns.

mod client;
mod conform;
mod endpoint;
mod gate;
mod json;
mod refusal;
mod wire;

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use client::Client;
pub use endpoint::Endpoint;
pub use json::strict_object;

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
}

/// What the server billed, or an estimate where it does not say. Replies that were of no use count too.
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
    /// No request can succeed for now. The client sends no more, and gives this error to every caller.
    #[error("{0}")]
    Unavailable(String),
    /// The server will not take this request, for its length or its content. A smaller one may do.
    #[error("{0}")]
    Rejected(String),
    #[error("the model's reply was of no use: {0}")]
    BadReply(String),
}

impl Chat {
    pub fn estimate_input_tokens(&self) -> u64 {
        let texts = self.messages.iter().map(|(Message::User(text) | Message::Assistant(text))| text);
        texts.chain([&self.system]).map(|text| estimate_tokens(text) as u64).sum()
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
