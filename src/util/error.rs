//! The one error that front ends and library users see. Inner modules convert theirs to it.

use std::path::Path;
use std::{fmt, io};

use schemars::JsonSchema;
use serde::Serialize;

/// Why something could not be done, and what to try.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Error {
    /// A fixed name for the sort of failure, such as `no-match` or `bad-query`.
    pub code: &'static str,
    /// What failed, and where.
    pub message: String,
    /// What to try.
    pub hint: Option<String>,
    /// The ids of records that may have been meant.
    pub candidates: Vec<String>,
    /// For an invalid statement, the part of it that is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Box<ErrorSpan>>,
}

/// A statement, split around the part that is wrong.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ErrorSpan {
    /// The text before the wrong part.
    pub before: String,
    /// The wrong part. It is empty where something is missing.
    pub wrong: String,
    /// The text after the wrong part.
    pub after: String,
}

/// A result whose error is Percept's.
pub type Result<T> = std::result::Result<T, Error>;

/// The code of an error that says that the index is damaged.
pub(crate) const DAMAGED: &str = "damaged-index";
/// The code of an error that says that another writer changed the same data.
pub(crate) const CONFLICT: &str = "conflict";
/// The code of an error that says that the index is still being built.
pub(crate) const INDEXING: &str = "indexing";

impl Error {
    /// An error with no hint.
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Error {
        Error { code, message: message.into(), hint: None, candidates: Vec::new(), span: None }
    }

    /// Adds what the user can try.
    pub(crate) fn hint(self, hint: impl Into<String>) -> Error {
        Error { hint: Some(hint.into()), ..self }
    }

    /// An error in reading or writing the file at `path`.
    pub(crate) fn io(path: &Path, cause: &io::Error) -> Error {
        Error::new("io", format!("{}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))?;
        self.candidates.iter().try_for_each(|candidate| write!(f, "\n  {candidate}"))
    }
}

impl std::error::Error for Error {}
