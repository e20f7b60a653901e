//! Functions that are called as members of their first parameter.

use super::meaning::{Doubt, Found, Want};
use super::type_::Type;
use super::{CodeLinker, symbol};
use crate::link::Node;
use crate::record::{Key, Kind};

impl CodeLinker<'_> {
    /// The members of that name. If none of them fits the call, an extension that does is meant.
    pub(super) fn members_or_extensions(&self, type_: &Type, name: &str, want: Want) -> Found {
        match self.members(type_, name, want) {
            Found::Records { ref nodes, .. }
                if !nodes.iter().any(|node| self.fits(node, want))
                    && let sure @ Found::Records { doubt: None, .. } =
                        self.extensions(type_, name, want) =>
            {
                sure
            }
            found => found.or(|| self.extensions(type_, name, want)),
        }
    }

    /// The extensions of that name whose first parameter is of this type.
    pub(super) fn extensions(&self, type_: &Type, name: &str, want: Want) -> Found {
        let mut nodes = if self.names().extensions {
            self.caches.extensions.get_or(name.to_owned(), || {
                let namesakes = self.graph.answering(&Key::name(name)).into_iter();
                namesakes.filter(|node| symbol(node).extension).collect()
            })
        } else {
            Vec::new()
        };
        let fits = |node: &Node| match want {
            Want::Any(Some(count)) if node.kind == Kind::Function => {
                self.takes(node, count.checked_add(1))
            }
            _ => want != Want::Type,
        };
        nodes.retain(|node| node.name == name && fits(node));
        let line = if nodes.is_empty() { Vec::new() } else { self.ancestry(type_) };
        let extended = |node: &Node| self.parameter(node, 0);
        let is_same = |a: &Type, b: &Type| match (a, b) {
            (Type::Library { name: a, .. }, Type::Library { name: b, .. }) => a == b,
            _ => a.shares_part(b),
        };
        let exact: Vec<Node> = nodes
            .iter()
            .filter(|node| line.iter().any(|type_| is_same(type_, &extended(node))))
            .cloned()
            .collect();
        // The bases of a library's types are not known, so any extension of such a type may be the
        // one.
        nodes.retain(|node| extended(node).parts().is_empty());
        Found::of(exact).or(|| Found::of(nodes).doubted(Doubt::EXTENSION))
    }
}
