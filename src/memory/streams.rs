//! Memories as kept data.

use std::sync::Arc;

use bson::DateTime;
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::store::kept::{self, Change, Kept, MEMORIES, MEMORY_SUBJECTS, Result};
use crate::util::secrets;

pub struct Streams(pub Arc<dyn Kept>);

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

/// Finds the memories about a record without reading all.
#[derive(Serialize, Deserialize)]
struct Subject {
    #[serde(rename = "_id")]
    id: String,
    memory: String,
}

impl Streams {
    /// Of every stream, oldest first.
    pub fn all(&self) -> Result<Vec<Memory>> {
        Ok(in_order(kept::list_as(self.0.as_ref(), MEMORIES, "")?))
    }

    /// Those that there are, oldest first.
    pub fn get(&self, ids: &[&str]) -> Result<Vec<Memory>> {
        Ok(in_order(kept::get_as(self.0.as_ref(), MEMORIES, ids)?.into_iter().flatten().collect()))
    }

    pub fn about(&self, record: &str) -> Result<Vec<Memory>> {
        let subjects: Vec<Subject> =
            kept::list_as(self.0.as_ref(), MEMORY_SUBJECTS, &subject_id(record, ""))?;
        self.get(&subjects.iter().map(|subject| subject.memory.as_str()).collect::<Vec<_>>())
    }

    pub fn put(&self, memories: &[Memory]) -> Result<()> {
        let subject = |memory: &Memory| {
            Some(Subject {
                id: subject_id(memory.about.as_ref()?, &memory.id),
                memory: memory.id.clone(),
            })
        };
        // A subject with no memory does no harm, so those come first.
        let subjects = memories
            .iter()
            .filter_map(subject)
            .map(|subject| Change::put(MEMORY_SUBJECTS, &subject));
        let stored = memories.iter().map(|memory| Change::put(MEMORIES, &Stored::of(memory)));
        self.0.write(&subjects.chain(stored).collect::<Result<Vec<_>>>()?)
    }

    /// Changes them as they are now, so that one forgotten since they were read stays so.
    pub fn amend(&self, memories: &[Memory], change: impl Fn(&mut Memory)) -> Result<()> {
        let mut current =
            self.get(&memories.iter().map(|memory| memory.id.as_str()).collect::<Vec<_>>())?;
        current.iter_mut().for_each(change);
        self.put(&current)
    }

    pub fn remove(&self, memories: &[Memory]) -> Result<()> {
        let own = memories
            .iter()
            .map(|memory| Change::Remove { collection: MEMORIES, id: memory.id.clone() });
        let subjects = memories
            .iter()
            .filter_map(|memory| Some(subject_id(memory.about.as_ref()?, &memory.id)));
        self.0.write(
            &own.chain(subjects.map(|id| Change::Remove { collection: MEMORY_SUBJECTS, id }))
                .collect::<Vec<_>>(),
        )
    }
}

fn subject_id(record: &str, memory: &str) -> String {
    format!("{} {memory}", &blake3::hash(record.as_bytes()).to_hex()[..24])
}

fn in_order(mut stored: Vec<Stored>) -> Vec<Memory> {
    stored.sort_by_key(|memory| memory.created);
    stored.into_iter().map(Stored::into_memory).collect()
}

impl Stored {
    fn of(memory: &Memory) -> Stored {
        let Memory {
            id,
            text,
            importance,
            stream,
            created,
            accessed,
            about,
            basis,
            evidence,
            reflected,
            ..
        } = memory.clone();
        let (importance, created, accessed) = (importance.into(), created.into(), accessed.into());
        Stored {
            id,
            text,
            importance,
            stream,
            created,
            accessed,
            about,
            basis,
            evidence,
            reflected,
        }
    }

    fn into_memory(self) -> Memory {
        let Stored {
            id,
            text,
            importance,
            stream,
            created,
            accessed,
            about,
            basis,
            evidence,
            reflected,
        } = self;
        let (importance, created, accessed) =
            (importance.clamp(1, 10) as u8, created.into(), accessed.into());
        Memory {
            id,
            // Every memory is masked when it is written, and format 1 began without that.
            text: secrets::mask_plain(&text),
            importance,
            stale: false,
            stream,
            created,
            accessed,
            about,
            basis,
            evidence,
            reflected,
            scores: None,
        }
    }
}
