//! What a resident remembers and knows. All of it follows from the log.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::people::Person;
use super::world::World;
use crate::memory::{DEFAULT_IMPORTANCE, Memory};

/// Where a memory came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Persona,
    User,
    Sight,
    Heard(usize),
    Plan,
    Own,
}

#[derive(Default)]
pub struct Mind {
    /// The memory stream. A memory's id is its place in it.
    pub memories: Vec<Memory>,
    /// For each memory, when and how it came.
    pub origins: Vec<(u32, Source)>,
    /// The importance of the memories that are not reflected on yet.
    pub unreflected: u32,
    /// The places and things that it knows of, with the state in which it last saw a thing.
    pub known: BTreeMap<usize, Option<String>>,
    /// What it has seen of others on the day that this names.
    pub sightings: (u32, FxHashSet<String>),
}

impl Mind {
    /// A resident begins by knowing its home, the places of its routine, and whom it knows.
    pub fn of(person: &Person, people: &[Person], now: u32, world: &World) -> Mind {
        let mut mind = Mind::default();
        let home =
            Some(world.building_of(person.home)).filter(|home| *home != super::world::OUTSIDE);
        let spots = home.into_iter().flat_map(|home| world.tree(home)).map(|(spot, _)| spot);
        let spots = spots.chain([person.home]).chain(person.routine.iter().map(|slot| slot.spot));
        spots.for_each(|spot| mind.learn(spot, world));
        let acquaintances = person.knows.iter().map(|other| {
            let Person { name, home, .. } = &people[*other];
            format!("I know {name}, who lives in {}.", world.labels[world.building_of(*home)])
        });
        for phrase in person.persona.iter().cloned().chain(acquaintances) {
            mind.hear_of_places(&phrase, world);
            mind.remember(&phrase, DEFAULT_IMPORTANCE, now, Source::Persona);
        }
        mind
    }

    pub fn remember(&mut self, text: &str, importance: u8, now: u32, source: Source) {
        let (id, at) = (self.memories.len().to_string(), moment(now));
        self.memories.push(Memory {
            id,
            created: at,
            accessed: at,
            ..Memory::new(text, importance, "")
        });
        self.origins.push((now, source));
        self.unreflected += u32::from(importance);
    }

    /// Comes to know of a spot, and of the places around it.
    pub fn learn(&mut self, spot: usize, world: &World) {
        if !self.known.contains_key(&spot) {
            for own in world.layout.lineage(spot) {
                self.known.entry(own).or_default();
            }
        }
    }

    /// Comes to know of the places that a text names, so that one can go where one is invited.
    pub fn hear_of_places(&mut self, text: &str, world: &World) {
        let text = text.to_lowercase();
        for (spot, label) in world.labels.iter().enumerate() {
            if world.spot(spot).thing.is_none() && has_word(&text, &label.to_lowercase()) {
                self.learn(spot, world);
            }
        }
    }
}

/// Whether a text has these letters at the start of a word.
pub fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()))
}

/// A town's minute as a time for the memory stream.
pub fn moment(time: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(u64::from(time) * 60)
}
