//! Remembers and recalls, with or without a model.

use std::time::SystemTime;

use super::private::Reach;
use super::{AskOptions, Audience, Project};
use crate::answer::{Hit, Remembered};
use crate::link::Linker;
use crate::memory::{self, Memory, SHARED, Streams, Weights};
use crate::store::kept;
use crate::util::error::{Error, Result};
use crate::util::secrets::mask_plain;

const MAX_CHARACTERS: usize = 8000;
const DEFAULT_RECALLED: usize = 10;

/// Something to remember.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewMemory {
    /// What was learnt.
    pub text: String,
    /// From 1 to 10. Otherwise the model rates it, and with none it is 5.
    pub importance: Option<u8>,
    /// A handle for the record that it is about.
    pub about: Option<String>,
    /// Whose stream it goes to. By default the shared one.
    pub agent: Option<String>,
}

/// How to recall.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecallOptions {
    /// Whose stream is looked at beside the shared one.
    pub agent: Option<String>,
    /// By default 10. `Some(0)` is no limit.
    pub limit: Option<usize>,
    /// By default all are 1.
    pub weights: Weights,
    /// In place of the clock.
    pub now: Option<SystemTime>,
    pub(crate) audience: Audience,
}

/// The memories of a project's agents and people. [`Project::memories`] returns it.
#[derive(Clone, Copy)]
pub struct Memories<'a> {
    pub(super) project: &'a Project,
}

impl Project {
    /// Gives access to the project's memories.
    pub fn memories(&self) -> Memories<'_> {
        Memories { project: self }
    }
}

impl Memories<'_> {
    /// Gives the new memory, and after it any insights that it led to.
    pub fn remember(&self, new: &NewMemory) -> Result<Vec<Memory>> {
        let mut memory = Memory::new(
            &mask_plain(&new.text),
            new.importance.unwrap_or(memory::DEFAULT_IMPORTANCE),
            stream(new.agent.as_deref()),
        );
        check(&memory)?;
        if let Some(handle) = &new.about {
            (memory.about, memory.basis) = self.project.look(&AskOptions::default(), |linker| {
                let node = self.project.only_match(handle, None, linker)?;
                Ok((Some(node.id.to_string()), Some(format!("{:x}", linker.basis(&node)))))
            })?;
        }
        let streams = Streams(self.project.kept_to_write()?);
        // Kept first, so that a model that hangs or fails loses nothing.
        streams.put(std::slice::from_ref(&memory))?;
        let insights = self
            .think_over(&mut memory, new.importance.is_none(), &streams)
            .unwrap_or_else(|error| {
                self.project
                    .listener
                    .warn(&format!("{}; the memory is kept all the same", error.message));
                Vec::new()
            });
        Ok([vec![memory], insights].concat())
    }

    /// The best by recency, importance and relevance. Being recalled makes them recent.
    pub fn recall(&self, query: &str, options: &RecallOptions) -> Result<Vec<Memory>> {
        if query.trim().is_empty() {
            return Err(
                Error::new("bad-argument", "there is nothing to recall by").hint("give some words")
            );
        }
        let Some(streams) = self.streams()? else { return Ok(Vec::new()) };
        let (mut memories, now) = (streams.all()?, options.now.unwrap_or_else(SystemTime::now));
        memories.retain(|memory| {
            [SHARED, stream(options.agent.as_deref())].contains(&memory.stream.as_str())
        });
        let mut public = memories.clone();
        if options.audience == Audience::Model || self.project.embeds_remotely() {
            self.project.drop_private_memories(&mut public)?;
        }
        let reach = if options.audience == Audience::Model || public.len() == memories.len() {
            Reach::Anywhere
        } else {
            Reach::ThisMachine
        };
        if options.audience == Audience::Model {
            memories = public;
        }
        let texts: Vec<&str> = memories.iter().map(|memory| memory.text.as_str()).collect();
        let relevance = self.project.likeness_within(reach, &[query], &texts).scores.swap_remove(0);
        memory::rank(&mut memories, &relevance, options.weights, now);
        memories.truncate(
            options
                .limit
                .map_or(DEFAULT_RECALLED, |limit| if limit == 0 { usize::MAX } else { limit }),
        );
        // Someone who may only read the store still gets an answer.
        if let Err(error) = streams.amend(&memories, |memory| memory.accessed = now) {
            self.project
                .listener
                .warn(&format!("{error}; these memories are not marked as recalled"));
        }
        self.with_staleness(memories)
    }

    /// Oldest first: those of one agent's own stream, or of all streams.
    pub fn list(&self, agent: Option<&str>) -> Result<Vec<Memory>> {
        let mut memories = self.streams()?.map_or(Ok(Vec::new()), |streams| streams.all())?;
        memories.retain(|memory| agent.is_none() || memory.stream == stream(agent));
        self.with_staleness(memories)
    }

    /// Forgets all of them or, if one is not there, none. Gives what they were.
    pub fn forget(&self, ids: &[&str]) -> Result<Vec<Memory>> {
        let found = self.streams()?.map_or(Ok(Vec::new()), |streams| streams.get(ids))?;
        if let Some(missing) = ids.iter().find(|id| found.iter().all(|memory| memory.id != **id)) {
            return Err(Error::new("no-match", format!("there is no memory `{missing}`"))
                .hint("`percept memory list` shows their ids"));
        }
        Streams(self.project.kept_to_write()?).remove(&found)?;
        Ok(found)
    }

    /// Adds those that are not there yet, by id, or without one by stream and text. Gives those that it added.
    pub fn import(&self, memories: &[Memory]) -> Result<Vec<Memory>> {
        memories.iter().try_for_each(check)?;
        let masked = |memory: &Memory| Memory { text: mask_plain(&memory.text), ..memory.clone() };
        let memories = &memories.iter().map(masked).collect::<Vec<_>>();
        let streams = Streams(self.project.kept_to_write()?);
        let known = streams.all()?;
        let mut ids: rustc_hash::FxHashSet<&str> =
            known.iter().map(|memory| memory.id.as_str()).collect();
        let mut texts: rustc_hash::FxHashSet<_> =
            known.iter().map(|memory| (&memory.stream, &memory.text)).collect();
        let mut new = Vec::new();
        for memory in memories {
            match memory.id.as_str() {
                "" if texts.insert((&memory.stream, &memory.text)) => {
                    new.push(Memory { id: kept::new_id('m'), ..memory.clone() })
                }
                id if !id.is_empty() && ids.insert(id) => new.push(memory.clone()),
                _ => {}
            }
        }
        streams.put(&new)?;
        Ok(new)
    }

    /// Gives records that are shown whole the memories about them, of every stream. Damaged kept data is warned of elsewhere.
    pub(super) fn add_memories<'a>(
        &self,
        hits: impl Iterator<Item = &'a mut Hit>,
        linker: &Linker<'_>,
    ) {
        let mut hits = hits.peekable();
        let Some(streams) = hits.peek().and_then(|_| self.streams().ok()?) else { return };
        for hit in hits {
            for memory in streams.about(hit.id.as_str()).unwrap_or_default() {
                let stale = is_stale(&memory, linker);
                hit.memories.push(Remembered {
                    id: memory.id,
                    text: memory.text,
                    importance: memory.importance,
                    stale,
                });
            }
        }
    }

    fn streams(&self) -> Result<Option<Streams>> {
        Ok(self.project.kept()?.map(Streams))
    }

    fn with_staleness(&self, memories: Vec<Memory>) -> Result<Vec<Memory>> {
        if memories.iter().all(|memory| memory.about.is_none()) {
            return Ok(memories);
        }
        self.project.look(&AskOptions::default(), |linker| {
            Ok(memories
                .iter()
                .map(|memory| Memory { stale: is_stale(memory, linker), ..memory.clone() })
                .collect())
        })
    }
}

pub(super) fn stream(agent: Option<&str>) -> &str {
    agent.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(SHARED)
}

fn is_stale(memory: &Memory, linker: &Linker<'_>) -> bool {
    memory.about.as_ref().is_some_and(|id| {
        match linker.find(id).into_iter().find(|node| node.id.as_str() == id) {
            Some(node) => memory
                .basis
                .as_ref()
                .is_some_and(|basis| *basis != format!("{:x}", linker.basis(&node))),
            None => true,
        }
    })
}

fn check(memory: &Memory) -> Result<()> {
    let wrong = |message: String| Err(Error::new("bad-argument", message));
    match memory.importance {
        _ if memory.text.trim().is_empty() => wrong("there is nothing to remember".into()),
        _ if memory.text.chars().count() > MAX_CHARACTERS => {
            wrong(format!("a memory has {MAX_CHARACTERS} characters at most"))
        }
        1..=10 => Ok(()),
        other => wrong(format!("importance runs from 1 to 10, and {other} is outside that")),
    }
}
