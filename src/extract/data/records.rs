//! Writes a data tree down as tables and entries.

use indexmap::IndexSet;

use super::tree::{Data, Shape};
use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::extract::naming_cells;
use crate::extract::table::{Column, Table, TableRow, add_table};
use crate::record::naming::is_id_like;
use crate::record::{Fields, Kind, Ordinal, Value, path};
use crate::util::text::{one_line, some_of};

/// Below this, values stay inside their entry.
const MAX_ENTRY_DEPTH: usize = 4;
/// A value with no more in it than this stays inside its entry too.
const SMALL: usize = 6;

struct Writer<'a> {
    lines: Vec<&'a str>,
    rule: &'a TableRule,
    builder: &'a mut Builder,
}

pub fn write(tree: Data, source: &str, rule: &TableRule, builder: &mut Builder) {
    let stem = path::stem(builder.path()).to_owned();
    let mut writer = Writer { lines: source.lines().collect(), rule, builder };
    let is_one_table = is_table(&tree);
    let summary = match tree.shape {
        Shape::Map(pairs) if !is_one_table => {
            let summary = some_of(&pairs.iter().map(|(name, _)| name).collect::<Vec<_>>(), 10);
            pairs.into_iter().for_each(|(name, data)| writer.add(FILE, &name, data, 1));
            summary
        }
        _ => {
            writer.add(FILE, &stem, tree, 1);
            writer.builder.record(FILE + 1).summary.clone()
        }
    };
    builder.file().summary = one_line(&summary, 200);
}

/// A list of like objects, or several like objects under their ids.
fn is_table(data: &Data) -> bool {
    let items: Vec<&Data> = match &data.shape {
        // A list that is indexed by id has gaps.
        Shape::List(items) => items.iter().filter(|item| !item.is_null()).take(200).collect(),
        Shape::Map(pairs)
            if pairs.len() >= 3 || pairs.iter().all(|(name, _)| name.parse::<u64>().is_ok()) =>
        {
            pairs.iter().map(|(_, item)| item).take(200).collect()
        }
        _ => return false,
    };
    let Some(objects) = items
        .iter()
        .map(|item| item.pairs())
        .collect::<Option<Vec<_>>>()
        .filter(|objects| !objects.is_empty())
    else {
        return false;
    };
    let names: IndexSet<&str> =
        objects.iter().flat_map(|pairs| pairs.iter().map(|(name, _)| name.as_str())).collect();
    let is_shared = |name: &&&str| {
        objects.iter().filter(|pairs| pairs.iter().any(|(own, _)| own == **name)).count() * 10
            >= objects.len() * 8
    };
    let shared = names.iter().take(200).filter(is_shared).count();
    let mean_width = objects.iter().map(|pairs| pairs.len()).sum::<usize>() / objects.len();
    let is_flat = objects
        .iter()
        .all(|pairs| pairs.iter().any(|(_, value)| matches!(value.shape, Shape::Scalar(_))));
    shared > 0 && is_flat && (matches!(data.shape, Shape::List(_)) || shared * 2 >= mean_width)
}

impl Writer<'_> {
    fn add(&mut self, parent: Ordinal, name: &str, data: Data, depth: usize) {
        let name = one_line(if name.is_empty() { "(no name)" } else { name }, 200);
        if is_table(&data) {
            add_table(table(name, data), parent, self.rule, self.builder);
            return;
        }
        let (ordinal, line) = (self.builder.add(parent, Kind::Entry, &name), data.line);
        let is_nested = |child: &Data| {
            matches!(child.shape, Shape::Map(_))
                || matches!(&child.shape, Shape::List(items) if items.iter().any(|item| item.pairs().is_some()))
        };
        let pairs = match data.shape {
            Shape::Map(pairs) => pairs,
            Shape::List(items) if items.iter().any(is_nested) => items
                .into_iter()
                .zip(1..)
                .map(|(item, number)| (number.to_string(), item))
                .collect(),
            shape => vec![("value".to_owned(), Data { line, shape })],
        };
        let mut fields = Fields::default();
        let mut inner_names = Vec::new();
        for (key, child) in pairs {
            if depth < MAX_ENTRY_DEPTH
                && is_nested(&child)
                && (child.size(SMALL + 1) > SMALL || is_table(&child) && child.size(3) > 2)
            {
                self.add(ordinal, &key, child, depth + 1);
                inner_names.push(key);
                continue;
            }
            let (via, line) = (if key == "value" { &name } else { &key }, child.line);
            let value = if is_id_like(via) { child.into_cell() } else { child.into_value() };
            naming_cells::mention(
                &value,
                via,
                crate::record::naming::names_files(via),
                ordinal,
                Some(line),
                self.builder,
            );
            naming_cells::mention_ids(&value, via, ordinal, Some(line), self.builder);
            fields.push(key, value);
        }
        let shown = |(key, value): (&str, &Value)| {
            if key == "value" { value.to_string() } else { format!("{key}={value}") }
        };
        let values: Vec<String> =
            fields.iter().take(12).map(shown).chain(inner_names.into_iter().take(12)).collect();
        let comment = self.comment_above(line);
        let record = self.builder.record(ordinal);
        record.summary = one_line(&comment.unwrap_or_else(|| values.join(", ")), 160);
        (record.fields, record.line) = (fields, Some(line));
    }

    fn comment_above(&self, line: u32) -> Option<String> {
        let above = self.lines.get((line as usize).checked_sub(2)?)?.trim();
        let words = ["#", ";", "//", "<!--"]
            .into_iter()
            .find_map(|mark| above.strip_prefix(mark))?
            .trim_end_matches("-->")
            .trim();
        (words.contains(char::is_alphabetic) && !words.contains('=')).then(|| words.to_owned())
    }
}

fn table(name: String, data: Data) -> Table {
    let is_keyed = matches!(data.shape, Shape::Map(_));
    let items: Vec<(Option<String>, Data)> = match data.shape {
        Shape::Map(pairs) => pairs.into_iter().map(|(key, item)| (Some(key), item)).collect(),
        Shape::List(items) => items.into_iter().map(|item| (None, item)).collect(),
        Shape::Scalar(_) => Vec::new(),
    };
    let mut names: IndexSet<String> = is_keyed.then(|| "(key)".to_owned()).into_iter().collect();
    let mut rows = Vec::with_capacity(items.len());
    for ((key, item), number) in items.into_iter().zip(1_usize..) {
        if item.is_null() && key.is_none() {
            continue;
        }
        let line = item.line;
        let pairs = if let Shape::Map(pairs) = item.shape {
            pairs
        } else {
            vec![("value".to_owned(), item)]
        };
        let cells = pairs
            .into_iter()
            .map(|(name, value)| (names.insert_full(name).0 as u32, value.into_cell()));
        let cells = key.map(|key| (0, key.into())).into_iter().chain(cells).collect();
        rows.push(TableRow {
            cells,
            number: number.to_string(),
            line: Some(line),
            ..TableRow::default()
        });
    }
    let columns = names.into_iter().map(|name| Column { name, ..Column::default() }).collect();
    Table {
        name,
        line: Some(data.line),
        columns,
        rows,
        is_keyed,
        is_from_data: true,
        ..Table::default()
    }
}
