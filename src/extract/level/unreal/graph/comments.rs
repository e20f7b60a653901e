//! Finds the comment boxes that lie around a node.

use super::node::Node;
use crate::extract::level::unreal::package::Property;

/// Further boxes of a graph are left out, since each is compared with every node.
const MAX_BOXES: usize = 512;

/// The comment boxes of a graph, the largest first.
pub struct Boxes(Vec<(usize, [i64; 4])>);

impl Boxes {
    /// Collects the boxes among the nodes.
    pub fn of(nodes: &[Node]) -> Boxes {
        let boxes = nodes.iter().enumerate().filter(|(_, node)| node.is_comment()).take(MAX_BOXES);
        let mut boxes: Vec<_> = boxes.map(|(at, node)| (at, bounds(node))).collect();
        boxes.sort_by_key(|(_, [.., width, height])| -(width * height));
        Boxes(boxes)
    }

    /// The places of the boxes around a node, from the outside in.
    pub fn around(&self, node: &Node, nodes: &[Node]) -> Vec<usize> {
        let [x, y, ..] = bounds(node);
        let holds = |(at, [left, top, width, height]): &&(usize, [i64; 4])| {
            (*left..left + width).contains(&x)
                && (*top..top + height).contains(&y)
                && nodes[*at].export.outer == node.export.outer
        };
        self.0.iter().filter(holds).map(|(at, _)| *at).collect()
    }
}

/// Left, top, width and height. A value that is not saved is the default for a comment box.
fn bounds(node: &Node) -> [i64; 4] {
    [("NodePosX", 0), ("NodePosY", 0), ("NodeWidth", 400), ("NodeHeight", 100)].map(
        |(name, default)| match node.export.property(name) {
            Some(Property::Int(number)) => (*number).clamp(i32::MIN.into(), i32::MAX.into()),
            _ => default,
        },
    )
}
