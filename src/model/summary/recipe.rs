//! All that goes into a summary besides its input: the model, the prompts and the schemas.

use std::borrow::Cow;

use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::field::Field;
use super::input::Input;
use super::schema::{Schemas, SummarySchema};
use super::{Result, SummaryError, digest, short_digest};
use crate::config::resources::Files;
use crate::model::llm::{Chat, Message, strict_object};
use crate::model::prompts;
use crate::record::FileEntry;

const SYSTEM: &str = "_summary-system.jinja";
const REQUEST: &str = "_summary-request.jinja";
/// A project's template may loop for ever.
const TEMPLATE_STEPS: u64 = 1_000_000;
/// The usual size of one field in a reply. A reply may take several times as much.
const TOKENS_PER_FIELD: u64 = 24;

/// The model, prompts and schemas that summaries are written with.
pub struct Recipe {
    pub settings: Settings,
    /// The parsed summary schemas.
    pub(super) schemas: Schemas,
    environment: Environment<'static>,
    system: String,
    /// A hash of the model's name and the prompts.
    prompt_hash: i64,
    /// A hash of the whole recipe. A file that was examined under the same hash need not be
    /// examined again.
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

/// The id of a summary, which is a hash of its input, prompt, schema and model.
pub type SummaryKey = String;

/// The unparsed text of a project's summary schemas and prompts.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct SummarySources {
    /// Each schema file's name and text.
    pub(super) schemas: Vec<(String, String)>,
    system: String,
    request: String,
}

impl SummarySources {
    /// Collects the schema files, and picks the two summary prompts from `views`.
    pub fn of(schemas: &Files, views: &Files) -> SummarySources {
        // A checkout on Windows must give the same hashes.
        let [system, request] = [SYSTEM, REQUEST].map(|name| views[name].replace('\r', ""));
        let mut schemas = Vec::from_iter(schemas);
        // A later file overrides earlier ones, so the project's own files come last.
        schemas.sort_by_key(|(name, text)| (*name != "common.toml", matches!(text, Cow::Owned(_))));
        let schemas = schemas
            .into_iter()
            .map(|(name, text)| (name.clone(), text.replace('\r', "")))
            .collect();
        SummarySources { schemas, system, request }
    }
}

impl Recipe {
    /// Parses the schemas and prompts.
    pub fn new(
        settings: Settings,
        SummarySources { schemas: schema_files, system, request }: SummarySources,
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
        let prompt_hash =
            short_digest(&[settings.model.as_bytes(), system.as_bytes(), request.as_bytes()]);
        let rest =
            json!([prompt_hash, settings.input_tokens, schema_files, env!("CARGO_PKG_VERSION")]);
        let hash = short_digest(&[rest.to_string().as_bytes()]);
        Ok(Recipe { settings, schemas, environment, system, prompt_hash, hash })
    }

    /// Whether nothing of a file may go to the model.
    pub fn is_private(&self, file: &FileEntry) -> bool {
        self.schemas.is_private(file)
    }

    /// Returns the key that the summary of this input is stored under.
    pub(super) fn key(&self, input: &Input, schema: &SummarySchema) -> SummaryKey {
        let hash = digest(&[
            &self.prompt_hash.to_le_bytes(),
            &schema.hash.to_le_bytes(),
            input.identity().as_bytes(),
        ]);
        hash.to_hex()[..32].to_owned()
    }

    /// Builds one request for several objects. The reply has a property for each, named by
    /// [`label`].
    pub(super) fn chat(&self, objects: &[(Input, &SummarySchema)]) -> Result<Chat> {
        let mut fields: Vec<(&(String, Field), Vec<String>)> = Vec::new();
        for (index, field) in objects
            .iter()
            .enumerate()
            .flat_map(|(index, (_, schema))| schema.fields.iter().map(move |field| (index, field)))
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
            objects.iter().enumerate().map(|(index, (input, schema))| (label(index), input, schema))
        };
        let quoted =
            numbered().map(|(label, input, _)| json!({ "label": label, "json": input.quote() }));
        let context = json!({
            "objects": quoted.collect::<Vec<_>>(),
            "fields": fields.into_iter().map(describe).collect::<Vec<_>>(),
        });
        Ok(Chat {
            is_continued: false,
            system: self.system.clone(),
            messages: vec![Message::User(render(&self.environment, REQUEST, &context)?)],
            reply_tokens: 200
                + 3 * objects.iter().map(|(_, schema)| likely_reply_tokens(schema)).sum::<u64>(),
            schema: Some(strict_object(
                numbered().map(|(label, _, schema)| (label, schema.json_schema.clone())).collect(),
            )),
        })
    }
}

/// Returns the name that the object at `index` has in a request and its reply.
pub fn label(index: usize) -> String {
    format!("o{}", index + 1)
}

/// Estimates the size of one summary.
pub fn likely_reply_tokens(schema: &SummarySchema) -> u64 {
    schema.fields.len() as u64 * TOKENS_PER_FIELD
}

fn render(environment: &Environment<'_>, name: &str, context: &Json) -> Result<String> {
    prompts::render(environment, name, context).map_err(|error| failed(name, &error))
}

fn failed(name: &str, error: &minijinja::Error) -> SummaryError {
    SummaryError::Recipe { file: format!("views/{name}"), cause: error.to_string() }
}
