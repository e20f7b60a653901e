//! Finds how many rows a header takes where no marks say so.

use std::collections::BTreeSet;

use super::likeness::{is_like_data, is_like_keys};
use super::roles::{self, Role};
use super::shape::{
    MAX_HEADER_ROWS, are_flags, are_types, has_datum, is_comment_mark, is_compound_name, is_datum,
    is_header_word, is_identifier, is_range, share,
};
use crate::extract::table::flags::read_flag;
use crate::extract::table::grid::{Row, text_of};
use crate::extract::table::numbers::is_numeric;
use crate::record::declared::{Declared, is_flag, marks_key, type_of};
use crate::record::naming::{is_bare_id, is_id_like, is_no_reference};

/// The length of a header whose rows are labelled in the column of the keys: names, then `Type`,
/// then switches such as `Public` and `Save`, then `Desc`.
pub fn labelled_length(rows: &[Row]) -> Option<usize> {
    let column = rows.first()?.columns().next()?;
    let role = |row: &Row| roles::of_label(&row.text(column)?);
    let is_switches = |row: &Row| {
        row.text(column)
            .is_some_and(|label| !label.contains(|c: char| c.is_ascii_digit() || c == '_'))
            && row.cells.len() > 1
            && row.texts().skip(1).all(|text| read_flag(&text).is_some() || is_flag(&text))
    };
    let is_types = |row: &Row| role(row) == Some(Role::Types) && are_types(row.texts().skip(1));
    let top = &rows[1..rows.len().min(MAX_HEADER_ROWS)];
    let run = &top[..top.iter().take_while(|row| role(row).is_some() || is_switches(row)).count()];
    let types = run.iter().find(|row| is_types(row))?;
    // A row of data may hold only 0 and 1 too, but not where its column's type is a text.
    let is_not_data = |row: &Row| {
        let is_text = |column: u32| {
            types.text(column).and_then(|text| type_of(&text)) == Some(Declared::Text)
        };
        role(row).is_some() || row.columns().skip(1).any(is_text)
    };
    Some(run.iter().rposition(is_not_data)? + 2).filter(|_| !has_datum(&rows[0]))
}

/// Counts the rows at the top that differ from the rows below as a header's do.
pub fn length_by_shape(rows: &[Row]) -> usize {
    let top = &rows[..rows.len().min(MAX_HEADER_ROWS)];
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_wide = |row: &Row| row.cells.len() * 2 > width || row.cells.len() > 2;
    let is_banner = |row: &Row| row.starts_with(is_comment_mark) && row.cells.len() < width;
    let Some(mut first) = top.iter().position(|row| is_wide(row) && !is_banner(row)) else {
        return 0;
    };
    // Lines such as `Exported, 2025-03-04` may stand above the header.
    if let Some(later) = top
        .iter()
        .position(|row| {
            row.cells.len() > top[first].cells.len()
                && !has_datum(row)
                && row.texts().any(|text| is_header_word(&text))
        })
        .filter(|_| has_datum(&top[first]))
    {
        first = first.max(later);
    }
    let body = &rows[(first + 1).max(rows.len() / 2).min(rows.len())..];
    let mut numeric: BTreeSet<u32> = body.iter().flat_map(Row::columns).collect();
    numeric.retain(|column| {
        let values: Vec<_> = body.iter().filter_map(|row| row.get(*column)).collect();
        values.iter().filter(|value| is_datum(value)).count() * 2 >= values.len()
    });
    let is_wordy = |row: &Row| {
        let has_word = row.cells.iter().any(|(column, value)| {
            numeric.contains(column) && !is_datum(value) && !is_no_reference(&text_of(value))
        });
        has_word
            && !row.cells.iter().any(|(column, value)| numeric.contains(column) && is_datum(value))
    };
    // The columns that are not exported often have no type.
    let has_gaps = |row: &Row| {
        row.texts().all(|text| type_of(&text).is_some())
            && (row.cells.len() > 1 || row.cells[0].0 == top[first].cells[0].0)
    };
    let types = (0..top.len()).find(|at| {
        // A row such as `2, Long` is data about a sword, although `Long` is also a type.
        are_types(top[*at].texts())
            && !is_numeric(&top[*at].cells[0].1)
            && (top[*at].cells.len() * 2 > width.min(top[first].cells.len().max(4))
                || has_gaps(&top[*at]) && (first + 1..=first + 2).contains(at))
            && !types_run_down(&top[*at], rows)
            && top[first.min(*at)..*at].iter().filter(|row| has_datum(row)).count() <= 1
    });
    let mut length = match types {
        Some(types) => types.max(first) + 1,
        None if is_like_data(&top[first], &rows[first + 1..]) => return first,
        None if is_wordy(&top[first]) || is_heading_row(&top[first], &rows[first + 1..]) => {
            first + 1
        }
        None => return if top[..first].iter().any(has_datum) { 0 } else { first },
    };
    while let Some(row) = top.get(length) {
        let is_section = row.cells.len() == 1 && width > 2 && !are_flags(row.texts());
        let is_named = top[..length].iter().any(|above| {
            above.texts().all(|text| is_identifier(&text)) && !are_types(above.texts())
        });
        let is_option = types.is_some_and(|types| {
            !has_datum(row)
                && (are_flags(row.texts())
                    || is_translation(row, &rows[length + 1..], is_named)
                    || describes_ids(row, &top[types]))
        });
        // Units stand under the numbers alone, and leave the key's cell empty.
        let is_units = !has_datum(row)
            && row
                .columns()
                .all(|column| numeric.contains(&column) && column > top[first].cells[0].0);
        let completes_merges = top[..length]
            .last()
            .is_some_and(|above| above.cells.len() < row.cells.len() || above.cells.len() < width)
            && is_wordy(row);
        // One word such as `TBD` among the numbers does not make a row a header.
        let words: BTreeSet<_> = numeric.iter().filter_map(|column| row.text(*column)).collect();
        let is_unfinished = is_named && words.len() <= 1 && is_like_keys(row, &rows[length + 1..]);
        let is_described = completes_merges || is_wordy(row) && !is_section;
        if !(is_option
            || is_units
            || is_rules(row, &top[first], body)
            || is_described && !is_unfinished)
            || row.starts_with(is_comment_mark) && row.cells.len() == 1 && width > 1
        {
            break;
        }
        length += 1;
    }
    length
}

/// Whether a row gives the allowed values of columns that hold plain numbers.
fn is_rules(row: &Row, names: &Row, body: &[Row]) -> bool {
    let holds_numbers = |column: u32| {
        let mut cells = body
            .iter()
            .filter(|other| other.index > row.index)
            .filter_map(|other| other.get(column))
            .peekable();
        cells.peek().is_some() && cells.all(is_numeric)
    };
    let mut over_numbers = row.cells.iter().filter(|(column, _)| holds_numbers(*column));
    let is_rule = |text: &str| is_range(text) || is_flag(text) || roles::of_label(text).is_some();
    row.text(names.cells[0].0).is_none_or(|key| is_rule(&key))
        && over_numbers.clone().any(|(_, value)| is_range(&text_of(value)))
        && over_numbers.all(|(_, value)| !is_numeric(value))
}

/// Whether the types in a row are values of a column that lists types.
fn types_run_down(row: &Row, rows: &[Row]) -> bool {
    let is_type = |text: &str| type_of(text).is_some();
    let mut typed = row.cells.iter().filter(|(_, value)| is_type(&text_of(value)));
    rows.len() > 3
        && typed.all(|(column, _)| {
            share(rows.iter().filter_map(|row| row.text(*column)), is_type) > 0.7
        })
}

/// Whether a first row is a header although its cell types do not set it apart from the rows below.
fn is_heading_row(row: &Row, below: &[Row]) -> bool {
    let is_named = row
        .texts()
        .any(|text| is_header_word(&text) && !text.contains(|c: char| c.is_ascii_digit()));
    if has_datum(row) {
        // Levels or years may head the columns.
        let numbers: Vec<i64> = row.texts().filter_map(|text| text.parse().ok()).collect();
        let counts_up = numbers.len() > 2
            && numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1));
        return !is_datum(&row.cells[0].1)
            && (counts_up
                || row.starts_with(|text| is_bare_id(text) || is_named && numbers.len() > 1));
    }
    // A list of keys in order, the first row among them, has no header.
    let keys: Vec<String> = [row]
        .into_iter()
        .chain(below)
        .filter_map(|other| other.text(row.cells[0].0))
        .map(|key| key.to_lowercase())
        .collect();
    is_named
        || below.is_empty()
        || below.iter().any(has_datum)
        || keys.len() < 8
        || keys.windows(2).filter(|pair| pair[0] > pair[1]).count() * 10 > keys.len()
        || keys[0] > keys[1]
}

/// Whether a row of words holds descriptions, because it is in another script than the rows below
/// or has a header's words. Once the columns are named, `GoldKey` is a key and no heading.
fn is_translation(row: &Row, below: &[Row], is_named: bool) -> bool {
    let Some((column, first)) = row.cells.first() else { return false };
    let keys =
        below.iter().filter_map(|other| other.text(*column)).filter(|key| !is_comment_mark(key));
    let are_all =
        |test: fn(&str) -> bool| keys.clone().next().is_none() || share(keys.clone(), test) > 0.9;
    let first = text_of(first);
    is_header_word(&first)
        && !first.contains('_')
        && !(is_named && (is_compound_name(&first) || is_identifier(&first) && !is_id_like(&first)))
        || first.contains(['/', '(', '（']) && marks_key(&first)
        || are_all(str::is_ascii) && !first.is_ascii()
        || are_all(|key| key.is_ascii() && !key.contains(' ')) && first.contains(' ')
}

/// Whether a row begins with words in another script where its type asks for a number.
fn describes_ids(row: &Row, types: &Row) -> bool {
    row.cells.first().is_some_and(|(column, first)| {
        let declared = types.text(*column).and_then(|text| type_of(&text));
        matches!(declared, Some(Declared::Integer { .. })) && !text_of(first).is_ascii()
    })
}
