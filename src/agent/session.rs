//! The loop that `ask`, `run` and a team's members share: prompt the model, act on its reply, and stop at a limit.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::history::History;
use crate::model::llm::{Chat, Client, LlmError, Message, Usage};
use crate::util::error::Result;

/// The model is going in circles when this many of the latest [`RECENT_STEPS`] steps are wasted.
const MAX_WASTED_STEPS: usize = 3;
const RECENT_STEPS: usize = 5;

/// The limits and permissions of a question or a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AgentOptions {
    /// How often the model may be asked. By default 8 for a question and 40 for a run.
    pub max_steps: Option<usize>,
    /// How many tokens the model may read and write. By default 100,000 for a question and 400,000
    /// for a run.
    pub max_tokens: Option<u64>,
    /// How many levels deep a goal may be split into smaller tasks. By default 2.
    pub depth: Option<usize>,
    /// The agent whose stream of memories a run uses besides the shared stream.
    pub agent: Option<String>,
    /// Globs for the commands and external tools that may run without asking, besides the globs in
    /// the user's config.
    pub allow: Vec<String>,
    /// Write the pending changes of a run that has finished.
    pub apply: bool,
    /// How many plans a run chooses among. It backs out of one whose changes cause errors.
    pub branches: Option<usize>,
    /// How long a program of `calc` may run. By default 20 seconds.
    pub calc_seconds: Option<u64>,
    /// The `percept` program, of which `calc` starts another process. By default it is looked for on
    /// the path.
    pub program: Option<PathBuf>,
}

/// Follows the agent's work and approves its tool calls. `()` ignores everything and approves
/// nothing.
pub trait Supervisor {
    /// Called once a run has been recorded, and can be resumed by `run_id`.
    fn on_start(&self, _run_id: &str) {}

    /// Called after each step. Steps are numbered from 1.
    fn on_step(&self, _number: usize, _step: &Step) {}

    /// Called for each message of a team.
    fn on_message(&self, _message: &TeamMessage) {}

    /// Returns the user's reply to what a team said last, or `None` if the run has to wait for it.
    fn asks(&self, _question: &str) -> Option<String> {
        None
    }

    /// Returns whether a command or external tool that no allow-list names may run this once.
    fn approves(&self, _call: &str) -> bool {
        false
    }
}

impl Supervisor for () {}

/// One reply of the model, and what came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    /// What the model wrote besides its action.
    pub thoughts: String,
    /// In a run, why the model chose the action.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// In a run, the model's criticism of its own approach.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub criticism: String,
    /// The statements or the commands. It is empty if the reply could not be used.
    pub action: String,
    /// The result of the action, as the model was shown it.
    pub result: String,
    /// The number of an earlier step with the same action, state and result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// A fingerprint of the state before the action. The same action in another state is no repeat.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) state: String,
}

/// Something that a team's member or manager said or did.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TeamMessage {
    /// Whose it is.
    pub speaker: String,
    /// The call of a tool, if `text` is its result.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// What was said, or what the call gave.
    pub text: String,
}

/// Why the agent stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// The model answered the question, or said that the goal is reached.
    Finished,
    /// [`AgentOptions::max_steps`] was reached.
    OutOfSteps,
    /// [`AgentOptions::max_tokens`] was reached.
    OutOfTokens,
    /// The model repeated itself, or gave replies that could not be used.
    InCircles,
    /// A team waits for the user's reply.
    Waiting,
    /// Every path of thoughts was judged to lead nowhere.
    DeadEnd,
}

/// The steps taken so far, and the tokens that they cost.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// The steps, oldest first.
    pub steps: Vec<Step>,
    /// The tokens spent on all steps.
    pub usage: Usage,
    #[serde(default)]
    history: History,
}

/// A step with the reply that it came from, or the error that the model's server or reply caused.
pub type Turn = std::result::Result<(Step, String), LlmError>;

/// A conversation with the model that has one purpose, such as answering a question.
pub trait Session {
    /// The default of [`AgentOptions::max_steps`].
    const MAX_STEPS: usize;
    /// The default of [`AgentOptions::max_tokens`].
    const MAX_TOKENS: u64;

    /// Builds what all requests share, which is everything but the messages.
    fn frame(&self) -> Result<Chat>;

    /// Writes the first message. It has a line for each of the `earlier` steps, which are no longer
    /// shown whole.
    fn opening(&mut self, earlier: &[Step], steps_left: usize) -> Result<String>;

    /// Tells the model what came of its last step. `steps_left` includes the one that it is to take.
    fn feedback(&mut self, step: &Step, steps_left: usize) -> Result<String>;

    /// Sends the prompt and acts on the reply.
    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn>;

    /// Returns whether the model has said that it is done.
    fn is_finished(&self) -> bool;

    /// Called after each step, so that a session can store its progress.
    fn save(&mut self, _transcript: &Transcript) -> Result<()> {
        Ok(())
    }

    /// Takes steps until the session is finished or a limit is reached. The limits count from the
    /// start of this call, so a resumed run gets them afresh.
    fn drive(
        &mut self,
        transcript: &mut Transcript,
        client: &Client,
        context_tokens: u64,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<Ending> {
        let max_steps = options.max_steps.unwrap_or(Self::MAX_STEPS);
        let max_tokens = options.max_tokens.unwrap_or(Self::MAX_TOKENS);
        let (first, spent_before) = (transcript.steps.len(), transcript.usage.tokens());
        let frame = Chat { is_continued: true, ..self.frame()? };
        let mut room = context_tokens.saturating_sub(frame.estimate_input_tokens());
        for steps_left in (1..=max_steps).rev() {
            let Transcript { steps, history, usage } = transcript;
            match steps.last().filter(|_| history.steps() > 0) {
                Some(last) => history.push(Message::User(self.feedback(last, steps_left)?)),
                None => history.restart(self.opening(steps, steps_left)?, 0),
            }
            let (mut step, reply) = loop {
                let kept = history.steps_within(room / 2);
                if history.tokens() > room && kept < history.steps() {
                    history.restart(self.opening(&steps[..steps.len() - kept], steps_left)?, kept);
                }
                let mut chat = Chat { messages: history.messages(), ..frame.clone() };
                let left = max_tokens
                    .saturating_sub(usage.tokens() - spent_before + chat.estimate_input_tokens());
                if left == 0 {
                    return Ok(Ending::OutOfTokens);
                }
                chat.reply_tokens = chat.reply_tokens.min(left);
                match self.turn(client, chat)? {
                    // The server's context may be smaller than the setting.
                    Err(LlmError::Rejected(_)) if history.steps() > 1 => {
                        room = history.tokens() * 2 / 3
                    }
                    Err(error @ LlmError::BadReply(_)) => {
                        break (
                            Step { result: format!("error: {error}"), ..Step::default() },
                            "…".into(),
                        );
                    }
                    outcome => break outcome?,
                }
            };
            history.push(Message::Assistant(reply));
            step.repeats =
                transcript.steps.iter().position(|old| step.is_repeat_of(old)).map(|at| at + 1);
            transcript.usage += client.take_usage();
            transcript.steps.push(step.clone());
            self.save(transcript)?;
            supervisor.on_step(transcript.steps.len(), &step);
            if self.is_finished() {
                return Ok(Ending::Finished);
            }
            let recent = transcript.steps[first..].iter().rev().take(RECENT_STEPS);
            let wasted = recent.filter(|step| step.repeats.is_some() || step.action.is_empty());
            if wasted.count() >= MAX_WASTED_STEPS {
                return Ok(Ending::InCircles);
            }
        }
        Ok(Ending::OutOfSteps)
    }
}

impl Transcript {
    /// Has the next step begin a new conversation, in which the earlier ones have a line each.
    pub fn begin_anew(&mut self) {
        self.history = History::default();
    }
}

impl Step {
    fn is_repeat_of(&self, old: &Step) -> bool {
        !self.action.is_empty()
            && self.action == old.action
            && self.state == old.state
            && self.result == old.result
    }
}

impl Ending {
    /// Describes the ending in a phrase.
    pub fn describe(self) -> &'static str {
        match self {
            Ending::Finished => "finished",
            Ending::OutOfSteps => "stopped: its steps are spent (--max-steps)",
            Ending::OutOfTokens => "stopped: its tokens are spent (--max-tokens)",
            Ending::InCircles => "stopped: the model went in circles",
            Ending::Waiting => "waits for your reply",
            Ending::DeadEnd => "stopped: every path was a dead end",
        }
    }
}
