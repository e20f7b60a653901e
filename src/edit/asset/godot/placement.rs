//! The position, size, rotation, scale and visibility of a node, as `show` prints them.
//!
//! A value that Godot saves otherwise, as it does degrees in radians, is kept beside the saved ones
//! under its name in brackets.

use crate::edit::asset::dialect::{Route, first_route};
use crate::edit::asset::literal::Literal;
use crate::edit::asset::types::Type;

const ROTATION: &str = "(rotation)";
/// For each axis of a control, the names of its position and size, and of its two edges.
const EDGES: [[&str; 4]; 2] = [
    ["(position.x)", "(size.width)", "left", "right"],
    ["(position.y)", "(size.height)", "top", "bottom"],
];

/// The values that a node of these classes has where it saves none.
pub fn defaults(classes: &[String], is_old: bool) -> Literal {
    let is = |names: [&str; 2]| classes.iter().any(|class| names.contains(&class.as_str()));
    let call = |name: &str, numbers: &[u8]| {
        Literal::Call(name.into(), numbers.iter().map(Literal::number).collect())
    };
    let mut values = Literal::Map(Vec::new());
    if is(["Node3D", "Spatial"]) {
        values.set(
            "transform",
            call(
                if is_old { "Transform" } else { "Transform3D" },
                &[1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0],
            ),
        );
    } else if !is(["Node2D", "Control"]) {
        return values;
    }
    values.set("visible", Literal::Bool(true));
    if is(["Node2D"; 2]) {
        values.set("position", call("Vector2", &[0, 0]));
        values.set("rotation", Literal::number("0.0"));
        values.set("scale", call("Vector2", &[1, 1]));
    }
    for side in ["left", "top", "right", "bottom"].into_iter().filter(|_| is(["Control"; 2])) {
        values.set(
            &format!("{}_{side}", if is_old { "margin" } else { "offset" }),
            Literal::number("0.0"),
        );
    }
    values
}

/// The key and value of one edge of a control.
fn edge(values: &Literal, side: &str) -> Option<(String, f64)> {
    let keys = ["offset", "margin"].map(|word| format!("{word}_{side}"));
    keys.into_iter().find_map(|key| Some((key.clone(), values.get(&key)?.as_number()?)))
}

/// Adds the values in brackets, from the saved ones.
pub fn derive(values: &mut Literal) {
    if let Some(radians) = values.get("rotation").and_then(Literal::as_number) {
        values.set(ROTATION, Literal::number((radians.to_degrees() * 100.0).round() / 100.0));
    }
    for [position, size, near, far] in EDGES {
        if let Some(((_, near), (_, far))) = edge(values, near).zip(edge(values, far)) {
            values.set(position, Literal::number(near));
            values.set(size, Literal::number((far - near) as f32));
        }
    }
}

/// Carries changes to the values in brackets over to the saved ones.
pub fn settle(old: &Literal, new: &mut Literal) {
    let given = new.clone();
    let changed = |key: &str| {
        given.get(key).filter(|value| old.get(key) != Some(value)).and_then(Literal::as_number)
    };
    let float = |number: f64| Literal::Number(format!("{:?}", number as f32));
    changed(ROTATION)
        .into_iter()
        .for_each(|degrees| new.set("rotation", float(degrees.to_radians())));
    for [position, size, near, far] in EDGES {
        let Some(((near_key, near), (far_key, far))) = edge(new, near).zip(edge(new, far)) else {
            continue;
        };
        changed(position).into_iter().for_each(|start| new.set(&near_key, float(start)));
        if changed(position).or(changed(size)).is_some() {
            new.set(
                &far_key,
                float(changed(position).unwrap_or(near) + changed(size).unwrap_or(far - near)),
            );
        }
    }
    derive(new);
}

/// Where a node keeps a part of its placement.
pub fn route(values: &Literal, name: &str) -> Option<Route> {
    let origin = ["position.x", "position.y", "position.z"].iter().position(|own| *own == name);
    let in_transform = origin.map(|axis| (9 + axis).to_string()).unwrap_or_default();
    let visible = first_route(values, &[&["visible"]], Type::Bool).filter(|_| name == "active");
    visible.or_else(|| {
        first_route(values, &[&[&format!("({name})")], &["transform", &in_transform]], Type::Number)
    })
}
