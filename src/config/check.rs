//! The settings of `check` and `review`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// Which problems are reported, and which of them fail.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckConfig {
    /// Files whose problems are not reported. Patterns are written as in `.gitignore`.
    #[serde(alias = "exclude")]
    pub ignore: Vec<String>,
    /// Another severity for some codes, such as `missing-file = "warning"`.
    pub severity: BTreeMap<String, ConfiguredSeverity>,
}

/// The severity that a project gives to a kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConfiguredSeverity {
    Error,
    #[serde(alias = "warn")]
    Warning,
    /// It is not reported.
    #[serde(alias = "ignore")]
    Off,
}
