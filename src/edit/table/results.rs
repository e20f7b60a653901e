//! Tells recalculated cells by their row and column.

use super::CellChange;
use crate::extract::sheets::{CellId, LocatedTable, TableFile, is_uncalculated};
use crate::record::Value;
use crate::record::naming::{composite_key, id_text};

/// Describes each formula whose result changed. It is given as its cell in `new`, and as its cell
/// in `old` unless it is new.
pub fn changes(
    path: &str,
    old: &TableFile,
    new: &TableFile,
    changed: &[(CellId, Option<CellId>)],
) -> Vec<CellChange> {
    let change = |(cell @ (sheet, at), was): &(CellId, Option<CellId>)| {
        let mut tables = new.tables.iter().filter(|table| table.sheet == *sheet);
        let (row, column) = tables.find_map(|table| names(table, *at)).unwrap_or_default();
        CellChange {
            path: path.into(),
            at: new.sheets[*sheet].address(at.0, at.1),
            row,
            column,
            change: "recalculated",
            old: was.and_then(|was| text(old, was)).unwrap_or_default(),
            new: text(new, *cell).unwrap_or_default(),
        }
    };
    changed.iter().map(change).collect()
}

fn text(book: &TableFile, (sheet, (row, column)): CellId) -> Option<String> {
    let rows = &book.sheets.get(sheet)?.rows;
    let value = rows[rows.binary_search_by_key(&row, |row| row.index).ok()?].get(column);
    value.filter(|value| !is_uncalculated(value)).map(Value::to_string)
}

/// The handle of the row and the name of the column that a cell is in, if it is in this table.
fn names(located: &LocatedTable, (row, column): (u32, u32)) -> Option<(String, String)> {
    let ((line, place), table) = (located.orient(row, column), &located.table);
    let column = (0..table.columns.len()).find(|column| located.place_of(*column) == place)?;
    let row = &table.rows[located.row_in(line)?];
    let key = match located.key.first().and_then(|first| row.get(*first)) {
        Some(_) => composite_key(located.key.iter().map(|column| row.get(*column).map(id_text))),
        None => format!("row {}", row.number),
    };
    Some((format!("{}[{key}]", located.name), table.columns[column].name.clone()))
}
