//! Which cells of a grid are filled, small enough to keep and enough to draw.

use std::fmt::Write;

use crate::record::{Fields, Value};

/// Past this, cells are joined two by two.
const MAX_RUNS: usize = 4000;

/// `{width, height, runs}`: the size of a cell, and `row column length` for each stretch of filled ones.
///
/// `cells` are pairs of row and column.
pub fn of_cells(mut cells: Vec<(i32, i32)>, (mut width, mut height): (f64, f64)) -> Option<Value> {
    let follows = |a: &(i32, i32), b: &(i32, i32)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1);
    loop {
        cells.sort_unstable();
        cells.dedup();
        if cells.chunk_by(follows).count() <= MAX_RUNS {
            break;
        }
        cells.iter_mut().for_each(|(row, column)| (*row, *column) = (*row >> 1, *column >> 1));
        (width, height) = (width * 2.0, height * 2.0);
    }
    let mut runs = String::new();
    for run in cells.chunk_by(follows) {
        write!(runs, "{} {} {},", run[0].0, run[0].1, run.len()).expect("a string takes any text");
    }
    runs.pop()?;
    Some(
        [("width", width.into()), ("height", height.into()), ("runs", Value::from(runs))]
            .into_iter()
            .collect::<Fields>()
            .into(),
    )
}

/// The row and column of each filled cell, of some that are given row by row from a corner.
pub fn filled(
    cells: impl Iterator<Item = bool>,
    (top, left): (i32, i32),
    columns: f64,
) -> impl Iterator<Item = (i32, i32)> {
    let columns = (columns as i32).max(1);
    let place =
        move |at: i32| (top.saturating_add(at / columns), left.saturating_add(at % columns));
    (0..i32::MAX).zip(cells).filter(|(_, is_filled)| *is_filled).map(move |(at, _)| place(at))
}
