//! Finds where a block's header ends, and whether the block is a table at all.

use std::collections::BTreeSet;

use super::length::{labelled_length, length_by_shape};
use super::roles::{self, Role};
use super::shape::{MAX_HEADER_ROWS, are_options, has_datum, is_comment_mark, share};
use crate::config::TableRule;
use crate::extract::table::grid::{Row, Sheet};
use crate::extract::table::numbers::is_numeric;
use crate::record::declared::type_of;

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
    /// The column that says what each header row is, and holds data below the header.
    pub labels: Option<u32>,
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
    if let Some(length) = labelled_length(&rows).filter(|_| marker.is_none()) {
        return Some(from_labels(&rows[..length]));
    }
    let length = match marked_length(&rows, &labels) {
        0 => length_by_shape(&rows),
        length => length,
    };
    let roles = roles::assign(&rows[..length], &labels, sheet);
    let is_declared = marker.is_some() || roles.contains(&Role::Types) || rule.prose == Some(false);
    let header = Header { length, roles, marker, labels: None };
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
    Header { length, roles: block[..length].iter().map(role).collect(), marker, labels: None }
}

/// A header whose first row has the names, and whose other rows each begin with a label.
fn from_labels(rows: &[Row]) -> Header {
    let role = |row: &Row| row.texts().next().and_then(|label| roles::of_label(&label));
    let others = rows[1..].iter().map(|row| role(row).unwrap_or(Role::Flags));
    let roles = [Role::Names].into_iter().chain(others).collect();
    Header { length: rows.len(), roles, marker: None, labels: rows[0].columns().next() }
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
