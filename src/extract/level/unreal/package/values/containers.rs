//! Reads arrays, sets and maps.
//!
//! Before 5.4 a tag says that elements are structs or bytes, but not which struct or whether the
//! bytes are an enum. The likely types are then tried in turn, and the first that fills the value
//! exactly is taken. Containers cannot hold each other directly, so the cursor always ends where
//! the container does.

use super::{Reader, exactly, structs};
use crate::extract::level::unreal::package::{
    Property,
    cursor::Cursor,
    tags::{self, Type},
    version,
};

/// Longer arrays of numbers are meshes, samples or caches, which nobody searches.
const MAX_NUMBERS: usize = 256;

/// The structs to try, in order. The empty name stands for any tagged struct. Types of one size
/// cannot be told apart, so 16 bytes are read as a GUID.
const LIKELY_STRUCTS: [&str; 5] = ["", "Guid", "SoftObjectPath", "Vector", "IntPoint"];

/// Reads an array, which takes the rest of `cursor`.
pub fn read_array(reader: Reader, element: &Type, cursor: &mut Cursor) -> Option<Property> {
    let bytes = cursor.remaining();
    let count = cursor.count()?;
    let has_tag = (version::ARRAY_ELEMENT_TAG..version::COMPLETE_TYPE_NAMES)
        .contains(&reader.context.version);
    let element = match element.name {
        "StructProperty" if has_tag && !cursor.is_empty() => {
            &tags::read(reader.context, cursor)??.kind
        }
        _ => element,
    };
    let mut candidates = candidates(reader, element);
    if element.subject().is_some_and(structs::is_native) {
        candidates.push(Type::of("StructProperty", ""));
    }
    let elements = cursor.take(cursor.remaining())?;
    candidates.iter().find_map(|kind| {
        if count > MAX_NUMBERS && is_numeric(kind) {
            return Some(Property::Bulk { bytes });
        }
        exactly(elements, |cursor| (0..count).map(|_| reader.value(kind, cursor)).collect())
            .map(Property::List)
    })
}

/// Reads a set as a list. It takes the rest of `cursor`.
pub fn read_set(reader: Reader, element: &Type, cursor: &mut Cursor) -> Option<Property> {
    let bytes = cursor.take(cursor.remaining())?;
    candidates(reader, element).iter().find_map(|kind| {
        exactly(bytes, |cursor| {
            skip_removed(reader, kind, cursor)?;
            reader.list(cursor, |cursor| reader.value(kind, cursor)).map(Property::List)
        })
    })
}

/// Reads a map as a struct whose names are the keys. It takes the rest of `cursor`.
pub fn read_map(reader: Reader, key: &Type, value: &Type, cursor: &mut Cursor) -> Option<Property> {
    let bytes = cursor.take(cursor.remaining())?;
    let read = |key: &Type, value: &Type| {
        exactly(bytes, |cursor| {
            skip_removed(reader, key, cursor)?;
            reader.list(cursor, |cursor| {
                let mut text = String::new();
                write_key(reader, &reader.value(key, cursor)?, &mut text)?;
                Some((text, reader.value(value, cursor)?))
            })
        })
    };
    let values = candidates(reader, value);
    candidates(reader, key)
        .iter()
        .find_map(|key| values.iter().find_map(|value| read(key, value)))
        .map(Property::Struct)
}

/// Sets and maps are stored as changes to their default, starting with the keys that were taken
/// out.
fn skip_removed(reader: Reader, key: &Type, cursor: &mut Cursor) -> Option<()> {
    // A count of -1 means that the default is replaced as a whole.
    (0..cursor.i32().filter(|&count| count >= -1)?)
        .try_for_each(|_| reader.value(key, cursor).map(drop))
}

fn candidates<'a>(reader: Reader, kind: &Type<'a>) -> Vec<Type<'a>> {
    let is_vague =
        reader.context.version < version::COMPLETE_TYPE_NAMES && kind.parameters.is_empty();
    match kind.name {
        "StructProperty" if is_vague => {
            LIKELY_STRUCTS.iter().map(|name| Type::of(kind.name, name)).collect()
        }
        "ByteProperty" if is_vague => vec![Type::plain("EnumProperty"), kind.clone()],
        _ => vec![kind.clone()],
    }
}

fn is_numeric(kind: &Type) -> bool {
    match kind.name {
        "StructProperty" => kind.subject().is_some_and(structs::is_numeric),
        "ByteProperty" => kind.parameters.is_empty(),
        "BoolProperty" | "FloatProperty" | "DoubleProperty" => true,
        "Int8Property" | "Int16Property" | "IntProperty" | "Int64Property" => true,
        name => name.starts_with("UInt"),
    }
}

/// Appends a map's key to `text`. A key with several parts becomes their values with commas
/// between.
fn write_key(reader: Reader, key: &Property, text: &mut String) -> Option<()> {
    let part = match key {
        Property::List(items) => {
            return items.iter().try_for_each(|item| write_key(reader, item, text));
        }
        Property::Struct(fields) => {
            return fields.iter().try_for_each(|(_, value)| write_key(reader, value, text));
        }
        Property::Null | Property::Bulk { .. } => "None".to_owned(),
        Property::Bool(value) => value.to_string(),
        Property::Int(value) => value.to_string(),
        Property::Float(value) => value.to_string(),
        Property::Text(value)
        | Property::Soft(value)
        | Property::Delegate { function: value, .. } => value.clone(),
        Property::Object(reference) => reader.package.path_of(*reference),
    };
    reader.context.spend(part.len())?;
    text.extend([if text.is_empty() { "" } else { "," }, &part]);
    Some(())
}
