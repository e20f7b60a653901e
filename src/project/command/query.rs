//! `query`: runs statements of the query language.

use super::prelude::*;
use crate::project::csv;
use crate::{AskOptions, Error};

#[derive(Args, Deserialize, JsonSchema)]
struct Query {
    /// The statements, or - to read them from standard input
    #[arg(value_name = "DSL")]
    #[serde(rename = "dsl")]
    #[schemars(description = "Statements, one a line")]
    text: String,
    /// Print all results as CSV, for a spreadsheet
    #[arg(long)]
    #[serde(skip)]
    csv: bool,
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
        let request = Request::query(&self.text);
        if !self.csv {
            return context.answer(&request);
        }
        if context.text.is_none() {
            return Err(Error::new("bad-argument", "--json and --csv exclude each other"));
        }
        let options =
            AskOptions { limit: context.options.limit.or(Some(0)), ..context.options.clone() };
        let answer = context.project.ask(&request, &options)?;
        let notes = answer.notes().map(String::from).collect();
        Ok(Reply { notes, ..Reply::text(csv::table(&answer)?) })
    }

    fn stdin_argument(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }
}
