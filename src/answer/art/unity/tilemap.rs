//! Paints a Unity tilemap, which saves each cell with its sprite, matrix and colour.

use itertools::Itertools;

use super::sprites::{Sprites, number};
use crate::answer::art::component::Component;
use crate::answer::art::painter::{Mark, Painter, Piece, multiply};
use crate::extract::syntaxes::UnityYaml;
use crate::record::geometry::{Matrix, Point};

/// Paints the tiles of the document `map`. `grid` is the component that lays out its cells.
pub fn paint(
    map: &UnityYaml<'_>,
    grid: Option<&Component<'_>>,
    of_map: &Mark,
    sprites: &mut Sprites,
    painter: &mut Painter<'_>,
) {
    let anchor = ["x", "y"].map(|axis| number(map.get("m_TileAnchor").get(axis)));
    let layout = grid.and_then(|grid| grid.number("m_CellLayout")).unwrap_or(0.0);
    let [size, gap] = [("m_CellSize", 1.0), ("m_CellGap", 0.0)]
        .map(|(name, usual)| grid.and_then(|grid| grid.point(name)).unwrap_or([usual; 2]));
    let place = |[column, row]: Point| {
        let [x, y] = [column + anchor[0], row + anchor[1]];
        let [x, y] = match layout {
            1.0 => [x + row.rem_euclid(2.0) / 2.0, y * 0.75],
            2.0.. => [(x - y) / 2.0, (x + y) / 2.0],
            _ => [x, y],
        };
        [x * (size[0] + gap[0]), y * (size[1] + gap[1])]
    };
    let tiles = map.get("m_Tiles").items().iter();
    let tiles = tiles.map(|own| {
        (place(["x", "y"].map(|axis| number(own.get("first").get(axis)))), own.get("second"))
    });
    // What is further up is further away.
    let tiles = tiles.sorted_by(|(a, _), (b, _)| b[1].total_cmp(&a[1]));
    let shared = |tile: &UnityYaml<'_>, sort: &str| {
        let index = number(tile.get(&format!("m_Tile{sort}Index"))) as usize;
        Some(map.get(&format!("m_Tile{sort}Array")).items().get(index)?.get("m_Data"))
    };
    let colour = |(_, tile): &(Point, &UnityYaml<'_>)| {
        ["r", "g", "b", "a"]
            .map(|name| shared(tile, "Color").map_or(1.0, |own| number(own.get(name)) as f32))
    };
    for (colour, run) in &tiles.chunk_by(colour) {
        let mut mark =
            Mark { colour: of_map.colour.map(|own| multiply(own, colour)), ..of_map.clone() };
        for (at, tile) in run {
            let Some(named) = shared(tile, "Sprite").filter(|own| own.file_id() != 0) else {
                continue;
            };
            let found = sprites.get(named.get("guid").text(), named.file_id(), painter);
            let cells = ["e00", "e10", "e01", "e11", "e03", "e13"];
            let turn =
                shared(tile, "Matrix").map(|own| Matrix(cells.map(|key| number(own.get(key)))));
            let to = turn.unwrap_or_default() * Matrix::FLIP * Matrix::onto(found.bounds());
            let piece = painter.piece(Piece {
                image: found.sprite.image,
                from: found.sprite.from,
                to,
                solid: Vec::new(),
            });
            painter.stamp(&mut mark, piece, at);
        }
        painter.add(mark);
    }
}
