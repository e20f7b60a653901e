//! Finds the values that name a file, a class or a row, in the cells of tables and the properties
//! of entries and objects.

use super::builder::Builder;
use crate::record::naming::{
    self, ids_in, is_bare_id, is_distinctive, is_id_like, is_no_reference, names_files,
    names_levels,
};
use crate::record::{Address, Fields, LinkKind, Naming, Ordinal, Target, Value, path};

/// Whether a text looks like a path, whatever column or property it is in.
pub fn is_path(text: &str) -> bool {
    let extension = path::extension(text);
    let has_extension = (2..=8).contains(&extension.len())
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_address =
        text.contains("://") && !text.starts_with("res://") && !text.starts_with("uid://");
    let has_folder = text.contains(['/', '\\'])
        && !text.contains(' ')
        && path::file_name(text).contains(char::is_alphabetic)
        && text.len() > 6;
    text.len() <= 260
        && !is_address
        && !text.contains(['\n', '<', '{', '*', '%', '(', '=', '@'])
        && (has_folder || has_extension && (text.contains('/') || !text.contains(' ')))
}

/// Notes the files that `value` may name. `via` is its column or property, and `names_files` says
/// that a bare name there means a file.
pub fn mention(
    value: &Value,
    via: &str,
    names_files: bool,
    from: Ordinal,
    line: Option<u32>,
    builder: &mut Builder,
) {
    match value.typed() {
        Value::Text(text) if let Some(address) = Address::in_text(text) => {
            builder.link(from, LinkKind::Refers, address, via, line);
        }
        Value::Text(text) if names_files || text.contains(['/', '\\', '.']) => {
            for item in text
                .split(['|', ';', ',', '\n'])
                .map(|item| {
                    item.split('"').nth(1).filter(|quoted| !quoted.is_empty()).unwrap_or(item)
                })
                .map(|item| item.trim().trim_matches(['"', '\'', '[', ']']))
                .map(without_fragment)
            {
                let is_name = names_files
                    && (2..=100).contains(&item.len())
                    && item.contains(char::is_alphabetic)
                    && item.matches(' ').count() <= 2;
                if is_name || is_path(item) {
                    let target = Target::Name {
                        text: item.replace('\\', "/"),
                        naming: Naming::Value,
                        via: via.to_owned(),
                    };
                    builder.mention(from, LinkKind::Refers, target, line);
                }
            }
        }
        Value::List(items) => {
            items.iter().for_each(|item| mention(item, via, names_files, from, line, builder))
        }
        Value::Map(fields) => fields.iter().for_each(|(name, inner)| {
            mention(inner, name, names_files || naming::names_files(name), from, line, builder)
        }),
        _ => {}
    }
}

/// Notes the ids in a value that is not in a column, if its name `via` says what they are ids of.
pub fn mention_ids(
    value: &Value,
    via: &str,
    from: Ordinal,
    line: Option<u32>,
    builder: &mut Builder,
) {
    if is_id_like(via) && !is_bare_id(via) {
        for text in ids_in(value).into_iter().filter(|id| !is_no_reference(id) && id.len() <= 100) {
            mention_property(text, via, from, line, builder);
        }
    }
    mention_inner_ids(value, from, line, builder);
}

fn mention_property(
    text: String,
    via: &str,
    from: Ordinal,
    line: Option<u32>,
    builder: &mut Builder,
) {
    let target = Target::Name { text, naming: Naming::Property, via: via.into() };
    builder.mention(from, LinkKind::Refers, target, line);
}

/// Notes the ids in the objects that a value holds, as in `[{"item_id": 1001, "count": 3}]`.
pub fn mention_inner_ids(value: &Value, from: Ordinal, line: Option<u32>, builder: &mut Builder) {
    match value {
        Value::List(items) => {
            items.iter().for_each(|item| mention_inner_ids(item, from, line, builder))
        }
        Value::Map(fields) => {
            fields.iter().for_each(|(name, inner)| mention_ids(inner, name, from, line, builder))
        }
        _ => {}
    }
}

/// Drops the `#sword` of `atlas.png#sword`, which names a part of a file.
fn without_fragment(text: &str) -> &str {
    let split =
        text.split_once('#').filter(|(file, _)| !path::extension(file).is_empty() && is_path(file));
    split.map_or(text, |(file, _)| file)
}

/// Notes what an object's properties may name.
///
/// If `is_custom`, a designer chose the properties, and any short text may be a name. Otherwise a
/// text must be a path, or be in a property whose name says that it refers to something.
pub fn mention_properties(
    properties: &Fields,
    is_custom: bool,
    from: Ordinal,
    line: Option<u32>,
    builder: &mut Builder,
) {
    for (via, values) in properties.iter() {
        if builder.has_address_in(from, via) {
            continue;
        }
        for value in values.items() {
            let holds_ids = || is_id_like(via) && !is_bare_id(via);
            let text = match value.typed() {
                Value::Map(inner) => {
                    mention_properties(inner, is_custom, from, line, builder);
                    continue;
                }
                Value::Int(id @ 1..)
                    if is_custom && is_distinctive(&id.to_string()) || holds_ids() =>
                {
                    id.to_string()
                }
                // The engine's reader has noted these references already.
                Value::Text(text)
                    if ["guid:", "iid:", "(", "res://", "uid://"]
                        .iter()
                        .any(|start| text.starts_with(start))
                        || text.len() < 2 =>
                {
                    continue;
                }
                Value::Text(text) if is_path(text) || Address::in_text(text).is_some() => {
                    mention(value, via, false, from, line, builder);
                    continue;
                }
                Value::Text(text)
                    if text.len() > 100 || text.contains('\n') || text.matches(' ').count() > 3 =>
                {
                    continue;
                }
                Value::Text(text)
                    if is_custom || holds_ids() || names_files(via) || names_levels(via) =>
                {
                    text.clone()
                }
                _ => continue,
            };
            mention_property(text, via, from, line, builder);
        }
    }
}
