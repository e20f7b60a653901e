//! The values of a record's fields.
//!
//! Users choose the names, and those may repeat or hold `.` and `$`. So fields are stored as
//! ordered `{k, v}` pairs, and become a map only in JSON.

use std::fmt;
use std::hash::{Hash, Hasher};

use arcstr::ArcStr;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use thin_vec::ThinVec;

/// Named values, in the order of their source.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Fields(#[schemars(with = "Vec<Pair>")] ThinVec<Pair>);

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
struct Pair {
    // One word wide, so that a cell and its field take the same room.
    #[schemars(with = "String")]
    k: ArcStr,
    v: Value,
}

/// A typed value.
// Its lists are one word wide, so that it is no larger than its text. A workbook has millions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number with a fraction.
    Float(f64),
    /// A text.
    Text(String),
    /// Several values in order.
    List(ThinVec<Value>),
    /// Named values.
    Map(Fields),
    /// A text and the value that it stands for, where that would print otherwise: `0,20` for 0.2.
    Written(Box<(String, Value)>),
}

/// JSON readers that hold numbers as doubles round anything larger.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

impl Fields {
    /// The `x` and `y` of a field. One that is left out is 0.
    pub(crate) fn point(&self, name: &str) -> Option<[f64; 2]> {
        self.pair(name, ["x", "y"])
    }

    /// The `width` and `height` of the field `size`. One that is left out is 0.
    pub(crate) fn size(&self) -> Option<[f64; 2]> {
        self.pair("size", ["width", "height"])
    }

    fn pair(&self, name: &str, axes: [&str; 2]) -> Option<[f64; 2]> {
        let given = self.map(name)?;
        Some(axes.map(|axis| given.get(axis).and_then(Value::as_number).unwrap_or(0.0)))
    }

    /// Whether there is no field.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first value of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|pair| *pair.k == *name).map(|pair| &pair.v)
    }

    /// Whether there is a field of that name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Every name and value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|pair| (&*pair.k, &pair.v))
    }

    /// The text of a field, if it is one.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_text()
    }

    /// The items of a field, which are none unless it is a list.
    pub(crate) fn list(&self, name: &str) -> &[Value] {
        match self.get(name) {
            Some(Value::List(items)) => items,
            _ => &[],
        }
    }

    /// How many fields there are.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The fields inside a field, if it is a map.
    pub(crate) fn map(&self, name: &str) -> Option<&Fields> {
        self.get(name)?.as_map()
    }

    /// The first value of that name, to be changed.
    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.0.iter_mut().find(|pair| *pair.k == *name).map(|pair| &mut pair.v)
    }

    /// Every name with its value, to be changed.
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Value)> {
        self.0.iter_mut().map(|pair| (&*pair.k, &mut pair.v))
    }

    /// The first value of that name, which is added as null where there is none.
    pub(crate) fn slot(&mut self, name: &str) -> &mut Value {
        let place = self.0.iter().position(|pair| *pair.k == *name).unwrap_or_else(|| {
            self.push(name, Value::Null);
            self.0.len() - 1
        });
        &mut self.0[place].v
    }

    /// Removes the first value of that name, and returns it.
    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.iter().position(|pair| *pair.k == *name).map(|place| self.0.remove(place).v)
    }

    /// Makes equal names share their memory, however deep they are.
    pub(crate) fn share_names(&mut self, known: &mut FxHashSet<ArcStr>) {
        self.0.shrink_to_fit();
        for pair in &mut self.0 {
            match known.get(&pair.k) {
                Some(shared) => pair.k = shared.clone(),
                None => drop(known.insert(pair.k.clone())),
            }
            for item in pair.v.items_mut() {
                if let Value::Map(inner) = item {
                    inner.share_names(known);
                }
            }
        }
    }

    /// No fields yet, with room for `count`.
    pub(crate) fn with_capacity(count: usize) -> Fields {
        Fields(ThinVec::with_capacity(count))
    }

    /// Adds a field, even if there is one of that name.
    pub(crate) fn push(&mut self, name: impl Into<ArcStr>, value: impl Into<Value>) {
        self.0.push(Pair { k: name.into(), v: value.into() });
    }

    /// Adds the value unless it is an empty text or list.
    pub(crate) fn push_filled(&mut self, name: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Text(text) if text.is_empty() => {}
            Value::List(items) if items.is_empty() => {}
            value => self.push(name, value),
        }
    }

    /// The texts of the values that are written otherwise than they print.
    pub(crate) fn spellings(&self) -> Fields {
        Fields(
            self.0
                .iter()
                .filter_map(|pair| Some(Pair { k: pair.k.clone(), v: pair.v.spelling()? }))
                .collect(),
        )
    }

    /// A map, in which a repeated name holds an array.
    pub(crate) fn to_json(&self) -> serde_json::Map<String, Json> {
        let mut map = serde_json::Map::new();
        for (name, value) in self.iter() {
            if let Json::Array(values) = map.entry(name).or_insert_with(|| Json::Array(Vec::new()))
            {
                values.push(value.to_json());
            }
        }
        for slot in map.values_mut() {
            if let Some([only]) = slot.as_array_mut().map(Vec::as_mut_slice) {
                *slot = only.take();
            }
        }
        map
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Value::Null => {}
            Value::Bool(flag) => flag.hash(state),
            Value::Int(number) => number.hash(state),
            // Adding zero makes the two zeroes, which are equal, hash alike.
            Value::Float(number) => (number + 0.0).to_bits().hash(state),
            Value::Text(text) => text.hash(state),
            Value::List(items) => items.hash(state),
            Value::Map(fields) => fields.hash(state),
            Value::Written(written) => written.hash(state),
        }
    }
}

impl Value {
    /// A value that keeps the text that it was read from, where it would print differently.
    pub(crate) fn written(text: String, typed: Value) -> Value {
        let is_plain = matches!(typed, Value::Int(_))
            && text.bytes().all(|byte| byte.is_ascii_digit())
            && (text.len() == 1 || !text.starts_with('0'));
        if is_plain || typed.to_string() == text {
            typed
        } else {
            Value::Written(Box::new((text, typed)))
        }
    }

    /// A calculated number, without the noise beyond the 15 digits that a spreadsheet shows.
    pub(crate) fn number(number: f64) -> Value {
        let shown = format!("{number:.14e}").parse().unwrap_or(number);
        match () {
            () if number.fract() == 0.0 && number.abs() < 9e18 => Value::Int(number as i64),
            () if shown.fract() == 0.0 && shown.abs() < 9e18 => Value::Int(shown as i64),
            () => Value::Float(shown),
        }
    }

    /// The text of a calculated value, with no more decimals than a reader wants.
    pub(crate) fn shortened(&self) -> String {
        let Value::Float(number) = self else { return self.to_string() };
        let text =
            if number.abs() >= 1.0 { format!("{number:.4}") } else { format!("{number:.3e}") };
        text.parse().unwrap_or(*number).to_string()
    }

    /// The value itself, however it was written.
    pub fn typed(&self) -> &Value {
        if let Value::Written(written) = self { &written.1 } else { self }
    }

    fn spelling(&self) -> Option<Value> {
        match self {
            Value::Written(written) => Some(written.0.as_str().into()),
            Value::Map(fields) => {
                Some(fields.spellings()).filter(|inner| !inner.is_empty()).map(Value::Map)
            }
            Value::List(items) if items.iter().any(|item| item.spelling().is_some()) => {
                Some(Value::List(
                    items.iter().map(|item| item.spelling().unwrap_or(Value::Null)).collect(),
                ))
            }
            _ => None,
        }
    }

    /// A list's items, or else the value alone.
    pub(crate) fn items(&self) -> &[Value] {
        if let Value::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// A list's items, or else the value alone, to be changed.
    pub(crate) fn items_mut(&mut self) -> &mut [Value] {
        if let Value::List(items) = self { items } else { std::slice::from_mut(self) }
    }

    /// Whether the value is null, or a text, list or map with nothing in it.
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Value::Null => true,
            Value::Text(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(fields) => fields.is_empty(),
            _ => false,
        }
    }

    /// The value as a number, if it is one.
    pub(crate) fn as_number(&self) -> Option<f64> {
        match self.typed() {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The value as a text, if it is one.
    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value as named values, if it is a map.
    pub(crate) fn as_map(&self) -> Option<&Fields> {
        match self {
            Value::Map(fields) => Some(fields),
            _ => None,
        }
    }

    /// The value for JSON. A number that JSON cannot hold exactly becomes a text.
    pub(crate) fn to_json(&self) -> Json {
        match self {
            Value::Null => Json::Null,
            Value::Bool(flag) => Json::from(*flag),
            Value::Int(number) if number.unsigned_abs() > MAX_EXACT_INTEGER => {
                Json::from(number.to_string())
            }
            Value::Int(number) => Json::from(*number),
            Value::Float(number) if !number.is_finite() => Json::from(number.to_string()),
            Value::Float(number) => Json::from(*number),
            Value::Text(text) => Json::from(text.as_str()),
            Value::List(items) => items.iter().map(Value::to_json).collect(),
            Value::Map(fields) => Json::Object(fields.to_json()),
            Value::Written(written) => written.1.to_json(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { ", " };
        match self {
            Value::Null => Ok(()),
            Value::Bool(flag) => flag.fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::Float(number) => number.fmt(f),
            Value::Text(text) => f.write_str(text),
            Value::Written(written) => f.write_str(&written.0),
            Value::List(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_str("]")
            }
            Value::Map(fields) => {
                f.write_str("{")?;
                fields
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, (k, v))| write!(f, "{}{k}: {v}", comma(index)))?;
                f.write_str("}")
            }
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Text(text)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Int(number)
    }
}

/// A whole number is an integer, as it prints.
impl From<f64> for Value {
    fn from(number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            Value::Int(number as i64)
        } else {
            Value::Float(number)
        }
    }
}

impl<N: Into<ArcStr>> FromIterator<(N, Value)> for Fields {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(pairs: I) -> Fields {
        Fields(pairs.into_iter().map(|(name, v)| Pair { k: name.into(), v }).collect())
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Value {
        Value::Map(fields)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::List(items.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn awkward_fields() -> Fields {
        let mut inner = Fields::default();
        inner.push("$gold", Value::Float(0.5));
        let mut fields = Fields::default();
        fields.push("drop.rate", vec![1, 2]);
        fields.push("tag", "a");
        fields.push("id", 9_007_199_254_740_993);
        fields.push("tag", Value::Null);
        fields.push("reward", inner);
        fields.push("rate", Value::written("0,20".into(), Value::Float(0.2)));
        fields
    }

    #[test]
    fn json_has_repeats_as_arrays_and_large_integers_as_text() {
        assert_eq!(
            Json::Object(awkward_fields().to_json()).to_string(),
            concat!(
                r#"{"drop.rate":[1,2],"tag":["a",null],"id":"9007199254740993","#,
                r#""reward":{"$gold":0.5},"rate":0.2}"#
            )
        );
    }

    #[test]
    fn bson_keeps_order_and_never_uses_a_chosen_name_as_a_key() {
        let value = Value::Map(awkward_fields());
        let bytes = bson::serialize_to_vec(&value).unwrap();
        assert_eq!(bson::deserialize_from_slice::<Value>(&bytes).unwrap(), value);
        let document = bson::Document::from_reader(bytes.as_slice()).unwrap();
        assert_eq!(document.get_array("pairs").unwrap()[1], bson::bson!({ "k": "tag", "v": "a" }));
    }
}
