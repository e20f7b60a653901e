//! Remembers and recalls, with or without a language model.

pub(super) mod reflection;

use std::slice;
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use super::{AskOptions, Audience, Project, Sensitivity};
use crate::answer::{Hit, Remembered};
use crate::link::{Linker, Node};
use crate::memory::{self, DEFAULT_IMPORTANCE, Memory, MemoryStore, SHARED, Weights};
use crate::record::{FileEntry, FileVersion, Origin};
use crate::store::kept;
use crate::sync::extract_unsaved;
use crate::util::error::{Error, Result};
use crate::util::secrets::mask_plain;

const MAX_CHARACTERS: usize = 8000;
const DEFAULT_RECALL_LIMIT: usize = 10;

/// Something to remember.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewMemory {
    /// What was learnt.
    pub text: String,
    /// The importance, from 1 to 10. By default the model rates it, and with no model it is 5.
    pub importance: Option<u8>,
    /// A handle for the record that the memory is about.
    pub about: Option<String>,
    /// The agent whose stream gets the memory. By default the shared stream gets it.
    pub agent: Option<String>,
}

/// How to recall.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecallOptions {
    /// The agent whose stream is searched besides the shared stream.
    pub agent: Option<String>,
    /// The maximum number of memories, by default 10. `Some(0)` means no limit.
    pub limit: Option<usize>,
    /// How much recency, importance and relevance count. By default each weight is 1.
    pub weights: Weights,
    /// The time to use instead of the clock's.
    pub now: Option<SystemTime>,
    /// Who will read the memories. A model gets none that are about private files.
    pub(crate) audience: Audience,
}

/// The memories of a project's agents and people. [`Project::memories`] returns it.
#[derive(Clone, Copy)]
pub struct Memories<'a> {
    project: &'a Project,
}

impl Project {
    /// Gives access to the project's memories.
    pub fn memories(&self) -> Memories<'_> {
        Memories { project: self }
    }
}

impl Memories<'_> {
    /// Stores a memory. Returns it, followed by any insights that it led to.
    pub fn remember(&self, new: &NewMemory) -> Result<Vec<Memory>> {
        let project = self.project;
        let importance = new.importance.unwrap_or(DEFAULT_IMPORTANCE);
        let mut memory =
            Memory::new(&mask_plain(&new.text), importance, stream(new.agent.as_deref()));
        validate(&memory)?;
        if let Some(handle) = &new.about {
            (memory.about, memory.basis) =
                project.with_linker(&AskOptions::default(), |linker| {
                    let node = project.only_match(handle, None, linker)?;
                    Ok((Some(node.id.to_string()), Some(basis(&node, linker))))
                })?;
        }
        let store = self.store_to_write()?;
        // The memory is stored first, so that nothing is lost if the model hangs or fails.
        store.put(slice::from_ref(&memory))?;
        let insights = self.rate_and_reflect(&mut memory, new.importance.is_none(), &store);
        if let Err(Error { message, .. }) = &insights {
            project.listener.warn(&format!("{message}; the memory is kept all the same"));
        }
        Ok([vec![memory], insights.unwrap_or_default()].concat())
    }

    /// Returns the best memories by recency, importance and relevance to `query`. Recalling a
    /// memory makes it recent.
    pub fn recall(&self, query: &str, options: &RecallOptions) -> Result<Vec<Memory>> {
        let Project { vectors, listener, .. } = self.project;
        if query.trim().is_empty() {
            return Err(
                Error::new("bad-argument", "there is nothing to recall by").hint("give some words")
            );
        }
        let Some(store) = self.store()? else { return Ok(Vec::new()) };
        let now = options.now.unwrap_or_else(SystemTime::now);
        let streams = [SHARED, stream(options.agent.as_deref())];
        let mut memories = store.all()?;
        memories.retain(|memory| streams.contains(&memory.stream.as_str()));
        let mut sensitivity = Sensitivity::Public;
        if options.audience == Audience::Model {
            memories = self.public(&memories)?;
        } else if vectors.is_remote() && self.public(&memories)?.len() < memories.len() {
            sensitivity = Sensitivity::Private;
        }
        let relevance = &vectors.likeness(sensitivity, &[query], &texts(&memories)).scores[0];
        memory::rank(&mut memories, relevance, options.weights, now);
        if options.limit != Some(0) {
            memories.truncate(options.limit.unwrap_or(DEFAULT_RECALL_LIMIT));
        }
        // Someone who may only read the store still gets an answer.
        if let Err(error) = store.update(&memories, |memory| memory.accessed = now) {
            listener.warn(&format!("{error}; these memories are not marked as recalled"));
        }
        self.with_staleness(memories)
    }

    /// Lists the memories of one agent's own stream, or of all streams, oldest first.
    pub fn list(&self, agent: Option<&str>) -> Result<Vec<Memory>> {
        let mut memories = self.store()?.map_or(Ok(Vec::new()), |store| store.all())?;
        memories.retain(|memory| agent.is_none() || memory.stream == stream(agent));
        self.with_staleness(memories)
    }

    /// Deletes the memories with these ids and returns them. If an id is unknown, none is deleted.
    pub fn forget(&self, ids: &[&str]) -> Result<Vec<Memory>> {
        let found = self.store()?.map_or(Ok(Vec::new()), |store| store.get(ids))?;
        if let Some(missing) = ids.iter().find(|id| found.iter().all(|memory| memory.id != **id)) {
            return Err(Error::new("no-match", format!("there is no memory `{missing}`"))
                .hint("`percept memory list` shows their ids"));
        }
        self.store_to_write()?.remove(&found)?;
        Ok(found)
    }

    /// Adds the memories that are not stored yet, and returns them. A memory is recognised by its
    /// id, or by its stream and text if it has no id.
    pub fn import(&self, memories: &[Memory]) -> Result<Vec<Memory>> {
        memories.iter().try_for_each(validate)?;
        let store = self.store_to_write()?;
        let (mut ids, mut texts): (FxHashSet<_>, FxHashSet<_>) =
            store.all()?.into_iter().map(|known| (known.id, (known.stream, known.text))).unzip();
        let mut new = memories.to_vec();
        new.retain_mut(|memory| {
            memory.text = mask_plain(&memory.text);
            if !memory.id.is_empty() {
                return ids.insert(memory.id.clone());
            }
            memory.id = kept::new_id('m');
            texts.insert((memory.stream.clone(), memory.text.clone()))
        });
        store.put(&new)?;
        Ok(new)
    }

    /// Adds to each hit the memories about its record, from every stream. Errors are ignored,
    /// since opening the summaries already warns of damaged kept data.
    pub(super) fn attach<'a>(&self, hits: impl Iterator<Item = &'a mut Hit>, linker: &Linker<'_>) {
        let mut hits = hits.peekable();
        let Some(store) = hits.peek().and_then(|_| self.store().ok()?) else { return };
        for hit in hits {
            for memory in store.about(hit.id.as_str()).unwrap_or_default() {
                let stale = is_stale(&memory, linker);
                let Memory { id, text, importance, .. } = memory;
                hit.memories.push(Remembered { id, text, importance, stale });
            }
        }
    }

    fn store(&self) -> Result<Option<MemoryStore>> {
        Ok(self.project.storage.kept()?.map(MemoryStore))
    }

    fn store_to_write(&self) -> Result<MemoryStore> {
        Ok(MemoryStore(self.project.storage.kept_to_write()?))
    }

    /// Sets [`Memory::stale`] by comparing each memory with the record that it is about.
    fn with_staleness(&self, memories: Vec<Memory>) -> Result<Vec<Memory>> {
        if memories.iter().all(|memory| memory.about.is_none()) {
            return Ok(memories);
        }
        self.project.with_linker(&AskOptions::default(), |linker| {
            let marked = |memory| Memory { stale: is_stale(&memory, linker), ..memory };
            Ok(memories.iter().cloned().map(marked).collect())
        })
    }

    /// Returns the memories that are not about private files.
    fn public(&self, memories: &[Memory]) -> Result<Vec<Memory>> {
        if memories.iter().all(|memory| memory.about.is_none()) {
            return Ok(memories.to_vec());
        }
        let privacy = self.project.storage.privacy()?;
        let is_private_path = |path| {
            let extraction = extract_unsaved(&self.project.extractors, path, &[]);
            privacy.is_private(&FileEntry::of(&extraction, FileVersion(0), Origin::Own))
        };
        self.project.with_linker(&AskOptions::default(), |linker| {
            let public = memories.iter().filter(|memory| {
                let Some(id) = &memory.about else { return true };
                // A file's name may contain `#`, so the path may end at any `#` of the id.
                let mut paths = id.match_indices('#').map(|(at, _)| &id[..at]).chain([id.as_str()]);
                match paths.clone().find_map(|path| linker.graph.at_path(path)) {
                    Some(node) => !privacy.is_private(node.file()),
                    None => !paths.any(is_private_path),
                }
            });
            Ok(public.cloned().collect())
        })
    }
}

/// Returns the name of an agent's stream, or of the shared stream if no agent is named.
fn stream(agent: Option<&str>) -> &str {
    agent.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(SHARED)
}

fn texts(memories: &[Memory]) -> Vec<&String> {
    memories.iter().map(|memory| &memory.text).collect()
}

/// Returns the hash of a record that is stored in [`Memory::basis`].
fn basis(node: &Node, linker: &Linker<'_>) -> String {
    format!("{:x}", linker.basis(node))
}

fn is_stale(memory: &Memory, linker: &Linker<'_>) -> bool {
    let Some(id) = &memory.about else { return false };
    let node = linker.find(id).into_iter().find(|node| node.id.as_str() == id);
    node.is_none_or(|node| memory.basis.as_ref().is_some_and(|old| *old != basis(&node, linker)))
}

fn validate(memory: &Memory) -> Result<()> {
    let message = match memory.importance {
        _ if memory.text.trim().is_empty() => "there is nothing to remember".into(),
        _ if memory.text.chars().count() > MAX_CHARACTERS => {
            format!("a memory has {MAX_CHARACTERS} characters at most")
        }
        1..=10 => return Ok(()),
        other => format!("importance runs from 1 to 10, and {other} is outside that"),
    };
    Err(Error::new("bad-argument", message))
}
