//! Finds the fields in which two versions of one record differ.

use indexmap::IndexMap;

use super::FieldEdit;
use crate::record::{DRAWING, Kind, Record, Value};
use crate::util::text::one_line;

/// Of a longer value, only the part that differs is stored.
const MAX_VALUE_CHARS: usize = 120;
const CONTEXT_CHARS: usize = 20;

/// Returns the fields that people set, without the fields that Percept derives from them.
pub fn values(record: &Record) -> Vec<(&str, &Value)> {
    let is_set = |name: &str| match record.kind {
        Kind::Folder | Kind::Table | Kind::Section => false,
        Kind::File | Kind::Namespace | Kind::Type | Kind::Function | Kind::Field | Kind::Event => {
            ["signature", "value", "unread"].contains(&name)
        }
        kind if kind.is_placed() => {
            !["unnamed", "transform", "form", "properties", DRAWING].contains(&name)
        }
        _ => true,
    };
    let properties = record.fields.map("properties").filter(|_| record.kind.is_placed());
    record
        .fields
        .iter()
        .filter(|(name, _)| is_set(name))
        .chain(properties.into_iter().flat_map(|map| map.iter()))
        .collect()
}

/// Returns the fields whose values differ between two versions of a record.
pub fn changed(old: &Record, new: &Record) -> Vec<FieldEdit> {
    let mut sides: IndexMap<&str, [Vec<&Value>; 2]> = IndexMap::new();
    for (side, record) in [new, old].into_iter().enumerate() {
        values(record)
            .into_iter()
            .for_each(|(name, value)| sides.entry(name).or_default()[side].push(value));
    }
    let one = |values: &[&Value]| match values {
        [] => Value::Null,
        [only] => (*only).clone(),
        several => Value::List(several.iter().copied().cloned().collect()),
    };
    let mut edits = Vec::new();
    sides.into_iter().for_each(|(name, [to, from])| {
        compare(name.to_owned(), &one(&from), &one(&to), &mut edits)
    });
    // A constant's signature includes its value, so listing both would say the same twice.
    if new.kind == Kind::Field && edits.iter().any(|edit| edit.name == "value") {
        edits.retain(|edit| edit.name != "signature");
    }
    edits
}

/// Adds an edit if two values differ. A large map or list is compared item by item, so that the
/// edit names the part that differs.
fn compare(name: String, from: &Value, to: &Value, edits: &mut Vec<FieldEdit>) {
    let is_same = from.typed() == to.typed()
        || from.as_number().is_some() && from.as_number() == to.as_number();
    if is_same {
        return;
    }
    let (was, is) = (from.to_string(), to.to_string());
    let longest = was.chars().count().max(is.chars().count());
    match (from, to) {
        (Value::Map(old), Value::Map(new))
            if longest > 60 && old.iter().map(|pair| pair.0).eq(new.iter().map(|pair| pair.0)) =>
        {
            old.iter().zip(new.iter()).for_each(|((key, from), (_, to))| {
                compare(format!("{name}.{key}"), from, to, edits)
            });
        }
        (Value::List(old), Value::List(new)) if longest > 60 && old.len() == new.len() => {
            old.iter()
                .zip(new)
                .enumerate()
                .for_each(|(at, (from, to))| compare(format!("{name}[{at}]"), from, to, edits));
        }
        _ if longest > MAX_VALUE_CHARS => edits.push(excerpt(name, &was, &is)),
        _ => edits.push(FieldEdit { name, from: from.clone(), to: to.clone() }),
    }
}

/// Returns an edit with only the stretch in which two texts differ, and a little context on each
/// side.
pub fn excerpt(name: String, old: &str, new: &str) -> FieldEdit {
    let alike = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        let same: Vec<char> = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        let (far, near) = same.split_at(same.len().saturating_sub(CONTEXT_CHARS));
        // Cut between two words if the context has a space.
        let to_gap =
            near.iter().position(|character| character.is_whitespace()).filter(|_| !far.is_empty());
        far.iter().chain(&near[..to_gap.unwrap_or(0)]).map(|character| character.len_utf8()).sum()
    };
    let start = alike(&mut old.chars().zip(new.chars()));
    let end = alike(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
    let cut = |text: &str| {
        let mark = |bytes: usize| if bytes > 0 { "…" } else { "" };
        let middle = one_line(&text[start..text.len() - end], MAX_VALUE_CHARS);
        let after = if middle.ends_with('…') { "" } else { mark(end) };
        if text.is_empty() {
            Value::Null
        } else {
            Value::from([mark(start), &middle, after].concat())
        }
    };
    FieldEdit { name, from: cut(old), to: cut(new) }
}
