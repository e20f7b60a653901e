//! Records that are one thing: a function's declaration and definition, and the parts of a partial
//! type.

use super::CodeLinker;
use super::meaning::{Found, Want};
use super::type_::scope_path;
use super::type_text::TypeText;
use crate::link::Node;
use crate::record::{Key, Kind, Step, Value};
use crate::util::list::extend_new;

impl CodeLinker<'_> {
    /// The other records that are the same function, field or type.
    pub(in crate::link) fn counterparts(&self, node: &Node) -> Vec<Node> {
        if self.names().global_tables {
            return self.same_global(node);
        }
        if node.kind == Kind::Type {
            return self.other_parts(node);
        }
        if self.names().headers.is_empty() || !matches!(node.kind, Kind::Function | Kind::Field) {
            return Vec::new();
        }
        let mut others = self.other_side(node);
        extend_new(&mut others, self.declaration_and_bodies(node));
        others.retain(|other| other != node);
        others
    }

    /// Unreal generates a declared `Fire` itself, and has it call `Fire_Validate` and
    /// `Fire_Implementation`.
    fn declaration_and_bodies(&self, node: &Node) -> Vec<Node> {
        let stem = self
            .without_body_suffix(&node.name)
            .or(self.may_have_bodies(node).then_some(&node.name));
        let Some((stem, owner)) = stem.and_then(|stem| Some((stem, self.owner(node)?))) else {
            return Vec::new();
        };
        let mut nodes = self.direct_members(&owner, stem);
        nodes.retain(|declared| self.may_have_bodies(declared));
        if !nodes.is_empty() {
            let names = self.names().body_suffixes.iter().map(|suffix| [stem, suffix].concat());
            nodes.extend(names.flat_map(|name| self.direct_members(&owner, &name)));
        }
        nodes
    }

    /// The declaration that a body such as `Fire_Implementation` belongs to, where the project
    /// lacks that body.
    pub(super) fn declared_for_body(
        &self,
        receiver: &[Step],
        name: &str,
        context: &Node,
        want: Want,
    ) -> Found {
        let Some(stem) = self.without_body_suffix(name) else { return Found::Nothing };
        let mut nodes = self.find(receiver, stem, context, want).into_nodes();
        nodes.retain(|declared| self.may_have_bodies(declared));
        Found::of(nodes)
    }

    /// Whether a declaration may be implemented under a longer name, as Unreal's are.
    pub(super) fn may_have_bodies(&self, node: &Node) -> bool {
        !self.names().body_suffixes.is_empty()
            && node.fields.has("declaration")
            && node.fields.has("attributes")
    }

    fn without_body_suffix<'n>(&self, name: &'n str) -> Option<&'n str> {
        self.names().body_suffixes.iter().find_map(|suffix| name.strip_suffix(suffix))
    }

    /// The definitions of a declaration, or the other way round.
    fn other_side(&self, node: &Node) -> Vec<Node> {
        let mut namesakes = match self.owner(node) {
            Some(owner) => self.direct_members(&owner, &node.name),
            None if node.kind == Kind::Function => self.free_namesakes(node),
            None => Vec::new(),
        };
        namesakes.retain(|other| {
            other.kind == node.kind
                && other.fields.list("params").len() == node.fields.list("params").len()
        });
        let (same_side, mut others): (Vec<Node>, Vec<Node>) =
            namesakes.into_iter().partition(|other| is_declaration(other) == is_declaration(node));
        // A type may be spelt differently in the two, so spelling counts only among overloads.
        if others.len() > 1 || same_side.len() > 1 {
            others.retain(|other| {
                parameter_types(other) == parameter_types(node) && is_const(other) == is_const(node)
            });
        }
        others
    }

    /// Whether a member is the definition of something that `holder` declares.
    pub(in crate::link) fn has_declaration_in(&self, member: &Node, holder: &Node) -> bool {
        holder.kind == Kind::Type
            && !is_declaration(member)
            && self
                .counterparts(member)
                .iter()
                .any(|other| other.parent.as_ref() == Some(&holder.id))
    }

    fn free_namesakes(&self, function: &Node) -> Vec<Node> {
        let path = scope_path(function);
        let mut nodes = self.outside_types(&function.name, Want::Any(None));
        nodes.extend(
            self.graph
                .answering(&Key::member(
                    path.rsplit('.').next().unwrap_or_default(),
                    &function.name,
                ))
                .into_iter()
                .filter(|_| !path.is_empty()),
        );
        nodes.retain(|other| {
            other.name == function.name && self.is_kin(other) && scope_path(other) == path
        });
        nodes
    }
}

/// A static field is declared in its class and defined with a qualified name outside it.
fn is_declaration(node: &Node) -> bool {
    match node.kind {
        Kind::Field => !node
            .fields
            .text("signature")
            .is_some_and(|text| text.contains(&format!("::{}", node.name))),
        _ => node.fields.has("declaration"),
    }
}

/// The last name of each parameter's type, and whether the type is a pointer.
pub(super) fn parameter_types(function: &Node) -> Vec<(Option<&str>, bool)> {
    let written = function
        .fields
        .list("params")
        .iter()
        .filter_map(Value::as_map)
        .map(|param| param.text("type").unwrap_or_default());
    written.map(|text| (TypeText::parse(text).path.last().copied(), text.contains('*'))).collect()
}

fn is_const(function: &Node) -> bool {
    function
        .fields
        .text("signature")
        .and_then(|text| text.rsplit_once(')'))
        .is_some_and(|(_, after)| after.contains("const"))
}
