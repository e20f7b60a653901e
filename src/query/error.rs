//! Errors in statements, worded so that a model can correct its statement.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::syntax::Span;
use crate::util::error::{Error, ErrorSpan};
use crate::util::text::nearest;

/// A mistake in a statement. It is displayed with the wrong part underlined.
#[derive(Clone, Debug, thiserror::Error)]
pub struct QueryError {
    /// The text of the statement.
    pub statement: String,
    /// The part of the statement that is wrong.
    pub span: Span,
    /// What is wrong.
    pub cause: String,
    /// What to write instead, which is often the whole statement corrected.
    pub hint: String,
}

impl QueryError {
    /// Creates an error with a hint of the caller's own.
    pub(super) fn new(
        statement: &str,
        span: Span,
        cause: impl Into<String>,
        hint: impl Into<String>,
    ) -> QueryError {
        QueryError { statement: statement.to_owned(), span, cause: cause.into(), hint: hint.into() }
    }

    /// Creates an error whose hint is the whole statement with `span` replaced by `fix`.
    pub(super) fn with_fix(
        statement: &str,
        span: Span,
        cause: impl Into<String>,
        fix: &str,
    ) -> QueryError {
        let hint =
            format!("did you mean `{}{fix}{}`?", &statement[..span.start], &statement[span.end..]);
        QueryError::new(statement, span, cause, hint)
    }

    /// Creates an error for a word that is not among `known`. The hint suggests the most similar
    /// known word, or else lists them all.
    pub(super) fn unknown(
        statement: &str,
        span: Span,
        cause: String,
        word: &str,
        known: &[&str],
    ) -> QueryError {
        match nearest(word, known.iter().copied()).first() {
            Some(near) => QueryError::with_fix(
                statement,
                span.clone(),
                cause,
                &statement[span].replace(word, near),
            ),
            None => {
                QueryError::new(statement, span, cause, format!("use one of: {}", known.join(", ")))
            }
        }
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |text: &str| text.replace(char::is_control, " ");
        let (before, marked) =
            (shown(&self.statement[..self.span.start]), shown(&self.statement[self.span.clone()]));
        let (indent, marks) = (" ".repeat(before.width()), "^".repeat(marked.width().max(1)));
        write!(f, "{}\n  | {}\n  | {indent}{marks}", self.cause, shown(&self.statement))
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Error {
        let [before, wrong, after] =
            [0..error.span.start, error.span.clone(), error.span.end..error.statement.len()]
                .map(|part| error.statement[part].to_owned());
        let span = Some(Box::new(ErrorSpan { before, wrong, after }));
        Error { span, ..Error::new("bad-query", error.to_string()).hint(error.hint) }
    }
}
