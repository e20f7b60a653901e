//! Paints a Tiled map as Tiled does.

mod grid;
mod tileset;

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::painter::{Colour, Fit, Mark, Painter, Text, WHITE, hex_colour, multiply, opacity};
use crate::extract::syntaxes::{Element, TILE_NUMBER_MASK, tiled_cells, tiled_tree};
use crate::link::{Node, Placement};
use crate::record::geometry::{Matrix, Shape, around};
use crate::record::naming::is_wall_name;
use grid::Grid;
use tileset::{Tileset, beside, image_of, position, rotation, shape_of};

/// The tilesets of a map or template, each with the number of its first tile.
type Tilesets = Vec<(u32, Tileset)>;

struct Walk<'w, 'a> {
    painter: &'w mut Painter<'a>,
    file: &'w str,
    things: &'w [Placement<'w>],
    grid: Grid,
    tilesets: Rc<Tilesets>,
    templates: FxHashMap<String, Option<(Element, Rc<Tilesets>)>>,
    /// By a tile's number with its flags.
    pieces: FxHashMap<u32, Option<usize>>,
    /// How many layers and objects have been passed. The index has them in the same order.
    count: usize,
}

/// What a layer takes from the groups around it.
#[derive(Clone, Copy)]
struct Group {
    matrix: Matrix,
    colour: Colour,
    is_wall: bool,
}

pub fn paint(level: &Node, things: &[Placement<'_>], painter: &mut Painter<'_>) -> Option<()> {
    let file = level.path.as_str();
    let map = tiled_tree(file, &painter.read(file)?)?;
    if map.name != "map" {
        return Some(());
    }
    let (grid, tilesets) = (Grid::of(&map), tilesets_of(&map, file, painter));
    if !["1", "true"].contains(&map.get("infinite")) {
        let size = ["width", "height"].map(|name| map.number(name).unwrap_or(1.0) as i32);
        painter.art.bounds = Some(grid.bounds(size));
    }
    painter.art.background = colour(&map, "backgroundcolor");
    let (templates, pieces) = Default::default();
    Walk { painter, file, things, grid, tilesets, templates, pieces, count: 0 }
        .layers(&map, Group { matrix: Matrix::IDENTITY, colour: WHITE, is_wall: false });
    Some(())
}

fn tilesets_of(holder: &Element, file: &str, painter: &Painter<'_>) -> Rc<Tilesets> {
    let read =
        |tag: &Element| (tag.get("firstgid").parse().unwrap_or(1), Tileset::of(tag, file, painter));
    Rc::new(holder.all("tileset").map(read).collect())
}

/// The tileset of a tile's number, with the tile's id in it and its flags.
fn find(tilesets: &Tilesets, number: u32) -> Option<(&Tileset, (u32, u32))> {
    let bare = number & TILE_NUMBER_MASK;
    let candidates = tilesets.iter().filter(|(first, _)| bare > 0 && *first <= bare);
    let (first, tileset) = candidates.max_by_key(|(first, _)| *first)?;
    Some((tileset, (bare - first, number >> 28)))
}

/// Tiled writes the alpha first.
fn colour(tag: &Element, name: &str) -> Option<Colour> {
    let mut channels = hex_colour(tag.get(name))?;
    channels.rotate_left(usize::from(tag.get(name).len() > 7));
    Some(channels)
}

impl Walk<'_, '_> {
    fn next_mark(&mut self, group: Group) -> Mark {
        self.count += 1;
        let (thing, order) = (Some(self.count - 1), [self.count as f64, 0.0, 0.0, 0.0]);
        Mark { thing, matrix: group.matrix, colour: Some(group.colour), order, ..Mark::default() }
    }

    fn layers(&mut self, holder: &Element, outer: Group) {
        for layer in &holder.children {
            let offset = ["offsetx", "offsety"].map(|name| layer.number(name).unwrap_or(0.0));
            let tint = colour(layer, "tintcolor").unwrap_or(WHITE);
            let own = multiply(tint, opacity(layer.number("opacity").unwrap_or(1.0)));
            let group = Group {
                matrix: outer.matrix * Matrix::shift(offset),
                colour: multiply(outer.colour, own),
                is_wall: outer.is_wall || is_wall_name(layer.get("name")),
            };
            match layer.name.as_str() {
                "layer" | "tilelayer" => self.tiles(layer, group),
                "imagelayer" => self.image(layer, group),
                "objectgroup" => self.objects(layer, group),
                "group" => {
                    self.count += 1;
                    self.layers(layer, group);
                }
                _ => {}
            }
        }
    }

    fn tiles(&mut self, layer: &Element, group: Group) {
        let mut mark = self.next_mark(group);
        let mut cells = tiled_cells(layer).unwrap_or_default();
        let Walk { painter, grid, tilesets, pieces, .. } = self;
        cells.sort_by_cached_key(|(cell, _)| grid.order(*cell));
        for (cell, number) in cells {
            let piece = *pieces.entry(number).or_insert_with(|| {
                let (tileset, tile) = find(tilesets, number)?;
                let sprite = tileset.sprite(tile.0, grid, painter);
                let size = tileset.size_in_layer(sprite, grid);
                Some(painter.piece(tileset.piece(tile, sprite, size, grid)))
            });
            let (Some(piece), [x, y]) = (piece, grid.foot(cell)) else { continue };
            painter.stamp(&mut mark, piece, [x, y]);
            if group.is_wall && painter.art.pieces[piece].solid.is_empty() {
                let [width, height] = grid.cell;
                mark.solid.push(Shape::rectangle([x, y - height, width, height]));
            }
        }
        painter.add(mark);
    }

    fn image(&mut self, layer: &Element, group: Group) {
        let mark = self.next_mark(group);
        let Some(sprite) = image_of(layer, self.file, self.painter) else { return };
        // Old maps give an image layer a position instead of an offset.
        let [x, y] = position(layer);
        let mut bounds = [x, y, sprite.from[2], sprite.from[3]];
        for (axis, name) in ["repeatx", "repeaty"].into_iter().enumerate() {
            if let Some(map) = self.painter.art.bounds
                && ["1", "true"].contains(&layer.get(name))
            {
                let start = bounds[axis] + group.matrix.0[4 + axis];
                let before = (start - map[axis]).rem_euclid(bounds[axis + 2]) - bounds[axis + 2];
                bounds[axis] += map[axis] + before - start;
                bounds[axis + 2] = map[axis + 2] - before;
            }
        }
        self.painter.sprite(mark, sprite, bounds, Fit::Repeated(1.0));
    }

    fn objects(&mut self, layer: &Element, group: Group) {
        let order = self.next_mark(group).order[0];
        for object in layer.all("object") {
            let mark = self.next_mark(group);
            let depth = if layer.get("draworder") == "index" { 0.0 } else { position(object)[1] };
            self.object(object, Mark { order: [order, depth, 0.0, 0.0], ..mark }, group.is_wall);
        }
    }

    fn object(&mut self, own: &Element, mut mark: Mark, is_wall: bool) {
        let (mut object, mut tilesets) = (own.clone(), Rc::clone(&self.tilesets));
        if let Some((template, its_tilesets)) = self.template(own) {
            // The first attribute or child of a name is the one that counts.
            object.attributes.extend(template.attributes);
            object.children.extend(template.children);
            tilesets = if own.given("gid").is_some() { tilesets } else { its_tilesets };
        }
        let (grid, painter) = (&self.grid, &mut *self.painter);
        let at = Matrix::shift(grid.projection.apply(position(&object)));
        mark.matrix = mark.matrix * at * rotation(&object);
        let share = opacity(object.number("opacity").unwrap_or(1.0));
        mark.colour = mark.colour.map(|colour| multiply(colour, share));
        let stated = ["width", "height"].map(|name| object.number(name).filter(|own| *own != 0.0));
        if let Some((tileset, tile)) = find(&tilesets, object.get("gid").parse().unwrap_or(0)) {
            let sprite = tileset.sprite(tile.0, grid, painter);
            let size = [0, 1].map(|axis| stated[axis].unwrap_or(sprite.size()[axis]));
            let bounds = around(tileset.pivot(grid), size);
            let piece = painter.piece(tileset.piece(tile, sprite, size, grid));
            painter.stamp(&mut mark, piece, [bounds[0], bounds[1] + size[1]]);
            mark.outline = Some(Shape::rectangle(bounds));
        } else if let Some(text) = object.child("text") {
            let bounds = [0.0, 0.0, stated[0].unwrap_or(0.0), stated[1].unwrap_or(0.0)];
            let side = |name| match text.get(name) {
                "center" => 0.5,
                other => f64::from(["right", "bottom"].contains(&other)),
            };
            // The index has the words without their secrets.
            let thing = mark.thing.and_then(|index| self.things.get(index));
            let words = thing.and_then(|thing| thing.fields.map("properties")?.text("text"));
            let (size, align) =
                (text.number("pixelsize").unwrap_or(16.0), ["halign", "valign"].map(side));
            mark.text = words.map(|words| Text { words: words.into(), bounds, size, align });
            mark.colour = colour(text, "color").or(Some([0.0, 0.0, 0.0, 1.0]));
            mark.outline = Some(Shape::rectangle(bounds));
        } else {
            let shape =
                shape_of(&object).unwrap_or(Shape { points: vec![[0.0; 2]], is_closed: false });
            let projection = grid.projection.about([0.0; 2]);
            mark.outline = Some(shape.map(|point| projection.apply(point)));
        }
        mark.solid = mark.outline.iter().filter(|_| is_wall).cloned().collect_vec();
        painter.add(mark);
    }

    fn template(&mut self, object: &Element) -> Option<(Element, Rc<Tilesets>)> {
        let read = |file: &String| {
            let root = tiled_tree(file, &self.painter.read(file)?)?;
            Some((root.child("object")?.clone(), tilesets_of(&root, file, self.painter)))
        };
        let file = beside(self.file, object.given("template")?);
        self.templates.entry(file).or_insert_with_key(read).clone()
    }
}
