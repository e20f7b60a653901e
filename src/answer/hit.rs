//! One record in an answer.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::level::{Line, Object};
use super::like::Like;
use super::values::Values;
use crate::link::{Effective, Linker, Node};
use crate::record::{Certainty, Fields, Kind, LinkKind, RecordId, path};
use crate::search::Match;

/// A record, with what the request found out about it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Hit {
    /// The path, then every enclosing name. It is a handle for this record alone.
    pub id: RecordId,
    /// What sort of object it is.
    pub kind: Kind,
    /// The bare name.
    pub name: String,
    /// Another name that people know it by, such as a row's human name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The file, relative to the project root.
    pub path: String,
    /// The line of its name, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its last line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// A place that is no line, such as a heading path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The record that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<RecordId>,
    /// One sentence about it.
    pub summary: String,
    /// `extracted` for a summary that is taken from the record's own comment, signature or text,
    /// else `llm`.
    pub summary_source: &'static str,
    /// The record has changed since a model wrote its summary.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub summary_outdated: bool,
    /// What else a model wrote about it, by the fields of its schema.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Fields::is_empty")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub summary_fields: Fields,
    /// Its file cannot be read at present, and this is from the last version that could.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// After `changed`: what happened to it, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// Where it is shown whole: what has been remembered about it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<Remembered>,
    /// `vendored` or `generated`, for a file that the studio did not write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<&'static str>,
    /// What the format says about it. A repeated name holds an array.
    #[serde(serialize_with = "as_map")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub fields: Fields,
    /// How values are written in the file, where that differs from what they stand for: `0,20` for
    /// 0.2.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Fields::is_empty")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub written: Fields,
    /// The fields and properties of an instance that it sets over those of its prefab, scene or
    /// template.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overridden: Vec<String>,
    /// After `near`: how far it stands from the subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// After a search: the lines, sentences or values that matched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
    /// The links by which it was reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// In an `impact`: how many links lie between it and the subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// In a `map`: about how many files refer to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub references: Option<u32>,
    /// Its text, with its comment, where the view shows that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// What is directly in it, where the view shows that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Hit>,
    /// How many members there are besides those. A limit of 0 gives them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_members: Option<usize>,
    /// Its declaration or its other parts, where the view shows its source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Hit>,
    /// The name with its owner, as text has it: `Card.play()`, `Cards[1004]`.
    #[serde(rename = "label", serialize_with = "as_label")]
    #[schemars(with = "String")]
    pub(crate) shown: Shown,
}

/// A memory about a record.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Remembered {
    /// The memory's id.
    pub id: String,
    /// What was remembered.
    pub text: String,
    /// How much it matters, from 1 to 10.
    pub importance: u8,
    /// The record has changed since.
    pub stale: bool,
}

/// What templates need and JSON leaves out.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Shown {
    /// The name with its owner, as a handle can have it.
    pub label: String,
    pub place: String,
    pub folder: String,
    pub form: String,
    /// Of a row, entry, column or table: its values, with their meanings and links.
    pub data: Option<Values>,
    /// The number by which the step `lines` knows the last line of the source.
    pub last_line: Option<u32>,
    /// The values of the selected columns.
    pub cells: Vec<String>,
    /// How many records it stands for, itself included, where others are just like it.
    pub copies: usize,
    /// Of a control that calls the subject: its text, and whether it starts inactive.
    pub remark: String,
    /// Of part of a level: what it is, and its values.
    pub object: Option<Object>,
    /// What is in a level, or the controls on it.
    pub tree: Vec<Line>,
    pub controls: Vec<Line>,
    /// What it takes to make another like it.
    pub like: Option<Like>,
}

/// One use of a record by another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Link {
    /// The record that is used.
    pub target: RecordId,
    /// How it is used.
    pub kind: LinkKind,
    /// How sure that is.
    pub certainty: Certainty,
    /// The line of the use, in the using record's file.
    pub line: Option<u32>,
    /// Why a link that is not declared is thought to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The column or property that holds the link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// What a level or asset saves for the target: `= 12` for a field, `→ Gate.open()` for a signal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
    #[serde(skip)]
    pub(crate) target_label: String,
    /// The line's text, where the view shows that.
    #[serde(skip)]
    pub(crate) text: String,
}

impl Hit {
    /// Part of a level has the name and values that it has in the game.
    pub(crate) fn of(node: &Node, linker: &Linker<'_>) -> Hit {
        let mut hit = Hit::as_stored(node);
        linker.effective(node).into_iter().for_each(|effective| hit.take_values(&effective));
        hit.shown.label = linker.label(node);
        hit
    }

    /// Takes the name and values that the record has in the game.
    pub(super) fn take_values(&mut self, effective: &Effective) {
        (self.fields, self.written) = (effective.fields.clone(), effective.fields.spellings());
        self.overridden.clone_from(&effective.overridden);
        self.name.clone_from(&effective.name);
        // The extractor saw one file, and could only call the record an instance or a script. Its
        // real type says more.
        let stand_in = ["MonoBehaviour", "instance", "override"]
            .into_iter()
            .find(|word| self.summary.starts_with(word));
        if let Some((stand_in, type_)) = stand_in.zip(effective.fields.text("type")) {
            self.summary.replace_range(..stand_in.len(), type_);
        }
    }

    fn as_stored(node: &Node) -> Hit {
        let folder = Some(path::folder(&node.path))
            .filter(|folder| !folder.is_empty())
            .unwrap_or(path::ROOT);
        Hit {
            id: node.id.clone(),
            kind: node.kind,
            name: node.name.clone(),
            title: node.title.clone(),
            path: node.path.clone(),
            line: node.line,
            end_line: node.end_line,
            at: node.at.clone(),
            parent: node.parent.clone(),
            summary: node.best_summary().0.to_owned(),
            summary_source: node.best_summary().1,
            summary_outdated: node
                .model_summary
                .as_ref()
                .is_some_and(|summary| summary.is_outdated),
            summary_fields: node
                .model_summary
                .as_ref()
                .map(|summary| summary.fields.clone())
                .unwrap_or_default(),
            stale: node.file().stale.is_some(),
            changes: Vec::new(),
            memories: Vec::new(),
            origin: node.file().origin.name(),
            fields: node.fields.clone(),
            written: node.fields.spellings(),
            overridden: Vec::new(),
            distance: None,
            matches: Vec::new(),
            links: Vec::new(),
            depth: None,
            references: None,
            source: None,
            members: Vec::new(),
            more_members: None,
            twins: Vec::new(),
            shown: Shown {
                label: node.label(),
                place: node.place(),
                folder: folder.to_owned(),
                form: node.form().to_owned(),
                ..Shown::default()
            },
        }
    }
}

fn as_label<S: Serializer>(shown: &Shown, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&shown.label)
}

fn as_map<S: Serializer>(fields: &Fields, serializer: S) -> Result<S::Ok, S::Error> {
    fields.to_json().serialize(serializer)
}
