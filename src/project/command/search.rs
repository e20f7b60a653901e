//! `search`: finds records by name and by what they do.

use serde::{Deserializer, de};

use super::parameter::one_string;
use super::prelude::*;
use crate::Kind;

#[derive(Args, Deserialize, JsonSchema)]
struct Search {
    #[arg(required = true)]
    #[serde(rename = "query", deserialize_with = "one_string")]
    #[schemars(with = "String", description = "A name, or some words")]
    words: Vec<String>,
    /// Only records of this kind, such as type, function or section; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    #[serde(default, deserialize_with = "kinds")]
    #[schemars(with = "String", description = "Kinds of record, with commas between them")]
    kind: Vec<Kind>,
    /// Only files in this folder or matching this glob; may be repeated
    #[arg(long = "in", value_name = "GLOB")]
    #[serde(default, rename = "path", deserialize_with = "one_string")]
    #[schemars(with = "String", description = "A folder or a glob")]
    paths: Vec<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let over_mcp = "Find code, rows, document sections and level objects by name or meaning.";
    let for_run = "Find code, table rows, document sections and level objects by name or by what \
                   they do.";
    vec![
        Search::cli("search", "Find records by name and by what they do"),
        Search::on(Mcp, "search", over_mcp).paged(),
        Search::on(Http, "search", "Ranked records, by name and by meaning")
            .rename("query", "q")
            .rename("path", "in")
            .answering(),
        Search::on(Tool, "search", for_run)
            .describe("query", "some words")
            .without("kind")
            .without("path")
            .with_offset()
            .example(r#"search(query: "lower health when hit")"#, "Then show what it finds."),
    ]
}

impl Run for Search {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::search_within(
            self.words.join(" "),
            self.kind.clone(),
            &self.paths,
        ))
    }
}

/// Reads the names of kinds, with commas between them.
fn kinds<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Vec<Kind>, D::Error> {
    let kind = |name: &str| {
        let unknown = |hint| de::Error::custom(format!("there is no kind `{name}`; {hint}"));
        name.trim().parse().map_err(unknown)
    };
    String::deserialize(from)?.split(',').filter(|name| !name.is_empty()).map(kind).collect()
}
