//! Keeps which cells of a tile map are filled, and the corners of a collision polygon.

use base64::Engine;

use super::syntax::{Pair, Section};
use crate::extract::level::Placed;
use crate::record::outline::Outline;
use crate::record::{Fields, Value};

/// A filled cell of a tile map.
pub struct Cell {
    /// Its column and row.
    pub place: [i16; 2],
    /// In Godot 4, the source, the column and row in its atlas, and the alternative. In Godot 3, the
    /// tile, its flags, and the column and row in its autotile.
    pub tile: [u16; 4],
}

/// The text between the brackets of a packed array. The parser skips long ones.
pub fn packed<'a>(text: &'a str, pair: &Pair) -> Option<&'a str> {
    let (head, rest) = text.get(pair.byte..)?.lines().next()?.split_once('(')?;
    head.ends_with("Array").then(|| rest.trim_end().trim_end_matches(')').trim())
}

/// Decodes the packed array of the property `key`.
pub fn cells(key: &str, data: &str) -> Vec<Cell> {
    let numbers = data.split(',').filter_map(|number| number.trim().parse::<i64>().ok());
    let mut bytes: Vec<u8> = match key {
        _ if data.starts_with('"') => base64::engine::general_purpose::STANDARD
            .decode(data.trim_matches('"'))
            .unwrap_or_default(),
        "tile_map_data" => numbers.map(|byte| byte as u8).collect(),
        _ => numbers.flat_map(|number| (number as u32).to_le_bytes()).collect(),
    };
    // A layer begins with the number of its format.
    bytes.drain(..if key == "tile_map_data" { bytes.len().min(2) } else { 0 });
    let cell = |own: &[u8]| {
        let word = |at: usize| u16::from_le_bytes([own[2 * at], own[2 * at + 1]]);
        Cell { place: [0, 1].map(|at| word(at).cast_signed()), tile: [2, 3, 4, 5].map(word) }
    };
    bytes.chunks_exact(12).map(cell).collect()
}

/// Adds a node's geometry to its drawing. `text` is that of its file.
pub fn describe(section: &Section, text: &str, placed: &mut Placed) {
    let mut layers = Fields::default();
    for pair in &section.properties {
        let Some(data) = packed(text, pair) else { continue };
        // The size of a cell is the engine's default, which the node or its tile set may overrule.
        let (name, size) = match pair.key.as_str() {
            "polygon" if placed.type_ != "Polygon2D" => {
                placed.drawing.push("polygon", data.replace(',', ""));
                continue;
            }
            "tile_data" => (String::new(), 64.0),
            "tile_map_data" => (String::new(), 16.0),
            key if let Some(layer) = key.strip_suffix("/tile_data") => {
                let name = section.property(&format!("{layer}/name"));
                (name.map_or(layer.into(), |name| name.value.text()), 16.0)
            }
            _ => continue,
        };
        let places = cells(&pair.key, data).into_iter();
        let places = places.map(|Cell { place: [x, y], .. }| (y.into(), x.into())).collect();
        Outline::of_cells(places, [size; 2])
            .into_iter()
            .for_each(|own| layers.push(name.as_str(), own.to_value()));
    }
    if !layers.is_empty() {
        placed.drawing.push("layers", Value::from(layers));
    }
}
