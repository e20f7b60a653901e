//! Offers the library's commands as MCP tools.
//!
//! The schemas give only each parameter's type, because clients differ in which parts of JSON
//! Schema they accept, and every word costs tokens in each of a client's prompts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use percept::command::{Arguments, Command, Context, Effect, object_schema};
use percept::{Project, printable};
use rmcp::model::{Tool, ToolAnnotations, object};
use serde_json::json;

use super::pages;
use crate::server;

const MAX_RESULTS: usize = 5000;

/// The entry of a command in `tools/list`.
pub fn describe(command: &Command) -> Tool {
    let schema = object_schema(&command.parameters, |schema| json!({ "type": schema["type"] }));
    let annotations = match command.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Remembers => ToolAnnotations::new().destructive(false),
        Effect::WritesFiles => ToolAnnotations::new().destructive(true),
    };
    Tool::new(command.name, command.description, object(schema)).with_annotations(annotations)
}

/// Runs a command and gives its text. An error is text from which a model can correct its call.
pub fn call(
    command: &Command,
    project: &Project,
    given: Arguments,
    is_cancelled: Arc<AtomicBool>,
) -> Result<String, String> {
    let (call, arguments) = command.parse(given).map_err(|error| error.to_string())?;
    let number = |name: &str| Some(arguments.get(name)?.as_u64()? as usize);
    let limit =
        number("limit").map(|limit| if limit == 0 { MAX_RESULTS } else { limit.min(MAX_RESULTS) });
    let view = arguments.get("view").and_then(|view| view.as_str()).map(String::from);
    let page = number("page").unwrap_or(1).max(1);
    // The default budget never fills a page, so asking for a later page implies no budget.
    let text = Some(server::text_options(number("budget").or((page > 1).then_some(0))));
    let mut options = server::ask_options(limit, number("offset"), view);
    options.is_cancelled = is_cancelled;
    let text = match call.run(&Context { project, options, text }) {
        Ok(reply) => reply.body,
        Err(error) if error.code == "indexing" => format!("No answer yet: {error}\n"),
        Err(error) => return Err(printable(&error.to_string())),
    };
    match command.parameter("page") {
        Some(_) => pages::page(&text, page),
        None => Ok(pages::truncate(&text)),
    }
}
