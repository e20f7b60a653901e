//! Tells the log of a run as events, and what each resident perceives and does now.

use itertools::Itertools;
use serde::Serialize;

use super::acting::people_near;
use super::clock;
use super::simulation::Town;
use super::state::{Entry, Happening};
use crate::project::town::Tile;
use crate::util::error::Result;
use crate::util::text::printable;

/// Something that a resident did, noticed or thought.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TownEvent {
    /// The town's day, from 1. A day begins at 06:00.
    pub day: u32,
    /// The time, as `07:30`.
    pub time: String,
    /// Whose event it is.
    pub resident: String,
    /// One of `move`, `see`, `act`, `say`, `plan` and `reflect`.
    pub kind: &'static str,
    /// The innermost place that the resident is in.
    pub place: String,
    /// The column of the resident's tile.
    pub x: i32,
    /// The row of the resident's tile.
    pub y: i32,
    /// What happened. It is empty for a move.
    pub text: String,
    /// Who is spoken to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

/// A town at its present minute, for an engine to show.
#[derive(Clone, Debug, Serialize)]
pub struct TownMoment {
    id: String,
    day: u32,
    time: String,
    residents: Vec<Presence>,
    /// The things whose state has changed.
    things: Vec<ThingState>,
}

#[derive(Clone, Debug, Serialize)]
struct Presence {
    name: String,
    place: String,
    x: i32,
    y: i32,
    /// What is in its sight, as sentences.
    perception: Vec<String>,
    /// What it does, or is on its way to do.
    action: Option<Action>,
    /// The tiles that it will enter.
    route: Vec<Tile>,
    next_action: Option<Action>,
}

#[derive(Clone, Debug, Serialize)]
struct Action {
    activity: String,
    place: String,
}

#[derive(Clone, Debug, Serialize)]
struct ThingState {
    name: String,
    state: String,
}

impl TownEvent {
    /// Returns the event as a line.
    pub fn describe(&self) -> String {
        let TownEvent { time, resident, place, text, .. } = self;
        let verb = match (self.kind, &self.to) {
            (_, Some(to)) => format!(" to {to}"),
            ("see" | "plan" | "reflect", _) => format!(" {}s", self.kind),
            _ => String::new(),
        };
        printable(&format!("{time} {resident}{verb} ({place}): {text}\n"))
    }
}

impl Town {
    /// A mark for [`Town::events_since`]. That of the start is 0.
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// The events after a mark.
    pub fn events_since(&self, mark: usize) -> Vec<TownEvent> {
        self.log[mark.min(self.log.len())..].iter().filter_map(|entry| self.event(entry)).collect()
    }

    /// The events of one resident, with what was said to it.
    pub fn events_of(&self, resident: &str) -> Result<Vec<TownEvent>> {
        let who = self.resident(resident)?;
        let concerns = |entry: &&Entry| {
            entry.who == who || matches!(entry.what, Happening::Say { to, .. } if to == who)
        };
        Ok(self.log.iter().filter(concerns).filter_map(|entry| self.event(entry)).collect())
    }

    pub(super) fn event(&self, Entry { time, who, at, what }: &Entry) -> Option<TownEvent> {
        let (kind, text) = match what {
            Happening::Move => ("move", String::new()),
            Happening::SeeThing { thing, state } => ("see", self.sentence(*thing, state)),
            Happening::SeePerson { text, .. } => ("see", text.clone()),
            Happening::Act { text, .. } => ("act", text.clone()),
            Happening::Change { thing, state, by_user: false } => {
                ("act", format!("{} is now {state}.", self.world.spot(*thing).name))
            }
            Happening::Say { text, .. } => ("say", text.clone()),
            Happening::Plan { text } => ("plan", text.clone()),
            Happening::Told { text } | Happening::Insight { text, .. } => ("reflect", text.clone()),
            Happening::Change { .. } | Happening::Reflected | Happening::Recalled { .. } => {
                return None;
            }
        };
        Some(TownEvent {
            day: clock::day_of(*time),
            time: clock::text(*time),
            resident: self.name(*who).into(),
            kind,
            place: self.world.labels[self.world.place_at(*at)].clone(),
            x: at.0,
            y: at.1,
            text,
            to: if let Happening::Say { to, .. } = what {
                Some(self.name(*to).into())
            } else {
                None
            },
        })
    }

    /// Returns what each resident perceives and does now.
    pub fn moment(&mut self) -> TownMoment {
        let views = self
            .state
            .residents
            .iter()
            .map(|own| self.sight.from(own.at, &self.world))
            .collect_vec();
        let (crowd, labels, now) = (self.crowd(), &self.world.labels, self.state.now);
        let action = |activity: &str, spot: usize| Action {
            activity: activity.into(),
            place: labels[spot].clone(),
        };
        let presences =
            self.state.residents.iter().zip(views).enumerate().map(|(who, (own, view))| {
                let things =
                    view.things.iter().map(|thing| self.sentence(*thing, self.state_of(*thing)));
                let people = people_near(who, &view.tiles, &crowd)
                    .into_iter()
                    .map(|other| self.appearance(other));
                let next_slot =
                    own.slots.iter().find(|slot| slot.start >= clock::after_morning(now));
                let next_step = own.steps.front().map(|step| action(&step.activity, step.spot));
                Presence {
                    name: self.name(who).into(),
                    place: labels[self.world.place_at(own.at)].clone(),
                    x: own.at.0,
                    y: own.at.1,
                    perception: things.chain(people).collect(),
                    action: own.doing.as_ref().map(|step| action(&step.activity, step.spot)),
                    route: own.route.iter().rev().copied().collect(),
                    next_action: next_step
                        .or(next_slot.map(|slot| action(&slot.activity, slot.spot))),
                }
            });
        let things = self.changed.keys().sorted().map(|thing| ThingState {
            name: labels[*thing].clone(),
            state: self.state_of(*thing).into(),
        });
        TownMoment {
            id: self.id().into(),
            day: clock::day_of(now),
            time: clock::text(now),
            residents: presences.collect(),
            things: things.collect(),
        }
    }
}
