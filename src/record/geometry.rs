//! Points, shapes and transforms in a level's plane.

use std::ops::Mul;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

/// An x and a y.
pub type Point = [f64; 2];
/// Left, top, width and height.
pub type Rectangle = [f64; 4];

/// A polygon, or a line through points.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Shape {
    pub points: Vec<Point>,
    pub is_closed: bool,
}

/// An affine transform, in the order of a canvas: where the x axis, the y axis and the origin go.
/// In `a * b`, `b` is applied first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Matrix(pub [f64; 6]);

impl Shape {
    pub fn rectangle([x, y, width, height]: Rectangle) -> Shape {
        let points = vec![[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
        Shape { points, is_closed: true }
    }

    /// A polygon close to the ellipse that fills a rectangle.
    pub fn ellipse([x, y, width, height]: Rectangle) -> Shape {
        let corner = |step: u8| {
            let (sine, cosine) = (f64::from(step) * 15.0).to_radians().sin_cos();
            [x + width * (1.0 + cosine) / 2.0, y + height * (1.0 + sine) / 2.0]
        };
        Shape { points: (0..24).map(corner).collect(), is_closed: true }
    }

    /// The shape through the points of a list such as `0,0 16,8`.
    pub fn of_text(text: &str, is_closed: bool) -> Shape {
        let numbers = text.split([' ', ',']).filter_map(|number| number.parse().ok());
        Shape { points: numbers.tuples().map(|(x, y)| [x, y]).collect(), is_closed }
    }

    pub fn map(self, change: impl Fn(Point) -> Point) -> Shape {
        Shape { points: self.points.into_iter().map(change).collect(), ..self }
    }
}

/// The rectangle of a size whose `pivot`, in shares of that size, is at the origin.
pub fn around(pivot: Point, [width, height]: Point) -> Rectangle {
    [-pivot[0] * width, -pivot[1] * height, width, height]
}

impl Matrix {
    pub const IDENTITY: Matrix = Matrix::scale([1.0; 2]);
    /// Turns a y that points up into one that points down.
    pub const FLIP: Matrix = Matrix::scale([1.0, -1.0]);
    /// Swaps the axes.
    pub const TRANSPOSE: Matrix = Matrix([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);

    pub const fn shift([x, y]: Point) -> Matrix {
        Matrix([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub const fn scale([x, y]: Point) -> Matrix {
        Matrix([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    /// Negates each axis for which the flag is set.
    pub fn mirror(axes: [bool; 2]) -> Matrix {
        Matrix::scale(axes.map(|is_mirrored| if is_mirrored { -1.0 } else { 1.0 }))
    }

    /// Turns the x axis towards the y axis. A right angle is exact.
    pub fn turn(degrees: f64) -> Matrix {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let [sine, cosine] = [sine, cosine].map(|own| if own.abs() < 1e-9 { 0.0 } else { own });
        Matrix([cosine, sine, -sine, cosine, 0.0, 0.0])
    }

    /// Stretches the unit square over a rectangle.
    pub const fn onto([x, y, width, height]: Rectangle) -> Matrix {
        Matrix([width, 0.0, 0.0, height, x, y])
    }

    /// The same turn and scale, with `centre` as the point that stays where it is.
    pub fn about(self, [x, y]: Point) -> Matrix {
        let [a, b, c, d, ..] = self.0;
        Matrix::shift([x, y]) * Matrix([a, b, c, d, 0.0, 0.0]) * Matrix::shift([-x, -y])
    }

    pub fn apply(self, [x, y]: Point) -> Point {
        let [a, b, c, d, e, f] = self.0;
        [a * x + c * y + e, b * x + d * y + f]
    }

    /// The smallest rectangle around a transformed one.
    pub fn bounds(self, rectangle: Rectangle) -> Rectangle {
        let corners = Shape::rectangle(rectangle).map(|point| self.apply(point)).points;
        let [(left, right), (top, bottom)] = [0, 1].map(|axis| {
            corners.iter().map(|point| point[axis]).minmax().into_option().unwrap_or_default()
        });
        [left, top, right - left, bottom - top]
    }
}

impl Default for Matrix {
    fn default() -> Matrix {
        Matrix::IDENTITY
    }
}

impl Mul for Matrix {
    type Output = Matrix;

    fn mul(self, Matrix([a, b, c, d, e, f]): Matrix) -> Matrix {
        let [own_a, own_b, own_c, own_d, ..] = self.0;
        let axis = |x: f64, y: f64| [own_a * x + own_c * y, own_b * x + own_d * y];
        let ([a, b], [c, d], [e, f]) = (axis(a, b), axis(c, d), self.apply([e, f]));
        Matrix([a, b, c, d, e, f])
    }
}
