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

/// A kind of problem.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    /// The fixed name that answers show.
    pub name: &'static str,
    pub severity: Severity,
    /// What it means, for the table in the manual, which a test keeps in step.
    #[cfg_attr(not(test), expect(dead_code))]
    pub explanation: &'static str,
}

impl Code {
    /// A kind of problem that means the project is broken.
    pub const fn error(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Error, explanation }
    }

    /// A kind of problem that means the project may be broken.
    pub const fn warning(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Warning, explanation }
    }

    /// A kind of problem that is only a gap in what Percept could read.
    pub const fn note(name: &'static str, explanation: &'static str) -> Code {
        Code { name, severity: Severity::Note, explanation }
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
        }
    }
}
