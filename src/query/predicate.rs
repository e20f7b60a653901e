//! Looks up values in a record, and tests and compares them.

use std::borrow::Cow;
use std::cmp::Ordering;

use itertools::Itertools;

use super::syntax::{Condition, FieldName, Test};
use crate::link::{Linker, Node};
use crate::record::{Fields, Kind, Value};

/// The names that mean the same for every record, whatever its own fields are.
pub const RECORD_KEYS: [&str; 11] = [
    "id",
    "kind",
    "name",
    "title",
    "path",
    "line",
    "end_line",
    "at",
    "parent",
    "summary",
    "summary_source",
];

/// Returns the value that a name means in a record. If several fields have that name, their values
/// come as a list.
pub fn value_of<'a>(
    record: &'a Node,
    field: &FieldName,
    linker: &Linker<'_>,
) -> Option<Cow<'a, Value>> {
    let own_field = || {
        let effective = linker.effective(record);
        let in_level = |fields: &Fields| {
            let found = field_value(fields, &field.name)
                .or_else(|| field_value(fields.map("properties")?, &field.name));
            found.map(|value| Cow::Owned(value.into_owned()))
        };
        effective
            .map_or_else(
                || field_value(&record.fields, &field.name),
                |effective| in_level(&effective.fields),
            )
            .or_else(|| field_value(&record.fields, &column_for(record, &field.name, linker)?.name))
            .or_else(|| field_value(&record.model_summary.as_ref()?.fields, &field.name))
    };
    let key = match field.name.as_str() {
        _ if field.is_own_field => return own_field(),
        // A column called `title` wins over the key, because queries used that column before the
        // key existed.
        "title" => {
            return own_field()
                .or_else(|| record.title.as_deref().map(|title| Cow::Owned(title.into())));
        }
        "id" => Some(record.id.as_str().into()),
        "kind" => Some(record.kind.as_str().into()),
        "name" if record.fields.has("unnamed") && record.kind.is_placed() => {
            Some(linker.name_of(&linker.layers(record)).into())
        }
        "name" => Some(record.name.as_str().into()),
        "path" => Some(record.path.as_str().into()),
        "line" => record.line.map(|line| i64::from(line).into()),
        "end_line" => record.end_line.map(|line| i64::from(line).into()),
        "at" => record.at.as_deref().map(Value::from),
        "parent" => record.parent.as_ref().map(|parent| parent.as_str().into()),
        "summary" => Some(record.best_summary().0.into()),
        "summary_source" => Some(record.best_summary().1.into()),
        _ => return own_field(),
    };
    key.map(Cow::Owned)
}

/// Finds the column of a row's table whose description, or the last level of whose header, is
/// `name`. A last level that several columns have means none of them.
pub fn column_for(row: &Node, name: &str, linker: &Linker<'_>) -> Option<Node> {
    let columns = linker.columns(&linker.graph.parent(row).filter(|_| row.kind == Kind::Row)?);
    let has_description = |column: &&Node| {
        let description = column.fields.text("description").unwrap_or_default();
        [
            description,
            description.split(['(', '（', '\n', ',', '，', ':', '：']).next().unwrap_or_default(),
        ]
        .iter()
        .any(|text| text.trim().eq_ignore_ascii_case(name))
    };
    let has_last_name = |column: &&Node| {
        column.name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name))
    };
    columns
        .iter()
        .find(has_description)
        .or_else(|| columns.iter().filter(has_last_name).exactly_one().ok())
        .cloned()
}

/// Looks a field up by its exact name, then in any letter case, and then as a dotted path into
/// nested values.
pub fn field_value<'a>(fields: &'a Fields, name: &str) -> Option<Cow<'a, Value>> {
    let matching = |same: fn(&str, &str) -> bool| {
        gather(
            fields.iter().filter(|(own, _)| same(own, name)).map(|(_, value)| Cow::Borrowed(value)),
        )
    };
    matching(|a, b| a == b).or_else(|| matching(str::eq_ignore_ascii_case)).or_else(|| {
        let (outer, inner) = name.split_once('.')?;
        let holders = fields.get(outer)?.items().iter().filter_map(Value::as_map);
        gather(holders.filter_map(|holder| field_value(holder, inner)))
    })
}

/// Returns a single value as it is, and several values as a list.
fn gather<'a>(mut values: impl Iterator<Item = Cow<'a, Value>>) -> Option<Cow<'a, Value>> {
    let first = values.next()?;
    match values.next() {
        None => Some(first),
        Some(second) => Some(Cow::Owned(Value::List(
            [first, second].into_iter().chain(values).map(Cow::into_owned).collect(),
        ))),
    }
}

/// Evaluates a condition for one record. `passes` says whether that record passes one test.
pub fn holds(condition: &Condition, passes: &impl Fn(&FieldName, &Test) -> bool) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().all(|part| holds(part, passes)),
        Condition::Any(options) => options.iter().any(|option| holds(option, passes)),
        Condition::Not(inner) => !holds(inner, passes),
        Condition::Test(field, test) => passes(field, test),
    }
}

/// Whether a value passes a test. A list passes if any of its items does, at any depth. A test
/// against text is also tried on the value as it was written in its file.
pub fn passes_any(value: &Value, test: &Test) -> bool {
    let passes_as_typed = match value.typed() {
        Value::List(items) => items.iter().any(|item| passes_any(item, test)),
        typed => passes(typed, test),
    };
    passes_as_typed
        || matches!(value, Value::Written(_))
            && matches!(test, Test::Equal(Value::Text(_)) | Test::Glob(_) | Test::Contains(_))
            && passes(&value.to_string().into(), test)
}

fn passes(value: &Value, test: &Test) -> bool {
    match test {
        Test::Holds => {
            !matches!(value, Value::Null | Value::Bool(false)) && value.as_text() != Some("")
        }
        Test::Equal(Value::Null) => *value == Value::Null,
        _ if *value == Value::Null => false,
        Test::Equal(operand) => compare(value, operand) == Some(Ordering::Equal),
        Test::Ordered { side, or_equal, operand } => compare(value, operand)
            .is_some_and(|order| order == *side || *or_equal && order.is_eq()),
        Test::Glob(glob) => glob.is_match(value.to_string()),
        Test::Contains(part @ Value::Text(_)) => {
            value.to_string().to_lowercase().contains(&part.to_string().to_lowercase())
        }
        Test::Contains(part) => {
            compare(value, part) == Some(Ordering::Equal)
                || value.as_text().is_some_and(|text| {
                    text.split(|c: char| !c.is_alphanumeric() && c != '.')
                        .any(|word| word == part.to_string())
                })
        }
    }
}

/// Compares two values. If either is a number, both are compared as numbers, even if the other is
/// text. Returns `None` if the other cannot be read as a number.
pub fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Int(_) | Value::Float(_), _) | (_, Value::Int(_) | Value::Float(_)) => {
            match (whole_number(a), whole_number(b)) {
                (Some(a), Some(b)) => Some(a.cmp(&b)),
                _ => number(a)?.partial_cmp(&number(b)?),
            }
        }
        _ => Some(a.to_string().cmp(&b.to_string())),
    }
}

fn whole_number(value: &Value) -> Option<i64> {
    if let Value::Int(number) = value {
        Some(*number)
    } else {
        value.as_text()?.trim().parse().ok()
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        // Source code writes a float as `0.5f`.
        _ => value
            .as_text()?
            .trim()
            .trim_end_matches('f')
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite()),
    }
}

/// A total order for sorting: numbers first, by size, then everything else as text in any letter
/// case. Lists are ordered item by item.
pub fn sort_order(a: &Value, b: &Value) -> Ordering {
    let (a, b) = (a.typed(), b.typed());
    if matches!(a, Value::List(_)) || matches!(b, Value::List(_)) {
        let differing = a
            .items()
            .iter()
            .zip(b.items())
            .map(|(a, b)| sort_order(a, b))
            .find(|order| order.is_ne());
        return differing.unwrap_or(a.items().len().cmp(&b.items().len()));
    }
    match (number(a), number(b)) {
        (Some(x), Some(y)) => x.total_cmp(&y).then_with(|| whole_number(a).cmp(&whole_number(b))),
        (None, None) => a.to_string().to_lowercase().cmp(&b.to_string().to_lowercase()),
        (x, _) => {
            if x.is_some() {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        }
    }
}
