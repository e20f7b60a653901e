//! One record, reduced to what its summary needs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::input::Name;
use super::outline::is_named_by_location;
use super::recipe::SummaryKey;
use super::schema::{Schemas, SummarySchema};
use super::store::Excerpt;
use crate::record::naming::is_default_sheet_name;
use crate::record::{DRAWING, FileEntry, INTERNAL, Kind, Ordinal, Record, Value, path};
use crate::util::text::one_line;

const MAX_VALUE_CHARS: usize = 1000;
/// The only fields that are shown for a record that has source text.
const FIELDS_BESIDE_TEXT: [&str; 2] = ["language", "owner"];

/// One record in a [`super::tree::Tree`].
pub struct Node {
    pub id: String,
    pub kind: Kind,
    /// The kind of object that the model is told, such as `class` or `row`.
    pub form: String,
    pub name: Name,
    /// The record's fields, one to a line.
    pub values: String,
    /// The schema of the record's summary.
    pub schema: Arc<SummarySchema>,
    /// The indexes of the nodes directly inside this one.
    pub children: Vec<usize>,
    pub state: State,
}

/// How far a record's summary has come.
pub enum State {
    /// Something inside the record has no summary yet.
    Waiting,
    /// The input is complete, and no summary is stored under its key.
    Missing(SummaryKey),
    /// The summary exists.
    Done(SummaryKey, Excerpt),
    /// The model gave no summary in this run, and the parent is summarised without it.
    Failed,
    /// There is nothing that could, or may, be sent.
    Skipped,
}

/// Turns the records of one file into nodes. The records have to come in order.
pub struct NodeMaker<'a> {
    file: &'a FileEntry,
    schemas: &'a Schemas,
    /// The description of each column, by its table and name.
    columns: FxHashMap<Option<Ordinal>, FxHashMap<String, String>>,
}

impl Node {
    /// Whether the node's parent has to wait for the node's summary.
    pub fn is_pending(&self) -> bool {
        !self.schema.is_covered && matches!(self.state, State::Waiting | State::Missing(_))
    }

    /// Returns the node's summary, if it has one.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        if let State::Done(_, excerpt) = &self.state { Some(excerpt) } else { None }
    }
}

impl<'a> NodeMaker<'a> {
    /// Starts on a file.
    pub fn new(file: &'a FileEntry, schemas: &'a Schemas) -> NodeMaker<'a> {
        NodeMaker { file, schemas, columns: FxHashMap::default() }
    }

    /// Makes the next record's node. `has_text` says whether the model is shown the record's
    /// source.
    pub fn make(&mut self, record: &Record, has_text: bool) -> Node {
        let description = record.fields.text("description").filter(|text| *text != record.name);
        if let Some(description) = description.filter(|_| record.kind == Kind::Column) {
            let columns = self.columns.entry(record.parent_ordinal).or_default();
            columns.insert(record.name.clone(), format!(" ({})", one_line(description, 40)));
        }
        let schema = self.schemas.schema_of(record, self.file);
        Node {
            id: record.id.to_string(),
            kind: record.kind,
            // A row's `form` is whatever a column of that name holds.
            form: if matches!(record.kind, Kind::Row | Kind::Entry) {
                record.kind.as_str()
            } else {
                record.form()
            }
            .into(),
            name: Name {
                text: one_line(name_of(record), 200),
                is_by_location: is_named_by_location(record),
            },
            values: self.values(record, has_text, &schema),
            schema,
            children: Vec::new(),
            state: State::Waiting,
        }
    }

    fn values(&self, record: &Record, has_text: bool, schema: &SummarySchema) -> String {
        let is_shown = |name: &str| match record.kind {
            _ if schema.omit.iter().any(|omitted| omitted == name) => false,
            _ if has_text => FIELDS_BESIDE_TEXT.contains(&name),
            // A file's own fields are about how it was read.
            Kind::File => false,
            kind => !kind.is_placed() || !["form", DRAWING, INTERNAL].contains(&name),
        };
        let columns = self.columns.get(&record.parent_ordinal).filter(|_| record.kind == Kind::Row);
        let line = |(name, value): (&str, &Value)| {
            let meaning = columns.and_then(|columns| columns.get(name)).map_or("", String::as_str);
            format!("{name}{meaning}: {}", one_line(&value.to_string(), MAX_VALUE_CHARS))
        };
        let mut lines = Vec::new();
        for (name, value) in record.fields.iter().filter(|(name, _)| is_shown(name)) {
            match value.as_map().filter(|_| record.kind.is_placed() && name == "properties") {
                Some(properties) => lines.extend(properties.iter().map(line)),
                None => lines.push(line((name, value))),
            }
        }
        lines.join("\n")
    }
}

fn name_of(record: &Record) -> &str {
    match record.kind {
        Kind::Table if is_default_sheet_name(&record.name) => path::stem(&record.path),
        // Editors number copies, and `Rock (2)` can share its summary with `Rock`.
        Kind::Object => {
            let bare =
                record.name.trim_end_matches(|c: char| c.is_ascii_digit() || " _-()".contains(c));
            if bare.is_empty() { &record.name } else { bare }
        }
        _ => &record.name,
    }
}
