//! Everything in a level with its place, to be drawn.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::art::{Art, ArtFiles};
use crate::answer::named::Named;
use crate::link::{Axes, Linker, Node, Placement};
use crate::record::geometry::{Matrix, Rectangle, Shape, around};
use crate::record::outline::Outline;
use crate::record::{Kind, RecordId};

/// In the key of a part of an instance, this comes before each step to a child.
pub const KEY_SEPARATOR: char = '|';

/// A level's layers and objects with their places. `schemas/level.json` describes what it
/// serializes to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelPlan {
    level: Named,
    /// The format of the level's file, such as `unity` or `tiled`.
    engine: String,
    axes: Axes,
    /// Its width and height, where it has bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<[f64; 2]>,
    /// How many things there are, of which `results` may be the first few.
    total: usize,
    /// The layers and objects. Each comes before those that are in it.
    results: Vec<Thing>,
    /// What it looks like, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    art: Option<Art>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Thing {
    /// For part of an instance that the level does not change, the record in its prefab or scene.
    id: RecordId,
    /// For such a part, what tells it from the same part of other instances. `/api/object` takes this,
    /// or else the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    kind: Kind,
    name: String,
    #[serde(rename = "type")]
    type_: String,
    /// The index in `results` of the thing that this one is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
    /// False where it, or what it is in, starts inactive.
    active: bool,
    /// Where it stands in the level: x, y and z.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<[f64; 3]>,
    /// Its left, top, width and height, with y growing downward.
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Rectangle>,
    /// Its corners, where it is turned.
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Shape>,
    /// It is part of the interface, and its bounds are on the screen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    on_screen: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tiles: Option<Outline>,
}

impl LevelPlan {
    /// Lists at most `limit` of a level's layers and objects. With `files`, it has their art too.
    pub(crate) fn of(
        level: &Node,
        limit: usize,
        files: Option<&dyn ArtFiles>,
        linker: &Linker<'_>,
    ) -> LevelPlan {
        let whole = linker.part(level);
        let (placements, total) = linker.lay_out(level, &whole, limit);
        let mut results: Vec<Thing> = Vec::with_capacity(placements.len());
        for placement in &placements {
            let is_own = placement.part.layers[0].version() == level.version();
            let key = placement.parent.filter(|_| !is_own).map(|parent| {
                let Thing { id, key, .. } = &results[parent];
                format!(
                    "{}{KEY_SEPARATOR}{}",
                    key.as_deref().unwrap_or(id.as_str()),
                    placement.child
                )
            });
            results.push(Thing { key, ..Thing::of(placement, linker) });
        }
        LevelPlan {
            level: Named::of(level, linker),
            engine: level.file().format.to_string(),
            axes: level.engine().axes(),
            size: level.fields.size(),
            total,
            results,
            art: files.map(|files| Art::of(level, &placements, files, linker)),
        }
    }
}

impl Thing {
    fn of(placement: &Placement<'_>, linker: &Linker<'_>) -> Thing {
        let Placement { part, fields, frame, control, .. } = placement;
        let tiles = part.drawing().and_then(|own| Outline::of_value(own.get("outline")?));
        let on_screen = control.is_some_and(|control| control.on_screen);
        let is_placed = !on_screen && (fields.has("position") || tiles.is_some());
        let pivot = part.drawing().and_then(|own| own.point("pivot")).unwrap_or_default();
        // A layer of tiles has its size in cells.
        let size = fields.size().filter(|_| is_placed && !fields.has("tiles"));
        let area = control
            .map(|control| (control.matrix, control.bounds))
            .or(size.map(|size| (frame.matrix(), around(pivot, size))));
        let turned = area.filter(|(Matrix([_, b, c, ..]), _)| b.abs() + c.abs() > 1e-6);
        Thing {
            id: part.layers[0].id.clone(),
            key: None,
            kind: part.record().kind,
            name: placement.name.clone(),
            type_: type_of(placement, linker),
            parent: placement.parent,
            active: placement.is_active,
            at: is_placed.then(|| frame.origin.map(rounded)),
            bounds: area.map(|(matrix, bounds)| matrix.bounds(bounds).map(rounded)),
            outline: turned.map(|(matrix, own)| {
                Shape::rectangle(own).map(|point| matrix.apply(point).map(rounded))
            }),
            on_screen,
            tiles,
        }
    }
}

/// An object that is only a holder of components goes by its script, or else by its last component.
fn type_of(placement: &Placement<'_>, linker: &Linker<'_>) -> String {
    let own = placement.type_();
    let named = placement.part.components().filter(|_| own == "GameObject").map(|component| {
        let is_script = component.record().fields.text("type") == Some("MonoBehaviour");
        (is_script, linker.name_of(&component.layers))
    });
    let telling =
        named.filter(|(_, name)| name != "MonoBehaviour").max_by_key(|(is_script, _)| *is_script);
    telling.map_or_else(|| own.to_owned(), |(_, name)| name)
}

/// JSON has no number for what is not finite.
fn rounded(number: f64) -> f64 {
    Some((number * 1000.0).round() / 1000.0).filter(|number| number.is_finite()).unwrap_or(0.0)
}
