//! Decodes the data of a tile layer.

use std::io::Read;

use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};

use crate::extract::level::{self, Placed};
use crate::extract::xml::Element;
use crate::record::Value;
use crate::record::geometry::Point;
use crate::record::outline::{Outline, cell_places};

/// The bits of a tile's number. The top four bits say how the tile is flipped.
pub const NUMBER_MASK: u32 = 0x0FFF_FFFF;
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// The row and column of a filled cell, and the number of its tile.
pub type Cell = ((i32, i32), u32);

/// The filled cells of a layer, unless its data is damaged.
pub fn cells(layer: &Element) -> Option<Vec<Cell>> {
    let data = layer.child("data").unwrap_or(layer);
    let chunks = data.all("chunk").map(|chunk| (chunk, chunk));
    let whole = data.child("chunk").is_none().then_some((data, layer));
    let mut cells = Vec::new();
    for (part, sized) in chunks.chain(whole) {
        let corner = |axis: &str| sized.number(axis).unwrap_or(0.0) as i32;
        let places = cell_places((corner("y"), corner("x")), sized.number("width").unwrap_or(1.0));
        let room = MAX_UNPACKED_BYTES as usize / 4 - cells.len();
        cells.extend(places.zip(numbers(part, data)?).filter(|own| own.1 != 0).take(room));
    }
    Some(cells)
}

/// Gives a layer its count of tiles and its outline. In an infinite map it also gets its bounds in
/// tiles.
pub fn describe(layer: &Element, tile_size: Point, placed: &mut Placed) {
    let chunks: Vec<&Element> = layer.child("data").unwrap_or(layer).all("chunk").collect();
    let cells = cells(layer);
    let count = cells.as_ref().map(|cells| Value::Int(cells.len() as i64));
    placed.more.push("tiles", count.unwrap_or("(not decoded)".into()));
    placed.digests.push("tiles", level::digest(&cells));
    let places = cells.into_iter().flatten().map(|(place, _)| place).collect();
    if let Some(outline) = Outline::of_cells(places, tile_size) {
        placed.drawing.push("outline", outline.to_value());
    }
    let span = |start: &str, length: &str| {
        let edges = chunks.iter().filter_map(|chunk| {
            Some((chunk.number(start)?, chunk.number(start)? + chunk.number(length)?))
        });
        edges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    };
    if let Some((across, down)) = span("x", "width").zip(span("y", "height")) {
        placed.more.push("first_tile", level::vector(&[across.0, down.0]));
        placed.size = Some(level::size(across.1 - across.0, down.1 - down.0));
    }
}

fn numbers(part: &Element, data: &Element) -> Option<Vec<u32>> {
    if data.get("encoding") != "base64" {
        let listed = part.text.split(',').map(str::trim).filter(|number| !number.is_empty());
        let numbers = listed.chain(part.all("tile").map(|tile| tile.get("gid")));
        return Some(numbers.map(|number| number.parse().unwrap_or(0)).collect());
    }
    let packed = base64::engine::general_purpose::STANDARD
        .decode(part.text.split_whitespace().collect::<String>())
        .ok()?;
    let reader: Box<dyn Read> = match data.get("compression") {
        "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(GzDecoder::new(&packed[..])),
        "zstd" => Box::new(zstd::Decoder::new(&packed[..]).ok()?),
        _ => Box::new(&packed[..]),
    };
    let mut bytes = Vec::new();
    reader.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number)).collect())
}
