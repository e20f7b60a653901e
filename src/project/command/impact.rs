//! `impact`: lists what would break without a record, directly and through others.

use super::prelude::*;

#[derive(Args, Deserialize, JsonSchema)]
struct Impact {
    #[schemars(description = HANDLE)]
    handle: String,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![
        Impact::cli("impact", "List what would break, directly and through others"),
        Impact::on(Mcp, "impact", "What would break without a record.").paged(),
        Impact::on(Http, "impact", "What would break, directly and through others").answering(),
    ]
}

impl Run for Impact {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        context.answer(&Request::impact(&self.handle))
    }
}
