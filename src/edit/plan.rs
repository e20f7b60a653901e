//! The changes to make to one sheet, in any file format. Rows and columns are counted from 0.

use std::collections::BTreeMap;

use super::cell::Cell;
pub use crate::extract::sheets::Position;
use crate::extract::sheets::{Area, LAST_ROW};

/// The changes to one sheet. Rows move first, so `writes` and `growths` use the row numbers that
/// hold after the move.
#[derive(Default)]
pub struct SheetPlan {
    /// The rows to remove and insert.
    pub moves: Moves,
    /// The cells to write.
    pub writes: BTreeMap<Position, Write>,
    /// The tables that gain rows.
    pub growths: Vec<Growth>,
}

/// The write to one cell.
pub struct Write {
    /// The new value. It is `None` for a cell of a new row that only takes the style and any
    /// formula of its template.
    pub value: Option<Cell>,
    /// A nearby cell of the same column, which shows how such a cell is stored.
    pub template: Option<Position>,
    pub is_in_new_row: bool,
}

/// New rows below a table. A range that covered the table's last row is extended over them.
pub struct Growth {
    /// The row just above the new rows.
    pub last_row: u32,
    /// The number of new rows.
    pub count: u32,
    /// The table's first and last column.
    pub columns: (u32, u32),
}

/// Removals and insertions of rows, in the row numbers that hold before the move.
#[derive(Default)]
pub struct Moves {
    /// The rows to remove, in order.
    pub removed: Vec<u32>,
    /// For each row, the number of empty rows to insert after it.
    pub inserted: BTreeMap<u32, u32>,
}

impl Moves {
    /// Whether no row moves.
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.inserted.is_empty()
    }

    /// Returns a row's new number, or `None` if the row is removed.
    pub fn row(&self, row: u32) -> Option<u32> {
        self.removed.binary_search(&row).is_err().then(|| self.start(row))
    }

    /// Returns a row's new number. For a removed row, that is the number of the next row that
    /// stays.
    pub fn start(&self, row: u32) -> u32 {
        let inserted: u32 = self.inserted.range(..row).map(|(_, count)| count).sum();
        row + inserted - self.removed.partition_point(|removed| *removed < row) as u32
    }

    /// Returns the new number of the position just below a row, where the first inserted row goes.
    pub fn below(&self, row: u32) -> u32 {
        self.row(row).map_or_else(|| self.start(row), |row| row + 1)
    }

    /// Returns the new first and last row of a range, or `None` if none of its rows stays. With
    /// `takes_in_new_rows`, rows that are inserted just below the range join it.
    pub fn range(&self, first: u32, last: u32, takes_in_new_rows: bool) -> Option<(u32, u32)> {
        let end = if takes_in_new_rows { self.start(last + 1) } else { self.below(last) };
        Some((self.start(first), end.checked_sub(1)?)).filter(|(first, last)| first <= last)
    }

    /// Returns an area after the move, or `None` if all its rows are removed.
    pub fn area(&self, area: Area, takes_in_new_rows: bool) -> Option<Area> {
        let (top, bottom) = area.rows();
        let (new_top, new_bottom) =
            self.range(top, bottom, takes_in_new_rows && area.is_range())?;
        // A range that reaches the end of the sheet means "and everything below", so its end stays.
        let new_bottom = if bottom == LAST_ROW { bottom } else { new_bottom };
        Some(if (new_top, new_bottom) == (top, bottom) {
            area
        } else {
            area.with_rows(new_top, new_bottom)
        })
    }

    /// Whether a row is removed or inserted among these rows, or just below them.
    pub fn touches(&self, (top, bottom): (u32, u32)) -> bool {
        self.removed
            .get(self.removed.partition_point(|row| *row < top))
            .is_some_and(|row| *row <= bottom)
            || self.inserted.range(top..=bottom).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_ranges_follow_removals_and_insertions() {
        let moves = Moves { removed: vec![2, 3], inserted: BTreeMap::from([(5, 3)]) };
        assert_eq!(
            [1, 2, 4, 5, 6].map(|row| moves.row(row)),
            [Some(1), None, Some(2), Some(3), Some(7)]
        );
        assert_eq!(
            [moves.range(1, 5, false), moves.range(1, 5, true)],
            [Some((1, 3)), Some((1, 6))]
        );
        assert_eq!([moves.range(2, 3, false), moves.range(3, 4, false)], [None, Some((2, 2))]);
    }
}
