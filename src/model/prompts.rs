//! The agent layer's prompts. They say what a model may do, so a project cannot replace them; its
//! user can.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::Value as Json;

use crate::config::resources;
use crate::model::llm::{Chat, Message, strict_object};
use crate::util::error::{Error, Result};
use crate::util::text::one_line;

const TEMPLATE_STEPS: u64 = 10_000_000;

pub struct Prompts(Environment<'static>);

impl Prompts {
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
        environment
            .add_filter("line", |text: String, most_chars: usize| one_line(&text, most_chars));
        environment.add_filter("quoted", |text: String| Json::from(text).to_string());
        // No line of a project's text can then pass for one of the prompt's own.
        environment.add_filter("fenced", |text: String| {
            text.lines().map(|line| format!("│{line}")).collect::<Vec<_>>().join("\n")
        });
        Ok(Prompts(environment))
    }

    pub fn render(&self, name: &str, context: &Json) -> Result<String> {
        let file = format!("_{name}.jinja");
        let text = self
            .0
            .get_template(&file)
            .and_then(|template| template.render(Value::from(Serde(context))));
        text.map(|text| text.trim().to_owned())
            .map_err(|error| Error::new("bad-view", format!("the prompt {file} failed: {error}")))
    }

    /// One request for an object with these properties, each given by its schema.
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
        })
    }
}

/// The schema of an object with just these properties.
pub fn object(properties: Json) -> Json {
    strict_object(serde_json::from_value(properties).unwrap_or_default())
}
