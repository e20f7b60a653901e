//! Finds a table's key column, which identifies rows for the game, and its title column, which
//! names them for people.

use rustc_hash::FxHashSet;

use super::model::{Column, Table};
use crate::config::TableRule;
use crate::record::Value;
use crate::record::declared::marks_key;
use crate::record::naming::{column_subjects, is_bare_id, is_id_like, table_subject, words_of};

/// The column that identifies a table's rows.
#[derive(Clone, Copy)]
pub struct KeyColumn {
    /// The column's index in the table.
    pub index: usize,
    /// The header or the settings name this column as the key. Otherwise it only looks like one.
    pub is_declared: bool,
}

/// Finds the key column. `subjects` are what the table is about, after which its id column may be
/// named.
pub fn key_column(table: &Table, subjects: &[String], rule: &TableRule) -> Option<KeyColumn> {
    let declared = |index: usize| KeyColumn { index, is_declared: true };
    let find = |test: &dyn Fn(&Column) -> bool| table.columns.iter().position(test);
    if let Some(index) = rule
        .key
        .as_ref()
        .and_then(|key| find(&|column| column.name.eq_ignore_ascii_case(key)))
        .or(table.is_keyed.then_some(0))
    {
        return Some(declared(index));
    }
    let is_own_id = |column: &Column| {
        is_id_like(&column.name)
            && column_subjects(&column.name)
                .first()
                .is_some_and(|subject| subjects.contains(subject))
    };
    let rows = table.live_rows().count();
    // A column called "index" that is far to the right and mostly empty or repeated is only an
    // option of some rows.
    let tells_rows_apart =
        |index: &usize| *index < 2 || distinct_values(table, *index).0 * 2 > rows;
    let named = find(&|column| column.flags.iter().any(|flag| marks_key(flag)))
        .or_else(|| find(&|column| is_bare_id(&column.name)).filter(tells_rows_apart))
        .or_else(|| find(&is_own_id));
    if let Some(index) = named {
        // Where most ids repeat, the key is this column together with another.
        let (distinct, filled) = distinct_values(table, index);
        return Some(KeyColumn {
            index,
            is_declared: !table.is_from_data && (filled <= 3 || distinct * 2 > filled),
        });
    }
    // A transposed sheet of settings is one record, and its first value is not a key.
    if rows == 1 && table.live_rows().all(|row| row.number.starts_with(char::is_alphabetic)) {
        return None;
    }
    let looks_like_key = |index: &usize| {
        let (distinct, filled) = distinct_values(table, *index);
        let is_short = |value: &Value| {
            matches!(value.typed(), Value::Int(_))
                || value.as_text().is_some_and(|text| text.len() <= 100 && !text.contains('\n'))
        };
        filled > 0
            && distinct * 10 >= filled * 9
            && (filled * 2 > rows || *index == 0)
            && table.live_rows().filter_map(|row| row.get(*index)).all(is_short)
    };
    let by_name = find(&|column| table.is_from_data && column.name == "name");
    by_name
        .into_iter()
        .chain(0..table.columns.len().min(2))
        .find(looks_like_key)
        .map(|index| KeyColumn { index, is_declared: false })
}

fn distinct_values(table: &Table, column: usize) -> (usize, usize) {
    let values: Vec<String> =
        table.live_rows().filter_map(|row| row.get(column)).map(Value::to_string).collect();
    (values.iter().collect::<FxHashSet<_>>().len(), values.len())
}

/// Finds the column with a row's human-readable name.
pub fn title_column(
    table: &Table,
    key: Option<usize>,
    subjects: &[String],
    rule: &TableRule,
) -> Option<usize> {
    const NAMES: [&str; 10] =
        ["name", "title", "label", "名称", "名字", "名", "标题", "名稱", "名前", "이름"];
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
        &|_, column| {
            rule.title.as_ref().is_some_and(|title| column.name.eq_ignore_ascii_case(title))
        },
        &|_, column| is_name(&column.name),
        &|index, column| is_remark(column) && Some(index) == key.map(|key| key + 1),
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
    let columns = || table.columns.iter().enumerate().filter(|(index, _)| Some(*index) != key);
    tests
        .iter()
        .find_map(|test| columns().find(|(index, column)| test(*index, column) && has_text(*index)))
        .map(|(index, _)| index)
}
