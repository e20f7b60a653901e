//! The tools, few and with flat schemas: clients differ in which parts of JSON Schema they take.

use percept::{Kind, Project, Request};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use crate::served;

/// Clients refuse a result of much over this.
const MOST_TOKENS: usize = 20_000;
const MOST_RESULTS: usize = 5000;

/// An error is text for a model to correct itself from.
type Outcome<T = String> = Result<T, String>;

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// Each with its type. The first is required.
    parameters: &'static [(&'static str, &'static str)],
    run: fn(&Project, &Arguments) -> Outcome,
}

const OFFSET: (&str, &str) = ("offset", "integer");
const LIMIT: (&str, &str) = ("limit", "integer");
const BUDGET: (&str, &str) = ("budget", "integer");

pub static ALL: [Tool; 4] = [
    Tool {
        name: "search",
        description: "Find code, table rows, document sections and level objects by name or meaning, in any language.",
        parameters: &[("query", "string"), ("kind", "string"), ("path", "string"), OFFSET, LIMIT, BUDGET],
        run: |project, given| {
            let kinds = given.text("kind").into_iter().flat_map(|kinds| kinds.split(','));
            let kind =
                |name: &str| name.trim().parse::<Kind>().map_err(|hint| format!("there is no kind `{name}`; {hint}"));
            let kinds = kinds.map(kind).collect::<Outcome<Vec<_>>>()?;
            answer(project, &Request::search_within(given.first(), kinds, given.text("path")), given)
        },
    },
    Tool {
        name: "show",
        description: "One record in full: source, a row's values and links, a section, or an object's effective values.",
        parameters: &[("handle", "string"), ("view", "string"), OFFSET, BUDGET],
        run: |project, given| answer(project, &Request::show(given.first()), given),
    },
    Tool {
        name: "refs",
        description: "What uses a record, in code, tables, documents and scenes. Ask before renaming or deleting.",
        parameters: &[("handle", "string"), OFFSET, LIMIT, BUDGET],
        run: |project, given| answer(project, &Request::refs(given.first()), given),
    },
    Tool {
        name: "query",
        description: "Run the query language, as in get(\"Cards[1004]\") | impact, or changed(\"2h\").",
        parameters: &[("dsl", "string"), OFFSET, LIMIT, BUDGET],
        run: |project, given| answer(project, &Request::query(given.first()), given),
    },
];

/// They fit the tool's parameters.
struct Arguments {
    first: &'static str,
    values: JsonObject,
}

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject =
            self.parameters.iter().map(|(name, type_)| (name.to_string(), json!({ "type": type_ }))).collect();
        let schema =
            [("type", json!("object")), ("properties", json!(properties)), ("required", json!([self.parameters[0].0]))];
        let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        rmcp::model::Tool::new(self.name, self.description, schema)
            .with_annotations(ToolAnnotations::new().read_only(true))
    }

    pub fn call(&self, project: &Project, mut values: JsonObject) -> Outcome {
        let (first, names) = (self.parameters[0].0, self.parameters.iter().map(|(name, _)| *name));
        let usage = format!("`{}` takes {}, and needs the first", self.name, names.collect::<Vec<_>>().join(", "));
        // Models fill what they do not want with null, and write numbers as text.
        values.retain(|_, value| !value.is_null());
        for (name, value) in &mut values {
            let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *value = match self.parameters.iter().find(|(known, _)| known == name) {
                None => return Err(format!("there is no argument `{name}`\nhint: {usage}")),
                Some((_, "integer")) => {
                    written.parse::<usize>().map_err(|_| format!("`{name}` is a whole number, not {value}"))?.into()
                }
                Some(_) if value.is_array() || value.is_object() => {
                    return Err(format!("`{name}` is one text, not {value}"));
                }
                Some(_) => Value::String(written),
            };
        }
        if !values.contains_key(first) {
            return Err(format!("`{first}` is missing\nhint: {usage}"));
        }
        (self.run)(project, &Arguments { first, values })
    }
}

impl Arguments {
    fn first(&self) -> &str {
        self.text(self.first).unwrap_or_default()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.values.get(name)?.as_u64()?.try_into().ok()
    }

    /// Where 0 asks for no limit.
    fn at_most(&self, name: &str, most: usize) -> Option<usize> {
        self.number(name).map(|given| if given == 0 { most } else { given.min(most) })
    }
}

fn answer(project: &Project, request: &Request, given: &Arguments) -> Outcome {
    let view = given.text("view").map(String::from);
    let options = served::ask_options(given.at_most("limit", MOST_RESULTS), given.number("offset"), view);
    let text = served::text_options(given.at_most("budget", MOST_TOKENS));
    match project.ask(request, &options).and_then(|answer| project.render(&answer, text)) {
        Err(error) if error.code == "indexing" => Ok(format!("No answer yet: {error}\n")),
        outcome => outcome.map_err(|error| percept::printable(&error.to_string())),
    }
}
