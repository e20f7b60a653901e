//! Holds a sheet as its non-empty cells, so that two cells far apart cost no more than two side by
//! side.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use crate::record::Value;

/// The note on a cell whose whole text is struck out.
pub const STRUCK_OUT: &str = "struck out";

/// The cells of one worksheet or delimited file.
#[derive(Clone, Default)]
pub struct Sheet {
    pub name: String,
    /// The rows that have cells, in order.
    pub rows: Vec<Row>,
    /// The ranges of merged cells.
    pub merges: Vec<Merge>,
    /// The notes on cells, each with its row and column.
    pub notes: Vec<((u32, u32), String)>,
    /// The text of the shapes and diagrams that lie on the sheet.
    pub text_boxes: Vec<String>,
    /// How a text file is written. This is `None` for a workbook, whose cells have types of their
    /// own.
    pub dialect: Option<Dialect>,
    /// Rows and columns have changed places.
    pub is_transposed: bool,
}

/// The syntax of a delimited file.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The character between cells.
    pub separator: u8,
    /// Whether double quotes enclose cells, or are ordinary text.
    pub has_quoting: bool,
    /// The length of a first line that states the separator, or 0.
    pub skipped_bytes: usize,
}

/// The non-empty cells of one row.
#[derive(Clone)]
pub struct Row {
    /// The row's index, counted from 0 as columns are.
    pub index: u32,
    /// The row's first line, in a text file.
    pub line: Option<u32>,
    /// Each cell's column and value, in order of column.
    pub cells: Vec<(u32, Value)>,
}

/// A rectangle of merged cells.
#[derive(Clone)]
pub struct Merge {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Hash for Sheet {
    /// Hashes what is written on the sheet, and not how the file is saved.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.notes, &self.text_boxes).hash(state);
        self.rows.iter().for_each(|row| (row.index, &row.cells).hash(state));
    }
}

impl Sheet {
    /// Adds a cell. Call [`Sheet::sort`] afterwards if the cells may have come out of order.
    pub fn push(&mut self, row: u32, column: u32, value: Value) {
        match self.rows.last_mut() {
            Some(last) if last.index == row => last.cells.push((column, value)),
            last => {
                let width = last.map_or(0, |last| last.cells.len());
                let mut cells = Vec::with_capacity(width);
                cells.push((column, value));
                self.rows.push(Row { index: row, line: None, cells });
            }
        }
    }

    /// Whether nothing is written on the sheet.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.notes.is_empty() && self.text_boxes.is_empty()
    }

    /// Notes that text in a cell is struck out. `marked` is the cell's text with `~~` around each
    /// struck part. The rest is the cell's value. A cell with no rest keeps its value, because an
    /// exporter still reads it. The sheet must be sorted.
    pub fn strike(&mut self, (row, column): (u32, u32), marked: &str) {
        let rest: String = marked.split("~~").step_by(2).collect();
        let Ok(at) = self.rows.binary_search_by_key(&row, |row| row.index) else { return };
        let Some((_, value)) = self.rows[at].cells.iter_mut().find(|(own, _)| *own == column)
        else {
            return;
        };
        let note = if rest.trim().is_empty() {
            STRUCK_OUT.to_owned()
        } else {
            *value = rest.trim().into();
            format!("partly {STRUCK_OUT}: {}", marked.trim())
        };
        self.notes.push(((row, column), note));
    }

    /// Applies [`Sheet::strike`] to the cells whose own text has the marks.
    pub fn separate_struck_text(&mut self) {
        let mut struck = Vec::new();
        for row in &mut self.rows {
            for (column, value) in &mut row.cells {
                if let Some(text) = value.as_text().filter(|text| text.matches("~~").count() > 1) {
                    struck.push(((row.index, *column), text.to_owned()));
                    *value = text.replace("~~", "").into();
                }
            }
        }
        struck.into_iter().for_each(|(position, marked)| self.strike(position, &marked));
    }

    /// Puts rows and cells in order, and joins rows with the same index.
    pub fn sort(&mut self) {
        self.rows.sort_by_key(|row| row.index);
        self.rows.dedup_by(|later, earlier| {
            let is_same = later.index == earlier.index;
            if is_same {
                earlier.cells.append(&mut later.cells);
            }
            is_same
        });
        self.rows.iter_mut().for_each(|row| row.cells.sort_by_key(|(column, _)| *column));
    }

    /// Returns each cell with its row and column, in order.
    pub fn cells(&self) -> impl Iterator<Item = ((u32, u32), &Value)> {
        self.rows
            .iter()
            .flat_map(|row| row.cells.iter().map(|(column, value)| ((row.index, *column), value)))
    }

    /// Swaps rows and columns. Addresses still name the cells as the file has them.
    pub fn transposed(self) -> Sheet {
        let mut cells: Vec<(u32, u32, Value)> = self
            .rows
            .into_iter()
            .flat_map(|row| {
                row.cells.into_iter().map(move |(column, value)| (column, row.index, value))
            })
            .collect();
        cells.sort_by_key(|(row, column, _)| (*row, *column));
        let mut sheet = Sheet {
            rows: Vec::new(),
            merges: self
                .merges
                .into_iter()
                .map(|merge| Merge { rows: merge.columns, columns: merge.rows })
                .collect(),
            notes: self
                .notes
                .into_iter()
                .map(|((row, column), note)| ((column, row), note))
                .collect(),
            is_transposed: !self.is_transposed,
            ..self
        };
        cells.into_iter().for_each(|(row, column, value)| sheet.push(row, column, value));
        sheet
    }

    /// A cell's address as the file has it: `Cards!B7`, or `B7` in a text file.
    pub fn address(&self, row: u32, column: u32) -> String {
        let cell = self.cell_name(row, column);
        if self.dialect.is_some() { cell } else { format!("{}!{cell}", self.name) }
    }

    /// Returns a cell's name in the file, such as `B7`.
    pub fn cell_name(&self, row: u32, column: u32) -> String {
        let (row, column) = if self.is_transposed { (column, row) } else { (row, column) };
        format!("{}{}", letters(column), row + 1)
    }

    /// Returns a row's name in the file: a number, or on a transposed sheet a letter.
    pub fn row_name(&self, row: u32) -> String {
        if self.is_transposed { letters(row) } else { (row + 1).to_string() }
    }

    /// Returns a column's name in the file: a letter, or on a transposed sheet a number.
    pub fn column_name(&self, column: u32) -> String {
        if self.is_transposed { (column + 1).to_string() } else { letters(column) }
    }
}

impl Row {
    /// Returns the value in a column.
    pub fn get(&self, column: u32) -> Option<&Value> {
        self.cells
            .binary_search_by_key(&column, |(own, _)| *own)
            .ok()
            .map(|place| &self.cells[place].1)
    }

    /// Returns the columns that have a cell in this row, in order.
    pub fn columns(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|(column, _)| *column)
    }

    /// Whether the row's first cell passes `test`.
    pub fn starts_with(&self, test: impl Fn(&str) -> bool) -> bool {
        self.texts().next().is_some_and(|text| test(&text))
    }

    /// Returns the value in a column as text.
    pub fn text(&self, column: u32) -> Option<Cow<'_, str>> {
        self.get(column).map(text_of)
    }

    /// Returns all values as text, in order.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.cells.iter().map(|(_, value)| text_of(value))
    }
}

/// Returns a value as text, borrowing it where possible.
pub fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_text().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// Returns a column's letters: `A` for 0, and `AA` for 26.
pub fn letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// The row and column of an address such as `B7`.
pub fn position(address: &str) -> Option<(u32, u32)> {
    let (letters, digits) = address.split_at(
        address
            .find(|c: char| !c.is_ascii_uppercase())
            .filter(|length| (1..=3).contains(length))?,
    );
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, index_of(letters)?))
}

/// Converts a row's number or a column's letters to an index that is counted from 0.
pub fn index_of(name: &str) -> Option<u32> {
    let from_letters = || {
        let is_letters = name.len() <= 6 && name.bytes().all(|letter| letter.is_ascii_uppercase());
        is_letters.then(|| {
            name.bytes().fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1)
        })
    };
    name.parse::<u32>().ok().or_else(from_letters)?.checked_sub(1)
}
