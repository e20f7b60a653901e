//! Gets vectors from an OpenAI-compatible `/embeddings` endpoint, and caches them so that no text
//! is sent twice.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::blocking::Client;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::json;

use super::cache::{Cache, Cached};
use super::{Result, VectorError, printable, vector};
use crate::config::{EmbeddingsConfig, LlmSecret};
use crate::model::llm::{Refusal, RequestError, Route, Server};
use crate::util::http::{self, Backoff};

/// These two limits together stay under OpenAI's 8,192 tokens for a text and 300,000 for a request,
/// even at one token for each byte.
const MAX_TEXTS: usize = 128;
const MAX_TEXT_BYTES: usize = 2000;
/// A text this short is not refused for its length.
const SHORT_TEXT_BYTES: usize = 128;
const MAX_CONCURRENT_REQUESTS: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(120);
/// Any working server embeds this text, so sending it tells a bad text from a broken server.
const PROBE: &str = "hello";

/// A client for one embeddings server and model.
pub struct Endpoint {
    id: String,
    server: Server,
    model: String,
    client: Client,
    cache: Cache,
    /// The most texts to send in one request. Servers accept from 10 to 2,048, and reveal their
    /// limit only by refusing.
    batch_size: AtomicUsize,
    /// What the server said of each text that `embed` has skipped.
    skipped: Mutex<Vec<String>>,
}

/// The requests of one call, on any number of threads.
struct Job<'a> {
    endpoint: &'a Endpoint,
    timeout: Duration,
    retries: u32,
    has_failed: AtomicBool,
    skipped: Mutex<Vec<String>>,
}

/// Why a request gave no vectors, even after any retries that could help.
struct Failure {
    blame: Blame,
    cause: String,
}

#[derive(PartialEq)]
enum Blame {
    /// One of the texts may be at fault.
    Text,
    /// One of the texts may be at fault, or there are too many of them.
    TextOrSize,
    Timeout,
    Server,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    /// Some servers write `null` for a number that came out as NaN.
    embedding: Option<Vec<Option<f32>>>,
}

impl Endpoint {
    /// Sets up the client for the URL `base`, with its cache in `vectors_dir`.
    pub(super) fn open(
        base: &str,
        config: &EmbeddingsConfig,
        vectors_dir: &Path,
    ) -> Result<Endpoint> {
        let bad = |message: &str| VectorError::Settings(message.into());
        let base = Server::parse_url(base)
            .ok_or_else(|| bad("the embeddings `url` is no http or https URL"))?;
        let server = Server::new(base, Route::Embeddings, config.key.clone().map(LlmSecret::new))
            .and_then(|server| server.with_extras(&config.extra_headers, &config.extra_body))
            .map_err(VectorError::Settings)?;
        let model = config.model.clone();
        let model = model
            .ok_or_else(|| bad("the embeddings `url` needs a `model` (PERCEPT_EMBED_MODEL)"))?;
        // A field such as `dimensions` changes the vectors.
        let fields: String =
            config.extra_body.iter().map(|(name, value)| format!("\n{name}={value}")).collect();
        let hash = blake3::hash(format!("{}\n{model}{fields}", printable(server.url())).as_bytes());
        let id = format!("texts-{}", &hash.to_hex()[..16]);
        let client =
            http::client(server.url(), TIMEOUT).map_err(|cause| bad(&http::root_cause(&cause)))?;
        Ok(Endpoint {
            cache: Cache::open(vectors_dir, &id)?,
            id,
            server,
            model,
            client,
            batch_size: MAX_TEXTS.into(),
            skipped: Mutex::default(),
        })
    }

    /// Returns an id for the server, model and request fields, which together decide the vectors.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns a vector for each text. The vector is empty for a blank text, which is not sent, and
    /// for a text that the server refuses while it accepts others.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<i8>>> {
        let (vectors, skipped) = self.embed_with(texts, TIMEOUT, http::DEFAULT_RETRIES)?;
        self.skipped.lock().extend(skipped);
        Ok(vectors)
    }

    /// Works like [`Endpoint::embed`] with fewer retries, for a command that can do without
    /// vectors.
    pub fn embed_with_few_retries(&self, texts: &[&str]) -> Result<Vec<Vec<i8>>> {
        Ok(self.embed_with(texts, TIMEOUT, 2)?.0)
    }

    /// Embeds one text with a short timeout and no retry, for a user who is waiting for an answer.
    pub fn embed_without_retry(&self, text: &str) -> Result<Vec<i8>> {
        let (mut vectors, mut skipped) = self.embed_with(&[text], Duration::from_secs(10), 0)?;
        skipped
            .pop()
            .map_or_else(|| Ok(vectors.pop().unwrap_or_default()), |cause| Err(self.error(cause)))
    }

    /// What the server said of each text that [`Endpoint::embed`] has skipped since this was last
    /// called.
    pub fn take_skipped(&self) -> Vec<String> {
        std::mem::take(&mut self.skipped.lock())
    }

    fn embed_with(
        &self,
        texts: &[&str],
        timeout: Duration,
        retries: u32,
    ) -> Result<(Vec<Vec<i8>>, Vec<String>)> {
        let texts: Vec<&str> = texts.iter().map(|text| cut(text, MAX_TEXT_BYTES)).collect();
        let (keys, mut seen) = (keys_of(&texts), FxHashSet::default());
        let missing =
            texts.iter().zip(self.cache.get(&keys)?).filter(|(_, cached)| cached.is_none());
        let missing: Vec<&str> = missing
            .map(|(text, _)| *text)
            .filter(|text| !text.is_empty() && seen.insert(*text))
            .collect();
        // The first request goes alone, so that a wrong key or too large a batch fails only once.
        let (first, rest) = missing.split_at(missing.len().min(MAX_TEXTS));
        let job = Job {
            endpoint: self,
            timeout,
            retries,
            has_failed: false.into(),
            skipped: Mutex::default(),
        };
        let send_all = |texts: &[&str]| {
            job.send_all(texts).map(drop).inspect_err(|_| job.has_failed.store(true, Relaxed))
        };
        send_all(first)?;
        std::thread::scope(|scope| {
            let shares = rest.chunks(rest.len().div_ceil(MAX_CONCURRENT_REQUESTS).max(MAX_TEXTS));
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| send_all(share))).collect();
            workers.into_iter().try_for_each(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        let vectors = self
            .cache
            .get(&keys)?
            .into_iter()
            .map(|cached| cached.unwrap_or_default().vector)
            .collect();
        Ok((vectors, job.skipped.into_inner()))
    }

    fn error(&self, cause: String) -> VectorError {
        VectorError::Endpoint { url: self.server.place(), cause }
    }
}

impl Job<'_> {
    /// Sends texts in batches, and returns whether every request was accepted.
    fn send_all(&self, mut texts: &[&str]) -> Result<bool> {
        let mut is_clean = true;
        while !texts.is_empty() && !self.has_failed.load(Relaxed) {
            let batch;
            (batch, texts) =
                texts.split_at(texts.len().min(self.endpoint.batch_size.load(Relaxed)));
            is_clean &= self.send(batch)?;
        }
        Ok(is_clean)
    }

    /// Sends one batch, and halves it if it is refused. Each reply is cached at once, so that a
    /// failed run keeps what it paid for.
    fn send(&self, batch: &[&str]) -> Result<bool> {
        let failure = match self.request(batch, false) {
            Ok(vectors) => {
                return self.endpoint.cache.put(&keys_of(batch), &vectors).map(|()| true);
            }
            Err(failure) => failure,
        };
        match (&failure.blame, batch) {
            (Blame::Server, _) | (Blame::Timeout, [_]) => {
                return Err(self.endpoint.error(failure.cause));
            }
            (_, [text]) => return self.send_refused(text).map(|()| false),
            // If the server hangs, halving would wait for the timeout many times over.
            (Blame::Timeout, _) => self.probe()?,
            _ => {}
        }
        let (first, second) = batch.split_at(batch.len().div_ceil(2));
        if self.send_all(first)? & self.send_all(second)? && failure.blame != Blame::Text {
            self.endpoint.batch_size.fetch_min(first.len(), Relaxed);
        }
        Ok(false)
    }

    /// Retries a text that was refused alone, shortening it each time. The text is skipped only if
    /// the server has just embedded the probe.
    fn send_refused(&self, text: &str) -> Result<()> {
        let mut shortened = text;
        loop {
            let is_last_try = shortened.len() <= SHORT_TEXT_BYTES;
            if is_last_try {
                self.probe()?;
            } else {
                shortened = cut(shortened, shortened.len() / 2);
            }
            match self.request(&[shortened], false) {
                Ok(vectors) => return self.endpoint.cache.put(&keys_of(&[text]), &vectors),
                Err(Failure { blame: Blame::Server | Blame::Timeout, cause }) => {
                    return Err(self.endpoint.error(cause));
                }
                Err(Failure { cause, .. }) if is_last_try => {
                    self.skipped.lock().push(cause);
                    return Ok(());
                }
                Err(_) => {}
            }
        }
    }

    fn probe(&self) -> Result<()> {
        self.request(&[PROBE], true).map(drop).map_err(|failure| self.endpoint.error(failure.cause))
    }

    /// Sends one request, and waits while the server is busy. A 500 is retried only for a probe,
    /// since some texts cause one every time.
    fn request(&self, input: &[&str], is_probe: bool) -> Result<Vec<Cached>, Failure> {
        let (Endpoint { server, client, model, .. }, mut backoff) =
            (self.endpoint, Backoff::new(self.retries));
        loop {
            let body = json!({ "model": model, "input": input, "encoding_format": "float" });
            let read = |reply: &serde_json::Value| Vec::<Item>::deserialize(&reply["data"]).ok();
            let (refusal, cause, pause) = match server.post(client, body, self.timeout, read) {
                Ok(items) => return vectors_of(items, input.len()),
                Err(RequestError::TimedOut) => {
                    let cause = format!("gave no reply in {} s", self.timeout.as_secs());
                    return Err(Failure { blame: Blame::Timeout, cause });
                }
                Err(RequestError::Unreachable(cause)) => {
                    (Refusal::NotFound, format!("did not answer: {cause}"), None)
                }
                Err(RequestError::Disconnected(cause)) => {
                    (Refusal::Busy, format!("did not answer: {cause}"), None)
                }
                Err(RequestError::Refused { refusal, status, words, pause }) => {
                    let status = StatusCode::from_u16(status).unwrap_or_default();
                    (refusal, format!("answered {status}: {words}"), pause)
                }
            };
            let blame = match refusal {
                Refusal::Failed if !is_probe => Blame::Text,
                Refusal::Busy | Refusal::Failed => match backoff.next_pause(pause) {
                    Ok(pause) => {
                        std::thread::sleep(pause);
                        continue;
                    }
                    Err(_) => Blame::Server,
                },
                Refusal::NoCredit | Refusal::BadKey | Refusal::NotFound => Blame::Server,
                Refusal::Content | Refusal::Forbidden => Blame::Text,
                Refusal::TooLong | Refusal::TokenParameter | Refusal::Format | Refusal::Other => {
                    Blame::TextOrSize
                }
            };
            return Err(Failure { blame, cause });
        }
    }
}

fn vectors_of(mut items: Vec<Item>, count: usize) -> Result<Vec<Cached>, Failure> {
    let failure =
        |blame| Failure { blame, cause: "did not answer with one embedding for each text".into() };
    if items.len() != count {
        return Err(failure(Blame::Server));
    }
    items.sort_by_key(|item| item.index);
    let numbers: Option<Vec<Vec<f32>>> =
        items.into_iter().map(|item| item.embedding?.into_iter().collect()).collect();
    let numbers =
        numbers.filter(|all| all.iter().all(|one| !one.is_empty() && one.len() == all[0].len()));
    let cached = |numbers: &Vec<f32>| Cached { weight: 1.0, vector: vector::quantise(numbers) };
    Ok(numbers.ok_or_else(|| failure(Blame::Text))?.iter().map(cached).collect())
}

fn cut(text: &str, max_bytes: usize) -> &str {
    let text = text.trim();
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Hashes texts into keys. The cache is outside the project, so it must hold none of the project's
/// text.
fn keys_of(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()).collect()
}
