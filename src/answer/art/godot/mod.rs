//! Paints the 2D nodes and the controls of a Godot 3 or 4 scene.

mod resources;
mod tiles;

use itertools::Itertools;

use super::painter::{Colour, Fit, Mark, Painter, Sprite, Text, WHITE, multiply};
use crate::link::Placement;
use crate::record::geometry::{Matrix, Rectangle, Shape, around};
use resources::{Object, Resources};

/// The most layers that a tile map is searched for.
const MAX_LAYERS: usize = 64;

struct Walk<'w, 'a> {
    painter: &'w mut Painter<'a>,
    resources: Resources,
}

/// What a node passes on to its children.
#[derive(Clone, Copy)]
struct Inherited {
    colour: Colour,
    /// The canvas layer, the z index, the outermost node of those that are sorted by y together, and
    /// the y that counts.
    order: [f64; 4],
    /// Whether its children are sorted by y, and whether they are within a node that is.
    sorts: bool,
    is_sorted: bool,
}

pub fn paint(things: &[Placement<'_>], painter: &mut Painter<'_>) -> Option<()> {
    let top = Inherited { colour: WHITE, order: [0.0; 4], sorts: false, is_sorted: false };
    let mut walk = Walk { painter, resources: Resources::default() };
    let mut all: Vec<Inherited> = Vec::with_capacity(things.len());
    for (index, thing) in things.iter().enumerate() {
        let node = walk.resources.node(thing.part, walk.painter);
        let own = thing.parent.map_or(top, |parent| all[parent]).then(&node, thing, index);
        let mark = Mark {
            thing: Some(index),
            matrix: thing.control.map_or(thing.frame.matrix(), |control| control.matrix),
            colour: Some(multiply(own.colour, node.colour("self_modulate"))),
            order: own.order,
            ..Mark::default()
        };
        match thing.control {
            Some(control) => walk.control(thing, &node, control.bounds, mark),
            None => walk.node(thing.type_(), &node, own.sorts, mark),
        };
        all.push(own);
    }
    Some(())
}

impl Inherited {
    fn then(self, node: &Object, thing: &Placement<'_>, index: usize) -> Inherited {
        let [layer, z, group, y] = self.order;
        let layer = match thing.type_() {
            "CanvasLayer" => node.number("layer").unwrap_or(1.0),
            "ParallaxBackground" => node.number("layer").unwrap_or(-100.0),
            _ => layer,
        };
        let z = node.number("z_index").unwrap_or(0.0)
            + if node.is("z_as_relative", false) { 0.0 } else { z };
        let sorts = thing.type_() == "YSort"
            || ["y_sort_enabled", "cell_y_sort"].iter().any(|key| node.is(key, true));
        let y = if self.sorts || sorts && !self.is_sorted { thing.frame.origin[1] } else { y };
        Inherited {
            colour: multiply(self.colour, node.colour("modulate")),
            order: [layer, z, if self.is_sorted { group } else { index as f64 }, y],
            sorts: sorts && (self.sorts || !self.is_sorted),
            is_sorted: self.is_sorted || sorts,
        }
    }
}

impl Walk<'_, '_> {
    fn node(&mut self, type_: &str, node: &Object, sorts: bool, mut mark: Mark) -> Option<()> {
        match type_ {
            "Sprite" | "Sprite2D" => {
                let whole = self.texture(node, "texture")?;
                let region = node.array("region_rect").filter(|_| node.is("region_enabled", true));
                let [columns, rows] =
                    ["hframes", "vframes"].map(|key| node.number(key).unwrap_or(1.0));
                let [left, top, width, height] = region.unwrap_or(around([0.0; 2], whole.size()));
                let (size @ [across, down], frame) =
                    ([width / columns, height / rows], node.number("frame").unwrap_or(0.0));
                // A region that is larger than its texture repeats it.
                let sprite = match across > whole.from[2] || down > whole.from[3] {
                    true => whole,
                    false => whole.part([
                        left + frame % columns * across,
                        top + (frame / columns).floor() * down,
                        across,
                        down,
                    ]),
                };
                self.sprite(node, sprite, size, mark);
            }
            "AnimatedSprite" | "AnimatedSprite2D" => {
                let sprite = self.frame(node)?;
                self.sprite(node, sprite, sprite.size(), mark);
            }
            "TileMap" | "TileMapLayer" => self.tile_map(node, sorts, &mark),
            "Polygon2D" => {
                mark.matrix = mark.matrix * Matrix::shift(node.point("offset"));
                mark.colour = mark.colour.map(|own| multiply(own, node.colour("color")));
                mark.outline = node.polygon("polygon");
                // A textured polygon is a mesh, which is not painted.
                mark.fill = mark.outline.clone().filter(|_| node.get("texture").is_none());
                self.painter.add(mark);
            }
            "Line2D" => {
                mark.outline = node.polygon("points").map(|own| Shape { is_closed: false, ..own });
                self.painter.add(mark);
            }
            "CollisionShape2D" | "CollisionPolygon2D" => {
                let shape = || self.resources.shape(node.get("shape")?, self.painter);
                mark.solid = vec![node.polygon("polygon").or_else(shape)?];
                self.painter.add(mark);
            }
            _ => {}
        }
        Some(())
    }

    fn texture(&mut self, node: &Object, key: &str) -> Option<Sprite> {
        self.resources.texture(node.get(key)?, self.painter)
    }

    fn sprite(&mut self, node: &Object, sprite: Sprite, size: [f64; 2], mut mark: Mark) {
        let bounds = around([if node.is("centered", false) { 0.0 } else { 0.5 }; 2], size);
        mark.matrix = mark.matrix * Matrix::shift(node.point("offset")) * mirror(node, bounds);
        self.painter.sprite(mark, sprite, bounds, Fit::Repeated(1.0));
    }

    /// The frame that an animated sprite is saved at.
    fn frame(&mut self, node: &Object) -> Option<Sprite> {
        let saved = node.get("sprite_frames").or(node.get("frames"))?;
        let frames = self.resources.resource(saved, self.painter)?;
        let name = node.get("animation").map_or("default".into(), |own| own.value.text());
        let animation = (frames.get("animations")?.items())
            .find_or_first(|own| own.get("name").is_some_and(|own| own.value.text() == name))?;
        let frame =
            animation.get("frames")?.items().nth(node.number("frame").unwrap_or(0.0) as usize)?;
        self.resources.texture(frame.get("texture").unwrap_or(frame), self.painter)
    }

    fn tile_map(&mut self, node: &Object, sorts: bool, of_node: &Mark) {
        let layers = (0..MAX_LAYERS).map(|index| (format!("layer_{index}/"), "tile_data"));
        let own = ["tile_data", "tile_map_data"].map(|key| (String::new(), key));
        for (layer, key) in own.into_iter().chain(layers) {
            let setting = |name: &str| format!("{layer}{name}");
            if node.get(&setting(key)).is_none() || node.is(&setting("enabled"), false) {
                continue;
            }
            let mut stamps = tiles::stamps(node, &setting(key), &mut self.resources, self.painter);
            stamps.sort_by(|(_, a), (_, b)| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
            let mut of_layer = of_node.clone();
            if !layer.is_empty() {
                of_layer.order[1] += node.number(&setting("z_index")).unwrap_or(0.0);
                of_layer.colour =
                    of_node.colour.map(|own| multiply(own, node.colour(&setting("modulate"))));
            }
            // Rows that are sorted by y take their turns with the sprites among them.
            let sorts = sorts && (layer.is_empty() || node.is(&setting("y_sort_enabled"), true));
            let origin = node.number(&setting("y_sort_origin")).unwrap_or(0.0);
            for row in stamps.chunk_by(|(_, a), (_, b)| !sorts || a[1] == b[1]) {
                let mut mark = of_layer.clone();
                if sorts {
                    mark.order[3] = mark.matrix.apply([0.0, row[0].1[1] + origin])[1];
                }
                row.iter().for_each(|(piece, at)| self.painter.stamp(&mut mark, *piece, *at));
                self.painter.add(mark);
            }
        }
    }

    fn control(
        &mut self,
        thing: &Placement<'_>,
        node: &Object,
        bounds: Rectangle,
        mut mark: Mark,
    ) -> Option<()> {
        let (sprite, fit) = match thing.type_() {
            "ColorRect" => {
                mark.colour = mark.colour.map(|own| multiply(own, node.colour("color")));
                (Sprite::default(), Fit::Stretched)
            }
            "TextureRect" | "TextureButton" => {
                mark.matrix = mark.matrix * mirror(node, bounds);
                let sprite =
                    self.texture(node, "texture").or_else(|| self.texture(node, "texture_normal"));
                (
                    sprite?,
                    if node.number("stretch_mode") > Some(1.0) {
                        Fit::Inside
                    } else {
                        Fit::Stretched
                    },
                )
            }
            "NinePatchRect" => {
                let whole = self.texture(node, "texture")?;
                let region = node.array("region_rect").filter(|own| own[2] > 0.0);
                let border = ["left", "top", "right", "bottom"]
                    .map(|side| node.number(&format!("patch_margin_{side}")).unwrap_or(0.0));
                (Sprite { border, ..region.map_or(whole, |own| whole.part(own)) }, Fit::Sliced(1.0))
            }
            type_ => {
                let usual = if type_.ends_with("Button") { 1.0 } else { 0.0 };
                let side = |keys: [&str; 2]| {
                    keys.iter().find_map(|key| node.number(key)).unwrap_or(usual) / 2.0
                };
                let align =
                    [["horizontal_alignment", "align"], ["vertical_alignment", "valign"]].map(side);
                let size = node.number("theme_override_font_sizes/font_size").unwrap_or(16.0);
                let words = thing.fields.map("properties")?.text("text")?.into();
                mark.colour = mark
                    .colour
                    .map(|own| multiply(own, node.colour("theme_override_colors/font_color")));
                self.painter.add(Mark { text: Some(Text { words, bounds, size, align }), ..mark });
                return Some(());
            }
        };
        self.painter.sprite(mark, sprite, bounds, fit);
        Some(())
    }
}

/// Flips a node within its bounds.
fn mirror(node: &Object, [left, top, width, height]: Rectangle) -> Matrix {
    Matrix::mirror(["flip_h", "flip_v"].map(|key| node.is(key, true)))
        .about([left + width / 2.0, top + height / 2.0])
}
