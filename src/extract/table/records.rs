//! Turns a table into records: one for the table, then its columns, then its rows.

use arcstr::ArcStr;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::key::{self, TableKey};
use super::model::{Column, Source, Table, TableRow, cell_name};
use super::title::title_column;
use super::{column_records, rules};
use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::extract::{prose_mentions, value_mentions};
use crate::record::code::DUPLICATE_KEY;
use crate::record::naming::{self, is_default_sheet_name};
use crate::record::{Fields, Key, Kind, Ordinal, Value, path};
use crate::util::text::{counted, first_sentence, one_line, some_of};

const MAX_DUPLICATES: usize = 50;
/// A row is compared with at most so many alternatives that share its key.
const MAX_TAGS: usize = 100;

/// A row's tag, and the name of its key's cell.
type TaggedCell = (Option<String>, String);

struct Writer<'a> {
    ordinal: Ordinal,
    /// The table's name in a handle such as `Cards[1004]`.
    handle: String,
    columns: &'a [Column],
    names: Vec<ArcStr>,
    /// For each column, whether its name says that its cells name files or classes.
    names_files: Vec<bool>,
    key: TableKey,
    source: Source,
    title: Option<usize>,
    checks_keys: bool,
    /// For each key, the tags that it has been seen with, and the cell where each first was.
    seen: FxHashMap<String, SmallVec<[TaggedCell; 1]>>,
    duplicates: usize,
}

/// Adds the records of a table below `parent`, and returns the table's ordinal.
pub fn add_table(
    mut table: Table,
    parent: Ordinal,
    rule: &TableRule,
    builder: &mut Builder,
) -> Ordinal {
    let (handle, subjects, key) = identify(&table, builder.path(), rule);
    let stem = path::stem(builder.path()).to_owned();
    let aliases = aliases(&table, &stem);
    let ordinal = builder.add(parent, Kind::Table, &table.name);
    builder.add_key(Key::name(&handle), ordinal);
    // No column of the game's data refers to a table in a document.
    for alias in aliases.iter().filter(|_| table.source != Source::Document) {
        naming::table_subjects(alias)
            .for_each(|subject| builder.add_key(Key::table(&subject), ordinal));
    }
    rules::note_columns(&table, rule, builder);
    // Luban keeps its schema in tables too.
    if table.source != Source::Document
        && ["input", "parent"]
            .iter()
            .any(|name| table.columns.iter().any(|column| column.name == *name))
        && table.columns.iter().any(|column| column.name == "full_name")
    {
        builder.add_key(Key::table_schema(), ordinal);
    }

    let title = title_column(&table, &key.columns, &subjects, rule);
    if let (Some(first), Source::Sheet) = (key.columns.first(), table.source) {
        table.rows =
            join_continuations(std::mem::take(&mut table.rows), &table.columns, *first, title);
    }
    describe(&table, ordinal, &key, title, builder);
    if let Some(globs) = &rule.exports {
        builder.record(ordinal).fields.push("exports", globs.clone());
        builder.add_key(Key::exporting(), ordinal);
    }
    column_records::add(&table, &handle, ordinal, &key, rule, builder);
    let checks_keys = key.columns.first().is_some_and(|first| {
        // In a data file, an id is a key only if it hardly ever repeats.
        let is_id = naming::is_bare_id(&table.columns[*first].name);
        key.is_declared
            || table.source != Source::Document
                && is_id == (table.source == Source::Data)
                && key.is_nearly_unique(table.live_rows())
    });
    let rows = std::mem::take(&mut table.rows);
    builder.reserve(rows.len());
    let mut writer = Writer {
        ordinal,
        handle,
        columns: &table.columns,
        names: table.columns.iter().map(|column| column.name.as_str().into()).collect(),
        names_files: table
            .columns
            .iter()
            .map(|column| {
                naming::names_files(&column.name) || naming::names_files(&column.description)
            })
            .collect(),
        key,
        title,
        source: table.source,
        checks_keys,
        seen: FxHashMap::default(),
        duplicates: 0,
    };
    rows.into_iter().for_each(|row| writer.add_row(row, builder));
    if let more @ 1.. = writer.duplicates.saturating_sub(MAX_DUPLICATES) {
        builder.problem(
            DUPLICATE_KEY.if_sure(writer.key.is_declared),
            None,
            format!("{} has {more} more keys that are there twice", writer.handle),
        );
    }
    ordinal
}

/// Returns a table's name in handles, the subjects of its names, and its key.
pub fn identify(table: &Table, file: &str, rule: &TableRule) -> (String, Vec<String>, TableKey) {
    let aliases = aliases(table, path::stem(file));
    let named = aliases.iter().filter(|alias| !is_default_sheet_name(alias));
    let subjects: Vec<String> = named.map(|alias| naming::table_subject(alias)).collect();
    let key = key::find(table, &subjects, rule);
    (aliases[0].to_owned(), subjects, key)
}

/// The names that a table goes by, beginning with the one that handles have.
fn aliases<'a>(table: &'a Table, stem: &'a str) -> Vec<&'a str> {
    let handle = if is_default_sheet_name(&table.name) { stem } else { &table.name };
    let title = table.title.as_deref().filter(|title| title.len() <= 40);
    [handle, &table.name, stem].into_iter().chain(title).collect()
}

/// Adds a section for a sheet, or a part of one, that is not a table.
pub fn add_prose(name: &str, at: String, text: &str, builder: &mut Builder) -> Ordinal {
    let ordinal = builder.add(FILE, Kind::Section, name);
    builder.give_text(ordinal, text);
    prose_mentions::mention(text, ordinal, builder);
    let record = builder.record(ordinal);
    record.summary = first_sentence(
        text.lines().next().and_then(|line| line.split_once(": ")).map_or(text, |(_, cells)| cells),
    );
    record.fields.push("layout", "prose");
    record.at = Some(at);
    ordinal
}

/// Joins each row that has no key and no name to the row above, which it continues with further
/// list items.
fn join_continuations(
    rows: Vec<TableRow>,
    columns: &[Column],
    key: usize,
    title: Option<usize>,
) -> Vec<TableRow> {
    let mut joined: Vec<TableRow> = Vec::with_capacity(rows.len());
    let mut last_live: Option<usize> = None;
    for row in rows {
        let is_nameless = row.get(key).is_none()
            && title.is_none_or(|title| row.get(title).is_none())
            && !row.is_commented_out;
        let is_before_key = row.cells.first().is_some_and(|(column, _)| {
            (*column as usize) < key && !columns[*column as usize].is_unnamed
        });
        match last_live.filter(|_| is_nameless && !is_before_key) {
            Some(above) => {
                joined[above].cells.extend(row.cells);
                joined[above].notes.extend(row.notes);
                joined[above].tag = joined[above]
                    .tag
                    .take()
                    .into_iter()
                    .chain(row.tag)
                    .dedup()
                    .reduce(|all, more| format!("{all} {more}"));
            }
            None => {
                last_live = if row.is_commented_out {
                    last_live.filter(|_| row.get(key).is_none())
                } else {
                    Some(joined.len())
                };
                joined.push(row);
            }
        }
    }
    joined
}

fn describe(
    table: &Table,
    ordinal: Ordinal,
    key: &TableKey,
    title: Option<usize>,
    builder: &mut Builder,
) {
    let mut seen = FxHashSet::default();
    let names: Vec<&str> = table
        .columns
        .iter()
        .map(|column| column.name.as_str())
        .filter(|name| seen.insert(*name))
        .collect();
    let count = table.live_rows().count();
    let record = builder.record(ordinal);
    record.summary =
        one_line(&format!("{} of {}", counted(count, "row"), some_of(&names, 10)), 200);
    (record.at, record.line) = (table.at.clone(), table.line);
    record.title = table.title.as_deref().map(|title| one_line(title, 100));
    record.fields.push("rows", count as i64);
    record
        .fields
        .push_filled("key", key.columns.iter().map(|index| &table.columns[*index].name).join("+"));
    record.fields.push_filled("title_column", title.map_or("", |title| &table.columns[title].name));
    record.fields.push_filled("layout", table.layout.as_str());
    record.fields.push_filled("remarks", table.remarks.clone());
}

/// A key may be a whole paragraph, as in a file of translations.
fn shown_key(key: &str) -> String {
    one_line(key, 200)
}

impl Writer<'_> {
    fn add_row(&mut self, mut row: TableRow, builder: &mut Builder) {
        self.unwrap_items(&mut row.cells);
        let key = self.key.of(&row).filter(|_| !row.is_commented_out);
        let is_data = !row.is_commented_out && self.source != Source::Document;
        let name = key.as_ref().map_or_else(|| format!("row {}", row.number), |key| shown_key(key));
        let ordinal = builder.add(
            self.ordinal,
            if row.is_commented_out { Kind::Entry } else { Kind::Row },
            &name,
        );
        let title = self
            .title
            .and_then(|title| row.get(title))
            .filter(|_| !row.is_commented_out)
            .map(|title| one_line(&title.to_string(), 80));
        if let Some(key) = key {
            // The first part of a key finds all rows that share it.
            if let [first, _, ..] = self.key.columns[..] {
                row.get(first)
                    .into_iter()
                    .for_each(|id| builder.add_key(Key::name(&naming::id_text(id)), ordinal));
            }
            self.check_unique(key, &row, builder);
        }
        if let Some(title) = title.as_ref().filter(|title| title.len() <= 60) {
            builder.add_key(Key::name(title), ordinal);
            naming::title_opening(title)
                .filter(|_| is_data)
                .into_iter()
                .for_each(|opening| builder.add_key(Key::title(&opening), ordinal));
        }
        let mut fields = Fields::with_capacity(row.cells.len());
        let mut values = String::new();
        for (column, value) in row.cells {
            let index = column as usize;
            if is_data {
                value_mentions::mention(
                    &value,
                    &self.names[index],
                    self.names_files[index],
                    ordinal,
                    row.line,
                    builder,
                );
                value_mentions::mention_inner_ids(&value, ordinal, row.line, builder);
            }
            if values.len() < 80
                && (!self.key.columns.contains(&index) || row.is_commented_out)
                && Some(index) != self.title
            {
                values.extend([
                    if values.is_empty() { "" } else { ", " },
                    &self.names[index],
                    "=",
                    &one_line(&value.to_string(), 80),
                ]);
            }
            fields.push(self.names[index].clone(), value);
        }
        row.notes.into_iter().for_each(|(column, note)| {
            fields.push(format!("{} (note)", self.names[column as usize]), note)
        });
        row.tag.into_iter().for_each(|tag| fields.push("(tag)", Value::from(tag)));
        let record = builder.record(ordinal);
        record.summary = if row.is_commented_out { format!("Not a row: {values}") } else { values };
        (record.title, record.fields, record.at, record.line) = (title, fields, row.at, row.line);
    }

    /// Where a list takes several cells of a row, replaces each one-item list with its item.
    fn unwrap_items(&self, cells: &mut [(u32, Value)]) {
        for place in 0..cells.len() {
            let (column, value) = &cells[place];
            let Value::Written(written) = value else { continue };
            let (text, Value::List(items)) = &**written else { continue };
            let is_namesake = |(other, _): &&(u32, Value)| {
                self.names[*other as usize] == self.names[*column as usize]
            };
            if let [item] = items.as_slice()
                && cells.iter().filter(is_namesake).nth(1).is_some()
            {
                cells[place].1 = Value::written(text.clone(), item.clone());
            }
        }
    }

    /// Reports a duplicate key. Rows with different tags are alternatives, and may share a key.
    fn check_unique(&mut self, key: String, row: &TableRow, builder: &mut Builder) {
        let Some(column) = self.key.columns.first().filter(|_| self.checks_keys) else { return };
        let cell = cell_name(&self.columns[*column], row);
        // A row outside every `#if` is in each export.
        let is_conditional =
            |tag: &Option<String>| tag.as_ref().is_none_or(|tag| tag.starts_with('#'));
        let clashes = |tag: &Option<String>| {
            *tag == row.tag
                || (tag.is_none() || row.tag.is_none())
                    && is_conditional(tag)
                    && is_conditional(&row.tag)
        };
        let earlier = self.seen.entry(key.clone()).or_default();
        let Some((_, first)) = earlier.iter().take(MAX_TAGS).find(|(tag, _)| clashes(tag)) else {
            return earlier.push((row.tag.clone(), cell));
        };
        self.duplicates += 1;
        if self.duplicates <= MAX_DUPLICATES {
            let message = format!(
                "{}[{}] is there twice: at {first} and at {cell}",
                self.handle,
                shown_key(&key)
            );
            builder.problem(DUPLICATE_KEY.if_sure(self.key.is_declared), row.line, message);
        }
    }
}
