//! Splits a sheet into the tables that stand below or beside each other. A blank row or column
//! alone does not split it, because designers leave those inside one table too.

use std::collections::BTreeSet;

use super::shape::{MAX_HEADER_ROWS, has_datum, is_datum, is_header_word};
use crate::extract::table::grid::Row;
use crate::record::Value;
use crate::record::naming::is_bare_id;

/// Returns the rows of each block, from top to bottom and then from left to right.
pub fn split(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut starts = vec![0];
    for at in 1..rows.len() {
        let start = starts[starts.len() - 1];
        if rows[at].index > rows[at - 1].index + 1 && begins_table(&rows[at..], &rows[start..at]) {
            starts.push(at);
        }
    }
    let mut blocks: Vec<Vec<Row>> =
        starts.into_iter().rev().map(|start| rows.split_off(start)).collect();
    blocks.reverse();
    blocks.into_iter().filter(|block| !block.is_empty()).flat_map(side_by_side).collect()
}

/// Whether `below` begins with a header of its own, perhaps under a title, after the data in
/// `above`.
fn begins_table(below: &[Row], above: &[Row]) -> bool {
    let Some(header) = below.iter().take(3).position(|row| row.cells.len() > 1) else {
        return false;
    };
    let (names, rest) = (&below[header], &below[header + 1..]);
    let is_joined = below[..=header].windows(2).all(|pair| pair[1].index <= pair[0].index + 2);
    let wide_above = || above.iter().rev().filter(|row| row.cells.len() > 1);
    let is_repeat =
        above.iter().take(MAX_HEADER_ROWS).any(|row| row.cells == names.cells) && header == 0;
    let is_marked = names.starts_with(|text| text.starts_with('#') && !text.starts_with("##var"));
    if has_datum(names) || rest.is_empty() || !is_joined || is_repeat || is_marked {
        return false;
    }
    let holds_data = |rows: &mut dyn Iterator<Item = &Row>| {
        rows.take(4).any(|row| names.columns().any(|column| row.get(column).is_some_and(is_datum)))
    };
    let has_header_words = names.texts().filter(|text| is_header_word(text)).count() >= 2;
    let had_data = wide_above().take(4).any(has_datum);
    had_data
        && (holds_data(&mut rest.iter()) && rest[0].index == names.index + 1 || has_header_words)
        || has_header_words
            && wide_above().count() > 2
            && wide_above().all(|row| !row.texts().any(|text| text.starts_with('#')))
            && !had_data
            && header > 0
}

/// Splits a block at an empty column if the columns to its right have their own id column or their
/// own length.
fn side_by_side(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let used: BTreeSet<u32> = rows.iter().take(200).flat_map(Row::columns).collect();
    let Some(names) = rows
        .iter()
        .take(MAX_HEADER_ROWS)
        .rev()
        .filter(|row| !has_datum(row))
        .max_by_key(|row| row.cells.len())
    else {
        return vec![rows];
    };
    let last_row = |is_inside: &dyn Fn(u32) -> bool| {
        rows.iter().rposition(|row| row.columns().filter(|column| is_inside(*column)).count() > 1)
    };
    let is_cut = |gap: &u32| {
        let (left, right): (Vec<_>, Vec<_>) =
            names.cells.iter().partition(|(column, _)| column < gap);
        let has_own_id = |side: &[&(u32, Value)]| {
            side.iter().any(|(_, name)| name.as_text().is_some_and(is_bare_id))
        };
        let repeats_names = right.first().zip(left.first()).is_some_and(|(a, b)| a.1 == b.1);
        let is_full = || {
            rows.iter().filter(|row| row.columns().any(|column| column > *gap)).all(|row| {
                row.cells.len() < 3
                    || right.first().is_some_and(|(first, _)| row.get(*first).is_some())
            })
        };
        let differs = || {
            last_row(&|column| column > *gap)
                .is_some_and(|end| end > 1 && Some(end) != last_row(&|column| column < *gap))
                && is_full()
                && right.first().is_some_and(|(_, name)| name.as_text().is_some_and(is_header_word))
        };
        left.len() > 1 && right.len() > 1 && (has_own_id(&right) || repeats_names || differs())
    };
    let is_marked = names.starts_with(|text| text.starts_with('#'));
    let mut gaps =
        used.iter().zip(used.iter().skip(1)).filter(|(a, b)| **b > **a + 1).map(|(a, _)| a + 1);
    let Some(gap) = gaps.find(is_cut).filter(|_| !is_marked) else { return vec![rows] };
    let cut_off = |row: &mut Row| Row {
        cells: row.cells.split_off(row.cells.partition_point(|(column, _)| *column < gap)),
        index: row.index,
        line: row.line,
    };
    let right: Vec<Row> =
        rows.iter_mut().map(cut_off).filter(|row| !row.cells.is_empty()).collect();
    rows.retain(|row| !row.cells.is_empty());
    [rows].into_iter().chain(side_by_side(right)).collect()
}
