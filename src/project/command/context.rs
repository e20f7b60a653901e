//! What a command runs with, and what it gives back.

use serde::Serialize;

use crate::{AskOptions, Error, Project, ReportFormat, Request, Result, TextOptions};

/// The work of a command. The type that holds the command's arguments implements this.
pub trait Run: Send {
    /// Does the work. Every question to the project must be asked with `context.options`, which
    /// carry the time limit, a run's pending changes and whether private files are hidden.
    fn run(&self, context: &Context<'_>) -> Result<Reply>;

    /// The argument that the command line replaces with standard input when its value is `-`.
    fn stdin_argument(&mut self) -> Option<&mut String> {
        None
    }
}

/// What a front end gives to a command besides its arguments.
pub struct Context<'a> {
    /// The project that is asked.
    pub project: &'a Project,
    /// The page, view and other options that apply to every command.
    pub options: AskOptions,
    /// How to render text, or `None` if JSON is wanted.
    pub text: Option<TextOptions>,
}

/// The result of a command, ready to be printed or sent.
pub struct Reply {
    /// The rendered text or the serialized JSON.
    pub body: String,
    /// Whether the body is JSON. A command that has no text form gives JSON even if asked for text.
    pub is_json: bool,
    /// Decides the exit status on the command line.
    pub outcome: Outcome,
    /// What the reader should know and the body's format has no place for.
    pub notes: Vec<String>,
}

/// How a command that produced a reply went.
pub enum Outcome {
    /// The command did all that was asked.
    Done,
    /// The command worked, and found errors in the project.
    FoundErrors,
    /// A part of the request, such as one statement of a query, could not be done.
    PartlyFailed,
}

impl Context<'_> {
    /// Replies with `data` as JSON, or with the text that `render` makes of it.
    pub(super) fn reply<T: Serialize>(
        &self,
        data: &T,
        render: fn(&Project, &T, TextOptions) -> Result<String>,
    ) -> Result<Reply> {
        match self.text {
            Some(options) => render(self.project, data, options).map(Reply::text),
            None => Reply::json(data),
        }
    }

    /// Replies with a report of problems, of which `errors` are errors.
    pub(super) fn verdict<T: Serialize>(
        &self,
        report: &T,
        errors: usize,
        format: ReportFormat,
        render: fn(&Project, &T, ReportFormat, TextOptions) -> Result<String>,
    ) -> Result<Reply> {
        let reply = match self.text {
            Some(options) => Reply::text(render(self.project, report, format, options)?),
            None if format == ReportFormat::Text => Reply::json(report)?,
            None => {
                return Err(Error::new("bad-argument", "--json and --format exclude each other"));
            }
        };
        Ok(Reply {
            outcome: if errors > 0 { Outcome::FoundErrors } else { Outcome::Done },
            ..reply
        })
    }

    /// Replies with the project's answer to `request`.
    pub(super) fn answer(&self, request: &Request) -> Result<Reply> {
        let answer = self.project.ask(request, &self.options)?;
        let mut reply = self.reply(&answer, Project::render)?;
        if answer.errors().next().is_some() {
            reply.outcome = Outcome::PartlyFailed;
        }
        Ok(reply)
    }
}

impl Reply {
    /// A successful reply of text.
    pub(super) fn text(body: String) -> Reply {
        Reply { body, is_json: false, outcome: Outcome::Done, notes: Vec::new() }
    }

    /// A successful reply of JSON.
    pub(super) fn json(data: &impl Serialize) -> Result<Reply> {
        let body = serde_json::to_string(data).map_err(|cause| Error::new("io", cause.to_string()));
        Ok(Reply { is_json: true, ..Reply::text(body?) })
    }
}
