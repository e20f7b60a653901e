//! The step `where`.

use std::borrow::Cow;

use super::gaps::Gaps;
use crate::link::{Linker, Node};
use crate::query::arithmetic::{Gap, number_or_gap};
use crate::query::columns;
use crate::query::lookup::{value_of, value_or_gap};
use crate::query::predicate::{holds, passes_any};
use crate::query::syntax::{Comparison, Condition, FieldName, Scope, Test};
use crate::record::{Kind, Value};

/// Whether a record meets a condition.
pub(super) fn meets(record: &Node, condition: &Condition, linker: &Linker<'_>) -> bool {
    let passes = |leaf: &Condition| match leaf {
        Condition::Test(field, test) => columns::passes(record, field, test, linker),
        Condition::Compare(left, comparison, right) => {
            let [left, right] = [left, right].map(|side| value_of(record, side, linker));
            left.zip(right).is_some_and(|(left, right)| {
                let mut operands = right.typed().items().iter();
                operands.any(|operand| passes_any(&left, &comparison.with(operand.typed().clone())))
            })
        }
        _ => false,
    };
    holds(condition, &passes) && !is_about_its_rows(record, condition, linker)
}

/// Whether the record is a column, and the condition tests the cells of its table. A column has no
/// cell, so it would pass every `!=`.
fn is_about_its_rows(record: &Node, condition: &Condition, linker: &Linker<'_>) -> bool {
    let Some(table) = (record.kind == Kind::Column).then(|| linker.graph.parent(record)).flatten()
    else {
        return false;
    };
    let names_cell = |field: &FieldName| {
        let name = field.name.to_lowercase();
        let mut columns =
            linker.columns(&table).to_vec().into_iter().map(|column| column.name.to_lowercase());
        value_of(record, field, linker).is_none()
            && columns.any(|column| name == column || name.starts_with(&(column + ".")))
    };
    condition.leaves().into_iter().flat_map(sides).flat_map(FieldName::inputs).any(names_cell)
}

/// The values that one leaf of a condition reads.
fn sides(leaf: &Condition) -> Vec<&FieldName> {
    match leaf {
        Condition::Test(field, _) => vec![field],
        Condition::Compare(left, _, right) => vec![left, right],
        _ => Vec::new(),
    }
}

/// Counts a row that did not meet the condition, if it had no number to be compared.
pub(super) fn count_gap(
    record: &Node,
    leaves: &[&Condition],
    gaps: &mut Gaps,
    linker: &Linker<'_>,
) {
    let is_number = |field: &FieldName| {
        value_of(record, field, linker).is_some_and(|value| number_or_gap(&value).is_ok())
    };
    let needing_numbers = leaves.iter().flat_map(|leaf| match leaf {
        Condition::Test(field, Test::Ordered { operand, .. }) if operand.as_number().is_some() => {
            vec![field]
        }
        Condition::Compare(left, Comparison::Ordered { .. }, right)
            if is_number(left) || is_number(right) =>
        {
            vec![left, right]
        }
        _ => sides(leaf).into_iter().filter(|side| side.expression.is_some()).collect(),
    });
    for field in needing_numbers.filter(|field| !field.is_key("id") && !field.is_key("name")) {
        let has_number = |value: Cow<'_, Value>| match value.typed() {
            Value::List(items)
                if items.iter().any(|item| {
                    item.typed().items().iter().any(|item| number_or_gap(item).is_ok())
                }) =>
            {
                Ok(0.0)
            }
            _ => number_or_gap(&value),
        };
        // Outside `rows(…)`, most records are not meant to have the field at all.
        let is_expected =
            field.scope == Scope::OwnFirst && (record.kind == Kind::Row || record.kind.is_placed());
        match value_or_gap(record, field, linker).and_then(has_number) {
            Err(gap) if is_expected || gap != Gap::Empty && record.kind == Kind::Row => {
                return gaps.add(field, true, record, &gap, linker);
            }
            _ => {}
        }
    }
}
