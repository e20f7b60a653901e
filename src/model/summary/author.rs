//! Writes summaries with a model, or in a dry run only counts what that would cost.

use bson::DateTime;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::Result;
use super::batch::Job;
use super::field::to_fields;
use super::recipe::{Recipe, SummaryKey, label, likely_reply_tokens};
use super::schema::SENTENCE;
use super::store::{Excerpt, Summary, SummaryStore};
use crate::model::llm::{Chat, Client, LlmError, Usage};
use crate::util::text::one_line;

/// A model that fails this many times in a row cannot do the job, and going on would only cost
/// money.
const MAX_FAILURES_IN_A_ROW: u32 = 5;
/// Moderation may object to a whole file of dialogue. If it objects to this many requests in a row,
/// the prompt is the likelier cause.
const MAX_DECLINED_IN_A_ROW: u32 = 100;

/// The outcome for each summary key, which is `None` if the object got no usable reply. An object
/// that was never asked for is absent.
pub type Answers = FxHashMap<SummaryKey, Option<Excerpt>>;

/// A source of new summaries.
pub trait Summarizer {
    /// Summarises the batches in order, and calls `on_done` with the size of each finished batch.
    fn write(&self, batches: &[Vec<Job<'_>>], on_done: &(dyn Fn(usize) + Sync)) -> Result<Answers>;

    /// Whether the run has ended early, so that no more requests are sent.
    fn has_stopped(&self) -> bool;
}

/// Has a model write summaries, and stores each reply as soon as it arrives.
pub struct ModelSummarizer<'a> {
    client: &'a Client,
    recipe: &'a Recipe,
    store: &'a SummaryStore,
    threads: usize,
    token_cap: Option<u64>,
    /// The summaries that are not asked for again.
    refused: &'a Refused,
    stats: Mutex<RunStats>,
}

/// The keys of the summaries that a model failed to write. The set may outlast a run, so that a
/// watching process does not pay for them again on each save.
#[derive(Default)]
pub struct Refused(Mutex<FxHashSet<SummaryKey>>);

impl Refused {
    /// Empties the set, so that the next run tries those summaries again.
    pub fn forget(&self) {
        self.0.lock().clear();
    }
}

/// What one run has spent, and how it has failed.
#[derive(Default)]
pub struct RunStats {
    /// The requests and tokens spent.
    pub usage: Usage,
    /// Why the run ended early.
    pub stop: Option<String>,
    /// How many objects got no usable reply.
    pub failed: u64,
    /// The first object that failed, and why.
    pub first_failure: Option<String>,
    /// The token cap ended the run.
    pub is_capped: bool,
    /// Some summaries were skipped, because other workers are writing them.
    has_passed_over: bool,
    /// What the requests under way are likely to cost.
    reserved_tokens: u64,
    failures_in_a_row: u32,
    declined_in_a_row: u32,
}

impl<'a> ModelSummarizer<'a> {
    /// Sends up to `threads` requests at once, and stops before the run would pass `token_cap`.
    pub fn new(
        client: &'a Client,
        recipe: &'a Recipe,
        store: &'a SummaryStore,
        threads: usize,
        token_cap: Option<u64>,
        refused: &'a Refused,
    ) -> Self {
        ModelSummarizer {
            client,
            recipe,
            store,
            threads,
            token_cap,
            refused,
            stats: Mutex::default(),
        }
    }

    /// Ends the run and returns its statistics.
    pub fn finish(self) -> RunStats {
        self.stats.into_inner()
    }

    /// Whether any summary was skipped since the last call because another worker held its lease.
    pub fn take_skipped(&self) -> bool {
        std::mem::take(&mut self.stats.lock().has_passed_over)
    }

    /// Leases the jobs of a batch, and asks for the summaries that no other worker is writing or
    /// has written since the batch was planned.
    fn lease_and_ask(&self, batch: &[Job<'_>], answers: &mut Answers) -> Result<()> {
        let (refused, open): (Vec<Job<'_>>, Vec<Job<'_>>) =
            batch.iter().partition(|job| self.refused.0.lock().contains(job.key));
        answers.extend(refused.iter().map(|job| (job.key.to_owned(), None)));
        let won =
            self.store.lease(&open.iter().map(|job| (job.key, job.id())).collect::<Vec<_>>())?;
        self.stats.lock().has_passed_over |= won.contains(&false);
        let held: Vec<Job<'_>> =
            open.into_iter().zip(won).filter_map(|(job, is_won)| is_won.then_some(job)).collect();
        let keys: Vec<&str> = held.iter().map(|job| job.key).collect();
        let mut work = || {
            let written = self.store.summaries(&keys)?;
            add_answers(answers, written.iter().flatten());
            let missing: Vec<Job<'_>> = held
                .iter()
                .zip(written)
                .filter_map(|(job, found)| found.is_none().then_some(*job))
                .collect();
            if missing.is_empty() { Ok(()) } else { self.ask(&missing, answers) }
        };
        work().and(self.store.release(&keys).map_err(Into::into))
    }

    fn ask(&self, batch: &[Job<'_>], answers: &mut Answers) -> Result<()> {
        let (chat, likely) = prepare(batch, self.recipe)?;
        if !self.reserve(likely.tokens()) {
            return Ok(());
        }
        let mut filled = self.client.json(chat);
        let (mut written, mut missing) = (Vec::new(), Vec::new());
        for (index, job) in batch.iter().enumerate() {
            match filled.properties.remove(&label(index)) {
                Some(Json::Object(object)) => written.push(self.summary(*job, object)),
                _ => missing.push(*job),
            }
        }
        let usage = self.client.take_usage();
        // The summaries are stored at once, so a killed run loses only the requests under way.
        self.store.keep(&written, &self.recipe.settings, usage)?;
        add_answers(answers, &written);
        let mut stats = self.stats.lock();
        stats.usage += usage;
        stats.reserved_tokens -= likely.tokens();
        if !written.is_empty() {
            (stats.failures_in_a_row, stats.declined_in_a_row) = (0, 0);
        }
        drop(stats);
        let Some(error) = filled.failure else { return Ok(()) };
        if let LlmError::Unavailable(reason) = error {
            self.stats.lock().stop.get_or_insert(reason);
            return Ok(());
        }
        // The batch may be too long, or one object in it may cause the failure, so it is retried in
        // halves. Both causes are unlikely with a model that has never written a summary.
        let is_proven = || {
            self.store
                .settings()
                .map(|last| last.is_some_and(|last| last.model == self.recipe.settings.model))
        };
        let is_refused = matches!(error, LlmError::Rejected(_) | LlmError::Declined(_));
        if missing.len() > 1 && (is_refused || written.is_empty() && is_proven()?) {
            return missing
                .chunks(missing.len().div_ceil(2))
                .try_for_each(|half| self.ask(half, answers));
        }
        answers.extend(missing.iter().map(|job| (job.key.to_owned(), None)));
        self.give_up(&missing, written.is_empty(), &error)
    }

    /// Records that objects failed. Objects that failed in earlier runs do not count against the
    /// model, or they would stop every run before it reaches the others.
    fn give_up(&self, objects: &[Job<'_>], is_whole_request: bool, error: &LlmError) -> Result<()> {
        let (mut stats, earlier) = (self.stats.lock(), self.store.failures()?);
        let mut keys: Vec<SummaryKey> = objects.iter().map(|job| job.key.to_owned()).collect();
        self.refused.0.lock().extend(keys.iter().cloned());
        keys.retain(|key| !earlier.contains(key));
        stats.fail(objects, is_whole_request && !keys.is_empty(), error);
        Ok(self.store.add_failures(keys)?)
    }

    /// Reserves a request's likely cost against the cap, and returns whether the request may be
    /// sent.
    fn reserve(&self, tokens: u64) -> bool {
        let mut stats = self.stats.lock();
        if let Some(cap) = self
            .token_cap
            .filter(|cap| stats.usage.tokens() + stats.reserved_tokens + tokens > *cap)
        {
            stats.is_capped = true;
            let advice =
                "run `percept index` again to go on, or lift the cap with --yes or --max-tokens";
            stats.stop.get_or_insert(format!(
                "the next request would pass the cap of {cap} tokens; {advice}"
            ));
        }
        stats.reserved_tokens += tokens;
        stats.stop.is_none()
    }

    fn summary(&self, job: Job<'_>, mut object: serde_json::Map<String, Json>) -> Summary {
        let sentence = object.shift_remove(SENTENCE).unwrap_or_default();
        match job.schema().record_types.as_slice() {
            [] => {}
            [only] => drop(object.insert("record_type".into(), only.as_str().into())),
            several => drop(object.insert("record_type".into(), several.into())),
        }
        Summary {
            key: job.key.to_owned(),
            model: self.recipe.settings.model.clone(),
            written: DateTime::now(),
            text: one_line(sentence.as_str().unwrap_or_default(), 1000),
            fields: to_fields(object),
        }
    }
}

impl Summarizer for ModelSummarizer<'_> {
    fn write(&self, batches: &[Vec<Job<'_>>], on_done: &(dyn Fn(usize) + Sync)) -> Result<Answers> {
        let queue = Mutex::new(batches.iter());
        let next = || queue.lock().next().filter(|_| !self.has_stopped());
        let work = |max: usize| {
            let mut answers = Answers::default();
            for batch in std::iter::from_fn(next).take(max) {
                self.lease_and_ask(batch, &mut answers)
                    .inspect_err(|error| self.stats.lock().stop = Some(error.to_string()))?;
                on_done(batch.len());
            }
            Ok(answers)
        };
        // The first request goes alone, to learn whether the server answers and what a request
        // costs.
        let mut answers =
            if self.stats.lock().usage.requests == 0 { work(1)? } else { Answers::default() };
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
        self.stats.lock().stop.is_some()
    }
}

impl RunStats {
    fn fail(&mut self, objects: &[Job<'_>], counts_against_model: bool, error: &LlmError) {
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

/// Counts the requests that a real run would send, and answers each with a placeholder of the usual
/// length.
pub struct Estimator<'a> {
    recipe: &'a Recipe,
    counted: Mutex<(Usage, FxHashSet<SummaryKey>)>,
}

impl<'a> Estimator<'a> {
    /// Starts with nothing counted.
    pub fn new(recipe: &'a Recipe) -> Estimator<'a> {
        Estimator { recipe, counted: Mutex::default() }
    }

    /// Returns the estimated cost so far.
    pub fn usage(&self) -> Usage {
        self.counted.lock().0
    }
}

impl Summarizer for Estimator<'_> {
    fn write(
        &self,
        batches: &[Vec<Job<'_>>],
        _on_done: &(dyn Fn(usize) + Sync),
    ) -> Result<Answers> {
        let (usage, seen) = &mut *self.counted.lock();
        for batch in batches {
            let new: Vec<Job<'_>> =
                batch.iter().copied().filter(|job| seen.insert(job.key.to_owned())).collect();
            if !new.is_empty() {
                *usage += prepare(&new, self.recipe)?.1;
            }
        }
        let answer = |job: &Job<'_>| {
            (job.key.to_owned(), Some(Excerpt { text: job.key.repeat(3), importance: 0 }))
        };
        Ok(batches.iter().flatten().map(answer).collect())
    }

    fn has_stopped(&self) -> bool {
        false
    }
}

/// The request for a batch, and what it is likely to cost.
fn prepare(batch: &[Job<'_>], recipe: &Recipe) -> Result<(Chat, Usage)> {
    let chat = recipe
        .chat(&batch.iter().map(|job| (job.input(recipe), job.schema())).collect::<Vec<_>>())?;
    let output_tokens = batch.iter().map(|job| likely_reply_tokens(job.schema())).sum();
    let input_tokens = chat.estimate_input_tokens() + chat.estimate_schema_tokens();
    let likely = Usage { requests: 1, input_tokens, output_tokens };
    Ok((chat, likely))
}

fn add_answers<'a>(answers: &mut Answers, written: impl IntoIterator<Item = &'a Summary>) {
    answers
        .extend(written.into_iter().map(|summary| (summary.key.clone(), Some(summary.excerpt()))));
}
