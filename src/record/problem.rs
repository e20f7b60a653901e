//! Faults in a project's files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something wrong with one file. It never stops a run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The file that holds the fault.
    pub path: String,
    /// The line, where the fault has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// How much it matters.
    pub severity: Severity,
    /// A fixed name for the sort of fault, such as `partly-parsed`.
    pub code: String,
    /// What is wrong, in a sentence.
    pub message: String,
}

/// How much a problem matters, gravest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The project is broken here.
    Error,
    /// The project may be broken here.
    Warning,
    /// The project may well be right, but Percept's picture of it has a gap.
    Note,
}
