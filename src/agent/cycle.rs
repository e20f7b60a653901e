//! The one loop: ask the model, do what it says, and see to it that this ends.

use serde::{Deserialize, Serialize};

use super::Supervisor;
use crate::model::llm::{Chat, Client, LlmError, Usage};
use crate::util::error::Result;

/// So many wasted steps among the last few are a circle.
const MAX_WASTED: usize = 3;
const AMONG_LAST: usize = 5;

/// One reply of the model, and what came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    /// What the model wrote besides its action.
    pub thoughts: String,
    /// In a run: why it chose the action.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// In a run: what it holds against its own course.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub criticism: String,
    /// The statements or the command. Empty where the reply was of no use.
    pub action: String,
    /// What the model was told of it.
    pub result: String,
    /// The number of an earlier step that did the same, in the same state and with the same result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// Tells apart what the step was done to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) state: String,
}

/// Why the loop stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Ending {
    Finished,
    OutOfSteps,
    OutOfTokens,
    /// It repeated itself, or gave replies of no use.
    InCircles,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub steps: Vec<Step>,
    pub usage: Usage,
}

/// They count from the start of one call, so a resumed run has them anew.
pub struct Limits {
    pub steps: usize,
    pub tokens: u64,
}

/// What the loop is run for.
pub trait Agenda {
    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat>;

    /// Sends the prompt and acts on the reply. The inner error is the model's.
    fn turn(&mut self, client: &Client, chat: Chat) -> Result<std::result::Result<Step, LlmError>>;

    fn is_finished(&self) -> bool;

    fn keep(&mut self, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }
}

pub fn run(
    agenda: &mut dyn Agenda,
    ledger: &mut Ledger,
    limits: &Limits,
    client: &Client,
    supervisor: &dyn Supervisor,
) -> Result<Ending> {
    let (first, spent_before) = (ledger.steps.len(), ledger.usage.tokens());
    for count in 1..=limits.steps {
        let mut chat = agenda.prompt(&ledger.steps, count == limits.steps)?;
        let left = limits
            .tokens
            .saturating_sub(ledger.usage.tokens() - spent_before + chat.estimate_input_tokens());
        if left == 0 {
            return Ok(Ending::OutOfTokens);
        }
        chat.reply_tokens = chat.reply_tokens.min(left);
        let mut step = match agenda.turn(client, chat)? {
            Err(error @ LlmError::BadReply(_)) => {
                Step { result: format!("error: {error}"), ..Step::default() }
            }
            outcome => outcome?,
        };
        let is_same = |earlier: &Step| {
            (&earlier.action, &earlier.state, &earlier.result)
                == (&step.action, &step.state, &step.result)
        };
        step.repeats = ledger
            .steps
            .iter()
            .position(is_same)
            .filter(|_| !step.action.is_empty())
            .map(|index| index + 1);
        ledger.usage += client.take_usage();
        ledger.steps.push(step);
        agenda.keep(ledger)?;
        supervisor.on_step(ledger.steps.len(), &ledger.steps[ledger.steps.len() - 1]);
        if agenda.is_finished() {
            return Ok(Ending::Finished);
        }
        let latest = ledger.steps[first..].iter().rev().take(AMONG_LAST);
        if latest.filter(|step| step.repeats.is_some() || step.action.is_empty()).count()
            >= MAX_WASTED
        {
            return Ok(Ending::InCircles);
        }
    }
    Ok(Ending::OutOfSteps)
}

impl Ending {
    /// In a phrase.
    pub fn describe(self) -> &'static str {
        match self {
            Ending::Finished => "finished",
            Ending::OutOfSteps => "stopped: its steps are spent (--max-steps)",
            Ending::OutOfTokens => "stopped: its tokens are spent (--max-tokens)",
            Ending::InCircles => "stopped: the model went in circles",
        }
    }
}
