//! Turns changes to the rows of one file into changes to its cells, in the layout that was
//! detected.

mod columns;
mod finish;
mod results;
mod verify;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::cell::{Cell, ColumnProfile};
use super::{needs_force, refused};
use crate::extract::Extractors;
use crate::extract::sheets::{Column, Declared, LocatedTable, Sheet, TableFile, type_of};
use crate::record::{Value, path};
use crate::util::error::{Error, Result};

/// What happens to one cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CellChange {
    /// The file.
    pub path: String,
    /// The cell's address, such as `Cards!B7`. For a deleted row, this is its former address.
    pub at: String,
    /// The row, as `Cards[1004]`.
    pub row: String,
    /// The column's name.
    pub column: String,
    /// `edited`, `added` or `removed` when the whole row is, or `recalculated` for the result of a
    /// formula. A recalculated cell that is in no table has no `row` and no `column`.
    pub change: &'static str,
    /// The text before the edit, which is empty for an empty cell.
    pub old: String,
    /// The text after the edit, which is empty for an empty cell.
    pub new: String,
}

/// The table or row that an edit targets, as the index knows it.
pub struct EditTarget {
    /// The table's position among the tables of its file, counted from 0.
    pub table: usize,
    pub table_name: String,
    /// The names of the columns that identify a row.
    pub key: Vec<String>,
    /// The row's name in messages, such as `Cards[1004]`.
    pub label: String,
    /// The row's address.
    pub at: Option<String>,
    /// The address of the next row that is not commented out.
    pub next_at: Option<String>,
}

/// Gathers edits to one file. Every edit refers to the file as it was when it was opened.
pub struct FileEditor<'a> {
    path: String,
    bytes: Vec<u8>,
    book: TableFile,
    extractors: &'a Extractors,
    force: bool,
    tables: BTreeMap<usize, TableEdits>,
    profiles: FxHashMap<(usize, usize), ColumnProfile>,
    /// For each table, what [`attached_columns`] gives.
    attached: Vec<OnceCell<Option<RangeInclusive<u32>>>>,
    /// The first row of each table that has each address.
    rows_by_address: FxHashMap<(usize, Option<String>), usize>,
}

/// The edits to one table. Rows and columns are indexes into the table's own rows and columns.
#[derive(Default)]
struct TableEdits {
    name: String,
    key: Vec<usize>,
    set: BTreeMap<(usize, usize), (Cell, String)>,
    added: Vec<BTreeMap<usize, Cell>>,
    removed: BTreeMap<usize, String>,
}

impl<'a> FileEditor<'a> {
    /// Reads the tables in `bytes`. With `force`, edits that are only likely mistakes are allowed.
    pub fn open(
        file: &str,
        bytes: Vec<u8>,
        extractors: &'a Extractors,
        force: bool,
    ) -> Result<FileEditor<'a>> {
        let book = extractors
            .book(file, &bytes)
            .map_err(|cause| refused(format!("{file} cannot be edited: {cause}")))?;
        let rows_by_address = book.tables.iter().enumerate().flat_map(|(table, located)| {
            let rows = located.table.rows.iter().enumerate().rev();
            rows.map(move |(index, row)| ((table, row.at.clone()), index))
        });
        Ok(FileEditor {
            rows_by_address: rows_by_address.collect(),
            attached: vec![OnceCell::new(); book.tables.len()],
            path: file.into(),
            bytes,
            book,
            extractors,
            force,
            tables: BTreeMap::new(),
            profiles: FxHashMap::default(),
        })
    }

    /// Sets cells of a row, and returns the name of each value's column.
    pub fn set(&mut self, spot: &EditTarget, values: &[(String, String)]) -> Result<Vec<String>> {
        let (rows, mut names) = (self.rows_of(spot)?, Vec::new());
        for (name, text) in values {
            let table = &self.book.tables[spot.table].table;
            let (row, column) = columns::cell_named(table, &rows, name, &spot.table_name)?;
            names.push(table.columns[column].name.clone());
            let cell = self.cell(spot, column, text)?;
            if self.edits(spot).set.insert((row, column), (cell, spot.label.clone())).is_some() {
                return Err(refused(format!("{}.{name} is set twice", spot.label)));
            }
        }
        Ok(names)
    }

    /// Returns the name of the column that a typed name or description means.
    pub fn column_name(&self, table: &EditTarget, typed: &str) -> Result<String> {
        Ok(self.column(table, typed)?.1.name.clone())
    }

    /// Whether a fraction would be out of place in a column: its type is an integer, or it has no
    /// type and no fraction so far.
    pub fn holds_integers(&self, table: &EditTarget, typed: &str) -> Result<bool> {
        let (index, column) = self.column(table, typed)?;
        let rows = self.located(table)?.table.live_rows();
        let numbers =
            rows.filter_map(|row| row.get(index)).filter(|value| value.as_number().is_some());
        let is_whole = |value: &Value| matches!(value.typed(), Value::Int(_));
        Ok(match type_of(&column.type_) {
            Some(declared) => matches!(declared, Declared::Integer { .. }),
            None => {
                !self.force && numbers.clone().next().is_some() && numbers.clone().all(is_whole)
            }
        })
    }

    fn column(&self, spot: &EditTarget, typed: &str) -> Result<(usize, &Column)> {
        let table = &self.located(spot)?.table;
        let (_, index) = columns::cell_named(table, &[usize::MAX], typed, &spot.table_name)?;
        Ok((index, &table.columns[index]))
    }

    /// Appends a row to a table, and returns the name of each value's column.
    pub fn add(&mut self, spot: &EditTarget, values: &[(String, String)]) -> Result<Vec<String>> {
        let (mut cells, mut names) = (BTreeMap::new(), Vec::new());
        for (name, text) in values {
            let table = &self.located(spot)?.table;
            let (_, column) = columns::cell_named(table, &[usize::MAX], name, &spot.table_name)?;
            names.push(table.columns[column].name.clone());
            if cells.insert(column, self.cell(spot, column, text)?).is_some() {
                return Err(refused(format!("{}.{name} is given twice", spot.table_name)));
            }
        }
        let edits = self.edits(spot);
        let is_filled = |column: &usize| cells.get(column).is_some_and(|cell| !cell.is_blank());
        if !(cells.keys().any(is_filled) && edits.key.iter().all(is_filled)) {
            let key = format!("its key, `{}`", spot.key.join("` and `"));
            let needed = if spot.key.is_empty() { "a value" } else { &key };
            return Err(refused(format!("a new row of {} needs {needed}", spot.table_name)));
        }
        edits.added.push(cells);
        Ok(names)
    }

    /// Deletes a row, together with the rows that continue it.
    pub fn delete(&mut self, spot: &EditTarget) -> Result<()> {
        let (rows, located) = (self.rows_of(spot)?, self.located(spot)?);
        let numbers: BTreeSet<u32> = rows.iter().map(|row| located.line_of(*row)).collect();
        let is_beside = |(index, other): (usize, &LocatedTable)| {
            index != spot.table
                && other.sheet == located.sheet
                && numbers.iter().any(|number| other.lines().contains(number))
        };
        let obstacle = match () {
            () if located.is_transposed => {
                "it is a column of a transposed sheet, and columns are not moved"
            }
            () if self.book.tables.iter().enumerate().any(is_beside) => {
                "another table stands beside it, in the same row"
            }
            () if !self.force
                && let Some(cell) = self.detached_cell(spot.table, &numbers) =>
            {
                return Err(needs_force(format!(
                    "{cell} stands apart from the table, and would go with {}",
                    spot.label
                )));
            }
            () => {
                self.edits(spot)
                    .removed
                    .extend(rows.into_iter().map(|row| (row, spot.label.clone())));
                return Ok(());
            }
        };
        Err(refused(format!("{} cannot be deleted: {obstacle}", spot.label))
            .hint("delete it in a spreadsheet program"))
    }

    /// Returns the filled cells of each sheet row that a record takes, by column name.
    pub fn cells_by_row(&self, spot: &EditTarget) -> Result<Vec<FxHashMap<String, String>>> {
        let table = &self.located(spot)?.table;
        let named = |(column, value): &(u32, Value)| {
            (table.columns[*column as usize].name.clone(), value.to_string())
        };
        Ok(self
            .rows_of(spot)?
            .into_iter()
            .map(|row| table.rows[row].cells.iter().map(named).collect())
            .collect())
    }

    /// Returns the address of a cell in `rows` that an empty column separates from the table.
    fn detached_cell(&self, table: usize, rows: &BTreeSet<u32>) -> Option<String> {
        let located = &self.book.tables[table];
        let sheet = &self.book.sheets[located.sheet];
        let attached = self.attached[table].get_or_init(|| attached_columns(located, sheet));
        rows.iter().find_map(|row| {
            let place = sheet.rows.binary_search_by_key(row, |own| own.index).ok()?;
            let is_apart =
                |column: &u32| attached.as_ref().is_some_and(|own| !own.contains(column));
            Some(sheet.address(*row, sheet.rows[place].columns().find(is_apart)?))
        })
    }

    fn located(&self, spot: &EditTarget) -> Result<&LocatedTable> {
        self.book.tables.get(spot.table).ok_or_else(|| self.index_mismatch())
    }

    fn edits(&mut self, spot: &EditTarget) -> &mut TableEdits {
        let columns = &self.book.tables[spot.table].table.columns;
        let place = |name: &String| columns.iter().position(|column| column.name == *name);
        let key = spot.key.iter().filter_map(place).collect();
        self.tables.entry(spot.table).or_insert_with(|| TableEdits {
            name: spot.table_name.clone(),
            key,
            ..TableEdits::default()
        })
    }

    /// Returns the target row and the rows that continue it.
    fn rows_of(&self, spot: &EditTarget) -> Result<Vec<usize>> {
        let rows = &self.located(spot)?.table.rows;
        let first = *self
            .rows_by_address
            .get(&(spot.table, spot.at.clone()))
            .ok_or_else(|| self.index_mismatch())?;
        let own = (first..rows.len()).take_while(|index| rows[*index].at != spot.next_at);
        Ok(own.filter(|index| !rows[*index].is_commented_out).collect())
    }

    fn cell(&mut self, spot: &EditTarget, column: usize, text: &str) -> Result<Cell> {
        let located = &self.book.tables[spot.table];
        let label = || format!("{}.{}", spot.table_name, located.table.columns[column].name);
        let profile = self
            .profiles
            .entry((spot.table, column))
            .or_insert_with(|| ColumnProfile::of(located, column, label()));
        profile.cell(text, self.force)
    }

    fn index_mismatch(&self) -> Error {
        refused(format!("{} is not as it was indexed", path::file_name(&self.path)))
            .hint("try again")
    }
}

/// The sheet columns of a table, with the filled ones that touch it.
fn attached_columns(located: &LocatedTable, sheet: &Sheet) -> Option<RangeInclusive<u32>> {
    let columns = located.table.columns.iter().enumerate();
    let named =
        columns.filter(|(_, column)| !column.is_unnamed).map(|(index, _)| located.place_of(index));
    let (mut left, mut right, lines) = (named.clone().min()?, named.max()?, located.lines());
    let rows = sheet.rows.iter().filter(|row| lines.contains(&row.index));
    let filled: FxHashSet<u32> = rows.flat_map(|row| row.columns()).collect();
    while filled.contains(&(right + 1)) {
        right += 1;
    }
    while left > 0 && filled.contains(&(left - 1)) {
        left -= 1;
    }
    Some(left..=right)
}
