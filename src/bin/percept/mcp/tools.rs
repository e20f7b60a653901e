//! The tools, few and with flat schemas: clients differ in which parts of JSON Schema they take.

use percept::{Edit, EditOptions, Kind, Memory, NewMemory, Project, RecallOptions, Request};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::pages;
use crate::server;

const MAX_RESULTS: usize = 5000;
const MAX_MEMORIES: usize = 50;

/// An error is text for a model to correct itself from.
type Outcome<T = String> = Result<T, String>;

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// Each with its type. The first is required.
    parameters: &'static [(&'static str, &'static str)],
    pub effect: Effect,
    run: fn(&Project, &Arguments) -> Outcome,
}

#[derive(PartialEq)]
pub enum Effect {
    Reads,
    Remembers,
    WritesFiles,
}

const AGENT: (&str, &str) = ("agent", "string");
const OFFSET: (&str, &str) = ("offset", "integer");
const LIMIT: (&str, &str) = ("limit", "integer");
const BUDGET: (&str, &str) = ("budget", "integer");
const PAGE: (&str, &str) = ("page", "integer");

pub static ALL: [Tool; 7] = [
    Tool {
        name: "search",
        description: "Find code, table rows, document sections and level objects by name or meaning, in any language.",
        parameters: &[
            ("query", "string"),
            ("kind", "string"),
            ("path", "string"),
            OFFSET,
            LIMIT,
            BUDGET,
            PAGE,
        ],
        effect: Effect::Reads,
        run: |project, given| {
            let kinds = given.text("kind").into_iter().flat_map(|kinds| kinds.split(','));
            let kind = |name: &str| {
                name.trim()
                    .parse::<Kind>()
                    .map_err(|hint| format!("there is no kind `{name}`; {hint}"))
            };
            let kinds = kinds.map(kind).collect::<Outcome<Vec<_>>>()?;
            answer(
                project,
                &Request::search_within(given.first(), kinds, given.text("path")),
                given,
            )
        },
    },
    Tool {
        name: "show",
        description: "One record in full: source, a row's values and links, a section, or an object's effective values.",
        parameters: &[("handle", "string"), ("view", "string"), OFFSET, LIMIT, BUDGET, PAGE],
        effect: Effect::Reads,
        run: |project, given| answer(project, &Request::show(given.first()), given),
    },
    Tool {
        name: "refs",
        description: "What uses a record, in code, tables, documents and scenes. Ask before renaming or deleting.",
        parameters: &[("handle", "string"), OFFSET, LIMIT, BUDGET, PAGE],
        effect: Effect::Reads,
        run: |project, given| answer(project, &Request::refs(given.first()), given),
    },
    Tool {
        name: "query",
        description: "Run the query language, as in get(\"Cards[1004]\") | impact, or changed(\"2h\").",
        parameters: &[("dsl", "string"), OFFSET, LIMIT, BUDGET, PAGE],
        effect: Effect::Reads,
        run: |project, given| answer(project, &Request::query(given.first()), given),
    },
    Tool {
        name: "remember",
        description: "Keep a fact for later sessions. about: a handle. importance: 1-10.",
        parameters: &[("text", "string"), ("about", "string"), ("importance", "integer"), AGENT],
        effect: Effect::Remembers,
        run: |project, given| {
            let mut new = NewMemory::default();
            (new.text, new.about, new.agent) =
                (given.first().into(), given.owned("about"), given.owned("agent"));
            new.importance =
                given.number("importance").map(|number| number.try_into().unwrap_or(u8::MAX));
            told(
                project
                    .memories()
                    .remember(&new)
                    .map(|added| format!("Remembered as {}\n", added[0].id)),
            )
        },
    },
    Tool {
        name: "recall",
        description: "What was remembered, best first.",
        parameters: &[("query", "string"), AGENT, LIMIT],
        effect: Effect::Reads,
        run: |project, given| {
            let mut options = RecallOptions::default();
            (options.agent, options.limit) =
                (given.owned("agent"), given.at_most("limit", MAX_MEMORIES));
            let listed = |memories: Vec<Memory>| {
                memories.iter().map(Memory::describe).reduce(|all, more| all + &more)
            };
            told(
                project
                    .memories()
                    .recall(given.first(), &options)
                    .map(|memories| listed(memories).unwrap_or("No memories.\n".into())),
            )
        },
    },
    Tool {
        name: "edit",
        description: r#"Change xlsx or CSV rows; writes only with apply. edits is JSON: [{"row":"Cards[4]","set":{"hp":1}},{"table":"Cards","add":{"id":9}},{"row":"Cards[5]","delete":true}]"#,
        parameters: &[("edits", "string"), ("apply", "boolean"), ("force", "boolean")],
        effect: Effect::WritesFiles,
        run: |project, given| {
            let mut options = EditOptions::default();
            [options.apply, options.force] =
                ["apply", "force"].map(|name| given.values.get(name) == Some(&Value::Bool(true)));
            told(
                Edit::batch(given.first())
                    .and_then(|edits| project.edit(&edits, options))
                    .map(|report| report.describe()),
            )
        },
    },
];

/// They fit the tool's parameters.
struct Arguments {
    first: &'static str,
    values: JsonObject,
}

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject = self
            .parameters
            .iter()
            .map(|(name, type_)| (name.to_string(), json!({ "type": type_ })))
            .collect();
        let schema = [
            ("type", json!("object")),
            ("properties", json!(properties)),
            ("required", json!([self.parameters[0].0])),
        ];
        let schema: JsonObject =
            schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let annotations = match self.effect {
            Effect::Reads => ToolAnnotations::new().read_only(true),
            Effect::Remembers => ToolAnnotations::new().destructive(false),
            Effect::WritesFiles => ToolAnnotations::new().destructive(true),
        };
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }

    pub fn call(&self, project: &Project, mut values: JsonObject) -> Outcome {
        let (first, names) = (self.parameters[0].0, self.parameters.iter().map(|(name, _)| *name));
        let usage = format!(
            "`{}` takes {}, and needs the first",
            self.name,
            names.collect::<Vec<_>>().join(", ")
        );
        // Models fill what they do not want with null, and write numbers as text.
        values.retain(|_, value| !value.is_null());
        for (name, value) in &mut values {
            let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *value = match self.parameters.iter().find(|(known, _)| known == name) {
                None => return Err(format!("there is no argument `{name}`\nhint: {usage}")),
                Some((_, "integer")) => written
                    .parse::<usize>()
                    .map_err(|_| format!("`{name}` is a whole number, not {value}"))?
                    .into(),
                Some((_, "boolean")) => written
                    .parse::<bool>()
                    .map_err(|_| format!("`{name}` is true or false, not {value}"))?
                    .into(),
                // Some clients read a text that holds JSON, and send what it holds.
                Some(_) if name != "edits" && (value.is_array() || value.is_object()) => {
                    return Err(format!("`{name}` is one text, not {value}"));
                }
                Some(_) => Value::String(written),
            };
        }
        if !values.contains_key(first) {
            return Err(format!("`{first}` is missing\nhint: {usage}"));
        }
        let given = Arguments { first, values };
        let text = (self.run)(project, &given)?;
        if self.parameters.contains(&PAGE) {
            pages::page(&text, given.page())
        } else {
            Ok(pages::cut(&text))
        }
    }
}

impl Arguments {
    fn first(&self) -> &str {
        self.text(self.first).unwrap_or_default()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    fn owned(&self, name: &str) -> Option<String> {
        self.text(name).map(String::from)
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.values.get(name)?.as_u64()?.try_into().ok()
    }

    fn page(&self) -> usize {
        self.number("page").unwrap_or(1).max(1)
    }

    /// Where 0 asks for no limit.
    fn at_most(&self, name: &str, most: usize) -> Option<usize> {
        self.number(name).map(|given| if given == 0 { most } else { given.min(most) })
    }
}

fn answer(project: &Project, request: &Request, given: &Arguments) -> Outcome {
    let view = given.owned("view");
    let options =
        server::ask_options(given.at_most("limit", MAX_RESULTS), given.number("offset"), view);
    // The default budget never fills a page, so a later page implies that there is no limit.
    let text = server::text_options(given.number("budget").or((given.page() > 1).then_some(0)));
    told(project.ask(request, &options).and_then(|answer| project.render(&answer, text)))
}

fn told(outcome: percept::Result<String>) -> Outcome {
    match outcome {
        Err(error) if error.code == "indexing" => Ok(format!("No answer yet: {error}\n")),
        outcome => outcome.map_err(|error| percept::printable(&error.to_string())),
    }
}
