//! The tree that every data syntax is read into.

use rustc_hash::FxHashSet;

use crate::record::naming::is_id_like;
use crate::record::{Fields, Value};

/// A file whose values nest deeper than this is refused.
pub const MAX_DEPTH: usize = 200;
/// Below this depth a field's value is flattened, because the stores limit nesting.
const MAX_VALUE_DEPTH: usize = 8;
/// A longer list of numbers may be bulk data, such as tiles or vertices.
const MAX_NUMBERS: usize = 1024;
/// A longer text may be encoded data.
const MAX_TOKEN_BYTES: usize = 2000;

/// A value in a data file.
#[derive(Clone)]
pub struct Data {
    /// The line on which the value, or its key, begins.
    pub line: u32,
    /// What the value is.
    pub shape: Shape,
}

/// A scalar, a list or a map. A map keeps the order of the file, and may repeat a key.
#[derive(Clone)]
pub enum Shape {
    Scalar(Value),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

/// Why a file could not be parsed.
pub struct Invalid {
    /// The parser's message.
    pub cause: String,
    /// The line of the error.
    pub line: u32,
}

impl Invalid {
    /// The values nest deeper than [`MAX_DEPTH`].
    pub fn too_deep(line: u32) -> Invalid {
        Invalid { cause: format!("values nest more than {MAX_DEPTH} deep"), line }
    }
}

impl Data {
    /// A text, number, boolean or null.
    pub fn scalar(line: u32, value: impl Into<Value>) -> Data {
        Data { line, shape: Shape::Scalar(value.into()) }
    }

    /// A list of values.
    pub fn list(line: u32, items: Vec<Data>) -> Data {
        Data { line, shape: Shape::List(items) }
    }

    /// A map of named values.
    pub fn map(line: u32, pairs: Vec<(String, Data)>) -> Data {
        Data { line, shape: Shape::Map(pairs) }
    }

    /// A scalar from a syntax that has no types. A text that is plainly a number or a boolean gets
    /// that type, and keeps the way it was written.
    pub fn guessed(line: u32, text: &str) -> Data {
        let typed = match text {
            _ if let Ok(number) = text.parse::<i64>() => {
                Some(Value::Int(number)).filter(|value| value.to_string() == text)
            }
            _ if text.contains('.')
                && !text.starts_with("00")
                && let Ok(number) = text.parse() =>
            {
                Some(Value::Float(number))
            }
            _ => text.to_lowercase().parse().ok().map(Value::Bool),
        };
        Data::scalar(
            line,
            typed.map_or_else(|| text.into(), |typed| Value::written(text.to_owned(), typed)),
        )
    }

    /// The pairs of a map.
    pub fn pairs(&self) -> Option<&[(String, Data)]> {
        if let Shape::Map(pairs) = &self.shape { Some(pairs) } else { None }
    }

    /// The first value under `key` in a map.
    pub fn get(&self, key: &str) -> Option<&Data> {
        self.pairs()?.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Data] {
        if let Shape::List(items) = &self.shape { items } else { &[] }
    }

    /// A scalar as text. A null, a list or a map gives an empty text.
    pub fn text(&self) -> String {
        if let Shape::Scalar(value) = &self.shape { value.to_string() } else { String::new() }
    }

    /// The text of the scalar under `key` in a map. It is empty if there is none.
    pub fn text_of(&self, key: &str) -> String {
        self.get(key).map(Data::text).unwrap_or_default()
    }

    /// How many values this one holds. Counting stops at about `max`.
    pub fn size(&self, max: usize) -> usize {
        let sum = |children: &mut dyn Iterator<Item = &Data>| {
            children.take(max).fold(0, |size, child| {
                if size < max { size + child.size(max - size).max(1) } else { size }
            })
        };
        match &self.shape {
            Shape::Scalar(_) => 1,
            Shape::List(items) => sum(&mut items.iter()),
            Shape::Map(pairs) => sum(&mut pairs.iter().map(|(_, child)| child)),
        }
    }

    /// Whether this is a null.
    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    /// Converts to the value of a field. Bulk data is replaced by its size.
    pub fn into_value(self) -> Value {
        self.value_within(MAX_VALUE_DEPTH, false)
    }

    /// As [`Data::into_value`], but every list of whole numbers is kept, because the numbers may be
    /// the keys of rows.
    pub fn into_cell(self) -> Value {
        self.value_within(MAX_VALUE_DEPTH, true)
    }

    fn value_within(self, depth_left: usize, may_hold_keys: bool) -> Value {
        match self.shape {
            Shape::Scalar(Value::Text(text)) if is_encoded(&text) => {
                format!("({} bytes of data)", text.len()).into()
            }
            Shape::Scalar(value) => value,
            Shape::List(items) if is_bulk(&items, may_hold_keys) => {
                format!("({} numbers)", items.len()).into()
            }
            _ if depth_left == 0 => {
                let mut fields = Fields::default();
                self.flatten_into("value", may_hold_keys, &mut fields);
                fields.into()
            }
            Shape::List(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| item.value_within(depth_left - 1, may_hold_keys))
                    .collect(),
            ),
            Shape::Map(pairs) => {
                let mut fields = Fields::with_capacity(pairs.len());
                for (name, child) in pairs {
                    let may_hold_keys =
                        may_hold_keys || child.items().len() > MAX_NUMBERS && is_id_like(&name);
                    fields.push(name, child.value_within(depth_left - 1, may_hold_keys));
                }
                fields.into()
            }
        }
    }

    /// Adds each plain value to `fields`, under the nearest name above that value.
    fn flatten_into(self, name: &str, may_hold_keys: bool, fields: &mut Fields) {
        match self.shape {
            Shape::Map(pairs) => pairs
                .into_iter()
                .for_each(|(name, child)| child.flatten_into(&name, may_hold_keys, fields)),
            Shape::List(items)
                if items.iter().any(|item| !matches!(item.shape, Shape::Scalar(_))) =>
            {
                for item in items {
                    item.flatten_into(name, may_hold_keys, fields);
                }
            }
            _ => fields.push(name, self.value_within(1, may_hold_keys)),
        }
    }
}

/// Whether a list is bulk data. It must be very long, and either have fractions or mostly repeat
/// itself, which a list of keys does not.
fn is_bulk(items: &[Data], may_hold_keys: bool) -> bool {
    if items.len() <= MAX_NUMBERS {
        return false;
    }
    let mut distinct = FxHashSet::default();
    let mut has_fractions = false;
    for item in items {
        match &item.shape {
            Shape::Scalar(value) if let Value::Int(number) = value.typed() => {
                distinct.insert(*number);
            }
            Shape::Scalar(value) if let Value::Float(_) = value.typed() => has_fractions = true,
            _ => return false,
        }
    }
    has_fractions || !may_hold_keys && distinct.len() * 2 <= items.len()
}

/// Whether a text is a long run of Base64 or hexadecimal digits, perhaps in lines or in a data URI.
fn is_encoded(text: &str) -> bool {
    let is_digit = |byte: u8| {
        byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte) || byte.is_ascii_whitespace()
    };
    let digits = text
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(','))
        .map_or(text, |(_, digits)| digits);
    text.len() > MAX_TOKEN_BYTES
        && digits.bytes().all(is_digit)
        && digits
            .split_whitespace()
            .next()
            .is_some_and(|run| run.len() >= 60 && run.contains(char::is_alphabetic))
}
