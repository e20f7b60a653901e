//! Tells a type from a field or namespace that has the same name.

use super::CodeLinker;
use super::meaning::{Found, Want};
use super::type_::{has_word, retain_arity};
use super::type_text::TypeText;
use crate::link::Node;
use crate::record::{Kind, Step};

impl CodeLinker<'_> {
    /// The type with so many type arguments that a name in a type's place means.
    pub(super) fn type_named(
        &self,
        receiver: &[Step],
        name: &str,
        arity: usize,
        context: &Node,
    ) -> Found {
        let mut found = self.find(receiver, name, context, Want::Type);
        if let Found::Records { nodes, .. } = &mut found {
            retain_arity(nodes, arity);
        }
        found
    }

    /// What a bare name means before `member`. With `Wallet Wallet` declared, `Wallet.Coins` uses
    /// the field and the static `Wallet.Limit` uses the type.
    pub(super) fn named_before(
        &self,
        name: &str,
        member: &str,
        context: &Node,
        want: Want,
    ) -> Found {
        let found = self.lookup(name, context, want);
        let Found::Records { nodes, .. } = &found else { return found };
        let is_type = nodes[0].kind == Kind::Type;
        if !is_type && !nodes.iter().any(is_named_as_type) {
            return found;
        }
        let types = self.lookup(name, context, Want::Type);
        let type_ = self.as_type(&self.meaning_of(types.clone()));
        let members = self.members(&type_, member, Want::Any(None)).into_nodes();
        let is_static = |node: &Node| {
            node.kind == Kind::Type
                || node.form() == "enum member"
                || has_word(node, &["static", "const"])
        };
        if members.is_empty() && is_type {
            let inner = self.in_namesake_namespace(&type_, member, context, want);
            return if matches!(inner, Found::Records { .. }) { Found::Nothing } else { found };
        }
        if !is_type && !members.is_empty() && members.iter().all(is_static) { types } else { found }
    }
}

/// Whether a field has the name of its type, as in `Deck Deck`.
pub fn is_named_as_type(node: &Node) -> bool {
    let type_ = TypeText::parse(node.fields.text("type").unwrap_or_default());
    node.kind == Kind::Field && type_.path.last() == Some(&node.name.as_str())
}
