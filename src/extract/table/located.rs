//! Tables together with their positions on their sheets, for editing.

use std::ops::RangeInclusive;

use super::layout::{self, Found};
use super::{records, rule_for, typing};
use crate::config::TableRule;
use crate::extract::builder::Builder;

pub use super::dates::is_date;
pub use super::flags::read_flag;
pub use super::formula::{
    Area, Book, CellId, Dependents, LAST_COLUMN, LAST_ROW, Names, Position, Scalar, calculate,
    cell_name, copied, references, rewrite,
};
pub use super::grid::{Dialect, Sheet, index_of, position};
pub use super::model::{Column, Table, TableRow};
pub use super::numbers::{DecimalMark, is_number_type, is_uncalculated, parse as parse_number};
pub use super::read::book as read_book;
pub use super::typing::is_code_number;
pub use crate::record::declared::{Declared, declares_dates, declares_numbers, type_of};

/// The sheets of one file, and the tables on them.
pub struct TableFile {
    /// The sheets as they are stored: not transposed, and with no text read as a number.
    pub sheets: Vec<Sheet>,
    /// The tables, in the order of their records.
    pub tables: Vec<LocatedTable>,
}

/// A table, with what is needed to find its cells on its sheet.
pub struct LocatedTable {
    /// The index of the table's sheet.
    pub sheet: usize,
    pub table: Table,
    /// The table's name in a handle such as `Cards[1004]`.
    pub name: String,
    /// The columns that the table's own header suggests as its key.
    pub key: Vec<usize>,
    /// Whether each record is a column of the sheet.
    pub is_transposed: bool,
    /// For each column, whether most of its cells are stored as text.
    pub stored_as_text: Vec<bool>,
}

impl TableFile {
    /// Finds the tables on the sheets, in the same way as indexing does.
    pub(in crate::extract) fn of(
        sheets: Vec<Sheet>,
        rules: &[&TableRule],
        builder: &mut Builder,
    ) -> TableFile {
        let mut tables = Vec::new();
        for (index, sheet) in sheets.iter().enumerate() {
            let rule = rule_for(&sheet.name, rules, builder);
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
                typing::parse_cells(&mut table, sheet.dialect, &rule, builder);
                let is_transposed = table
                    .columns
                    .first()
                    .is_some_and(|column| column.letter.starts_with(char::is_numeric));
                let (name, _, key) = records::identify(&table, builder.path(), &rule);
                tables.push(LocatedTable {
                    name,
                    key: key.columns,
                    sheet: index,
                    table: *table,
                    is_transposed,
                    stored_as_text,
                });
            }
        }
        TableFile { sheets, tables }
    }

    /// Returns the syntax of a delimited file, or `None` for a workbook.
    pub fn dialect(&self) -> Option<Dialect> {
        self.sheets.first()?.dialect
    }
}

impl LocatedTable {
    /// Returns the sheet row of one of the table's rows, or on a transposed sheet its column.
    pub fn line_of(&self, row: usize) -> u32 {
        index_of(&self.table.rows[row].number).unwrap_or_default()
    }

    /// Returns the table's row that lies in a line of the sheet.
    pub fn row_in(&self, line: u32) -> Option<usize> {
        self.table.rows.binary_search_by_key(&Some(line), |row| index_of(&row.number)).ok()
    }

    /// Returns the sheet rows from the table's header to its last row.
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

    /// Returns the sheet column of one of the table's columns, or on a transposed sheet its row.
    pub fn place_of(&self, column: usize) -> u32 {
        index_of(&self.table.columns[column].letter).unwrap_or_default()
    }

    /// Returns the sheet row and column of a cell, given a result of `line_of` and a table column.
    pub fn position(&self, line: u32, column: usize) -> (u32, u32) {
        self.orient(line, self.place_of(column))
    }

    /// Swaps a row and a column if the sheet is transposed.
    pub fn orient<T>(&self, row: T, column: T) -> (T, T) {
        if self.is_transposed { (column, row) } else { (row, column) }
    }
}
