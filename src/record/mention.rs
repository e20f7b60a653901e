//! What one file says about things that may lie in others. `link` turns mentions into links when asked.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Chain, Key, Ordinal};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mention {
    pub from: Ordinal,
    pub kind: LinkKind,
    pub target: Target,
    /// Every line on which the record says the same.
    pub lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    /// A name in code. `receiver` is what stands before it, and is empty for a bare name.
    Symbol { name: String, receiver: Chain, arguments: Option<u8> },
    /// An imported module or included file, written with `/`. It begins with `/` when its place is known.
    Module(String),
}

impl Target {
    pub fn key(&self) -> Key {
        match self {
            Target::Symbol { name, .. } => Key::symbol(name),
            Target::Module(module) => Key::file(module),
        }
    }
}

/// How one record uses another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkKind {
    /// Derives from the type or implements it.
    Extends,
    /// Replaces or implements the function.
    Overrides,
    /// Calls the function or constructs the type.
    Calls,
    /// Assigns to the field.
    Writes,
    /// Reads the field, names the type or passes the function on.
    Uses,
    /// Imports or includes it.
    Imports,
}

impl LinkKind {
    pub(crate) const ALL: [LinkKind; 6] = {
        use LinkKind::*;
        [Extends, Overrides, Calls, Writes, Uses, Imports]
    };

    /// The kind as JSON and the query language spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            LinkKind::Extends => "extends",
            LinkKind::Overrides => "overrides",
            LinkKind::Calls => "calls",
            LinkKind::Writes => "writes",
            LinkKind::Uses => "uses",
            LinkKind::Imports => "imports",
        }
    }
}

impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How sure a link is, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// An id, a path or a resolved type says so.
    Declared,
    /// A convention says so, and the link gives the reason.
    Inferred,
    /// The name matches and nothing more is known.
    Possible,
}
