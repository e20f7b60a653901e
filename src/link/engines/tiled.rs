//! The Tiled map editor.

use super::EngineRules;
use crate::link::{Graph, Node};
use crate::record::{Fields, Key, Value, path};

/// Tiled's rules.
pub struct Tiled;

impl EngineRules for Tiled {
    fn level_extensions(&self) -> &'static str {
        "tmx tmj"
    }

    fn is_level_editor(&self) -> bool {
        true
    }

    fn refers_by_number(&self) -> bool {
        true
    }

    /// The members of the object's class, from the nearest `.tiled-project`.
    fn defaults(&self, graph: &Graph<'_>, object: &Node, class: &str) -> Fields {
        let mut classes =
            if class.is_empty() { Vec::new() } else { graph.answering(&Key::name(class)) };
        classes.retain(|own| {
            path::extension(&own.path) == "tiled-project" && own.fields.text("name") == Some(class)
        });
        let nearest = classes.iter().max_by_key(|own| path::shared_depth(&own.path, &object.path));
        let members = nearest
            .into_iter()
            .flat_map(|own| own.fields.list("members"))
            .filter_map(Value::as_map);
        members
            .filter_map(|member| Some((member.text("name")?, member.get("value")?.clone())))
            .collect()
    }

    fn definition(&self, graph: &Graph<'_>, tileset: &Node, number: &str) -> Option<Node> {
        let tiles = graph.answering_in(&Key::name(&format!("tile {number}")), tileset.version());
        tiles.into_iter().find(|tile| tile.parent_ordinal == Some(tileset.ordinal()))
    }
}
