//! Rows whose own columns are named like a record's keys.
//!
//! The keys keep their meaning, but a condition on `id` or `name` also asks the column.

use std::borrow::Cow;

use super::predicate::{RECORD_KEYS, compare, field_value, passes_any, value_of};
use super::syntax::{FieldName, Test};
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
        // A row always has both keys, so these can only mean the cell.
        Test::Holds | Test::Equal(Value::Null) => passes_any(&cell, test),
        // Asked of both, `name < "M"` would hold for every row with a number for a key.
        Test::Ordered { operand, .. } if is_ordered_by_cell(&cell, field, operand) => {
            passes_any(&cell, test)
        }
        Test::Ordered { .. } => by_key(),
        Test::Equal(_) | Test::Glob(_) | Test::Contains(_) => passes_any(&cell, test) || by_key(),
    }
}

/// A number is compared with a row's `name` key unless its cell holds a number too.
fn is_ordered_by_cell(cell: &Value, field: &FieldName, operand: &Value) -> bool {
    field.name == "id" || operand.as_text().is_some() || compare(cell.typed(), operand).is_some()
}

/// The value that a record is sorted by. Ids put the rows of a table in the order of their keys, 9
/// before 10.
pub fn sort_value(record: &Node, field: &FieldName, linker: &Linker<'_>) -> Option<Value> {
    match &record.parent {
        Some(table) if record.kind == Kind::Row && field.name == "id" && !field.is_forced => {
            Some(vec![format!("{table}/"), record.name.clone()].into())
        }
        _ => value_of(record, field, linker).map(Cow::into_owned),
    }
}

/// Whether a row's column of this name would have passed a test that its key fails.
pub fn is_missed(record: &Node, field: &FieldName, test: &Test, linker: &Linker<'_>) -> bool {
    !is_id_or_name(field)
        && hidden_cell(record, field).is_some_and(|cell| passes_any(&cell, test))
        && !passes(record, field, test, linker)
}

/// A row's cell that a record's key of the same name hides.
pub fn hidden_cell<'a>(record: &'a Node, field: &FieldName) -> Option<Cow<'a, Value>> {
    // `title` prefers the column.
    let is_key =
        !field.is_forced && field.name != "title" && RECORD_KEYS.contains(&field.name.as_str());
    (is_key && record.kind == Kind::Row).then(|| field_value(&record.fields, &field.name)).flatten()
}

fn is_id_or_name(field: &FieldName) -> bool {
    !field.is_forced && ["id", "name"].contains(&field.name.as_str())
}

/// Null for an empty cell, and `None` where there is no such column. In a table with no column
/// `id`, the key column stands for it.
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
        // One in a table is a row that is commented out.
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
