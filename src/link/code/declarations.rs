//! Reads the types in declarations: those written for fields and parameters, the types that records
//! belong to, and their bases.

use std::rc::Rc;

use super::meaning::{Meaning, Want};
use super::type_::{Type, scope_path};
use super::type_text::TypeText;
use super::{CodeLinker, symbol};
use crate::config::language::Visibility;
use crate::link::Node;
use crate::record::{Key, Kind};
use crate::util::list::extend_new;

impl CodeLinker<'_> {
    /// The type that a text such as `List<Card>` means in `context`.
    pub(super) fn written_type(&self, text: &str, context: &Node) -> Type {
        self.read_type(&TypeText::parse(text), context)
    }

    /// The same for a text that is parsed already.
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
            _ => Type::library(name, arguments),
        }
    }

    /// Whether a type is a wrapper, such as a smart pointer, that has the members of what it holds.
    pub(super) fn is_transparent(&self, name: &str) -> bool {
        self.names().transparent.iter().any(|ending| name.ends_with(ending))
    }

    /// The type that is made of these records. An alias is followed to the type that it stands for.
    pub(super) fn own_type(&self, mut parts: Vec<Node>) -> Type {
        let Some(first) = parts.first().cloned() else { return Type::Unknown };
        if let Some(aliased) =
            first.fields.text("type").filter(|_| parts.iter().all(|part| part.fields.has("type")))
        {
            let meaning = self.caches.values.get_or_guarded(first.key(), Meaning::Unknown, || {
                Meaning::of(self.deeper(Type::Unknown, || self.written_type(aliased, &first)))
            });
            return self.as_type(&meaning);
        }
        extend_new(&mut parts, self.other_parts(&first));
        Type::own(parts)
    }

    /// The other parts of a `partial` type.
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
        // Godot makes every script partial, so a class of the same name in another Godot project is
        // no part of this one.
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
                types.push(Type::own([vec![scope.clone()], self.other_parts(&scope)].concat()));
            }
            if let Some(owner) = self.detached_owner(&scope) {
                types.extend(self.deeper(Vec::new(), || self.enclosing_types(&owner)));
            }
        }
        types
    }

    /// Whether a record is a file that is a class by itself, as a GDScript file without
    /// `class_name` is.
    pub(super) fn is_script_class(&self, node: &Node) -> bool {
        node.is_file()
            && self.names().visibility == Visibility::Types
            && symbol(node).main.is_none()
    }

    /// The type that a record is a member of.
    pub(super) fn owner(&self, member: &Node) -> Option<Type> {
        let parent = self.graph.parent(member).filter(|_| !member.is_file())?;
        if parent.kind == Kind::Type || self.is_script_class(&parent) {
            return Some(self.this(&parent));
        }
        let written = member.fields.text("owner").filter(|_| parent.kind != Kind::Field)?;
        self.caches.owners.get_or_guarded(member.key(), None, || {
            Some(self.written_type(written, &parent)).filter(|owner| !owner.parts().is_empty())
        })
    }

    /// The type of a member that is written outside the type's body, as C++ definitions are.
    pub(in crate::link) fn detached_owner(&self, member: &Node) -> Option<Node> {
        member.fields.get("owner")?;
        self.graph.parent(member).filter(|parent| parent.kind != Kind::Type)?;
        self.owner(member)?.parts().first().cloned()
    }

    /// The direct bases of a type, with the type's arguments filled in.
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
