//! Joins the saves of one record, so that thirty saves of a function are one change.

use indexmap::IndexMap;

use super::{ChangeKind, Edit, Save};
use crate::record::{RecordId, Value};

/// What happened to one record, once or several times.
pub struct Folded {
    /// The latest, without its fields.
    pub edit: Edit,
    pub path: String,
    pub revision: u64,
    pub time: bson::DateTime,
    pub saves: usize,
    /// The values that each field has had, newest first.
    pub values: IndexMap<String, Vec<Value>>,
}

/// `saves` and the result are newest first.
pub fn fold(saves: Vec<Save>) -> Vec<Folded> {
    let mut folded: IndexMap<(RecordId, ChangeKind), Folded> = IndexMap::new();
    for save in saves {
        for mut edit in save.edits {
            let fields = std::mem::take(&mut edit.fields);
            let known = folded.entry((edit.id.clone(), edit.change)).or_insert_with(|| Folded {
                edit,
                path: save.path.clone(),
                revision: save.revision as u64,
                time: save.time,
                saves: 0,
                values: IndexMap::new(),
            });
            known.saves += 1;
            for field in fields {
                let values =
                    known.values.entry(field.name).or_insert_with(|| vec![field.to.clone()]);
                // Excerpts of different places in a text make no chain, and the latest stands for all.
                if values.last() == Some(&field.to) {
                    values.push(field.from);
                }
            }
        }
    }
    folded.into_values().collect()
}
