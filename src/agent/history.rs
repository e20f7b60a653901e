//! The messages of a conversation with a model.
//!
//! They are only ever added to, so that a server can cache them. When they outgrow the context, the
//! older half of the steps is replaced by a line for each.

use serde::{Deserialize, Serialize};

use crate::model::llm::{Message, estimate_tokens};

/// An opening, and then for each of the latest steps the model's reply and what it was told of it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct History(Vec<Message>);

impl History {
    /// The messages, oldest first.
    pub fn messages(&self) -> Vec<Message> {
        self.0.clone()
    }

    /// How many steps are here whole.
    pub fn steps(&self) -> usize {
        self.0.len() / 2
    }

    /// Adds a message.
    pub fn push(&mut self, message: Message) {
        self.0.push(message);
    }

    /// Estimates the size of all messages.
    pub fn tokens(&self) -> u64 {
        tokens(&self.0)
    }

    /// How many of the latest steps fit a size. The last one always does.
    pub fn steps_within(&self, budget_tokens: u64) -> usize {
        let mut used = 0;
        let fitting = self.0.rchunks_exact(2).take_while(|step| {
            used += tokens(step);
            used <= budget_tokens
        });
        fitting.count().max(1).min(self.steps())
    }

    /// Keeps the latest `steps`, behind a new opening.
    pub fn restart(&mut self, opening: String, steps: usize) {
        self.0.splice(..self.0.len() - 2 * steps, [Message::User(opening)]);
    }
}

fn tokens(messages: &[Message]) -> u64 {
    let size = |(Message::User(text) | Message::Assistant(text)): &Message| estimate_tokens(text);
    messages.iter().map(size).sum::<usize>() as u64
}
