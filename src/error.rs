//! The one error that front ends and library users see. Inner modules have their own, which are worded here.

use std::path::Path;
use std::{fmt, io};

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::ConfigError;
use crate::llm::LlmError;
use crate::mongo::MongoError;
use crate::query::{QueryError, RunError};
use crate::search::SearchError;
use crate::store::StoreError;
use crate::sync::SyncError;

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
    /// Of a wrong statement: where it is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Box<ErrorSpan>>,
}

/// A statement, cut in three.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[allow(missing_docs)]
pub struct ErrorSpan {
    pub before: String,
    /// Empty where something is missing.
    pub wrong: String,
    pub after: String,
}

/// A result whose error is Percept's.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) const DAMAGED: &str = "damaged-index";
pub(crate) const CONFLICT: &str = "conflict";
pub(crate) const INDEXING: &str = "indexing";

impl Error {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Error {
        Error { code, message: message.into(), hint: None, candidates: Vec::new(), span: None }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Error {
        Error { hint: Some(hint.into()), ..self }
    }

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

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Error {
        Error::new("bad-config", error.to_string())
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        let (code, hint) = match error {
            StoreError::Damaged(_) => (DAMAGED, "run `percept index` to build it again"),
            StoreError::TooNew { .. } => ("newer-index", "upgrade Percept, or give this version its own --index-dir"),
            StoreError::Full => {
                ("disk-full", "free some space, or move the index with --index-dir; the last revision is intact")
            }
            StoreError::TooSlow => ("too-much-work", "narrow it, or run it on the command line, which has no limit"),
            StoreError::Conflict => (CONFLICT, "try again"),
            StoreError::Server(error) => return error.into(),
            StoreError::Unavailable(_) => {
                ("store", "check that the index folder can be written, or choose another with --index-dir")
            }
        };
        Error::new(code, error.to_string()).hint(hint)
    }
}

impl From<LlmError> for Error {
    fn from(error: LlmError) -> Error {
        Error::new("llm", error.to_string())
    }
}

impl From<MongoError> for Error {
    fn from(error: MongoError) -> Error {
        Error::new(error.code, error.message).hint(error.hint)
    }
}

impl From<SyncError> for Error {
    fn from(error: SyncError) -> Error {
        match error {
            SyncError::Store(error) => error.into(),
            SyncError::Io { path, cause } => Error::io(&path, &cause),
        }
    }
}

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Error {
        match error {
            SearchError::Store(error) => error.into(),
            other => Error::new("search-index", other.to_string()).hint("run `percept index --full` to build it again"),
        }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Error {
        let [before, wrong, after] = [0..error.span.start, error.span.clone(), error.span.end..error.statement.len()]
            .map(|part| error.statement[part].to_owned());
        let span = Some(Box::new(ErrorSpan { before, wrong, after }));
        Error { span, ..Error::new("bad-query", error.to_string()).hint(error.hint) }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Error {
        match error {
            RunError::Query(error) => error.into(),
            RunError::Search(error) => error.into(),
            RunError::NoMatch(_) => Error::new("no-match", error.to_string()),
            RunError::History(error) => error.into(),
            RunError::BadPattern(message) => Error::new("bad-argument", message),
        }
    }
}
