//! A table as it was understood, whatever it was read from.

use crate::record::Value;

#[derive(Default)]
pub struct Table {
    pub name: String,
    /// The heading above it.
    pub title: Option<String>,
    pub at: Option<String>,
    pub line: Option<u32>,
    /// How its header was read, in words.
    pub layout: String,
    /// The last of the sheet's rows that its header takes, counted from 0.
    pub header_end: u32,
    /// Cells around it that belong to no column or row.
    pub remarks: Vec<String>,
    pub columns: Vec<Column>,
    pub rows: Vec<TableRow>,
    /// The rows' keys are given from outside, and are in the first column.
    pub is_keyed: bool,
    /// It is a list in a data file, where a field called `id` need not be meant as a key.
    pub is_from_data: bool,
}

#[derive(Default)]
pub struct Column {
    pub name: String,
    /// Nothing in the header names it.
    pub is_unnamed: bool,
    /// It is one cell of a value that takes several.
    pub is_part: bool,
    pub type_: String,
    pub description: String,
    /// What else the header says about it.
    pub flags: Vec<String>,
    pub note: String,
    pub at: Option<String>,
    /// Its letter, from which a cell's address is made.
    pub letter: String,
}

#[derive(Default)]
pub struct TableRow {
    /// By index into the columns.
    pub cells: Vec<(u32, Value)>,
    /// Its number on the sheet, or its letter on a transposed one.
    pub number: String,
    pub at: Option<String>,
    pub line: Option<u32>,
    /// What stands in the marker column.
    pub tag: Option<String>,
    /// Also true of a heading between rows, and of a line of totals.
    pub is_commented_out: bool,
    pub is_total: bool,
    /// Cell notes, by index into the columns.
    pub notes: Vec<(u32, String)>,
}

impl TableRow {
    pub fn get(&self, column: usize) -> Option<&Value> {
        self.cells.iter().find(|(own, _)| *own as usize == column).map(|(_, value)| value)
    }
}

impl Table {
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
