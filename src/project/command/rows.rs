//! `rows`: gives a page of a table, for the grid of the web page.

use super::prelude::*;
use crate::Order;

#[derive(Deserialize, JsonSchema)]
struct Rows {
    #[schemars(description = HANDLE)]
    handle: String,
    /// The name of a column
    sort: Option<String>,
    #[serde(default)]
    descending: bool,
}

/// The front ends that offer the command.
pub fn commands() -> Vec<Command> {
    vec![
        Rows::on(Http, "rows", "A page of a table, each cell with where it leads").replying("Grid"),
    ]
}

impl Run for Rows {
    fn run(&self, context: &Context<'_>) -> Result<Reply> {
        let direction = if self.descending { Order::Falling } else { Order::Rising };
        let order = self.sort.as_deref().map(direction);
        Reply::json(&context.project.grid(&self.handle, order, &context.options)?)
    }
}
