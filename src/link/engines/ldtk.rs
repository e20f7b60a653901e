//! The LDtk level editor.

use super::EngineRules;
use crate::link::{Graph, Node};
use crate::record::Key;

/// LDtk's rules.
pub struct Ldtk;

impl EngineRules for Ldtk {
    fn level_extensions(&self) -> &'static str {
        "ldtkl"
    }

    fn is_level_editor(&self) -> bool {
        true
    }

    fn needs_all_named_files(&self) -> bool {
        true
    }

    fn definition(&self, graph: &Graph<'_>, project: &Node, name: &str) -> Option<Node> {
        let entries = graph.answering_in(&Key::name(name), project.version());
        entries.into_iter().find(|entry| entry.form() == "entity" && entry.name == name)
    }
}
