//! Tables together with the sheets that they stand on.

use std::ops::RangeInclusive;

use super::layout::{self, Found};
use super::{rule_for, typing};
use crate::config::TableRule;
use crate::extract::builder::Builder;

pub use super::dates::is_date;
pub use super::flags::read_flag;
pub use super::grid::{Dialect, Sheet, index_of, letters, position};
pub use super::model::{Column, Table, TableRow};
pub use super::numbers::{DecimalMark, is_uncalculated, parse as parse_number};
pub use super::typing::is_code_number;
pub use crate::record::declared::{Declared, declares_dates, declares_numbers, type_of};

pub struct Book {
    /// As they are stored: not transposed, and with no text read as a number.
    pub sheets: Vec<Sheet>,
    /// In the order of their records.
    pub tables: Vec<Located>,
}

pub struct Located {
    /// An index into the sheets.
    pub sheet: usize,
    pub table: Table,
    pub is_transposed: bool,
    /// By column: whether most of its cells are.
    pub stored_as_text: Vec<bool>,
}

impl Book {
    pub(in crate::extract) fn of(
        sheets: Vec<Sheet>,
        rules: &[&TableRule],
        builder: &mut Builder,
    ) -> Book {
        let mut tables = Vec::new();
        for (index, sheet) in sheets.iter().enumerate() {
            let rule = rule_for(sheet, rules);
            for found in layout::find(sheet.clone(), &rule) {
                let Found::Table(mut table) = found else { continue };
                let mut balance = vec![0; table.columns.len()];
                for (column, value) in table
                    .live_rows()
                    .flat_map(|row| &row.cells)
                    .filter(|(_, value)| !is_uncalculated(value))
                {
                    balance[*column as usize] += if value.as_text().is_some() { 1 } else { -1 };
                }
                let stored_as_text =
                    balance.into_iter().map(|texts| texts > 0 || sheet.dialect.is_some()).collect();
                typing::settle(&mut table, sheet.dialect, &rule, builder);
                let is_transposed = table
                    .columns
                    .first()
                    .is_some_and(|column| column.letter.starts_with(char::is_numeric));
                tables.push(Located { sheet: index, table: *table, is_transposed, stored_as_text });
            }
        }
        Book { sheets, tables }
    }

    /// `None` for a workbook.
    pub fn dialect(&self) -> Option<Dialect> {
        self.sheets.first()?.dialect
    }
}

impl Located {
    /// The sheet's row that one of the table's is in, or on a transposed sheet its column.
    pub fn line_of(&self, row: usize) -> u32 {
        index_of(&self.table.rows[row].number).unwrap_or_default()
    }

    /// From its header to its last row.
    pub fn lines(&self) -> RangeInclusive<u32> {
        let first = self
            .table
            .at
            .as_deref()
            .and_then(|at| position(at.rsplit('!').next()?))
            .map_or(0, |(row, _)| row);
        first
            ..=self
                .table
                .rows
                .len()
                .checked_sub(1)
                .map_or(self.table.header_end, |last| self.line_of(last))
    }

    /// Where a column stands across the sheet.
    pub fn place_of(&self, column: usize) -> u32 {
        index_of(&self.table.columns[column].letter).unwrap_or_default()
    }

    /// The sheet's row and column.
    pub fn position(&self, line: u32, column: usize) -> (u32, u32) {
        if self.is_transposed {
            (self.place_of(column), line)
        } else {
            (line, self.place_of(column))
        }
    }
}
