//! The stored form of values. A map is `{pairs}`, and a value with its own spelling `{written,
//! value}`.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, SeqAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Fields, Value};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(items) => items.serialize(serializer),
            Value::Written(written) => {
                let mut map = serializer.serialize_map(Some(2))?;
                map.serialize_entry("written", &written.0)?;
                map.serialize_entry("value", &written.1)?;
                map.end()
            }
            Value::Map(fields) => {
                let mut map = serializer.serialize_map(Some(1))?;
                map.serialize_entry("pairs", fields)?;
                map.end()
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> de::Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| sequence.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        if map.next_key::<String>()?.ok_or_else(|| de::Error::missing_field("pairs"))? == "pairs" {
            return map.next_value().map(Value::Map);
        }
        let text = map.next_value()?;
        let (de::IgnoredAny, typed) =
            map.next_entry()?.ok_or_else(|| de::Error::missing_field("value"))?;
        Ok(Value::Written(Box::new((text, typed))))
    }
}

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [
            { "type": ["null", "boolean", "number", "string"] },
            { "type": "array", "items": generator.subschema_for::<Value>() },
            {
                "type": "object",
                "properties": { "pairs": generator.subschema_for::<Fields>() },
                "required": ["pairs"],
            },
            {
                "type": "object",
                "properties": {
                    "written": { "type": "string" },
                    "value": generator.subschema_for::<Value>(),
                },
                "required": ["written", "value"],
            },
        ]})
    }
}
