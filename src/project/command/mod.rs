//! The commands that the front ends share, one in each file.
//!
//! A command's file declares its arguments once, as a type. The command line's flags, the MCP input
//! schema, the HTTP route with its OpenAPI parameters, and the tool document for `run` are all
//! derived from that type. Nothing here prints or knows a protocol.

mod changes;
mod check;
mod context;
mod definition;
mod edit;
mod explore;
mod grep;
mod impact;
mod level;
mod levels;
mod map;
mod object;
mod parameter;
mod prelude;
mod query;
mod recall;
mod refs;
mod remember;
mod review;
mod rows;
mod search;
mod show;
mod status;

use std::sync::LazyLock;

pub use context::{Context, Outcome, Reply, Run};
pub use definition::{Command, Effect, FrontEnd};
pub use parameter::{Arguments, MAX_PAGE_RESULTS, Parameter, object_schema};

/// Every command, in the order in which the front ends list them.
static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| {
    [
        explore::commands(),
        search::commands(),
        grep::commands(),
        show::commands(),
        refs::commands(),
        impact::commands(),
        query::commands(),
        check::commands(),
        review::commands(),
        map::commands(),
        status::commands(),
        changes::commands(),
        rows::commands(),
        level::commands(),
        object::commands(),
        levels::commands(),
        remember::commands(),
        recall::commands(),
        edit::commands(),
    ]
    .concat()
});

impl FrontEnd {
    /// The commands that this front end offers.
    pub fn commands(self) -> impl Iterator<Item = &'static Command> {
        COMMANDS.iter().filter(move |command| command.front_end == self)
    }

    /// The command that this front end offers under `name`.
    pub fn command(self, name: &str) -> Option<&'static Command> {
        self.commands().find(|command| command.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_parameters_are_flat() {
        for command in COMMANDS.iter() {
            assert!(std::ptr::eq(command.front_end.command(command.name).unwrap(), command));
            for Parameter { name, schema, .. } in &command.parameters {
                let type_ = schema["type"].as_str().unwrap_or_default();
                assert!(["string", "integer", "boolean"].contains(&type_), "{name}: {schema}");
            }
        }
    }
}
