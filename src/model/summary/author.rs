//! Who writes the summaries: a model, or in a dry run a stand-in that only counts.

use bson::DateTime;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::Result;
use super::batch::Need;
use super::field::to_fields;
use super::recipe::{Recipe, SummaryKey, label, likely_reply_tokens};
use super::schema::SENTENCE;
use super::store::{Gist, Summary, SummaryStore};
use crate::model::llm::{Chat, Client, LlmError, Usage};
use crate::util::text::one_line;

/// A model that fails so often in a row is not up to the job, and going on would only cost money.
const MAX_FAILURES_IN_A_ROW: u32 = 5;
/// Moderation may object to a whole file of dialogue. If it objects to this much, the prompt is the
/// likelier cause.
const MAX_DECLINED_IN_A_ROW: u32 = 100;

/// `None` for an object that got no usable reply. One that was never asked for is absent.
pub type Answers = FxHashMap<SummaryKey, Option<Gist>>;

pub trait Author {
    /// Works through the batches in their order, and tells `on_done` how many objects each one had.
    fn write(&self, batches: &[Vec<Need<'_>>], on_done: &(dyn Fn(usize) + Sync))
    -> Result<Answers>;

    fn has_stopped(&self) -> bool;
}

pub struct ModelAuthor<'a> {
    client: &'a Client,
    recipe: &'a Recipe,
    shelf: &'a SummaryStore,
    threads: usize,
    token_cap: Option<u64>,
    /// These are not asked for again.
    refused: &'a Refused,
    ledger: Mutex<Ledger>,
}

/// The summaries that a model failed to write. It may outlast a run, so that a server does not pay
/// for them on each save.
#[derive(Default)]
pub struct Refused(Mutex<FxHashSet<SummaryKey>>);

impl Refused {
    pub fn forget(&self) {
        self.0.lock().clear();
    }
}

#[derive(Default)]
pub struct Ledger {
    pub usage: Usage,
    /// Why the run ended early.
    pub stop: Option<String>,
    pub failed: u64,
    /// The first object that failed, and why.
    pub first_failure: Option<String>,
    /// It was the cap on tokens that ended it.
    pub is_capped: bool,
    /// Some summaries were passed over, since others are writing them.
    has_passed_over: bool,
    /// What the requests under way are likely to cost.
    reserved_tokens: u64,
    failures_in_a_row: u32,
    declined_in_a_row: u32,
}

impl<'a> ModelAuthor<'a> {
    pub fn new(
        client: &'a Client,
        recipe: &'a Recipe,
        shelf: &'a SummaryStore,
        threads: usize,
        token_cap: Option<u64>,
        refused: &'a Refused,
    ) -> Self {
        ModelAuthor { client, recipe, shelf, threads, token_cap, refused, ledger: Mutex::default() }
    }

    pub fn finish(self) -> Ledger {
        self.ledger.into_inner()
    }

    /// Whether, since this was last asked, there was work that others held.
    pub fn take_passed_over(&self) -> bool {
        std::mem::take(&mut self.ledger.lock().has_passed_over)
    }

    /// Asks for those of a batch that nobody else is writing, or has written since it was planned.
    fn take_on(&self, batch: &[Need<'_>], answers: &mut Answers) -> Result<()> {
        let (refused, open): (Vec<Need<'_>>, Vec<Need<'_>>) =
            batch.iter().partition(|need| self.refused.0.lock().contains(need.key));
        answers.extend(refused.iter().map(|need| (need.key.to_owned(), None)));
        let won =
            self.shelf.lease(&open.iter().map(|need| (need.key, need.id())).collect::<Vec<_>>())?;
        self.ledger.lock().has_passed_over |= won.contains(&false);
        let held: Vec<Need<'_>> =
            open.into_iter().zip(won).filter_map(|(need, is_won)| is_won.then_some(need)).collect();
        let keys: Vec<&str> = held.iter().map(|need| need.key).collect();
        let mut work = || {
            let written = self.shelf.summaries(&keys)?;
            add_answers(answers, written.iter().flatten());
            let missing: Vec<Need<'_>> = held
                .iter()
                .zip(written)
                .filter_map(|(need, found)| found.is_none().then_some(*need))
                .collect();
            if missing.is_empty() { Ok(()) } else { self.ask(&missing, answers) }
        };
        work().and(self.shelf.release(&keys).map_err(Into::into))
    }

    fn ask(&self, batch: &[Need<'_>], answers: &mut Answers) -> Result<()> {
        let (chat, likely) = prepare(batch, self.recipe)?;
        if !self.reserve(likely.tokens()) {
            return Ok(());
        }
        let mut filled = self.client.json(chat);
        let (mut written, mut missing) = (Vec::new(), Vec::new());
        for (index, need) in batch.iter().enumerate() {
            match filled.properties.remove(&label(index)) {
                Some(Json::Object(object)) => written.push(self.summary(*need, object)),
                _ => missing.push(*need),
            }
        }
        let usage = self.client.take_usage();
        // At once, so that a run that is killed loses only what is under way.
        self.shelf.keep(&written, &self.recipe.settings, usage)?;
        add_answers(answers, &written);
        let mut ledger = self.ledger.lock();
        ledger.usage += usage;
        ledger.reserved_tokens -= likely.tokens();
        if !written.is_empty() {
            (ledger.failures_in_a_row, ledger.declined_in_a_row) = (0, 0);
        }
        drop(ledger);
        let Some(error) = filled.failure else { return Ok(()) };
        if let LlmError::Unavailable(reason) = error {
            self.ledger.lock().stop.get_or_insert(reason);
            return Ok(());
        }
        // It may be too long, or one object in it may be the trouble. With a model that has never
        // done the job, that is unlikely.
        let is_proven = || {
            self.shelf
                .settings()
                .map(|last| last.is_some_and(|last| last.model == self.recipe.settings.model))
        };
        let is_refused = matches!(error, LlmError::Rejected(_) | LlmError::Declined(_));
        if missing.len() > 1 && (is_refused || written.is_empty() && is_proven()?) {
            return missing
                .chunks(missing.len().div_ceil(2))
                .try_for_each(|half| self.ask(half, answers));
        }
        answers.extend(missing.iter().map(|need| (need.key.to_owned(), None)));
        self.give_up(&missing, written.is_empty(), &error)
    }

    /// Objects that have failed before say nothing about the model, and must not keep every run
    /// from the others.
    fn give_up(
        &self,
        objects: &[Need<'_>],
        is_whole_request: bool,
        error: &LlmError,
    ) -> Result<()> {
        let (mut ledger, earlier) = (self.ledger.lock(), self.shelf.failures()?);
        let mut keys: Vec<SummaryKey> = objects.iter().map(|need| need.key.to_owned()).collect();
        self.refused.0.lock().extend(keys.iter().cloned());
        keys.retain(|key| !earlier.contains(key));
        ledger.fail(objects, is_whole_request && !keys.is_empty(), error);
        Ok(self.shelf.add_failures(keys)?)
    }

    /// Whether a request may be sent.
    fn reserve(&self, tokens: u64) -> bool {
        let mut ledger = self.ledger.lock();
        if let Some(cap) = self
            .token_cap
            .filter(|cap| ledger.usage.tokens() + ledger.reserved_tokens + tokens > *cap)
        {
            ledger.is_capped = true;
            let advice =
                "run `percept index` again to go on, or lift the cap with --yes or --max-tokens";
            ledger.stop.get_or_insert(format!(
                "the next request would pass the cap of {cap} tokens; {advice}"
            ));
        }
        ledger.reserved_tokens += tokens;
        ledger.stop.is_none()
    }

    fn summary(&self, need: Need<'_>, mut object: serde_json::Map<String, Json>) -> Summary {
        let sentence = object.shift_remove(SENTENCE).unwrap_or_default();
        match need.shape().record_types.as_slice() {
            [] => {}
            [only] => drop(object.insert("record_type".into(), only.as_str().into())),
            several => drop(object.insert("record_type".into(), several.into())),
        }
        Summary {
            key: need.key.to_owned(),
            model: self.recipe.settings.model.clone(),
            written: DateTime::now(),
            text: one_line(sentence.as_str().unwrap_or_default(), 1000),
            fields: to_fields(object),
        }
    }
}

impl Author for ModelAuthor<'_> {
    fn write(
        &self,
        batches: &[Vec<Need<'_>>],
        on_done: &(dyn Fn(usize) + Sync),
    ) -> Result<Answers> {
        let queue = Mutex::new(batches.iter());
        let next = || queue.lock().next().filter(|_| !self.has_stopped());
        let work = |most: usize| {
            let mut answers = Answers::default();
            for batch in std::iter::from_fn(next).take(most) {
                self.take_on(batch, &mut answers)
                    .inspect_err(|error| self.ledger.lock().stop = Some(error.to_string()))?;
                on_done(batch.len());
            }
            Ok(answers)
        };
        // The first request goes alone, to learn whether the server answers and what a request
        // costs.
        let mut answers =
            if self.ledger.lock().usage.requests == 0 { work(1)? } else { Answers::default() };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.threads.min(batches.len()))
                .map(|_| scope.spawn(|| work(usize::MAX)))
                .collect();
            for worker in workers {
                let more: Result<Answers> =
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                answers.extend(more?);
            }
            Ok(answers)
        })
    }

    fn has_stopped(&self) -> bool {
        self.ledger.lock().stop.is_some()
    }
}

impl Ledger {
    fn fail(&mut self, objects: &[Need<'_>], counts_against_model: bool, error: &LlmError) {
        self.failed += objects.len() as u64;
        self.first_failure = self
            .first_failure
            .take()
            .or_else(|| Some(format!("{}: {error}", objects.first()?.id())));
        let (in_a_row, limit) = match error {
            LlmError::Declined(_) => (&mut self.declined_in_a_row, MAX_DECLINED_IN_A_ROW),
            _ => (&mut self.failures_in_a_row, MAX_FAILURES_IN_A_ROW),
        };
        *in_a_row += u32::from(counts_against_model);
        if *in_a_row >= limit {
            self.stop.get_or_insert(format!(
                "{limit} requests in a row failed, the last because {error}"
            ));
        }
    }
}

/// Goes through the very requests of a real run, answering each with a sentence of the usual
/// length.
pub struct Estimator<'a> {
    recipe: &'a Recipe,
    counted: Mutex<(Usage, FxHashSet<SummaryKey>)>,
}

impl<'a> Estimator<'a> {
    pub fn new(recipe: &'a Recipe) -> Estimator<'a> {
        Estimator { recipe, counted: Mutex::default() }
    }

    pub fn usage(&self) -> Usage {
        self.counted.lock().0
    }
}

impl Author for Estimator<'_> {
    fn write(
        &self,
        batches: &[Vec<Need<'_>>],
        _on_done: &(dyn Fn(usize) + Sync),
    ) -> Result<Answers> {
        let (usage, seen) = &mut *self.counted.lock();
        for batch in batches {
            let new: Vec<Need<'_>> =
                batch.iter().copied().filter(|need| seen.insert(need.key.to_owned())).collect();
            if !new.is_empty() {
                *usage += prepare(&new, self.recipe)?.1;
            }
        }
        let answer = |need: &Need<'_>| {
            (need.key.to_owned(), Some(Gist { text: need.key.repeat(3), importance: 0 }))
        };
        Ok(batches.iter().flatten().map(answer).collect())
    }

    fn has_stopped(&self) -> bool {
        false
    }
}

/// The request for a batch, and what it is likely to cost.
fn prepare(batch: &[Need<'_>], recipe: &Recipe) -> Result<(Chat, Usage)> {
    let chat = recipe
        .chat(&batch.iter().map(|need| (need.input(recipe), need.shape())).collect::<Vec<_>>())?;
    let output_tokens = batch.iter().map(|need| likely_reply_tokens(need.shape())).sum();
    let likely = Usage { requests: 1, input_tokens: chat.estimate_input_tokens(), output_tokens };
    Ok((chat, likely))
}

fn add_answers<'a>(answers: &mut Answers, written: impl IntoIterator<Item = &'a Summary>) {
    answers.extend(written.into_iter().map(|summary| (summary.key.clone(), Some(summary.gist()))));
}
