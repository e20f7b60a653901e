//! The final checks of an edit: keys stay unique, and the new file differs from the old one only by
//! the edits.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::TableEdits;
use crate::edit::plan::{Position, SheetPlan};
use crate::edit::{needs_force, refused};
use crate::extract::sheets::{
    DecimalMark, Declared, LocatedTable, TableFile, is_uncalculated, parse_number, type_of,
};
use crate::record::Value;
use crate::record::naming::id_text;
use crate::util::error::Result;

/// Refuses edits that would leave a row with an empty or duplicate key.
pub fn keys(located: &LocatedTable, edits: &TableEdits) -> Result<()> {
    let Some(key) = edits.key else { return Ok(()) };
    // A game that reads the key as a number takes `04001` for 4001.
    let is_integer =
        matches!(type_of(&located.table.columns[key].type_), Some(Declared::Integer { .. }));
    let plain = |text: String| {
        text.parse::<i64>().ok().filter(|_| is_integer).map_or(text, |id| id.to_string())
    };
    let rows = located.table.rows.iter().enumerate().filter(|(_, row)| !row.is_commented_out);
    let old: Vec<(usize, String)> =
        rows.filter_map(|(index, row)| Some((index, plain(id_text(row.get(key)?))))).collect();
    let distinct = old.iter().map(|(_, key)| key).collect::<FxHashSet<_>>().len();
    // A column whose ids mostly repeat is only one part of a composite key.
    if distinct * 2 <= old.len() && old.len() > 3 {
        return Ok(());
    }
    let is_kept = |(row, _): &(usize, String)| {
        !edits.removed.contains_key(row) && !edits.set.contains_key(&(*row, key))
    };
    let mut taken: FxHashSet<String> =
        old.into_iter().filter(is_kept).map(|(_, key)| key).collect();
    let set = edits.set.iter().filter(|((_, column), _)| *column == key).map(|(_, (cell, _))| cell);
    for cell in set.chain(edits.added.iter().filter_map(|cells| cells.get(&key))) {
        let text = cell.text().trim();
        let text = match parse_number(text, DecimalMark::Point) {
            Some(Value::Int(number)) => number.to_string(),
            _ => plain(text.to_owned()),
        };
        if cell.is_blank() {
            return Err(refused(format!("a row of {} cannot be left without its key", edits.name)));
        }
        if !taken.insert(text.clone()) {
            return Err(refused(format!("{}[{text}] would be there twice", edits.name))
                .hint("choose another key"));
        }
    }
    Ok(())
}

/// Checks that `new`, the edited file as read back, has the planned cells, rows and columns.
pub fn outcome(
    old: &TableFile,
    new: &TableFile,
    plans: &BTreeMap<usize, SheetPlan>,
    edits: &BTreeMap<usize, TableEdits>,
    force: bool,
) -> Result<()> {
    let unplanned = SheetPlan::default();
    for (index, sheet) in old.sheets.iter().enumerate() {
        let plan = plans.get(&index).unwrap_or(&unplanned);
        let is_unwritten = |(position, _): &(Position, &Value)| !plan.writes.contains_key(position);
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
        if !moved
            .filter(is_unwritten)
            .map(comparable)
            .eq(reread().filter(is_unwritten).map(comparable))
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

/// Leaves out the text of an uncalculated formula, which changes when the rows that it names move.
fn comparable((position, value): (Position, &Value)) -> (Position, Option<&Value>) {
    (position, Some(value).filter(|value| !is_uncalculated(value)))
}
