//! The report on summaries that a run, a dry run or `status` gives.

use serde::Serialize;

use super::author::RunStats;
use super::recipe::Recipe;
use super::run::Coverage;
use crate::model::llm::Usage;
use crate::util::text::counted;

/// How far summaries have come.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SummaryReport {
    /// The configured model, or else the model that last wrote a summary.
    pub model: String,
    /// How many records should have a summary.
    pub objects: u64,
    /// How many of those records have a current summary by that model.
    pub summarised: u64,
    /// How many records have changed since their summary was written.
    pub outdated: u64,
    /// How many files are never sent, because they seem to hold a secret.
    pub withheld_files: u64,
    /// Why this run ended before all was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// How many objects got no usable reply in this run.
    pub failed: u64,
    /// Whether the token cap ended this run.
    #[serde(skip)]
    pub(crate) is_capped: bool,
    #[serde(skip)]
    first_failure: Option<String>,
    /// What this run spent.
    #[serde(skip_serializing_if = "Option::is_none")]
    spent: Option<Usage>,
    spent_in_all: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_cap: Option<u64>,
}

impl SummaryReport {
    /// Reports on the stored summaries, with no run.
    pub(crate) fn new(recipe: &Recipe, coverage: Coverage, spent_in_all: Usage) -> SummaryReport {
        let Coverage { objects, summarised, outdated, withheld_files } = coverage;
        let model = recipe.settings.model.clone();
        SummaryReport {
            model,
            objects,
            summarised,
            outdated,
            withheld_files,
            spent_in_all,
            ..SummaryReport::default()
        }
    }

    /// Adds the outcome of a run.
    pub(crate) fn after(
        self,
        RunStats { usage, stop, failed, first_failure, is_capped, .. }: RunStats,
    ) -> SummaryReport {
        SummaryReport {
            spent: Some(usage),
            stopped: stop,
            failed,
            first_failure,
            is_capped,
            ..self
        }
    }

    /// Adds the estimate of a dry run.
    pub(crate) fn estimating(self, estimate: Usage, token_cap: Option<u64>) -> SummaryReport {
        SummaryReport { estimate: Some(estimate), token_cap, ..self }
    }

    /// Returns the tokens that this run spent.
    pub(crate) fn tokens_spent(&self) -> u64 {
        self.spent.map_or(0, |spent| spent.tokens())
    }

    /// Returns the most important warning about the run, if there is any.
    pub(crate) fn trouble(&self) -> Option<String> {
        let failures = |first: &String| {
            format!(
                "no summary for {}, which the next `index` asks for again; {first}",
                counted(self.failed as usize, "object")
            )
        };
        let stop = |reason: &String| {
            format!("summaries stopped, and the index is complete without them: {reason}")
        };
        self.stopped.as_ref().map(stop).or_else(|| self.first_failure.as_ref().map(failures))
    }

    /// Describes the report in a sentence or two.
    pub fn describe(&self) -> String {
        let SummaryReport { model, objects, summarised, outdated, .. } = self;
        let mut text = format!("{summarised} of {objects} objects summarised by {model}");
        if *outdated > 0 {
            text += &format!(", {outdated} outdated");
        }
        if self.withheld_files > 0 {
            text +=
                &format!("; {} withheld as secret", counted(self.withheld_files as usize, "file"));
        }
        text += &match (self.estimate, self.spent) {
            (Some(estimate), _) if estimate.requests == 0 => ". No request would be sent.".into(),
            (Some(estimate), _) => format!(". The rest would take about {}.", cost(estimate)),
            (_, Some(spent)) if spent.requests == 0 => ". Nothing was spent.".into(),
            (_, Some(spent)) => format!(". Spent: {}.", cost(spent)),
            (None, None) => format!(". Spent in all: {}.", cost(self.spent_in_all)),
        };
        if let Some(cap) = self
            .token_cap
            .filter(|cap| self.estimate.is_some_and(|estimate| estimate.tokens() > *cap))
        {
            text += &format!(" One run stops at {cap} tokens; --yes or --max-tokens lifts that.");
        }
        text
    }
}

fn cost(usage: Usage) -> String {
    let Usage { requests, input_tokens, output_tokens } = usage;
    let requests = counted(requests as usize, "request");
    format!("{requests} and {} tokens ({input_tokens} in, {output_tokens} out)", usage.tokens())
}
