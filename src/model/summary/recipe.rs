//! All that goes into a summary besides its input: the model, the prompts and the schemas.

use std::borrow::Cow;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::field::Field;
use super::input::Input;
use super::schema::{Schemas, Shape};
use super::{Result, SummaryError, digest, short_digest};
use crate::config::resources::Files;
use crate::model::llm::{Chat, Message, strict_object};

const SYSTEM: &str = "_summary-system.jinja";
const REQUEST: &str = "_summary-request.jinja";
/// A project's template may loop for ever.
const TEMPLATE_STEPS: u64 = 1_000_000;
/// About what a field takes in a reply. Several times that is allowed.
const TOKENS_PER_FIELD: u64 = 24;

pub struct Recipe {
    pub settings: Settings,
    pub(super) schemas: Schemas,
    environment: Environment<'static>,
    system: String,
    /// Of the model and the prompts.
    wording: i64,
    /// Of everything here. A file that was looked at under the same one need not be again.
    pub(super) hash: i64,
}

/// The user's settings that go into a summary's key. The last ones used are stored, so that
/// summaries can be found while no endpoint is set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The model's name.
    pub model: String,
    /// The token budget for the inputs of one request.
    pub input_tokens: u32,
}

/// The name of a summary: a hash of input, prompt, schema and model.
pub type SummaryKey = String;

/// A project's schemas and prompts.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Ingredients {
    /// Each file's name and text.
    pub(super) schemas: Vec<(String, String)>,
    system: String,
    request: String,
}

impl Ingredients {
    pub fn of(schemas: &Files, views: &Files) -> Ingredients {
        // A checkout on Windows must give the same hashes.
        let [system, request] = [SYSTEM, REQUEST].map(|name| views[name].replace('\r', ""));
        let mut schemas = Vec::from_iter(schemas);
        // A later file has the last word, so the project's own come last.
        schemas.sort_by_key(|(name, text)| (*name != "common.toml", matches!(text, Cow::Owned(_))));
        let schemas = schemas
            .into_iter()
            .map(|(name, text)| (name.clone(), text.replace('\r', "")))
            .collect();
        Ingredients { schemas, system, request }
    }
}

impl Recipe {
    pub fn new(
        settings: Settings,
        Ingredients { schemas: schema_files, system, request }: Ingredients,
    ) -> Result<Recipe> {
        let schemas = Schemas::new(&schema_files)?;
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.expect("the default delimiters are valid"));
        environment.set_fuel(Some(TEMPLATE_STEPS));
        for (name, text) in [(SYSTEM, system), (REQUEST, request.clone())] {
            environment.add_template_owned(name, text).map_err(|error| failed(name, &error))?;
        }
        let system = render(&environment, SYSTEM, &json!({ "language": schemas.language() }))?;
        let wording =
            short_digest(&[settings.model.as_bytes(), system.as_bytes(), request.as_bytes()]);
        let rest = json!([wording, settings.input_tokens, schema_files, env!("CARGO_PKG_VERSION")]);
        let hash = short_digest(&[rest.to_string().as_bytes()]);
        Ok(Recipe { settings, schemas, environment, system, wording, hash })
    }

    pub(super) fn key(&self, input: &Input, shape: &Shape) -> SummaryKey {
        let hash = digest(&[
            &self.wording.to_le_bytes(),
            &shape.hash.to_le_bytes(),
            input.identity().as_bytes(),
        ]);
        hash.to_hex()[..32].to_owned()
    }

    /// One request for several objects. The reply has a property for each, named by [`label`].
    pub(super) fn chat(&self, objects: &[(Input, &Shape)]) -> Result<Chat> {
        let mut fields: Vec<(&(String, Field), Vec<String>)> = Vec::new();
        for (index, field) in objects
            .iter()
            .enumerate()
            .flat_map(|(index, (_, shape))| shape.fields.iter().map(move |field| (index, field)))
        {
            match fields.iter_mut().find(|(known, _)| *known == field) {
                Some((_, labels)) => labels.push(label(index)),
                None => fields.push((field, vec![label(index)])),
            }
        }
        let describe = |((name, field), labels): (&(String, Field), _)| {
            let (form, description) = (field.form(), &field.description);
            json!({ "name": name, "form": form, "description": description, "labels": labels })
        };
        let numbered = || {
            objects.iter().enumerate().map(|(index, (input, shape))| (label(index), input, shape))
        };
        let quoted =
            numbered().map(|(label, input, _)| json!({ "label": label, "json": input.quote() }));
        let context = json!({
            "objects": quoted.collect::<Vec<_>>(),
            "fields": fields.into_iter().map(describe).collect::<Vec<_>>(),
        });
        Ok(Chat {
            system: self.system.clone(),
            messages: vec![Message::User(render(&self.environment, REQUEST, &context)?)],
            reply_tokens: 200
                + 3 * objects.iter().map(|(_, shape)| likely_reply_tokens(shape)).sum::<u64>(),
            schema: Some(strict_object(
                numbered().map(|(label, _, shape)| (label, shape.schema.clone())).collect(),
            )),
        })
    }
}

pub fn label(index: usize) -> String {
    format!("o{}", index + 1)
}

pub fn likely_reply_tokens(shape: &Shape) -> u64 {
    shape.fields.len() as u64 * TOKENS_PER_FIELD
}

fn render(environment: &Environment<'_>, name: &str, context: &impl Serialize) -> Result<String> {
    let text = environment
        .get_template(name)
        .and_then(|template| template.render(Value::from(Serde(context))));
    text.map(|text| text.trim().to_owned()).map_err(|error| failed(name, &error))
}

fn failed(name: &str, error: &minijinja::Error) -> SummaryError {
    SummaryError::Recipe { file: format!("views/{name}"), cause: error.to_string() }
}
