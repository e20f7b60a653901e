//! `explore`: answers a question with its facts.

use super::parameter::one_string;
use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Explore {
    #[arg(required = true)]
    #[serde(deserialize_with = "one_string")]
    #[schemars(with = "String", description = "A whole question, in any language")]
    question: Vec<String>,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let about =
        "Start here. Answers any question about the game with the lines and values themselves.";
    vec![
        Explore::cli("explore", "Answer a question with the lines and values that matter"),
        Explore::on(Mcp, "explore", about).with_budget(),
        Explore::on(
            Http,
            "explore",
            "The records that answer a question, with their lines and values",
        )
        .rename("question", "q")
        .answering(),
        Explore::on(Tool, "explore", about).example(
            r#"explore(question: "how do I add a new enemy like the wolf?")"#,
            "Ask what happens when, how much, where it is decided, who listens, or how to add one more.",
        ),
    ]
}

impl Run for Explore {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::explore(self.question.join(" ")))
    }
}
