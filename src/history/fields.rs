//! Finds the fields in which two versions of one record differ.

use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use similar::{DiffOp, DiffTag, TextDiff};

use super::FieldEdit;
use crate::record::{DRAWING, FORMULA, Fields, INTERNAL, Kind, Record, Value};
use crate::util::text::one_line;

/// A longer value is shown and stored only as far as it differs.
const MAX_VALUE_CHARS: usize = 120;
const CONTEXT_CHARS: usize = 20;
/// A longer map or list is compared item by item, so that an edit names the part that differs.
const MAX_WHOLE_CHARS: usize = 60;
/// After this time, the rest of two texts counts as one passage.
const MAX_DIFF_TIME: Duration = Duration::from_secs(2);
/// The fields of a part of a level that only tell how it is saved or drawn.
const NOT_SET: [&str; 9] =
    ["unnamed", "transform", "form", "properties", "part", "class", "id", DRAWING, INTERNAL];

/// Returns the fields that people set, without the fields that Percept derives from them.
pub fn values(record: &Record) -> Vec<(&str, &Value)> {
    let is_set = |name: &str| match record.kind {
        Kind::Folder | Kind::Section => false,
        Kind::Table => name == "remarks",
        Kind::Column => !["key", "references", "aliases", "formula"].contains(&name),
        // The cells that a formula names change whenever rows move.
        Kind::Row | Kind::Entry => !name.ends_with(FORMULA),
        Kind::File | Kind::Namespace | Kind::Type | Kind::Function | Kind::Field | Kind::Event => {
            ["signature", "value", "unread"].contains(&name)
        }
        kind if kind.is_placed() => !NOT_SET.contains(&name),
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
pub fn changed(old: Option<&Record>, new: &Record) -> Vec<FieldEdit> {
    let mut sides: IndexMap<&str, [Vec<&Value>; 2]> = IndexMap::new();
    for (side, record) in [new].into_iter().chain(old).enumerate() {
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
    for (name, [to, from]) in sides {
        let (name, from, to) = (name.to_owned(), one(&from), one(&to));
        match new.kind {
            // A cell is one value to whoever typed it.
            Kind::Row if is_same(&from, &to) || is_retyped(&from, &to) => {}
            Kind::Row => edits.push(FieldEdit { name, from, to }),
            _ => compare(name, &from, &to, &mut edits),
        }
    }
    // A constant's signature includes its value, so listing both would say the same twice.
    if new.kind == Kind::Field && edits.iter().any(|edit| edit.name == "value") {
        edits.retain(|edit| edit.name != "signature");
    }
    let (before, after) = (old.and_then(digests), digests(new));
    for (name, _) in
        after.into_iter().chain(before).flat_map(Fields::iter).filter(|_| old.is_some())
    {
        let differs = before.and_then(|own| own.get(name)) != after.and_then(|own| own.get(name));
        if differs && !edits.iter().any(|edit| edit.name.split(['.', '[']).next() == Some(name)) {
            edits.push(FieldEdit { name: name.into(), from: Value::Null, to: Value::Null });
        }
    }
    edits
}

/// The hashes of a record's bulk data, by the name of its property.
pub fn digests(record: &Record) -> Option<&Fields> {
    record.fields.map(INTERNAL).filter(|_| record.kind.is_placed())?.map("digests")
}

fn is_same(from: &Value, to: &Value) -> bool {
    from.typed() == to.typed() || from.as_number().is_some() && from.as_number() == to.as_number()
}

/// Whether a cell is written as it was, and only read by another type of its column.
fn is_retyped(from: &Value, to: &Value) -> bool {
    [from, to].iter().any(|value| matches!(value, Value::Written(_)))
        && from.to_string() == to.to_string()
}

/// Adds edits for the parts in which two values differ. The items that a long list lost and gained
/// are one edit, whose name ends in `[]`.
pub fn compare(name: String, from: &Value, to: &Value, edits: &mut Vec<FieldEdit>) {
    if is_same(from, to) {
        return;
    }
    match (from, to) {
        (Value::Map(old), Value::Map(new)) if longest(from, to) > MAX_WHOLE_CHARS => {
            for (key, _) in new.iter().chain(old.iter().filter(|(key, _)| !new.has(key))) {
                let [from, to] = [old, new].map(|side| side.get(key).unwrap_or(&Value::Null));
                compare(format!("{name}.{key}"), from, to, edits);
            }
        }
        (Value::List(old), Value::List(new))
            if longest(from, to) > MAX_WHOLE_CHARS && old.len() == new.len() =>
        {
            old.iter()
                .zip(new)
                .enumerate()
                .for_each(|(at, (from, to))| compare(format!("{name}[{at}]"), from, to, edits));
        }
        (Value::List(old), Value::List(new)) if longest(from, to) > MAX_WHOLE_CHARS => {
            let only_in = |own: &[Value], other: &[Value]| {
                let mut unmatched: FxHashMap<String, usize> = FxHashMap::default();
                other.iter().for_each(|item| *unmatched.entry(item.to_string()).or_default() += 1);
                let is_extra = |item: &&Value| {
                    unmatched
                        .get_mut(&item.to_string())
                        .filter(|left| **left > 0)
                        .map(|left| *left -= 1)
                        .is_none()
                };
                let items: Vec<Value> = own.iter().filter(is_extra).cloned().collect();
                if items.is_empty() { Value::Null } else { items.into() }
            };
            edits.push(FieldEdit {
                name: name + "[]",
                from: only_in(old, new),
                to: only_in(new, old),
            });
        }
        _ => edits.push(FieldEdit { name, from: from.clone(), to: to.clone() }),
    }
}

fn longest(from: &Value, to: &Value) -> usize {
    from.to_string().chars().count().max(to.to_string().chars().count())
}

/// Returns an edit for each run of lines in which two texts differ. They are named `text`,
/// `text 2` and so on.
pub fn passages(old: &str, new: &str) -> Vec<FieldEdit> {
    let [old, new] = [old, new].map(|text| {
        text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>()
    });
    let diff = TextDiff::configure().timeout(MAX_DIFF_TIME).diff_slices(&old, &new);
    let text = |lines: &[&str]| {
        if lines.is_empty() { Value::Null } else { lines.join("\n").trim().into() }
    };
    let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).zip(1..);
    let edit = |(op, number): (&DiffOp, usize)| FieldEdit {
        name: if number == 1 { "text".into() } else { format!("text {number}") },
        from: text(&old[op.old_range()]),
        to: text(&new[op.new_range()]),
    };
    changed.map(edit).collect()
}

impl FieldEdit {
    /// The change of a text such as a name or a path.
    pub(super) fn texts(name: &str, from: &str, to: &str) -> FieldEdit {
        FieldEdit { name: name.into(), from: from.into(), to: to.into() }
    }

    /// Whether it puts an object elsewhere.
    pub fn is_move(&self) -> bool {
        self.name == "parent" || self.name.split('.').next() == Some("position")
    }

    /// Whether a value is too long to be shown whole.
    pub fn is_long(&self) -> bool {
        longest(&self.from, &self.to) > MAX_VALUE_CHARS
    }

    /// The same edit, with long values cut to where they differ.
    pub fn shortened(self) -> FieldEdit {
        let text =
            |value: &Value| if *value == Value::Null { String::new() } else { value.to_string() };
        if self.name == "path" || !self.is_long() {
            return self;
        }
        excerpt(self.name, &text(&self.from), &text(&self.to))
    }
}

/// Returns an edit with only the stretch in which two texts differ, and a little context on each
/// side.
fn excerpt(name: String, old: &str, new: &str) -> FieldEdit {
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
