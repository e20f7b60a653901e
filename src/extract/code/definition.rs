//! What the walk over one file finds, before it becomes records.

use std::ops::Range;

use crate::record::{Chain, Fields, Kind, LinkKind, Symbol, Target};

/// An index into [`Findings::definitions`].
pub type DefinitionId = usize;

/// The file itself, which is the first definition.
pub const FILE: DefinitionId = 0;

/// Everything that the walk found in one file.
pub struct Findings {
    /// The definitions. Each comes after the one that encloses it.
    pub definitions: Vec<Definition>,
    /// The uses of names.
    pub uses: Vec<Use>,
    /// Base types that are given outside a type's definition, each with the name of that type.
    pub late_bases: Vec<(String, Base)>,
}

/// A namespace, type, function, field or event.
pub struct Definition {
    /// The kind of record that it becomes.
    pub kind: Kind,
    /// The language's own word for it, such as `class` or `method`.
    pub form: String,
    /// The name, without qualifiers.
    pub name: String,
    /// The name as it is written, where its uses leave out an ending.
    pub long_name: Option<String>,
    /// The definition that it is written in.
    pub enclosing: DefinitionId,
    /// The names before its own name, such as `Card` in `Card::play`.
    pub qualifiers: Vec<String>,
    /// Its bytes, with its attributes and without its comment.
    pub span: Range<usize>,
    /// The offset of its name, which gives the record's line.
    pub name_byte: usize,
    /// Its header on one line.
    pub signature: String,
    /// The parameters, if it can have any.
    pub params: Option<Vec<Fields>>,
    /// A field's type, or what a function returns.
    pub type_: String,
    /// A field's initial value, as written.
    pub value: String,
    /// The types that it derives from.
    pub bases: Vec<Base>,
    /// Its attributes, as written.
    pub attributes: Vec<String>,
    /// Its documentation string, as in Python.
    pub doc_string: String,
    /// Whether it only declares something that is defined elsewhere.
    pub is_declaration: bool,
    /// Whether its members can be named without it, as those of a C enum can.
    pub has_unscoped_members: bool,
    /// Whether it is a field with a body, such as a property. What the body defines is local, and
    /// not a member.
    pub has_locals: bool,
    /// Whether only a comment declares it.
    pub is_annotation: bool,
    /// What the linker needs to know about it.
    pub symbol: Symbol,
}

/// A base type.
pub struct Base {
    /// The type as it is written.
    pub text: String,
    /// The steps that lead to the type.
    pub chain: Chain,
}

/// One use of a name.
pub struct Use {
    /// The definition that the use is in.
    pub from: DefinitionId,
    /// If this names a base type outside the derived type's definition, the name of the derived
    /// type. The use then counts as that type's.
    pub on_behalf_of: Option<String>,
    /// What is done with the target.
    pub kind: LinkKind,
    /// What is named.
    pub target: Target,
    /// The offset of the use.
    pub byte: usize,
}

impl Definition {
    /// A definition with only these parts filled in.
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
            is_annotation: false,
            long_name: None,
            symbol: Symbol::default(),
        }
    }
}
