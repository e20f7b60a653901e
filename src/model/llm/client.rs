//! Sends a chat to a model, and retries or adapts the request for as long as that can help.

use std::sync::Once;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::limiter::{Permit, RequestLimiter};
use super::wire::{self, Completion, Dialect, FinishReason};
use super::{
    Chat, Endpoint, LlmError, Message, Refusal, Remark, Reply, RequestError, Usage, estimate_tokens,
};
use crate::config::{LlmApi, LlmConfig};
use crate::util::http::{self, Backoff, GiveUp};
use crate::util::text::one_line;

const REASONING_TOKENS: u64 = 6000;
/// After this many 500s for one request, a probe tells whether the request or the server is at
/// fault.
const FAILURES_BEFORE_PROBE: u32 = 3;
/// What to tell a user whose server has too short a context.
pub(super) const CONTEXT_ADVICE: &str =
    "raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama) or lower `input_tokens`";

/// A client for one server and model, which any number of threads can share. After
/// [`LlmError::Unavailable`], make a new client to try again.
pub struct Client {
    endpoint: Endpoint,
    http: reqwest::blocking::Client,
    timeout: Duration,
    retries: u32,
    limiter: RequestLimiter,
    dialect: Mutex<Dialect>,
    usage: Mutex<Usage>,
    on_remark: Box<dyn Fn(Remark<'_>) + Send + Sync>,
    cut_prompt_warning: Once,
}

impl Client {
    /// Makes a client without contacting the server. `on_remark` receives warnings and notices.
    pub fn new(
        endpoint: Endpoint,
        config: &LlmConfig,
        on_remark: impl Fn(Remark<'_>) + Send + Sync + 'static,
    ) -> Result<Client, LlmError> {
        let timeout = Duration::from_secs(config.timeout_seconds.get().min(86_400));
        Ok(Client {
            http: http::client(endpoint.server.url(), timeout)
                .map_err(|error| LlmError::Unavailable(http::root_cause(&error)))?,
            endpoint,
            timeout,
            retries: config.retries,
            limiter: RequestLimiter::new(config.concurrency.get()),
            dialect: Mutex::default(),
            usage: Mutex::default(),
            on_remark: Box::new(on_remark),
            cut_prompt_warning: Once::new(),
        })
    }

    /// Returns the model's name.
    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    /// Returns what was spent since the last call.
    pub fn take_usage(&self) -> Usage {
        std::mem::take(&mut self.usage.lock())
    }

    /// Returns the model's next message, which is never empty. Blocks while too many other requests
    /// are under way.
    pub fn chat(&self, chat: &Chat) -> Result<Reply, LlmError> {
        let permit = self.limiter.acquire();
        let mut dialect = *self.dialect.lock();
        let mut reply = self.negotiate(chat, &mut dialect, &permit)?;
        // An empty reply that was cut off means that reasoning used the whole budget.
        if reply.text.is_empty() && reply.is_cut_off {
            dialect.reasoning_tokens =
                (dialect.reasoning_tokens * 2).clamp(REASONING_TOKENS, 4 * REASONING_TOKENS);
            match self.negotiate(chat, &mut dialect, &permit) {
                // The server has no room for the larger budget, so the first reply stands.
                Err(LlmError::Rejected(_)) => {}
                outcome => reply = outcome?,
            }
        }
        match (reply.text.is_empty(), reply.is_cut_off) {
            (false, _) => Ok(reply),
            (true, true) => Err(LlmError::BadReply(
                "it spent all its tokens on reasoning, or never came to an end".into(),
            )),
            (true, false) => Err(LlmError::BadReply("it was empty".into())),
        }
    }

    fn negotiate(
        &self,
        chat: &Chat,
        dialect: &mut Dialect,
        permit: &Permit<'_>,
    ) -> Result<Reply, LlmError> {
        let (api, place) = (self.endpoint.api, self.endpoint.server.place());
        let (mut backoff, mut has_timed_out, mut may_swap) =
            (Backoff::new(self.retries), false, api == LlmApi::OpenAi);
        let (mut failures, mut is_server_sound) = (0, false);
        let (what, advice) = loop {
            permit.wait_for_turn()?;
            let (refusal, words, pause) = match self.exchange(chat, *dialect) {
                Ok(Completion { ending: FinishReason::Interrupted(cause), .. }) => {
                    (Refusal::Busy, format!("its reply ended with `{cause}`"), None)
                }
                Ok(completion) => {
                    // Only a dialect that has worked is remembered, so that one odd request cannot
                    // weaken the others.
                    self.dialect.lock().learn(*dialect);
                    self.limiter.mark_answered();
                    return self.reply(chat, completion);
                }
                Err(RequestError::Refused { refusal, status, words, pause }) => {
                    (refusal, format!("HTTP {status} {words}").trim_end().to_owned(), pause)
                }
                // The server may bill a reply that came too late, so a timeout is retried only
                // once.
                Err(RequestError::TimedOut) if has_timed_out || self.retries == 0 => {
                    break (
                        format!("gave no reply in {} s", self.timeout.as_secs()),
                        "raise `timeout_seconds`",
                    );
                }
                Err(RequestError::TimedOut) => {
                    has_timed_out = true;
                    continue;
                }
                Err(RequestError::Unreachable(cause) | RequestError::Disconnected(cause)) => {
                    match self.limiter.has_answered() {
                        true => (Refusal::Busy, cause, None),
                        false => {
                            break (
                                format!("cannot be reached ({cause})"),
                                "check the URL, and that the server runs",
                            );
                        }
                    }
                }
            };
            let rejected = || format!("{place} refused a request ({words})");
            if refusal == Refusal::Failed {
                if is_server_sound {
                    return Err(LlmError::Rejected(rejected()));
                }
                failures += 1;
                is_server_sound = failures == FAILURES_BEFORE_PROBE && self.probe(*dialect);
                if is_server_sound {
                    // The server may have recovered just now, so the request gets one more try.
                    continue;
                }
            }
            let weaker = dialect.json_mode.weaker(api).filter(|_| chat.schema.is_some());
            // Not every server says that the format is what it objects to.
            let may_be_format = refusal == Refusal::Format
                || refusal == Refusal::Other && !self.limiter.has_answered();
            match (refusal, weaker) {
                (_, Some(weaker)) if may_be_format => dialect.json_mode = weaker,
                (Refusal::TokenParameter, _) if may_swap => {
                    (dialect.wants_completion_tokens, may_swap) =
                        (!dialect.wants_completion_tokens, false);
                }
                (Refusal::Busy | Refusal::Failed, _) => match backoff.next_pause(pause) {
                    Ok(pause) => self.pause(pause, &words),
                    Err(GiveUp::PauseTooLong(pause)) => {
                        break (
                            format!("asks for a pause of {} s ({words})", pause.as_secs()),
                            "try again then",
                        );
                    }
                    Err(GiveUp::OutOfRetries) => {
                        break (format!("is busy or failing ({words})"), "try again later");
                    }
                },
                (Refusal::Content, _) => return Err(LlmError::Declined(rejected())),
                (Refusal::Forbidden, _) if self.probe(*dialect) => {
                    return Err(LlmError::Declined(rejected()));
                }
                (Refusal::NoCredit, _) => {
                    break (format!("has no credit left ({words})"), "top up the account");
                }
                (Refusal::BadKey | Refusal::Forbidden, _) => {
                    break (format!("refused the key ({words})"), "check PERCEPT_LLM_KEY");
                }
                (Refusal::NotFound, _) => {
                    break (
                        format!("gave no completion ({words})"),
                        "check PERCEPT_LLM_URL, _MODEL and _API",
                    );
                }
                _ => return Err(LlmError::Rejected(rejected())),
            }
        };
        let error = LlmError::Unavailable(format!("{place} {what}; {advice}"));
        self.limiter.close(&error);
        Err(error)
    }

    /// Whether the server accepts a request that holds none of the project's text.
    fn probe(&self, dialect: Dialect) -> bool {
        let messages = vec![Message::User("Say OK.".into())];
        let chat = Chat {
            system: String::new(),
            messages,
            reply_tokens: 16,
            schema: None,
            is_continued: false,
        };
        matches!(
            self.exchange(&chat, dialect),
            Ok(_) | Err(RequestError::Refused { refusal: Refusal::TokenParameter, .. })
        )
    }

    fn pause(&self, pause: Duration, words: &str) {
        if pause >= Duration::from_secs(10) {
            (self.on_remark)(Remark::Notice(&format!(
                "waiting {} s for the model ({words})",
                pause.as_secs()
            )));
        }
        self.limiter.pause_until(Instant::now() + pause);
    }

    fn exchange(&self, chat: &Chat, dialect: Dialect) -> Result<Completion, RequestError> {
        let Endpoint { api, model, server } = &self.endpoint;
        let request = wire::request(*api, model, chat, dialect);
        let completion = server
            .post(&self.http, request, self.timeout, |body| wire::completion(*api, chat, body))?;
        *self.usage.lock() += Usage {
            requests: 1,
            input_tokens: completion.input_tokens.unwrap_or_else(|| chat.estimate_input_tokens()),
            output_tokens: completion
                .output_tokens
                .unwrap_or_else(|| estimate_tokens(&completion.text) as u64),
        };
        Ok(completion)
    }

    fn reply(
        &self,
        chat: &Chat,
        Completion { text, ending, input_tokens, .. }: Completion,
    ) -> Result<Reply, LlmError> {
        let (server, sent) = (&self.endpoint.server, chat.estimate_input_tokens());
        let cut_to = input_tokens.filter(|read| sent > 1500 && *read < chat.min_input_tokens());
        if let Some(read) = cut_to {
            let warning = format!(
                "the model read {read} tokens of a prompt of about {sent}, so the server is \
                 cutting prompts short; {CONTEXT_ADVICE}"
            );
            self.cut_prompt_warning.call_once(|| (self.on_remark)(Remark::Warning(&warning)));
        }
        match ending {
            FinishReason::Refused(words) => {
                let words = one_line(&server.scrub_reply(&words), 200);
                Err(LlmError::Declined(format!("the model refused a request ({words})")))
            }
            FinishReason::ContextFull if text.is_empty() || chat.schema.is_some() => {
                Err(LlmError::Rejected(format!("the model's context is full; {CONTEXT_ADVICE}")))
            }
            ending => Ok(Reply {
                text: server.scrub_reply(&text),
                is_cut_off: ending != FinishReason::Complete,
                is_prompt_cut: cut_to.is_some(),
            }),
        }
    }
}
