//! One match of a question while it is being ranked.

use crate::link::NodeKey;
use crate::record::{Kind, Origin};

/// A record with its score so far.
#[derive(Clone, Copy)]
pub struct Ranked {
    pub key: NodeKey,
    pub kind: Kind,
    pub origin: Origin,
    pub file_place: u32,
    pub score: f32,
    /// The factor that the record's features applied to its score.
    pub prior: f32,
    /// The record's whole name is the question, so it loses little for other hits in its file.
    pub is_named: bool,
    /// The question is the record's whole name, even if that is a sentence.
    pub is_quoted: bool,
    /// The path of the record's file names a language.
    pub is_localized: bool,
}
