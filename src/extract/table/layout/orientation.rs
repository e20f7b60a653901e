//! Detects a transposed sheet, whose field names run down the first column.

use super::shape::{are_types, is_datum, is_header_word};
use crate::extract::table::grid::{Row, Sheet};
use crate::record::declared::type_of;
use crate::record::naming::is_bare_id;

const SAMPLE_SIZE: usize = 40;

/// Whether the sheet has a record in each column, and not in each row.
pub fn is_transposed(sheet: &Sheet) -> bool {
    let Some(first) = sheet.rows.first() else { return false };
    if let Some(marker) = first.texts().next().filter(|text| text.starts_with('#')) {
        return marker.split('#').any(|word| ["column", "vertical"].contains(&word.trim()))
            || first.texts().any(|option| option.starts_with("orientation=c"));
    }
    let rows: Vec<&Row> =
        sheet.rows.iter().filter(|row| row.cells.len() > 1).take(SAMPLE_SIZE).collect();
    let Some(top) = rows.first().filter(|_| {
        rows.len() >= 2
            && !rows
                .iter()
                .any(|row| are_types(row.texts().skip(1).take(SAMPLE_SIZE)) && row.cells.len() > 3)
    }) else {
        return false;
    };
    let names = top.cells[0].0;
    // A row of nothing but types belongs to a header, even above a column that lists types.
    if rows
        .iter()
        .take(3)
        .any(|row| row.texts().all(|text| type_of(&text).is_some()) && are_types(row.texts()))
    {
        return false;
    }
    if !rows.iter().all(|row| row.get(names).is_some_and(|name| !is_datum(name))) {
        return false;
    }
    // A transposed sheet may have a column of types with no heading of its own.
    let is_type_column = |column: u32| {
        top.text(column).is_some_and(|text| type_of(&text).is_some())
            && are_types(rows.iter().filter_map(|row| row.text(column)))
    };
    if (names + 1..names + 4).any(is_type_column) {
        return true;
    }
    // Otherwise most rows must be all data or all words, with words below numbers, which no header
    // has.
    let Some(data) = top.cells.iter().find(|(_, value)| is_datum(value)).map(|(column, _)| *column)
    else {
        return has_word_ids(&rows, names);
    };
    let sorts: Vec<Option<bool>> = rows.iter().map(|row| is_data_from(row, data)).collect();
    let is_wide = top.columns().filter(|column| *column >= data).count() >= 2;
    let has_id_row = top.text(names).is_some_and(|name| is_bare_id(&name));
    is_wide
        && sorts.iter().flatten().count() * 10 >= sorts.len() * 8
        && (has_id_row
            || sorts.iter().filter(|sort| **sort == Some(false)).count() * 5 >= sorts.len())
}

/// Whether all cells from a column on are data, or none is. `None` for a mix.
fn is_data_from(row: &Row, from: u32) -> Option<bool> {
    let mut sorts = row
        .cells
        .iter()
        .filter(|(column, _)| *column >= from)
        .take(SAMPLE_SIZE)
        .map(|(_, value)| is_datum(value));
    let first = sorts.next()?;
    sorts.all(|sort| sort == first).then_some(first)
}

/// Whether the first row holds ids that are words, because the typical header words run down the
/// first column instead.
fn has_word_ids(rows: &[&Row], names: u32) -> bool {
    let down =
        rows.iter().filter_map(|row| row.text(names)).filter(|name| is_header_word(name)).count();
    let across = rows[0].texts().filter(|text| is_header_word(text)).count();
    down >= 2
        && down > across
        && rows.iter().all(|row| row.cells.len() > 2 && is_data_from(row, names + 1).is_some())
}
