//! Which cells of a grid are filled, in a form that is small enough to store.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::geometry::Point;
use super::{Fields, Value};

/// While an outline has more runs than this, its cells are merged two by two.
pub const MAX_RUNS: usize = 4000;

/// The filled cells of a layer, counted from its position. Those of a very ragged one are joined.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Outline {
    /// The width and height of a cell.
    pub cell: Point,
    /// The row, first column and length of each stretch.
    pub runs: Vec<[i32; 3]>,
    /// Whether its cells are larger than the real ones.
    #[serde(skip)]
    pub is_joined: bool,
}

impl Outline {
    /// The outline of pairs of row and column, unless there are none.
    pub fn of_cells(mut cells: Vec<(i32, i32)>, size: Point) -> Option<Outline> {
        let follows =
            |a: &(i32, i32), b: &(i32, i32)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1);
        let mut factor = 1.0;
        loop {
            cells.sort_unstable();
            cells.dedup();
            if cells.chunk_by(follows).count() <= MAX_RUNS {
                break;
            }
            cells.iter_mut().for_each(|(row, column)| (*row, *column) = (*row >> 1, *column >> 1));
            factor *= 2.0;
        }
        let runs = cells.chunk_by(follows).map(|run| [run[0].0, run[0].1, run.len() as i32]);
        (!cells.is_empty()).then(|| Outline {
            cell: size.map(|side| side * factor),
            runs: runs.collect(),
            is_joined: factor > 1.0,
        })
    }

    /// Reads what [`Outline::to_value`] made.
    pub fn of_value(value: &Value) -> Option<Outline> {
        let fields = value.as_map()?;
        let numbers = fields.text("runs")?.split([' ', ',']).filter_map(|own| own.parse().ok());
        Some(Outline {
            cell: [fields.get("width")?.as_number()?, fields.get("height")?.as_number()?],
            runs: numbers.tuples().map(|(row, column, length)| [row, column, length]).collect(),
            is_joined: fields.has("joined"),
        })
    }

    /// Returns `{width, height, runs}`, and `joined` where that holds.
    pub fn to_value(&self) -> Value {
        let runs = self.runs.iter().map(|run| run.iter().join(" ")).join(",");
        let own = [
            ("width", self.cell[0].into()),
            ("height", self.cell[1].into()),
            ("runs", runs.into()),
        ];
        Fields::from_iter(own.into_iter().chain(self.is_joined.then(|| ("joined", true.into()))))
            .into()
    }
}

/// The row and column of each cell of a list that goes row by row, starting at `(top, left)`.
pub fn cell_places((top, left): (i32, i32), columns: f64) -> impl Iterator<Item = (i32, i32)> {
    let columns = (columns as i32).max(1);
    (0..i32::MAX)
        .map(move |at| (top.saturating_add(at / columns), left.saturating_add(at % columns)))
}
