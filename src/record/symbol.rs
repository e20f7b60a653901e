//! What a code record and its mentions keep so that names can be resolved later, with the other
//! files at hand.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The name under which a constructor is mentioned where the file does not name its type.
pub(crate) const ANY_CONSTRUCTOR: &str = "{new}";

/// Stands for the owner in the key of a file that imports a name under another.
pub(crate) const RENAMED: &str = "{renamed}";

/// Stands for the owner in the key of a file whose imports hold for its whole project.
pub(crate) const GLOBAL_IMPORTS: &str = "{global}";

/// An expression, reduced to what decides its type: `hand.Top().Play()` is name, member, call,
/// member, call.
pub(crate) type Chain = Vec<Step>;

/// One step of an expression.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    /// An expression whose type the file does not tell.
    Unknown,
    This,
    Super,
    /// A name that is no local variable.
    Name(String),
    /// A local variable with no declared type. Its name may still hint at one, if the steps before
    /// tell none.
    Untyped(String),
    /// A value of the type that is written so.
    Typed(String),
    Module(String),
    Member(String),
    /// The type arguments of the step before, brackets included.
    Generic(String),
    Call,
    /// An item of the collection before.
    Element,
    /// The node at this path from the one that the script is on.
    Node(String),
    Hint(Hint),
}

/// What a chain can say besides names, calls and elements.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Hint {
    /// What a loop over the collection before yields.
    Item,
    /// A key of the map before.
    Key,
    /// That part of the tuple before.
    Part(u32),
    /// Ends a receiver: the name stands in a string.
    ByName,
    /// Ends a receiver: the name stands in a string, and a method of any type may answer to it.
    Message,
    /// Ends a receiver: a constructor of its type is called.
    Constructor,
    /// Ends a receiver: the name is an attribute's, and may lack its suffix.
    Attribute,
    /// Follows a whole receiver or precedes a call: the types of the call's arguments, with `;`
    /// between them and empty where unknown.
    Arguments(String),
    /// What the function before takes as that argument.
    Argument(u8),
    /// That parameter of the function type before, which has `count` of them.
    Input { index: u8, count: u8 },
    /// Ends a receiver: the name is a type's, and has so many type arguments.
    Type(u8),
    /// Ends an empty receiver: the name is followed by this member.
    Before(String),
    /// Ends a receiver: it is that operand of the operator that is named.
    Operand(u8),
}

/// What linking needs to know about a piece of code, beyond its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Symbol {
    /// The first value of a field with no declared type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub initial: Chain,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Chain>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub type_parameters: Vec<String>,
    /// The types that its type parameters must derive from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Alias>,
    /// The name by which annotations in any file mean this type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotated_name: Option<String>,
    /// No other file can name it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_private: bool,
    /// It is a key of a table or object, which a bare name never means.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub member_only: bool,
    /// It can also be named without its owner, as the members of a C enum can.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unscoped: bool,
    /// A field that is only ever assigned, so a base type may have it too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub assigned: bool,
    /// A function that is called as if it were a member of its first parameter.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub extension: bool,
    /// Of a file: the names that its imports bind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Alias>,
    /// Of a file: the namespaces, types and modules whose members it can name directly.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened: Vec<Chain>,
    /// Of a file: the imports that hold for its whole project. Those that open have no name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub global_imports: Vec<Alias>,
    /// Of a file: the definition that stands for it when it is imported whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main: Option<String>,
}

/// A name that an import binds, and what the name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Alias {
    pub name: String,
    pub means: Chain,
}
