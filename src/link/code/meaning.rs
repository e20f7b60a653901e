//! What a lookup asks for, what it finds, and what an expression stands for.

use super::symbol;
use super::type_::Type;
use crate::link::Node;
use crate::record::{Certainty, Kind, Step};

/// What a name has to stand for in the place where it is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Want {
    /// Anything. For a call it has the number of arguments.
    Any(Option<u8>),
    /// A method, in a language where a field may have the same name.
    Method(Option<u8>),
    /// A field, in such a language.
    Value,
    Type,
    /// A function with that many parameters.
    Overridden(Option<u8>),
}

/// The outcome of looking a name up.
#[derive(Clone)]
pub enum Found {
    Nothing,
    /// The receiver's type is unknown, so any member of that name may be meant.
    Open,
    /// Dotted names that are a namespace, or else nothing of the project's.
    Outside(String),
    /// The records, of which there is at least one. `owner` is the type that they were found in,
    /// with its type arguments.
    Records {
        nodes: Vec<Node>,
        owner: Type,
        doubt: Option<Doubt>,
    },
}

/// Why something that was found is less than certain.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub certainty: Certainty,
    pub reason: &'static str,
}

impl Doubt {
    /// The receiver's type is a library's, so it is not known whether the method extends it.
    pub const EXTENSION: Doubt =
        Doubt { certainty: Certainty::Inferred, reason: "an extension method of that name" };
    /// The name matches a record that the file does not import.
    pub const OUT_OF_SCOPE: Doubt =
        Doubt { certainty: Certainty::Possible, reason: "no import brings it into scope" };

    /// The stronger of two doubts.
    pub fn graver(one: Option<Doubt>, other: Option<Doubt>) -> Option<Doubt> {
        one.into_iter().chain(other).max_by_key(|doubt| doubt.certainty)
    }
}

impl Want {
    /// Whether a record is of the kind that is wanted. Arguments are not counted here.
    pub fn allows(self, node: &Node) -> bool {
        match self {
            Want::Any(_) | Want::Method(_) | Want::Value => true,
            // A constant that holds a loaded script is used as a type.
            Want::Type => {
                node.kind == Kind::Type || matches!(symbol(node).initial[..], [Step::Module(_)])
            }
            Want::Overridden(_) => node.kind == Kind::Function,
        }
    }
}

impl Found {
    /// Records that were not found as members of a type.
    pub fn of(nodes: Vec<Node>) -> Found {
        Found::records(nodes, Type::default())
    }

    /// The members that were found in `owner`, or `Nothing` if there is none.
    pub fn records(nodes: Vec<Node>, owner: Type) -> Found {
        if nodes.is_empty() { Found::Nothing } else { Found::Records { nodes, owner, doubt: None } }
    }

    /// Tries `next` if nothing was found.
    pub fn or(self, next: impl FnOnce() -> Found) -> Found {
        if matches!(self, Found::Nothing) { next() } else { self }
    }

    /// Marks what was found as less than certain.
    pub fn doubted(mut self, new: Doubt) -> Found {
        if let Found::Records { doubt, .. } = &mut self {
            *doubt = Some(new);
        }
        self
    }

    /// The records that were found, if any.
    pub fn into_nodes(self) -> Vec<Node> {
        if let Found::Records { nodes, .. } = self { nodes } else { Vec::new() }
    }
}

/// What an expression stands for.
#[derive(Clone, Default)]
pub enum Meaning {
    #[default]
    Unknown,
    /// Dotted names that are a namespace, or else nothing of the project's.
    Outside(String),
    /// A module that the project does not have, and all that is in it.
    Foreign,
    /// A file or folder that was imported.
    Module(Node),
    /// A type, or a value of it.
    Value { type_: Type, doubt: Option<Doubt> },
    /// The base types of the current object.
    Bases(Vec<Type>),
    /// Functions that are about to be called.
    Functions { nodes: Vec<Node>, owner: Type, type_arguments: Vec<Type>, doubt: Option<Doubt> },
}

impl Meaning {
    /// A value of a type, with no doubt about it.
    pub fn of(type_: Type) -> Meaning {
        match type_ {
            Type::Unknown => Meaning::Unknown,
            type_ => Meaning::Value { type_, doubt: None },
        }
    }

    /// Why the meaning is less than certain.
    pub fn doubt(&self) -> Option<Doubt> {
        if let Meaning::Value { doubt, .. } | Meaning::Functions { doubt, .. } = self {
            *doubt
        } else {
            None
        }
    }

    /// What follows from a guess is no surer than the guess.
    pub fn doubted(mut self, earlier: Option<Doubt>) -> Meaning {
        if let Meaning::Value { doubt, .. } | Meaning::Functions { doubt, .. } = &mut self {
            *doubt = Doubt::graver(*doubt, earlier);
        }
        self
    }
}
