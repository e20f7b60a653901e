//! What Percept and the interpreter's process say to each other, as one line of JSON each time.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The memory that a program may take.
pub const MAX_MEGABYTES: usize = 512;

/// What the interpreter is sent first.
#[derive(Serialize, Deserialize)]
pub struct Program {
    pub code: String,
    pub seconds: u64,
}

/// What the interpreter sends.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Printed(String),
    /// It waits for the records of this statement.
    Query(String),
    /// It waits for the path of this chart.
    Plot(Json),
    /// The program has ended, perhaps with an error.
    Ended(Option<String>),
}

/// The answer to a message that waits for one: a value, or the text of an error.
pub type Response = Result<Json, String>;
