//! Notices a field that no record has, and a column that a record's key hides.

use std::collections::BTreeSet;

use crate::link::{Linker, Node};
use crate::query::QueryError;
use crate::query::columns::{hidden_cell, is_missed};
use crate::query::predicate::{RECORD_KEYS, column_for, value_of};
use crate::query::syntax::{FieldName, Test};
use crate::util::text::{nearest, some_of};

/// What a step wants a field for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Test(&'a Test),
    Sort,
    Select,
}

/// The names that steps asked for, and what the records that passed by had.
#[derive(Default)]
pub(super) struct Sightings<'a> {
    asked: Vec<(&'a FieldName, Purpose<'a>)>,
    unseen: Vec<&'a FieldName>,
    /// Keys that hid a column which would have given another answer.
    hiding: BTreeSet<&'a str>,
    offered: BTreeSet<String>,
    records: usize,
}

impl<'a> Sightings<'a> {
    pub(super) fn of(asked: Vec<(&'a FieldName, Purpose<'a>)>) -> Sightings<'a> {
        Sightings {
            unseen: asked.iter().map(|(field, _)| *field).collect(),
            asked,
            ..Sightings::default()
        }
    }

    pub(super) fn see(&mut self, node: &Node, linker: &Linker<'_>) {
        self.records += 1;
        for &(field, purpose) in &self.asked {
            // A row's id and name are made of its key, and a selected name is shown with its title.
            let differs = |title: Option<&str>| {
                hidden_cell(node, field).map(|cell| cell.to_string()).is_some_and(|cell| {
                    !["id", "name"].contains(&field.name.as_str())
                        || cell != node.name && Some(cell.as_str()) != title
                })
            };
            let is_hiding = match purpose {
                Purpose::Test(test) => is_missed(node, field, test, linker),
                Purpose::Sort => differs(None),
                Purpose::Select => differs(node.title.as_deref().filter(|_| field.name == "name")),
            };
            self.hiding.extend(is_hiding.then_some(field.name.as_str()));
        }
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

    /// A note for each key that may have been meant as a column.
    pub(super) fn hidden_columns(&self) -> Vec<String> {
        let note = |name| {
            format!(
                "`{name}` is the record's own key; the rows' column of that name is `fields.{name}`"
            )
        };
        self.hiding.iter().map(note).collect()
    }

    /// Studios choose their own field names, so only the data can tell a slip from a field that these records lack.
    pub(super) fn verdict(&self, statement: &str) -> Result<Option<String>, QueryError> {
        let Some(field) = self.unseen.first().filter(|_| self.records > 0) else { return Ok(None) };
        let offered: Vec<&str> = self.offered.iter().map(String::as_str).collect();
        let known: Vec<&str> =
            RECORD_KEYS.iter().filter(|_| !field.is_forced).chain(&offered).copied().collect();
        let cause = format!("records have no field `{}`", field.name);
        if nearest(&field.name, known.iter().copied())
            .iter()
            .any(|near| strsim::osa_distance(near, &field.name) * 3 <= field.name.len())
        {
            return Err(QueryError::unknown(
                statement,
                field.span.clone(),
                cause,
                &field.name,
                &known,
            ));
        }
        Ok(Some(format!("these {cause}; they have {}", some_of(&known, 40))))
    }
}
