//! Finds the tiles that a shape covers.

use itertools::Itertools;

/// A column and a row.
pub type Tile = (i32, i32);
pub type Point = [f64; 2];

/// A polygon, or a line through points.
#[derive(Clone)]
pub struct Shape {
    pub points: Vec<Point>,
    pub is_closed: bool,
}

impl Shape {
    pub fn rectangle([x, y]: Point, [width, height]: Point) -> Shape {
        let points = vec![[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
        Shape { points, is_closed: true }
    }

    /// A polygon close to the ellipse that fills a rectangle.
    pub fn ellipse([x, y]: Point, [width, height]: Point) -> Shape {
        let corner = |step: u8| {
            let (sine, cosine) = (f64::from(step) * 15.0).to_radians().sin_cos();
            [x + width * (1.0 + cosine) / 2.0, y + height * (1.0 + sine) / 2.0]
        };
        Shape { points: (0..24).map(corner).collect(), is_closed: true }
    }

    pub fn map(self, change: impl Fn(Point) -> Point) -> Shape {
        Shape { points: self.points.into_iter().map(change).collect(), ..self }
    }

    /// The tiles from `low` up to `high` whose centre is inside. A shape that is thinner than a tile
    /// covers those along its middle.
    pub fn tiles(&self, low: Tile, high: Tile) -> Vec<Tile> {
        let length = |a: Point, b: Point| (a[0] - b[0]).hypot(a[1] - b[1]);
        let lines = match self.points[..] {
            _ if !self.is_closed => self.points.iter().copied().tuple_windows().collect(),
            [a, b, c, d] if length(a, b).min(length(b, c)) < 0.99 => {
                let [a, b, c, d] =
                    if length(a, b) < length(b, c) { [a, b, c, d] } else { [b, c, d, a] };
                vec![(centre(&[a, b]), centre(&[c, d]))]
            }
            _ => {
                return (low.1..high.1)
                    .filter(|row| self.spans(*row))
                    .flat_map(|row| self.row(row, low.0, high.0))
                    .collect();
            }
        };
        let longest = f64::from(high.0 - low.0 + high.1 - low.1);
        let along = |(a, b): (Point, Point)| {
            let count = (length(a, b).min(longest) * 4.0) as u32 + 1;
            (0..count).map(move |step| {
                let share = (f64::from(step) + 0.5) / f64::from(count);
                tile_of([0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share))
            })
        };
        let is_inside = |(x, y): &Tile| (low.0..high.0).contains(x) && (low.1..high.1).contains(y);
        lines.into_iter().flat_map(along).filter(is_inside).unique().collect()
    }

    fn spans(&self, row: i32) -> bool {
        !self.points.iter().map(|point| point[1] <= f64::from(row) + 0.5).all_equal()
    }

    fn row(&self, row: i32, left: i32, right: i32) -> impl Iterator<Item = Tile> {
        let y = f64::from(row) + 0.5;
        let edges = self.points.iter().circular_tuple_windows();
        let crossings = edges
            .filter(|(a, b)| (a[1] <= y) != (b[1] <= y))
            .map(|(a, b)| (a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) - 0.5).ceil() as i32);
        let stretches = crossings.sorted().tuples();
        stretches.flat_map(move |(from, to)| (from.max(left)..to.min(right)).map(move |x| (x, row)))
    }
}

pub fn centre(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

pub fn tile_of([x, y]: Point) -> Tile {
    (x.floor() as i32, y.floor() as i32)
}
