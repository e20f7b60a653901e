//! Runs a town up to a time or a bound.

use serde::Serialize;

use super::clock::{self, DAY, MORNING};
use super::events::TownEvent;
use super::simulation::Town;
use crate::agent::Ending;
use crate::agent::requests::Requests;
use crate::project::Project;
use crate::util::error::{Error, Result};
use crate::util::text::counted;

const MAX_TOKENS: u64 = 1_000_000;
const MAX_DAYS: u32 = 30;
/// A run that asks no model is saved after this many of its minutes.
const SAVE_MINUTES: u32 = 60;
// What a resident costs, for estimates.
const MORNING_REQUESTS: u64 = 2;
const HOURLY_REQUESTS: u64 = 4;
const REQUEST_TOKENS: u64 = 800;

/// How far a town runs, and on what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TownOptions {
    /// The time to stop at. By default the one of a run that was cut short, or else midnight.
    pub until: Option<String>,
    /// The day to stop on, by default the present one.
    pub day: Option<u32>,
    /// How many minutes to run instead.
    pub minutes: Option<u32>,
    /// Whether the model is asked, if one is set. By default as when the run last went on.
    pub uses_model: Option<bool>,
    /// Keep all memories out of the prompts, from now on.
    pub no_recall: bool,
    /// How often the model may be asked. By default there is no bound but that of the tokens.
    pub max_requests: Option<u64>,
    /// How many tokens it may read and write. By default a million.
    pub max_tokens: Option<u64>,
}

/// Follows a town as it runs. `()` ignores everything.
pub trait TownWatcher {
    /// Called with what the user should know before the run goes on.
    fn on_note(&self, _note: &str) {}

    /// Called when the run was saved, with the mark of its events that are new.
    fn on_saved(&self, _town: &Town, _mark: usize) {}
}

impl TownWatcher for () {}

/// A run so far. It serializes to what `town run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TownRun {
    /// The id of the run.
    pub id: String,
    /// Why it stopped. `None` if it was cut off, or is going on.
    pub ending: Option<Ending>,
    /// The day that it has reached.
    pub day: u32,
    /// The time that it has reached.
    pub time: String,
    /// How often the model was asked, since the run began.
    pub requests: u64,
    /// How many tokens the model read and wrote.
    pub tokens: u64,
    /// What happened.
    pub events: Vec<TownEvent>,
}

impl TownRun {
    /// Says in a line where the run stands.
    pub fn describe(&self) -> String {
        let TownRun { id, day, time, tokens, .. } = self;
        let ending = self.ending.map_or("has not finished", Ending::describe);
        format!(
            "Run {id} {ending}. It is {time} on day {day}, after {} and {tokens} tokens.\n",
            counted(self.requests as usize, "request")
        )
    }
}

impl Town {
    /// Lets the town live on, and saves it as it goes.
    pub fn run(
        &mut self,
        project: &Project,
        options: &TownOptions,
        watcher: &dyn TownWatcher,
    ) -> Result<Ending> {
        if !self.faults.errors.is_empty() {
            return Err(Error::new("bad-argument", self.faults.errors[0].clone())
                .hint("`percept town show` lists all that is wrong"));
        }
        self.state.until = self.end(options)?;
        self.faults.warnings.iter().take(3).for_each(|warning| watcher.on_note(warning));
        let wants_model = options.uses_model.unwrap_or(self.state.uses_model);
        let client = match wants_model && !self.setting.is_private {
            // A run that was paid for so far should not go on by routine through an oversight.
            true if self.state.uses_model && self.state.now < self.state.until => Some(
                project
                    .llm
                    .required_client()
                    .map_err(|error| error.hint("set the model again, or go on with --no-model"))?,
            ),
            true => project.llm.client()?,
            false => None,
        };
        if self.state.now < self.state.until || self.state.saves == 0 {
            self.state.uses_model = client.is_some();
        }
        self.state.recalls &= !options.no_recall;
        let (max_requests, max_tokens) =
            (options.max_requests.unwrap_or(u64::MAX), options.max_tokens.unwrap_or(MAX_TOKENS));
        let mut requests =
            client.map(|client| Requests::new(project, client, max_requests, max_tokens));
        let (count, tokens) = self.estimate(self.state.until);
        watcher.on_note(&match &requests {
            Some(own) => format!("run {} may take about {count} requests and {tokens} tokens, and stops at {} tokens", self.id(), own.max_tokens),
            None if wants_model && self.setting.is_private => "the level or the table is private, so residents follow their routines".into(),
            None => "with no model, residents follow their routines".into(),
        });
        self.save_and_tell(project, watcher)?;
        let (prompts, spent) = (project.llm.prompts()?, self.state.usage);
        while self.state.now < self.state.until {
            (0..self.state.residents.len()).for_each(|who| self.follow_plan(who));
            let is_due = self.state.residents.iter().any(|own| !own.due.is_empty());
            if let Some(requests) = requests.as_mut().filter(|_| is_due) {
                let outcome = self.decide(project, &prompts, requests);
                self.state.usage = spent;
                self.state.usage += requests.usage;
                self.save_and_tell(project, watcher)?;
                outcome.map_err(|error| Error {
                    hint: error
                        .hint
                        .or(Some("`percept town run --resume` goes on from here".into())),
                    ..error
                })?;
                if let Some(ending) = requests.stopped {
                    return Ok(ending);
                }
                continue;
            }
            self.pass_minute();
            if self.state.now.is_multiple_of(SAVE_MINUTES) || self.state.now == self.state.until {
                self.save_and_tell(project, watcher)?;
            }
        }
        Ok(Ending::Finished)
    }

    fn save_and_tell(&mut self, project: &Project, watcher: &dyn TownWatcher) -> Result<()> {
        let mark = self.saved;
        self.save(project)?;
        watcher.on_saved(self, mark);
        if self.state.now < self.state.until { self.take_inputs(project) } else { Ok(()) }
    }

    /// The minute before which the run is to stop.
    fn end(&self, options: &TownOptions) -> Result<u32> {
        let (now, refuse) = (self.state.now, |message: String| Error::new("bad-argument", message));
        let time = options.until.as_ref().map(|text| {
            clock::parse(text).ok_or_else(|| refuse(format!("`{text}` is no time such as 18:30")))
        });
        let morning =
            clock::morning_of(options.day.unwrap_or(clock::day_of(now)).clamp(1, MAX_DAYS + 1));
        let end = match (options.minutes, time.transpose()?) {
            (Some(minutes), _) => now.saturating_add(minutes),
            (_, Some(time)) => morning + time,
            _ if options.day.is_some() => morning + DAY - MORNING,
            _ if now < self.state.until => self.state.until,
            _ => now.max(morning + DAY - MORNING),
        };
        if end < now {
            let message =
                format!("it is already {} on day {}", clock::text(now), clock::day_of(now));
            Err(refuse(message)
                .hint(format!("add --day {} for the next day", clock::day_of(now) + 1)))
        } else if clock::day_of(end) > MAX_DAYS {
            Err(refuse(format!("a run has at most {MAX_DAYS} days")))
        } else {
            Ok(end)
        }
    }

    /// About how many requests and tokens a model needs for the time up to `until`.
    pub(super) fn estimate(&self, until: u32) -> (u64, u64) {
        let waking = (self.state.now..until).filter(|time| time % DAY >= MORNING);
        let mornings = waking.clone().filter(|time| time % DAY == MORNING).count() as u64;
        let each =
            mornings * MORNING_REQUESTS + (waking.count() as u64 * HOURLY_REQUESTS).div_ceil(60);
        let requests = each * self.state.residents.len() as u64;
        (requests, requests * REQUEST_TOKENS)
    }

    /// Sums the run up, with these events. `ending` is what [`Town::run`] gave, if it was called.
    pub fn summary(&self, ending: Option<Ending>, events: Vec<TownEvent>) -> TownRun {
        let (now, usage) = (self.state.now, self.state.usage);
        let ending = ending.or((now >= self.state.until).then_some(Ending::Finished));
        TownRun {
            id: self.id().into(),
            ending,
            day: clock::day_of(now),
            time: clock::text(now),
            requests: usage.requests,
            tokens: usage.tokens(),
            events,
        }
    }
}
