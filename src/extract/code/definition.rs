//! What the walk over one file finds, before it becomes records.

use std::ops::Range;

use crate::record::{Chain, Fields, Kind, LinkKind, Symbol, Target};

/// A place in [`Findings::definitions`]. The file itself is the first.
pub type DefinitionId = usize;

pub const FILE: DefinitionId = 0;

pub struct Findings {
    pub definitions: Vec<Definition>,
    pub uses: Vec<Use>,
    /// Base types given to a type by name, from outside its definition.
    pub late_bases: Vec<(String, Base)>,
}

pub struct Definition {
    pub kind: Kind,
    pub form: String,
    pub name: String,
    /// The definition that it is written in.
    pub enclosing: DefinitionId,
    /// The names that stand before its own, as in `Card::play`.
    pub qualifiers: Vec<String>,
    /// With its attributes, without its comment.
    pub span: Range<usize>,
    pub name_byte: usize,
    pub signature: String,
    pub params: Option<Vec<Fields>>,
    /// A field's type, or what a function returns.
    pub type_: String,
    pub value: String,
    pub bases: Vec<Base>,
    pub attributes: Vec<String>,
    pub doc_string: String,
    pub is_declaration: bool,
    pub has_unscoped_members: bool,
    /// A field with a body. What is defined in it is no member of it.
    pub has_locals: bool,
    pub symbol: Symbol,
}

pub struct Base {
    pub text: String,
    pub chain: Chain,
}

pub struct Use {
    pub from: DefinitionId,
    /// The type that a base is given to from outside its definition, which is then the one that uses it.
    pub on_behalf_of: Option<String>,
    pub kind: LinkKind,
    pub target: Target,
    pub byte: usize,
}

impl Definition {
    pub fn new(
        kind: Kind,
        form: &str,
        name: String,
        enclosing: DefinitionId,
        span: Range<usize>,
    ) -> Definition {
        Definition {
            kind,
            form: form.to_owned(),
            name,
            enclosing,
            qualifiers: Vec::new(),
            name_byte: span.start,
            span,
            signature: String::new(),
            params: None,
            type_: String::new(),
            value: String::new(),
            bases: Vec::new(),
            attributes: Vec::new(),
            doc_string: String::new(),
            is_declaration: false,
            has_unscoped_members: false,
            has_locals: false,
            symbol: Symbol::default(),
        }
    }
}
