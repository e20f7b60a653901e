//! Finds the walls, places and things of a level, and lays them on a grid of tiles.

use itertools::Itertools;

use super::shape::{Tile, centre, is_between, tile_of};
use crate::answer::{ArtFiles, solid_tiles};
use crate::config::TownConfig;
use crate::link::{Frame, Linker, Node, Part, godot_shape};
use crate::record::geometry::{Point, Shape, around};
use crate::record::naming::is_wall_name;
use crate::record::outline::{MAX_RUNS, Outline};
use crate::record::{Engine, Fields, Kind, Value};
use crate::util::error::{Error, Result};
use crate::util::text::is_listed;

/// The most tiles along either side of a town.
const MAX_SIDE: f64 = 2000.0;
/// The most tiles that all walls and places together may cover, counting each time.
const MAX_COVERED: usize = 20_000_000;
/// The types that only give their parent a shape.
const SHAPES: &str = "CollisionShape2D CollisionPolygon2D shape";
const GODOT_PLACES: &str = "Area2D ReferenceRect";
const GODOT_THINGS: &str =
    "Marker2D Position2D Sprite Sprite2D AnimatedSprite AnimatedSprite2D StaticBody2D";
/// Every LDtk entity has a size. One that covers up to this many tiles is a thing.
const LDTK_THING_TILES: usize = 4;

/// A level as tiles.
pub struct TownMap {
    pub name: String,
    /// The level's id, and the size of a tile in its units.
    pub level: (String, Point),
    /// The tile at the top left.
    pub low: Tile,
    /// The tile past the bottom right.
    pub high: Tile,
    pub walls: Vec<Tile>,
    pub features: Vec<Feature>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// A place with its tiles, or a thing with its one tile.
pub struct Feature {
    pub name: String,
    pub tiles: Vec<Tile>,
    /// Only a thing has one.
    pub state: Option<String>,
}

/// An object that is a place or a thing, in the level's units.
struct Found {
    name: String,
    at: Point,
    shapes: Vec<Shape>,
    /// `None` where its size decides.
    is_place: Option<bool>,
    state: String,
}

struct Survey<'a> {
    linker: &'a Linker<'a>,
    config: &'a TownConfig,
    engine: Option<Engine>,
    walls: Vec<Shape>,
    found: Vec<Found>,
    /// The size of the cells of the walls, or else of any layer of tiles.
    cell: Option<Point>,
    has_wall_tiles: bool,
    warnings: Vec<String>,
}

impl TownMap {
    pub(super) fn of<'a>(
        level: &Node,
        config: &'a TownConfig,
        files: &dyn ArtFiles,
        linker: &'a Linker<'a>,
    ) -> Result<TownMap> {
        let refuse = |cause: &str| Error::new("bad-argument", format!("{} {cause}", level.label()));
        let engine = level.file().format.engine();
        if matches!(engine, Some(Engine::Unity | Engine::Unreal | Engine::Cocos)) {
            return Err(refuse(
                "is no Tiled, LDtk or Godot level, nor one that a reader of yours gives",
            ));
        } else if let Some(other) =
            level.fields.text("orientation").filter(|own| *own != "orthogonal")
        {
            return Err(refuse(&format!("is {other}, and a town needs an orthogonal map")));
        }
        let (walls, found, warnings) = Default::default();
        let mut survey = Survey {
            linker,
            config,
            engine,
            walls,
            found,
            cell: None,
            has_wall_tiles: false,
            warnings,
        };
        linker
            .part(level)
            .children
            .iter()
            .try_for_each(|part| survey.visit(part, Frame::LEVEL, &[]))?;
        let Survey { mut walls, found, cell, has_wall_tiles, mut warnings, .. } = survey;
        if !has_wall_tiles && config.walls.is_none() {
            walls.extend(solid_tiles(level, files, linker));
        }

        let stated = level.fields.map("tile_size").and_then(|own| {
            Some([own.get("width")?.as_number()?, own.get("height")?.as_number()?])
        });
        let usual = if engine.is_some() { 16.0 } else { 1.0 };
        let cell = config.tile_size.map(|size| [size; 2]).or(stated).or(cell).unwrap_or([usual; 2]);
        if !cell.iter().all(|side| *side > 0.0) {
            return Err(refuse("has tiles of no size"));
        }
        let in_tiles = |point: Point| [0, 1].map(|axis| point[axis] / cell[axis]);
        let shapes = walls.iter().chain(found.iter().flat_map(|own| &own.shapes));
        let points = shapes.flat_map(|shape| &shape.points).chain(found.iter().map(|own| &own.at));
        let points = points.copied().map(in_tiles).collect_vec();
        let is_endless =
            linker.graph.children(level).iter().any(|layer| layer.fields.has("first_tile"));
        let (low, high) = match level.fields.size().filter(|_| !is_endless) {
            Some(size) => ([0.0; 2], in_tiles(size)),
            None if points.is_empty() => return Err(refuse("has no walls, places or things")),
            // A level with no edge gets a margin to walk in.
            None => {
                let end = |pick: fn(f64, f64) -> f64, margin: f64| {
                    [0, 1].map(|axis| {
                        points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0) + margin
                    })
                };
                (end(f64::min, -1.0), end(f64::max, 1.0))
            }
        };
        if !(0..2).all(|axis| {
            (1.0..=MAX_SIDE).contains(&(high[axis] - low[axis])) && low[axis].abs() < 1e6
        }) {
            return Err(refuse(&format!("is not from 1 to {MAX_SIDE} tiles across and down"))
                .hint("give the size of a tile as `tile_size` under [town] in percept.toml"));
        }
        let (low, high) = (tile_of(low), tile_of(high.map(f64::ceil)));

        let mut covered = 0;
        let mut tiles_of = |shapes: Vec<Shape>| {
            let mut tiles = Vec::new();
            for shape in shapes {
                let more = shape.map(in_tiles).tiles(low, high);
                covered += more.len();
                if covered > MAX_COVERED {
                    return Err(refuse(&format!("has shapes that cover over {MAX_COVERED} tiles")));
                }
                tiles.extend(more);
            }
            tiles.sort_unstable();
            tiles.dedup();
            Ok(tiles)
        };
        let (walls, mut features) = (tiles_of(walls)?, Vec::new());
        for Found { name, at, shapes, is_place, state } in found {
            let (tiles, (x, y)) = (tiles_of(shapes)?, tile_of(in_tiles(at)));
            let is_place = is_place.unwrap_or(tiles.len() > LDTK_THING_TILES);
            if is_place && !tiles.is_empty() {
                features.push(Feature { name, tiles, state: None });
            } else if !is_place && is_between((x, y), low, high) {
                features.push(Feature { name, tiles: vec![(x, y)], state: Some(state) });
            } else {
                warnings.push(format!("{name} is left out, since it covers no tile of the level"));
            }
        }
        let name = level
            .title
            .clone()
            .unwrap_or_else(|| crate::record::path::stem(&level.name).to_owned());
        Ok(TownMap {
            name,
            level: (level.id.to_string(), cell),
            low,
            high,
            walls,
            features,
            warnings,
        })
    }
}

impl Survey<'_> {
    /// Takes in a part and what is in it. `outer` has the names of the layers and nodes around it.
    fn visit(&mut self, part: &Part, outer_frame: Frame, outer: &[&str]) -> Result<()> {
        let effective = self.linker.effective_of(&part.layers);
        let (fields, kind) = (&effective.fields, part.record().kind);
        let (type_, frame) = (fields.text("type").unwrap_or_default(), outer_frame.then(fields));
        if !matches!(kind, Kind::Object | Kind::Layer)
            || is_listed(SHAPES, type_)
            || type_ == "CanvasLayer"
        {
            return Ok(());
        }
        let properties = fields.map("properties");
        let property = |name: &str| {
            let found = properties?
                .iter()
                .find(|(own, _)| own.trim_start_matches("metadata/").eq_ignore_ascii_case(name));
            Some(found?.1.to_string()).filter(|text| !text.is_empty() && text != "null")
        };
        let around = [outer, &[effective.name.as_str()]].concat();
        let names = [&around[..], &[type_]].concat();
        self.add_tiles(part, fields, frame, &names)?;
        let (is_wall, before) = (self.is_wall(&names), self.found.len());
        let shapes =
            if kind == Kind::Object { self.shapes(part, fields, frame) } else { Vec::new() };
        if is_wall || type_ == "StaticBody2D" && self.config.walls.is_none() {
            self.walls.extend(shapes.iter().cloned());
        }
        part.children.iter().try_for_each(|child| self.visit(child, frame, &around))?;
        if is_wall || kind != Kind::Object || !fields.has("position") && shapes.is_empty() {
            return Ok(());
        }

        let is_among = |list: &Option<Vec<String>>| {
            list.as_ref().map(|list| names.iter().any(|name| has_name(list, name)))
        };
        let (is_place, is_thing) = (is_among(&self.config.places), is_among(&self.config.things));
        let is_area = shapes.iter().any(|shape| shape.is_closed);
        let is_named = !part.layers[0].fields.has("unnamed");
        let usual = match self.engine {
            Some(Engine::Ldtk) => Some(None),
            // Godot names a new node after its type.
            Some(Engine::Godot) if effective.name.starts_with(type_) => None,
            Some(Engine::Godot) if is_listed(GODOT_PLACES, type_) && is_area => Some(Some(true)),
            Some(Engine::Godot) => {
                let is_plain_instance =
                    part.layers[0].form() == "instance" && self.found.len() == before;
                (is_listed(GODOT_THINGS, type_) || is_plain_instance).then_some(Some(false))
            }
            _ if !is_named || !is_area && !shapes.is_empty() => None,
            _ => Some(Some(is_area && !fields.has("tile"))),
        };
        let is_place = match (is_place, is_thing, usual) {
            (_, Some(true), _) => Some(false),
            (Some(true), ..) if is_area => Some(true),
            (Some(_), None, Some(None)) => Some(false),
            (None, Some(_), Some(None)) => Some(true),
            (None, _, Some(Some(true)))
            | (_, None, Some(Some(false)))
            | (None, None, Some(None)) => usual.flatten(),
            _ => return Ok(()),
        };
        let name = property("name")
            .filter(|_| self.engine == Some(Engine::Ldtk))
            .unwrap_or(effective.name.clone());
        let at =
            shapes.first().map_or(frame.matrix().apply([0.0; 2]), |shape| centre(&shape.points));
        let state = property("state").unwrap_or("idle".into());
        // Of two areas with the same tiles, the earlier one holds the other.
        self.found.insert(before, Found { name, at, shapes, is_place, state });
        Ok(())
    }

    fn is_wall(&self, names: &[&str]) -> bool {
        names.iter().any(|name| match &self.config.walls {
            Some(walls) => has_name(walls, name),
            None => is_wall_name(name),
        })
    }

    /// Takes the filled cells of a part's layers of tiles as walls, if they are meant as such.
    fn add_tiles(
        &mut self,
        part: &Part,
        fields: &Fields,
        frame: Frame,
        names: &[&str],
    ) -> Result<()> {
        let Some(drawing) = part.drawing() else { return Ok(()) };
        let inner = drawing.map("layers").into_iter().flat_map(Fields::iter);

        let tile_set = self.resource(part, "TileSet");
        let own_cell = fields.map("properties").and_then(|own| own.point("cell_size"));
        let own_cell = own_cell.or_else(|| tile_set?.fields.map("properties")?.point("tile_size"));
        for (name, outline) in drawing.get("outline").map(|own| ("", own)).into_iter().chain(inner)
        {
            let Some(outline) = Outline::of_value(outline) else { continue };
            let [width, height] = own_cell.unwrap_or(outline.cell);
            let ([left, top], [right, bottom]) =
                (frame.matrix().apply([0.0; 2]), frame.matrix().apply([width, height]));
            let cell = Some([(right - left).abs(), (bottom - top).abs()]);
            if !self.is_wall(names) && !self.is_wall(&[name]) {
                self.cell = self.cell.or(cell.filter(|_| !outline.is_joined));
                continue;
            } else if outline.is_joined {
                let message = format!(
                    "the walls of {} are in more than {MAX_RUNS} stretches of tiles",
                    part.record().label()
                );
                return Err(
                    Error::new("too-large", message).hint("spread them over several layers")
                );
            }
            (self.cell, self.has_wall_tiles) = (cell, true);
            for [row, column, length] in outline.runs.into_iter().map(|run| run.map(f64::from)) {
                let run = Shape::rectangle([column * width, row * height, length * width, height]);
                self.walls.push(run.map(|point| frame.matrix().apply(point)));
            }
        }
        Ok(())
    }

    /// The shapes of an object, and of the children that are only its shapes.
    fn shapes(&mut self, part: &Part, fields: &Fields, frame: Frame) -> Vec<Shape> {
        let mut shapes = Vec::from_iter(
            self.own_shape(part, fields).map(|own| own.map(|point| frame.matrix().apply(point))),
        );
        for child in &part.children {
            let fields = self.linker.effective_of(&child.layers).fields;
            let is_off =
                fields.map("properties").and_then(|own| own.get("disabled")) == Some(&true.into());
            if is_listed(SHAPES, fields.text("type").unwrap_or_default()) && !is_off {
                shapes.extend(self.shapes(child, &fields, frame.then(&fields)));
            }
        }
        shapes
    }

    fn own_shape(&mut self, part: &Part, fields: &Fields) -> Option<Shape> {
        for (name, is_closed) in [("polygon", true), ("polyline", false)] {
            if let Some(points) = part.drawing().and_then(|own| own.text(name)) {
                let mut points = Shape::of_text(points, is_closed).points;
                // In this mode only the edges of a Godot polygon collide.
                let is_hollow =
                    fields.map("properties").and_then(|own| own.get("build_mode")?.as_number())
                        == Some(1.0);
                points.extend(points.first().copied().filter(|_| is_hollow));
                return (points.len() > 1)
                    .then_some(Shape { points, is_closed: is_closed && !is_hollow });
            }
        }
        if let Some(size) = fields.size().filter(|_| !fields.has("tiles")) {
            let pivot = part.drawing().and_then(|own| own.point("pivot")).unwrap_or_default();
            let is_round = fields.text("shape") == Some("ellipse");
            let shape = if is_round { Shape::ellipse } else { Shape::rectangle };
            return Some(shape(around(pivot, size)));
        }
        let resource = self
            .resource(part, "Shape2D")
            .filter(|_| fields.text("type") == Some("CollisionShape2D"))?;
        let saved =
            |name: &str| match resource.fields.map("properties").and_then(|own| own.get(name)) {
                Some(Value::Map(axes)) => {
                    axes.iter().filter_map(|(_, own)| own.as_number()).collect()
                }
                other => {
                    other.into_iter().flat_map(Value::items).filter_map(Value::as_number).collect()
                }
            };
        let type_ = resource.fields.text("type")?;
        let shape = godot_shape(type_, &saved);
        if shape.is_none() {
            self.warnings.push(format!("the {type_} of {} is left out", part.record().label()));
        }
        shape
    }

    /// The Godot resource that a node uses and whose type has this ending.
    fn resource(&self, part: &Part, ending: &str) -> Option<Node> {
        let linked = part
            .layers
            .iter()
            .flat_map(|layer| self.linker.own_links(layer))
            .map(|link| link.target);
        let held = part.children.iter().map(|child| child.record().clone());
        let mut resources = linked.chain(held).filter(|own| own.kind != Kind::Object);
        resources.find(|own| own.fields.text("type").is_some_and(|type_| type_.ends_with(ending)))
    }
}

fn has_name(list: &[String], name: &str) -> bool {
    list.iter().any(|own| own.trim().to_lowercase() == name.trim().to_lowercase())
}
