//! Extracts what a studio's own reader prints about a file of an in-house format.
//!
//! `schemas/reader-output.json` describes that output.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::builder::{Builder, FILE};
use super::level::{self, Placed};
use super::table::{Table, add_table};
use super::unread::unreadable;
use super::{data, prose_mentions, value_mentions};
use crate::config::TableRule;
use crate::record::Code;
use crate::record::code::READER;
use crate::record::{
    Address, Fields, Kind, LinkKind, Naming, Ordinal, Severity, Start, Target, Unread, Value,
};
use crate::util::decode;
use crate::util::text::one_line;

/// What a reader prints for one file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReaderOutput {
    /// The kind of the file itself: `file`, `level` or `asset`.
    kind: Option<Kind>,
    /// One line about the file.
    summary: Option<String>,
    /// The file's records. A record comes after its parent.
    #[serde(default)]
    records: Vec<ReadRecord>,
    #[serde(default)]
    mentions: Vec<ReadMention>,
    #[serde(default)]
    problems: Vec<ReadProblem>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadRecord {
    /// The name by which other records and mentions of this output refer to it. By default it is
    /// the `name`.
    id: Option<String>,
    /// Any kind but `folder`, `file` and `column`. The rows under a `table` give it its columns.
    kind: Kind,
    name: String,
    /// The `id` of the record that it is in. By default the file.
    parent: Option<String>,
    line: Option<u32>,
    summary: Option<String>,
    /// Text to search and show, as a section has.
    text: Option<String>,
    /// A level's records take `type`, `position`, `size`, `active`, `tags` and `properties`. Any
    /// other name is a property.
    #[serde(default)]
    fields: Map<String, Json>,
}

/// A link to one of `path`, `name` and `record`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadMention {
    /// The `id` of the record that holds the link. By default it is the file.
    from: Option<String>,
    /// By default `refers`.
    kind: Option<LinkKind>,
    /// A file, from the project's root.
    path: Option<String>,
    /// A class, `Class.method` or a row's id.
    name: Option<String>,
    /// The `id` of a record of this output.
    record: Option<String>,
    /// The property or event that holds the link.
    #[serde(default)]
    via: String,
    line: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadProblem {
    severity: Severity,
    message: String,
    line: Option<u32>,
}

fn invalid(cause: impl std::fmt::Display) -> Unread {
    unreadable(one_line(
        &format!("what its reader printed does not fit schemas/reader-output.json: {cause}"),
        400,
    ))
}

/// Checks a reader's output, and adds its records, mentions and problems.
pub fn extract(printed: &[u8], builder: &mut Builder) -> Result<(), Unread> {
    let output: ReaderOutput =
        serde_json::from_str(&decode::to_text(printed.to_vec())).map_err(invalid)?;
    match output.kind.unwrap_or(Kind::File) {
        Kind::Level => level::make_level("level", builder),
        kind @ (Kind::File | Kind::Asset) => builder.file().kind = kind,
        kind => return Err(invalid(format!("a file cannot be of the kind `{kind}`"))),
    }
    builder.file().summary = one_line(&output.summary.unwrap_or_default(), 200);
    let mut ordinals: FxHashMap<&str, Ordinal> = FxHashMap::default();
    let find = |ordinals: &FxHashMap<&str, Ordinal>, id: &Option<String>| {
        let Some(id) = id else { return Ok(FILE) };
        ordinals
            .get(id.as_str())
            .copied()
            .ok_or_else(|| invalid(format!("no earlier record has the id `{id}`")))
    };
    for record in &output.records {
        let parent = find(&ordinals, &record.parent)?;
        match record.kind {
            Kind::Folder | Kind::File | Kind::Column => {
                return Err(invalid(format!("`{}` cannot be a {}", record.name, record.kind)));
            }
            Kind::Row if builder.record(parent).kind == Kind::Table => {}
            Kind::Row => {
                return Err(invalid(format!(
                    "the row `{}` has no table as its parent",
                    record.name
                )));
            }
            Kind::Table => {
                let rows: Vec<&ReadRecord> = output
                    .records
                    .iter()
                    .filter(|row| {
                        row.kind == Kind::Row && row.parent.as_deref() == Some(record.id())
                    })
                    .collect();
                ordinals.insert(
                    record.id(),
                    add_table(table(record, &rows), parent, &TableRule::default(), builder),
                );
                ordinals.extend(
                    rows.iter().rev().map(|row| row.id()).zip((0..builder.next_ordinal()).rev()),
                );
            }
            _ => drop(ordinals.insert(record.id(), record.add(parent, builder))),
        }
    }
    for mention in output.mentions {
        let target = match (mention.path, mention.name, &mention.record) {
            (Some(path), None, None) => Target::place(Address::relative("", &path), &mention.via),
            (None, Some(text), None) => {
                Target::Name { text, naming: Naming::Written, via: mention.via }
            }
            (None, None, Some(_)) => {
                Target::place(Start::Own(find(&ordinals, &mention.record)?), &mention.via)
            }
            _ => return Err(invalid("a mention has exactly one of `path`, `name` and `record`")),
        };
        builder.mention(
            find(&ordinals, &mention.from)?,
            mention.kind.unwrap_or(LinkKind::Refers),
            target,
            mention.line.filter(|line| *line > 0),
        );
    }
    for problem in output.problems {
        builder.problem(
            Code { severity: problem.severity, ..READER },
            problem.line,
            problem.message,
        );
    }
    Ok(())
}

impl ReadRecord {
    fn id(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.name)
    }

    fn add(&self, parent: Ordinal, builder: &mut Builder) -> Ordinal {
        let ordinal = level::add(parent, self.kind, &self.name, self.line, builder);
        let fields: Fields =
            self.fields.iter().map(|(name, json)| (name.as_str(), value(json))).collect();
        if self.kind.is_placed() {
            placed(fields).write_custom(ordinal, builder);
        } else {
            value_mentions::mention_properties(&fields, false, ordinal, self.line, builder);
            builder.set_fields(ordinal, fields);
        }
        if let Some(text) = &self.text {
            builder.give_text(ordinal, text);
            prose_mentions::mention(text, ordinal, builder);
        }
        if let Some(summary) = self.summary.as_ref().or(self.text.as_ref()) {
            builder.record(ordinal).summary = one_line(summary, 200);
        }
        ordinal
    }
}

fn placed(mut fields: Fields) -> Placed {
    let numbers = |items: &[Value]| items.iter().filter_map(Value::as_number).collect::<Vec<_>>();
    let mut placed = Placed {
        type_: fields.take("type").map(|type_| type_.to_string()).unwrap_or_default(),
        position: fields.take("position").map(|given| {
            if let Value::List(axes) = &given { level::vector(&numbers(axes)) } else { given }
        }),
        size: fields.take("size").map(|given| {
            if let [width, height] = numbers(given.items())[..] {
                level::size(width, height)
            } else {
                given
            }
        }),
        active: fields.take("active").map(|flag| flag != Value::Bool(false)),
        tags: fields.take("tags").iter().flat_map(Value::items).map(Value::to_string).collect(),
        ..Placed::default()
    };
    let given = fields.take("properties");
    let given = given.iter().filter_map(Value::as_map).flat_map(Fields::iter);
    placed.properties =
        given.chain(fields.iter()).map(|(name, value)| (name, value.clone())).collect();
    placed
}

fn table(record: &ReadRecord, rows: &[&ReadRecord]) -> Table {
    let rows = rows.iter().zip(1..).map(|(row, number)| {
        let mut cells = vec![(data::KEY_COLUMN.to_owned(), row.name.as_str().into())];
        cells.extend(row.fields.iter().map(|(name, json)| (name.clone(), value(json))));
        (number, row.line, cells)
    });
    data::table(record.name.clone(), record.line, true, rows)
}

fn value(json: &Json) -> Value {
    let mut value = with_digests(json);
    level::take_digest(&mut value);
    value
}

fn with_digests(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) if let Some(whole) = number.as_i64() => whole.into(),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::from),
        Json::String(text) => level::text(text),
        Json::Array(items) => level::list(items.iter().map(with_digests).collect()),
        Json::Object(pairs) => {
            level::map(pairs.iter().map(|(name, inner)| (name.as_str(), with_digests(inner))))
        }
    }
}
