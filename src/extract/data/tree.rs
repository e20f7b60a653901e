//! The tree that every data syntax is read into.

use crate::record::{Fields, Value};

/// Deeper than this a file is refused.
pub const DEEPEST: usize = 200;
/// Below this a value is summed up, not kept.
const DEEPEST_VALUE: usize = 8;
/// A longer list of numbers is bulk data.
const MOST_NUMBERS: usize = 64;
const LONGEST_TOKEN_BYTES: usize = 2000;

#[derive(Clone)]
pub struct Data {
    pub line: u32,
    pub shape: Shape,
}

#[derive(Clone)]
pub enum Shape {
    Scalar(Value),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

pub struct Invalid {
    pub cause: String,
    pub line: u32,
}

impl Data {
    pub fn scalar(line: u32, value: impl Into<Value>) -> Data {
        Data { line, shape: Shape::Scalar(value.into()) }
    }

    /// Text from a syntax with no types. It is a number or a flag only where that prints back the same.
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
        Data::scalar(line, typed.map_or_else(|| text.into(), |typed| Value::written(text.to_owned(), typed)))
    }

    pub fn pairs(&self) -> Option<&[(String, Data)]> {
        if let Shape::Map(pairs) = &self.shape { Some(pairs) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Data> {
        self.pairs()?.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn items(&self) -> &[Data] {
        if let Shape::List(items) = &self.shape { items } else { &[] }
    }

    /// Of a scalar. Anything else, and null, is empty.
    pub fn text(&self) -> String {
        if let Shape::Scalar(value) = &self.shape { value.to_string() } else { String::new() }
    }

    /// How many values are in it, counting no further than `most`.
    pub fn size(&self, most: usize) -> usize {
        let sum = |children: &mut dyn Iterator<Item = &Data>| {
            children
                .take(most)
                .fold(0, |size, child| if size < most { size + child.size(most - size).max(1) } else { size })
        };
        match &self.shape {
            Shape::Scalar(_) => 1,
            Shape::List(items) => sum(&mut items.iter()),
            Shape::Map(pairs) => sum(&mut pairs.iter().map(|(_, child)| child)),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    pub fn into_value(self) -> Value {
        self.value_within(DEEPEST_VALUE)
    }

    fn value_within(self, depth_left: usize) -> Value {
        let is_number = |item: &Data| matches!(&item.shape, Shape::Scalar(value) if matches!(value.typed(), Value::Int(_) | Value::Float(_)));
        match self.shape {
            Shape::Scalar(Value::Text(text))
                if text.len() > LONGEST_TOKEN_BYTES && text.is_ascii() && !text.contains(". ") =>
            {
                format!("({} bytes of data)", text.len()).into()
            }
            Shape::Scalar(value) => value,
            _ if depth_left == 0 => "(nested deeper)".into(),
            Shape::List(items) if items.len() > MOST_NUMBERS && items.iter().all(is_number) => {
                format!("({} numbers)", items.len()).into()
            }
            Shape::List(items) => {
                Value::List(items.into_iter().map(|item| item.value_within(depth_left - 1)).collect())
            }
            Shape::Map(pairs) => {
                let mut fields = Fields::with_capacity(pairs.len());
                pairs.into_iter().for_each(|(name, child)| fields.push(name, child.value_within(depth_left - 1)));
                fields.into()
            }
        }
    }
}
