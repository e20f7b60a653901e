//! The commands in a model's reply, as `run` and a team's members give them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::model_view;
use super::tools::{Argument, Call};
use crate::model::prompts::object;
use crate::util::error::Result;
use crate::util::text::one_line;

pub const MAX_COMMANDS: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Command {
    pub name: String,
    pub arguments: Vec<Argument>,
}

/// What came of the commands of one reply so far.
#[derive(Default)]
pub struct Results {
    /// Each call, with what the model is shown of its outcome.
    pub calls: Vec<(String, String)>,
    pub has_failed: bool,
}

/// The schema of a text of at most `max` characters.
pub fn text(max: usize) -> Json {
    json!({ "type": "string", "maxLength": max })
}

/// The schema of a list of at most `max` items.
pub fn list(item: Json, max: usize) -> Json {
    json!({ "type": "array", "items": item, "maxItems": max })
}

impl Command {
    /// The schema of a reply's commands.
    pub fn schema() -> Json {
        let argument = object(json!({ "name": text(100), "value": { "type": "string" } }));
        list(object(json!({ "name": text(200), "arguments": list(argument, 20) })), MAX_COMMANDS)
    }

    pub fn describe(&self) -> String {
        Call::describe(&self.name, &self.arguments)
    }
}

impl Results {
    /// Adds the outcome of a call, unless it is an error that the model cannot mend.
    pub fn add(&mut self, action: String, outcome: Result<String>) -> Result<()> {
        self.has_failed |= outcome.is_err();
        self.calls.push((action, model_view::or_mistake(outcome)?));
        Ok(())
    }

    /// The results as one text. Each of several has its call above it.
    pub fn describe(&self) -> String {
        match &self.calls[..] {
            [] => "error: the reply has no command".into(),
            [(_, only)] => only.clone(),
            several => several
                .iter()
                .map(|(action, result)| {
                    format!("» {}\n{}", one_line(action, 100), result.trim_end())
                        .trim_end()
                        .to_owned()
                })
                .join("\n"),
        }
    }
}
