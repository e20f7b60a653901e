//! Checks the field names in a step against the records that pass through the step.
//!
//! This finds a misspelt field, and a table's column that is hidden by a key of the same name.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::link::{Linker, Node};
use crate::query::QueryError;
use crate::query::columns::{hidden_cell, is_missed};
use crate::query::lookup::{column_for, linked, value_of};
use crate::query::syntax::{Condition, FIGURES, FieldName, RECORD_KEYS, Scope, Test};
use crate::record::{Fields, Kind};
use crate::util::text::{nearest, some_of};

/// What a step uses a field for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Test(&'a Test),
    /// What another value is compared with, which may be a text that lacks its quotes.
    Operand,
    Sort,
    Select,
}

impl Purpose<'_> {
    /// The values that one leaf of a condition reads, each with its purpose.
    pub(super) fn of_leaf(leaf: &Condition) -> Vec<(&FieldName, Purpose<'_>)> {
        match leaf {
            Condition::Test(field, test) => vec![(field, Purpose::Test(test))],
            Condition::Compare(left, _, right) => {
                vec![(left, Purpose::Sort), (right, Purpose::Operand)]
            }
            _ => Vec::new(),
        }
    }
}

/// The fields that one step names, and what the records seen so far show about them.
#[derive(Default)]
pub(super) struct FieldCheck<'a> {
    asked: Vec<(&'a FieldName, Purpose<'a>)>,
    /// The named fields that no record has had so far.
    unseen: Vec<&'a FieldName>,
    /// The keys that hid a column which would have given a different answer.
    hiding: BTreeSet<&'a str>,
    /// The names of the fields that the records do have, for suggestions.
    available: BTreeSet<String>,
    records: usize,
    /// Whether rows were among the records, whose table says which fields they can have.
    has_columns: bool,
}

impl<'a> FieldCheck<'a> {
    /// Starts a check of these fields.
    pub(super) fn of(asked: Vec<(&'a FieldName, Purpose<'a>)>) -> FieldCheck<'a> {
        FieldCheck {
            unseen: asked.iter().flat_map(|(field, _)| field.inputs()).collect(),
            asked,
            ..FieldCheck::default()
        }
    }

    /// Takes note of one record that reaches the step.
    pub(super) fn observe(&mut self, node: &Node, linker: &Linker<'_>) {
        self.records += 1;
        for &(field, purpose) in &self.asked {
            // A hidden `id` or `name` cell matters only if it differs from the row's key, and from
            // the title that `select(name)` prints beside the key.
            let differs = |title: Option<&str>| {
                hidden_cell(node, field).map(|cell| cell.to_string()).is_some_and(|cell| {
                    !["id", "name"].contains(&field.name.as_str())
                        || cell != node.name && Some(cell.as_str()) != title
                })
            };
            let is_hiding = match purpose {
                Purpose::Test(test) => is_missed(node, field, test, linker),
                Purpose::Sort | Purpose::Operand => differs(None),
                Purpose::Select => differs(node.title.as_deref().filter(|_| field.name == "name")),
            };
            self.hiding.extend(is_hiding.then_some(field.name.as_str()));
        }
        self.unseen.retain(|field| {
            (field.scope == Scope::Own || !RECORD_KEYS.contains(&field.name.as_str()))
                && value_of(node, field, linker).is_none()
                && column_for(node, &field.name, linker).is_none()
                && !(node.is_group() && FIGURES.contains(&field.name.as_str()))
        });
        if self.unseen.is_empty() {
            return;
        }
        self.add_available("", node);
        for (outer, _) in self.unseen.clone().iter().filter_map(|field| field.name.rsplit_once('.'))
        {
            if let Some(target) = linked(node, outer, linker).first() {
                self.add_available(&format!("{outer}."), target);
            }
        }
        self.has_columns |= node.kind == Kind::Row;
    }

    fn add_available(&mut self, prefix: &str, node: &Node) {
        let properties = node.fields.map("properties").into_iter().flat_map(Fields::iter);
        for (name, _) in node.fields.iter().chain(properties) {
            if self.available.len() < 1000 && !(prefix.is_empty() && self.available.contains(name))
            {
                self.available.insert([prefix, name].concat());
            }
        }
    }

    /// Returns a note for each key that may have been meant as a column.
    pub(super) fn hidden_columns(&self) -> Vec<String> {
        let note = |name| {
            format!(
                "`{name}` is the record's own key; the rows' column of that name is `fields.{name}`"
            )
        };
        self.hiding.iter().map(note).collect()
    }

    /// Reports the first field that no record had. That is an error if the records have a field
    /// with a similar name, and otherwise a note. Studios choose their own field names, so only the
    /// data can tell a typo from a field that these records happen to lack.
    pub(super) fn missing_field(&self, statement: &str) -> Result<Option<String>, QueryError> {
        let Some(field) = self.unseen.first().filter(|_| self.records > 0) else { return Ok(None) };
        let available: Vec<&str> = self.available.iter().map(String::as_str).collect();
        let known: Vec<&str> = RECORD_KEYS
            .iter()
            .filter(|_| field.scope != Scope::Own)
            .chain(&available)
            .copied()
            .unique()
            .collect();
        let cause = format!("records have no field `{}`", field.name);
        let is_operand = |(own, purpose): &(&FieldName, Purpose<'_>)| {
            matches!(purpose, Purpose::Operand) && own.span == field.span
        };
        let is_sure = self.has_columns && field.scope == Scope::OwnFirst;
        let is_near = nearest(&field.name, known.iter().copied())
            .iter()
            .any(|near| strsim::osa_distance(near, &field.name) * 3 <= field.name.len());
        if !is_near && self.asked.iter().any(is_operand) {
            let (cause, quoted) =
                (format!("{cause}, and text goes in quotes"), format!("{:?}", field.name));
            return Err(QueryError::with_fix(statement, field.span.clone(), cause, &quoted));
        }
        if is_near || is_sure {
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
