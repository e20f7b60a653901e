//! Asks an OpenAI-compatible `/embeddings` endpoint, never twice for one text.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use reqwest::blocking::{Client, Response};
use reqwest::{StatusCode, Url, header};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::json;

use super::cache::{Cache, Cached};
use super::{Result, VectorError, printable, root_cause, vector};
use crate::config::EmbeddingsConfig;
use crate::{http, phrase};

/// Together these stay under OpenAI's limits of 8,192 tokens a text and 300,000 a request, even at a token a byte.
const MOST_TEXTS: usize = 128;
const LONGEST_TEXT_BYTES: usize = 2000;
/// A text this short is not refused for its length.
const SHORT_TEXT_BYTES: usize = 128;
const REQUESTS_AT_ONCE: usize = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// How long someone can wait: the time for one request, and how often it is sent again.
#[derive(Clone, Copy)]
struct Patience(Duration, u32);

pub struct Endpoint {
    id: String,
    url: Url,
    model: String,
    key: Option<String>,
    client: Client,
    cache: Cache,
    /// Servers take from 10 texts to 2,048, and say so only by refusing.
    batch_size: AtomicUsize,
}

enum Failure {
    /// A smaller request may do.
    Refused(String),
    /// The same request may do later, perhaps after a time that the server gave.
    Busy(String, Option<Duration>),
    Final(String),
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    pub(super) fn open(base: &str, config: &EmbeddingsConfig, vectors_dir: &Path) -> Result<Endpoint> {
        let bad = |message: &str| VectorError::Settings(message.into());
        let url = Url::parse(base).ok().filter(|url| url.scheme().starts_with("http"));
        let mut url = url.ok_or_else(|| bad("the embeddings `url` is no http or https URL"))?;
        url.set_path(&format!("{}/embeddings", url.path().trim_end_matches('/').trim_end_matches("/embeddings")));
        let model = config.model.clone();
        let model = model.ok_or_else(|| bad("the embeddings `url` needs a `model` (PERCEPT_EMBED_MODEL)"))?;
        let id = format!("texts-{}", &blake3::hash(format!("{}\n{model}", printable(&url)).as_bytes()).to_hex()[..16]);
        let client = http::for_model(&url, LONGEST_PAUSE).map_err(|cause| bad(&root_cause(&cause)))?;
        let key = config.key.as_deref().map(str::trim).filter(|key| !key.is_empty()).map(String::from);
        Ok(Endpoint {
            cache: Cache::open(vectors_dir, &id)?,
            id,
            url,
            model,
            key,
            client,
            batch_size: MOST_TEXTS.into(),
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// A vector for each text. It is empty for a text that is blank or seems to hold a secret, which is not sent.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<i8>>> {
        self.embed_with(texts, Patience(Duration::from_secs(120), 3))
    }

    /// The same for someone who is waiting for an answer.
    pub fn embed_at_once(&self, text: &str) -> Result<Vec<i8>> {
        Ok(self.embed_with(&[text], Patience(Duration::from_secs(10), 0))?.pop().unwrap_or_default())
    }

    fn embed_with(&self, texts: &[&str], patience: Patience) -> Result<Vec<Vec<i8>>> {
        let texts: Vec<&str> = texts.iter().map(|text| cut(text, LONGEST_TEXT_BYTES)).collect();
        let (keys, mut seen) = (keys_of(&texts), FxHashSet::default());
        let missing = texts.iter().zip(self.cache.get(&keys)?).filter(|(_, cached)| cached.is_none());
        let missing: Vec<&str> =
            missing.map(|(text, _)| *text).filter(|text| !text.is_empty() && seen.insert(*text)).collect();
        // The first request goes alone, so that a wrong key or too large a batch is learnt once.
        let (first, rest) = missing.split_at(missing.len().min(MOST_TEXTS));
        let has_failed = AtomicBool::new(false);
        let send_all = |texts: &[&str]| {
            self.send_all(texts, patience, &has_failed).inspect_err(|_| has_failed.store(true, Relaxed))
        };
        send_all(first)?;
        std::thread::scope(|scope| {
            let shares = rest.chunks(rest.len().div_ceil(REQUESTS_AT_ONCE).max(MOST_TEXTS));
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| send_all(share))).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(self.cache.get(&keys)?.into_iter().map(|cached| cached.unwrap_or_default().vector).collect())
    }

    /// Each reply is kept at once, so that a run that fails has not paid for nothing.
    fn send_all(&self, mut texts: &[&str], patience: Patience, has_failed: &AtomicBool) -> Result<()> {
        let (mut most_texts, mut most_bytes, mut retries) = (self.batch_size.load(Relaxed), LONGEST_TEXT_BYTES, 0);
        while !texts.is_empty() && !has_failed.load(Relaxed) {
            let (batch, rest) = texts.split_at(texts.len().min(most_texts));
            let input: Vec<&str> = batch.iter().map(|text| cut(text, most_bytes)).collect();
            match self.request(&input, patience.0) {
                Ok(vectors) => {
                    self.cache.put(&keys_of(batch), &vectors)?;
                    if most_bytes < LONGEST_TEXT_BYTES {
                        // It was the text that was too long, and not the batch.
                        most_texts = MOST_TEXTS;
                    }
                    self.batch_size.store(most_texts, Relaxed);
                    (texts, most_bytes, retries) = (rest, LONGEST_TEXT_BYTES, 0);
                }
                Err(Failure::Refused(_)) if batch.len() > 1 => most_texts = batch.len() / 2,
                Err(Failure::Refused(_)) if input[0].len() > SHORT_TEXT_BYTES => most_bytes = input[0].len() / 2,
                Err(Failure::Busy(_, pause))
                    if retries < patience.1 && pause.is_none_or(|pause| pause <= LONGEST_PAUSE) =>
                {
                    std::thread::sleep(pause.unwrap_or(Duration::from_secs(1 << retries)));
                    retries += 1;
                }
                Err(Failure::Refused(cause) | Failure::Busy(cause, _) | Failure::Final(cause)) => {
                    return Err(VectorError::Endpoint { url: printable(&self.url), cause });
                }
            }
        }
        Ok(())
    }

    fn request(&self, input: &[&str], timeout: Duration) -> std::result::Result<Vec<Cached>, Failure> {
        let body = json!({ "model": self.model, "input": input, "encoding_format": "float" });
        let request = self.client.post(self.url.clone()).timeout(timeout).json(&body);
        let request = if let Some(key) = &self.key { request.bearer_auth(key) } else { request };
        let broken = |error: reqwest::Error| {
            let is_final = error.is_connect() || error.is_builder() || error.is_timeout();
            let cause = format!("did not answer: {}", root_cause(&error.without_url()));
            if is_final { Failure::Final(cause) } else { Failure::Busy(cause, None) }
        };
        let response = request.send().map_err(broken)?;
        if !response.status().is_success() {
            return Err(self.failure(response));
        }
        let reply = serde_json::from_slice(&response.bytes().map_err(broken)?);
        let mut items = reply.map_or(Vec::new(), |reply: Reply| reply.data);
        items.sort_by_key(|item| item.index);
        let is_sound = |item: &Item| !item.embedding.is_empty() && item.embedding.len() == items[0].embedding.len();
        if items.len() != input.len() || !items.iter().all(is_sound) {
            return Err(Failure::Final("did not answer with one embedding for each text".into()));
        }
        Ok(items.iter().map(|item| Cached { weight: 1.0, vector: vector::quantise(&item.embedding) }).collect())
    }

    fn failure(&self, response: Response) -> Failure {
        let (status, pause) = (response.status(), retry_after(&response));
        let body = response.text().unwrap_or_default();
        let parsed: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
        let mut message = parsed["error"]["message"].as_str().or(parsed["error"].as_str()).unwrap_or(&body).to_owned();
        // Servers quote the key that they refuse.
        let in_url = self.url.query_pairs().map(|(_, value)| value).chain(self.url.password().map(Into::into));
        for secret in in_url.chain(self.key.as_deref().map(Into::into)).filter(|secret| !secret.is_empty()) {
            message = message.replace(secret.as_ref(), "[hidden]");
        }
        let cause = format!("answered {status}: {}", phrase::one_line(&message, 200));
        match status.as_u16() {
            400 | 413 | 422 => Failure::Refused(cause),
            // llama.cpp gives 500 for a text that is too long.
            500 if message.contains("too large") => Failure::Refused(cause),
            429 if body.contains("insufficient_quota") => Failure::Final(cause),
            _ if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => Failure::Busy(cause, pause),
            _ => Failure::Final(cause),
        }
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?;
    let until = || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}

fn cut(text: &str, most_bytes: usize) -> &str {
    let text = text.trim();
    &text[..text.floor_char_boundary(most_bytes)]
}

/// The cache is outside the project, so it holds none of its text.
fn keys_of(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()).collect()
}
