//! Merges the saves of each record, so that thirty saves of a function are shown as one change.

use indexmap::IndexMap;

use super::{ChangeKind, Edit, Save};
use crate::record::{RecordId, Value};

/// One kind of change to one record, over one or more saves.
pub struct Folded {
    /// The latest edit. Its fields have been moved to `values`.
    pub edit: Edit,
    /// The path of the record's file.
    pub path: String,
    /// The revision of the latest save.
    pub revision: u64,
    /// The time of the latest save.
    pub time: bson::DateTime,
    /// How many saves were merged.
    pub saves: usize,
    /// The values that each field has had, newest first.
    pub values: IndexMap<String, Vec<Value>>,
}

/// Merges the edits that share a record and a kind of change. Both `saves` and the result are
/// newest first.
pub fn fold(saves: Vec<Save>) -> Vec<Folded> {
    let mut folded: IndexMap<(RecordId, ChangeKind), Folded> = IndexMap::new();
    for save in saves {
        let time = save.made();
        for mut edit in save.edits {
            let fields = std::mem::take(&mut edit.fields);
            let known = folded.entry((edit.id.clone(), edit.change)).or_insert_with(|| Folded {
                edit,
                path: save.path.clone(),
                revision: save.revision as u64,
                time,
                saves: 0,
                values: IndexMap::new(),
            });
            known.saves += 1;
            for field in fields {
                let values =
                    known.values.entry(field.name).or_insert_with(|| vec![field.to.clone()]);
                // An older value is added only if it leads to the next newer one. Excerpts from
                // different places in a text do not, so only the latest of them is shown.
                if values.last() == Some(&field.to) {
                    values.push(field.from);
                }
            }
        }
    }
    folded.into_values().collect()
}
