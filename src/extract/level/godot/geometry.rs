//! Keeps which cells of a tile map are filled, and the corners of a collision polygon.

use base64::Engine;

use super::syntax::Section;
use crate::extract::level::{Placed, outline};
use crate::record::{Fields, Value};

/// Adds a node's geometry to its drawing. It is read from `text`, as the parser skips long arrays.
pub fn describe(section: &Section, text: &str, placed: &mut Placed) {
    let mut layers = Fields::default();
    for pair in &section.properties {
        let line = text.get(pair.byte..).and_then(|rest| rest.lines().next());
        let Some((_, data)) = line.and_then(|line| line.split_once("Array(")) else { continue };
        let data = data.trim_end().trim_end_matches(')');
        let numbers = || data.split(',').filter_map(|number| number.trim().parse::<i64>().ok());
        // Each cell is three numbers, of which the first packs its row and column.
        let packed = || numbers().step_by(3).map(|own| ((own >> 16) as i16, own as i16)).collect();
        // The size of a cell is the engine's default, which the node or its tile set may overrule.
        let (name, cells, size): (String, Vec<(i16, i16)>, f64) = match pair.key.as_str() {
            "polygon" if placed.type_ != "Polygon2D" => {
                placed.drawing.push("polygon", data.trim().replace(',', ""));
                continue;
            }
            "tile_data" => (String::new(), packed(), 64.0),
            "tile_map_data" => {
                let bytes = base64::engine::general_purpose::STANDARD
                    .decode(data.trim().trim_matches('"'))
                    .ok()
                    .filter(|_| data.contains('"'))
                    .unwrap_or_else(|| numbers().map(|byte| byte as u8).collect());
                // After the format's number, a cell is six 16-bit numbers, with x and y first.
                let cell = |own: &[u8]| {
                    (i16::from_le_bytes([own[2], own[3]]), i16::from_le_bytes([own[0], own[1]]))
                };
                let cells = bytes.get(2..).unwrap_or_default().chunks_exact(12).map(cell);
                (String::new(), cells.collect(), 16.0)
            }
            key if let Some(layer) = key.strip_suffix("/tile_data") => {
                let name = section.property(&format!("{layer}/name"));
                (name.map_or(layer.into(), |name| name.value.text()), packed(), 16.0)
            }
            _ => continue,
        };
        let cells = cells.into_iter().map(|(row, column)| (row.into(), column.into())).collect();
        outline::of_cells(cells, (size, size))
            .into_iter()
            .for_each(|own| layers.push(name.as_str(), own));
    }
    if !layers.is_empty() {
        placed.drawing.push("layers", Value::from(layers));
    }
}
