//! The tiles of a Tiled tileset, and the shapes of objects.

use rustc_hash::FxHashMap;

use super::grid::{Grid, Orientation};
use crate::answer::art::painter::{Painter, Piece, Sprite, hex_colour};
use crate::extract::syntaxes::{Element, tiled_tree};
use crate::record::geometry::{Matrix, Point, Shape};
use crate::record::path;

pub struct Tileset {
    root: Element,
    /// The file that it is in, which its paths start from.
    file: String,
    /// For a tile's id, its index among the root's children.
    tiles: FxHashMap<u32, usize>,
}

impl Tileset {
    /// Reads the tileset that `tag` in `file` holds or names.
    pub fn of(tag: &Element, file: &str, painter: &Painter<'_>) -> Tileset {
        let (root, file) = match tag.given("source") {
            Some(source) => {
                let file = beside(file, source);
                let root = painter.read(&file).and_then(|text| tiled_tree(&file, &text));
                (root.unwrap_or_default(), file)
            }
            None => (tag.clone(), file.to_owned()),
        };
        let tiles = root.children.iter().enumerate().filter(|(_, tag)| tag.name == "tile");
        let tiles = tiles.filter_map(|(index, tile)| Some((tile.get("id").parse().ok()?, index)));
        Tileset { tiles: tiles.collect(), root, file }
    }

    fn tile(&self, id: u32) -> Option<&Element> {
        Some(&self.root.children[*self.tiles.get(&id)?])
    }

    /// The image of a tile, or of the first frame of its animation.
    pub fn sprite(&self, id: u32, grid: &Grid, painter: &mut Painter<'_>) -> Sprite {
        let animation = self.tile(id).and_then(|tile| tile.child("animation"));
        let frame = animation.map(|own| own.child("frame").unwrap_or(own));
        let id = frame.and_then(|frame| frame.get("tileid").parse().ok()).unwrap_or(id);
        if let Some(tile) = self.tile(id)
            && let Some(whole) = image_of(tile, &self.file, painter)
        {
            let part = ["x", "y", "width", "height"].map(|name| tile.number(name));
            return whole.part([0, 1, 2, 3].map(|at| part[at].unwrap_or(whole.from[at])));
        }
        // A tileset that cannot be read is marked as its image would be.
        let Some(whole) = image_of(&self.root, &self.file, painter) else {
            return painter.image(&self.file, Some(grid.cell));
        };
        let [width, height, margin, spacing] = ["tilewidth", "tileheight", "margin", "spacing"]
            .map(|name| self.root.number(name).unwrap_or(0.0));
        let columns = (((whole.from[2] - margin + spacing) / (width + spacing)) as u32).max(1);
        let [column, row] = [id % columns, id / columns].map(f64::from);
        whole.part([
            margin + column * (width + spacing),
            margin + row * (height + spacing),
            width,
            height,
        ])
    }

    /// The size that a tile has in a layer.
    pub fn size_in_layer(&self, sprite: Sprite, grid: &Grid) -> Point {
        if self.root.get("tilerendersize") == "grid" { grid.cell } else { sprite.size() }
    }

    /// A tile that fills `size`, with the origin at its bottom left. `flags` are the top four bits
    /// of its number.
    pub fn piece(
        &self,
        (id, flags): (u32, u32),
        sprite: Sprite,
        size: Point,
        grid: &Grid,
    ) -> Piece {
        let [across, down, diagonal, third] = [8, 4, 2, 1].map(|bit| flags & bit != 0);
        let [width, height] = sprite.size();
        let mut scale = [size[0] / width, size[1] / height];
        if self.root.get("fillmode") == "preserve-aspect-fit" {
            scale = [scale[0].min(scale[1]); 2];
        }
        let offset = self.root.child("tileoffset");
        let [x, y] = ["x", "y"].map(|axis| offset.and_then(|own| own.number(axis)).unwrap_or(0.0));
        let (mut turn, mut extent) = (Matrix::mirror([across, down]), size);
        if matches!(grid.orientation, Orientation::Staggered { side: Some(_), .. }) {
            turn = Matrix::turn(60.0 * f64::from(diagonal) + 120.0 * f64::from(third)) * turn;
        } else if diagonal {
            (turn, extent) = (turn * Matrix::TRANSPOSE, [size[1], size[0]]);
        }
        let centre = [extent[0] / 2.0 + x * scale[0], y * scale[1] - extent[1] / 2.0];
        let of_pixels = Matrix::shift(centre)
            * turn
            * Matrix::scale(scale)
            * Matrix::shift([-width / 2.0, -height / 2.0]);
        let shapes = self.tile(id).and_then(|tile| tile.child("objectgroup"));
        let solid = shapes.into_iter().flat_map(|group| group.all("object")).filter_map(|object| {
            let place = of_pixels * Matrix::shift(position(object)) * rotation(object);
            Some(shape_of(object)?.map(|point| place.apply(point)))
        });
        let to = of_pixels * Matrix::scale([width, height]);
        Piece { image: sprite.image, from: sprite.from, to, solid: solid.collect() }
    }

    /// The point of a tile object that its position names, in shares of its size.
    pub fn pivot(&self, grid: &Grid) -> Point {
        let alignment = match self.root.get("objectalignment") {
            "" | "unspecified" if grid.orientation == Orientation::Isometric => "bottom",
            "" | "unspecified" => "bottomleft",
            other => other,
        };
        [["left", "right"], ["top", "bottom"]].map(|[near, far]| {
            0.5 + 0.5 * (f64::from(alignment.contains(far)) - f64::from(alignment.contains(near)))
        })
    }
}

/// The project path of what `file` names.
pub fn beside(file: &str, written: &str) -> String {
    path::climb(path::folder(file), &written.replace('\\', "/"))
}

/// The image that a tileset, tile or layer names.
pub fn image_of(holder: &Element, file: &str, painter: &mut Painter<'_>) -> Option<Sprite> {
    let image = holder.child("image")?;
    let path = beside(file, image.given("source")?);
    let side = |name: &str| image.number(name).or_else(|| holder.number(&format!("image{name}")));
    let clear = image.given("trans").or(holder.given("transparentcolor")).and_then(hex_colour);
    Some(painter.keyed_image(&path, side("width").zip(side("height")).map(Point::from), clear))
}

pub fn position(object: &Element) -> Point {
    ["x", "y"].map(|axis| object.number(axis).unwrap_or(0.0))
}

pub fn rotation(object: &Element) -> Matrix {
    Matrix::turn(object.number("rotation").unwrap_or(0.0))
}

/// The shape of an object around its position. A point has none.
pub fn shape_of(object: &Element) -> Option<Shape> {
    for (name, is_closed) in [("polygon", true), ("polyline", false)] {
        if let Some(points) = object.child(name) {
            return Some(Shape::of_text(points.get("points"), is_closed));
        }
    }
    let bounds = [0.0, 0.0, object.number("width")?, object.number("height")?];
    let is_round = object.child("ellipse").is_some() || object.get("ellipse") == "true";
    (bounds != [0.0; 4])
        .then(|| if is_round { Shape::ellipse(bounds) } else { Shape::rectangle(bounds) })
}
