//! Finds the column, or the few columns, that identify a table's rows for the game.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Column, Source, Table, TableRow};
use super::title::names_title;
use crate::config::TableRule;
use crate::record::Value;
use crate::record::declared::marks_key;
use crate::record::naming::{
    column_subjects, composite_key, id_text, is_bare_id, is_id_like, names_step,
};

/// A further part of a key is looked for in so many columns on either side of the first part.
const MAX_PART_DISTANCE: usize = 5;

/// The columns that identify a table's rows.
#[derive(Clone, Default)]
pub struct TableKey {
    /// The columns' indexes in the table. There are none if the table has no key.
    pub columns: Vec<usize>,
    /// The header or the settings name this key. Otherwise it only looks like one.
    pub is_declared: bool,
}

impl TableKey {
    /// A row's key as a handle has it, or `None` if the row lacks the first part.
    pub fn of(&self, row: &TableRow) -> Option<String> {
        row.get(*self.columns.first()?)?;
        Some(composite_key(self.columns.iter().map(|column| row.get(*column).map(id_text))))
    }

    /// Whether the keys hardly ever repeat.
    pub fn is_nearly_unique<'a>(&self, rows: impl Iterator<Item = &'a TableRow>) -> bool {
        let (distinct, filled) = self.count(rows);
        (distinct + 1).max(distinct * 10 / 9) >= filled
    }

    /// How many different keys there are, and how many rows have one. Rows with different tags are
    /// alternatives, and may share a key.
    fn count<'a>(&self, rows: impl Iterator<Item = &'a TableRow>) -> (usize, usize) {
        let keys: Vec<_> = rows.filter_map(|row| Some((self.of(row)?, &row.tag))).collect();
        (keys.iter().collect::<FxHashSet<_>>().len(), keys.len())
    }
}

/// Finds the key. `subjects` are what the table is about, after which its id column may be named.
pub fn find(table: &Table, subjects: &[String], rule: &TableRule) -> TableKey {
    let configured: Option<Vec<usize>> =
        rule.key_columns().map(|name| table.column_called(name)).collect();
    let given =
        configured.filter(|columns| !columns.is_empty()).or(table.is_keyed.then(|| vec![0]));
    if let Some(columns) = given {
        return TableKey { columns, is_declared: true };
    }
    let Some(first) = named_column(table, subjects) else { return unnamed_key(table) };
    let (distinct, filled) = counts(table, &[first]);
    let may_be_meant = table.source == Source::Sheet;
    let composite = (distinct < filled).then(|| composite(table, first)).flatten();
    match composite {
        Some(columns) => TableKey { columns, is_declared: may_be_meant },
        // Where most ids repeat, they only group the rows.
        None => TableKey {
            columns: vec![first],
            is_declared: may_be_meant && (filled <= 3 || distinct * 2 > filled),
        },
    }
}

/// The column whose header says that it is the key, or the key's first part.
fn named_column(table: &Table, subjects: &[String]) -> Option<usize> {
    let find = |test: &dyn Fn(&Column) -> bool| table.columns.iter().position(test);
    let is_own_id = |column: &Column| {
        is_id_like(&column.name)
            && column_subjects(&column.name)
                .first()
                .is_some_and(|subject| subjects.contains(subject))
    };
    let rows = table.live_rows().count();
    // A column called "index" that is far to the right and mostly empty or repeated is only an
    // option of some rows.
    let tells_rows_apart = |index: &usize| {
        let (distinct, filled) = counts(table, &[*index]);
        *index < 2 || distinct * 2 > rows || filled == rows && composite(table, *index).is_some()
    };
    let bare = find(&|column| is_bare_id(&column.name)).filter(tells_rows_apart).or_else(|| {
        table.columns.first().is_some_and(|first| is_bare_id(first.short_name())).then_some(0)
    });
    // Some exporters flag every column that can be looked up.
    let is_only_lookup = |index: &usize| {
        let (distinct, filled) = counts(table, &[*index]);
        bare.is_some_and(|bare| {
            bare != *index && distinct < filled && counts(table, &[bare]) == (rows, rows)
        })
    };
    find(&is_flagged).filter(|index| !is_only_lookup(index)).or(bare).or_else(|| find(&is_own_id))
}

fn unnamed_key(table: &Table) -> TableKey {
    let rows = table.live_rows().count();
    // A transposed sheet of settings is one record, and its first value is not a key.
    if rows == 1 && table.live_rows().all(|row| row.number.starts_with(char::is_alphabetic)) {
        return TableKey::default();
    }
    let looks_like_key = |index: &usize| {
        let (distinct, filled) = counts(table, &[*index]);
        filled > 0
            && distinct * 10 >= filled * 9
            && (filled * 2 > rows || *index == 0)
            && holds_short_values(table, *index)
    };
    let by_name = table
        .columns
        .iter()
        .position(|column| table.source == Source::Data && column.name == "name");
    let single =
        |index: usize| (index < table.columns.len() && looks_like_key(&index)).then(|| vec![index]);
    let columns = by_name
        .and_then(single)
        .or_else(|| single(0))
        .or_else(|| {
            (rows > 1 && holds_short_values(table, 0)).then(|| composite(table, 0)).flatten()
        })
        .or_else(|| single(1));
    TableKey { columns: columns.unwrap_or_default(), is_declared: false }
}

/// The columns that, beginning with `first`, tell apart the rows which share its value.
///
/// A duplicate that was made by mistake differs in some column too. So the header has to flag the
/// further parts, or many rows have to share an id, or each id has to count its rows up alike.
fn composite(table: &Table, first: usize) -> Option<Vec<usize>> {
    let columns = || table.columns.iter().enumerate();
    let flagged: Vec<usize> =
        columns().filter(|(_, column)| is_flagged(column)).map(|(index, _)| index).collect();
    if flagged.len() > 1 && flagged[0] == first {
        return Some(flagged);
    }
    let (distinct, filled) = counts(table, &[first]);
    let is_habit = filled - distinct >= 2 && (filled - distinct) * 4 >= filled;
    let is_step =
        |column: &Column| names_step(column.short_name()) || names_step(&column.description);
    let near = columns().skip(first + 1).take(MAX_PART_DISTANCE);
    // Ids count only where nothing stands between them and the first part.
    let ids = near.clone().take_while(|(_, column)| {
        is_id_like(column.short_name()) && is_id_like(table.columns[first].short_name())
    });
    let before = columns().take(first).rev().take(MAX_PART_DISTANCE);
    let steps = near.chain(before).filter(|(_, column)| is_step(column));
    let is_filled = |index: &usize| {
        holds_short_values(table, *index)
            && table
                .live_rows()
                .filter(|row| row.get(first).is_some() && row.get(*index).is_some())
                .count()
                * 10
                >= filled * 9
    };
    let parts = steps.chain(ids).map(|(index, _)| index).unique().filter(is_filled).collect_vec();
    let pairs = parts.iter().map(|part| vec![first, *part]);
    let triples = parts.iter().sorted().tuple_combinations().map(|(a, b)| vec![first, *a, *b]);
    // Rows with one id and different names are more likely two things than two levels of one.
    let name = table.columns.iter().position(|column| names_title(column.short_name()));
    let is_renamed = name
        .is_some_and(|name| (counts(table, &[first, name]).0 - distinct) * 2 > filled - distinct);
    let is_meant = |key: &Vec<usize>| {
        let is_counted = || key.len() == 2 && counts_up(table, first, key[1]);
        let is_of_ids = is_id_like(table.columns[key[1]].short_name());
        if is_renamed && !is_of_ids { is_habit && is_counted() } else { is_habit || is_counted() }
    };
    let keys = pairs.chain(triples).filter(is_meant);
    let (unique, others): (Vec<_>, Vec<_>) = keys.partition(|key| counts(table, key).0 == filled);
    let is_nearly_unique = |key: &Vec<usize>| {
        TableKey { columns: key.clone(), is_declared: false }.is_nearly_unique(table.live_rows())
    };
    // A pair with one duplicate is likelier than a triple, unless all three are ids.
    let pair = |keys: &[Vec<usize>]| {
        keys.iter().find(|key| key.len() == 2 && is_nearly_unique(key)).cloned()
    };
    let of_ids =
        |key: &&Vec<usize>| key.iter().all(|index| is_id_like(&table.columns[*index].name));
    pair(&unique)
        .or_else(|| unique.iter().find(of_ids).cloned())
        .or_else(|| pair(&others).filter(|_| filled > 4))
        .or_else(|| unique.into_iter().next())
}

/// Whether the rows of every id are numbered 0, 1, 2 or 1, 2, 3 in the column `step`.
fn counts_up(table: &Table, id: usize, step: usize) -> bool {
    let mut steps: FxHashMap<String, Vec<Option<f64>>> = FxHashMap::default();
    for row in table.live_rows() {
        let Some(id) = row.get(id) else { continue };
        steps.entry(id_text(id)).or_default().push(row.get(step).and_then(Value::as_number));
    }
    [0, 1].into_iter().any(|start| {
        steps
            .values()
            .all(|steps| steps.iter().zip(start..).all(|(step, due)| *step == Some(f64::from(due))))
    })
}

fn is_flagged(column: &Column) -> bool {
    column.flags.iter().any(|flag| marks_key(flag))
}

fn holds_short_values(table: &Table, column: usize) -> bool {
    table.live_rows().filter_map(|row| row.get(column)).all(|value| {
        matches!(value.typed(), Value::Int(_))
            || value.as_text().is_some_and(|text| text.len() <= 100 && !text.contains('\n'))
    })
}

fn counts(table: &Table, columns: &[usize]) -> (usize, usize) {
    TableKey { columns: columns.to_vec(), is_declared: false }.count(table.live_rows())
}
