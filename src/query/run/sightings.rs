//! Notices a field that no record has.

use std::collections::BTreeSet;

use crate::link::{Linker, Node};
use crate::phrase::{nearest, some_of};
use crate::query::QueryError;
use crate::query::predicate::{RECORD_KEYS, column_for, value_of};
use crate::query::syntax::FieldName;

/// The names that steps asked for, and what the records that passed by had.
#[derive(Default)]
pub(super) struct Sightings {
    unseen: Vec<FieldName>,
    offered: BTreeSet<String>,
    records: usize,
}

impl Sightings {
    pub(super) fn of(fields: Vec<&FieldName>) -> Sightings {
        Sightings { unseen: fields.into_iter().cloned().collect(), ..Sightings::default() }
    }

    pub(super) fn see(&mut self, node: &Node, linker: &Linker<'_>) {
        self.records += 1;
        self.unseen.retain(|field| {
            (field.is_forced || !RECORD_KEYS.contains(&field.name.as_str()))
                && value_of(node, field, linker).is_none()
                && column_for(node, &field.name, linker).is_none()
        });
        for (name, _) in node.fields.iter().filter(|_| !self.unseen.is_empty()) {
            if self.offered.len() < 1000 && !self.offered.contains(name) {
                self.offered.insert(name.to_owned());
            }
        }
    }

    /// Studios choose their own field names, so only the data can tell a slip from a field that these records lack.
    pub(super) fn verdict(&self, statement: &str) -> Result<Option<String>, QueryError> {
        let Some(field) = self.unseen.first().filter(|_| self.records > 0) else { return Ok(None) };
        let offered: Vec<&str> = self.offered.iter().map(String::as_str).collect();
        let known: Vec<&str> = RECORD_KEYS.iter().filter(|_| !field.is_forced).chain(&offered).copied().collect();
        let cause = format!("records have no field `{}`", field.name);
        if nearest(&field.name, known.iter().copied())
            .iter()
            .any(|near| strsim::osa_distance(near, &field.name) * 3 <= field.name.len())
        {
            return Err(QueryError::unknown(statement, field.span.clone(), cause, &field.name, &known));
        }
        Ok(Some(format!("these {cause}; they have {}", some_of(&known, 40))))
    }
}
