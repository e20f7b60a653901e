//! Answers questions about a run without changing it: an interview, and a report.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::clock;
use super::mind::{Source, has_word};
use super::running::TownRun;
use super::saving::checked;
use super::simulation::Town;
use super::state::Happening;
use crate::agent::commands::text;
use crate::project::Project;
use crate::util::error::Result;
use crate::util::text::{counted, printable};

/// A resident's answer to a question.
#[derive(Clone, Debug, Serialize)]
pub struct Interview {
    resident: String,
    /// There is none with no model.
    answer: Option<String>,
    /// What the resident recalled for the question.
    memories: Vec<String>,
    tokens: u64,
}

/// Who knows what, who met whom, and the cost. It serializes to what `town report --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct TownReport {
    #[serde(flatten)]
    run: TownRun,
    /// How many of the model's replies could not be used, in whole or in part.
    lost_decisions: u64,
    news: Option<String>,
    /// Who knows the news, in the order in which they came to.
    knowers: Vec<Knower>,
    meetings: Vec<Meeting>,
}

#[derive(Clone, Debug, Serialize)]
struct Knower {
    resident: String,
    day: u32,
    time: String,
    /// One of `persona`, `user`, `sight`, `conversation` and `own`.
    source: &'static str,
    /// Who told it, in a conversation.
    from: Option<String>,
    text: String,
}

#[derive(Clone, Debug, Serialize)]
struct Meeting {
    residents: [String; 2],
    /// When one first saw the other, and where.
    day: u32,
    time: String,
    place: String,
    conversations: usize,
}

impl Town {
    /// Asks a resident a question, which it does not remember afterwards.
    pub fn ask(&self, project: &Project, resident: &str, question: &str) -> Result<Interview> {
        #[derive(Deserialize)]
        struct Reply {
            answer: String,
        }
        let (who, question) = (self.resident(resident)?, checked(question)?);
        let recalled = self.recall(project, who, &question, true);
        let mut context = self.context(who, &recalled);
        context["question"] = question.into();
        let memories = recalled.into_iter().map(|own| own.text).collect();
        let mut interview =
            Interview { resident: self.name(who).into(), answer: None, memories, tokens: 0 };
        if let Some(client) = project.llm.client()?.filter(|_| !self.setting.is_private) {
            let chat = project.llm.prompts()?.chat(
                "town-interview",
                &context,
                json!({ "answer": text(1200) }),
                500,
            )?;
            interview.answer = Some(client.ask_for::<Reply>(chat)?.answer);
            interview.tokens = client.take_usage().tokens();
        }
        Ok(interview)
    }

    /// Reports on the run. A resident knows the `news` if one of its memories has all its words.
    pub fn report(&self, news: Option<&str>) -> TownReport {
        let words =
            news.unwrap_or_default().split_whitespace().map(str::to_lowercase).collect_vec();
        let knower = |who: usize| {
            let mind = &self.minds[who];
            let tells =
                |text: &str| !words.is_empty() && words.iter().all(|word| has_word(text, word));
            let at = mind.memories.iter().position(|own| tells(&own.text.to_lowercase()))?;
            let (time, origin) = mind.origins[at];
            let (source, from) = match origin {
                Source::Persona => ("persona", None),
                Source::User => ("user", None),
                Source::Sight => ("sight", None),
                Source::Plan | Source::Own => ("own", None),
                Source::Heard(other) => ("conversation", Some(self.name(other).into())),
            };
            let text = mind.memories[at].text.clone();
            Some(Knower {
                resident: self.name(who).into(),
                day: clock::day_of(time),
                time: clock::text(time),
                source,
                from,
                text,
            })
        };
        let order = |own: &Knower| (own.day, clock::parse(&own.time), own.from.is_some());
        let mut meetings = BTreeMap::new();
        for entry in &self.log {
            let (other, opens) = match entry.what {
                Happening::SeePerson { other, .. } => (other, false),
                Happening::Say { to, opens, .. } => (to, opens),
                _ => continue,
            };
            let pair = [entry.who.min(other), entry.who.max(other)];
            let first = || Meeting {
                residents: pair.map(|own| self.name(own).into()),
                day: clock::day_of(entry.time),
                time: clock::text(entry.time),
                place: self.world.labels[self.world.place_at(entry.at)].clone(),
                conversations: 0,
            };
            meetings.entry(pair).or_insert_with(first).conversations += usize::from(opens);
        }
        TownReport {
            run: self.summary(None, Vec::new()),
            lost_decisions: self.state.lost,
            news: news.map(String::from),
            knowers: (0..self.minds.len()).filter_map(knower).sorted_by_key(order).collect(),
            meetings: meetings.into_values().collect(),
        }
    }
}

impl Interview {
    /// Returns the answer, or with no model what the resident recalls.
    pub fn describe(&self) -> String {
        let memories = || self.memories.iter().map(|own| format!("\n  {own}")).join("");
        let answer = self.answer.as_ref().map(|answer| format!("{}: {answer}\n", self.resident));
        printable(&answer.unwrap_or_else(|| {
            format!("With no model, {} only recalls:{}\n", self.resident, memories())
        }))
    }
}

impl TownReport {
    /// Returns who knows the news, or with none given who met whom, and then the cost.
    pub fn describe(&self) -> String {
        let when = |day: &u32, time: &str| {
            if self.run.day > 1 { format!("day {day}, {time}") } else { time.into() }
        };
        let mut text = String::new();
        if let Some(news) = &self.news {
            text +=
                &format!("\"{news}\" is known to {}.\n", counted(self.knowers.len(), "resident"));
        }
        for Knower { resident, day, time, source, from, text: memory } in &self.knowers {
            let how = match (*source, from) {
                (_, Some(other)) => format!("from {other}"),
                ("user", _) => "from you".into(),
                ("persona", _) => "from the persona".into(),
                ("sight", _) => "by sight".into(),
                _ => "unprompted".into(),
            };
            text += &format!("  {} {resident}, {how}. {memory}\n", when(day, time));
        }
        for Meeting { residents: [one, other], day, time, place, conversations } in
            self.meetings.iter().filter(|_| self.news.is_none())
        {
            let talk = if *conversations > 0 {
                format!(", and had {}", counted(*conversations, "conversation"))
            } else {
                String::new()
            };
            text +=
                &format!("{one} and {other} first met at {} ({place}){talk}.\n", when(day, time));
        }
        if self.lost_decisions > 0 {
            text += &format!(
                "The model's reply was not usable for {}.\n",
                counted(self.lost_decisions as usize, "decision")
            );
        }
        printable(&(text + &self.run.describe()))
    }
}
