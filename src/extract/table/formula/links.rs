//! Gives columns and rows their formulas, and links them to the columns and rows that those read.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::area::{Area, Position};
use super::book::Formula;
use super::references::{copied, references, rewrite};
use crate::extract::builder::Builder;
use crate::extract::table::grid::{index_of, position};
use crate::extract::table::model::Table;
use crate::record::{Address, FORMULA, Kind, LinkKind, Ordinal};
use crate::util::text::one_line;

const MAX_SHOWN: usize = 500;

/// Where the records of one table lie on their sheet. A line is a row of the sheet, or on a
/// transposed sheet a column, and a place is the other of the two.
pub struct Linked {
    sheet: String,
    is_transposed: bool,
    last_line: u32,
    /// Each column's name, by its place.
    names: BTreeMap<u32, String>,
    columns: BTreeMap<u32, Ordinal>,
    /// Each row, by its first line.
    rows: BTreeMap<u32, Ordinal>,
}

impl Linked {
    /// Notes where a table lies, and lets `add` make its records. Returns what `add` does too.
    pub fn of(
        table: Table,
        sheet: &str,
        builder: &mut Builder,
        add: impl FnOnce(Table, &mut Builder) -> Ordinal,
    ) -> (Linked, Ordinal) {
        let places = table
            .columns
            .iter()
            .filter_map(|column| Some((index_of(&column.letter)?, column.name.clone())));
        let mut linked = Linked {
            sheet: sheet.to_lowercase(),
            is_transposed: table
                .columns
                .first()
                .is_some_and(|column| column.letter.starts_with(char::is_numeric)),
            last_line: table.rows.last().and_then(|row| index_of(&row.number)).unwrap_or_default(),
            names: places.collect(),
            columns: BTreeMap::new(),
            rows: BTreeMap::new(),
        };
        let (ordinal, mut by_name) = (add(table, builder), FxHashMap::default());
        for inner in ordinal + 1..builder.next_ordinal() {
            let record = builder.record(inner);
            let cell = record.at.as_deref().and_then(|at| position(at.rsplit('!').next()?));
            if record.kind == Kind::Column {
                by_name.insert(record.name.clone(), inner);
            } else if let Some((row, column)) = cell {
                linked.rows.insert(linked.orient(row, column).0, inner);
            }
        }
        linked.columns = linked
            .names
            .iter()
            .filter_map(|(place, name)| Some((*place, *by_name.get(name)?)))
            .collect();
        (linked, ordinal)
    }

    fn orient<T>(&self, row: T, column: T) -> (T, T) {
        if self.is_transposed { (column, row) } else { (row, column) }
    }

    fn row_at(&self, line: u32) -> Option<Ordinal> {
        self.rows.range(..=line).next_back().filter(|_| line <= self.last_line).map(|(_, row)| *row)
    }

    /// The columns that an area reads, and its row if it reads only one.
    fn read_by(&self, area: Area) -> (Vec<Ordinal>, Option<Ordinal>) {
        let ((first, last), (left, right)) = self.orient(area.rows(), area.columns());
        let has_rows = first <= self.last_line && self.rows.range(..=last).next().is_some();
        let columns: Vec<Ordinal> = self
            .columns
            .range(left..=right)
            .map(|(_, column)| *column)
            .filter(|_| has_rows)
            .collect();
        let row = self.row_at(first).filter(|_| first == last && !columns.is_empty());
        (columns, row)
    }

    /// A formula in `line` with the names of columns in place of the cells of that line.
    fn with_names(&self, formula: &str, line: u32) -> String {
        let named = |sheet: Option<&str>, area: Area| {
            let (lines, (place, _)) = self.orient(area.rows(), area.columns());
            let name = self
                .names
                .get(&place)
                .filter(|_| sheet.is_none() && area.is_one_cell() && lines.0 == line);
            Ok::<_, std::convert::Infallible>(name.cloned().unwrap_or_else(|| area.to_string()))
        };
        let Ok(text) = rewrite(formula, named);
        text
    }
}

/// Adds the formulas of one sheet to the records of its tables. `tables` are those of all sheets.
pub fn add_links(
    sheet: &str,
    formulas: &[(Position, Formula)],
    tables: &[Linked],
    builder: &mut Builder,
) {
    let sheet = sheet.to_lowercase();
    for table in tables.iter().filter(|table| table.sheet == sheet) {
        let mut by_column: BTreeMap<u32, Vec<Cell<'_>>> = BTreeMap::new();
        for (at, formula) in formulas {
            let (line, place) = table.orient(at.0, at.1);
            if let Some(row) = table.row_at(line).filter(|_| table.columns.contains_key(&place)) {
                by_column.entry(place).or_default().push(Cell { at: *at, line, row, formula });
            }
        }
        for (place, cells) in by_column {
            add_column(table, place, &cells, tables, builder);
        }
    }
}

struct Cell<'a> {
    at: Position,
    line: u32,
    row: Ordinal,
    formula: &'a Formula,
}

/// A formula that most rows have is the column's. Any other is its own row's.
fn add_column(
    table: &Linked,
    place: u32,
    cells: &[Cell<'_>],
    tables: &[Linked],
    builder: &mut Builder,
) {
    let (column, Some(last)) = (table.columns[&place], cells.last()) else { return };
    let forms: Vec<Option<String>> =
        cells.iter().map(|cell| copied(&cell.formula.text, cell.at, last.at)).collect();
    let runs = forms.iter().flatten().sorted().dedup_with_count();
    let usual = runs.max().filter(|(count, _)| count * 2 > table.rows.len()).map(|(_, form)| form);
    let shown = |formula: &str| one_line(&format!("={formula}"), MAX_SHOWN);
    for (cell, form) in cells.iter().zip(&forms) {
        let is_usual = usual.is_some() && form.as_ref() == usual;
        if !is_usual {
            builder
                .record(cell.row)
                .fields
                .push(format!("{} {FORMULA}", table.names[&place]), shown(&cell.formula.text));
        } else if !builder.record(column).fields.has("formula") {
            let fields = &mut builder.record(column).fields;
            fields.push("formula", shown(&cell.formula.text));
            fields
                .push("formula_in_names", shown(&table.with_names(&cell.formula.text, cell.line)));
        }
        for reference in references(&cell.formula.plain) {
            let sheet = reference.sheet.map_or(table.sheet.clone(), |name| name.to_lowercase());
            for (columns, row) in tables
                .iter()
                .filter(|other| other.sheet == sheet)
                .map(|other| other.read_by(reference.area))
            {
                // A cell that every row reads is the column's link, and not a link of each row.
                let (first, _) = table.orient(reference.area.rows(), reference.area.columns()).0;
                let is_fixed = || {
                    let next = table.orient(cell.line + 1, place);
                    reference.area.copied(cell.at, next).is_some_and(|moved| {
                        table.orient(moved.rows(), moved.columns()).0.0 == first
                    })
                };
                let reader = if is_usual && is_fixed() { column } else { cell.row };
                let to_row = row.filter(|row| *row != cell.row).map(|row| (reader, row));
                let to_columns = columns
                    .into_iter()
                    .filter(|other| *other != column)
                    .map(|other| (column, other));
                for (from, to) in to_columns.chain(to_row) {
                    builder.link(from, LinkKind::Uses, Address::own(to), FORMULA, None);
                }
            }
        }
    }
}
