//! Asks the model for the decisions that are due, and acts on its replies.

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::clock;
use super::people::Slot;
use super::prompting::{MAX_LINES, Prompt, index_of};
use super::simulation::Town;
use super::state::{Decision, Happening, Step};
use super::world::key;
use crate::agent::requests::Requests;
use crate::model::prompts::Prompts;
use crate::project::{Insights, Project, Questions};
use crate::util::error::Result;
use crate::util::text::one_line;

/// Whoever hears or says something of this importance thinks the day over.
const NEWS_IMPORTANCE: u8 = 4;
/// How many minutes pass before the same two talk again.
const TALK_PAUSE: u32 = 180;

#[derive(Deserialize)]
struct Day {
    plan: Vec<String>,
}

#[derive(Deserialize)]
struct Hours {
    hours: Vec<Hour>,
}

#[derive(Deserialize)]
struct Hour {
    start: String,
    activity: String,
    place: String,
    is_asleep: bool,
}

/// The reply to a request for steps, or for a reaction.
#[derive(Deserialize)]
struct Steps {
    #[serde(default)]
    talk_to: String,
    steps: Vec<PlannedStep>,
}

#[derive(Deserialize)]
struct PlannedStep {
    activity: String,
    place: String,
    minutes: i64,
    state: String,
    state_after: String,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    importance: u8,
    is_over: bool,
}

impl Town {
    /// Makes the first decision that is due for each resident, all side by side. One that no longer
    /// fits the bound stays due.
    pub(super) fn decide(
        &mut self,
        project: &Project,
        prompts: &Prompts,
        requests: &mut Requests,
    ) -> Result<()> {
        let residents = self.state.residents.iter().enumerate();
        let due =
            residents.filter_map(|(who, own)| Some((who, own.due.front()?.clone()))).collect_vec();
        let asked: Vec<Prompt> = due
            .iter()
            .map(|(who, decision)| self.prompt(project, prompts, *who, decision))
            .try_collect()?;
        let replies =
            requests.ask_all::<Json>(&asked.iter().map(|own| own.chat.clone()).collect_vec());
        for (((who, decision), prompt), reply) in due.into_iter().zip(asked).zip(replies?) {
            if reply.is_none() && requests.stopped.is_some() {
                continue;
            }
            self.state.residents[who].due.pop_front();
            self.state.residents[prompt.speaker].requests += 1;
            self.record(
                prompt.speaker,
                Happening::Recalled { memories: prompt.recalled.iter().map(index_of).collect() },
            );
            let is_used =
                self.take_reply(who, decision, &prompt, reply.unwrap_or_default()).is_some();
            self.state.lost += u64::from(!is_used);
        }
        Ok(())
    }

    /// Gives `None` if any of the reply cannot be used. The resident then goes on as it would have.
    fn take_reply(
        &mut self,
        who: usize,
        decision: Decision,
        prompt: &Prompt,
        reply: Json,
    ) -> Option<()> {
        fn read<T: DeserializeOwned>(reply: Json) -> Option<T> {
            serde_json::from_value(reply).ok()
        }
        match decision {
            Decision::Day => {
                let resident = &mut self.state.residents[who];
                resident.due.push_front(Decision::Hours { news: None });
                resident.strokes = read(reply).map(|Day { plan }| plan).unwrap_or_default();
                let text =
                    Some(plain(&resident.strokes.join("; "))).filter(|text| !text.is_empty())?;
                self.record(who, Happening::Plan { text });
            }
            Decision::Hours { .. } => self.take_hours(who, read(reply)?)?,
            Decision::Steps => {
                let Steps { steps, .. } = read(reply)?;
                let focus = self.state.residents[who].slot.as_ref()?.spot;
                let usable =
                    steps.iter().filter_map(|own| self.step(who, own, focus)).collect_vec();
                let is_whole = usable.len() == steps.len();
                self.state.residents[who].steps =
                    Some(usable).filter(|own| !own.is_empty())?.into();
                is_whole.then_some(())?;
            }
            Decision::React { people, .. } => self.react(who, &people, read(reply)?)?,
            Decision::Talk { with, lines } => self.talk([who, with], lines, read(reply))?,
            Decision::Questions => {
                self.record(who, Happening::Reflected);
                let Questions { questions } = read(reply)?;
                self.state.residents[who].due.push_front(Decision::Insights { questions });
            }
            Decision::Insights { .. } => {
                for own in read::<Insights>(reply)?.into_memories(&prompt.recalled, "") {
                    self.record(
                        who,
                        Happening::Insight {
                            text: plain(&own.text),
                            importance: own.importance,
                            evidence: own.evidence,
                        },
                    );
                }
                self.record(who, Happening::Reflected);
            }
        }
        Some(())
    }

    /// Finds a spot in the tree that a resident knows. Of namesakes, the nearest to `focus` counts.
    fn known_spot(&self, who: usize, path: &str, focus: usize) -> Option<usize> {
        let known = self
            .world
            .find(path)
            .into_iter()
            .filter(|spot| self.minds[who].known.contains_key(spot));
        let remoteness = |spot: &usize| {
            self.world.layout.lineage(focus).position(|place| self.world.is_within(*spot, place))
        };
        known
            .min_by_key(remoteness)
            .or((key(path) == "home").then_some(self.setting.people[who].home))
    }

    fn step(&self, who: usize, planned: &PlannedStep, focus: usize) -> Option<Step> {
        Some(Step {
            activity: plain(&planned.activity),
            spot: self.known_spot(who, &planned.place, focus)?,
            minutes: planned.minutes.clamp(5, 15) as u32,
            state: plain(&planned.state),
            state_after: plain(&planned.state_after),
            is_reaction: false,
        })
    }

    /// Replaces the plan from the first hour that is given.
    fn take_hours(&mut self, who: usize, Hours { hours }: Hours) -> Option<()> {
        let slot = |Hour { start, activity, place, is_asleep }: &Hour| {
            let spot = self.known_spot(who, place, self.setting.people[who].home)?;
            Some(Slot {
                start: clock::parse(start)?,
                activity: plain(activity),
                spot,
                is_rest: *is_asleep,
            })
        };
        let new = hours.iter().filter_map(slot).sorted_by_key(|slot| slot.start).collect_vec();
        if let Some(first) = new.first() {
            let text = self.describe_slots(&new).join("; ");
            let slots = &mut self.state.residents[who].slots;
            slots.retain(|slot| slot.start < first.start);
            slots.extend(new.iter().cloned());
            self.record(who, Happening::Plan { text });
        }
        (new.len() == hours.len()).then_some(())
    }

    fn react(
        &mut self,
        who: usize,
        people: &[usize],
        Steps { talk_to, steps }: Steps,
    ) -> Option<()> {
        let now = self.state.now;
        if let Some(planned) = steps.first() {
            let step =
                self.step(who, planned, self.world.place_at(self.state.residents[who].at))?;
            self.begin(who, Step { is_reaction: true, ..step });
            let resident = &mut self.state.residents[who];
            resident.steps.clear();
            resident.planned_until = now;
        } else if !talk_to.trim().is_empty() {
            let with = self.resident(&talk_to).ok().filter(|other| people.contains(other))?;
            let residents = &mut self.state.residents;
            // Either may have begun to talk with a third one in this same minute.
            if [who, with].iter().all(|own| now >= residents[*own].held_until) {
                for (own, other) in [(who, with), (with, who)] {
                    residents[own].held_until = now + 1;
                    residents[own].greeted.push((other, now + TALK_PAUSE));
                }
                residents[who].due.push_front(Decision::Talk { with, lines: Vec::new() });
            } else {
                // It may try again, unless the two are the ones who talk.
                residents[who]
                    .greeted
                    .retain(|(other, until)| *other != with || *until >= now + TALK_PAUSE);
            }
        }
        Some(())
    }

    /// Adds a line to a conversation, and goes on with it or ends it.
    fn talk(
        &mut self,
        pair: [usize; 2],
        mut lines: Vec<(String, u8)>,
        line: Option<Line>,
    ) -> Option<()> {
        let (speaker, to) = (pair[lines.len() % 2], pair[(lines.len() + 1) % 2]);
        let mut is_over = true;
        if let Some(Line { text, importance, is_over: ends }) =
            line.as_ref().filter(|own| !own.text.trim().is_empty())
        {
            self.record(
                speaker,
                Happening::Say {
                    to,
                    text: plain(text),
                    importance: *importance,
                    opens: lines.is_empty(),
                },
            );
            lines.push((plain(text), *importance));
            // Whoever is spoken to gets to answer.
            is_over = *ends && lines.len() > 1 || lines.len() == MAX_LINES;
        }
        if is_over {
            let news = lines
                .iter()
                .filter(|(_, importance)| *importance >= NEWS_IMPORTANCE)
                .map(|(text, _)| text)
                .join(" ");
            for own in pair {
                let resident = &mut self.state.residents[own];
                resident.held_until = self.state.now + lines.len() as u32;
                if !news.is_empty() {
                    resident.due.push_back(Decision::Hours { news: Some(news.clone()) });
                    // The steps that were planned may have been settled by the talk.
                    resident.steps.clear();
                    resident.planned_until = self.state.now;
                }
            }
        } else {
            self.state.residents[pair[0]].due.push_front(Decision::Talk { with: pair[1], lines });
        }
        line.map(drop)
    }
}

fn plain(text: &str) -> String {
    one_line(text, 2000)
}
