//! Streams of memories, following Park et al., "Generative Agents" (2023), section 4.
//!
//! Nothing here asks a model or knows what a record is.

mod score;
mod store;
mod text;

use std::time::SystemTime;

use bson::DateTime;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::store::kept::new_id;

pub use score::{Scores, Weights, rank};
pub use store::MemoryStore;

/// The stream that every agent reads.
pub const SHARED: &str = "shared";
/// The importance of a memory that nobody has rated.
pub const DEFAULT_IMPORTANCE: u8 = 5;

/// Something that an agent or a person learnt. In JSON, only `text` is required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// The id by which the memory is forgotten, or cited as evidence.
    #[serde(default)]
    pub id: String,
    /// What was learnt.
    pub text: String,
    /// The importance, from 1 for the mundane to 10.
    #[serde(default = "default_importance")]
    pub importance: u8,
    /// Whether the record that the memory is about has changed since, or is gone.
    #[serde(default)]
    pub stale: bool,
    /// The stream that holds the memory: an agent's name, or `shared`.
    #[serde(default = "shared")]
    pub stream: String,
    /// When the memory was added.
    #[serde(default = "SystemTime::now", with = "rfc3339")]
    pub created: SystemTime,
    /// When the memory was last recalled.
    #[serde(default = "SystemTime::now", with = "rfc3339")]
    pub accessed: SystemTime,
    /// The id of the record that the memory is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// A hash of that record as it was when the memory was added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<String>,
    /// For an insight, the ids of the memories that it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// Whether the memory no longer counts towards the next reflection.
    #[serde(default)]
    pub reflected: bool,
    /// The scores by which `recall` ranked the memory. Other calls leave it `None`.
    #[serde(default, skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Scores>,
}

impl Memory {
    /// Creates a memory with a new id and the current time.
    pub(crate) fn new(text: &str, importance: u8, stream: &str) -> Memory {
        let now = DateTime::now().to_system_time();
        Memory {
            id: new_id('m'),
            text: text.trim().to_owned(),
            importance,
            stale: false,
            stream: stream.to_owned(),
            created: now,
            accessed: now,
            about: None,
            basis: None,
            evidence: Vec::new(),
            reflected: false,
            scores: None,
        }
    }
}

fn default_importance() -> u8 {
    DEFAULT_IMPORTANCE
}

fn shared() -> String {
    SHARED.into()
}

/// The JSON form of a time, such as `2025-03-04T18:00:00Z`.
mod rfc3339 {
    use super::*;

    /// Writes the time as text.
    pub fn serialize<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
        DateTime::from_system_time(*time)
            .try_to_rfc3339_string()
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }

    /// Reads a time from text. A time before 1970 is read as the start of 1970.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SystemTime, D::Error> {
        let wrong = |_| de::Error::custom("a time is written as 2025-03-04T18:00:00Z");
        let time =
            DateTime::parse_rfc3339_str(String::deserialize(deserializer)?).map_err(wrong)?;
        Ok(time.max(DateTime::from_millis(0)).to_system_time())
    }
}
