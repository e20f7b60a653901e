//! Types: those that are written in declarations, those that records belong to, and their bases.

use std::rc::Rc;

use super::evaluate::Meaning;
use super::names::Want;
use super::type_text::TypeText;
use super::{CodeLinker, symbol};
use crate::config::language::Visibility;
use crate::link::Node;
use crate::record::{Key, Kind};

#[derive(Clone, Default)]
pub enum Type {
    #[default]
    Unknown,
    /// A type parameter that is not bound yet.
    Parameter(String),
    /// A type that the project does not define.
    Library { name: String, arguments: Vec<Type> },
    /// One of the project's, in one part or several. A script that is a class is one too.
    Own { parts: Vec<Node>, arguments: Vec<Type> },
}

impl Type {
    pub fn parts(&self) -> &[Node] {
        if let Type::Own { parts, .. } = self { parts } else { &[] }
    }

    pub fn arguments(&self) -> &[Type] {
        match self {
            Type::Library { arguments, .. } | Type::Own { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub fn with_arguments(mut self, given: Vec<Type>) -> Type {
        if let Type::Library { arguments, .. } | Type::Own { arguments, .. } = &mut self
            && !given.is_empty()
        {
            *arguments = given;
        }
        self
    }

    /// Puts `values` in the place of the parameters `names`.
    pub fn bind(&self, names: &[String], values: &[Type]) -> Type {
        match self {
            Type::Parameter(name) => names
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

    /// This type, as written in a member of `owner`.
    pub fn seen_from(&self, owner: &Type) -> Type {
        owner.parts().first().map_or_else(
            || self.clone(),
            |part| self.bind(&symbol(part).type_parameters, owner.arguments()),
        )
    }
}

impl CodeLinker<'_> {
    pub(super) fn written_type(&self, text: &str, context: &Node) -> Type {
        self.read_type(&TypeText::parse(text), context)
    }

    pub(super) fn read_type(&self, text: &TypeText<'_>, context: &Node) -> Type {
        let Some((first, rest)) = text.path.split_first() else { return Type::Unknown };
        if rest.is_empty()
            && self
                .graph
                .lineage(context)
                .any(|scope| symbol(&scope).type_parameters.iter().any(|name| name == first))
        {
            return Type::Parameter((*first).to_owned());
        }
        if *first == "Self" {
            return self.this(context);
        }
        let start = self.meaning_of(self.lookup(first, context, Want::Type));
        let meaning = rest.iter().fold(start, |outer, name| {
            self.meaning_of(self.member(&outer, name, context, Want::Type))
        });
        let arguments: Vec<Type> =
            text.arguments.iter().map(|argument| self.read_type(argument, context)).collect();
        let name = text.path[text.path.len() - 1];
        match self.as_type(&meaning) {
            own @ Type::Own { .. } if !self.is_transparent(name) || arguments.is_empty() => {
                own.with_arguments(arguments)
            }
            aliased @ Type::Library { .. } if matches!(meaning, Meaning::Value { .. }) => {
                aliased.with_arguments(arguments)
            }
            _ => Type::Library { name: name.to_owned(), arguments },
        }
    }

    pub(super) fn is_transparent(&self, name: &str) -> bool {
        self.names().transparent.iter().any(|ending| name.ends_with(ending))
    }

    /// The type that these type records are, with an alias followed to what it stands for.
    pub(super) fn own_type(&self, mut parts: Vec<Node>) -> Type {
        let Some(first) = parts.first().cloned() else { return Type::Unknown };
        if let Some(aliased) = first
            .fields
            .text("type")
            .filter(|_| parts.iter().all(|part| part.fields.get("type").is_some()))
        {
            let meaning = self.caches.values.get_or_guarded(first.key(), Meaning::Unknown, || {
                Meaning::of(self.deeper(Type::Unknown, || self.written_type(aliased, &first)))
            });
            return self.as_type(&meaning);
        }
        let others: Vec<Node> =
            self.other_parts(&first).into_iter().filter(|other| !parts.contains(other)).collect();
        parts.extend(others);
        Type::Own { parts, arguments: Vec::new() }
    }

    /// The other halves of a `partial` type.
    pub(super) fn other_parts(&self, type_: &Node) -> Vec<Node> {
        let is_partial = |node: &Node| {
            node.fields
                .text("signature")
                .is_some_and(|text| text.split(' ').any(|word| word == "partial"))
        };
        if type_.kind != Kind::Type || !is_partial(type_) {
            return Vec::new();
        }
        let mut parts = self.graph.answering(&Key::type_named(&type_.name));
        parts.retain(|other| {
            other != type_
                && other.name == type_.name
                && is_partial(other)
                && scope_path(other) == scope_path(type_)
        });
        // Godot makes every script partial, so namesakes in its other projects are no halves.
        parts.retain(|other| {
            self.graph.godot_root(&other.path) == self.graph.godot_root(&type_.path)
        });
        parts
    }

    /// The type of `this` in a record.
    pub(super) fn this(&self, context: &Node) -> Type {
        self.enclosing_types(context).into_iter().next().unwrap_or_default()
    }

    /// The types around a record, nearest first, itself included.
    pub(super) fn enclosing_types(&self, context: &Node) -> Vec<Type> {
        let mut types = Vec::new();
        for scope in self.graph.lineage(context) {
            if scope.kind == Kind::Type || self.is_script_class(&scope) {
                types.push(Type::Own {
                    parts: [vec![scope.clone()], self.other_parts(&scope)].concat(),
                    arguments: Vec::new(),
                });
            }
            if let Some(owner) = self.detached_owner(&scope) {
                types.extend(self.deeper(Vec::new(), || self.enclosing_types(&owner)));
            }
        }
        types
    }

    pub(super) fn is_script_class(&self, node: &Node) -> bool {
        node.ordinal() == 0
            && self.names().visibility == Visibility::Types
            && symbol(node).main.is_none()
    }

    /// The type that a record is a member of.
    pub(super) fn owner(&self, member: &Node) -> Option<Type> {
        let parent = self.graph.parent(member).filter(|_| member.ordinal() != 0)?;
        if parent.kind == Kind::Type || self.is_script_class(&parent) {
            return Some(self.this(&parent));
        }
        let written = member.fields.text("owner").filter(|_| parent.kind != Kind::Field)?;
        self.caches.owners.get_or_guarded(member.key(), None, || {
            Some(self.written_type(written, &parent)).filter(|owner| !owner.parts().is_empty())
        })
    }

    /// The type of a member that is written outside that type's body and file.
    pub(in crate::link) fn detached_owner(&self, member: &Node) -> Option<Node> {
        member.fields.get("owner")?;
        self.graph.parent(member).filter(|parent| parent.kind != Kind::Type)?;
        self.owner(member)?.parts().first().cloned()
    }

    pub(super) fn bases(&self, type_: &Type) -> Vec<Type> {
        let written = |part: &Node| {
            self.caches.bases.get_or_guarded(part.key(), Rc::from([]), || {
                let base = |chain: &Vec<_>| self.deeper(Type::Unknown, || self.base(chain, part));
                symbol(part).bases.iter().map(base).collect()
            })
        };
        type_
            .parts()
            .iter()
            .flat_map(|part| {
                written(part).iter().map(|base| base.seen_from(type_)).collect::<Vec<_>>()
            })
            .collect()
    }
}

/// The namespaces and types around a record, joined by dots.
pub fn scope_path(node: &Node) -> String {
    let written: Vec<&str> =
        ["namespace", "owner"].into_iter().filter_map(|field| node.fields.text(field)).collect();
    written.join(".")
}
