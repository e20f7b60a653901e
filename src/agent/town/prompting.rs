//! Writes the request for each decision, from what the resident knows and recalls alone.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::clock;
use super::mind::{Source, moment};
use super::simulation::Town;
use super::state::Decision;
use super::world::OUTSIDE;
use crate::agent::commands::{list, text};
use crate::memory::{self, Memory, Weights};
use crate::model::llm::Chat;
use crate::model::prompts::{Prompts, integer, object};
use crate::project::{Project, Sensitivity, insights_chat, questions_chat};
use crate::util::error::Result;

/// How many memories a prompt has.
const RECALLED: usize = 8;
/// For a decision, only this many of the memories below this importance are ranked, the latest.
const TRIVIAL: (usize, u8) = (60, 3);
/// How many phrases of the persona and how many insights sum a resident up.
const SUMMARY: usize = 3;
/// The most lines of a conversation.
pub const MAX_LINES: usize = 6;

/// A request, with the resident who answers it and the memories that it holds.
pub struct Prompt {
    pub speaker: usize,
    pub chat: Chat,
    pub recalled: Vec<Memory>,
}

impl Town {
    /// A resident's best memories for a query. Unless it `digs`, old trivial ones are passed over.
    pub(super) fn recall(
        &self,
        project: &Project,
        who: usize,
        query: &str,
        digs: bool,
    ) -> Vec<Memory> {
        // The summary and the present plan are in every prompt anyway.
        let (mind, summed_up) =
            (&self.minds[who], self.setting.people[who].persona.len().min(SUMMARY));
        let all = if self.state.recalls { &mind.memories[..] } else { &[] };
        let counts = |(at, own): &(usize, &Memory)| {
            let is_trivial = all.len() - at > TRIVIAL.0 && own.importance < TRIVIAL.1;
            mind.origins[*at].1 != Source::Plan && (digs || *at >= summed_up && !is_trivial)
        };
        let pool = all.iter().enumerate().rev().filter(counts).map(|(_, own)| own);
        let mut pool = pool.unique_by(|own| &own.text).cloned().collect_vec();
        let sensitivity =
            if self.setting.is_private { Sensitivity::Private } else { Sensitivity::Public };
        let likeness = project.vectors.likeness(
            sensitivity,
            &[query],
            &pool.iter().map(|own| &own.text).collect_vec(),
        );
        memory::rank(&mut pool, &likeness.scores[0], Weights::default(), moment(self.state.now));
        pool.truncate(RECALLED);
        pool
    }

    /// What every prompt tells of a resident.
    pub(super) fn context(&self, who: usize, recalled: &[Memory]) -> Json {
        let (person, resident, mind) =
            (&self.setting.people[who], &self.state.residents[who], &self.minds[who]);
        let insights = mind
            .memories
            .iter()
            .filter(|own| !own.evidence.is_empty())
            .sorted_by_key(|own| own.importance)
            .rev();
        let begun = resident
            .slots
            .partition_point(|slot| slot.start <= clock::after_morning(self.state.now));
        let summary = person
            .persona
            .iter()
            .take(SUMMARY)
            .chain(insights.take(SUMMARY).map(|own| &own.text))
            .collect_vec();
        let recalled = recalled.iter().filter(|own| !summary.contains(&&own.text));
        let dated = |own: &Memory| {
            let (time, _) = mind.origins[index_of(own)];
            json!({ "day": clock::day_of(time), "time": clock::text(time), "text": own.text })
        };
        json!({
            "name": person.name, "summary": summary, "home": self.world.labels[person.home],
            "day": clock::day_of(self.state.now), "time": clock::text(self.state.now),
            "place": self.world.labels[self.world.place_at(resident.at)],
            "plan": self.describe_slots(&resident.slots[begun.saturating_sub(1)..]),
            "doing": resident.doing.as_ref().map(|step| &step.activity), "is_walking": !resident.route.is_empty(),
            "memories": recalled.sorted_by_key(|own| index_of(own)).map(dated).collect_vec(),
        })
    }

    /// The tree that a resident knows. Rooms and things are listed only in the `buildings`, and
    /// with none given, all rooms. What its plan names is always listed.
    fn known_tree(&self, who: usize, buildings: &[usize]) -> Vec<Json> {
        let line = |(spot, depth): (usize, usize)| {
            let (state, is_thing) =
                (self.minds[who].known.get(&spot)?, self.world.spot(spot).thing.is_some());
            let is_open = buildings.contains(&self.world.building_of(spot));
            let is_planned = self.state.residents[who]
                .slots
                .iter()
                .any(|slot| self.world.is_within(slot.spot, spot));
            (is_open || is_planned || !is_thing && (depth <= 1 || buildings.is_empty()))
                .then(|| json!({ "depth": depth, "name": self.world.spot(spot).name, "is_thing": is_thing, "state": state }))
        };
        self.world.tree(OUTSIDE).filter_map(line).collect()
    }

    pub(super) fn prompt(
        &self,
        project: &Project,
        prompts: &Prompts,
        who: usize,
        decision: &Decision,
    ) -> Result<Prompt> {
        let (resident, now) = (&self.state.residents[who], self.state.now);
        let here = self.world.building_of(self.world.place_at(resident.at));
        let step = json!({ "activity": text(160), "place": text(200), "minutes": { "type": "integer" }, "state": text(80), "state_after": text(80) });

        let mut speaker = who;
        let (template, query, more, reply, reply_tokens) = match decision {
            Decision::Day => {
                let more = json!({ "yesterday": resident.strokes, "is_morning": true });
                (
                    "town-day",
                    "plans, promises and invitations for today".to_owned(),
                    more,
                    json!({ "plan": list(text(160), 10) }),
                    500,
                )
            }
            Decision::Hours { news } => {
                let slot = object(
                    json!({ "start": text(10), "activity": text(160), "place": text(200), "is_asleep": { "type": "boolean" } }),
                );
                let more = json!({ "strokes": resident.strokes, "is_morning": news.is_none(), "tree": self.known_tree(who, &[]) });
                (
                    "town-hours",
                    news.clone().unwrap_or_else(|| resident.strokes.join(" ")),
                    more,
                    json!({ "hours": list(slot, 24) }),
                    1200,
                )
            }
            Decision::Steps => {
                let (activity, spot) = resident
                    .slot
                    .as_ref()
                    .map_or(("", OUTSIDE), |slot| (&slot.activity, slot.spot));
                let (goal, tree) = (
                    &self.world.labels[spot],
                    self.known_tree(who, &[self.world.building_of(spot), here]),
                );
                let more = json!({ "activity": activity, "goal": goal, "minutes": resident.planned_until.saturating_sub(now), "tree": tree });
                (
                    "town-steps",
                    format!("{activity} {goal}"),
                    more,
                    json!({ "steps": list(object(step), 12) }),
                    900,
                )
            }
            Decision::React { noticed, people } => {
                let people = people.iter().map(|other| self.name(*other)).collect_vec();
                let reply = json!({ "talk_to": text(100), "steps": list(object(step), 1) });
                (
                    "town-react",
                    noticed.join(" "),
                    json!({ "noticed": noticed, "people": people, "tree": self.known_tree(who, &[here]) }),
                    reply,
                    300,
                )
            }
            Decision::Talk { with, lines } => {
                let by_turn = |line: usize| [who, *with][line % 2];
                speaker = by_turn(lines.len());
                let other = by_turn(lines.len() + 1);
                let said = lines.iter().enumerate().map(
                    |(at, (text, _))| json!({ "speaker": self.name(by_turn(at)), "text": text }),
                );
                let more = json!({ "other": self.name(other), "sight": self.appearance(other), "lines": said.collect_vec(), "is_last": lines.len() + 1 == MAX_LINES });
                let query = format!(
                    "{} {}",
                    self.name(other),
                    lines.last().map_or("news", |(text, _)| text)
                );
                (
                    "town-talk",
                    query,
                    more,
                    json!({ "text": text(400), "importance": integer(1, 10), "is_over": { "type": "boolean" } }),
                    250,
                )
            }
            Decision::Questions => {
                return Ok(Prompt {
                    speaker,
                    chat: questions_chat(prompts, Some(self.name(who)), &self.minds[who].memories)?,
                    recalled: Vec::new(),
                });
            }
            Decision::Insights { questions } => {
                let recalled = questions
                    .iter()
                    .flat_map(|question| self.recall(project, who, question, false));
                let recalled = recalled.unique_by(index_of).collect_vec();
                return Ok(Prompt {
                    speaker,
                    chat: insights_chat(prompts, Some(self.name(who)), questions, &recalled)?,
                    recalled,
                });
            }
        };
        let recalled = self.recall(project, speaker, &query, false);
        let mut context = self.context(speaker, &recalled);
        more.as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| context[name] = value.clone());
        Ok(Prompt {
            speaker,
            chat: prompts.chat(template, &context, reply, reply_tokens)?,
            recalled,
        })
    }
}

/// A memory's place in its stream.
pub fn index_of(memory: &Memory) -> usize {
    memory.id.parse().unwrap_or_default()
}
