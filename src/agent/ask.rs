//! Answers a question: the model starts from what `explore` finds, and writes query statements until
//! it has seen enough.

use serde::Serialize;
use serde_json::json;

use super::session::{AgentOptions, Ending, Session, Step, Supervisor, Transcript, Turn};
use super::tools::{Argument, Call, ToolRunner};
use super::{Agent, calc, model_view};
use crate::model::llm::{Chat, Client};
use crate::model::prompts::Prompts;
use crate::project::citations::{self, Citation};
use crate::project::{AskOptions, Project, Request};
use crate::query;
use crate::util::error::{Error, Result};
use crate::util::text::printable;

/// How many statements of one reply are run.
const MAX_STATEMENTS: usize = 4;
/// The budget that the results of one reply's statements share.
const RESULT_TOKENS: usize = 3000;
/// The budget of what `explore` finds for the question.
const FACT_TOKENS: usize = 3000;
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
    /// The SVG files of the charts that were drawn.
    pub charts: Vec<String>,
}

struct AskSession<'a> {
    project: &'a Project,
    prompts: Prompts,
    system: String,
    question: &'a str,
    answer: Option<String>,
    options: &'a AgentOptions,
    supervisor: &'a dyn Supervisor,
    charts: Vec<String>,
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
        let mut session = AskSession {
            project,
            prompts,
            system,
            question,
            answer: None,
            options,
            supervisor,
            charts: Vec::new(),
        };
        let mut transcript = Transcript::default();
        let ending = session.drive(
            &mut transcript,
            &client,
            project.llm.config.context_tokens.get(),
            options,
            supervisor,
        )?;
        let AskSession { answer, charts, .. } = session;
        let citations = citations::check(project, answer.as_deref(), &AskOptions::default())?;
        let Transcript { steps, usage, .. } = transcript;
        Ok(AskReport { answer, ending, citations, steps, tokens: usage.tokens(), charts })
    }
}

impl Session for AskSession<'_> {
    const MAX_STEPS: usize = 8;
    const MAX_TOKENS: u64 = 100_000;

    fn frame(&self) -> Result<Chat> {
        let (system, messages) = (self.system.clone(), Vec::new());
        Ok(Chat { system, messages, reply_tokens: REPLY_TOKENS, schema: None, is_continued: true })
    }

    fn opening(&mut self, earlier: &[Step], steps_left: usize) -> Result<String> {
        let facts = model_view::facts(self.project, self.question, FACT_TOKENS)?;
        let context = json!({ "question": self.question, "facts": facts, "earlier": earlier, "steps_left": steps_left });
        self.prompts.render("ask-opening", &context)
    }

    fn feedback(&mut self, step: &Step, steps_left: usize) -> Result<String> {
        let context = json!({ "question": self.question, "step": step, "steps_left": steps_left });
        self.prompts.render("ask-results", &context)
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn> {
        let reply = match client.chat(&chat) {
            Ok(reply) => reply,
            Err(error) => return Ok(Err(error)),
        };
        let code = calc::code_blocks(&reply.text, &["calc"]).concat();
        if !code.is_empty() {
            let (mut tools, arguments) = (
                ToolRunner::new(self.project, self.options, self.supervisor)?,
                vec![Argument { name: "code".into(), value: code }],
            );
            let action = Call::describe("calc", &arguments);
            let result = model_view::or_mistake(
                tools
                    .check("calc", arguments)
                    .and_then(|call| tools.call(&call, &mut Default::default())),
            )?;
            self.charts.extend(tools.take_charts());
            return Ok(Ok((
                Step { thoughts: reply.text.clone(), action, result, ..Step::default() },
                reply.text,
            )));
        }
        let statements = query::bracketed(&reply.text);
        if statements.is_empty() {
            self.answer =
                Some(reply.text.clone() + if reply.is_cut_off { " … (cut off)" } else { "" });
            return Ok(Ok((Step { action: "answer".into(), ..Step::default() }, reply.text)));
        }
        let count = statements.len().min(MAX_STATEMENTS);
        let request = Request::query(
            statements[..count]
                .iter()
                .map(|statement| format!("<{statement}>\n"))
                .collect::<String>(),
        );
        let mut result = model_view::or_mistake(model_view::view(
            self.project,
            &request,
            &AskOptions::default(),
            RESULT_TOKENS,
        ))?;
        if statements.len() > count {
            result += &format!("! only the first {MAX_STATEMENTS} statements were run\n");
        }
        let action = format!("<{}>", statements[..count].join("> <"));
        Ok(Ok((
            Step { thoughts: reply.text.clone(), action, result, ..Step::default() },
            reply.text,
        )))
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
        let charts: String = self.charts.iter().map(|chart| format!("Chart: {chart}\n")).collect();
        printable(&format!("{answer}\n{charts}{}", citations::warnings(&self.citations)))
    }
}
