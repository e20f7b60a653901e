//! One entry of the change feed.

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::history::{ChangeKind, Edit, FieldEdit, Folded};
use crate::link::Linker;
use crate::record::naming::words_of;
use crate::record::{Kind, RecordId, Value, path};
use crate::util::text::{one_line, some_of};

const USERS_SHOWN: usize = 5;

/// What happened to one record, in one save or several.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The record's id after the change, or before it if it was removed.
    pub id: RecordId,
    /// What sort of object it is.
    pub kind: Kind,
    /// The bare name.
    pub name: String,
    /// Its file.
    pub path: String,
    /// What happened.
    pub change: ChangeKind,
    /// The same in a line, such as `Cards[1004].damage 8 → 11`.
    pub text: String,
    /// The values that differ.
    pub fields: Vec<FieldChange>,
    /// The revision of the latest save.
    pub revision: u64,
    /// When that was indexed, in RFC 3339.
    pub time: String,
    /// How many saves are joined here.
    pub saves: usize,
    /// The first few records that use it, or that did before it was removed.
    pub used_by: Vec<RecordId>,
    /// How many there are. It is looked up for the first 20 changes of a page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_count: Option<usize>,
    #[serde(skip)]
    pub(crate) user_labels: String,
    #[serde(skip)]
    pub(crate) age: String,
    /// The record's name in `text`, and the rest of `text`.
    #[serde(skip)]
    pub(crate) parts: [String; 2],
}

/// One value before and after. The change feed cuts a long text to the part that differs.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldChange {
    /// A column, property or field, or `text`, `text 2` and so on for the passages of a record's own
    /// text. A name that ends in `[]` has the items that a list lost and gained.
    pub name: String,
    /// Null where there was none.
    pub from: Json,
    /// Null where there is none.
    pub to: Json,
    /// What it was in between, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub between: Vec<Json>,
}

impl Change {
    /// Describes a change. The record's users are looked up only if `wants_users`. `linker` is for
    /// the newest revision.
    pub(crate) fn of(folded: &Folded, wants_users: bool, linker: &Linker<'_>) -> Change {
        let edit = &folded.edit;
        let is_reviewed = edit.sides != [None; 2];
        let node = match edit.sides[1] {
            Some(key) => linker.graph.node(key),
            None => linker.with_record_id(&edit.id).filter(|_| edit.change != ChangeKind::Removed),
        };
        let (users, user_count) = match &node {
            Some(node) if wants_users => {
                let users = linker.used_by(node).certain;
                let first = users
                    .iter()
                    .take(USERS_SHOWN)
                    .map(|user| (user.node.id.clone(), linker.label(&user.node)));
                (first.collect(), Some(users.len()))
            }
            _ => (edit.users.clone(), (edit.user_count > 0).then_some(edit.user_count as usize)),
        };
        let mut labels: Vec<&str> = users.iter().map(|(_, label)| label.as_str()).collect();
        labels.resize(user_count.unwrap_or(0), "");
        let mut label = node
            .as_ref()
            .filter(|_| !is_reviewed)
            .map_or_else(|| edit.label.clone(), |node| linker.label(node));
        // The layer that an object is on tells less than its level does.
        let holder = node.as_ref().and_then(|node| linker.graph.parent(node));
        if edit.kind == Kind::Object
            && holder.is_some_and(|holder| holder.kind == Kind::Layer)
            && !folded.path.ends_with(".ldtk")
        {
            label = edit.name.clone();
        }
        // A review has named its values already, each by the revision that it is from.
        let mut values = folded.values.clone();
        if let Some(node) = node.as_ref().filter(|node| node.kind.is_placed() && !is_reviewed) {
            for (name, values) in &mut values {
                values.iter_mut().for_each(|value| linker.name_value(node, name, value));
            }
        }
        let field = |(name, values): (&String, &Vec<Value>)| {
            let mut values: Vec<Json> = values.iter().rev().map(Value::to_json).collect();
            let to = values.pop().unwrap_or_default();
            FieldChange { name: name.clone(), from: values.remove(0), to, between: values }
        };
        let parts = [subject(folded, &label), predicate(edit, &values)];
        Change {
            id: edit.id.clone(),
            kind: edit.kind,
            name: edit.name.clone(),
            path: folded.path.clone(),
            change: edit.change,
            text: parts.concat(),
            parts,
            fields: values.iter().map(field).collect(),
            revision: folded.revision,
            time: folded.time.try_to_rfc3339_string().unwrap_or_default(),
            saves: folded.saves,
            user_labels: some_of(&labels, USERS_SHOWN - 1),
            used_by: users.into_iter().map(|(id, _)| id).collect(),
            user_count,
            age: age(folded.time),
        }
    }
}

fn subject(folded: &Folded, label: &str) -> String {
    let (edit, stem) = (&folded.edit, path::stem(&folded.path));
    let is_own_root =
        label.split(['/', '›']).next().is_some_and(|root| words_of(root) == words_of(stem));
    match edit.kind {
        Kind::Folder => format!("folder {}/", folded.path),
        _ if edit.id.as_str() == folded.path => path::file_name(&folded.path).to_owned(),
        // The root of a prefab or scene is mostly called as its file is.
        Kind::Layer | Kind::Object | Kind::Component if !is_own_root => format!("{stem}/{label}"),
        Kind::Section | Kind::Table | Kind::Column => format!("{} {label}", edit.kind),
        _ => label.to_owned(),
    }
}

/// What is said after the record's name. The values of each field are newest first.
fn predicate(edit: &Edit, values: &IndexMap<String, Vec<Value>>) -> String {
    let is_written = edit.kind == Kind::Section
        || values.contains_key("signature")
        || values.contains_key("text") && edit.kind != Kind::Row && !edit.kind.is_placed();
    let (verb, implied) = match edit.change {
        ChangeKind::Added => return " added".into(),
        ChangeKind::Removed => return " removed".into(),
        ChangeKind::Resaved => return " was saved again, with no change in what it holds".into(),
        ChangeKind::Moved => (" moved ", "position"),
        ChangeKind::Renamed => {
            (" renamed ", if values.contains_key("path") { "path" } else { "name" })
        }
        ChangeKind::Edited if values.is_empty() => (" edited", ""),
        ChangeKind::Edited if is_written => (" edited: ", "signature"),
        ChangeKind::Edited if values.keys().next().is_some_and(|name| name.starts_with("on ")) => {
            (" ", "")
        }
        ChangeKind::Edited => (".", ""),
    };
    let chain = |(name, values): (&String, &Vec<Value>)| {
        let is_passage = is_written && name.split(' ').next() == Some("text");
        let label = if name == implied || is_passage {
            String::new()
        } else {
            format!("{} ", name.trim_end_matches("[]"))
        };
        let (first, last) = (values[values.len() - 1].clone(), values[0].clone());
        if edit.change == ChangeKind::Renamed && name == implied {
            return format!("from {}", shown(&first));
        }
        let FieldEdit { from, to, .. } =
            FieldEdit { name: name.clone(), from: first, to: last }.shortened();
        label
            + &match (from, to) {
                (Value::Null, Value::Null) if values.len() == 2 => "changed".into(),
                (Value::Null, to) if is_passage || name.ends_with("[]") => {
                    format!("+ {}", shown(&to))
                }
                (from, Value::Null) if is_passage || name.ends_with("[]") => {
                    format!("− {}", shown(&from))
                }
                (from, to) if name.ends_with("[]") => {
                    format!("− {} + {}", shown(&from), shown(&to))
                }
                // An enum's member may have got another number.
                (from, to) if from.to_string() == to.to_string() && from != to => {
                    format!("{from} ({}) → {to} ({})", from.typed(), to.typed())
                }
                (from, to) => {
                    let between = match values.len() {
                        3..=4 if !is_written => {
                            values[1..values.len() - 1].iter().rev().map(shown).collect()
                        }
                        5.. if !is_written => vec!["…".into()],
                        _ => Vec::new(),
                    };
                    [vec![shown(&from)], between, vec![shown(&to)]].concat().join(" → ")
                }
            }
    };
    let max = if is_written { 3 } else { 8 };
    verb.to_owned() + &some_of(&values.iter().map(chain).collect::<Vec<_>>(), max)
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "(none)".into(),
        Value::Map(axes) if axes.iter().map(|(name, _)| name).take(2).eq(["x", "y"]) => {
            format!("({})", axes.iter().map(|(_, number)| number.to_string()).join(", "))
        }
        Value::Text(text)
            if text.is_empty() || text.contains([' ', ',', '\n']) && !text.starts_with('(') =>
        {
            format!("\"{}\"", one_line(text, 130))
        }
        other => one_line(&other.to_string(), 130),
    }
}

fn age(time: bson::DateTime) -> String {
    match (bson::DateTime::now().timestamp_millis() - time.timestamp_millis()) / 60_000 {
        ..1 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
