//! Replaces bulk data, such as tiles and curves, with a few words and a digest.
//!
//! The digest travels with the words until the record is written. It is then stored apart, where no
//! answer shows it, so that a comparison can still tell that the data changed.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::record::Value;
use crate::util::text::counted;

/// A longer list that has no text in it is bulk data.
const MAX_NUMBERS: usize = 64;
/// A longer ASCII text that has no space in it is bulk data.
const MAX_TOKEN_BYTES: usize = 512;
/// Longer lists are cut, because a record has to fit in one BSON document.
const MAX_ITEMS: usize = 2000;

/// A text as a value. Encoded data is replaced by its size.
pub fn text(text: &str) -> Value {
    let is_data = text.len() > MAX_TOKEN_BYTES && text.is_ascii() && !text.contains([' ', '\n']);
    if is_data || text.len() > 1 << 20 {
        stand_in(&format!("{} bytes of data", text.len()), text)
    } else {
        text.into()
    }
}

/// A list as a value. Bulk data is replaced by its length.
pub fn list(mut items: Vec<Value>) -> Value {
    fn has_words(value: &Value) -> bool {
        match value {
            Value::Text(text) => !text.is_empty(),
            Value::List(items) => items.iter().any(has_words),
            Value::Map(fields) => fields.iter().any(|(_, inner)| has_words(inner)),
            Value::Written(_) => true,
            _ => false,
        }
    }
    if items.len() > MAX_NUMBERS && !items.iter().any(has_words) {
        return bulk(items.len(), "item", items);
    }
    if items.len() > MAX_ITEMS {
        let more = items.split_off(MAX_ITEMS);
        items.push(bulk(more.len(), "more item", more));
    }
    items.shrink_to_fit();
    items.into()
}

/// The value that stands in for `count` pieces of bulk data, such as `(100 items)`.
pub fn bulk(count: usize, noun: &str, data: impl Hash) -> Value {
    stand_in(&counted(count, noun), data)
}

/// The value that stands in for data which is not kept: some words in brackets.
pub fn stand_in(words: &str, data: impl Hash) -> Value {
    Value::Written(Box::new((format!("({words})"), Value::Int(digest(data)))))
}

/// A hash of data that is not kept.
pub fn digest(data: impl Hash) -> i64 {
    FxBuildHasher.hash_one(data) as i64
}

/// Turns the stand-ins in a value into plain texts, and returns one digest for them all.
pub fn take_digest(value: &mut Value) -> Option<i64> {
    let join = |all: i64, next: i64| digest((all, next));
    match value {
        Value::List(items) => items.iter_mut().filter_map(take_digest).reduce(join),
        Value::Map(fields) => {
            fields.iter_mut().filter_map(|(_, inner)| take_digest(inner)).reduce(join)
        }
        Value::Written(written) if written.0.starts_with('(') => {
            let Value::Int(digest) = written.1 else { return None };
            *value = std::mem::take(&mut written.0).into();
            Some(digest)
        }
        _ => None,
    }
}
