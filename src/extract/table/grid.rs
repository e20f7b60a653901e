//! A sheet as its non-empty cells, so that two cells far apart cost no more than two side by side.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::record::Value;

#[derive(Clone, Default)]
pub struct Sheet {
    pub name: String,
    /// In order, none of them empty.
    pub rows: Vec<Row>,
    pub merges: Vec<Merge>,
    /// By row and column.
    pub notes: Vec<((u32, u32), String)>,
    /// `None` for a workbook, whose cells have types of their own.
    pub dialect: Option<Dialect>,
    /// Rows and columns have changed places.
    pub is_transposed: bool,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub has_quoting: bool,
    /// Of a first line that states the separator.
    pub skipped_bytes: usize,
}

#[derive(Clone)]
pub struct Row {
    /// Counted from 0, as columns are.
    pub index: u32,
    /// Its first line, in a text file.
    pub line: Option<u32>,
    /// In order of column.
    pub cells: Vec<(u32, Value)>,
}

#[derive(Clone)]
pub struct Merge {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Sheet {
    /// Adds a cell. They usually come in order, and [`Sheet::sort`] mends it where they do not.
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

    pub fn sort(&mut self) {
        self.rows.sort_by_key(|row| row.index);
        self.rows.dedup_by(|later, earlier| {
            let is_same = later.index == earlier.index;
            earlier.cells.extend(later.cells.drain(..if is_same { later.cells.len() } else { 0 }));
            is_same
        });
        self.rows.iter_mut().for_each(|row| row.cells.sort_by_key(|(column, _)| *column));
    }

    /// Each with its row and column, in order.
    pub fn cells(&self) -> impl Iterator<Item = ((u32, u32), &Value)> {
        self.rows
            .iter()
            .flat_map(|row| row.cells.iter().map(|(column, value)| ((row.index, *column), value)))
    }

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

    pub fn cell_name(&self, row: u32, column: u32) -> String {
        let (row, column) = if self.is_transposed { (column, row) } else { (row, column) };
        format!("{}{}", letters(column), row + 1)
    }

    /// What people call one of the rows here: a number, or in a transposed sheet a letter.
    pub fn row_name(&self, row: u32) -> String {
        if self.is_transposed { letters(row) } else { (row + 1).to_string() }
    }

    pub fn column_name(&self, column: u32) -> String {
        if self.is_transposed { (column + 1).to_string() } else { letters(column) }
    }
}

impl Row {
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

    pub fn text(&self, column: u32) -> Option<Cow<'_, str>> {
        self.get(column).map(text_of)
    }

    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.cells.iter().map(|(_, value)| text_of(value))
    }
}

pub fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_text().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

pub fn letters(column: u32) -> String {
    let digits = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    digits
        .map(|rest| char::from(b'A' + (rest % 26) as u8))
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .collect()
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

/// Of a row's number or a column's letters, counted from 0.
pub fn index_of(name: &str) -> Option<u32> {
    let from_letters = || {
        let is_letters = name.len() <= 6 && name.bytes().all(|letter| letter.is_ascii_uppercase());
        is_letters.then(|| {
            name.bytes().fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1)
        })
    };
    name.parse::<u32>().ok().or_else(from_letters)?.checked_sub(1)
}
