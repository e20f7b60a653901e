//! Works out where objects stand in their level, from the positions, rotations and scales of their
//! parents.

use super::Part;
use super::effective::merge;
use crate::link::{Linker, Node};
use crate::record::geometry::Matrix;
use crate::record::{Fields, Kind, Value};

type Point = [f64; 3];

/// Where a parent's axes and origin lie in the level.
#[derive(Clone, Copy)]
pub struct Frame {
    axes: [Point; 3],
    pub origin: Point,
}

impl Linker<'_> {
    /// The level that a record is or is in, or else its file.
    pub fn level_around(&self, node: &Node) -> Node {
        self.graph
            .lineage(node)
            .find(|above| above.kind == Kind::Level)
            .unwrap_or_else(|| self.graph.file_of(node))
    }

    /// The other objects of its level within a distance of one, nearest first. `None` for what
    /// stands nowhere.
    pub fn near(&self, node: &Node, radius: f64) -> Option<Vec<(Node, f64)>> {
        let node = self
            .graph
            .lineage(node)
            .find(|above| above.kind != Kind::Component)
            .filter(|found| found.kind == Kind::Object)?;
        let level = self.level_around(&node);
        let (mut places, whole) = (Vec::new(), self.composition(&level));
        whole.children.iter().for_each(|child| collect(child, Frame::LEVEL, &level, &mut places));
        let (_, centre, _) = places.iter().find(|(own, ..)| *own == node)?;
        let distance = |point: &Point| {
            (0..3).map(|axis| (point[axis] - centre[axis]).powi(2)).sum::<f64>().sqrt()
        };
        let others = places.iter().filter(|(other, _, is_placed)| *is_placed && *other != node);
        let mut near: Vec<(Node, f64)> =
            others.map(|(other, point, _)| (other.clone(), distance(point))).collect();
        // Turning a point leaves rounding behind.
        near.retain(|(_, distance)| *distance <= radius + 1e-6);
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        Some(near)
    }
}

/// Adds the level's own objects in a part, each with its place and whether it has one of its own.
fn collect(part: &Part, outer: Frame, level: &Node, places: &mut Vec<(Node, Point, bool)>) {
    if part.record().kind == Kind::Component {
        return;
    }
    let fields = merge(&part.layers, false).fields;
    let frame = outer.then(&fields);
    let own = part
        .layers
        .iter()
        .find(|layer| layer.version() == level.version() && layer.kind == Kind::Object);
    places.extend(own.map(|own| (own.clone(), frame.origin, fields.has("position"))));
    part.children.iter().for_each(|child| collect(child, frame, level, places));
}

impl Frame {
    /// The frame of the level itself.
    pub const LEVEL: Frame =
        Frame { axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], origin: [0.0; 3] };

    /// Takes a point in this frame's plane to the level's, as seen along the z axis.
    pub fn matrix(self) -> Matrix {
        let Frame { axes: [[a, b, _], [c, d, _], _], origin: [x, y, _] } = self;
        Matrix([a, b, c, d, x, y])
    }

    /// The frame of a child with these fields.
    pub fn then(self, fields: &Fields) -> Frame {
        let part = |name: &str, axis: &str, usual: f64| {
            fields.map(name).and_then(|axes| axes.get(axis)?.as_number()).unwrap_or(usual)
        };
        let [x, y, z, w] = match fields
            .get("rotation")
            .and_then(Value::as_number)
            .map(|degrees| (degrees.to_radians() / 2.0).sin_cos())
        {
            Some((sine, cosine)) => [0.0, 0.0, sine, cosine],
            None => [("x", 0.0), ("y", 0.0), ("z", 0.0), ("w", 1.0)]
                .map(|(axis, usual)| part("rotation", axis, usual)),
        };
        let turned = [
            ("x", [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)]),
            ("y", [2.0 * (x * y - z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + x * w)]),
            ("z", [2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * (x * x + y * y)]),
        ];
        let outward = |local: Point| {
            [0, 1, 2].map(|axis| (0..3).map(|own| self.axes[own][axis] * local[own]).sum::<f64>())
        };
        let shift = outward(["x", "y", "z"].map(|axis| part("position", axis, 0.0)));
        Frame {
            axes: turned.map(|(axis, direction)| {
                outward(direction.map(|number| number * part("scale", axis, 1.0)))
            }),
            origin: [0, 1, 2].map(|axis| self.origin[axis] + shift[axis]),
        }
    }
}
