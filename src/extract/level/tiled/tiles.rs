//! Decodes a tile layer's data, to count its tiles and outline them.

use std::io::Read;

use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};

use crate::extract::level::{self, Placed, outline};
use crate::extract::xml::Element;
use crate::record::Value;

/// The bits of a tile's number. The top four bits say how the tile is flipped.
pub const NUMBER_MASK: u32 = 0x0FFF_FFFF;
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// Gives a layer its count of tiles and its outline. In an infinite map it also gets its bounds in
/// tiles.
pub fn describe(layer: &Element, tile_size: (f64, f64), placed: &mut Placed) {
    let data = layer.child("data").unwrap_or(layer);
    let chunks: Vec<&Element> = data.all("chunk").collect();
    let parts = if chunks.is_empty() { vec![data] } else { chunks.clone() };
    let (mut cells, mut digest) = (Vec::new(), 0);
    let decoded = parts.into_iter().try_for_each(|part| {
        let sized = if chunks.is_empty() { layer } else { part };
        let corner = |axis: &str| sized.number(axis).unwrap_or(0.0) as i32;
        let room = MAX_UNPACKED_BYTES as usize / 4 - cells.len();
        let numbers = numbers(part, data)?;
        digest = level::digest((digest, corner("x"), corner("y"), &numbers));
        let filled = numbers.into_iter().take(room).map(|number| number != 0);
        cells.extend(outline::filled(
            filled,
            (corner("y"), corner("x")),
            sized.number("width").unwrap_or(1.0),
        ));
        Some(())
    });
    placed
        .more
        .push("tiles", decoded.map_or("(not decoded)".into(), |()| Value::Int(cells.len() as i64)));
    placed.digests.push("tiles", digest);
    if let Some(outline) = outline::of_cells(cells, tile_size) {
        placed.drawing.push("outline", outline);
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
