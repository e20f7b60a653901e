//! Handles rows that have a column with the same name as a record's key, such as `id`.
//!
//! The keys keep their meaning, but a condition on `id` or `name` also tests the column.

use std::borrow::Cow;

use super::lookup::{field_value, value_of};
use super::predicate::{compare, passes_any};
use super::syntax::{FieldName, RECORD_KEYS, Scope, Test};
use crate::link::{Linker, Node};
use crate::record::{Kind, Value};

/// Whether a record passes one test of a condition.
pub fn passes(record: &Node, field: &FieldName, test: &Test, linker: &Linker<'_>) -> bool {
    let by_key =
        || passes_any(value_of(record, field, linker).as_deref().unwrap_or(&Value::Null), test);
    let Some(cell) = is_id_or_name(field).then(|| own_cell(record, field, linker)).flatten() else {
        return by_key();
    };
    match test {
        // Every row has an `id` key and a `name` key, so these tests can only mean the cell.
        Test::Holds | Test::Equal(Value::Null) => passes_any(&cell, test),
        // Only one of the two is tested. Otherwise `name < "M"` would hold for every row whose key
        // is a number.
        Test::Ordered { operand, .. } if is_ordered_by_cell(&cell, field, operand) => {
            passes_any(&cell, test)
        }
        Test::Ordered { .. } => by_key(),
        Test::Equal(_) | Test::Glob(_) | Test::Contains(_) => passes_any(&cell, test) || by_key(),
    }
}

/// Whether `<` and `>` test the cell and not the key. The key is tested only when `name` is
/// compared with a number and the cell holds no number.
fn is_ordered_by_cell(cell: &Value, field: &FieldName, operand: &Value) -> bool {
    field.name == "id" || operand.as_text().is_some() || compare(cell.typed(), operand).is_some()
}

/// Returns the value that a record is sorted by. Sorting by `id` puts the rows of a table in the
/// order of their keys, so that 9 comes before 10.
pub fn sort_value(record: &Node, field: &FieldName, linker: &Linker<'_>) -> Option<Value> {
    match &record.parent {
        Some(table) if record.kind == Kind::Row && field.is_key("id") => {
            Some(vec![format!("{table}/"), record.name.clone()].into())
        }
        _ => value_of(record, field, linker).map(Cow::into_owned),
    }
}

/// Whether a row fails a test on a key, though its column of the same name would have passed.
pub fn is_missed(record: &Node, field: &FieldName, test: &Test, linker: &Linker<'_>) -> bool {
    !is_id_or_name(field)
        && hidden_cell(record, field).is_some_and(|cell| passes_any(&cell, test))
        && !passes(record, field, test, linker)
}

/// Returns the row's cell in the column that `field` would mean if it were not the name of a key.
pub fn hidden_cell<'a>(record: &'a Node, field: &FieldName) -> Option<Cow<'a, Value>> {
    // `title` already means the column where there is one, so it hides nothing.
    let is_key = field.scope == Scope::KeyFirst
        && RECORD_KEYS.iter().any(|key| *key != "title" && field.is_key(key));
    (is_key && record.kind == Kind::Row).then(|| field_value(&record.fields, &field.name)).flatten()
}

fn is_id_or_name(field: &FieldName) -> bool {
    field.scope == Scope::KeyFirst && (field.is_key("id") || field.is_key("name"))
}

/// Returns the record's cell in the column `field`. An empty cell is null, and `None` means that
/// there is no such column. In a table with no column `id`, the key column is used for `id`.
fn own_cell<'a>(
    record: &'a Node,
    field: &FieldName,
    linker: &Linker<'_>,
) -> Option<Cow<'a, Value>> {
    let parent = matches!(record.kind, Kind::Row | Kind::Entry)
        .then(|| linker.graph.parent(record))
        .flatten()?;
    let cell = field_value(&record.fields, &field.name);
    if record.kind == Kind::Entry {
        // An entry inside a table is a row that is commented out, which must not match.
        return cell.filter(|_| parent.kind != Kind::Table);
    }
    cell.or_else(|| {
        if linker
            .columns(&parent)
            .iter()
            .any(|column| column.name.eq_ignore_ascii_case(&field.name))
        {
            return Some(Cow::Owned(Value::Null));
        }
        record
            .fields
            .get(parent.fields.text("key").filter(|_| field.name == "id")?)
            .map(Cow::Borrowed)
    })
}
