//! Streams of memories, after Park et al., "Generative Agents" (2023), section 4.
//!
//! Nothing here asks a model or knows what a record is.

mod score;
mod streams;
mod text;

use std::time::SystemTime;

use bson::DateTime;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use score::{Scores, Weights, rank};
pub use streams::Streams;

/// The stream that every agent reads.
pub const SHARED: &str = "shared";
pub const DEFAULT_IMPORTANCE: u8 = 5;

/// Something that an agent or a person learnt. In JSON only `text` is needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// Its name, for `forget` and as evidence.
    #[serde(default)]
    pub id: String,
    /// What was learnt.
    pub text: String,
    /// From 1 for the mundane to 10.
    #[serde(default = "usual_importance")]
    pub importance: u8,
    /// The record that it is about has changed since, or is gone.
    #[serde(default)]
    pub stale: bool,
    /// An agent's name, or `shared`.
    #[serde(default = "shared")]
    pub stream: String,
    /// When it was added.
    #[serde(
        default = "SystemTime::now",
        serialize_with = "write_time",
        deserialize_with = "read_time"
    )]
    pub created: SystemTime,
    /// When it was last recalled.
    #[serde(
        default = "SystemTime::now",
        serialize_with = "write_time",
        deserialize_with = "read_time"
    )]
    pub accessed: SystemTime,
    /// The id of the record that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// A hash of that record as it was then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<String>,
    /// Of an insight: the ids of the memories that it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// It no longer counts towards the next reflection.
    #[serde(default)]
    pub reflected: bool,
    /// After `recall`: why it ranks where it does.
    #[serde(default, skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Scores>,
}

impl Memory {
    pub(crate) fn new(text: &str, importance: u8, stream: &str) -> Memory {
        let now = DateTime::now().to_system_time();
        Memory {
            id: crate::store::kept::new_id('m'),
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

fn usual_importance() -> u8 {
    DEFAULT_IMPORTANCE
}

fn shared() -> String {
    SHARED.into()
}

fn write_time<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    DateTime::from_system_time(*time)
        .try_to_rfc3339_string()
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SystemTime, D::Error> {
    let wrong = |_| serde::de::Error::custom("a time is written as 2025-03-04T18:00:00Z");
    let time = DateTime::parse_rfc3339_str(String::deserialize(deserializer)?).map_err(wrong)?;
    Ok(time.max(DateTime::from_millis(0)).to_system_time())
}
