//! Looks up what a name means in a record.

use std::borrow::Cow;

use itertools::Itertools;

use super::arithmetic::{Gap, evaluate};
use super::syntax::{FieldName, RECORD_KEYS, Scope};
use crate::link::{Linker, Node};
use crate::record::{Fields, Kind, Value};

/// A name follows at most so many links, since each may lead to many rows.
const MAX_LINKS: usize = 4;

/// Returns the value that a name means in a record. If several fields have that name, their values
/// come as a list.
pub fn value_of<'a>(
    record: &'a Node,
    field: &FieldName,
    linker: &Linker<'_>,
) -> Option<Cow<'a, Value>> {
    value_or_gap(record, field, linker).ok()
}

/// As [`value_of`], with the reason where there is no value.
pub fn value_or_gap<'a>(
    record: &'a Node,
    field: &FieldName,
    linker: &Linker<'_>,
) -> Result<Cow<'a, Value>, Gap> {
    if let Some(expression) = &field.expression {
        let input = |field: &FieldName| value_of(record, field, linker).map(Cow::into_owned);
        return evaluate(expression, &input).map(Cow::Owned);
    }
    let name = field.name.as_str();
    let own = || own_value(record, name, field.scope == Scope::OwnFirst, linker, MAX_LINKS);
    let key = || key_value(record, name, linker).map(Cow::Owned);
    let value = match field.scope {
        _ if !RECORD_KEYS.contains(&name) => own(),
        Scope::Own => own(),
        // A column called `title` wins over the key, because queries used that column before the
        // key existed.
        Scope::KeyFirst if name == "title" => own().or_else(key),
        Scope::Key | Scope::KeyFirst => key(),
        // An empty cell is no reason to give the key.
        Scope::OwnFirst => own().or_else(|| {
            let stand_in = || stand_in(record, name, linker).map(Cow::Owned).or_else(key);
            column_for(record, name, linker).is_none().then(stand_in)?
        }),
    };
    value.ok_or(Gap::Empty)
}

fn key_value(record: &Node, key: &str, linker: &Linker<'_>) -> Option<Value> {
    match key {
        "id" => Some(record.id.as_str().into()),
        "kind" => Some(record.kind.as_str().into()),
        "name" if record.fields.has("unnamed") && record.kind.is_placed() => {
            Some(linker.name_of(&linker.layers(record)).into())
        }
        "name" => Some(record.name.as_str().into()),
        "title" => record.title.as_deref().map(Value::from),
        "path" => Some(record.path.as_str().into()),
        "line" => record.line.map(|line| i64::from(line).into()),
        "end_line" => record.end_line.map(|line| i64::from(line).into()),
        "at" => record.at.as_deref().map(Value::from),
        "parent" => record.parent.as_ref().map(|parent| parent.as_str().into()),
        "summary" => Some(record.best_summary().0.into()),
        "summary_source" => Some(record.best_summary().1.into()),
        _ => None,
    }
}

/// What `id` or `name` means in a row or component that has no such field.
fn stand_in(record: &Node, name: &str, linker: &Linker<'_>) -> Option<Value> {
    match (record.kind, name) {
        (Kind::Row, "id") => {
            record.fields.get(linker.graph.parent(record)?.fields.text("key")?).cloned()
        }
        (Kind::Row, "name") => record.title.as_deref().map(Value::from),
        (Kind::Component, "name") => key_value(&linker.graph.parent(record)?, name, linker),
        _ => None,
    }
}

/// Returns one of the record's own values. `as_row` takes an object as a row of its script's
/// fields, which then come before the engine's and have their defaults.
fn own_value<'a>(
    record: &'a Node,
    name: &str,
    as_row: bool,
    linker: &Linker<'_>,
    links: usize,
) -> Option<Cow<'a, Value>> {
    let in_level = |fields: &Fields| {
        let own = || field_value(fields, name).map(Cow::into_owned);
        let property = || field_value(fields.map("properties")?, name).map(Cow::into_owned);
        let found = if as_row {
            property().or_else(|| script_default(record, name, linker)).or_else(own)
        } else {
            own().or_else(property)
        };
        found.map(Cow::Owned)
    };
    let linked = || {
        name.match_indices('.').filter(|_| links > 0).find_map(|(at, _)| {
            let (inner, targets) = (&name[at + 1..], linked(record, &name[..at], linker));
            let value = |target: &Node| {
                let own = own_value(target, inner, true, linker, links - 1).map(Cow::into_owned);
                let is_empty_cell = || column_for(target, inner, linker).is_some();
                let key =
                    || stand_in(target, inner, linker).or_else(|| key_value(target, inner, linker));
                own.or_else(|| key().filter(|_| !is_empty_cell())).map(Cow::Owned)
            };
            gather(targets.iter().filter_map(value))
        })
    };
    linker
        .effective(record)
        .map_or_else(|| field_value(&record.fields, name), |effective| in_level(&effective.fields))
        .or_else(|| field_value(&record.fields, &column_for(record, name, linker)?.name))
        .or_else(linked)
        .or_else(|| field_value(&record.model_summary.as_ref()?.fields, name))
}

/// The value that a script gives a field which an object does not save. Godot saves no value that
/// equals its default.
fn script_default(object: &Node, name: &str, linker: &Linker<'_>) -> Option<Value> {
    let (field, _) = linker.field_at(object, name).filter(|_| !name.contains('.'))?;
    let Some(written) = field.fields.text("value") else {
        return match field.fields.text("type")? {
            "int" | "float" | "double" | "long" => Some(Value::Int(0)),
            "bool" => Some(Value::Bool(false)),
            _ => None,
        };
    };
    let number = written.trim_end_matches(['f', 'F']).replace('_', "").parse().ok();
    Some(match (number.filter(|number: &f64| number.is_finite()), written.parse()) {
        (Some(number), _) => Value::number(number),
        (_, Ok(flag)) => Value::Bool(flag),
        _ => written.trim_matches(['"', '\'']).into(),
    })
}

/// The records that one of a record's cells or saved values leads to, in the order of the cell.
pub fn linked(record: &Node, name: &str, linker: &Linker<'_>) -> Vec<Node> {
    let column = column_for(record, name, linker);
    let mut targets = Vec::new();
    if let Some(column) = &column {
        for reference in linker.references(column).iter() {
            let ids = reference.ids(record, column);
            targets.extend(ids.iter().flat_map(|id| linker.referred_rows(reference, id)));
        }
        if !linker.references(column).is_empty() {
            return targets;
        }
    }
    let name = column.as_ref().map_or(name, |column| &column.name);
    let is_through =
        |via: &str| via.split('[').next().is_some_and(|via| via.eq_ignore_ascii_case(name));
    let layers = if record.kind.is_placed() { linker.layers(record) } else { vec![record.clone()] };
    for layer in layers.iter().filter(|layer| layer.kind.is_placed() || column.is_some()) {
        let links = linker.own_links(layer).into_iter();
        targets.extend(
            links
                .filter(|link| link.via.as_deref().is_some_and(is_through))
                .map(|link| link.target),
        );
        // An instance that sets the value hides that of its prefab, even if it clears it.
        if !targets.is_empty() || layer.fields.map("properties").is_some_and(|own| own.has(name)) {
            break;
        }
    }
    targets
}

/// Finds the column of a row's table whose name, description or last level of header is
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
        .find(|column| column.name.eq_ignore_ascii_case(name))
        .or_else(|| columns.iter().find(has_description))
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
