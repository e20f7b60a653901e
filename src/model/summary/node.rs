//! One record, reduced to what its summary needs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::input::Name;
use super::outline::is_named_by_place;
use super::recipe::SummaryKey;
use super::schema::{Schemas, Shape};
use super::store::Gist;
use crate::record::naming::is_default_sheet_name;
use crate::record::{DRAWING, FileEntry, Kind, Ordinal, Record, Value, path};
use crate::util::text::one_line;

const MAX_VALUE_CHARS: usize = 1000;
/// All that a record with text needs besides.
const FIELDS_BESIDE_TEXT: [&str; 2] = ["language", "owner"];

pub struct Node {
    pub id: String,
    pub kind: Kind,
    pub form: String,
    pub name: Name,
    /// One field a line.
    pub values: String,
    pub shape: Arc<Shape>,
    pub children: Vec<usize>,
    pub state: State,
}

pub enum State {
    /// Something in it has no summary yet.
    Waiting,
    Missing(SummaryKey),
    Done(SummaryKey, Gist),
    /// The model gave none in this run, and its parent goes on without.
    Failed,
    /// There is nothing that could, or may, be sent.
    Skipped,
}

/// Takes the records of one file, in their order.
pub struct NodeMaker<'a> {
    file: &'a FileEntry,
    schemas: &'a Schemas,
    /// The description of each column, by its table and name.
    columns: FxHashMap<Option<Ordinal>, FxHashMap<String, String>>,
}

impl Node {
    /// Whether its parent has to wait for it.
    pub fn is_pending(&self) -> bool {
        !self.shape.is_covered && matches!(self.state, State::Waiting | State::Missing(_))
    }

    pub fn gist(&self) -> Option<&Gist> {
        if let State::Done(_, gist) = &self.state { Some(gist) } else { None }
    }
}

impl<'a> NodeMaker<'a> {
    pub fn new(file: &'a FileEntry, schemas: &'a Schemas) -> NodeMaker<'a> {
        NodeMaker { file, schemas, columns: FxHashMap::default() }
    }

    pub fn make(&mut self, record: &Record, has_text: bool) -> Node {
        let description = record.fields.text("description").filter(|text| *text != record.name);
        if let Some(description) = description.filter(|_| record.kind == Kind::Column) {
            let columns = self.columns.entry(record.parent_ordinal).or_default();
            columns.insert(record.name.clone(), format!(" ({})", one_line(description, 40)));
        }
        let shape = self.schemas.shape_of(record, self.file);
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
                is_by_place: is_named_by_place(record),
            },
            values: self.values(record, has_text, &shape),
            shape,
            children: Vec::new(),
            state: State::Waiting,
        }
    }

    fn values(&self, record: &Record, has_text: bool, shape: &Shape) -> String {
        let is_shown = |name: &str| match record.kind {
            _ if shape.omit.iter().any(|omitted| omitted == name) => false,
            _ if has_text => FIELDS_BESIDE_TEXT.contains(&name),
            // A file's own fields are about how it was read.
            Kind::File => false,
            kind => !kind.is_placed() || !["form", DRAWING].contains(&name),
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
