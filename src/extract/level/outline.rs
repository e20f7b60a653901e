//! Encodes which cells of a grid are filled, in a form that is small enough to store and good
//! enough to draw.

use super::map;
use crate::record::Value;

/// While an outline has more runs than this, its cells are merged two by two.
const MAX_RUNS: usize = 4000;

/// Returns `{width, height, runs}`: the size of a cell, and `row column length` for each run of
/// filled cells. It also has `joined` if its cells are larger than the real ones.
///
/// `cells` are pairs of row and column. If there are none, the result is `None`.
pub fn of_cells(mut cells: Vec<(i32, i32)>, (mut width, mut height): (f64, f64)) -> Option<Value> {
    let follows = |a: &(i32, i32), b: &(i32, i32)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1);
    let real_width = width;
    loop {
        cells.sort_unstable();
        cells.dedup();
        if cells.chunk_by(follows).count() <= MAX_RUNS {
            break;
        }
        cells.iter_mut().for_each(|(row, column)| (*row, *column) = (*row >> 1, *column >> 1));
        width *= 2.0;
        height *= 2.0;
    }
    let runs: Vec<_> = cells
        .chunk_by(follows)
        .map(|run| format!("{} {} {}", run[0].0, run[0].1, run.len()))
        .collect();
    (!runs.is_empty()).then(|| {
        let own =
            [("width", width.into()), ("height", height.into()), ("runs", runs.join(",").into())];
        map(own.into_iter().chain((width > real_width).then_some(("joined", true.into()))))
    })
}

/// The row and column of each filled cell. `cells` are given row by row, starting at `(top, left)`.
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
