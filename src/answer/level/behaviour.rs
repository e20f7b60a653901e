//! A behaviour tree as nested lines.

use super::Line;
use crate::link::{Linker, Node};
use crate::record::unreal::TREE_FORM;

/// The lines of the tree that a record is or holds, whose text is indented by two spaces a level.
pub fn lines(node: &Node, linker: &Linker<'_>) -> Vec<Line> {
    let children = linker.graph.children(node);
    let Some(span) =
        children.iter().find(|own| own.form() == TREE_FORM).and_then(|own| own.span.clone())
    else {
        return Vec::new();
    };
    let source = linker.graph.source(node);
    let text = source.get(span.start as usize..span.end as usize).unwrap_or_default();
    let line = |line: &str| {
        let text = line.trim_start();
        Line { depth: (line.len() - text.len()) / 2, text: text.to_owned() }
    };
    text.lines().map(line).collect()
}
