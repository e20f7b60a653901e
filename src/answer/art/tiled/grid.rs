//! Where the cells and objects of a Tiled map lie in its picture, for each orientation.

use crate::extract::syntaxes::Element;
use crate::record::geometry::{Matrix, Point, Rectangle};

pub struct Grid {
    /// The size of a cell.
    pub cell: Point,
    /// Takes the position of an object to the picture.
    pub projection: Matrix,
    pub orientation: Orientation,
    /// For each axis, whether an orthogonal map is painted against it.
    is_backward: [bool; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Orientation {
    /// Also an oblique map, which is an orthogonal one that is sheared.
    Orthogonal,
    Isometric,
    /// Every second row or column is shifted by half a cell.
    Staggered {
        /// 0 if columns are shifted, and 1 if rows are.
        axis: usize,
        /// 0 if the even ones are, and 1 if the odd ones are.
        parity: i32,
        /// Only a hexagon has a side of some length.
        side: Option<f64>,
    },
}

impl Grid {
    pub fn of(map: &Element) -> Grid {
        let number = |name| map.number(name).unwrap_or(0.0);
        let cell @ [width, height] = ["tilewidth", "tileheight"].map(|name| number(name).max(1.0));
        let staggered = |side| Orientation::Staggered {
            axis: usize::from(map.get("staggeraxis") != "x"),
            parity: i32::from(map.get("staggerindex") != "even"),
            side,
        };
        let (orientation, projection) = match map.get("orientation") {
            "isometric" => {
                let (across, top) =
                    (width / height / 2.0, (number("height") * width / 2.0).floor());
                (Orientation::Isometric, Matrix([across, 0.5, -across, 0.5, top, 0.0]))
            }
            "staggered" => (staggered(None), Matrix::IDENTITY),
            "hexagonal" => (staggered(Some(number("hexsidelength"))), Matrix::IDENTITY),
            _ => {
                let shear = [1.0, number("skewy") / width, number("skewx") / height, 1.0, 0.0, 0.0];
                (Orientation::Orthogonal, Matrix(shear))
            }
        };
        let order = map.get("renderorder");
        let is_backward = [order.starts_with("left"), order.ends_with("up")];
        Grid { cell, projection, orientation, is_backward }
    }

    /// The bottom left corner of the rectangle around a cell, at which its tile stands.
    pub fn foot(&self, (row, column): (i32, i32)) -> Point {
        let ([width, height], place) = (self.cell, [column, row].map(f64::from));
        match self.orientation {
            Orientation::Orthogonal => {
                self.projection.apply([place[0] * width, (place[1] + 1.0) * height])
            }
            Orientation::Isometric => {
                let [x, y] = self.projection.apply(place.map(|count| count * height));
                [x - (width / 2.0).floor(), y + height]
            }
            Orientation::Staggered { axis, parity, side } => {
                let (side, other) = (side.unwrap_or(0.0), 1 - axis);
                let [slope, half] =
                    [self.cell[axis] - side, self.cell[other]].map(|own| (own / 2.0).floor());
                let is_shifted = [column, row][axis].rem_euclid(2) == parity;
                let (mut corner, mut size) = ([0.0; 2], [2.0 * half; 2]);
                (corner[axis], size[axis]) = (place[axis] * (slope + side), 2.0 * slope + side);
                corner[other] = (place[other] * 2.0 + f64::from(is_shifted)) * half;
                [corner[0], corner[1] + size[1]]
            }
        }
    }

    /// Cells are painted in rising order of this.
    pub fn order(&self, cell @ (row, column): (i32, i32)) -> [i64; 2] {
        let [x, y] = match self.orientation {
            Orientation::Orthogonal => {
                Matrix::mirror(self.is_backward).apply([column, row].map(f64::from))
            }
            _ => self.foot(cell),
        };
        [y as i64, x as i64]
    }

    /// The rectangle around a map of so many columns and rows.
    pub fn bounds(&self, [columns, rows]: [i32; 2]) -> Rectangle {
        let edges = |count: i32| [0, 1, count - 2, count - 1].map(|own| own.clamp(0, count - 1));
        let (columns, rows) = (edges(columns.max(1)), edges(rows.max(1)));
        let cells = rows.into_iter().flat_map(|row| columns.map(|column| self.foot((row, column))));
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for [x, y] in cells {
            low = [low[0].min(x), low[1].min(y - self.cell[1])];
            high = [high[0].max(x + self.cell[0]), high[1].max(y)];
        }
        [low[0], low[1], high[0] - low[0], high[1] - low[1]]
    }
}
