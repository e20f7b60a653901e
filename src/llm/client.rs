//! Sends one chat, and keeps at it for as long as that can help.

use std::error::Error as _;
use std::io::Read;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::HeaderValue;
use serde_json::Value as Json;

use super::gate::{Gate, Pass};
use super::refusal::{self, Refusal};
use super::wire::{self, Completion, Dialect};
use super::{Chat, Endpoint, LlmError, Remark, Reply, Usage, estimate_tokens};
use crate::config::{LlmApi, LlmConfig};
use crate::http;
use crate::phrase::one_line;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A server that asks for a longer pause is left until the next run.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const LONGEST_BODY_BYTES: u64 = 16 << 20;
const REASONING_TOKENS: u64 = 6000;

/// One server and model, for any number of threads. After [`LlmError::Unavailable`], make a new one to try again.
pub struct Client {
    endpoint: Endpoint,
    http: reqwest::blocking::Client,
    timeout: Duration,
    retries: u32,
    gate: Gate,
    dialect: Mutex<Dialect>,
    usage: Mutex<Usage>,
    on_remark: Box<dyn Fn(Remark<'_>) + Send + Sync>,
    cut_prompt_warning: Once,
}

/// Why one exchange gave no completion.
enum Miss {
    Refused { refusal: Refusal, words: String, pause: Option<Duration> },
    TimedOut,
    Disconnected(String),
}

impl Client {
    pub fn new(
        endpoint: Endpoint,
        config: &LlmConfig,
        on_remark: impl Fn(Remark<'_>) + Send + Sync + 'static,
    ) -> Result<Client, LlmError> {
        let timeout = Duration::from_secs(config.timeout_seconds.get().min(86_400));
        Ok(Client {
            http: http::for_model(&endpoint.url, timeout).map_err(|error| LlmError::Unavailable(root_cause(error)))?,
            endpoint,
            timeout,
            retries: config.retries,
            gate: Gate::new(config.concurrency.get()),
            dialect: Mutex::default(),
            usage: Mutex::default(),
            on_remark: Box::new(on_remark),
            cut_prompt_warning: Once::new(),
        })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    /// What was spent since this was last called.
    pub fn take_usage(&self) -> Usage {
        std::mem::take(&mut lock(&self.usage))
    }

    /// The model's next message, which is never empty. Blocks while too many others are under way.
    pub fn chat(&self, chat: &Chat) -> Result<Reply, LlmError> {
        let pass = self.gate.enter();
        let mut dialect = *lock(&self.dialect);
        let mut reply = self.negotiate(chat, &mut dialect, &pass)?;
        // Hidden reasoning has used the whole budget.
        if reply.text.is_empty() && reply.is_cut_off {
            dialect.reasoning_tokens = (dialect.reasoning_tokens * 2).clamp(REASONING_TOKENS, 4 * REASONING_TOKENS);
            reply = self.negotiate(chat, &mut dialect, &pass)?;
        }
        match (reply.text.is_empty(), reply.is_cut_off) {
            (false, _) => Ok(reply),
            (true, true) => Err(LlmError::BadReply("it spent all its tokens on reasoning".into())),
            (true, false) => Err(LlmError::BadReply("it was empty".into())),
        }
    }

    fn negotiate(&self, chat: &Chat, dialect: &mut Dialect, pass: &Pass<'_>) -> Result<Reply, LlmError> {
        let (api, mut failures, mut has_timed_out) = (self.endpoint.api, 0, false);
        let mut may_swap = api == LlmApi::OpenAi;
        let (what, advice) = loop {
            pass.wait_for_turn()?;
            let (refusal, words, pause) = match self.exchange(chat, *dialect) {
                Ok(completion) => {
                    // Only what has worked is remembered, so one odd request cannot weaken the rest.
                    lock(&self.dialect).learn(*dialect);
                    self.gate.prove();
                    return Ok(self.account_for(chat, completion));
                }
                Err(Miss::Refused { refusal, words, pause }) => (refusal, words, pause),
                // The server may bill what it did not deliver in time, so this is tried once more at most.
                Err(Miss::TimedOut) if has_timed_out || self.retries == 0 => {
                    break (format!("gave no reply in {} s", self.timeout.as_secs()), "raise `timeout_seconds`");
                }
                Err(Miss::TimedOut) => {
                    has_timed_out = true;
                    continue;
                }
                Err(Miss::Disconnected(cause)) if self.gate.is_proven() => (Refusal::Busy, cause, None),
                Err(Miss::Disconnected(cause)) => {
                    break (format!("cannot be reached ({cause})"), "check the URL, and that the server runs");
                }
            };
            let weaker = dialect.json_mode.weaker(api).filter(|_| chat.schema.is_some());
            // Not every server says that the format is what it objects to.
            let may_be_format = refusal == Refusal::Format || refusal == Refusal::Other && !self.gate.is_proven();
            match (refusal, weaker) {
                (_, Some(weaker)) if may_be_format => dialect.json_mode = weaker,
                (Refusal::TokenParameter, _) if may_swap => {
                    (dialect.wants_completion_tokens, may_swap) = (!dialect.wants_completion_tokens, false);
                }
                (Refusal::Busy, _) => match pause.unwrap_or_else(|| backoff(failures)) {
                    pause if pause > LONGEST_PAUSE => {
                        break (format!("asks for a pause of {} s ({words})", pause.as_secs()), "try again then");
                    }
                    _ if failures == self.retries => {
                        break (format!("is busy or failing ({words})"), "try again later");
                    }
                    pause => {
                        failures += 1;
                        self.pause(pause, &words);
                    }
                },
                (Refusal::NoCredit, _) => break (format!("has no credit left ({words})"), "top up the account"),
                (Refusal::BadKey, _) => break (format!("refused the key ({words})"), "check PERCEPT_LLM_KEY"),
                (Refusal::NotFound, _) => {
                    break (format!("gave no completion ({words})"), "check PERCEPT_LLM_URL, _MODEL and _API");
                }
                _ => return Err(LlmError::Rejected(format!("{} refused a request ({words})", self.endpoint.place()))),
            }
        };
        let error = LlmError::Unavailable(format!("{} {what}; {advice}", self.endpoint.place()));
        self.gate.close(&error);
        Err(error)
    }

    fn pause(&self, pause: Duration, words: &str) {
        if pause >= Duration::from_secs(10) {
            (self.on_remark)(Remark::Notice(&format!("waiting {} s for the model ({words})", pause.as_secs())));
        }
        self.gate.hold_until(Instant::now() + pause);
    }

    fn exchange(&self, chat: &Chat, dialect: Dialect) -> Result<Completion, Miss> {
        let Endpoint { api, url, model, key, .. } = &self.endpoint;
        let mut request = self.http.post(url.clone()).timeout(self.timeout);
        if *api == LlmApi::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (key, api) {
            (None, _) => request,
            (Some(key), LlmApi::OpenAi) => request.bearer_auth(key.reveal()),
            (Some(key), LlmApi::Anthropic) => {
                let mut value = HeaderValue::from_str(key.reveal()).expect("the endpoint has checked its key");
                value.set_sensitive(true);
                request.header("x-api-key", value)
            }
        };
        let response = request.json(&wire::request(*api, model, chat, dialect)).send().map_err(|error| {
            let is_slow = error.is_timeout() && !error.is_connect();
            if is_slow { Miss::TimedOut } else { Miss::Disconnected(self.endpoint.scrub(&root_cause(error))) }
        })?;
        let (status, pause) = (response.status(), refusal::retry_after(response.headers(), SystemTime::now()));
        let mut bytes = Vec::new();
        let read = response.take(LONGEST_BODY_BYTES).read_to_end(&mut bytes);
        read.map_err(|_| Miss::Disconnected("its reply broke off".into()))?;
        let body = String::from_utf8_lossy(&bytes);
        let json: Json = serde_json::from_str(&body).unwrap_or_default();
        let refusal = match (status.is_success(), wire::completion(*api, &json)) {
            (true, Some(completion)) => return Ok(completion),
            // Gateways pass a provider's error on inside a 200.
            (true, None) if json["error"].is_object() => {
                let inner = json["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
                refusal::classify(inner.unwrap_or(500), &body, dialect)
            }
            (true, None) => Refusal::NotFound,
            (false, _) => refusal::classify(status.as_u16(), &body, dialect),
        };
        let words = format!("HTTP {} {}", status.as_u16(), self.endpoint.scrub(&refusal::complaint(&body)));
        Err(Miss::Refused { refusal, words: one_line(&words, 200), pause })
    }

    fn account_for(&self, chat: &Chat, Completion { reply, input_tokens, output_tokens }: Completion) -> Reply {
        let sent = chat.estimate_input_tokens();
        if let Some(read) = input_tokens.filter(|read| sent > 1500 && read * 2 < sent) {
            let warning = format!(
                "the model read {read} tokens of a prompt of about {sent}, so the server may be cutting prompts short; \
                 raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama) or lower `input_tokens`"
            );
            self.cut_prompt_warning.call_once(|| (self.on_remark)(Remark::Warning(&warning)));
        }
        let output_tokens = output_tokens.unwrap_or_else(|| estimate_tokens(&reply.text) as u64);
        *lock(&self.usage) += Usage { requests: 1, input_tokens: input_tokens.unwrap_or(sent), output_tokens };
        Reply { text: self.endpoint.scrub_reply(&reply.text), ..reply }
    }
}

fn backoff(failures: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(3_u32.saturating_pow(failures)).min(LONGEST_BACKOFF)
}

/// The outer errors say only that a request failed, and name its URL.
fn root_cause(error: reqwest::Error) -> String {
    let innermost = std::iter::successors(error.source(), |cause| (*cause).source()).last().map(ToString::to_string);
    innermost.unwrap_or_else(|| error.without_url().to_string())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
