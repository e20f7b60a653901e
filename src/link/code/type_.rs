//! A type as the linker knows it.

use super::symbol;
use crate::link::Node;

/// A type, with its type arguments.
#[derive(Clone, Default)]
pub enum Type {
    #[default]
    Unknown,
    /// A type parameter that is not bound yet, and the record that declares it.
    Parameter { name: String, scope: Node },
    /// A tuple whose parts may have names.
    Tuple { labels: Vec<String>, arguments: Vec<Type> },
    /// A type that the project does not define.
    Library { name: String, arguments: Vec<Type> },
    /// One of the project's types, which may be written in several parts. A script that is a class
    /// counts too.
    Own { parts: Vec<Node>, arguments: Vec<Type> },
}

impl Type {
    /// One of the project's types, without type arguments.
    pub fn own(parts: Vec<Node>) -> Type {
        Type::Own { parts, arguments: Vec::new() }
    }

    /// A type that the project does not define.
    pub fn library(name: &str, arguments: Vec<Type>) -> Type {
        Type::Library { name: name.to_owned(), arguments }
    }

    /// A tuple whose parts have no names.
    pub fn tuple(arguments: Vec<Type>) -> Type {
        Type::Tuple { labels: Vec::new(), arguments }
    }

    /// Whether both are the same type of the project's.
    pub fn shares_part(&self, other: &Type) -> bool {
        self.parts().iter().any(|part| other.parts().contains(part))
    }

    /// The records that define the type. A type from outside the project has none.
    pub fn parts(&self) -> &[Node] {
        if let Type::Own { parts, .. } = self { parts } else { &[] }
    }

    /// The type arguments.
    pub fn arguments(&self) -> &[Type] {
        match self {
            Type::Library { arguments, .. }
            | Type::Own { arguments, .. }
            | Type::Tuple { arguments, .. } => arguments,
            _ => &[],
        }
    }

    /// Replaces the type arguments, unless `given` is empty.
    pub fn with_arguments(mut self, given: Vec<Type>) -> Type {
        if let Type::Library { arguments, .. }
        | Type::Own { arguments, .. }
        | Type::Tuple { arguments, .. } = &mut self
            && !given.is_empty()
        {
            *arguments = given;
        }
        self
    }

    /// Chooses among namesakes such as `Pool` and `Pool<T>` by the number of type arguments.
    pub fn by_arity(mut self) -> Type {
        if let Type::Own { parts, arguments } = &mut self {
            retain_arity(parts, arguments.len());
        }
        self
    }

    /// Puts `values` in the place of the parameters `names`.
    pub fn bind(&self, names: &[String], values: &[Type]) -> Type {
        match self {
            Type::Parameter { name, .. } => names
                .iter()
                .zip(values)
                .find(|(own, _)| *own == name)
                .map_or(self, |(_, value)| value)
                .clone(),
            _ => self.clone().with_arguments(
                self.arguments().iter().map(|argument| argument.bind(names, values)).collect(),
            ),
        }
    }

    /// This type as it is written in a member of `owner`, with `owner`'s type arguments filled in.
    pub fn seen_from(&self, owner: &Type) -> Type {
        owner.parts().first().map_or_else(
            || self.clone(),
            |part| self.bind(&symbol(part).type_parameters, owner.arguments()),
        )
    }
}

/// The namespaces and types around a record, joined by dots.
pub fn scope_path(node: &Node) -> String {
    let written: Vec<&str> =
        ["namespace", "owner"].into_iter().filter_map(|field| node.fields.text(field)).collect();
    written.join(".")
}

/// Keeps the types with so many type parameters, if there are any.
pub fn retain_arity(types: &mut Vec<Node>, count: usize) {
    let has_count = |type_: &Node| symbol(type_).type_parameters.len() == count;
    if types.iter().any(has_count) {
        types.retain(has_count);
    }
}

/// Whether a record's signature has one of `words` before its parameters, or after them.
pub fn has_word(node: &Node, words: &[impl AsRef<str>]) -> bool {
    let signature = node.fields.text("signature").unwrap_or_default();
    let head = signature.split(['(', '=']).next().unwrap_or_default();
    let tail = signature.rsplit_once(')').map_or("", |(_, tail)| tail);
    head.split(' ')
        .chain(tail.split(' '))
        .any(|word| words.iter().any(|listed| listed.as_ref() == word))
}
