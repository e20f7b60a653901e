//! The agent layer's prompts. They say what a model may do, so only the user can replace them, and
//! a project cannot.

use std::path::Path;

use itertools::Itertools;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::Value as Json;

use crate::config::resources;
use crate::model::llm::{Chat, Message, strict_object};
use crate::util::error::{Error, Result};
use crate::util::text::one_line;

const TEMPLATE_STEPS: u64 = 10_000_000;

/// The prompt templates.
pub struct Prompts(Environment<'static>);

impl Prompts {
    /// Loads the built-in templates, and the user's replacements from `user_views`.
    pub fn load(user_views: Option<&Path>) -> Result<Prompts> {
        let (files, mut environment) = (resources::user_views(user_views)?, Environment::new());
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        environment.set_syntax(syntax.expect("the default delimiters are valid"));
        environment.set_fuel(Some(TEMPLATE_STEPS));
        environment
            .set_loader(move |name| Ok(files.get(name).map(|text| text.replace("\r\n", "\n"))));
        environment.add_filter("line", |text: String, max_chars: usize| one_line(&text, max_chars));
        environment.add_filter("quoted", |text: String| Json::from(text).to_string());
        // The prefix keeps a line of a project's text from passing for a line of the prompt.
        environment.add_filter("fenced", |text: String| {
            text.lines().map(|line| format!("│{line}")).join("\n")
        });
        Ok(Prompts(environment))
    }

    /// Renders the template `_NAME.jinja`.
    pub fn render(&self, name: &str, context: &Json) -> Result<String> {
        let file = format!("_{name}.jinja");
        render(&self.0, &file, context)
            .map_err(|error| Error::new("bad-view", format!("the prompt {file} failed: {error}")))
    }

    /// Builds a request from the template `name`. The reply is to be an object with `properties`,
    /// which maps each name to its schema.
    pub fn chat(
        &self,
        name: &str,
        context: &Json,
        properties: Json,
        reply_tokens: u64,
    ) -> Result<Chat> {
        let (system, request) =
            (self.render("agent-system", context)?, self.render(name, context)?);
        Ok(Chat {
            system,
            messages: vec![Message::User(request)],
            reply_tokens,
            schema: Some(object(properties)),
            is_continued: false,
        })
    }
}

/// The schema of an object with just these properties.
pub fn object(properties: Json) -> Json {
    strict_object(serde_json::from_value(properties).unwrap_or_default())
}

/// The schema of an integer from `least` to `most`.
pub fn integer(least: usize, most: usize) -> Json {
    serde_json::json!({ "type": "integer", "minimum": least, "maximum": most })
}

/// Renders a template, and trims the white space around the result.
pub fn render(
    environment: &Environment<'_>,
    name: &str,
    context: &Json,
) -> std::result::Result<String, minijinja::Error> {
    Ok(environment.get_template(name)?.render(Value::from(Serde(context)))?.trim().to_owned())
}
