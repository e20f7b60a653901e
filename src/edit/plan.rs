//! What is to happen to one sheet, whatever its file's format. Rows and columns are counted from 0.

use std::collections::BTreeMap;

use super::cell::Cell;

/// A row and a column.
pub type Position = (u32, u32);

/// Rows move first. Everything else is in the places that they have then.
#[derive(Default)]
pub struct SheetPlan {
    pub moves: Moves,
    pub writes: BTreeMap<Position, Write>,
    pub growths: Vec<Growth>,
}

pub struct Write {
    /// `None` in a new row, for a cell that takes only the look and any formula of its neighbour.
    pub value: Option<Cell>,
    /// A neighbour that shows how such a cell is stored.
    pub like: Option<Position>,
    pub is_in_new_row: bool,
}

/// New rows below a table, which what covered its last row is to cover too.
pub struct Growth {
    pub last_row: u32,
    pub count: u32,
    pub columns: (u32, u32),
}

/// In the rows that the sheet has before.
#[derive(Default)]
pub struct Moves {
    /// In order.
    pub removed: Vec<u32>,
    /// How many empty rows come after a row.
    pub inserted: BTreeMap<u32, u32>,
}

impl Moves {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.inserted.is_empty()
    }

    /// `None` for a row that is removed.
    pub fn row(&self, row: u32) -> Option<u32> {
        self.removed.binary_search(&row).is_err().then(|| self.start(row))
    }

    /// Where a row will be, or if it is removed, the next that stays.
    pub fn start(&self, row: u32) -> u32 {
        let inserted: u32 = self.inserted.range(..row).map(|(_, count)| count).sum();
        row + inserted - self.removed.partition_point(|removed| *removed < row) as u32
    }

    /// The place just below a row, which is that of the first row inserted there.
    pub fn below(&self, row: u32) -> u32 {
        self.row(row).map_or_else(|| self.start(row), |row| row + 1)
    }

    /// What becomes of a range of rows. `None` where none of them stays.
    pub fn range(&self, first: u32, last: u32, takes_in_new_rows: bool) -> Option<(u32, u32)> {
        let end = if takes_in_new_rows { self.start(last + 1) } else { self.below(last) };
        Some((self.start(first), end.checked_sub(1)?)).filter(|(first, last)| first <= last)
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
