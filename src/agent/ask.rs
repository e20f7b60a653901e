//! Answers a question: the model writes query statements until it has seen enough to answer.

use serde::Serialize;
use serde_json::json;

use super::session::{AgentOptions, Ending, Session, Step, Supervisor, Transcript, Turn};
use super::{Agent, model_view};
use crate::model::llm::{Chat, Client, Message, estimate_tokens};
use crate::model::prompts::Prompts;
use crate::project::citations::{self, Citation};
use crate::project::{AskOptions, Project, Request};
use crate::query;
use crate::util::error::{Error, Result};
use crate::util::text::printable;

/// How many statements of one reply are run.
const MAX_STATEMENTS: usize = 4;
/// The budget that the results of one reply's statements share.
const RESULT_TOKENS: usize = 1600;
/// The latest results are shown whole up to this budget, and older results are cut to a line.
const HISTORY_TOKENS: usize = 5000;
const REPLY_TOKENS: u64 = 1000;

/// A model's answer. It serializes to what `ask --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AskReport {
    /// The answer, or `None` if the model did not finish.
    pub answer: Option<String>,
    /// Why the agent stopped.
    pub ending: Ending,
    /// The records that the answer names.
    pub citations: Vec<Citation>,
    /// The model's steps. If it finished, the last step is the answer.
    pub steps: Vec<Step>,
    /// How many tokens the model read and wrote.
    pub tokens: u64,
}

struct AskSession<'a> {
    project: &'a Project,
    prompts: Prompts,
    system: String,
    question: &'a str,
    answer: Option<String>,
}

impl Agent<'_> {
    /// Has the language model answer a question from the queries that it chooses to run.
    pub fn ask(
        &self,
        question: &str,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<AskReport> {
        if question.trim().is_empty() {
            return Err(Error::new("bad-argument", "there is no question"));
        }
        let project = self.project;
        let client = project.llm.required_client()?;
        let prompts = project.llm.prompts()?;
        let context =
            json!({ "map": model_view::map(project)?, "most_statements": MAX_STATEMENTS });
        let system = prompts.render("ask-system", &context)?;
        let mut session = AskSession { project, prompts, system, question, answer: None };
        let mut transcript = Transcript::default();
        let ending = session.drive(&mut transcript, &client, options, supervisor)?;
        let answer = session.answer;
        let citations = citations::check(project, answer.as_deref(), &AskOptions::default())?;
        let Transcript { steps, usage } = transcript;
        Ok(AskReport { answer, ending, citations, steps, tokens: usage.tokens() })
    }
}

impl Session for AskSession<'_> {
    const MAX_STEPS: usize = 8;
    const MAX_TOKENS: u64 = 100_000;

    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat> {
        let mut messages = Vec::new();
        let mut shown = 0;
        for step in steps.iter().rev().filter(|step| !step.action.is_empty()) {
            let is_latest = messages.is_empty();
            shown += estimate_tokens(&step.result);
            let context = json!({
                "question": self.question, "step": step, "is_condensed": shown > HISTORY_TOKENS,
                "is_latest": is_latest, "is_last": is_last && is_latest
            });
            messages.extend([
                Message::User(self.prompts.render("ask-results", &context)?),
                Message::Assistant(step.thoughts.clone()),
            ]);
        }
        messages.push(Message::User(self.question.to_owned()));
        messages.reverse();
        Ok(Chat { system: self.system.clone(), messages, reply_tokens: REPLY_TOKENS, schema: None })
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn> {
        let reply = match client.chat(&chat) {
            Ok(reply) => reply,
            Err(error) => return Ok(Err(error)),
        };
        let statements = query::bracketed(&reply.text);
        if statements.is_empty() {
            self.answer = Some(reply.text + if reply.is_cut_off { " … (cut off)" } else { "" });
            return Ok(Ok(Step { action: "answer".into(), ..Step::default() }));
        }
        let count = statements.len().min(MAX_STATEMENTS);
        let mut result = String::new();
        for statement in &statements[..count] {
            if count > 1 {
                result += &format!("<{statement}>\n");
            }
            result += &model_view::or_mistake(model_view::view(
                self.project,
                &Request::query(statement),
                &AskOptions::default(),
                RESULT_TOKENS / count,
            ))?;
        }
        if statements.len() > count {
            result += &format!("! only the first {MAX_STATEMENTS} statements were run\n");
        }
        let action = format!("<{}>", statements[..count].join("> <"));
        Ok(Ok(Step { thoughts: reply.text, action, result, ..Step::default() }))
    }

    fn is_finished(&self) -> bool {
        self.answer.is_some()
    }
}

impl AskReport {
    /// Returns the answer, with a warning for each id in it that the index lacks.
    pub fn describe(&self) -> String {
        let answer =
            self.answer.clone().unwrap_or(format!("No answer. It {}.", self.ending.describe()));
        printable(&format!("{answer}\n{}", citations::warnings(&self.citations)))
    }
}
