//! The Tiled map editor.

use super::EngineRules;
use crate::link::{Graph, Node};
use crate::record::Key;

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

    fn definition(&self, graph: &Graph<'_>, tileset: &Node, number: &str) -> Option<Node> {
        let tiles = graph.answering_in(&Key::name(&format!("tile {number}")), tileset.version());
        tiles.into_iter().find(|tile| tile.parent_ordinal == Some(tileset.ordinal()))
    }
}
