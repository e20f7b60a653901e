//! Checks the arguments that a model gave against the JSON Schema of a tool's parameters.

use itertools::Itertools;
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::LocationSegment;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::ToolDocument;
use crate::util::error::{Error, Result};

/// How many references and alternatives are followed to find a parameter's type. They may loop.
const MAX_SCHEMA_DEPTH: usize = 8;

/// One argument as a model wrote it. The value is always text, because one schema for the model's
/// reply has to suit every tool.
#[derive(Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub value: String,
}

/// A call whose arguments have been checked against its tool's schema.
pub struct Call {
    /// The name of the tool.
    pub name: String,
    /// Where the tool comes from, as in [`ToolDocument::source`].
    pub(super) source: &'static str,
    /// The values by name, each of its parameter's type.
    pub(super) arguments: Map<String, Json>,
}

impl Call {
    /// Converts each value to its parameter's type, and checks all of them against the schema.
    pub(super) fn new(tool: &ToolDocument, given: Vec<Argument>) -> Result<Call> {
        let wrong = |message: String| {
            Error::new("bad-argument", message).hint(format!("call it as {}", tool.signature()))
        };
        let mut arguments = Map::new();
        for Argument { name, value } in given {
            let schema = tool.parameters["properties"].get(&name);
            let schema = schema.ok_or_else(|| wrong(format!("there is no argument `{name}`")))?;
            // Models give an empty string for the parameters that they do not want.
            if value.is_empty() && !tool.requires(&name) {
                continue;
            }
            let value = match serde_json::from_str(&value) {
                Ok(json) if !takes_text(&value, schema, &tool.parameters, 0) => json,
                _ => Json::String(value),
            };
            if arguments.insert(name.clone(), value).is_some() {
                return Err(wrong(format!("`{name}` is given twice")));
            }
        }
        // A schema may come from an MCP server, so its references must never be fetched.
        let validator =
            jsonschema::options().offline().build(&tool.parameters).map_err(|cause| {
                Error::new("tool", format!("the schema of `{}` is not valid: {cause}", tool.name))
            })?;
        let object = Json::Object(arguments.clone());
        match validator.validate(&object) {
            Ok(()) => Ok(Call { name: tool.name.clone(), source: tool.source, arguments }),
            Err(error) => Err(wrong(explain(&error))),
        }
    }

    /// Writes a call the way the examples in tool documents do.
    pub fn describe(name: &str, arguments: &[Argument]) -> String {
        let mut written = arguments
            .iter()
            .map(|argument| format!("{}: {}", argument.name, Json::from(argument.value.as_str())));
        format!("{name}({})", written.join(", "))
    }

    /// The value of a string parameter, which is empty if the parameter was left out.
    pub fn text(&self, name: &str) -> &str {
        self.arguments.get(name).and_then(Json::as_str).unwrap_or_default()
    }

    /// The value of an integer parameter. JSON Schema counts `2.0` as an integer too.
    pub(super) fn number(&self, name: &str) -> Option<usize> {
        Some(self.arguments.get(name)?.as_f64()? as usize)
    }
}

/// Whether `schema` wants `text` as a string, even though the text could be read as JSON.
fn takes_text(text: &str, schema: &Json, root: &Json, depth: usize) -> bool {
    let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let referred = schema["$ref"].as_str().and_then(|path| root.pointer(path.strip_prefix('#')?));
    let mut inner = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(list).chain(referred);
    list("type").chain([&schema["type"]]).any(|type_| type_ == "string")
        || list("enum").chain([&schema["const"]]).any(|choice| choice == text)
        || depth < MAX_SCHEMA_DEPTH && inner.any(|inner| takes_text(text, inner, root, depth + 1))
}

/// Words an error so that a model can correct its call.
fn explain(error: &ValidationError<'_>) -> String {
    match (error.instance_path().segments().next(), error.kind()) {
        (Some(name), _) => format!("`{name}` must be {}", requirement(error, 1)),
        (None, Kind::Required { property: Json::String(name) }) => format!("`{name}` is missing"),
        (None, _) => error.to_string(),
    }
}

/// Says what the value that is `depth` steps along the error's path must be.
fn requirement(error: &ValidationError<'_>, depth: usize) -> String {
    let inner = || requirement(error, depth + 1);
    match (error.instance_path().segments().nth(depth), error.kind()) {
        (Some(LocationSegment::Index(_)), _) => format!("a list, each item {}", inner()),
        (Some(name), _) => format!("an object whose `{name}` is {}", inner()),
        (_, Kind::Type { kind: TypeKind::Single(type_) }) => format!("JSON of type {type_}"),
        (_, Kind::Enum { options }) => format!("one of {options}"),
        (_, Kind::Minimum { limit }) => format!("at least {limit}"),
        (_, Kind::Maximum { limit }) => format!("at most {limit}"),
        (_, Kind::MaxLength { limit }) => format!("at most {limit} characters"),
        (_, Kind::Pattern { pattern }) => format!("a match of {pattern}"),
        (_, Kind::Required { property: Json::String(name) }) => format!("an object with `{name}`"),
        (_, Kind::AnyOf { context } | Kind::OneOfNotValid { context }) => {
            let alternatives = context.iter().filter_map(|errors| errors.first());
            alternatives.map(|error| requirement(error, depth)).join(" or ")
        }
        _ => format!("changed: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Gives `text` for a parameter with this schema. An error says what the value must be.
    fn typed(text: &str, schema: &Json) -> std::result::Result<Json, String> {
        let definitions = json!({
            "small": { "type": "integer", "maximum": 3 },
            "word": { "type": "string" },
        });
        let parameters = json!({ "properties": { "x": schema }, "$defs": definitions });
        let tool = ToolDocument::new("tool", "", parameters, "mcp");
        match Call::new(&tool, vec![Argument { name: "x".into(), value: text.into() }]) {
            Ok(call) => Ok(call.arguments["x"].clone()),
            Err(error) => Err(error.message.replace("`x` must be ", "")),
        }
    }

    #[test]
    fn a_value_is_held_to_its_schema_at_every_depth() {
        let name = json!({ "type": "string", "pattern": "^[a-z]+$", "maxLength": 3 });
        let item = json!({ "type": "object", "required": ["a"], "properties": { "a": name } });
        let list = json!({ "type": "array", "items": item });
        assert_eq!(typed(r#"[{"a": "ok"}]"#, &list), Ok(json!([{ "a": "ok" }])));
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
            assert_eq!(typed(text, schema), Err(wanted.into()));
        }
    }

    #[test]
    fn references_and_constants_are_checked() {
        let small = json!({ "$ref": "#/$defs/small" });
        assert_eq!(typed("3", &small), Ok(json!(3)));
        assert_eq!(typed("4", &small), Err("at most 3".into()));
        let optional = json!({ "anyOf": [small, { "type": "null" }] });
        assert_eq!(typed("4", &optional), Err("at most 3 or JSON of type null".into()));
        assert_eq!(typed("4", &json!({ "$ref": "#/$defs/word" })), Ok(json!("4")));
        assert_eq!(typed("1", &json!({ "const": "1" })), Ok(json!("1")));
        assert_eq!(typed("2", &json!({ "const": 1 })), Err("changed: 1 was expected".into()));
    }

    #[test]
    fn a_schema_that_cannot_be_used_lets_nothing_through() {
        for schema in [json!({ "$ref": "#/$defs/absent" }), json!({ "pattern": "(" })] {
            assert!(typed("a", &schema).unwrap_err().contains("schema of `tool` is not valid"));
        }
    }
}
