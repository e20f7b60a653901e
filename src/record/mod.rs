//! The data model: records, their ids, the mentions between them and the problems found on the way.
//!
//! Nothing here knows a file format, a store or an output.

mod address;
pub(crate) mod code;
pub(crate) mod declared;
mod file;
mod format;
pub(crate) mod geometry;
mod id;
mod key;
mod mention;
pub(crate) mod naming;
pub(crate) mod outline;
pub(crate) mod path;
mod problem;
mod symbol;
pub(crate) mod unreal;
mod value;
mod value_bson;

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use address::{Address, Start};
pub(crate) use file::{Extraction, FileEntry, FileVersion, Origin, Stale, Unread, UnreadCause};
pub(crate) use format::{Engine, Format, is_office_file, is_workbook_extension, media_sort};
pub use id::RecordId;
pub(crate) use id::Segment;
pub(crate) use key::Key;
pub use mention::{Certainty, LinkKind};
pub(crate) use mention::{Mention, Naming, Target};
pub(crate) use problem::Code;
pub use problem::{Problem, Severity};
pub(crate) use symbol::{
    ANY_CONSTRUCTOR, Alias, Chain, GLOBAL_IMPORTS, Hint, RENAMED, Step, Symbol,
};
pub use value::{Fields, Value};

/// A record's place among those of its file. The file's own record is 0.
pub(crate) type Ordinal = u32;

/// The field with what only a picture of a level needs: an `outline` of tiles, a `pivot` and
/// `anchors`. No answer shows it.
pub(crate) const DRAWING: &str = "drawing";
/// The field with what only comparisons and checks need. No answer shows it. It has the `digests`
/// of bulk data by property, and the `first_script_value` among a Godot object's properties.
pub(crate) const INTERNAL: &str = "internal";
/// What the links of a formula go through. After a column's name, it is the field of a row that has
/// a formula of its own in that column.
pub(crate) const FORMULA: &str = "(formula)";
/// What the link from an export, or from a generated class, to its table goes through.
pub(crate) const EXPORT: &str = "(export)";
/// The property with the objects of a Unity script's `[SerializeReference]` fields, each with its
/// `class`, by id.
pub(crate) const MANAGED_REFERENCES: &str = "managedReferences";

/// One object of a project, as it is stored: one BSON document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Record {
    /// The path, then every enclosing name: `src/cards/card.gd#Card/play()`.
    pub id: RecordId,
    pub kind: Kind,
    /// The bare name.
    pub name: String,
    /// Another name that people know it by: a row's human name, a table's heading, a heading
    /// without its number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The file, relative to the project root and written with `/`. A mounted folder begins
    /// `@NAME/`.
    pub path: String,
    /// The first line, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// A place that is no line, such as a heading path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<RecordId>,
    /// The parent's place in the file, where it is in the same file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_ordinal: Option<Ordinal>,
    /// One sentence, taken from the record's own comment, signature or text.
    pub summary: String,
    /// What a model wrote about it. It is kept apart from the record, and laid over it when that is
    /// read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_summary: Option<Box<ModelSummary>>,
    /// What the format says about the object, in its order.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
    /// The bytes of the file's decoded text that the record covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<u32>>,
    /// What linking needs to know about a piece of code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<Box<Symbol>>,
}

/// What a language model wrote about a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ModelSummary {
    /// One sentence.
    pub text: String,
    /// The other fields of its schema, such as `keywords` and `importance`.
    pub fields: Fields,
    /// The record has changed since.
    pub is_outdated: bool,
}

impl Record {
    /// A model's summary, else the extracted one, and which of the two it is.
    pub fn best_summary(&self) -> (&str, &'static str) {
        self.model_summary
            .as_ref()
            .map_or((&self.summary, "extracted"), |summary| (&summary.text, "llm"))
    }

    /// Whether the record is a piece of code, or a file of it.
    pub fn is_code(&self) -> bool {
        self.fields.has("language")
    }

    /// The word that the format has for the record, such as `class` or `signal`, else its kind.
    pub fn form(&self) -> &str {
        self.fields.text("form").unwrap_or(self.kind.as_str())
    }
}

/// What sort of object a record describes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A folder.
    Folder,
    /// A file that is no level or asset.
    File,
    /// A namespace, package or module in code.
    Namespace,
    /// A class, struct, enum, interface or alias.
    Type,
    /// A function, method or constructor.
    Function,
    /// A field, property, constant or enum member.
    Field,
    /// An event or signal.
    Event,
    /// A sheet, a CSV file's contents, or a list of like entries in a data file.
    Table,
    /// A column of a table.
    Column,
    /// A row of a table.
    Row,
    /// The text under a heading, or a node of a dialogue.
    Section,
    /// A key in a data or settings file.
    Entry,
    /// A scene, prefab or map.
    Level,
    /// A layer of a map.
    Layer,
    /// An object, node, entity or actor in a level.
    Object,
    /// A component of an object.
    Component,
    /// An image, a sound, a material or another asset.
    Asset,
}

impl Kind {
    /// In the order of the declaration, so that `kind as usize` is an index.
    pub(crate) const ALL: [Kind; 17] = {
        use Kind::*;
        [
            Folder, File, Namespace, Type, Function, Field, Event, Table, Column, Row, Section,
            Entry, Level, Layer, Object, Component, Asset,
        ]
    };

    /// The kind as JSON and the query language spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Folder => "folder",
            Kind::File => "file",
            Kind::Namespace => "namespace",
            Kind::Type => "type",
            Kind::Function => "function",
            Kind::Field => "field",
            Kind::Event => "event",
            Kind::Table => "table",
            Kind::Column => "column",
            Kind::Row => "row",
            Kind::Section => "section",
            Kind::Entry => "entry",
            Kind::Level => "level",
            Kind::Layer => "layer",
            Kind::Object => "object",
            Kind::Component => "component",
            Kind::Asset => "asset",
        }
    }

    /// Whether it has the fields that all engines share: a type, a position, tags and properties.
    pub(crate) fn is_placed(self) -> bool {
        matches!(self, Kind::Level | Kind::Layer | Kind::Object | Kind::Component | Kind::Asset)
    }

    /// The kind that people mean by a word from their language or engine, such as `class` or
    /// `prefab`.
    pub(crate) fn for_other_word(word: &str) -> Option<Kind> {
        match word.to_lowercase().as_str() {
            "class" | "struct" | "enum" | "interface" | "trait" => Some(Kind::Type),
            "method" | "func" | "fn" | "constructor" => Some(Kind::Function),
            "property" | "variable" | "constant" => Some(Kind::Field),
            "signal" => Some(Kind::Event),
            "scene" | "prefab" | "map" => Some(Kind::Level),
            "node" | "gameobject" | "entity" | "actor" => Some(Kind::Object),
            "sheet" => Some(Kind::Table),
            "heading" | "doc" | "document" => Some(Kind::Section),
            _ => None,
        }
    }

    /// The kind with a name, in any letter case.
    pub(crate) fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.as_str().eq_ignore_ascii_case(name))
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    /// Takes a kind's name in any letter case. The error says what may have been meant.
    fn from_str(name: &str) -> Result<Kind, String> {
        Kind::from_name(name).ok_or_else(|| match Kind::for_other_word(name) {
            Some(kind) => format!("did you mean `{kind}`?"),
            None => format!("the kinds are {}", Kind::ALL.map(Kind::as_str).join(", ")),
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
