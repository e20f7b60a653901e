//! Tells how a level and a table were understood, before anything runs.

use itertools::Itertools;
use serde::Serialize;

use super::clock::DAY;
use super::people::{Faults, Person};
use super::simulation::Town;
use super::world::OUTSIDE;
use crate::util::text::{counted, printable};

/// A town as it was understood. It serializes to what `town show --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct TownOverview {
    width: i32,
    height: i32,
    /// The town and its places, each before those in it.
    places: Vec<Place>,
    residents: Vec<Profile>,
    #[serde(flatten)]
    faults: Faults,
    /// About what a day costs with a model.
    requests: u64,
    tokens: u64,
}

#[derive(Clone, Debug, Serialize)]
struct Place {
    name: String,
    parent: Option<String>,
    depth: usize,
    things: Vec<Thing>,
}

#[derive(Clone, Debug, Serialize)]
struct Thing {
    name: String,
    state: String,
    x: i32,
    y: i32,
}

#[derive(Clone, Debug, Serialize)]
struct Profile {
    name: String,
    home: String,
    routine: Vec<String>,
    memories: Vec<String>,
}

impl Town {
    /// Returns what was understood, and what is wrong with it.
    pub fn overview(&self) -> TownOverview {
        let (world, (requests, tokens)) = (&self.world, self.estimate(DAY));
        let thing = |spot: &usize| {
            let ((x, y), state) = world.spot(*spot).thing.clone()?;
            Some(Thing { name: world.spot(*spot).name.clone(), state, x, y })
        };
        let place = |(spot, depth): (usize, usize)| Place {
            name: world.spot(spot).name.clone(),
            parent: world.spot(spot).parent.map(|own| world.labels[own].clone()),
            depth,
            things: world.children[spot].iter().filter_map(thing).collect(),
        };
        let profile = |person: &Person| Profile {
            name: person.name.clone(),
            home: world.labels[person.home].clone(),
            routine: self.describe_slots(&person.routine),
            memories: person.persona.clone(),
        };
        TownOverview {
            width: world.layout.high.0 - world.layout.low.0,
            height: world.layout.high.1 - world.layout.low.1,
            places: world
                .tree(OUTSIDE)
                .filter(|(spot, _)| world.spot(*spot).thing.is_none())
                .map(place)
                .collect(),
            residents: self.setting.people.iter().map(profile).collect(),
            faults: self.faults.clone(),
            requests,
            tokens,
        }
    }
}

impl TownOverview {
    /// Whether something keeps the town from running.
    pub fn has_errors(&self) -> bool {
        !self.faults.errors.is_empty()
    }

    /// Returns the tree of places, the residents, the faults and the cost of a day.
    pub fn describe(&self) -> String {
        let after_colon = |list: String| if list.is_empty() { list } else { format!(": {list}") };
        let mut text = String::new();
        for Place { name, depth, things, .. } in &self.places {
            let size = if *depth == 0 {
                format!(", {} × {} tiles", self.width, self.height)
            } else {
                String::new()
            };
            let things = things
                .iter()
                .map(
                    |Thing { name, state, .. }| {
                        if state == "idle" { name.clone() } else { format!("{name} ({state})") }
                    },
                )
                .join(", ");
            text += &format!("{}{name}{size}{}\n", "  ".repeat(*depth), after_colon(things));
        }
        text += &format!("{}\n", counted(self.residents.len(), "resident"));
        for Profile { name, home, routine, .. } in &self.residents {
            text += &format!("  {name} of {home}{}\n", after_colon(routine.join("; ")));
        }
        text.extend(self.faults.errors.iter().map(|own| format!("error: {own}\n")));
        text.extend(self.faults.warnings.iter().map(|own| format!("warning: {own}\n")));
        printable(&format!(
            "{text}With a model, a day takes about {} requests and {} tokens.\n",
            self.requests, self.tokens
        ))
    }
}
