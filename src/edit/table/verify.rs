//! The final checks of an edit: keys stay unique, and the new file differs from the old one only by
//! the edits.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::TableEdits;
use crate::edit::cell::Cell;
use crate::edit::plan::{Position, SheetPlan};
use crate::edit::{needs_force, refused};
use crate::extract::sheets::{
    CellId, DecimalMark, Declared, LocatedTable, TableFile, parse_number, type_of,
};
use crate::record::Value;
use crate::record::naming::{composite_key, id_text};
use crate::util::error::Result;

/// Refuses edits that would leave a row with an empty or duplicate key.
pub fn keys(located: &LocatedTable, edits: &TableEdits) -> Result<()> {
    let table = &located.table;
    let Some(first) = edits.key.first() else { return Ok(()) };
    // A game that reads the key as a number takes `04001` for 4001.
    let plain = |column: usize, text: String| {
        let is_integer =
            matches!(type_of(&table.columns[column].type_), Some(Declared::Integer { .. }));
        text.parse::<i64>().ok().filter(|_| is_integer).map_or(text, |id| id.to_string())
    };
    let typed =
        |column: usize, cell: &Cell| match parse_number(cell.text().trim(), DecimalMark::Point) {
            Some(Value::Int(number)) => number.to_string(),
            _ => plain(column, cell.text().trim().to_owned()),
        };
    let stored =
        |row: usize, column: usize| Some(plain(column, id_text(table.rows[row].get(column)?)));
    let key = |part: &dyn Fn(usize) -> Option<String>| {
        composite_key(edits.key.iter().map(|column| part(*column)))
    };
    let rows = (0..table.rows.len()).filter(|row| !table.rows[*row].is_commented_out);
    let old: Vec<(usize, String)> = rows
        .filter(|row| table.rows[*row].get(*first).is_some())
        .map(|row| (row, key(&|column| stored(row, column))))
        .collect();
    let distinct = old.iter().map(|(_, key)| key).collect::<FxHashSet<_>>().len();
    // Ids that mostly repeat only group the rows.
    if distinct * 2 <= old.len() && old.len() > 3 {
        return Ok(());
    }
    let key_cells = || edits.set.iter().filter(|((_, column), _)| edits.key.contains(column));
    if key_cells().any(|(_, (cell, _))| cell.is_blank()) {
        return Err(refused(format!("a row of {} cannot be left without its key", edits.name)));
    }
    let changed: BTreeSet<usize> = key_cells().map(|((row, _), _)| *row).collect();
    let is_kept =
        |(row, _): &(usize, String)| !edits.removed.contains_key(row) && !changed.contains(row);
    let mut taken: FxHashSet<String> =
        old.into_iter().filter(is_kept).map(|(_, key)| key).collect();
    let after_edit = |row: usize, column: usize| {
        edits
            .set
            .get(&(row, column))
            .map(|(cell, _)| typed(column, cell))
            .or_else(|| stored(row, column))
    };
    let set = changed.iter().map(|row| key(&|column| after_edit(*row, column)));
    let added =
        edits.added.iter().map(|cells| key(&|column| Some(typed(column, cells.get(&column)?))));
    for text in set.chain(added) {
        if !taken.insert(text.clone()) {
            let hint = "choose another key, or name a key of several columns under [[tables]] in percept.toml";
            return Err(refused(format!("{}[{text}] would be there twice", edits.name)).hint(hint));
        }
    }
    Ok(())
}

/// Checks that `new`, the edited file as read back, has the planned cells, rows and columns. The
/// results of the `formulas` of `old` may differ.
pub fn outcome(
    old: &TableFile,
    new: &TableFile,
    plans: &BTreeMap<usize, SheetPlan>,
    formulas: &BTreeSet<CellId>,
    edits: &BTreeMap<usize, TableEdits>,
    force: bool,
) -> Result<()> {
    let unplanned = SheetPlan::default();
    for (index, sheet) in old.sheets.iter().enumerate() {
        let plan = plans.get(&index).unwrap_or(&unplanned);
        let results: FxHashSet<Position> = formulas
            .range((index, (0, 0))..(index + 1, (0, 0)))
            .filter_map(|(_, (row, column))| Some((plan.moves.row(*row)?, *column)))
            .collect();
        let is_unwritten = |(position, _): &(Position, &Value)| !plan.writes.contains_key(position);
        let is_kept = |cell: &(Position, &Value)| is_unwritten(cell) && !results.contains(&cell.0);
        let moved = sheet
            .cells()
            .filter_map(|((row, column), value)| Some(((plan.moves.row(row)?, column), value)));
        let reread = || {
            new.sheets
                .iter()
                .filter(|other| other.name == sheet.name)
                .flat_map(|other| other.cells())
        };
        let written = |position: &Position| {
            plan.writes[position].value.as_ref().filter(|cell| !cell.is_blank())
        };
        let is_as_planned = |(position, value): &(Position, &Value)| {
            written(position).is_some_and(|cell| cell.is_read_as(value))
        };
        let filled = reread().filter(|cell| !is_unwritten(cell) && is_as_planned(cell)).count();
        if !moved.filter(is_kept).eq(reread().filter(is_kept))
            || filled != plan.writes.keys().filter_map(written).count()
        {
            let hint = "nothing was written; make this edit in a spreadsheet program";
            return Err(refused(format!(
                "the sheet {} would not read back as it should",
                sheet.name
            ))
            .hint(hint));
        }
    }
    let shape = |located: &LocatedTable, more: isize| {
        let names = located
            .table
            .columns
            .iter()
            .filter(|column| !column.is_unnamed)
            .map(|column| column.name.clone());
        (names.collect::<Vec<_>>(), located.table.live_rows().count() as isize + more)
    };
    let more = |index: usize| {
        edits
            .get(&index)
            .map_or(0, |edits| edits.added.len() as isize - edits.removed.len() as isize)
    };
    let expected: Vec<_> =
        old.tables.iter().enumerate().map(|(index, located)| shape(located, more(index))).collect();
    let found = new.tables.iter().map(|located| shape(located, 0));
    // A header with no rows below it is hard to recognise, so an emptied table is not checked.
    if !force && expected.iter().all(|(_, rows)| *rows > 0) && !expected.into_iter().eq(found) {
        return Err(needs_force(
            "the edited sheet would be understood to have other rows or columns than were meant",
        ));
    }
    Ok(())
}
