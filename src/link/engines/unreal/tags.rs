//! Links to gameplay tags.

use super::redirects::Sort;
use crate::link::{Linker, Node, Resolution};
use crate::record::Key;
use crate::record::unreal::TAG_FORM;

/// The form that the rules for C++ give the variable which a macro declares or defines for a tag.
const VARIABLE_FORM: &str = "gameplay tag variable";

impl Linker<'_> {
    /// The records of the tag with this name, or of the tag that it was renamed to.
    pub(in crate::link) fn gameplay_tag(&self, name: &str) -> Resolution {
        let names: Vec<String> = self.redirects().chain(Sort::Tag, name).collect();
        let mut found = names.iter().rev().map(|name| self.named_of_form(name, TAG_FORM));
        Resolution::declared(found.find(|tags| !tags.is_empty()).unwrap_or_default())
    }

    /// The other records of a tag: each place that lists it, and the variables that C++ has for it.
    pub(in crate::link) fn same_tags(&self, node: &Node) -> Vec<Node> {
        let tag = match node.form() {
            TAG_FORM => Some(node.clone()),
            VARIABLE_FORM => self.variables(node).iter().find_map(|own| self.beside(own, TAG_FORM)),
            _ => None,
        };
        let mut all = tag.map(|tag| self.named_of_form(&tag.name, TAG_FORM)).unwrap_or_default();
        let defined = all.iter().filter_map(|tag| self.beside(tag, VARIABLE_FORM));
        let variables: Vec<Node> = defined.flat_map(|own| self.variables(&own)).collect();
        all.extend(variables);
        all.retain(|other| other != node);
        all
    }

    /// The declaration and the definition of a tag's variable.
    fn variables(&self, variable: &Node) -> Vec<Node> {
        let mut all = self.named_of_form(&variable.name, VARIABLE_FORM);
        all.retain(|other| other.fields.text("namespace") == variable.fields.text("namespace"));
        all
    }

    /// The record of this form that the same macro makes.
    fn beside(&self, node: &Node, form: &str) -> Option<Node> {
        let parent = self.graph.parent(node).filter(|_| node.is_code())?;
        self.graph
            .children(&parent)
            .into_iter()
            .find(|own| own.form() == form && own.span == node.span)
    }

    /// Letter case does not count, as it does not in Unreal's tags.
    fn named_of_form(&self, name: &str, form: &str) -> Vec<Node> {
        let mut found = self.graph.answering(&Key::name(name));
        found.retain(|own| own.form() == form);
        found
    }
}
