//! The state of a team's conversation, which the manager and the members add to.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::definition::Team;
use crate::agent::Supervisor;
use crate::agent::record::{Conversation, Run};
use crate::agent::session::TeamMessage;
use crate::agent::tools::ToolRunner;
use crate::model::llm::{Usage, estimate_tokens};
use crate::model::prompts::Prompts;
use crate::project::{Project, RunStore};
use crate::util::error::Result;
use crate::util::text::one_line;

/// The most messages that a prompt has, counting those that are cut down to a line.
const MAX_SHOWN: usize = 200;
const BRIEF_CHARS: usize = 160;

/// A team at work.
pub struct GroupChat<'a> {
    pub project: &'a Project,
    pub team: &'a Team,
    pub run: &'a mut Run,
    pub tools: ToolRunner<'a>,
    pub prompts: Prompts,
    pub supervisor: &'a dyn Supervisor,
    /// What the team may still spend.
    pub requests_left: u64,
    pub tokens_left: u64,
}

impl GroupChat<'_> {
    pub fn conversation(&mut self) -> &mut Conversation {
        self.run.team.get_or_insert_default()
    }

    /// Tells the whole team something, or with an `action` the result of that call.
    pub fn post(&mut self, speaker: &str, action: &str, text: &str) {
        let message = TeamMessage {
            speaker: speaker.into(),
            action: action.into(),
            text: text.trim_end().into(),
        };
        self.supervisor.on_message(&message);
        self.conversation().messages.push(message);
    }

    /// Books what a speaker's requests cost.
    pub fn charge(&mut self, speaker: &str, usage: Usage) {
        self.requests_left = self.requests_left.saturating_sub(usage.requests.max(1));
        self.tokens_left = self.tokens_left.saturating_sub(usage.tokens());
        self.run.transcript.usage += usage;
        *self.conversation().tokens.entry(speaker.into()).or_default() += usage.tokens();
    }

    pub fn save(&mut self) -> Result<()> {
        self.run.charts.extend(self.tools.take_charts());
        RunStore(self.project).put(self.run)
    }

    /// The conversation for a prompt. The latest messages are whole, up to `budget` tokens. Of
    /// those for which `is_brief` holds, there is only the start.
    pub fn context(&self, budget: u64, is_brief: impl Fn(&TeamMessage) -> bool) -> Json {
        let all = self.run.team.as_ref().map_or(&[][..], |own| &own.messages);
        let (mut messages, mut used) = (all[all.len().saturating_sub(MAX_SHOWN)..].to_vec(), 0);
        for message in messages.iter_mut().filter(|message| is_brief(message)) {
            message.text = one_line(&message.text, BRIEF_CHARS);
        }
        let whole = messages.iter().rev().take_while(|message| {
            used += estimate_tokens(&message.text) as u64;
            used <= budget
        });
        let shortened = messages.len().saturating_sub(whole.count().max(1));
        json!({ "task": self.run.goal, "messages": messages, "shortened": shortened, "staged": self.run.changes.paths() })
    }

    /// The names and descriptions of the members, apart from one.
    pub fn members_but(&self, name: &str) -> Vec<Json> {
        let others = self.team.members.iter().filter(|member| member.name != name);
        others
            .map(|member| json!({ "name": member.name, "description": member.description }))
            .collect_vec()
    }
}
