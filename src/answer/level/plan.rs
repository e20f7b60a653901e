//! Everything in a level with its place, to be drawn.

use schemars::JsonSchema;
use serde::Serialize;

use super::screen::{self, Rectangle};
use crate::answer::hit::Named;
use crate::link::{Frame, Linker, Node, Part};
use crate::record::{DRAWING, Fields, Kind, RecordId, Value};

/// In a level of more parts than this, instances are not opened.
const MAX_WITH_INSTANCES: usize = 12_000;

/// A level's layers and objects with their places. `schemas/level.json` describes what it serializes to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelPlan {
    level: Named,
    /// Such as `unity` or `tiled`, which says where the axes point.
    engine: String,
    /// Its width and height, where it has bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<[f64; 2]>,
    /// How many things there are, of which `results` may be the first few.
    total: usize,
    /// Each comes before what is in it.
    results: Vec<Thing>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Thing {
    /// For part of an instance that the level does not change, the record in its prefab or scene.
    id: RecordId,
    kind: Kind,
    name: String,
    #[serde(rename = "type")]
    type_: String,
    /// The place in `results` of what it is in.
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
    /// It is part of the interface, and its bounds are on the screen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    on_screen: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tiles: Option<Tiles>,
}

/// The filled cells of a layer, counted from its `at`. Those of a very ragged one are joined.
#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Tiles {
    /// The width and height of a cell.
    cell: [f64; 2],
    /// The row, first column and length of each stretch.
    runs: Vec<[i64; 3]>,
}

/// What a thing takes from the one that it is in.
#[derive(Clone, Copy)]
struct Around {
    parent: Option<usize>,
    frame: Frame,
    screen: Option<Rectangle>,
    active: bool,
}

struct Planner<'a> {
    linker: &'a Linker<'a>,
    level: &'a Node,
    opens_instances: bool,
    most: usize,
    plan: LevelPlan,
}

impl LevelPlan {
    pub(crate) fn of<'a>(level: &'a Node, most: usize, linker: &'a Linker<'a>) -> LevelPlan {
        let (whole, engine) = (linker.part(level), level.file().format.to_string());
        let size = pair(&level.fields, "size", ["width", "height"]);
        let plan = LevelPlan {
            level: Named::of(level, linker),
            engine,
            size,
            total: 0,
            results: Vec::new(),
        };
        let mut planner = Planner {
            linker,
            level,
            opens_instances: whole.size() <= MAX_WITH_INSTANCES,
            most,
            plan,
        };
        planner.add_children(
            &whole,
            Around { parent: None, frame: Frame::LEVEL, screen: None, active: true },
        );
        planner.plan
    }
}

impl Planner<'_> {
    fn add_children(&mut self, holder: &Part, around: Around) {
        for part in &holder.children {
            let is_own = part.layers.iter().any(|layer| layer.version() == self.level.version());
            if matches!(part.record().kind, Kind::Object | Kind::Layer)
                && (is_own || self.opens_instances)
            {
                self.plan.total += 1;
                let inner =
                    if self.plan.total <= self.most { self.add(part, around) } else { around };
                self.add_children(part, inner);
            }
        }
    }

    fn add(&mut self, part: &Part, around: Around) -> Around {
        let (effective, none) = (self.linker.effective_of(&part.layers), Fields::default());
        let (fields, kind) = (&effective.fields, part.record().kind);
        let drawing =
            part.layers.iter().find_map(|layer| layer.fields.map(DRAWING)).unwrap_or(&none);
        let (frame, tiles) = (around.frame.then(fields), drawing.map("outline").and_then(tiles));
        let on_screen = screen::place(&self.plan.engine, fields, drawing, around.screen);
        let is_placed =
            on_screen.is_none() && (fields.get("position").is_some() || tiles.is_some());
        let at = is_placed.then(|| frame.origin.map(rounded));
        // A layer of tiles has its size in cells.
        let size =
            pair(fields, "size", ["width", "height"]).filter(|_| fields.get("tiles").is_none());
        let [across, down] = pair(drawing, "pivot", ["x", "y"]).unwrap_or_default();
        let in_level = at.zip(size).map(|([x, y, _], [width, height])| {
            [x - width * across, y - height * down, width, height]
        });
        let active = around.active && fields.get("active") != Some(&Value::Bool(false));
        self.plan.results.push(Thing {
            id: part.layers[0].id.clone(),
            kind,
            type_: self.type_of(part, fields),
            name: effective.name,
            parent: around.parent,
            active,
            at,
            bounds: on_screen.or(in_level).map(|bounds| bounds.map(rounded)),
            on_screen: on_screen.is_some(),
            tiles,
        });
        Around {
            parent: Some(self.plan.results.len() - 1),
            frame,
            screen: on_screen.or(around.screen),
            active,
        }
    }

    /// An object that is only a holder of components goes by its script, or else by its last component.
    fn type_of(&self, part: &Part, fields: &Fields) -> String {
        let own = fields.text("type").unwrap_or_default();
        let components = part
            .children
            .iter()
            .filter(|child| own == "GameObject" && child.record().kind == Kind::Component);
        let named = components.map(|component| {
            (
                component.record().fields.text("type") == Some("MonoBehaviour"),
                self.linker.name_of(&component.layers),
            )
        });
        let telling = named
            .filter(|(_, name)| name != "MonoBehaviour")
            .max_by_key(|(is_script, _)| *is_script);
        telling.map_or_else(|| own.to_owned(), |(_, name)| name)
    }
}

pub(super) fn pair(fields: &Fields, name: &str, axes: [&str; 2]) -> Option<[f64; 2]> {
    fields
        .map(name)
        .map(|given| axes.map(|axis| given.get(axis).and_then(Value::as_number).unwrap_or(0.0)))
}

fn tiles(outline: &Fields) -> Option<Tiles> {
    let run = |run: &str| {
        run.split(' ')
            .filter_map(|number| number.parse().ok())
            .collect::<Vec<i64>>()
            .try_into()
            .ok()
    };
    let cell = [outline.get("width")?.as_number()?, outline.get("height")?.as_number()?];
    Some(Tiles { cell, runs: outline.text("runs")?.split(',').filter_map(run).collect() })
}

/// JSON has no number for what is not finite.
fn rounded(number: f64) -> f64 {
    Some((number * 1000.0).round() / 1000.0).filter(|number| number.is_finite()).unwrap_or(0.0)
}
