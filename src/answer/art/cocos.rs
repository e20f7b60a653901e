//! Paints the sprites and labels of a Cocos Creator 2 or 3 scene.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::component::Component;
use super::painter::{Fit, Mark, Painter, Sprite, Text, multiply, opacity, saved_colour};
use crate::link::{Linker, Node, Placement};
use crate::record::geometry::{Matrix, Point, Rectangle};
use crate::record::{Value, path};

/// The engine has a few plain images of its own, which are not in the project.
const UNKNOWN_OPACITY: f64 = 0.5;

/// A sprite frame.
#[derive(Clone, Copy)]
struct Frame {
    sprite: Sprite,
    /// Its atlas holds it a quarter turn clockwise.
    is_turned: bool,
    /// Where it lay in its image before its empty edges were cut off, in shares of that image.
    untrimmed: Rectangle,
}

pub fn paint(things: &[Placement<'_>], painter: &mut Painter<'_>) -> Option<()> {
    let (mut frames, mut opacities) = (FxHashMap::default(), Vec::<f64>::new());
    for (index, thing) in things.iter().enumerate() {
        // Cocos Creator 2 keeps colour and opacity in the node, and 3 in components.
        let of_node = |name: &str| thing.fields.map("properties")?.get(name);
        let components = Component::all(thing.part);
        let own = components
            .iter()
            .find(|own| own.type_ == "UIOpacity")
            .and_then(|own| own.get("_opacity"));
        let share = own.or(of_node("_opacity")).and_then(Value::as_number).unwrap_or(255.0) / 255.0;
        opacities.push(share * thing.parent.map_or(1.0, |parent| opacities[parent]));
        let Some(control) = thing.control else { continue };
        for component in components {
            let colour = saved_colour(component.get("_color").or(of_node("_color")));
            let mut mark = Mark {
                thing: Some(index),
                matrix: control.matrix,
                colour: Some(multiply(colour, opacity(opacities[index]))),
                ..Mark::default()
            };
            if component.type_ == "Sprite" {
                let Some(Value::Text(id)) = component.get("_spriteFrame") else { continue };
                let id = id.trim_start_matches("guid:").to_owned();
                let frame = *frames.entry(id).or_insert_with_key(|id| frame(id, painter));
                sprite(&component, frame, control.bounds, mark, painter);
                continue;
            } else if let Some(words) = component.get("_string string") {
                let size = component.number("_fontSize fontSize").unwrap_or(40.0);
                let align = ["_horizontalAlign horizontalAlign", "_verticalAlign verticalAlign"]
                    .map(|names| component.number(names).unwrap_or(1.0) / 2.0);
                mark.text = Some(Text::of_rich(&words.to_string(), control.bounds, size, align));
            }
            let flip = |point| Matrix::FLIP.apply(point);
            mark.solid = component.collider().into_iter().map(|own| own.map(flip)).collect();
            if mark.text.is_some() || !mark.solid.is_empty() {
                painter.add(mark);
            }
        }
    }
    Some(())
}

fn sprite(
    component: &Component<'_>,
    frame: Option<Frame>,
    mut bounds: Rectangle,
    mut mark: Mark,
    painter: &mut Painter<'_>,
) {
    let Some(Frame { sprite, is_turned, untrimmed }) = frame else {
        mark.colour = mark.colour.map(|own| multiply(own, opacity(UNKNOWN_OPACITY)));
        return painter.sprite(mark, Sprite::default(), bounds, Fit::Stretched);
    };
    let fit = match component.number("_type") {
        Some(1.0) => Fit::Sliced(1.0),
        Some(2.0) => Fit::Repeated(1.0),
        _ => Fit::Stretched,
    };
    if matches!(fit, Fit::Stretched) && component.get("_isTrimmedMode") == Some(&false.into()) {
        bounds = Matrix::onto(bounds).bounds(untrimmed);
    }
    if is_turned {
        mark.matrix = mark.matrix * Matrix::turn(-90.0);
        bounds = Matrix::turn(90.0).bounds(bounds);
    }
    painter.sprite(mark, sprite, bounds, fit);
}

/// The `.meta` file that has a UUID, as an asset's own or as that of a part.
fn sidecar(id: &str, linker: &Linker<'_>) -> Option<Node> {
    linker.with_id(id.split('@').next()?).into_iter().next()
}

fn frame(id: &str, painter: &mut Painter<'_>) -> Option<Frame> {
    let holder = sidecar(id, painter.linker)?;
    let meta: Json = serde_json::from_str(&painter.read(&holder.path)?).ok()?;
    let part = meta["subMetas"].as_object()?.values().find(|own| own["uuid"] == id)?;
    let values = part.get("userData").unwrap_or(part);
    // The frames of an atlas are listed with its `.plist`, and name its image.
    let texture =
        ["rawTextureUuid", "imageUuidOrDatabaseUri"].iter().find_map(|key| values[key].as_str());
    let image = texture.and_then(|id| sidecar(id, painter.linker)).unwrap_or(holder);
    let number = |key: &str| values[key].as_f64().unwrap_or(0.0);
    let [corner, size, whole, offset]: [Point; 4] = [
        ["trimX", "trimY"],
        ["width", "height"],
        ["rawWidth", "rawHeight"],
        ["offsetX", "offsetY"],
    ]
    .map(|keys| keys.map(number));
    let (mut extent, mut border) =
        (size, ["borderLeft", "borderTop", "borderRight", "borderBottom"].map(number));
    let is_turned = values["rotated"] == true;
    if is_turned {
        extent.reverse();
        border.rotate_right(1);
    }
    let sprite = painter.image(path::without_extension(&image.path), None);
    let start =
        |axis: usize, sign: f64| 0.5 + (sign * offset[axis] - size[axis] / 2.0) / whole[axis];
    Some(Frame {
        sprite: Sprite { border, ..sprite.part([corner[0], corner[1], extent[0], extent[1]]) },
        is_turned,
        untrimmed: [start(0, 1.0), start(1, -1.0), size[0] / whole[0], size[1] / whole[1]],
    })
}
