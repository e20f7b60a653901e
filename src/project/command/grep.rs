//! `grep`: finds exact text in every format.

use super::parameter::one_string;
use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Grep {
    /// The exact text
    text: String,
    /// Take the text as a regular expression
    #[arg(long)]
    #[serde(default)]
    regex: bool,
    /// Ignore letter case
    #[arg(short, long)]
    #[serde(default)]
    ignore_case: bool,
    /// Only files in this folder or matching this glob; may be repeated
    #[arg(long = "in", value_name = "GLOB")]
    #[serde(default, rename = "path", deserialize_with = "one_string")]
    #[schemars(with = "String", description = "A folder or a glob")]
    paths: Vec<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let about = "Every place with an exact text, in any format.";
    vec![
        Grep::cli("grep", "Find exact text in code, cells, documents and saved values"),
        Grep::on(Mcp, "grep", about).paged().without("limit"),
        Grep::on(Http, "grep", "The records that hold an exact text")
            .rename("path", "in")
            .answering(),
    ]
}

impl Run for Grep {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::grep(&self.text, self.regex, self.ignore_case, &self.paths)?)
    }
}
