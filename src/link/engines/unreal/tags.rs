//! Links to gameplay tags.

use super::redirects::Sort;
use crate::link::{Linker, Node, Resolution};
use crate::record::Key;
use crate::record::unreal::TAG_FORM;

/// The form of the variable that a macro defines for a tag.
const VARIABLE_FORM: &str = "gameplay tag variable";

impl Linker<'_> {
    /// The records of the tag with this name, or of the tag that it was renamed to.
    pub(in crate::link) fn gameplay_tag(&self, name: &str) -> Resolution {
        let names: Vec<String> = self.redirects().chain(Sort::Tag, name).collect();
        let mut found = names.iter().rev().map(|name| self.tags_named(name));
        Resolution::declared(found.find(|tags| !tags.is_empty()).unwrap_or_default())
    }

    /// Unreal ignores letter case in tags.
    fn tags_named(&self, name: &str) -> Vec<Node> {
        let mut tags = self.graph.answering(&Key::name(name));
        tags.retain(|tag| tag.form() == TAG_FORM);
        tags
    }

    /// The other records of a tag: its other listings, and the variables that C++ has for it.
    pub(in crate::link) fn same_tags(&self, node: &Node) -> Vec<Node> {
        if node.form() != TAG_FORM {
            return Vec::new();
        }
        let mut tags = self.tags_named(&node.name);
        let native = tags.iter().filter(|tag| tag.is_code());
        let variables: Vec<Node> = native
            .flat_map(|tag| {
                let siblings = self.graph.parent(tag).map(|parent| self.graph.children(&parent));
                let all = siblings.into_iter().flatten();
                all.filter(|own| own.form() == VARIABLE_FORM && own.line == tag.line)
            })
            .collect();
        tags.retain(|tag| tag != node);
        [tags, variables].concat()
    }
}
