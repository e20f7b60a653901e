//! Finds the formulas whose results depend on some cells.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::book::{Book, CellId};

/// An area of more cells than this is tested as a whole, and not cell by cell.
const MAX_LISTED: u64 = 32;

/// A sheet, a first and last row, and a first and last column.
type Block = (usize, (u32, u32), (u32, u32));

/// Which formulas of a workbook read which cells.
#[derive(Default)]
pub struct Dependents {
    of_cells: FxHashMap<CellId, Vec<CellId>>,
    of_blocks: FxHashMap<Block, Vec<CellId>>,
}

impl Dependents {
    /// Notes what every formula reads.
    pub fn of(book: &Book) -> Dependents {
        let mut dependents = Dependents::default();
        for (cell, formula) in book.formulas() {
            for (sheet, area) in book.reads(cell.0, formula) {
                let ((top, bottom), (left, right)) = (area.rows(), area.columns());
                if u64::from(bottom - top + 1) * u64::from(right - left + 1) > MAX_LISTED {
                    dependents
                        .of_blocks
                        .entry((sheet, (top, bottom), (left, right)))
                        .or_default()
                        .push(cell);
                    continue;
                }
                for read in
                    (top..=bottom).flat_map(|row| (left..=right).map(move |column| (row, column)))
                {
                    dependents.of_cells.entry((sheet, read)).or_default().push(cell);
                }
            }
        }
        dependents
    }

    /// Returns these cells and every formula that reads one of them, however indirectly.
    pub fn spread(&self, changed: impl IntoIterator<Item = CellId>) -> BTreeSet<CellId> {
        let (mut found, mut waiting): (_, Vec<CellId>) =
            (BTreeSet::new(), changed.into_iter().collect());
        let mut blocks: Vec<_> = self.of_blocks.iter().collect();
        while !waiting.is_empty() {
            let mut by_column = BTreeSet::new();
            while let Some(cell @ (sheet, (row, column))) = waiting.pop() {
                if found.insert(cell) {
                    by_column.insert((sheet, column, row));
                    waiting.extend(self.of_cells.get(&cell).into_iter().flatten());
                }
            }
            blocks.retain(|(block, readers)| {
                let is_hit = holds_any(**block, &by_column);
                waiting.extend(readers.iter().filter(|_| is_hit));
                !is_hit
            });
        }
        found
    }
}

/// Whether a block holds one of the cells, each of which is a sheet, a column and a row.
fn holds_any(
    (sheet, (top, bottom), (mut left, right)): Block,
    cells: &BTreeSet<(usize, u32, u32)>,
) -> bool {
    while left <= right
        && let Some(&(_, column, row)) =
            cells.range((sheet, left, top)..=(sheet, right, bottom)).next()
    {
        if (top..=bottom).contains(&row) {
            return true;
        }
        left = if row < top { column } else { column + 1 };
    }
    false
}
