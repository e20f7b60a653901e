//! One field of a summary, in the part of JSON Schema that model servers take.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value as Json, json};

use crate::model::llm::strict_object;
use crate::record::{Fields, Value};

/// The schema of one field.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Field {
    /// The field's JSON type.
    #[serde(rename = "type")]
    pub type_: Type,
    /// What the prompt says about the field.
    #[serde(default)]
    pub description: String,
    #[serde(rename = "enum")]
    choices: Option<Vec<Json>>,
    minimum: Option<Number>,
    maximum: Option<Number>,
    min_length: Option<u32>,
    max_length: Option<u32>,
    max_items: Option<u32>,
    items: Option<Box<Field>>,
    #[serde(default, deserialize_with = "in_order")]
    properties: Vec<(String, Field)>,
}

/// The JSON types that a field may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

impl Field {
    /// Refuses a schema that no reply could satisfy, before any reply is paid for.
    pub fn check(&self) -> Result<(), &'static str> {
        let fits = |choice: &Json| match self.type_ {
            Type::String => choice.is_string(),
            Type::Integer => choice.is_i64(),
            _ => self.type_ == Type::Number && choice.is_number(),
        };
        let bound = |number: &Option<Number>| number.as_ref().and_then(Number::as_f64);
        if self.items.is_some() != (self.type_ == Type::Array) {
            Err("an array, and only an array, has `items`")
        } else if self.properties.is_empty() == (self.type_ == Type::Object) {
            Err("an object, and only an object, has `properties`")
        } else if self
            .choices
            .as_ref()
            .is_some_and(|choices| choices.is_empty() || !choices.iter().all(fits))
        {
            Err("`enum` must list strings or numbers of the field's type")
        } else if bound(&self.minimum).zip(bound(&self.maximum)).is_some_and(|(min, max)| min > max)
            || self.max_length.is_some_and(|max| self.min_length > Some(max))
        {
            Err("its lower limit is above its upper one")
        } else {
            self.items
                .as_deref()
                .into_iter()
                .chain(self.properties.iter().map(|(_, inner)| inner))
                .try_for_each(Field::check)
        }
    }

    /// Returns the field's JSON Schema without descriptions, which the prompt gives once for all
    /// objects.
    fn schema(&self) -> Json {
        if self.type_ == Type::Object {
            return object_schema(&self.properties);
        }
        let Json::Object(mut keywords) = json!(self) else { unreachable!("a struct is an object") };
        keywords.retain(|name, value| {
            !value.is_null() && name != "description" && name != "properties"
        });
        keywords.extend(self.items.as_ref().map(|items| ("items".to_owned(), items.schema())));
        keywords.into()
    }

    /// Returns the field's type as the prompt shows it, such as `[{"name": string}]`.
    pub fn form(&self) -> String {
        let property = |(name, inner): &(String, Field)| match inner.description.as_str() {
            "" => format!("{name:?}: {}", inner.form()),
            description => format!("{name:?}: {} ({description})", inner.form()),
        };
        match (&self.choices, &self.items) {
            (Some(choices), _) => choices.iter().map(Json::to_string).join(" or "),
            (_, Some(items)) => format!("[{}]", items.form()),
            _ if self.properties.is_empty() => format!("{:?}", self.type_).to_lowercase(),
            _ => format!("{{{}}}", self.properties.iter().map(property).join(", ")),
        }
    }
}

/// Returns the JSON Schema of an object with exactly these fields.
pub fn object_schema(fields: &[(String, Field)]) -> Json {
    strict_object(fields.iter().map(|(name, field)| (name.clone(), field.schema())).collect())
}

/// Deserializes fields in the order of their file. A model writes them in that order, and each is
/// informed by those before it.
pub fn in_order<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(String, Field)>, D::Error> {
    let read = |(name, value): (String, toml::Value)| match value.try_into() {
        Ok(field) => Ok((name, field)),
        Err(error) => Err(serde::de::Error::custom(format!("`{name}`: {}", error.message()))),
    };
    toml::Table::deserialize(deserializer)?.into_iter().map(read).collect()
}

/// Converts a model's reply to a record's fields, leaving out empty values.
pub fn to_fields(object: Map<String, Json>) -> Fields {
    let mut fields = Fields::default();
    object.into_iter().for_each(|(name, value)| fields.push_filled(&name, to_value(value)));
    fields
}

fn to_value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or_default()), Value::Int)
        }
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let empty = [Value::from(""), Fields::default().into()];
            Value::List(
                items.into_iter().map(to_value).filter(|item| !empty.contains(item)).collect(),
            )
        }
        Json::Object(object) => to_fields(object).into(),
    }
}
