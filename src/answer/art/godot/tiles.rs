//! The cells of Godot's tile maps, as pieces and their places.

use rustc_hash::FxHashMap;

use super::resources::{Object, Resources};
use crate::answer::art::painter::{Painter, Piece};
use crate::extract::syntaxes::{GodotCell, godot_cells};
use crate::record::geometry::{Matrix, Point, around};

const ISOMETRIC: u8 = 1;
const HEXAGON: u8 = 3;

/// Returns the piece and place of each cell that a node has under `key`.
pub fn stamps(
    node: &Object,
    key: &str,
    resources: &mut Resources,
    painter: &mut Painter<'_>,
) -> Vec<(usize, Point)> {
    let tile_set = node.get("tile_set").and_then(|saved| resources.resource(saved, painter));
    let Some((tile_set, data)) = tile_set.zip(node.packed(key)) else { return Vec::new() };
    let is_old = key == "tile_data";
    let place: Box<dyn Fn(Point) -> Point> =
        if is_old { Box::new(old_grid(node)) } else { Box::new(grid(&tile_set)) };
    let mut pieces = FxHashMap::default();
    let stamp = |GodotCell { place: [x, y], tile }| {
        let piece = pieces.entry(tile).or_insert_with(|| {
            let piece = match is_old {
                true => old_piece(node, &tile_set, tile, resources, painter),
                false => piece(&tile_set, tile, resources, painter),
            };
            Some(painter.piece(piece?))
        });
        Some(((*piece)?, place([x, y].map(f64::from))))
    };
    godot_cells(key, data).into_iter().filter_map(stamp).collect()
}

/// Gives the centre of a cell of Godot 4.
fn grid(tile_set: &Object) -> impl Fn(Point) -> Point + use<> {
    let [shape, layout, axis] = ["tile_shape", "tile_layout", "tile_offset_axis"]
        .map(|key| tile_set.number(key).unwrap_or(0.0) as u8);
    let size = Matrix::scale(tile_set.array("tile_size").unwrap_or([16.0; 2]));
    let overlap = match shape {
        ISOMETRIC => 0.5,
        HEXAGON => 0.75,
        _ => 1.0,
    };
    // A grid whose columns are shifted is one whose rows are, with the axes swapped.
    let swap = if axis == 1 { Matrix::TRANSPOSE } else { Matrix::IDENTITY };
    let layout = if axis == 1 && layout > 1 { layout ^ 1 } else { layout };
    move |cell| {
        let [x, y] = swap.apply(cell);
        let [x, y] = match layout {
            _ if shape == 0 => [x, y],
            0 | 1 => [x + (y + f64::from(layout)).rem_euclid(2.0) / 2.0, y],
            2 => [x + y / 2.0, y],
            3 => [x / 2.0, y * 2.0 + x],
            4 => [(x + y) / 2.0, y - x],
            _ => [(x - y) / 2.0, y + x],
        };
        (size * swap).apply([x + 0.5, y * overlap + 0.5])
    }
}

fn turn([across, down, is_transposed]: [bool; 3]) -> Matrix {
    Matrix::mirror([across, down])
        * if is_transposed { Matrix::TRANSPOSE } else { Matrix::IDENTITY }
}

/// A tile of Godot 4, around the centre of its cell.
fn piece(
    tile_set: &Object,
    [source, x, y, alternative]: [u16; 4],
    resources: &mut Resources,
    painter: &mut Painter<'_>,
) -> Option<Piece> {
    let atlas = resources.resource(tile_set.get(&format!("sources/{source}"))?, painter)?;
    let whole = resources.texture(atlas.get("texture")?, painter)?;
    let key = |name: &str| format!("{x}:{y}/{}/{name}", alternative & 0xfff);
    let unit: Point = atlas.array("texture_region_size").unwrap_or([16.0; 2]);
    let count: Point = atlas.array(&format!("{x}:{y}/size_in_atlas")).unwrap_or([1.0; 2]);
    let (margin, gap) = (atlas.point("margins"), atlas.point("separation"));
    let [(left, width), (top, height)] = [(0, x), (1, y)].map(|(axis, place)| {
        let step = unit[axis] + gap[axis];
        (margin[axis] + f64::from(place) * step, count[axis] * step - gap[axis])
    });
    let of_cell = turn([12, 13, 14].map(|bit| alternative >> bit & 1 != 0));
    let of_tile = turn(["flip_h", "flip_v", "transpose"].map(|name| atlas.is(&key(name), true)));
    let origin = Matrix::shift(atlas.point(&key("texture_origin")).map(|own| -own));
    let polygons = (0..)
        .map_while(|own| atlas.polygon(&key(&format!("physics_layer_0/polygon_{own}/points"))));
    Some(Piece {
        image: whole.image,
        from: whole.part([left, top, width, height]).from,
        to: origin * of_cell * of_tile * Matrix::onto(around([0.5; 2], [width, height])),
        solid: polygons.map(|own| own.map(|point| of_cell.apply(point))).collect(),
    })
}

fn old_cell_size(node: &Object) -> Point {
    node.array("cell_size").unwrap_or([64.0; 2])
}

/// Gives the top left corner of a cell of Godot 3.
fn old_grid(node: &Object) -> impl Fn(Point) -> Point + use<> {
    let [width, height] = old_cell_size(node);
    let cells = match node.number("mode") {
        Some(1.0) => Matrix([width, height, -width, height, -width, 0.0].map(|own| own / 2.0)),
        Some(2.0) => node.array("cell_custom_transform").map(Matrix).unwrap_or_default(),
        _ => Matrix::scale([width, height]),
    };
    let [across, down] = match node.number("cell_half_offset") {
        Some(0.0) => [0.5, 0.0],
        Some(1.0) => [0.0, 0.5],
        Some(3.0) => [-0.5, 0.0],
        Some(4.0) => [0.0, -0.5],
        _ => [0.0; 2],
    };
    move |[x, y]| cells.apply([x + across * y.rem_euclid(2.0), y + down * x.rem_euclid(2.0)])
}

/// A tile of Godot 3, from the corner of its cell.
fn old_piece(
    node: &Object,
    tile_set: &Object,
    [id, flags, x, y]: [u16; 4],
    resources: &mut Resources,
    painter: &mut Painter<'_>,
) -> Option<Piece> {
    let key = |name: &str| format!("{id}/{name}");
    let whole = resources.texture(tile_set.get(&key("texture"))?, painter)?;
    let region = tile_set.array(&key("region")).filter(|own| own[2] > 0.0);
    let mut sprite = region.map_or(whole, |own| whole.part(own));
    let (place, part) = ([x, y].map(f64::from), tile_set.array(&key("autotile/tile_size")));
    if let Some([width, height]) = part {
        let gap = tile_set.number(&key("autotile/spacing")).unwrap_or(0.0);
        sprite = sprite.part([place[0] * (width + gap), place[1] * (height + gap), width, height]);
    }
    let (size, cell, offset) =
        (sprite.size(), old_cell_size(node), tile_set.point(&key("tex_offset")));
    let anchor = match node.number("cell_tile_origin") {
        Some(1.0) => [0.5; 2],
        Some(2.0) => [0.0, 1.0],
        _ => [0.0; 2],
    };
    let corner = [0, 1].map(|axis| offset[axis] + anchor[axis] * (cell[axis] - size[axis]));
    let flip = turn([13, 14, 15].map(|bit| flags >> bit & 1 != 0)).about(size.map(|own| own / 2.0));
    let of_pixels = Matrix::shift(corner) * flip;
    let shapes = tile_set.get(&key("shapes")).into_iter().flat_map(|list| list.items());
    let solid = shapes.filter_map(|own| {
        let numbers = |name| Some(own.get(name)?.value.numbers());
        (part.is_none() || numbers("autotile_coord")? == place).then_some(())?;
        let matrix = of_pixels * Matrix(numbers("shape_transform")?.try_into().ok()?);
        Some(resources.shape(own.get("shape")?, painter)?.map(|point| matrix.apply(point)))
    });
    let to = of_pixels * Matrix::scale(size);
    Some(Piece { image: sprite.image, from: sprite.from, to, solid: solid.collect() })
}
