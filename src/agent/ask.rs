//! Answers a question: the model writes statements until it has seen enough.

use serde::Serialize;
use serde_json::json;

use super::Agent;
use super::citations::{self, Citation};
use super::cycle::{self, Agenda, Ending, Ledger, Limits, Step};
use super::{AgentOptions, Supervisor, model_view};
use crate::model::llm::{Chat, Client, LlmError, Message, estimate_tokens};
use crate::model::prompts::Prompts;
use crate::util::error::{Error, Result};
use crate::{AskOptions, Project, Request, query};

const DEFAULT_LIMITS: Limits = Limits { steps: 8, tokens: 100_000 };
const MAX_STATEMENTS: usize = 4;
const RESULT_TOKENS: usize = 1600;
/// Older results than fit in this are cut to a line.
const HISTORY_TOKENS: usize = 5000;
const REPLY_TOKENS: u64 = 1000;

/// A model's answer. It serializes to what `ask --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AskReport {
    /// `None` unless it finished.
    pub answer: Option<String>,
    /// Why it stopped.
    pub ending: Ending,
    /// The records that the answer names.
    pub citations: Vec<Citation>,
    /// The last one is the answer.
    pub steps: Vec<Step>,
    /// How many tokens the model read and wrote.
    pub tokens: u64,
}

struct Inquiry<'a> {
    project: &'a Project,
    prompts: Prompts,
    system: String,
    question: &'a str,
    answer: Option<String>,
}

impl Agent<'_> {
    /// Has the language model answer a question, from the queries that it chooses to run.
    pub fn ask(
        &self,
        question: &str,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<AskReport> {
        if question.trim().is_empty() {
            return Err(Error::new("bad-argument", "there is no question"));
        }
        let (client, prompts) = (self.project.needed_client()?, self.project.prompts()?);
        let system = prompts.render(
            "ask-system",
            &json!({ "map": model_view::map(self.project)?, "most_statements": MAX_STATEMENTS }),
        )?;
        let (mut inquiry, mut ledger) = (
            Inquiry { project: self.project, prompts, system, question, answer: None },
            Ledger::default(),
        );
        let limits = Limits {
            steps: options.max_steps.unwrap_or(DEFAULT_LIMITS.steps),
            tokens: options.max_tokens.unwrap_or(DEFAULT_LIMITS.tokens),
        };
        let ending = cycle::run(&mut inquiry, &mut ledger, &limits, &client, supervisor)?;
        let citations = citations::check(
            self.project,
            inquiry.answer.as_deref().unwrap_or_default(),
            &AskOptions::default(),
        )?;
        Ok(AskReport {
            answer: inquiry.answer,
            ending,
            citations,
            steps: ledger.steps,
            tokens: ledger.usage.tokens(),
        })
    }
}

impl Agenda for Inquiry<'_> {
    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat> {
        let (mut messages, mut shown) = (Vec::new(), 0);
        for step in steps.iter().rev().filter(|step| !step.action.is_empty()) {
            let is_latest = messages.is_empty();
            shown += estimate_tokens(&step.result);
            let context = json!({ "question": self.question, "step": step, "is_condensed": shown > HISTORY_TOKENS, "is_latest": is_latest, "is_last": is_last && is_latest });
            messages.extend([
                Message::User(self.prompts.render("ask-results", &context)?),
                Message::Assistant(step.thoughts.clone()),
            ]);
        }
        messages.push(Message::User(self.question.to_owned()));
        messages.reverse();
        Ok(Chat { system: self.system.clone(), messages, reply_tokens: REPLY_TOKENS, schema: None })
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<std::result::Result<Step, LlmError>> {
        let reply = match client.chat(&chat) {
            Ok(reply) => reply,
            Err(error) => return Ok(Err(error)),
        };
        let statements = query::bracketed(&reply.text);
        if statements.is_empty() {
            self.answer = Some(reply.text + if reply.is_cut_off { " … (cut off)" } else { "" });
            return Ok(Ok(Step { action: "answer".into(), ..Step::default() }));
        }
        let (run, left_out) = statements.split_at(statements.len().min(MAX_STATEMENTS));
        let mut result = String::new();
        for statement in run {
            let view = model_view::view(
                self.project,
                &Request::query(statement),
                &AskOptions::default(),
                RESULT_TOKENS / run.len(),
            );
            let title =
                if statements.len() > 1 { format!("<{statement}>\n") } else { String::new() };
            result.extend([title, model_view::or_mistake(view)?]);
        }
        result.extend(
            (!left_out.is_empty())
                .then(|| format!("! only the first {MAX_STATEMENTS} statements were run\n")),
        );
        let action =
            run.iter().map(|statement| format!("<{statement}>")).collect::<Vec<_>>().join(" ");
        Ok(Ok(Step { thoughts: reply.text, action, result, ..Step::default() }))
    }

    fn is_finished(&self) -> bool {
        self.answer.is_some()
    }
}

impl AskReport {
    /// The answer, and a warning for each id in it that the index lacks.
    pub fn describe(&self) -> String {
        let answer = self
            .answer
            .clone()
            .unwrap_or_else(|| format!("No answer. It {}.", self.ending.describe()));
        crate::printable(&format!("{answer}\n{}", citations::warnings(&self.citations)))
    }
}
