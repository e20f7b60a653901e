//! Finds the cell of a row that a typed column name refers to.

use itertools::Itertools;

use crate::edit::refused;
use crate::extract::sheets::{Column, Table};
use crate::util::error::{Error, Result};
use crate::util::text::{nearest, some_of};

/// Finds a cell by its column's name, or else by the column's description. Where a record has
/// several cells of one name, `name[2]` is the second.
///
/// `rows` are the table rows of one record. The result is a row and a column of the table.
pub fn cell_named(
    table: &Table,
    rows: &[usize],
    typed: &str,
    table_name: &str,
) -> Result<(usize, usize)> {
    let numbered = typed.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let numbered =
        numbered.and_then(|(name, number)| Some((name, Some(number.parse::<usize>().ok()?))));
    let (name, number) =
        numbered.filter(|_| columns_named(table, typed).is_empty()).unwrap_or((typed, None));
    let columns = columns_named(table, name);
    if columns.is_empty() {
        return Err(no_such_column(table, name, table_name));
    }
    let names: Vec<&str> =
        columns.iter().map(|column| table.columns[*column].name.as_str()).dedup().collect();
    if names.len() > 1 && columns.iter().all(|column| table.columns[*column].own_name.is_some()) {
        let hint = format!("name one of them: {}", some_of(&names, 10));
        return Err(refused(format!("{table_name} has several columns `{name}`")).hint(hint));
    }
    let is_filled = |(row, column): &(usize, usize)| {
        table.rows.get(*row).is_some_and(|row| row.get(*column).is_some())
    };
    let cells: Vec<(usize, usize)> =
        rows.iter().flat_map(|row| columns.iter().map(|column| (*row, *column))).collect();
    let chosen = match number {
        Some(number) => number.checked_sub(1).and_then(|index| cells.get(index)),
        None => cells.first().filter(|_| columns.len() == 1 && !cells[1..].iter().any(is_filled)),
    };
    chosen.copied().ok_or_else(|| {
        let hint = format!("name one of them, from `{name}[1]` to `{name}[{}]`", cells.len());
        refused(format!("{table_name}.{name} takes {} cells in this row", cells.len())).hint(hint)
    })
}

fn columns_named(table: &Table, name: &str) -> Vec<usize> {
    let lower = name.trim().to_lowercase();
    let tests: [&dyn Fn(&Column) -> bool; 4] = [
        &|column| column.name == name,
        &|column| column.name.to_lowercase() == lower,
        &|column| column.short_name().to_lowercase() == lower,
        &|column| column.description.to_lowercase() == lower && !lower.is_empty(),
    ];
    let passing = |test: &dyn Fn(&Column) -> bool| {
        (0..table.columns.len()).filter(|index| test(&table.columns[*index])).collect()
    };
    tests.into_iter().map(passing).find(|found: &Vec<usize>| !found.is_empty()).unwrap_or_default()
}

fn no_such_column(table: &Table, name: &str, table_name: &str) -> Error {
    let mut names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    names.dedup();
    let hint = match nearest(name, names.iter().copied()).first() {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("its columns are {}", some_of(&names, 30)),
    };
    Error::new("bad-argument", format!("{table_name} has no column `{name}`")).hint(hint)
}
