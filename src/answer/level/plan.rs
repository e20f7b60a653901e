//! Everything in a level with its place, to be drawn.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::named::Named;
use crate::link::{Axes, Frame, Linker, Node, Part, Rectangle};
use crate::record::{DRAWING, Fields, Kind, RecordId};

/// In a level of more parts than this, instances are not opened.
const MAX_WITH_INSTANCES: usize = 12_000;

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
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Thing {
    /// For part of an instance that the level does not change, the record in its prefab or scene.
    id: RecordId,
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

/// What a thing inherits from the one that it is in.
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
    limit: usize,
    plan: LevelPlan,
}

impl LevelPlan {
    /// Lists at most `limit` of a level's layers and objects.
    pub(crate) fn of<'a>(level: &'a Node, limit: usize, linker: &'a Linker<'a>) -> LevelPlan {
        let (whole, engine) = (linker.part(level), level.file().format.to_string());
        let size = level.fields.size();
        let plan = LevelPlan {
            level: Named::of(level, linker),
            engine,
            axes: level.engine().axes(),
            size,
            total: 0,
            results: Vec::new(),
        };
        let mut planner = Planner {
            linker,
            level,
            opens_instances: whole.size() <= MAX_WITH_INSTANCES,
            limit,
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
                    if self.plan.total <= self.limit { self.add(part, around) } else { around };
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
        let on_screen = self.level.engine().place_on_screen(fields, drawing, around.screen);
        let is_placed = on_screen.is_none() && (fields.has("position") || tiles.is_some());
        let at = is_placed.then(|| frame.origin.map(rounded));
        // A layer of tiles has its size in cells.
        let size = fields.size().filter(|_| !fields.has("tiles"));
        let [across, down] = drawing.point("pivot").unwrap_or_default();
        let in_level = at.zip(size).map(|([x, y, _], [width, height])| {
            [x - width * across, y - height * down, width, height]
        });
        let active = around.active && !effective.is_inactive();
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

    /// An object that is only a holder of components goes by its script, or else by its last
    /// component.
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
