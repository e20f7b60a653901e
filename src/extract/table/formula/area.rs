//! Cell references and ranges in A1 notation: `B7`, `$A$1:C9`, `A:C` and `3:5`.

use std::fmt;

use crate::extract::table::grid::{index_of, letters};
use crate::extract::xml::Element;

/// A row and a column, counted from 0.
pub type Position = (u32, u32);

/// The index of the last row that an Excel sheet can have.
pub const LAST_ROW: u32 = (1 << 20) - 1;
/// The index of the last column that an Excel sheet can have.
pub const LAST_COLUMN: u32 = (1 << 14) - 1;

/// A cell, a rectangle of cells, or a range of whole rows or columns.
#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    first: Corner,
    last: Option<Corner>,
}

#[derive(Clone, Copy, PartialEq)]
struct Corner {
    column: Option<Line>,
    row: Option<Line>,
}

#[derive(Clone, Copy, PartialEq)]
struct Line {
    index: u32,
    /// The index is written with `$`, so copying a formula does not change it.
    is_fixed: bool,
}

impl Area {
    /// Parses a reference that has no sheet name.
    pub fn parse(text: &str) -> Option<Area> {
        match text.split_once(':') {
            Some((first, last)) => {
                Some(Area { first: Corner::parse(first)?, last: Some(Corner::parse(last)?) })
            }
            None => Some(Area { first: Corner::parse(text)?, last: None }),
        }
    }

    /// Reads the range in an element's `ref` attribute.
    pub fn of(element: &Element) -> Option<Area> {
        Area::parse(element.attribute("ref")?)
    }

    /// Returns the first and last row.
    pub fn rows(&self) -> (u32, u32) {
        self.extent(|corner| corner.row, LAST_ROW)
    }

    /// Returns the first and last column.
    pub fn columns(&self) -> (u32, u32) {
        self.extent(|corner| corner.column, LAST_COLUMN)
    }

    /// Whether the area is a single cell, however it is written.
    pub fn is_one_cell(&self) -> bool {
        self.rows().0 == self.rows().1 && self.columns().0 == self.columns().1
    }

    /// Whether the last row is written with `$`.
    pub fn has_fixed_bottom(&self) -> bool {
        self.last.unwrap_or(self.first).row.is_some_and(|row| row.is_fixed)
    }

    fn extent(&self, line: fn(Corner) -> Option<Line>, max: u32) -> (u32, u32) {
        let ends = line(self.first).zip(line(self.last.unwrap_or(self.first)));
        ends.map_or((0, max), |(a, b)| (a.index.min(b.index), a.index.max(b.index)))
    }

    /// Whether a cell lies in the area.
    pub fn holds(&self, (row, column): Position) -> bool {
        let ((top, bottom), (left, right)) = (self.rows(), self.columns());
        (top..=bottom).contains(&row) && (left..=right).contains(&column)
    }

    /// Returns the same columns with another first and last row.
    pub fn with_rows(self, top: u32, bottom: u32) -> Area {
        let at = |corner: Corner, index: u32| Corner {
            row: corner.row.map(|row| Line { index: index.min(LAST_ROW), ..row }),
            ..corner
        };
        let last = self.last.or((bottom > top).then_some(self.first));
        Area { first: at(self.first, top), last: last.map(|last| at(last, bottom)) }
    }

    /// Returns the smallest area that holds both this area and the cell.
    pub fn including(self, (row, column): Position) -> Area {
        let ((top, bottom), (left, right)) = (self.rows(), self.columns());
        let corner = |row: u32, column: u32| {
            let [row, column] = [row, column].map(|index| Some(Line { index, is_fixed: false }));
            Corner { column, row }
        };
        let grown = Area {
            first: corner(top.min(row), left.min(column)),
            last: Some(corner(bottom.max(row), right.max(column))),
        };
        if self.holds((row, column)) { self } else { grown }
    }

    /// Whether the area is written with two corners.
    pub fn is_range(&self) -> bool {
        self.last.is_some()
    }

    /// The rectangle between these rows and columns, written with `$` throughout.
    pub fn fixed((top, bottom): (u32, u32), (left, right): (u32, u32)) -> Area {
        let corner = |row: u32, column: u32| {
            let [row, column] = [row, column].map(|index| Some(Line { index, is_fixed: true }));
            Corner { column, row }
        };
        let last = Some(corner(bottom, right)).filter(|last| *last != corner(top, left));
        Area { first: corner(top, left), last }
    }

    /// Adjusts the area as copying its formula between two cells does. Returns `None` if the result
    /// would leave the sheet.
    pub fn copied(self, from: Position, to: Position) -> Option<Area> {
        let along = |line: Option<Line>, from: u32, to: u32, max: u32| match line {
            Some(Line { index, is_fixed: false }) => (index + to)
                .checked_sub(from)
                .filter(|index| *index <= max)
                .map(|index| Some(Line { index, is_fixed: false })),
            fixed => Some(fixed),
        };
        let corner = |Corner { column, row }: Corner| {
            Some(Corner {
                column: along(column, from.1, to.1, LAST_COLUMN)?,
                row: along(row, from.0, to.0, LAST_ROW)?,
            })
        };
        Some(Area {
            first: corner(self.first)?,
            last: self.last.map_or(Some(None), |last| corner(last).map(Some))?,
        })
    }
}

impl Corner {
    fn parse(text: &str) -> Option<Corner> {
        let (column, row) =
            text.split_at(text.rfind(|c: char| c.is_ascii_alphabetic()).map_or(0, |last| last + 1));
        let line = |text: &str, max: u32| match text {
            "" => Some(None),
            _ => {
                let index = index_of(text.trim_start_matches('$')).filter(|index| *index <= max)?;
                Some(Some(Line { index, is_fixed: text.starts_with('$') }))
            }
        };
        Some(Corner { column: line(column, LAST_COLUMN)?, row: line(row, LAST_ROW)? })
            .filter(|_| !text.is_empty())
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |line: Line| if line.is_fixed { "$" } else { "" };
        for (separator, Corner { column, row }) in
            ["", ":"].into_iter().zip([self.first].into_iter().chain(self.last))
        {
            f.write_str(separator)?;
            if let Some(column) = column {
                write!(f, "{}{}", sign(column), letters(column.index))?;
            }
            if let Some(row) = row {
                write!(f, "{}{}", sign(row), row.index + 1)?;
            }
        }
        Ok(())
    }
}

/// Returns a cell's name, such as `B7`.
pub fn cell_name((row, column): Position) -> String {
    format!("{}{}", letters(column), row + 1)
}
