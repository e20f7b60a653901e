//! Checks what a model gave against a tool's parameters.

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::ToolDocument;
use crate::util::error::{Error, Result};

/// Every value comes as text, since one schema has to do for all tools.
#[derive(Deserialize)]
pub struct Argument {
    name: String,
    value: String,
}

/// Its arguments fit its tool.
pub struct Call {
    pub name: String,
    pub(super) source: &'static str,
    pub(super) arguments: Map<String, Json>,
}

impl Call {
    pub(super) fn of(tool: &ToolDocument, given: Vec<Argument>) -> Result<Call> {
        let wrong = |message: String| {
            Error::new("bad-argument", message).hint(format!("call it as {}", tool.signature()))
        };
        let mut arguments = Map::new();
        for Argument { name, value } in given {
            let schema = tool.properties().find(|(own, _)| **own == name).map(|(_, schema)| schema);
            let schema = schema.ok_or_else(|| wrong(format!("there is no argument `{name}`")))?;
            // Models fill what they do not want with nothing.
            if value.is_empty() && !tool.requires(&name) {
                continue;
            }
            let value = typed(value, schema)
                .map_err(|wanted| wrong(format!("`{name}` must be {wanted}")))?;
            if arguments.insert(name.clone(), value).is_some() {
                return Err(wrong(format!("`{name}` is given twice")));
            }
        }
        match tool
            .properties()
            .find(|(name, _)| tool.requires(name) && !arguments.contains_key(*name))
        {
            Some((missing, _)) => Err(wrong(format!("`{missing}` is missing"))),
            None => Ok(Call { name: tool.name.clone(), source: tool.source, arguments }),
        }
    }

    pub fn describe(name: &str, arguments: &[Argument]) -> String {
        let written = arguments
            .iter()
            .map(|argument| format!("{}: {}", argument.name, Json::from(argument.value.as_str())));
        format!("{name}({})", written.collect::<Vec<_>>().join(", "))
    }

    /// Empty for one that was left out.
    pub fn text(&self, name: &str) -> &str {
        self.arguments.get(name).and_then(Json::as_str).unwrap_or_default()
    }

    pub(super) fn number(&self, name: &str) -> Option<u64> {
        self.arguments.get(name)?.as_u64()
    }
}

/// An error says what it must be.
fn typed(text: String, schema: &Json) -> std::result::Result<Json, String> {
    let parsed =
        serde_json::from_str::<Json>(&text).ok().filter(|_| !types(schema).contains(&"string"));
    let value = parsed.unwrap_or_else(|| text.into());
    unmet(&value, schema).map_or(Ok(value), Err)
}

fn types(schema: &Json) -> Vec<&str> {
    let alternatives =
        ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    let types = alternatives.chain([schema]).flat_map(|schema| {
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice)
    });
    types.filter_map(Json::as_str).collect()
}

/// What the value must be and is not.
fn unmet(value: &Json, schema: &Json) -> Option<String> {
    let is_of = |type_: &&str| match *type_ {
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        "string" => value.is_string(),
        _ => value.is_null(),
    };
    let within = |size: f64, [least, most]: [&str; 2], unit: &str| {
        let below = schema[least]
            .as_f64()
            .filter(|least| size < *least)
            .map(|least| format!("at least {least}{unit}"));
        below.or_else(|| {
            schema[most]
                .as_f64()
                .filter(|most| size > *most)
                .map(|most| format!("at most {most}{unit}"))
        })
    };
    let types = types(schema);
    match value {
        _ if !types.is_empty() && !types.iter().any(is_of) => {
            Some(format!("JSON of type {}", types.join(" or ")))
        }
        _ if schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) => {
            Some(format!("one of {}", schema["enum"]))
        }
        Json::Number(number) => within(number.as_f64()?, ["minimum", "maximum"], ""),
        Json::String(text) => {
            within(text.chars().count() as f64, ["minLength", "maxLength"], " characters").or_else(
                || {
                    // A pattern that cannot be read lets nothing through.
                    let is_missed = |pattern: &&str| {
                        !Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
                    };
                    schema["pattern"]
                        .as_str()
                        .filter(is_missed)
                        .map(|pattern| format!("a match of {pattern}"))
                },
            )
        }
        Json::Array(items) => within(items.len() as f64, ["minItems", "maxItems"], " items")
            .or_else(|| {
                items
                    .iter()
                    .find_map(|item| unmet(item, &schema["items"]))
                    .map(|wanted| format!("a list, each item {wanted}"))
            }),
        Json::Object(fields) => {
            let mut required =
                schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
            let missing = required
                .find(|name| !fields.contains_key(*name))
                .map(|name| format!("an object with `{name}`"));
            let wrong = |(name, field): (&String, &Json)| {
                unmet(field, &schema["properties"][name])
                    .map(|wanted| format!("an object whose `{name}` is {wanted}"))
            };
            missing.or_else(|| fields.iter().find_map(wrong))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_held_to_its_schema_at_every_depth() {
        let name = json!({ "type": "string", "pattern": "^[a-z]+$", "maxLength": 3 });
        let list = json!({ "type": "array", "items": { "type": "object", "required": ["a"], "properties": { "a": name } } });
        assert_eq!(typed(r#"[{"a": "ok"}]"#.into(), &list), Ok(json!([{ "a": "ok" }])));
        for (text, schema, wanted) in [
            ("../", &name, "a match of ^[a-z]+$"),
            ("long", &name, "at most 3 characters"),
            ("[{}]", &list, "a list, each item an object with `a`"),
            (
                r#"[{"a": 1}]"#,
                &list,
                "a list, each item an object whose `a` is JSON of type string",
            ),
        ] {
            assert_eq!(typed(text.into(), schema), Err(wanted.into()));
        }
    }
}
