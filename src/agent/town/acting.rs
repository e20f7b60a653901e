//! What residents do in a minute without asking a model: they follow their plans, walk and notice.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::clock::{self, DAY};
use super::people::{Person, Slot};
use super::simulation::Town;
use super::state::{Decision, Happening, Resident, Step};
use crate::project::is_reflection_due;
use crate::project::town::Tile;

/// How many things and people a resident notices in a minute, and to how many of the nearest people
/// it pays attention.
const ATTENTION: usize = 3;
const NEAREST_PEOPLE: usize = 4;
/// For how many minutes steps are planned at once.
const STEPS_AHEAD: u32 = 60;
/// How many minutes pass before a resident thinks again of talking to the same one.
const GREETING_PAUSE: u32 = 60;
/// A resident may ask the model this often at once, and this often more from morning to midnight.
const FIRST_REQUESTS: u32 = 25;
const MORE_REQUESTS: u32 = 110;
/// What a conversation may cost. It is kept in hand, so that talk does not crowd out planning.
const TALK_REQUESTS: u32 = 8;

type Crowd = FxHashMap<Tile, Vec<usize>>;

impl Town {
    /// Brings a resident's plans up to the present. Doing so twice changes nothing.
    pub(super) fn follow_plan(&mut self, who: usize) {
        let (now, uses_model) = (self.state.now, self.state.uses_model);
        if self.state.residents[who].day != clock::day_of(now) {
            self.wake(who);
        }
        let Resident { doing, done_at, .. } = &self.state.residents[who];
        let is_done = doing.is_none() || done_at.is_some_and(|end| now >= end);
        if is_done {
            self.finish(who);
        }
        let may_ask = uses_model && self.can_afford(who, 1);
        let resident = &mut self.state.residents[who];
        if !uses_model {
            resident.due.clear();
        }

        let is_reacting = resident.doing.as_ref().is_some_and(|step| step.is_reaction) && !is_done;
        if !resident.due.is_empty() || now < resident.held_until || is_reacting {
            return;
        }
        let passed = clock::after_morning(now);
        let next = resident.slots.partition_point(|slot| slot.start <= passed);
        let Person { home, routine, .. } = &self.setting.people[who];
        let at_home = Slot { start: 0, activity: String::new(), spot: *home, is_rest: false };
        // The first day begins at home, unless the routine has something to do in the small hours.
        let overnight =
            routine.last().filter(|last| resident.day > 1 || last.start >= DAY - clock::MORNING);
        let slot =
            next.checked_sub(1).map_or(overnight.unwrap_or(&at_home), |at| &resident.slots[at]);
        let is_new = resident
            .slot
            .as_ref()
            .is_none_or(|own| (&own.activity, own.spot) != (&slot.activity, slot.spot));
        if is_new {
            (resident.slot, resident.planned_until) = (Some(slot.clone()), now);
            resident.steps.clear();
        } else if !is_done {
            return;
        }
        if resident.steps.is_empty() && now >= resident.planned_until {
            let end = now - passed + resident.slots.get(next).map_or(DAY, |own| own.start);
            resident.planned_until = end.min(now + STEPS_AHEAD);
            resident.steps.push_back(Step {
                activity: slot.activity.clone(),
                spot: slot.spot,
                ..Step::default()
            });
            // The whole slot is the one step, unless the model has better ones.
            if may_ask && !slot.is_rest {
                resident.due.push_back(Decision::Steps);
                self.finish(who);
                // The present step is over, so the first of the new ones begins as soon as it is known.
                self.state.residents[who].done_at = Some(now);
                return;
            }
        }
        if let Some(step) = resident.steps.pop_front() {
            self.begin(who, step);
        }
    }

    fn wake(&mut self, who: usize) {
        let (routine, resident) =
            (&self.setting.people[who].routine, &mut self.state.residents[who]);
        (resident.day, resident.requests) = (clock::day_of(self.state.now), 0);
        (resident.slots, resident.slot) = (routine.clone(), None);
        self.is_stirred[self.world.place_at(resident.at)] = true;
        if self.state.uses_model {
            resident.due.push_back(Decision::Day);
        } else if !routine.is_empty() {
            let text = self.describe_slots(routine).join("; ");
            self.record(who, Happening::Plan { text });
        }
    }

    /// Writes slots as a routine is written.
    pub(super) fn describe_slots(&self, slots: &[Slot]) -> Vec<String> {
        let describe = |Slot { start, activity, spot, .. }: &Slot| {
            let activity =
                if activity.is_empty() { String::new() } else { format!(" ({activity})") };
            format!(
                "{} {}{activity}",
                clock::text(start + clock::MORNING),
                self.world.labels[*spot]
            )
        };
        slots.iter().map(describe).collect()
    }

    /// Whether a resident's share of today's requests has room for so many more.
    pub(super) fn can_afford(&self, who: usize, requests: u32) -> bool {
        let waking = DAY - clock::MORNING;
        let earned = clock::after_morning(self.state.now).min(waking) * MORE_REQUESTS / waking;
        self.state.residents[who].requests + requests <= FIRST_REQUESTS + earned
    }

    /// Leaves the thing that a resident has been using in the state that it meant to.
    fn finish(&mut self, who: usize) {
        let Resident { at, doing, route, .. } = &mut self.state.residents[who];
        if let Some(step) = doing.as_mut().filter(|_| route.is_empty()) {
            let (thing, state) = (step.spot, std::mem::take(&mut step.state_after));
            if self.world.spot(thing).parent == Some(self.world.place_at(*at)) {
                self.change(who, thing, &state);
            }
        }
    }

    /// Leaves what a resident is doing, and sets out for a step.
    pub(super) fn begin(&mut self, who: usize, step: Step) {
        self.finish(who);
        let (now, Resident { at, doing, route, .. }) = (self.state.now, &self.state.residents[who]);
        let (at, has_arrived, is_the_same) = (*at, route.is_empty(), doing.as_ref() == Some(&step));
        let room = self.world.place_at(at);
        let seed = self.setting.seed.cast_unsigned()
            ^ ((who as u64) << 32 | u64::from(now)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (region, mut random) = (self.world.region_at(at), fastrand::Rng::with_seed(seed));
        let route = match step.spot {
            _ if is_the_same => Some(self.state.residents[who].route.clone()),
            spot if spot == room => Some(Vec::new()),
            spot => self
                .world
                .choose_stand(spot, region, &mut random)
                .and_then(|goal| self.world.route(at, goal)),
        };
        let activity = format!("finds no way to {}", self.world.labels[step.spot]);
        let resident = &mut self.state.residents[who];
        resident.done_at = (is_the_same && has_arrived).then_some(now + step.minutes);
        resident.doing = Some(if route.is_some() {
            step
        } else {
            Step { activity, spot: room, minutes: step.minutes, ..Step::default() }
        });
        resident.route = route.unwrap_or_default();
    }

    fn change(&mut self, who: usize, thing: usize, state: &str) {
        let present = self.state_of(thing);
        // A fire that the user lit is to be noticed, and not cooked away.
        let is_unnoticed = self.is_users(thing) && self.surprises(who, thing, present);
        if self.world.spot(thing).thing.is_some()
            && !["", present].contains(&state)
            && !is_unnoticed
        {
            self.record(who, Happening::Change { thing, state: state.into(), by_user: false });
        }
    }

    fn is_users(&self, thing: usize) -> bool {
        self.changed.get(&thing).is_some_and(|own| own.since_user == Some(0))
    }

    /// Lets the minute pass.
    pub(super) fn pass_minute(&mut self) {
        let everyone = 0..self.state.residents.len();
        everyone.clone().for_each(|who| self.walk(who));
        let crowd = self.crowd();
        let was_stirred =
            std::mem::replace(&mut self.is_stirred, vec![false; self.world.labels.len()]);
        for who in everyone {
            // With a model, one may also think again of talking to somebody who has not stirred.
            if self.state.uses_model
                || was_stirred[self.world.place_at(self.state.residents[who].at)]
            {
                self.look(who, &crowd);
            }
        }
        self.state.now += 1;
    }

    fn walk(&mut self, who: usize) {
        let (now, place) = (self.state.now, self.world.place_at(self.state.residents[who].at));
        if now < self.state.residents[who].held_until {
            return;
        }
        for _ in 0..self.setting.speed {
            let resident = &mut self.state.residents[who];
            let Some(next) = resident.route.pop() else { break };
            resident.at = next;
            self.is_stirred[place] = true;
            self.record(who, Happening::Move);
        }
        let resident = &mut self.state.residents[who];
        if let Some(step) = resident
            .doing
            .as_ref()
            .filter(|_| resident.route.is_empty() && resident.done_at.is_none())
            .cloned()
        {
            resident.done_at = Some(now + step.minutes);
            let text = if step.activity.is_empty() {
                format!("stays {}", self.whereabouts(step.spot))
            } else {
                step.activity
            };
            self.record(who, Happening::Act { text, spot: step.spot });
            self.change(who, step.spot, &step.state);
        }
    }

    /// Who stands on each tile.
    pub(super) fn crowd(&self) -> Crowd {
        let mut crowd = Crowd::default();
        self.state
            .residents
            .iter()
            .enumerate()
            .for_each(|(who, own)| crowd.entry(own.at).or_default().push(who));
        crowd
    }

    /// Says in a sentence what others see a resident do.
    pub(super) fn appearance(&self, who: usize) -> String {
        let (name, Resident { at, route, doing, .. }) =
            (self.name(who), &self.state.residents[who]);
        let place = self.whereabouts(self.world.place_at(*at));
        match doing {
            _ if !route.is_empty() => format!("{name} is walking {place}."),
            Some(step) if !step.activity.is_empty() => {
                format!("{name} is {place}: {}", step.activity)
            }
            _ => format!("{name} is {place}."),
        }
    }

    fn look(&mut self, who: usize, crowd: &Crowd) {
        let (now, at) = (self.state.now, self.state.residents[who].at);
        let (view, mind) = (self.sight.from(at, &self.world), &self.minds[who]);
        let people = people_near(who, &view.tiles, crowd);
        let is_new = |thing: &usize| {
            mind.known.get(thing).and_then(Option::as_deref) != Some(self.state_of(*thing))
        };
        let (surprising, usual): (Vec<_>, Vec<_>) = view
            .things
            .iter()
            .copied()
            .filter(is_new)
            .partition(|thing| self.surprises(who, *thing, self.state_of(*thing)));
        let see_thing = |thing: &usize| Happening::SeeThing {
            thing: *thing,
            state: self.state_of(*thing).into(),
        };
        let see_person = |other: &usize| {
            let text = self.appearance(*other);
            let is_seen =
                mind.sightings.0 == clock::day_of(now) && mind.sightings.1.contains(&text);
            (!is_seen).then_some(Happening::SeePerson { other: *other, text })
        };
        let sights = surprising
            .iter()
            .map(see_thing)
            .chain(people.iter().filter_map(see_person))
            .chain(usual.iter().map(see_thing));
        let sights = sights.take(ATTENTION + 1).collect_vec();
        self.is_stirred[self.world.place_at(at)] |= sights.len() > ATTENTION;
        sights.into_iter().take(ATTENTION).for_each(|sight| self.record(who, sight));
        if self.state.uses_model {
            self.take_note(who, &surprising[..surprising.len().min(ATTENTION)], people);
        }
    }

    /// Has a resident decide on what it noticed, and reflect, as far as its share of requests goes.
    fn take_note(&mut self, who: usize, surprising: &[usize], mut people: Vec<usize>) {
        let (now, residents) = (self.state.now, &self.state.residents);
        let is_free = |who: usize| {
            now >= residents[who].held_until
                && !residents[who].slot.as_ref().is_some_and(|slot| slot.is_rest)
                && self.can_afford(who, TALK_REQUESTS)
        };
        let is_greeted = |other: usize| {
            residents[who].greeted.iter().any(|(own, until)| *own == other && now < *until)
        };
        people.retain(|other| is_free(who) && is_free(*other) && !is_greeted(*other));
        // What the user did is always worth a decision.
        let urgent = surprising.iter().filter(|thing| self.is_users(**thing)).collect_vec();
        let reacts =
            !urgent.is_empty() || !people.is_empty() || !surprising.is_empty() && is_free(who);
        let reflects = is_reflection_due(self.minds[who].unreflected)
            && self.state.recalls
            && self.can_afford(who, TALK_REQUESTS / 2);
        let things = surprising.iter().map(|thing| self.sentence(*thing, self.state_of(*thing)));
        let noticed = things.chain(people.iter().map(|other| self.appearance(*other))).collect();
        let resident = &mut self.state.residents[who];
        // What was planned for such a thing was planned for another state.
        for step in resident
            .doing
            .iter_mut()
            .chain(&mut resident.steps)
            .filter(|step| urgent.contains(&&step.spot))
        {
            (step.state, step.state_after) = Default::default();
        }
        resident.greeted.retain(|(_, until)| now < *until);
        resident.greeted.extend(people.iter().map(|other| (*other, now + GREETING_PAUSE)));
        resident.due.extend(reacts.then_some(Decision::React { noticed, people }));
        resident.due.extend(reflects.then_some(Decision::Questions));
    }
}

/// The nearest others on the tiles that a resident sees.
pub fn people_near(who: usize, tiles: &[Tile], crowd: &Crowd) -> Vec<usize> {
    let near = tiles.iter().filter_map(|tile| crowd.get(tile)).flatten();
    near.copied().filter(|other| *other != who).take(NEAREST_PEOPLE).collect()
}
