//! Finds the readings of a header that a person should confirm.

use itertools::Itertools;

use super::header::Header;
use super::likeness::{is_heading, is_like_data, is_like_keys};
use super::roles::Role;
use super::shape::{is_datum, is_header_word};
use crate::extract::table::doubt::Doubt;
use crate::extract::table::grid::{Row, Sheet};
use crate::extract::table::numbers::is_number_type;
use crate::record::declared::{marks_key, type_of};
use crate::record::naming::{is_id_like, words_of};

/// Finds the first row of a detected header that may be data, and returns its index with the doubt.
pub fn find(rows: &[Row], header: &Header, sheet: &Sheet) -> Option<(usize, Doubt)> {
    if header.marker.is_some() || header.labels.is_some() {
        return None;
    }
    let (top, body) = rows.split_at(header.length);
    let body = &body[..body.len().min(60)];
    let Some(names) = header.first_names() else {
        let first = body.first().filter(|first| {
            !first.cells.iter().any(|(_, value)| is_datum(value)) && is_like_data(first, &body[1..])
        })?;
        let number = first.index + 1;
        let cause = format!("row {number} looks like data, so the columns have no names");
        let (settings, confirmation) =
            (vec![format!("names = {number}")], format!("data = {number}"));
        return Some((header.length, Doubt { cause, settings, confirmation }));
    };
    let types = header.roles.iter().position(|role| *role == Role::Types).map(|at| &top[at]);
    let fits_types = |row: &Row| {
        let is_number = |column| {
            types
                .and_then(|types| types.text(column))
                .is_some_and(|text| is_number_type(type_of(&text)))
        };
        row.cells.iter().all(|(column, value)| is_datum(value) || !is_number(*column))
    };
    let may_be_data = |at: &usize| match header.roles[*at] {
        Role::Title | Role::Types | Role::Names => false,
        _ if body.is_empty() => fits_types(&top[*at]) && !top[*at].starts_with(is_heading),
        Role::Descriptions
            if types.is_some() && fits_types(&top[*at]) && !describes(&top[*at], &top[names]) =>
        {
            true
        }
        _ => is_like_keys(&top[*at], body),
    };
    let at = (names + 1..top.len()).find(may_be_data);
    let setting = |(row, role): (&Row, &Role)| {
        let is_settable = [Role::Names, Role::Types, Role::Descriptions].contains(role);
        is_settable.then(|| (role.word(), row.index + 1))
    };
    let line = if sheet.is_transposed { "column" } else { "row" };
    let (at, cause) = match at {
        Some(at) => {
            let role = header.roles[at].word();
            (
                at,
                format!(
                    "{line} {} was read as {role}, but may be data",
                    sheet.row_name(top[at].index)
                ),
            )
        }
        None if body.is_empty() && sheet.is_transposed => {
            let cause = "it was read as transposed, which leaves no rows".into();
            let settings = vec!["transposed = false".into()];
            return Some((
                header.length,
                Doubt { cause, settings, confirmation: "transposed = true".into() },
            ));
        }
        None => return None,
    };
    let known =
        top[..at].iter().zip(&header.roles).filter_map(setting).unique_by(|(role, _)| *role);
    let mut settings: Vec<String> =
        known.map(|(role, number)| format!("{role} = {number}")).collect();
    settings.extend(sheet.is_transposed.then(|| "transposed = true".into()));
    settings.push(format!("data = {}", top[at].index + 1));
    let confirmation = format!("data = {}", top[top.len() - 1].index + 2);
    Some((at, Doubt { cause, settings, confirmation }))
}

/// Whether some cell of a row speaks of its column: it has the column's name or a header's word.
fn describes(row: &Row, names: &Row) -> bool {
    row.cells.iter().any(|(column, value)| {
        let text = value.to_string();
        let words = words_of(&text);
        let name = names.text(*column).map(|name| words_of(&name)).unwrap_or_default();
        let has_ending =
            |word: &String| word.char_indices().any(|(at, _)| is_header_word(&word[at..]));
        marks_key(&text)
            || words.iter().any(|word| {
                name.contains(word) || is_id_like(word) || !word.is_ascii() && has_ending(word)
            })
    })
}
