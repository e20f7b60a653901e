//! `show`: gives one record in full.

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Show {
    #[schemars(description = HANDLE)]
    handle: String,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let over_mcp = "One record in full: its source, text or values, with links.";
    vec![
        Show::cli("show", "Print one record in full"),
        Show::on(Mcp, "show", over_mcp).with_view().paged(),
        Show::on(Http, "show", "One record in full").answering(),
        Show::on(Tool, "show", "One record in full: its source, values or text.")
            .with_view()
            .describe("handle", "an id, path, Name, Parent.Name or Table[key]")
            .describe("view", "`like` tells how to add another such")
            .example(
                r#"show(handle: "Card.play")"#,
                "Before writing something new, show a similar thing with the view like.",
            ),
    ]
}

impl Run for Show {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::show(&self.handle))
    }
}
