//! A record of one revision, and what it is called in answers.

use std::ops::Deref;
use std::rc::Rc;

use crate::record::naming::{first_key_part, is_default_sheet_name};
use crate::record::{
    Fields, FileEntry, FileVersion, Key, Kind, Ordinal, Record, RecordId, Value, path,
};
use crate::util::text::one_line;

/// Identifies a record within a revision.
pub type NodeKey = (FileVersion, Ordinal);

/// A record, with the file that it is from.
#[derive(Clone)]
pub(crate) struct Node(Rc<(Record, Rc<FileEntry>, Ordinal)>);

impl Node {
    /// Joins a record to its file.
    pub(super) fn new(record: Record, file: Rc<FileEntry>, ordinal: Ordinal) -> Node {
        Node(Rc::new((record, file, ordinal)))
    }

    /// A record that stands for a group of records, of which this is the first. It is not stored.
    pub fn group(&self, name: &str, fields: Fields) -> Node {
        let record = Record {
            id: RecordId::of_path(&self.path).child(&self.path, name, false),
            kind: Kind::Entry,
            name: name.to_owned(),
            title: None,
            path: self.path.clone(),
            line: None,
            end_line: None,
            at: None,
            parent: None,
            parent_ordinal: None,
            summary: Value::Map(fields.clone()).to_string(),
            model_summary: None,
            fields,
            span: None,
            symbol: None,
        };
        Node::new(record, Rc::clone(&self.0.1), Ordinal::MAX)
    }

    /// The entry of the record's file.
    pub fn file(&self) -> &FileEntry {
        &self.0.1
    }

    /// The version of the record's file.
    pub fn version(&self) -> FileVersion {
        self.0.1.version
    }

    /// The record's index in its file.
    pub fn ordinal(&self) -> Ordinal {
        self.0.2
    }

    /// Whether this is the record of a whole file or folder.
    pub fn is_file(&self) -> bool {
        self.ordinal() == 0
    }

    /// Whether this stands for a group of records.
    pub fn is_group(&self) -> bool {
        self.ordinal() == Ordinal::MAX
    }

    /// What identifies the record within its revision.
    pub fn key(&self) -> NodeKey {
        (self.version(), self.ordinal())
    }

    /// The key under which the record is usually mentioned.
    pub fn mention_key(&self) -> Key {
        if self.is_file() { Key::file(&self.path) } else { Key::symbol(&self.name) }
    }
}

impl Record {
    /// The name of this table, or of the table that this record is in. It is the sheet's name, or
    /// the file's if the sheet has a default name.
    pub fn table_name(&self) -> &str {
        let above = self
            .parent
            .as_ref()
            .and_then(|parent| parent.as_str().get(self.path.len() + 1..)?.rsplit('/').next());
        let own = if self.kind == Kind::Table { Some(self.name.as_str()) } else { above };
        own.filter(|name| !is_default_sheet_name(name) && !name.contains(['%', '~']))
            .unwrap_or_else(|| path::stem(&self.path))
    }

    /// Whether a table is a sheet or a whole data file, and not just one of the lists in such a file.
    pub(crate) fn is_sheet(&self) -> bool {
        self.fields.has("layout") || self.name == path::stem(&self.path)
    }

    /// Whether this is a row with that key, or with a key that has it as its first part.
    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.kind == Kind::Row && (self.name == key || first_key_part(&self.name) == key)
    }

    /// The other names that the record answers to.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = &str> {
        let aliases = if self.kind == Kind::Row || self.kind == Kind::Entry {
            &[]
        } else {
            self.fields.list("aliases")
        };
        aliases.iter().filter_map(Value::as_text)
    }

    /// The name with its owner, as a handle can have it.
    pub fn label(&self) -> String {
        let label = match (self.kind, self.fields.text("owner")) {
            (Kind::Folder, _) => format!("{}/", self.name),
            (Kind::Section, _) if !self.fields.has("layout") => {
                self.at.clone().unwrap_or_else(|| self.name.clone())
            }
            (Kind::Layer | Kind::Object | Kind::Component, _) => return self.label_as(&self.name),
            (Kind::Table, _) => self.table_name().to_owned(),
            (Kind::Column, _) => format!("{}.{}", self.table_name(), self.name),
            (Kind::Row, _) => format!("{}[{}]", self.table_name(), self.name),
            (Kind::Entry, _) => self
                .id
                .as_str()
                .get(self.path.len() + 1..)
                .unwrap_or(&self.name)
                .replace('/', ".")
                .replace("%2F", "/"),
            (Kind::Type | Kind::Function | Kind::Field | Kind::Event, Some(owner)) => {
                format!("{owner}.{}", self.name)
            }
            _ => self.name.clone(),
        };
        one_line(&label, 200) + if self.kind == Kind::Function { "()" } else { "" }
    }

    /// The path of a part of a level, with `name` as its last step.
    pub fn label_as(&self, name: &str) -> String {
        match (self.kind, self.at.as_deref()) {
            (Kind::Component, Some(holder)) => format!("{holder} › {name}"),
            (_, Some(path)) => [path.strip_suffix(&self.name).unwrap_or_default(), name].concat(),
            (_, None) => name.to_owned(),
        }
    }

    /// The path, with a line or a cell.
    pub fn place(&self) -> String {
        match (self.line, &self.at) {
            (Some(line), _) => format!("{}:{line}", self.path),
            (None, Some(at))
                if self.kind != Kind::Section && !self.kind.is_placed()
                    || self.fields.has("layout") =>
            {
                format!("{} {at}", self.path)
            }
            _ => self.path.clone(),
        }
    }
}

impl Deref for Node {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.0.0
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.key() == other.key()
    }
}
