//! Finds where a block's header ends, and whether the block is a table at all.

use std::collections::BTreeSet;

use super::roles::{self, Role};
use super::shape::{
    MAX_HEADER_ROWS, are_flags, are_options, are_types, has_datum, is_comment_mark, is_datum,
    is_header_word, share,
};
use crate::config::TableRule;
use crate::extract::table::grid::{Row, Sheet, text_of};
use crate::extract::table::numbers::is_numeric;
use crate::record::declared::{Declared, type_of};
use crate::record::naming::{is_bare_id, is_no_reference};

/// This many rows are enough to judge a table by.
const SAMPLE_SIZE: usize = 60;

/// The header rows of one block.
pub struct Header {
    /// How many of the block's rows the header takes.
    pub length: usize,
    /// The role of each header row.
    pub roles: Vec<Role>,
    /// The column that says what each row is, and holds no data.
    pub marker: Option<u32>,
}

impl Header {
    /// Returns the index of the first row of column names.
    pub fn first_names(&self) -> Option<usize> {
        self.roles.iter().position(|role| *role == Role::Names)
    }
}

/// Finds a block's header, or returns `None` if the block is prose or a form.
pub fn read(block: &[Row], sheet: &Sheet, rule: &TableRule) -> Option<Header> {
    let marker = marker_column(block);
    let without_marker = |row: &Row| Row {
        cells: row.cells.iter().filter(|(column, _)| Some(*column) != marker).cloned().collect(),
        index: row.index,
        line: None,
    };
    let rows: Vec<Row> = block.iter().take(SAMPLE_SIZE).map(without_marker).collect();
    let labels: Vec<Option<String>> = block
        .iter()
        .take(SAMPLE_SIZE)
        .map(|row| marker.and_then(|marker| row.text(marker)).map(String::from))
        .collect();
    if rule.fixes_rows() {
        return Some(from_rule(block, rule, marker));
    }
    let length = match marked_length(&rows, &labels) {
        0 => length_by_shape(&rows),
        length => length,
    };
    let roles = roles::assign(&rows[..length], &labels, sheet);
    let is_declared = marker.is_some() || roles.contains(&Role::Types) || rule.prose == Some(false);
    let header = Header { length, roles, marker };
    (is_declared || is_regular(&rows, &header, sheet)).then_some(header)
}

fn from_rule(block: &[Row], rule: &TableRule, marker: Option<u32>) -> Header {
    let configured = [
        (rule.names, Role::Names),
        (rule.types, Role::Types),
        (rule.descriptions, Role::Descriptions),
    ];
    let first_data = rule
        .data
        .or_else(|| configured.iter().filter_map(|(number, _)| *number).max().map(|last| last + 1))
        .unwrap_or(1);
    let length = block.partition_point(|row| row.index + 1 < first_data);
    let role = |row: &Row| {
        let otherwise = if row.cells.len() == 1 && rule.names > Some(row.index + 1) {
            Role::Title
        } else {
            Role::Flags
        };
        configured
            .iter()
            .find(|(number, _)| *number == Some(row.index + 1))
            .map_or(otherwise, |(_, role)| *role)
    };
    Header { length, roles: block[..length].iter().map(role).collect(), marker }
}

/// Returns the first column if it holds marks or labels at the top and almost nothing below.
fn marker_column(block: &[Row]) -> Option<u32> {
    let rows = &block[..block.len().min(SAMPLE_SIZE)];
    let first = rows.iter().map(|row| row.cells[0].0).min()?;
    let labels: Vec<_> = rows.iter().map(|row| row.text(first)).collect();
    let top = labels.iter().take_while(|label| label.is_some()).count();
    let is_mark = |label: &str| label.starts_with("##") || ["#", "//", "!", "*"].contains(&label);
    let marked = labels.iter().flatten().take_while(|label| is_mark(label)).count();
    if labels[0].is_some() && marked > 0 {
        // A lone `#` above a full column is the heading of row numbers.
        let is_counter = labels[0].as_deref() == Some("#")
            && marked == 1
            && rows.len() > 1
            && rows[1..].iter().all(|row| row.get(first).is_some());
        let is_banner = rows[..marked].iter().all(|row| row.cells.len() == 1)
            && labels[marked..].iter().all(Option::is_some);
        return (!is_counter && !is_banner).then_some(first);
    }
    let is_labelled = (2..=MAX_HEADER_ROWS).contains(&top)
        && top < rows.len()
        && labels[top..].iter().flatten().all(|label| is_comment_mark(label));
    (is_labelled
        && rows[..top].iter().filter(|row| row.cells.len() > 1).count() > 1
        && rows[..top].iter().all(|row| !has_datum(row)))
    .then_some(first)
}

/// Counts the marked rows at the top, up to the first that is commented-out data.
fn marked_length(rows: &[Row], labels: &[Option<String>]) -> usize {
    let is_header_label = |label: &str| {
        !labels[0].as_ref().is_some_and(|first| is_comment_mark(first)) || is_comment_mark(label)
    };
    let marked = labels
        .iter()
        .take(MAX_HEADER_ROWS)
        .take_while(|label| label.as_deref().is_some_and(is_header_label))
        .count();
    let is_commented_data = |at: &usize| {
        let starts_with_number =
            rows[*at].cells.first().is_some_and(|(_, value)| is_numeric(value));
        *at > 0 && starts_with_number && labels[*at].as_deref().and_then(roles::of_label).is_none()
    };
    let length = (0..marked).find(is_commented_data).unwrap_or(marked);
    let is_title = |at: usize| {
        rows[at].cells.len() <= 1
            && labels[at].as_ref().is_none_or(|label| !label.starts_with("##"))
    };
    match rows.get(length) {
        _ if length == 0 => 0,
        // Marks may stand on a title or on options alone, with a plain header below.
        Some(_) if (0..length).all(|at| is_title(at) || are_options(&rows[at])) => {
            length + length_by_shape(&rows[length..])
        }
        Some(next)
            if !has_datum(next) && share(next.texts(), |text| type_of(text).is_some()) == 1.0 =>
        {
            length.max(length_by_shape(rows))
        }
        _ => length,
    }
}

fn length_by_shape(rows: &[Row]) -> usize {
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
    let types = (0..top.len()).find(|at| {
        // A row such as `2, Long` is data about a sword, although `Long` is also a type.
        are_types(top[*at].texts())
            && !is_numeric(&top[*at].cells[0].1)
            && top[*at].cells.len() * 2 > width.min(top[first].cells.len().max(4))
            && !types_run_down(&top[*at], rows)
            && top[first.min(*at)..*at].iter().filter(|row| has_datum(row)).count() <= 1
    });
    let mut length = match types {
        Some(types) => types.max(first) + 1,
        None if is_wordy(&top[first]) || is_heading_row(&top[first], &rows[first + 1..]) => {
            first + 1
        }
        None => return if top[..first].iter().any(has_datum) { 0 } else { first },
    };
    while let Some(row) = top.get(length) {
        let is_section = row.cells.len() == 1 && width > 2 && !are_flags(row.texts());
        let is_option = types.is_some_and(|types| {
            !has_datum(row)
                && (are_flags(row.texts())
                    || is_translation(row, &rows[length + 1..])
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
        if !(is_option || is_units || completes_merges || is_wordy(row) && !is_section)
            || row.starts_with(is_comment_mark) && is_section
        {
            break;
        }
        length += 1;
    }
    length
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
/// or has a header's words.
fn is_translation(row: &Row, below: &[Row]) -> bool {
    let Some((column, first)) = row.cells.first() else { return false };
    let are_ascii =
        share(below.iter().filter_map(|other| other.text(*column)), str::is_ascii) > 0.9;
    let first = text_of(first);
    is_header_word(&first) && !first.contains('_')
        || (are_ascii || below.is_empty()) && (!first.is_ascii() || first.contains(' '))
}

/// Whether a row begins with words in another script where its type asks for a number.
fn describes_ids(row: &Row, types: &Row) -> bool {
    row.cells.first().is_some_and(|(column, first)| {
        let declared = types.text(*column).and_then(|text| type_of(&text));
        matches!(declared, Some(Declared::Integer { .. })) && !text_of(first).is_ascii()
    })
}

/// Whether the cells line up as a table's do.
fn is_regular(rows: &[Row], header: &Header, sheet: &Sheet) -> bool {
    let body = &rows[header.length..];
    let used: BTreeSet<u32> = body.iter().flat_map(Row::columns).collect();
    let filled: usize = body.iter().map(|row| row.cells.len()).sum();
    let is_sentence =
        |text: &str| text.chars().count() > 30 || text.ends_with(['。', '.', '：', ':']);
    if used.len() <= 1 && rows[..header.length].iter().all(|row| row.cells.len() <= 1) {
        return sheet.dialect.is_some()
            || body.len() > 1 && share(rows.iter().flat_map(Row::texts), is_sentence) < 0.15;
    }
    let Some(names) = header.first_names().map(|row| &rows[row]) else {
        return body.len() > 1 && filled * 10 >= used.len() * body.len() * 6;
    };
    let is_named = |column: &u32| {
        rows[..header.length].iter().any(|row| row.cells.len() > 1 && row.get(*column).is_some())
    };
    let under_names = body.iter().flat_map(Row::columns).filter(is_named).count();
    let is_form = share(rows.iter().flat_map(Row::texts), |text| text.ends_with([':', '：'])) > 0.3;
    let is_listing = body.iter().filter(|row| row.cells.len() == 1).count() * 10 > body.len() * 7
        && names.texts().any(|text| is_sentence(&text));
    sheet.dialect.is_some() || !is_form && !is_listing && under_names * 2 >= filled
}
