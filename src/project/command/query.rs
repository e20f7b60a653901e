//! `query`: runs statements of the query language.

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Query {
    /// The statements, or - to read them from standard input
    #[arg(value_name = "DSL")]
    #[serde(rename = "dsl")]
    #[schemars(description = "Statements, one a line")]
    text: String,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let over_mcp = r#"Run the query language, as in get("Cards[1004]") | impact."#;
    vec![
        Query::cli("query", "Run statements of the query language"),
        Query::on(Mcp, "query", over_mcp).paged(),
        Query::on(Http, "query", "Runs statements of the query language").answering().posted(),
        Query::on(Tool, "query", "Run a statement of the query language.")
            .describe("dsl", "")
            .example(
                r#"query(dsl: 'by_parent("Skill")')"#,
                "For filters, members, subtypes and impact.",
            ),
    ]
}

impl Run for Query {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::query(&self.text))
    }

    fn stdin_argument(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }
}
