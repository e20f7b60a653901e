//! The place in a record where a search found something, and the values that are looked through.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::record::{Kind, Record, Value};

/// A line, sentence or value of a record that matched.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Match {
    /// The line in the record's file, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// A place that is no line: a column, a property or a heading path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The text. Of a long one, only the part around the match.
    pub text: String,
}

/// A longer text is cut around its match.
const MAX_CHARS: usize = 160;
/// How much of a cut text stands before its match.
const LEAD_CHARS: usize = 50;

/// Returns `text` without the space around it, cut so that the byte at `start` is well inside.
pub fn around(text: &str, start: usize) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary(start));
    let is_long = text.trim().chars().nth(MAX_CHARS).is_some();
    let lead = before.trim_start().char_indices().nth_back(LEAD_CHARS).filter(|_| is_long);
    let before = lead.map_or(before, |(at, _)| &before.trim_start()[at..]);
    let rest = text[text.len() - before.len() - after.len()..].trim();
    let end = rest.char_indices().nth(MAX_CHARS).map(|(at, _)| at);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(lead.is_some()), &rest[..end.unwrap_or(rest.len())], mark(end.is_some())].concat()
}

/// Visits each value that people wrote in a record, with the path of names that leads to it. What
/// Percept noted about the record is left out.
pub fn each_value(record: &Record, visit: &mut dyn FnMut(&str, Cow<'_, str>)) {
    let written: &[&str] = match record.kind {
        Kind::Row | Kind::Entry => {
            return record.fields.iter().for_each(|(name, value)| each_leaf(name, value, visit));
        }
        Kind::Table => &["remarks"],
        Kind::Column => &["type", "description", "note", "header"],
        kind if kind.is_placed() => &["type", "tags"],
        _ => return,
    };
    if record.parent_ordinal.is_some() && !record.fields.has("unnamed") {
        visit("name", record.name.as_str().into());
    }
    for (name, value) in record.fields.iter().filter(|(name, _)| written.contains(name)) {
        each_leaf(name, value, visit);
    }
    for (name, value) in record.fields.map("properties").into_iter().flat_map(|map| map.iter()) {
        each_leaf(name, value, visit);
    }
}

fn each_leaf(path: &str, value: &Value, visit: &mut dyn FnMut(&str, Cow<'_, str>)) {
    match value {
        Value::Null => {}
        Value::Text(text) => visit(path, text.into()),
        Value::List(items) => items.iter().for_each(|item| each_leaf(path, item, visit)),
        Value::Map(fields) => {
            for (name, inner) in fields.iter() {
                each_leaf(&format!("{path}.{name}"), inner, visit);
            }
        }
        Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Written(_) => {
            visit(path, value.to_string().into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::around;

    #[test]
    fn a_long_text_is_cut_around_its_match() {
        assert_eq!(around("  short line ", 8), "short line");
        let long = format!("{}needle{}", "前".repeat(300), "后".repeat(300));
        let expected = format!("…{}needle{}…", "前".repeat(51), "后".repeat(103));
        assert_eq!(around(&long, 900), expected);
    }
}
