//! Which of the driver's errors are worth another try, and how the others are worded.

use mongodb::error::{Error, ErrorKind, RETRYABLE_WRITE_ERROR, WriteFailure};

use super::Mongo;
use crate::util::error;
use crate::util::text::one_line;

/// The server's codes for a primary that has gone, is going, or has not yet been chosen, and for a
/// cursor lost with it.
const TEMPORARY_CODES: [i32; 17] =
    [6, 7, 43, 89, 91, 133, 134, 175, 189, 237, 262, 9001, 10107, 11600, 11602, 13435, 13436];
const UNAUTHORIZED: i32 = 13;
/// A read or a write timed out, or cannot succeed, while waiting for other members of a replica
/// set.
const NO_MAJORITY: [i32; 3] = [50, 64, 100];
/// The server's code for a document whose id is taken.
pub const DUPLICATE_KEY: i32 = 11000;

/// A failure of MongoDB, worded for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct MongoError {
    /// The code of the [`error::Error`] that this becomes.
    pub code: &'static str,
    pub message: String,
    /// What the user can try.
    pub hint: &'static str,
}

/// An error that a command reports inside a reply that is otherwise a success.
pub struct Refused {
    pub code: i32,
    pub message: String,
}

impl MongoError {
    /// Makes an error from its parts.
    pub fn new(code: &'static str, message: impl Into<String>, hint: &'static str) -> MongoError {
        MongoError { code, message: message.into(), hint }
    }
}

/// Returns the server's error code. Of several, a duplicate key is the last choice.
pub fn code(error: &Error) -> Option<i32> {
    match error.kind.as_ref() {
        ErrorKind::Command(error) => Some(error.code),
        ErrorKind::Write(WriteFailure::WriteError(error)) => Some(error.code),
        ErrorKind::Write(WriteFailure::WriteConcernError(error)) => Some(error.code),
        ErrorKind::InsertMany(error) => {
            let mut codes = error.write_errors.iter().flatten().map(|error| error.code);
            let worst = codes.clone().find(|code| *code != DUPLICATE_KEY);
            worst.or(error.write_concern_error.as_ref().map(|error| error.code)).or(codes.next())
        }
        _ => error.get_custom::<Refused>().map(|refused| refused.code),
    }
}

/// Whether an error may be temporary, so that a retry could succeed.
pub fn is_temporary(error: &Error) -> bool {
    is_unreached(error)
        || error.contains_label(RETRYABLE_WRITE_ERROR)
        || code(error).is_some_and(|code| TEMPORARY_CODES.contains(&code))
}

fn is_unreached(error: &Error) -> bool {
    matches!(
        *error.kind,
        ErrorKind::Io(_)
            | ErrorKind::ConnectionPoolCleared { .. }
            | ErrorKind::ServerSelection { .. }
    )
}

impl Mongo {
    /// Words a driver error for the user.
    pub(super) fn describe(&self, error: &Error) -> MongoError {
        let cause = error
            .get_custom::<Refused>()
            .map_or_else(|| error.kind.to_string(), |refused| refused.message.clone());
        let (what, hint) = match error.kind.as_ref() {
            ErrorKind::Authentication { .. } => (
                "refused the user name or password".to_owned(),
                "check them, and add ?authSource=admin if the user belongs to that database",
            ),
            // The server's own message quotes the command.
            _ if code(error) == Some(UNAUTHORIZED) => (
                "does not allow this".to_owned(),
                "put a user in the URL, who needs the role `read` to query and `readWrite` to \
                 index",
            ),
            _ if code(error).is_some_and(|code| NO_MAJORITY.contains(&code)) => (
                "got no confirmation from enough members of its replica set".to_owned(),
                "start the members that are down, or add w=1 to the URL to go on with the primary \
                 alone",
            ),
            _ if is_unreached(error) => (
                format!("cannot be reached: {}", innermost(&cause)),
                "check that it is running, and the URL's host, port and TLS options",
            ),
            _ => (format!("failed: {}", one_line(&cause, 300)), "see the server's log"),
        };
        MongoError::new("store", format!("MongoDB at {} {what}", self.place), hint)
    }
}

/// Extracts the reason from a server selection timeout, whose message describes every server.
fn innermost(cause: &str) -> String {
    match cause.split_once("Error: Kind: ") {
        Some((_, rest)) => one_line(
            rest.split(", labels:").next().unwrap_or(rest).trim_start_matches("I/O error: "),
            200,
        ),
        None if cause.contains("Topology") => "no primary answered in time".into(),
        None => one_line(cause, 200),
    }
}

impl From<MongoError> for error::Error {
    fn from(error: MongoError) -> Self {
        Self::new(error.code, error.message).hint(error.hint)
    }
}
