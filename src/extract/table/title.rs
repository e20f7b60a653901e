//! Finds a table's title column, which names its rows for people.

use super::model::{Column, Table};
use crate::config::TableRule;
use crate::record::naming::{table_subject, words_of};

const NAMES: [&str; 10] =
    ["name", "title", "label", "名称", "名字", "名", "标题", "名稱", "名前", "이름"];

/// Whether a column is plainly called "name".
pub fn names_title(column: &str) -> bool {
    NAMES.contains(&words_of(column).concat().as_str())
}

/// Finds the column with a row's human-readable name.
pub fn title_column(
    table: &Table,
    key: &[usize],
    subjects: &[String],
    rule: &TableRule,
) -> Option<usize> {
    const REMARKS: [&str; 7] = ["备注", "備註", "注释", "remark", "comment", "note", "memo"];
    let is_name = |text: &str| {
        let words = words_of(text).concat();
        let about = NAMES.iter().find_map(|name| words.strip_suffix(name));
        about.is_some_and(|about| {
            ["", "display", "显示"].contains(&about) || subjects.contains(&table_subject(about))
        })
    };
    let is_remark = |column: &Column| {
        column.is_unnamed || REMARKS.iter().any(|word| column.name.to_lowercase().contains(word))
    };
    type Test<'a> = &'a dyn Fn(usize, &Column) -> bool;
    let tests: [Test<'_>; 5] = [
        &|index, _| rule.title.as_ref().and_then(|title| table.column_called(title)) == Some(index),
        &|index, column| {
            is_name(&column.name) || index <= key.len() && is_name(column.short_name())
        },
        &|index, column| is_remark(column) && Some(index) == key.last().map(|key| key + 1),
        &|_, column| is_name(&column.description),
        &|_, column| {
            words_of(&column.name).first().is_some_and(|word| NAMES[..2].contains(&word.as_str()))
        },
    ];
    let has_text = |index: usize| {
        table
            .live_rows()
            .take(100)
            .any(|row| row.get(index).is_some_and(|value| value.as_text().is_some()))
    };
    let columns = || table.columns.iter().enumerate().filter(|(index, _)| !key.contains(index));
    tests
        .iter()
        .find_map(|test| columns().find(|(index, column)| test(*index, column) && has_text(*index)))
        .map(|(index, _)| index)
}
