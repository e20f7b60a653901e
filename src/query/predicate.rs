//! Tests and compares values.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

use super::syntax::{Condition, Test};
use crate::record::Value;

/// Evaluates a condition for one record. `passes` says whether that record passes one of the
/// condition's leaves.
pub fn holds(condition: &Condition, passes: &impl Fn(&Condition) -> bool) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().all(|part| holds(part, passes)),
        Condition::Any(options) => options.iter().any(|option| holds(option, passes)),
        Condition::Not(inner) => !holds(inner, passes),
        leaf => passes(leaf),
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
        (Value::Text(a), Value::Text(b)) if a.is_ascii() || b.is_ascii() => Some(a.cmp(b)),
        // An accent can be saved with its letter or after it.
        (Value::Text(a), Value::Text(b)) => Some(a.nfc().cmp(b.nfc())),
        (Value::Int(_) | Value::Float(_), _) | (_, Value::Int(_) | Value::Float(_)) => {
            match (whole_number(a), whole_number(b)) {
                (Some(a), Some(b)) => Some(a.cmp(&b)),
                _ => number(a)?.partial_cmp(&number(b)?),
            }
        }
        _ => Some(a.to_string().cmp(&b.to_string())),
    }
}

/// Reads a value as a whole number, even if it is a text.
pub fn whole_number(value: &Value) -> Option<i64> {
    if let Value::Int(number) = value {
        Some(*number)
    } else {
        value.as_text()?.trim().parse().ok()
    }
}

/// Reads a value as a number, even if it is a text.
pub fn number(value: &Value) -> Option<f64> {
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
