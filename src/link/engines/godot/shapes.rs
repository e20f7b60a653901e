//! The outlines of Godot's 2D collision shapes.

use crate::record::geometry::{Point, Shape, around};

/// The outline of a shape resource of the class `type_`. `saved` gives the numbers of a property,
/// and none for one that has its default.
pub fn godot_shape(type_: &str, saved: &dyn Fn(&str) -> Vec<f64>) -> Option<Shape> {
    let point = |name| Point::try_from(saved(name)).ok();
    let number = |name, usual| saved(name).first().copied().unwrap_or(usual);
    let (centred, width) = (|size| around([0.5; 2], size), number("radius", 10.0) * 2.0);
    Some(match type_ {
        "RectangleShape2D" => {
            let doubled = point("extents").map(|half| half.map(|side| side * 2.0));
            Shape::rectangle(centred(point("size").or(doubled).unwrap_or([20.0; 2])))
        }
        "CircleShape2D" => Shape::ellipse(centred([width; 2])),
        "CapsuleShape2D" => Shape::rectangle(centred([width, number("height", 30.0)])),
        "SegmentShape2D" => {
            let points = vec![point("a").unwrap_or_default(), point("b").unwrap_or([0.0, 10.0])];
            Shape { points, is_closed: false }
        }
        "ConvexPolygonShape2D" | "ConcavePolygonShape2D" => {
            let points = [saved("points"), saved("segments")].concat().as_chunks().0.to_vec();
            (!points.is_empty()).then_some(Shape { points, is_closed: true })?
        }
        _ => return None,
    })
}
