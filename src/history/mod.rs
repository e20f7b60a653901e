//! What changed, by object and field: in each revision for the change feed, and between any two
//! states of the project for a review.
//!
//! The index does not store old records, so the feed cannot be rebuilt. It is therefore stored with
//! the kept data.

mod comparison;
mod diff;
mod fields;
mod fold;
mod log;
mod moves;
mod pairing;
mod recorder;
mod review;
mod since;
mod text;
mod version;
mod wiring;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extract::mask_value;
use crate::link::{Linker, NodeKey};
use crate::record::{Kind, Record, RecordId, Value};
use crate::util::secrets;

pub use fold::{Folded, fold};
pub use log::Log;
pub use recorder::Recorder;
pub use review::{Review, review};
pub use since::Since;
pub use text::stable_text;

/// How many users of a removed record are stored by name.
const MAX_USERS_KEPT: usize = 5;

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
    /// Its file was saved again, and nothing that is read from it differs.
    Resaved,
}

/// What one revision did to one file.
///
/// This type, [`Edit`] and [`FieldEdit`] are stored, so their fields can be added to but not
/// renamed or removed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    /// The id of the store that `revision` belongs to. A rebuilt index is a new store.
    pub store: i64,
    /// The revision that made the change.
    pub revision: i64,
    /// When the change was indexed.
    pub time: bson::DateTime,
    /// When the file was saved, if that was before anything looked at it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved: Option<bson::DateTime>,
    /// The path of the file.
    pub path: String,
    /// What happened to the file's records.
    pub edits: Vec<Edit>,
    /// How many more edits there were than fit in one stored document.
    pub left_out: i64,
}

/// What one save did to one record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub id: RecordId,
    pub kind: Kind,
    pub name: String,
    /// The record's name as it is printed, such as `Cards[1004]`.
    pub label: String,
    pub change: ChangeKind,
    /// The fields whose values changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldEdit>,
    /// For a removed record, the id and label of the first few records that used it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<(RecordId, String)>,
    /// For a removed record, how many records used it in all.
    #[serde(default)]
    pub user_count: i64,
    /// The record before and after. Where an override is only in one version, the other has the
    /// object that would hold it.
    #[serde(skip)]
    pub sides: [Option<NodeKey>; 2],
}

/// One field's value before and after a save. A missing value is null, and both are where
/// only bulk data changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldEdit {
    pub name: String,
    pub from: Value,
    pub to: Value,
}

impl Save {
    /// When the change was made, as far as that is known.
    fn made(&self) -> bson::DateTime {
        self.saved.unwrap_or(self.time)
    }

    /// Masks any secrets among the old and new values.
    fn masked(mut self) -> Save {
        let context =
            secrets::Context { is_key_store: secrets::is_key_store(&self.path), is_code: false };
        for edit in self.edits.iter_mut().filter(|edit| edit.change != ChangeKind::Renamed) {
            let is_code = matches!(edit.kind, Kind::Type | Kind::Function | Kind::Field);
            let context = secrets::Context { is_code, ..context };
            for field in &mut edit.fields {
                let holder = if field.name == "value" { edit.name.as_str() } else { "" };
                for value in [&mut field.from, &mut field.to] {
                    // In code only a string literal can be a secret, so the name of a field that
                    // holds another expression is ignored.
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
            sides: [None; 2],
        }
    }

    /// Looks up who used a removed record. No link leads to a record that is gone, so `before` is
    /// for the revision that still has it.
    pub fn note_users(&mut self, before: &Linker<'_>) {
        let node = self.sides[0].and_then(|key| before.graph.node(key));
        let users = node.map(|node| before.used_by(&node).certain).unwrap_or_default();
        self.user_count = users.len() as i64;
        let first = users.iter().take(MAX_USERS_KEPT);
        self.users = first.map(|user| (user.node.id.clone(), before.label(&user.node))).collect();
    }
}
