//! `refs`: lists what uses a record directly.

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Refs {
    #[schemars(description = HANDLE)]
    handle: String,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    let over_mcp = "What uses a record, in any file. Ask before renaming or deleting.";
    vec![
        Refs::cli("refs", "List what uses a record directly"),
        Refs::on(Mcp, "refs", over_mcp).paged(),
        Refs::on(Http, "refs", "What uses a record directly").answering(),
        Refs::on(Tool, "refs", "What uses a record, in code, tables, documents and scenes.")
            .describe("handle", "")
            .with_offset()
            .example(r#"refs(handle: "Cards[1004]")"#, "Ask before renaming or deleting."),
    ]
}

impl Run for Refs {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::refs(&self.handle))
    }
}
