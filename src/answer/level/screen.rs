//! Where a control lies on the screen, by its anchors. What a container lays out as the game runs is not known.

use super::plan::pair;
use crate::record::{Fields, Value};

/// Left, top, width and height.
pub type Rectangle = [f64; 4];

const UNITY_SCREEN: Rectangle = [0.0, 0.0, 1920.0, 1080.0];
const GODOT_SCREEN: Rectangle = [0.0, 0.0, 1152.0, 648.0];

/// `None` for what is no control.
pub fn place(
    engine: &str,
    fields: &Fields,
    drawing: &Fields,
    parent: Option<Rectangle>,
) -> Option<Rectangle> {
    match engine {
        "unity" => of_unity(fields, drawing, parent),
        "godot" => of_godot(fields, parent.unwrap_or(GODOT_SCREEN)),
        _ => None,
    }
}

fn of_unity(fields: &Fields, drawing: &Fields, parent: Option<Rectangle>) -> Option<Rectangle> {
    let (size, shift) =
        (pair(fields, "size", ["width", "height"])?, pair(fields, "position", ["x", "y"])?);
    // A canvas is saved with no size, and gets the screen's.
    if parent.is_none() && size == [0.0; 2] {
        return Some(UNITY_SCREEN);
    }
    let setting = |stored: &str, overridden: &str, axis: usize| {
        let number = |holder: Option<&Fields>, name: &str| {
            holder?.map(name)?.get(["x", "y"][axis])?.as_number()
        };
        number(fields.map("properties"), overridden)
            .or_else(|| number(Some(drawing), stored))
            .unwrap_or(0.5)
    };
    let [left, top, width, height] = parent.unwrap_or(UNITY_SCREEN);
    let [(x, across), (y, up)] = [(0, width), (1, height)].map(|(axis, room)| {
        let (least, most) = (
            setting("anchor_min", "m_AnchorMin", axis),
            setting("anchor_max", "m_AnchorMax", axis),
        );
        (
            room * least + shift[axis] - size[axis] * setting("pivot", "m_Pivot", axis),
            room * (most - least) + size[axis],
        )
    });
    Some([left + x, top + height - y - up, across, up])
}

fn of_godot(fields: &Fields, [left, top, width, height]: Rectangle) -> Option<Rectangle> {
    let anchors = ["left", "top", "right", "bottom"].map(|side| {
        fields
            .map("properties")
            .and_then(|properties| properties.get(&format!("anchor_{side}")))
            .and_then(Value::as_number)
    });
    let size = pair(fields, "size", ["width", "height"])
        .filter(|_| !fields.text("type").is_some_and(|type_| type_.ends_with('D')));
    if size.is_none() && anchors == [None; 4] {
        return None;
    }
    let ([first_x, first_y, last_x, last_y], [across, down]) =
        (anchors.map(Option::unwrap_or_default), size.unwrap_or_default());
    let [x, y] = pair(fields, "position", ["x", "y"]).unwrap_or_default();
    Some([
        left + width * first_x + x,
        top + height * first_y + y,
        width * (last_x - first_x) + across,
        height * (last_y - first_y) + down,
    ])
}
