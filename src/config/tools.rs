//! The tools that a user gives to goal runs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::LlmSecret;

/// Tools for `run`, besides those that are built in.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolsConfig {
    /// Globs for the tools that may run without asking, such as `tests` or `editor.get_*`.
    pub allow: Vec<String>,
    /// Programs, by the name of their tool.
    pub commands: BTreeMap<String, CommandConfig>,
    /// MCP servers. Their tools are named `SERVER.TOOL`.
    pub servers: BTreeMap<String, ServerConfig>,
}

/// A program that runs in the project's root, with no shell.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandConfig {
    /// The program and its arguments, in which `{NAME}` stands for a parameter.
    #[serde(default)]
    pub command: Vec<String>,
    /// What the tool does. The agent finds the tool by this text.
    pub description: String,
    /// For each parameter, what it means, or a JSON Schema. A parameter whose name ends in `?` may
    /// be left out, and its argument is then left out too.
    #[serde(default)]
    pub parameters: serde_json::Map<String, serde_json::Value>,
    /// An example of a call.
    #[serde(default)]
    pub example: String,
    /// When to use the tool, and with which other tools.
    #[serde(default)]
    pub advice: String,
    /// Runs the program in the project itself, where it does not see a run's pending changes.
    #[serde(default)]
    pub in_place: bool,
    /// How long the program may run.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: u64,
}

/// An MCP server, given by a command or a URL.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerConfig {
    /// A program that speaks MCP on its standard input and output, and its arguments.
    #[serde(default)]
    pub command: Vec<String>,
    /// The URL of a server that speaks MCP over HTTP.
    pub url: Option<LlmSecret>,
    /// Sent to the URL as a bearer token.
    pub token: Option<LlmSecret>,
    /// How long each call may take.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: u64,
}

fn default_timeout() -> u64 {
    120
}
