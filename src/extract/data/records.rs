//! Turns a data tree into the records of tables and entries.

use indexmap::IndexSet;

use super::tree::{Data, Shape};
use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::extract::limits::check_size;
use crate::extract::table::{Column, Source, Table, TableRow, add_table, rule_for};
use crate::extract::value_mentions;
use crate::record::naming::{is_id_like, names_files};
use crate::record::{Fields, Kind, Ordinal, Unread, Value, path};
use crate::util::text::{one_line, some_of};

/// The name of the first column of a table whose rows are stored under their keys.
pub const KEY_COLUMN: &str = "(key)";
/// A value that is nested deeper than this stays in the fields of its entry.
const MAX_ENTRY_DEPTH: usize = 4;
/// An object with at most this many values also stays in the fields of its entry.
const MAX_INLINE_VALUES: usize = 6;

struct Writer<'a> {
    lines: Vec<&'a str>,
    rules: &'a [&'a TableRule],
    builder: &'a mut Builder,
}

/// Adds the records of a parsed file, and gives the file its summary.
pub fn write(
    tree: Data,
    source: &str,
    rules: &[&TableRule],
    builder: &mut Builder,
) -> Result<(), Unread> {
    check_size(count_records(&tree, 0), 0)?;
    let stem = path::stem(builder.path()).to_owned();
    let mut writer = Writer { lines: source.lines().collect(), rules, builder };
    let is_one_table = is_table(&tree);
    let summary = match tree.shape {
        Shape::Map(pairs) if !is_one_table => {
            let summary = some_of(&pairs.iter().map(|(name, _)| name).collect::<Vec<_>>(), 10);
            for (name, data) in pairs {
                writer.add(FILE, &name, data, 1);
            }
            summary
        }
        _ => {
            let first = writer.builder.next_ordinal();
            writer.add(FILE, &stem, tree, 1);
            writer.builder.record(first).summary.clone()
        }
    };
    builder.file().summary = one_line(&summary, 200);
    Ok(())
}

/// About how many records a value gives.
fn count_records(data: &Data, depth: usize) -> usize {
    let (items, pairs) = (data.items(), data.pairs().unwrap_or_default());
    if is_table(data) {
        return items.len() + pairs.len();
    }
    let children = items.iter().chain(pairs.iter().map(|(_, child)| child));
    let apart = children.filter(|child| depth == 0 && items.is_empty() || is_entry(child, depth));
    1 + apart.map(|child| count_records(child, depth + 1)).sum::<usize>()
}

fn is_nested(data: &Data) -> bool {
    data.pairs().is_some() || data.items().iter().any(|item| item.pairs().is_some())
}

/// Whether a value inside an entry gets a record of its own.
fn is_entry(child: &Data, depth: usize) -> bool {
    depth < MAX_ENTRY_DEPTH
        && is_nested(child)
        && (child.size(MAX_INLINE_VALUES + 1) > MAX_INLINE_VALUES
            || is_table(child) && child.size(3) > 2)
}

/// Whether a value is a list of similar objects, or a map from ids to similar objects.
pub fn is_table(data: &Data) -> bool {
    let items: Vec<&Data> = match &data.shape {
        // A list that is indexed by id has nulls in its gaps.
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
            let rule = rule_for(&name, self.rules, self.builder);
            add_table(tree_table(name, data), parent, &rule, self.builder);
            return;
        }
        let ordinal = self.builder.add(parent, Kind::Entry, &name);
        let line = data.line;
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
            if is_entry(&child, depth) {
                self.add(ordinal, &key, child, depth + 1);
                inner_names.push(key);
                continue;
            }
            let via = if key == "value" { &name } else { &key };
            let line = child.line;
            let value = if is_id_like(via) { child.into_cell() } else { child.into_value() };
            value_mentions::mention(
                &value,
                via,
                names_files(via),
                ordinal,
                Some(line),
                self.builder,
            );
            value_mentions::mention_ids(&value, via, ordinal, Some(line), self.builder);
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
        record.fields = fields;
        record.line = Some(line);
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

fn tree_table(name: String, data: Data) -> Table {
    let is_keyed = matches!(data.shape, Shape::Map(_));
    let items: Vec<(Option<String>, Data)> = match data.shape {
        Shape::Map(pairs) => pairs.into_iter().map(|(key, item)| (Some(key), item)).collect(),
        Shape::List(items) => items.into_iter().map(|item| (None, item)).collect(),
        Shape::Scalar(_) => Vec::new(),
    };
    let rows =
        items.into_iter().zip(1..).filter(|((key, item), _)| key.is_some() || !item.is_null());
    let rows = rows.map(|((key, item), number)| {
        let line = item.line;
        let pairs = if let Shape::Map(pairs) = item.shape {
            pairs
        } else {
            vec![("value".to_owned(), item)]
        };
        let key = key.map(|key| (KEY_COLUMN.to_owned(), key.into()));
        let cells = pairs.into_iter().map(|(name, value)| (name, value.into_cell()));
        (number, Some(line), key.into_iter().chain(cells).collect())
    });
    table(name, Some(data.line), is_keyed, rows)
}

/// Makes a table of rows that are each given as their number, their line and their named cells.
/// If the table `is_keyed`, each row begins with a cell named [`KEY_COLUMN`].
pub fn table(
    name: String,
    line: Option<u32>,
    is_keyed: bool,
    rows: impl Iterator<Item = (usize, Option<u32>, Vec<(String, Value)>)>,
) -> Table {
    let mut names = IndexSet::<String>::from_iter(is_keyed.then(|| KEY_COLUMN.to_owned()));
    let rows = rows
        .map(|(number, line, cells)| {
            // Collecting would keep the larger buffer of the named cells.
            let mut numbered = Vec::with_capacity(cells.len());
            numbered.extend(
                cells.into_iter().map(|(name, cell)| (names.insert_full(name).0 as u32, cell)),
            );
            TableRow { cells: numbered, number: number.to_string(), line, ..TableRow::default() }
        })
        .collect();
    let columns = names.into_iter().map(|name| Column { name, ..Column::default() }).collect();
    Table { name, line, columns, rows, is_keyed, source: Source::Data, ..Table::default() }
}
