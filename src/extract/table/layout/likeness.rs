//! Compares a row with the rows below it, to tell whether it is one of them.

use super::roles;
use super::shape::{is_comment_mark, is_compound_name, is_datum, is_header_word, share};
use crate::extract::table::grid::{Row, text_of};
use crate::record::declared::{is_flag, type_of};

/// Whether a row's first cell is a word of the same sort as the keys below it.
pub fn is_like_keys(row: &Row, below: &[Row]) -> bool {
    let Some((column, first)) = row.cells.first() else { return false };
    let key = text_of(first);
    let sort =
        |text: &str| (text.is_ascii(), text.contains(' '), text.starts_with(char::is_lowercase));
    let keys = below.iter().filter(|other| other.columns().next() == Some(*column));
    let words = keys
        .map(|other| &other.cells[0].1)
        .map(|key| (!is_datum(key)).then(|| sort(&text_of(key))));
    let (alike, all) = words
        .fold((0, 0), |(alike, all), own| (alike + usize::from(own == Some(sort(&key))), all + 1));
    alike * 2 > all && (!is_heading(&key) || is_compound_name(&key))
}

/// Whether a first row is data: its key begins as the keys below do, or its cells recur below.
pub fn is_like_data(row: &Row, below: &[Row]) -> bool {
    let column_of = |column: u32| below.iter().filter_map(move |other| other.text(column));
    let prefix = |key: &str| {
        key.find(|c: char| c.is_ascii_digit() || "_.".contains(c)).map(|end| key[..end].to_owned())
    };
    let Some((column, first)) = row.cells.first() else { return false };
    let own = prefix(&text_of(first)).filter(|prefix| prefix.len() > 1);
    let shares_prefix = own.is_some() && share(column_of(*column), |key| prefix(key) == own) > 0.5;
    let recurs = |(column, value): &&(u32, _)| {
        !is_datum(value) && column_of(*column).any(|text| text == text_of(value))
    };
    let is_repeated = below.iter().any(|other| other.cells == row.cells);
    !row.texts().any(|text| is_heading(&text))
        && (shares_prefix && !row.texts().skip(1).all(|text| text.len() < 6 && !text.contains(' '))
            || !is_repeated && row.cells.iter().filter(recurs).count() * 2 >= row.cells.len())
}

/// Whether a cell is of a sort that headers have.
pub fn is_heading(text: &str) -> bool {
    is_header_word(text)
        || is_flag(text)
        || is_comment_mark(text)
        || type_of(text).is_some()
        || roles::of_label(text).is_some()
}
