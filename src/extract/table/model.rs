//! A parsed table, independent of the file format that it came from.

use itertools::Itertools;

use super::doubt::Doubt;
use crate::record::Value;

/// A table's header and rows.
#[derive(Default)]
pub struct Table {
    pub name: String,
    /// The heading above the table.
    pub title: Option<String>,
    /// The address of the header's first cell.
    pub at: Option<String>,
    /// The header's line, in a text file.
    pub line: Option<u32>,
    /// How the header was read, in words.
    pub layout: String,
    /// The last sheet row that the header takes, counted from 0.
    pub header_end: u32,
    /// The text of nearby cells that belong to no column or row.
    pub remarks: Vec<String>,
    pub columns: Vec<Column>,
    pub rows: Vec<TableRow>,
    /// The first column holds keys that were given from outside the rows, such as those of a map.
    pub is_keyed: bool,
    pub source: Source,
    /// Why the header may have been misread.
    pub doubt: Option<Doubt>,
}

/// What kind of file a table is in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Source {
    /// A workbook or delimited text.
    #[default]
    Sheet,
    /// A data file, where a field called `id` need not be meant as a key.
    Data,
    /// A document, whose tables the game does not load.
    Document,
}

/// What the header says about one column.
#[derive(Default)]
pub struct Column {
    pub name: String,
    /// Under a nested header, the name in the lowest row: `hp` for `stats.hp`.
    pub own_name: Option<String>,
    /// Nothing in the header names the column.
    pub is_unnamed: bool,
    /// The column is one part of a value that takes several cells.
    pub is_part: bool,
    /// The declared type as it is written, or an empty string.
    pub type_: String,
    pub description: String,
    /// The column's other header cells.
    pub flags: Vec<String>,
    /// The notes on the column's header cells.
    pub note: String,
    /// The address of the cell with the column's name.
    pub at: Option<String>,
    /// The column's letter, from which a cell's address is made.
    pub letter: String,
}

/// One row below the header.
#[derive(Default)]
pub struct TableRow {
    /// Each non-empty cell, with the index of its column in the table.
    pub cells: Vec<(u32, Value)>,
    /// The row's number on the sheet, or its letter on a transposed sheet.
    pub number: String,
    /// The address of the row's first cell.
    pub at: Option<String>,
    /// The row's line, in a text file.
    pub line: Option<u32>,
    /// The row's cell in the marker column, or the condition that it stands under.
    pub tag: Option<String>,
    /// The row is not data: it is commented out, a heading between rows, or a row of totals.
    pub is_commented_out: bool,
    pub is_total: bool,
    /// Cell notes, by index into the columns.
    pub notes: Vec<(u32, String)>,
}

impl TableRow {
    /// Returns the value in a column of the table.
    pub fn get(&self, column: usize) -> Option<&Value> {
        self.cells.iter().find(|(own, _)| *own as usize == column).map(|(_, value)| value)
    }
}

impl Column {
    /// The name without those of the levels above it.
    pub fn short_name(&self) -> &str {
        self.own_name.as_deref().unwrap_or(&self.name)
    }
}

impl Table {
    /// Finds a column by its name in any letter case, or by a short name that no other column has.
    pub fn column_called(&self, name: &str) -> Option<usize> {
        let (name, columns) = (name.to_lowercase(), || self.columns.iter());
        let by_short_name = || columns().positions(|own| own.short_name().to_lowercase() == name);
        columns()
            .position(|own| own.name.to_lowercase() == name)
            .or_else(|| by_short_name().exactly_one().ok())
    }

    /// Returns the rows that are not commented out.
    pub fn live_rows(&self) -> impl Iterator<Item = &TableRow> + Clone {
        self.rows.iter().filter(|row| !row.is_commented_out)
    }
}

/// A cell's name, such as `B7`, from a column's letter and a row's number. On a transposed sheet
/// the two swap.
pub fn cell_name(column: &Column, row: &TableRow) -> String {
    if column.letter.is_empty() {
        format!("line {}", row.line.unwrap_or_default())
    } else if row.number.starts_with(char::is_alphabetic) {
        [row.number.as_str(), &column.letter].concat()
    } else {
        [column.letter.as_str(), &row.number].concat()
    }
}
