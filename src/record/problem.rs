//! Faults in a project's files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RecordId;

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
    /// The record that has the fault, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<RecordId>,
    /// The cell, where the fault has no line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The column or property that has the fault, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What it comes from. Problems with the same cause are mended together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How to mend it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// `vendored` or `generated`, for a file that the studio did not write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// What is wrong, in words that stay the same while the file is edited around the fault.
    #[serde(skip)]
    pub(crate) gist: Option<String>,
}

impl Problem {
    /// The path, with a line or a cell.
    pub fn place(&self) -> String {
        match (self.line, &self.at) {
            (Some(line), _) => format!("{}:{line}", self.path),
            (None, Some(at)) => format!("{} {at}", self.path),
            (None, None) => self.path.clone(),
        }
    }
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

/// A kind of problem.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    /// The fixed name that answers show.
    pub name: &'static str,
    pub severity: Severity,
    /// What it means, for SARIF and for the table in the manual, which a test keeps in step.
    pub explanation: &'static str,
    /// How to mend such a problem.
    pub hint: &'static str,
}

impl Code {
    /// A kind of problem that means the project is broken.
    pub const fn error(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Error, explanation, hint: "" }
    }

    /// A kind of problem that means the project may be broken.
    pub const fn warning(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Warning, explanation, hint: "" }
    }

    /// A kind of problem that is only a gap in what Percept could read.
    pub const fn note(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Note, explanation, hint: "" }
    }

    /// The same kind, with the way to mend it.
    pub const fn hint(self, hint: &'static str) -> Code {
        Code { hint, ..self }
    }

    /// The same kind, as a warning if the fault is not sure.
    pub fn if_sure(self, is_sure: bool) -> Code {
        if is_sure { self } else { Code { severity: Severity::Warning, ..self } }
    }

    /// A problem of this kind in the file at `path`.
    pub fn problem(self, path: &str, line: Option<u32>, message: String) -> Problem {
        Problem {
            path: path.into(),
            line,
            severity: self.severity,
            code: self.name.into(),
            message,
            id: None,
            at: None,
            field: None,
            cause: None,
            hint: None,
            origin: None,
            gist: None,
        }
    }
}
