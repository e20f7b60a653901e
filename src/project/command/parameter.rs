//! A command's parameters as MCP, HTTP and `run` see them: named strings, integers and booleans.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

/// The most results that one HTTP reply holds. A longer list is read a page at a time.
pub const MAX_PAGE_RESULTS: usize = 25_000;
/// The description of a parameter that names a record.
pub const HANDLE: &str = "An id, a path, Name, Parent.Name, Table[key] or path#Name";

/// The values of one call, by name.
pub type Arguments = Map<String, Value>;

/// One named value that a command takes.
#[derive(Clone)]
pub struct Parameter {
    /// The name that callers use.
    pub name: String,
    /// The serialized name of the field that receives the value.
    pub(super) field: String,
    /// A JSON Schema with a single type, since clients differ in what else they understand.
    pub schema: Value,
    /// Whether a call must give a value.
    pub is_required: bool,
}

impl Parameter {
    /// An optional parameter.
    pub fn new(name: &str, schema: Value) -> Parameter {
        Parameter { name: name.into(), field: name.into(), schema, is_required: false }
    }

    /// One parameter for each field of `T`.
    pub(super) fn list<T: JsonSchema>() -> Vec<Parameter> {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let root = settings.into_generator().into_root_schema_for::<T>().to_value();
        let parameter = |(name, schema): (&String, &Value)| {
            // The type of an `Option` is a list whose second item is "null".
            let mut flat = json!({ "type": schema["type"].get(0).unwrap_or(&schema["type"]) });
            for keyword in ["description", "enum", "minimum", "maximum", "contentMediaType"] {
                if let Some(value) = schema.get(keyword) {
                    flat[keyword] = value.clone();
                }
            }
            let is_required =
                root["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            Parameter { is_required, ..Parameter::new(name, flat) }
        };
        root["properties"].as_object().into_iter().flatten().map(parameter).collect()
    }

    /// Converts `value` to this parameter's type, since URLs and models write numbers as text.
    pub(super) fn convert(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let converted = match self.schema["type"].as_str() {
            Some("integer") => text.parse::<usize>().map(Value::from).or(Err("a whole number")),
            Some("boolean") => text.parse::<bool>().map(Value::from).or(Err("true or false")),
            // Some clients parse a string that holds JSON, and send the parsed value instead.
            _ if self.schema["contentMediaType"] == "application/json" => Ok(text.into()),
            _ if value.is_array() || value.is_object() => Err("one text"),
            _ => Ok(text.into()),
        };
        converted.map_err(|wanted| format!("`{}` is {wanted}, not {value}", self.name))
    }
}

/// The JSON Schema of an object with these parameters. `schema_of` gives each property's schema.
pub fn object_schema(parameters: &[Parameter], schema_of: fn(&Value) -> Value) -> Value {
    let properties: Arguments =
        parameters.iter().map(|each| (each.name.clone(), schema_of(&each.schema))).collect();
    let required: Vec<_> =
        parameters.iter().filter(|each| each.is_required).map(|each| &each.name).collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

/// Reads the single string that the other front ends give where the command line takes several.
pub(super) fn one_string<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    String::deserialize(from).map(|text| if text.is_empty() { Vec::new() } else { vec![text] })
}
