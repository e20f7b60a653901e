//! Gives a run in the form in which a page plays it back.

use itertools::Itertools;
use serde::Serialize;

use super::clock::{self, DAY, MORNING};
use super::events::TownEvent;
use super::mind::Source;
use super::simulation::Town;
use super::state::Happening;
use crate::project::town::Tile;

/// One day of a run. Its times are minutes since the day began at 06:00.
#[derive(Clone, Debug, Serialize)]
pub struct TownDay {
    id: String,
    /// The id of the level, and the size of a tile in that level's units.
    level: String,
    tile_size: [f64; 2],
    /// Which day this is, and how many the run has.
    day: u32,
    days: u32,
    /// How much of the day has passed.
    minutes: u32,
    residents: Vec<Life>,
}

#[derive(Clone, Debug, Serialize)]
struct Life {
    name: String,
    /// Each tile that it stood on, from the time at which it came there.
    track: Vec<(u32, Tile)>,
    /// What it did, said, saw and planned.
    events: Vec<(u32, TownEvent)>,
    /// Each with its importance. Those of earlier days have the time 0.
    memories: Vec<(u32, String, u8)>,
}

impl Town {
    /// Returns one day of the run, or else its last.
    pub fn day(&self, day: Option<u32>) -> TownDay {
        let days = clock::day_of(self.state.now.saturating_sub(1).max(MORNING));
        let day = day.unwrap_or(days).clamp(1, days);
        let start = MORNING + (day - 1) * DAY;
        let log = self.log.iter().filter(|entry| entry.time < start + DAY);
        let mut logs = log.into_group_map_by(|entry| entry.who);
        let life = |who: usize| {
            let mut track = vec![(0, self.setting.people[who].start)];
            let mut events = Vec::new();
            for entry in logs.remove(&who).unwrap_or_default() {
                match (entry.time.checked_sub(start), &entry.what) {
                    (None, Happening::Move) => track[0].1 = entry.at,
                    (Some(time), Happening::Move) => track.push((time, entry.at)),
                    (Some(time), _) => events.extend(self.event(entry).map(|own| (time, own))),
                    (None, _) => {}
                }
            }
            let mind = &self.minds[who];
            let memories = mind.memories.iter().zip(&mind.origins);
            let memories = memories
                .filter(|(_, (time, source))| *time < start + DAY && *source != Source::Plan);
            let memories = memories.map(|(own, (time, _))| {
                (time.saturating_sub(start), own.text.clone(), own.importance)
            });
            Life { name: self.name(who).into(), track, events, memories: memories.collect() }
        };
        TownDay {
            id: self.id().into(),
            level: self.setting.level.0.clone(),
            tile_size: self.setting.level.1,
            day,
            days,
            minutes: (self.state.now - start).min(DAY),
            residents: (0..self.minds.len()).map(life).collect(),
        }
    }
}
