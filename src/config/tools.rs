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
    /// What it does. It is found by this.
    pub description: String,
    /// For each, what it means, or a JSON Schema of which `type`, `description`, `enum`, `minimum` and `maximum`
    /// count. One whose name ends in `?` may be left out, and its argument then is too.
    #[serde(default)]
    pub parameters: serde_json::Map<String, serde_json::Value>,
    /// A call of it.
    #[serde(default)]
    pub example: String,
    /// When to use it, and with what.
    #[serde(default)]
    pub advice: String,
    #[serde(default = "usual_timeout")]
    pub timeout_seconds: u64,
}

/// An MCP server, given by a command or a URL.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerConfig {
    /// A program that speaks MCP on its standard input and output, and its arguments.
    #[serde(default)]
    pub command: Vec<String>,
    pub url: Option<LlmSecret>,
    /// Sent to the URL as a bearer token.
    pub token: Option<LlmSecret>,
    /// For each call.
    #[serde(default = "usual_timeout")]
    pub timeout_seconds: u64,
}

fn usual_timeout() -> u64 {
    120
}
