//! Checks what a model gave against a tool's parameters.

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::ToolDocument;
use crate::error::{Error, Result};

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
        let wrong =
            |message: String| Error::new("bad-argument", message).hint(format!("call it as {}", tool.signature()));
        let mut arguments = Map::new();
        for Argument { name, value } in given {
            let schema = tool.properties().find(|(own, _)| **own == name).map(|(_, schema)| schema);
            let schema = schema.ok_or_else(|| wrong(format!("there is no argument `{name}`")))?;
            // Models fill what they do not want with nothing.
            if value.is_empty() && !tool.requires(&name) {
                continue;
            }
            let value = typed(value, schema).map_err(|wanted| wrong(format!("`{name}` must be {wanted}")))?;
            if arguments.insert(name.clone(), value).is_some() {
                return Err(wrong(format!("`{name}` is given twice")));
            }
        }
        match tool.properties().find(|(name, _)| tool.requires(name) && !arguments.contains_key(*name)) {
            Some((missing, _)) => Err(wrong(format!("`{missing}` is missing"))),
            None => Ok(Call { name: tool.name.clone(), source: tool.source, arguments }),
        }
    }

    pub fn describe(name: &str, arguments: &[Argument]) -> String {
        let written =
            arguments.iter().map(|argument| format!("{}: {}", argument.name, Json::from(argument.value.as_str())));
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
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    let types = alternatives
        .chain([schema])
        .flat_map(|schema| schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice));
    let types: Vec<&str> = types.filter_map(Json::as_str).collect();
    let is_of = |value: &Json, type_: &str| match type_ {
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => false,
    };
    let value = match serde_json::from_str::<Json>(&text) {
        _ if types.contains(&"string") => text.into(),
        Ok(value) if types.is_empty() || types.iter().any(|type_| is_of(&value, type_)) => value,
        _ if types.is_empty() => text.into(),
        _ => return Err(format!("JSON of type {}", types.join(" or "))),
    };
    let bound = |keyword: &str| schema[keyword].as_f64().zip(value.as_f64());
    match (bound("minimum"), bound("maximum")) {
        _ if schema["enum"].as_array().is_some_and(|choices| !choices.contains(&value)) => {
            Err(format!("one of {}", schema["enum"]))
        }
        (Some((least, number)), _) if number < least => Err(format!("at least {least}")),
        (_, Some((most, number))) if number > most => Err(format!("at most {most}")),
        _ => Ok(value),
    }
}
