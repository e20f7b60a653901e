//! Stores memories as kept data.

use std::sync::Arc;

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::store::kept::{self, Change, Kept, MEMORIES, MEMORY_SUBJECTS, Result};
use crate::util::secrets;

/// The memories of all streams in some kept data.
pub struct MemoryStore(pub Arc<dyn Kept>);

/// A memory as it is stored.
#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(rename = "_id")]
    id: String,
    text: String,
    importance: i32,
    stream: String,
    created: DateTime,
    accessed: DateTime,
    about: Option<String>,
    basis: Option<String>,
    evidence: Vec<String>,
    reflected: bool,
}

/// An index entry, by which the memories about a record are found without reading them all.
#[derive(Serialize, Deserialize)]
struct Subject {
    #[serde(rename = "_id")]
    id: String,
    memory: String,
}

impl MemoryStore {
    /// Returns the memories of every stream, oldest first.
    pub fn all(&self) -> Result<Vec<Memory>> {
        Ok(in_order(kept::list_as(self.0.as_ref(), MEMORIES, "")?))
    }

    /// Returns the memories with these ids, oldest first. Unknown ids are skipped.
    pub fn get(&self, ids: &[&str]) -> Result<Vec<Memory>> {
        Ok(in_order(kept::get_as(self.0.as_ref(), MEMORIES, ids)?.into_iter().flatten().collect()))
    }

    /// Returns the memories about the record with this id, oldest first.
    pub fn about(&self, record: &str) -> Result<Vec<Memory>> {
        let subjects: Vec<Subject> =
            kept::list_as(self.0.as_ref(), MEMORY_SUBJECTS, &subject_id(record, ""))?;
        self.get(&subjects.iter().map(|subject| subject.memory.as_str()).collect::<Vec<_>>())
    }

    /// Stores memories, and replaces any with the same ids.
    pub fn put(&self, memories: &[Memory]) -> Result<()> {
        // An index entry with no memory does no harm, so the entries are written first.
        let subjects = memories
            .iter()
            .filter_map(Subject::of)
            .map(|entry| Change::put(MEMORY_SUBJECTS, &entry));
        let stored =
            memories.iter().map(|memory| Change::put(MEMORIES, &Stored::of(memory.clone())));
        self.0.write(&subjects.chain(stored).collect::<Result<Vec<_>>>()?)
    }

    /// Reads the memories again, applies `change` and stores them. A memory that was forgotten
    /// meanwhile stays forgotten.
    pub fn update(&self, memories: &[Memory], change: impl Fn(&mut Memory)) -> Result<()> {
        let mut current =
            self.get(&memories.iter().map(|memory| memory.id.as_str()).collect::<Vec<_>>())?;
        current.iter_mut().for_each(change);
        self.put(&current)
    }

    /// Deletes memories.
    pub fn remove(&self, memories: &[Memory]) -> Result<()> {
        let own = memories
            .iter()
            .map(|memory| Change::Remove { collection: MEMORIES, id: memory.id.clone() });
        let subjects = memories
            .iter()
            .filter_map(Subject::of)
            .map(|Subject { id, .. }| Change::Remove { collection: MEMORY_SUBJECTS, id });
        self.0.write(&Vec::from_iter(own.chain(subjects)))
    }
}

impl Subject {
    fn of(Memory { id, about, .. }: &Memory) -> Option<Subject> {
        Some(Subject { id: subject_id(about.as_ref()?, id), memory: id.clone() })
    }
}

fn subject_id(record: &str, memory: &str) -> String {
    format!("{} {memory}", &blake3::hash(record.as_bytes()).to_hex()[..24])
}

/// Converts stored memories, and sorts them oldest first.
fn in_order(mut stored: Vec<Stored>) -> Vec<Memory> {
    stored.sort_by_key(|memory| memory.created);
    let convert = |stored: Stored| Memory {
        id: stored.id,
        // Secrets are masked on writing too, but early data of format 1 was not masked.
        text: secrets::mask_plain(&stored.text),
        importance: stored.importance.clamp(1, 10) as u8,
        stale: false,
        stream: stored.stream,
        created: stored.created.into(),
        accessed: stored.accessed.into(),
        about: stored.about,
        basis: stored.basis,
        evidence: stored.evidence,
        reflected: stored.reflected,
        scores: None,
    };
    stored.into_iter().map(convert).collect()
}

impl Stored {
    fn of(memory: Memory) -> Stored {
        Stored {
            id: memory.id,
            text: memory.text,
            importance: memory.importance.into(),
            stream: memory.stream,
            created: memory.created.into(),
            accessed: memory.accessed.into(),
            about: memory.about,
            basis: memory.basis,
            evidence: memory.evidence,
            reflected: memory.reflected,
        }
    }
}
