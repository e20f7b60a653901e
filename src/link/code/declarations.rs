//! Reads the types in declarations: those written for fields and parameters, the types that records
//! belong to, and their bases.

use std::rc::Rc;

use itertools::Itertools;

use super::meaning::{Meaning, Want};
use super::type_::{Type, has_word, scope_path};
use super::type_text::{TUPLE, TypeText};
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
        let declares =
            |scope: &Node| symbol(scope).type_parameters.iter().any(|name| name == first);
        if let Some(scope) = self.graph.lineage(context).find(declares) {
            return if rest.is_empty() {
                Type::Parameter { name: (*first).to_owned(), scope }
            } else {
                Type::Unknown
            };
        }
        if let Some(class) = self.annotated_class(&text.path, context) {
            return class;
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
        if *first == TUPLE {
            let labels = text.arguments.iter().map(|part| part.label.to_owned()).collect();
            return Type::Tuple { labels, arguments };
        }
        let name = text.path[text.path.len() - 1];
        match self.as_type(&meaning) {
            own @ Type::Own { .. } if !self.is_transparent(name) || arguments.is_empty() => {
                let own = own.with_arguments(arguments).by_arity();
                let nullable = &self.names().nullable;
                let is_value = own.parts().iter().any(|part| has_word(part, &["struct", "enum"]));
                if text.is_nullable && is_value && !nullable.is_empty() {
                    Type::library(nullable, vec![own])
                } else {
                    own
                }
            }
            aliased @ (Type::Library { .. } | Type::Tuple { .. })
                if matches!(meaning, Meaning::Value { .. }) =>
            {
                aliased.with_arguments(arguments)
            }
            _ => Type::library(name, arguments),
        }
    }

    /// The class that an annotation gives this name, whichever file keeps it.
    fn annotated_class(&self, path: &[&str], context: &Node) -> Option<Type> {
        let name = path.last().filter(|_| self.names().global_tables)?;
        let mut classes = self.graph.answering(&Key::type_named(name));
        classes.retain(|class| {
            symbol(class)
                .annotated_name
                .as_ref()
                .is_some_and(|full| full.split('.').eq(path.iter().copied()))
        });
        let classes = self.nearest(classes, context, Want::Type);
        (!classes.is_empty()).then(|| Type::own(classes))
    }

    /// The types that a type parameter must derive from.
    pub(super) fn constraints(&self, parameter: &str, scope: &Node) -> Vec<Type> {
        let parts = [vec![scope.clone()], self.other_parts(scope)].concat();
        let written = parts
            .iter()
            .flat_map(|part| symbol(part).constraints.iter().map(move |own| (part, own)));
        written
            .filter(|(_, constraint)| constraint.name == parameter)
            .map(|(part, constraint)| self.as_type(&self.evaluate(&constraint.means, part)))
            .collect()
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
        let namesakes = parts.iter().unique_by(|part| symbol(part).type_parameters.len());
        let others: Vec<Node> = namesakes.flat_map(|part| self.other_parts(part)).collect();
        extend_new(&mut parts, others);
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
        self.caches.other_parts.get_or(type_.key(), || {
            let mut parts = self.graph.answering(&Key::type_named(&type_.name));
            parts.retain(|other| {
                other != type_
                    && other.name == type_.name
                    && is_partial(other)
                    && symbol(other).type_parameters.len() == symbol(type_).type_parameters.len()
                    && scope_path(other) == scope_path(type_)
            });
            // Godot makes every script partial, so a class of the same name in another Godot project is
            // no part of this one.
            parts.retain(|other| {
                self.graph.godot_root(&other.path) == self.graph.godot_root(&type_.path)
            });
            parts
        })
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
            Some(self.written_owner(written, &parent)).filter(|owner| !owner.parts().is_empty())
        })
    }

    /// The type that is written before a member's name. A table there is a variable, which the
    /// class that some annotation names so need not be.
    fn written_owner(&self, written: &str, context: &Node) -> Type {
        if !self.names().global_tables {
            return self.written_type(written, context);
        }
        let mut names = written.split('.');
        let first = self.lookup(names.next().unwrap_or_default(), context, Want::Type);
        let inner =
            |outer: Meaning, name| self.meaning_of(self.member(&outer, name, context, Want::Type));
        self.as_type(&names.fold(self.meaning_of(first), inner))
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
                let base = |chain: &Vec<_>| {
                    self.deeper(Type::Unknown, || self.at_home(part).base(chain, part))
                };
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
