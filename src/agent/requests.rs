//! Sends requests that do not depend on each other side by side, within a bound.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use serde::de::DeserializeOwned;

use super::Ending;
use crate::model::llm::{Chat, Client, LlmError, Usage};
use crate::project::Project;
use crate::util::error::Result;

/// A model with what may still be spent on it.
pub struct Requests {
    pub client: Client,
    concurrency: usize,
    pub max_requests: u64,
    pub max_tokens: u64,
    pub usage: Usage,
    /// The bound that kept a request from being sent.
    pub stopped: Option<Ending>,
}

impl Requests {
    /// Begins with nothing spent, and sends as many at once as the user's config allows.
    pub fn new(project: &Project, client: Client, max_requests: u64, max_tokens: u64) -> Requests {
        let concurrency = project.llm.config.concurrency.get();
        Requests {
            client,
            concurrency,
            max_requests,
            max_tokens,
            usage: Usage::default(),
            stopped: None,
        }
    }

    /// Returns the reply to each chat. It is `None` where the reply could not be used, and for the
    /// chats that no longer fit the bound.
    pub fn ask_all<T: DeserializeOwned + Send>(
        &mut self,
        chats: &[Chat],
    ) -> Result<Vec<Option<T>>> {
        let mut replies = Vec::new();
        while replies.len() < chats.len() && self.stopped.is_none() {
            // Each request is counted at its worst until it is answered.
            let mut worst = self.usage.tokens();
            let fitting = chats[replies.len()..].iter().take_while(|chat| {
                worst += chat.estimate_input_tokens() + chat.reply_tokens;
                worst <= self.max_tokens
            });
            let left = self.max_requests.saturating_sub(self.usage.requests);
            let wave = fitting.take(usize::try_from(left).unwrap_or(usize::MAX)).collect_vec();
            self.stopped = wave.is_empty().then_some(if left == 0 {
                Ending::OutOfSteps
            } else {
                Ending::OutOfTokens
            });
            let outcomes = self.send::<T>(&wave);
            self.usage += self.client.take_usage();
            for outcome in outcomes {
                replies.push(match outcome {
                    Err(LlmError::BadReply(_) | LlmError::Declined(_)) => None,
                    other => Some(other?),
                });
            }
        }
        replies.resize_with(chats.len(), || None);
        Ok(replies)
    }

    fn send<T: DeserializeOwned + Send>(
        &self,
        chats: &[&Chat],
    ) -> Vec<std::result::Result<T, LlmError>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indexes
                .map_while(|index| Some((index, self.client.ask_for((*chats.get(index)?).clone()))))
                .collect_vec()
        };
        let outcomes = std::thread::scope(|scope| {
            let workers =
                (0..self.concurrency.min(chats.len())).map(|_| scope.spawn(work)).collect_vec();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("a request does not panic"))
                .collect_vec()
        });
        outcomes
            .into_iter()
            .sorted_by_key(|(index, _)| *index)
            .map(|(_, outcome)| outcome)
            .collect()
    }
}
