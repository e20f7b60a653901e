//! Safe writes to a project's files.
//!
//! New contents are first gathered in a [`Changeset`], which touches no disk. Nothing here reads
//! the index, so the caller has to find out what refers to an edited row.

pub mod asset;
mod cell;
mod changeset;
mod delimited;
pub mod identity;
mod journal;
pub mod paths;
mod place;
mod plan;
mod request;
mod table;
mod text;
mod workbook;
mod write;

use crate::util::error::Error;

pub use changeset::Changeset;
pub use delimited::is_formula;
pub use journal::Journal;
pub use place::Place;
pub use request::Edit;
pub use table::{CellChange, EditTarget, FileEditor};
pub use text::Text;
pub use write::read;

/// Returns the error for an edit that cannot be made.
pub fn refused(message: impl Into<String>) -> Error {
    Error::new("refused-edit", message)
}

/// Returns the error for an edit that is probably a mistake, and that `--force` allows.
pub fn needs_force(message: impl Into<String>) -> Error {
    refused(message).hint("--force does it all the same")
}
