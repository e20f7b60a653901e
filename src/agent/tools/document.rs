//! The document of a tool, by which a model finds the tool and learns how to call it.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::config::CommandConfig;
use crate::project::command::{Command, object_schema};
use crate::util::text::{first_sentence, one_line, printable};

/// The source of the tools that every run has.
pub const BUILT_IN: &str = "built-in";
/// The source of the programs in the user's config.
pub const PROGRAM: &str = "command";
/// The source of the tools of the user's MCP servers.
pub const SERVER: &str = "mcp";

/// What a model is told about a tool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolDocument {
    /// The name by which the tool is called. An MCP server's tool is named `SERVER.TOOL`.
    pub name: String,
    /// What the tool does.
    pub description: String,
    /// The JSON Schema of the tool's arguments.
    pub parameters: Json,
    /// An example of a call.
    pub example: String,
    /// When to use the tool, and with which others.
    pub advice: String,
    /// `built-in`, `command` or `mcp`. Tools that are not built in need the user's approval.
    pub source: &'static str,
}

impl ToolDocument {
    /// A document with no example and no advice.
    pub(super) fn new(
        name: &str,
        description: &str,
        parameters: Json,
        source: &'static str,
    ) -> Self {
        let (name, description) = (name.into(), description.into());
        Self {
            name,
            description,
            parameters,
            example: String::new(),
            advice: String::new(),
            source,
        }
    }

    /// The document of a command that other front ends offer too.
    pub(super) fn from_command(command: &Command) -> Self {
        let parameters = object_schema(&command.parameters, Json::clone);
        Self {
            example: command.example.into(),
            advice: command.advice.into(),
            ..Self::new(command.name, command.description, parameters, BUILT_IN)
        }
    }

    /// The document of a tool that is described in TOML.
    pub(super) fn from_config(name: &str, config: &CommandConfig, source: &'static str) -> Self {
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
        let parameters =
            json!({ "type": "object", "properties": properties, "required": required });
        Self {
            example: config.example.clone(),
            advice: config.advice.clone(),
            ..Self::new(name, &config.description, parameters, source)
        }
    }

    /// Whether a call must give the parameter `name`.
    pub(super) fn requires(&self, name: &str) -> bool {
        self.parameters["required"].as_array().is_some_and(|names| names.contains(&name.into()))
    }

    /// The tool's name and parameters on one line. A `?` marks an optional parameter.
    pub(super) fn signature(&self) -> String {
        let parameter = |(name, schema): (&String, &Json)| {
            let choices = schema["enum"].is_array().then(|| schema["enum"].to_string());
            let type_ = schema["type"].as_str().filter(|type_| *type_ != "string");
            let description = schema["description"].as_str().filter(|text| !text.is_empty());
            let parts: Vec<_> =
                choices.as_deref().or(type_).into_iter().chain(description).collect();
            let about = one_line(&parts.join(", "), 160);
            let mark = if self.requires(name) { "" } else { "?" };
            format!("{name}{mark}{}{about}", if about.is_empty() { "" } else { ": " })
        };
        let properties = self.parameters["properties"].as_object().into_iter().flatten();
        format!("{}({})", self.name, properties.map(parameter).join("; "))
    }

    /// The tool's name with the beginning of its description.
    pub(super) fn title(&self) -> String {
        printable(&format!("{}: {}", self.name, one_line(&first_sentence(&self.description), 70)))
    }

    /// The document in a few lines, as a model is shown it.
    pub fn describe(&self) -> String {
        let about = one_line(&format!("{} {}", self.description, self.advice), 600);
        let mut text = format!("{}\n  {about}", one_line(&self.signature(), 1000));
        if !self.example.is_empty() {
            text += &format!("\n  e.g. {}", one_line(&self.example, 300));
        }
        printable(&text)
    }
}
