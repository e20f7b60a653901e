//! Finds the tiles that a shape covers.

use itertools::Itertools;

use crate::record::geometry::{Point, Shape};

/// A column and a row.
pub type Tile = (i32, i32);

impl Shape {
    /// The tiles from `low` up to `high` that a line passes, or whose centre is in a polygon. Some
    /// may repeat.
    pub fn tiles(&self, low: Tile, high: Tile) -> Vec<Tile> {
        if self.is_closed {
            let (columns, rows): (Vec<i32>, Vec<i32>) =
                self.points.iter().copied().map(tile_of).unzip();
            let clip = |own: Vec<i32>, low: i32, high: i32| {
                let (least, most) = own.into_iter().minmax().into_option().unwrap_or_default();
                (least.max(low), most.saturating_add(1).min(high))
            };
            let ((left, right), (top, bottom)) =
                (clip(columns, low.0, high.0), clip(rows, low.1, high.1));
            let (low, high) = ((left, top), (right, bottom));
            let turned = self.clone().map(|[x, y]| [y, x]);
            let rows =
                (low.1..high.1).flat_map(|y| self.columns(y, low.0, high.0).map(move |x| (x, y)));
            let columns = (low.0..high.0).flat_map(|x| turned.thin_columns(x).map(move |y| (x, y)));
            let thin = (low.1..high.1).flat_map(|y| self.thin_columns(y).map(move |x| (x, y)));
            return rows
                .chain(columns.chain(thin).filter(|tile| is_between(*tile, low, high)))
                .collect();
        }
        let longest = f64::from(high.0 - low.0 + high.1 - low.1);
        let along = |(a, b): (&Point, &Point)| {
            let (a, b, count) =
                (*a, *b, ((a[0] - b[0]).hypot(a[1] - b[1]).min(longest) * 4.0) as u32 + 1);
            (0..count).map(move |step| {
                let share = (f64::from(step) + 0.5) / f64::from(count);
                tile_of([0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share))
            })
        };
        self.points
            .iter()
            .tuple_windows()
            .flat_map(along)
            .filter(|tile| is_between(*tile, low, high))
            .collect()
    }

    /// The stretches of the line through a row's centres that are in the polygon.
    fn stretches(&self, row: i32) -> impl Iterator<Item = (f64, f64)> + use<> {
        let y = f64::from(row) + 0.5;
        let edges =
            self.points.iter().circular_tuple_windows().filter(|(a, b)| (a[1] <= y) != (b[1] <= y));
        let crossings = edges.map(|(a, b)| a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
        crossings.sorted_by(f64::total_cmp).tuples()
    }

    fn columns(&self, row: i32, left: i32, right: i32) -> impl Iterator<Item = i32> + use<> {
        self.stretches(row)
            .flat_map(move |(from, to)| next_centre(from).max(left)..next_centre(to).min(right))
    }

    /// The columns in which the polygon passes between two centres, as a thin wall does.
    fn thin_columns(&self, row: i32) -> impl Iterator<Item = i32> + use<> {
        let thin = self
            .stretches(row)
            .filter(|(from, to)| to - from > 1e-6 && next_centre(*from) == next_centre(*to));
        thin.map(|(from, to)| from.midpoint(to).floor() as i32)
    }
}

fn next_centre(position: f64) -> i32 {
    (position - 0.5).ceil() as i32
}

pub fn is_between((x, y): Tile, low: Tile, high: Tile) -> bool {
    (low.0..high.0).contains(&x) && (low.1..high.1).contains(&y)
}

pub fn centre(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

pub fn tile_of([x, y]: Point) -> Tile {
    (x.floor() as i32, y.floor() as i32)
}
