//! The loop that `ask` and `run` share: prompt the model, act on its reply, and stop at a limit.

use serde::{Deserialize, Serialize};

use crate::model::llm::{Chat, Client, LlmError, Usage};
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
    /// How many levels deep a goal is split into smaller tasks. By default 2.
    pub depth: Option<usize>,
    /// The agent whose stream of memories a run uses besides the shared stream.
    pub agent: Option<String>,
    /// Globs for the commands and external tools that may run without asking, besides the globs in
    /// the user's config.
    pub allow: Vec<String>,
    /// Write the pending changes of a run that has finished.
    pub apply: bool,
}

/// Follows the agent's work and approves its tool calls. `()` ignores everything and approves
/// nothing.
pub trait Supervisor {
    /// Called once a run has been recorded, and can be resumed by `run_id`.
    fn on_start(&self, _run_id: &str) {}

    /// Called after each step. Steps are numbered from 1.
    fn on_step(&self, _number: usize, _step: &Step) {}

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
    /// The statements or the command. It is empty if the reply could not be used.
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
}

/// The steps taken so far, and the tokens that they cost.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// The steps, oldest first.
    pub steps: Vec<Step>,
    /// The tokens spent on all steps.
    pub usage: Usage,
}

/// A step, or the error that the model's server or reply caused.
pub type Turn = std::result::Result<Step, LlmError>;

/// A conversation with the model that has one purpose, such as answering a question.
pub trait Session {
    /// The default of [`AgentOptions::max_steps`].
    const MAX_STEPS: usize;
    /// The default of [`AgentOptions::max_tokens`].
    const MAX_TOKENS: u64;

    /// Builds the next prompt. `is_last` says that the limit allows no step after this one.
    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat>;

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
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<Ending> {
        let max_steps = options.max_steps.unwrap_or(Self::MAX_STEPS);
        let max_tokens = options.max_tokens.unwrap_or(Self::MAX_TOKENS);
        let first = transcript.steps.len();
        let spent_before = transcript.usage.tokens();
        for count in 1..=max_steps {
            let mut chat = self.prompt(&transcript.steps, count == max_steps)?;
            let spent = transcript.usage.tokens() - spent_before;
            let left = max_tokens.saturating_sub(spent + chat.estimate_input_tokens());
            if left == 0 {
                return Ok(Ending::OutOfTokens);
            }
            chat.reply_tokens = chat.reply_tokens.min(left);
            let mut step = match self.turn(client, chat)? {
                Err(error @ LlmError::BadReply(_)) => {
                    Step { result: format!("error: {error}"), ..Step::default() }
                }
                outcome => outcome?,
            };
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
        }
    }
}
