//! The tools of a run, after TaskMatrix.AI and HuggingGPT: each has a document, by which it is found.

mod arguments;
mod bench;
mod commands;
mod files;
mod servers;

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::Agent;
use crate::Project;
use crate::config::CommandConfig;
use crate::util::error::{Error, Result};
use crate::util::text::one_line;
use servers::Servers;

pub use arguments::{Argument, Call};
pub use bench::{ToolRunner, describe_problems};

const BUILT_IN: &str = "built-in";
const COMMAND: &str = "command";
const SERVER: &str = "mcp";

/// What a model is told of a tool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolDocument {
    /// That of an MCP server's tool is `SERVER.TOOL`.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Json,
    /// A call of it.
    pub example: String,
    /// When to use it, and with what.
    pub advice: String,
    /// `built-in`, `command` or `mcp`. All but the first need approval.
    pub source: &'static str,
}

/// Every tool, with the connections that some need.
struct Catalogue {
    documents: Vec<ToolDocument>,
    servers: Servers,
}

impl Agent<'_> {
    /// The tools that a run has: all of them, or those that fit some words, the best first.
    pub fn tools(&self, query: Option<&str>) -> Result<Vec<ToolDocument>> {
        let catalogue = Catalogue::open(self.project)?;
        let Some(query) = query else { return Ok(catalogue.documents) };
        // These only steer the run.
        let among = catalogue
            .documents
            .iter()
            .filter(|tool| !["done", "finish"].contains(&tool.name.as_str()));
        Ok(fitting(self.project, query, among.collect()).into_iter().cloned().collect())
    }
}

impl Catalogue {
    /// A server that cannot be reached costs a warning.
    fn open(project: &Project) -> Result<Catalogue> {
        let built_in: toml::Table =
            toml::from_str(include_str!("built_in.toml")).expect("it is valid");
        let document = |(name, tool): (String, toml::Value)| {
            ToolDocument::of(&name, &tool.try_into().expect("it is valid"), BUILT_IN)
        };
        let mut documents: Vec<ToolDocument> = built_in.into_iter().map(document).collect();
        let config = &project.user_config.tools;
        for (name, command) in &config.commands {
            let is_taken = documents.iter().any(|known| known.name == *name);
            let fault = is_taken
                .then(|| "has the name of a built-in tool".to_owned())
                .or_else(|| commands::fault(command));
            if let Some(fault) = fault {
                return Err(Error::new(
                    "bad-config",
                    format!("the command `{name}` in your config {fault}"),
                ));
            }
            documents.push(ToolDocument::of(name, command, COMMAND));
        }
        let mut servers = Servers::default();
        for (name, server) in &config.servers {
            match servers.connect(name, server, project.root()) {
                Ok(tools) => documents.extend(tools),
                Err(cause) => project
                    .listener
                    .warn(&format!("the MCP server `{name}` {cause}; going on without its tools")),
            }
        }
        Ok(Catalogue { documents, servers })
    }
}

fn fitting<'a>(
    project: &Project,
    query: &str,
    among: Vec<&'a ToolDocument>,
) -> Vec<&'a ToolDocument> {
    let words = |name: &str| {
        crate::util::words::parts(&name.rsplit('.').next().unwrap_or(name).replace('-', "_"))
            .join(" ")
    };
    let texts: Vec<String> =
        among.iter().map(|tool| format!("{}: {}", words(&tool.name), tool.description)).collect();
    let likeness =
        project.likeness(&[query], &texts.iter().map(String::as_str).collect::<Vec<_>>());
    likeness.best().into_iter().map(|index| among[index]).collect()
}

impl ToolDocument {
    fn of(name: &str, config: &CommandConfig, source: &'static str) -> ToolDocument {
        let schema = |(name, given): (&String, &Json)| {
            let schema = if given.is_object() {
                given.clone()
            } else {
                json!({ "type": "string", "description": given })
            };
            (name.trim_end_matches('?').to_owned(), schema)
        };
        let properties: Map<String, Json> = config.parameters.iter().map(schema).collect();
        let required: Vec<&String> =
            config.parameters.keys().filter(|name| !name.ends_with('?')).collect();
        ToolDocument {
            name: name.into(),
            description: config.description.clone(),
            parameters: json!({ "type": "object", "properties": properties, "required": required }),
            example: config.example.clone(),
            advice: config.advice.clone(),
            source,
        }
    }

    fn properties(&self) -> impl Iterator<Item = (&String, &Json)> {
        self.parameters["properties"].as_object().into_iter().flat_map(Map::iter)
    }

    fn requires(&self, name: &str) -> bool {
        self.parameters["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|required| required == name))
    }

    /// Its name and parameters, those with `?` being optional.
    fn signature(&self) -> String {
        let parameter = |(name, schema): (&String, &Json)| {
            let type_ =
                schema["type"].as_str().filter(|type_| *type_ != "string").map(String::from);
            let choices =
                schema["enum"].as_array().map(|choices| Json::from(choices.as_slice()).to_string());
            let description =
                schema["description"].as_str().filter(|text| !text.is_empty()).map(String::from);
            let about = one_line(
                &[choices.or(type_), description]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(", "),
                160,
            );
            format!(
                "{name}{}{}{about}",
                if self.requires(name) { "" } else { "?" },
                if about.is_empty() { "" } else { ": " }
            )
        };
        format!(
            "{}({})",
            self.name,
            self.properties().map(parameter).collect::<Vec<_>>().join("; ")
        )
    }

    /// In a few lines, as a model is shown it.
    pub fn describe(&self) -> String {
        let example = if self.example.is_empty() {
            String::new()
        } else {
            format!("\n  e.g. {}", one_line(&self.example, 300))
        };
        let about = one_line(&format!("{} {}", self.description, self.advice), 600);
        crate::printable(&format!("{}\n  {about}{example}", one_line(&self.signature(), 1000)))
    }
}
