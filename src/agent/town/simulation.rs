//! A town in a run, and how each entry of its log changes what is known in it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::clock::{self, MORNING};
use super::mind::{Mind, Source, moment};
use super::people::{self, Faults, Person};
use super::sight::Sight;
use super::state::{Entry, Happening, Resident, Setting, State};
use super::world::{Layout, OUTSIDE, World, key};
use crate::project::Project;
use crate::project::town::{TownSource, TownStore};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

const SIGHT: u8 = 8;
const MAX_SIGHT: u8 = 32;
const SPEED: u8 = 6;
// The importance of the memories that no model rates.
const USUAL_SIGHT: u8 = 1;
const DEED: u8 = 2;
const PLAN: u8 = 4;
const CHANGED_THING: u8 = 5;
const INNER_VOICE: u8 = 9;

/// A thing that is no longer as the level has it.
pub(super) struct Changed {
    state: String,
    /// How often residents have changed it since the user did, if the user ever did.
    pub since_user: Option<u32>,
}

/// A town of generative agents, and one run of it.
pub struct Town {
    pub(super) setting: Setting,
    pub(super) state: State,
    pub(super) log: Vec<Entry>,
    /// How many entries of the log are stored.
    pub(super) saved: usize,
    pub(super) faults: Faults,
    pub(super) world: World,
    pub(super) sight: Sight,
    pub(super) minds: Vec<Mind>,
    pub(super) changed: FxHashMap<usize, Changed>,
    /// For each place, whether it may hold something that a resident in it has not noticed.
    pub(super) is_stirred: Vec<bool>,
}

impl Town {
    /// Understands a level and a table of residents as a town. Nothing is stored until it runs.
    pub fn new(project: &Project, level: &str, residents: &str, seed: u64) -> Result<Town> {
        let TownSource { map, residents, is_private, sight, speed } =
            TownSource::read(project, level, residents)?;
        let (sight, speed) = (sight.unwrap_or(SIGHT), speed.unwrap_or(SPEED));
        if sight > MAX_SIGHT || speed == 0 {
            let message =
                format!("under [town], `sight` is at most {MAX_SIGHT} and `speed` at least 1");
            return Err(Error::new("bad-config", message));
        }
        let world = World::of(Layout::of(&map));
        let mut faults = Faults { errors: Vec::new(), warnings: map.warnings };
        if map.walls.is_empty() {
            faults.warnings.push(
                "no walls were found; name their layer with `walls` under [town] in percept.toml"
                    .into(),
            );
        }
        let (id, people) =
            (TownStore::new_id(), people::read(&residents, &world, seed, &mut faults));
        let state = State {
            id: id.clone(),
            started: bson::DateTime::now(),
            now: MORNING,
            until: MORNING,
            uses_model: false,
            recalls: true,
            residents: people
                .iter()
                .map(|own| Resident { at: own.start, ..Resident::default() })
                .collect(),
            usage: Default::default(),
            lost: 0,
            saves: 0,
            chapters: 0,
            inputs: Vec::new(),
        };
        let (layout, seed) = (world.layout.clone(), seed.cast_signed());
        let setting = Setting {
            id: format!("{id}/setting"),
            layout,
            level: map.level,
            people,
            seed,
            sight: sight.into(),
            speed: speed.into(),
            is_private,
        };
        Ok(Town { faults, ..Town::of(setting, state, world) })
    }

    /// A town whose log is yet to be added.
    pub(super) fn of(setting: Setting, state: State, world: World) -> Town {
        let mind = |person| Mind::of(person, &setting.people, MORNING, &world);
        Town {
            minds: setting.people.iter().map(mind).collect(),
            sight: Sight::new(&world, setting.sight),
            is_stirred: vec![true; world.labels.len()],
            log: Vec::new(),
            saved: 0,
            faults: Faults::default(),
            changed: FxHashMap::default(),
            setting,
            state,
            world,
        }
    }

    /// The id of the run.
    pub fn id(&self) -> &str {
        &self.state.id
    }

    pub(super) fn name(&self, who: usize) -> &str {
        &self.setting.people[who].name
    }

    /// The resident with this name, or the only one whose name has this word.
    pub(super) fn resident(&self, name: &str) -> Result<usize> {
        let (people, wanted) = (&self.setting.people, key(name));
        let has_word = |own: &Person| own.name.split(' ').any(|word| key(word) == wanted);
        let found = people.iter().position(|own| key(&own.name) == wanted);
        found.or(people.iter().positions(has_word).exactly_one().ok()).ok_or_else(|| {
            let names = people.iter().map(|own| &own.name).collect_vec();
            Error::new("no-match", format!("no one resident is called `{name}`"))
                .hint(format!("there are {}", some_of(&names, 25)))
        })
    }

    pub(super) fn state_of(&self, thing: usize) -> &str {
        self.changed.get(&thing).map_or(self.first_state_of(thing), |own| &own.state)
    }

    pub(super) fn first_state_of(&self, thing: usize) -> &str {
        self.world.spot(thing).thing.as_ref().map_or("", |(_, state)| state)
    }

    /// Says where a spot is, as in `in Kitchen` or `at Well`.
    pub(super) fn whereabouts(&self, spot: usize) -> String {
        match &self.world.labels[spot] {
            _ if spot == OUTSIDE => "outside".into(),
            label if self.world.spot(spot).thing.is_some() => format!("at {label}"),
            label => format!("in {label}"),
        }
    }

    /// Says in a sentence what state a thing is in.
    pub(super) fn sentence(&self, thing: usize, state: &str) -> String {
        let spot = self.world.spot(thing);
        format!("{} {} is {state}.", spot.name, self.whereabouts(spot.parent.unwrap_or(OUTSIDE)))
    }

    /// Whether a thing is in another state than a resident has reason to expect.
    pub(super) fn surprises(&self, who: usize, thing: usize, state: &str) -> bool {
        let last_seen = self.minds[who].known.get(&thing).and_then(Option::as_deref);
        last_seen.unwrap_or(self.first_state_of(thing)) != state
    }

    /// Adds to the log what happens to a resident now.
    pub(super) fn record(&mut self, who: usize, what: Happening) {
        self.add(Entry { time: self.state.now, who, at: self.state.residents[who].at, what });
    }

    /// Adds an entry to the log, and draws what follows from it.
    pub(super) fn add(&mut self, entry: Entry) {
        let Entry { time, who, at, ref what } = entry;
        let place = self.world.place_at(at);
        match what {
            Happening::Move | Happening::Act { .. } => {
                self.is_stirred[place] = true;
                let view = self.sight.from(at, &self.world);
                view.places
                    .iter()
                    .chain([&place])
                    .for_each(|own| self.minds[who].learn(*own, &self.world));
                if let Happening::Act { text, spot } = what {
                    let text = format!("I was {}: {text}", self.whereabouts(*spot));
                    self.minds[who].remember(&text, DEED, time, Source::Own);
                }
            }
            Happening::SeeThing { thing, state } => {
                let importance =
                    if self.surprises(who, *thing, state) { CHANGED_THING } else { USUAL_SIGHT };
                let text = self.sentence(*thing, state);
                self.minds[who].remember(&text, importance, time, Source::Sight);
                self.minds[who].known.insert(*thing, Some(state.clone()));
            }
            Happening::SeePerson { text, .. } => {
                let (mind, day) = (&mut self.minds[who], clock::day_of(time));
                if mind.sightings.0 != day {
                    mind.sightings = (day, Default::default());
                }
                mind.sightings.1.insert(text.clone());
                mind.remember(text, DEED, time, Source::Sight);
            }
            Happening::Change { thing, state, by_user } => {
                self.is_stirred[self.world.spot(*thing).parent.unwrap_or(OUTSIDE)] = true;
                let before = self.changed.get(thing).and_then(|old| old.since_user);
                let since_user = if *by_user { Some(0) } else { before.map(|count| count + 1) };
                self.changed.insert(*thing, Changed { state: state.clone(), since_user });
                if !by_user {
                    let text = format!("I saw to it that {}", self.sentence(*thing, state));
                    // Putting out a fire is worth recalling, and picking up a tool is not.
                    let importance =
                        if matches!(since_user, Some(1 | 2)) { CHANGED_THING } else { USUAL_SIGHT };
                    self.minds[who].remember(&text, importance, time, Source::Own);
                    self.minds[who].known.insert(*thing, Some(state.clone()));
                }
            }
            Happening::Say { to, text, importance, .. } => {
                let said = format!("I said to {}: {text}", self.name(*to));
                let heard = format!("{} said to me: {text}", self.name(who));
                self.minds[who].remember(&said, *importance, time, Source::Own);
                self.minds[*to].remember(&heard, *importance, time, Source::Heard(who));
                self.minds[*to].hear_of_places(text, &self.world);
            }
            Happening::Plan { text } => {
                self.minds[who].remember(&format!("My plan: {text}"), PLAN, time, Source::Plan)
            }
            Happening::Told { text } => {
                self.minds[who].remember(
                    &format!("My inner voice says: {text}"),
                    INNER_VOICE,
                    time,
                    Source::User,
                );
                self.minds[who].hear_of_places(text, &self.world);
            }
            Happening::Insight { text, importance, evidence } => {
                let mind = &mut self.minds[who];
                mind.remember(text, *importance, time, Source::Own);
                mind.memories
                    .last_mut()
                    .into_iter()
                    .for_each(|own| own.evidence.clone_from(evidence));
            }
            Happening::Reflected => self.minds[who].unreflected = 0,
            Happening::Recalled { memories } => {
                memories
                    .iter()
                    .for_each(|own| self.minds[who].memories[*own].accessed = moment(time));
            }
        }
        self.log.push(entry);
    }
}
