//! The change feed: what each revision changed, by object and field.
//!
//! Old records are not stored, so the feed cannot be built again and is kept data.

mod diff;
mod fields;
mod fold;
mod log;
mod moves;
mod recorder;
mod since;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extract::mask_value;
use crate::record::{Kind, Record, RecordId, Value};
use crate::util::secrets;

pub use fold::{Folded, fold};
pub use log::Log;
pub use recorder::Recorder;
pub use since::Since;

/// What happened to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is new, with all that is in it.
    Added,
    /// It is gone, with all that was in it.
    Removed,
    /// Its text or its values differ.
    Edited,
    /// It stands elsewhere in its level.
    Moved,
    /// It has another name or path.
    Renamed,
}

/// What one revision did to one file. This and the types below are stored, so fields can only be added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub store: i64,
    pub revision: i64,
    pub time: bson::DateTime,
    pub path: String,
    pub edits: Vec<Edit>,
    /// How many more there were than one document holds.
    pub left_out: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub id: RecordId,
    pub kind: Kind,
    pub name: String,
    pub label: String,
    pub change: ChangeKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldEdit>,
    /// Of a record that was removed: the first few that used it, each as its id and label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<(RecordId, String)>,
    #[serde(default)]
    pub user_count: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldEdit {
    pub name: String,
    pub from: Value,
    pub to: Value,
}

impl Save {
    fn masked(mut self) -> Save {
        let context =
            secrets::Context { is_key_store: secrets::is_key_store(&self.path), is_code: false };
        for edit in self.edits.iter_mut().filter(|edit| edit.change == ChangeKind::Edited) {
            let is_code = matches!(edit.kind, Kind::Type | Kind::Function | Kind::Field);
            let context = secrets::Context { is_code, ..context };
            for field in &mut edit.fields {
                let holder = if field.name == "value" { edit.name.as_str() } else { "" };
                for value in [&mut field.from, &mut field.to] {
                    // In code, only a literal can be a secret.
                    let is_expression =
                        is_code && value.as_text().is_some_and(|text| !text.ends_with(['"', '\'']));
                    let names = if is_expression { [""; 2] } else { [&field.name, holder] };
                    mask_value(names, value, context, &String::new, &mut Vec::new());
                }
            }
        }
        self
    }
}

impl Edit {
    fn new(record: &Record, change: ChangeKind, fields: Vec<FieldEdit>) -> Edit {
        Edit {
            id: record.id.clone(),
            kind: record.kind,
            name: record.name.clone(),
            label: record.label(),
            change,
            fields,
            users: Vec::new(),
            user_count: 0,
        }
    }
}
