//! Works towards a goal, in the manner of AutoGPT and Decomposed Prompting.
//!
//! A run's changes to files stay pending until they are applied. Each step is recorded, so that a
//! run can be resumed.

mod session;

use super::Agent;
use super::plan::Plan;
use super::record::{Goal, Run};
use super::report::RunReport;
use super::session::{AgentOptions, Ending, Session, Supervisor};
use super::tools::describe_problems;
use crate::project::{Audience, RunStore};
use crate::record::Severity;
use crate::util::error::{Error, Result};
use session::RunSession;

impl Agent<'_> {
    /// Has the language model work towards a goal. Without [`AgentOptions::apply`], no file of the
    /// project is written.
    pub fn run(
        &self,
        goal: &Goal,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<RunReport> {
        let project = self.project;
        let mut run = Run::of(goal, false, project)?;
        let (first_step, spent) = (run.transcript.steps.len(), run.transcript.usage.tokens());
        if let Some(count) =
            options.branches.filter(|count| *count > 1 && matches!(goal, Goal::New(_)))
        {
            (run.approaches, run.transcript.usage) = self.plans(&run.goal, count, options)?;
        }
        while run.ending != Some(Ending::Finished) {
            let client = project.llm.required_client()?;
            let mut transcript = run.transcript.clone();
            let resume = format!("`percept run --resume {}` goes on from here", run.id);
            let left = AgentOptions {
                max_steps: Some(
                    options.max_steps.unwrap_or(RunSession::MAX_STEPS)
                        - (transcript.steps.len() - first_step),
                ),
                max_tokens: Some(
                    options
                        .max_tokens
                        .unwrap_or(RunSession::MAX_TOKENS)
                        .saturating_sub(transcript.usage.tokens() - spent),
                ),
                ..options.clone()
            };
            run.ending = None;
            let ending = RunSession::start(project, &mut run, options, supervisor)?
                .drive(
                    &mut transcript,
                    &client,
                    project.llm.config.context_tokens.get(),
                    &left,
                    supervisor,
                )
                .map_err(|error| Error { hint: error.hint.or(Some(resume)), ..error })?;
            run.ending = Some(ending);
            let has_backed_out = matches!(ending, Ending::Finished | Ending::InCircles)
                && self.back_out(&mut run)?;
            RunStore(project).put(&run)?;
            if !has_backed_out {
                break;
            }
        }
        RunReport::conclude(project, run, options)
    }

    /// Lists the recorded runs, newest first, without their diffs, problems and citations.
    pub fn runs(&self) -> Result<Vec<RunReport>> {
        Ok(Run::recorded("", self.project)?.iter().map(RunReport::brief).collect())
    }

    /// Drops the staged changes for the next plan, if there is one and they cause errors.
    fn back_out(&self, run: &mut Run) -> Result<bool> {
        if run.approaches.len() < 2 {
            return Ok(false);
        }
        let mut errors = self.project.new_problems(&run.changes, Audience::Model)?;
        errors.retain(|problem| problem.severity == Severity::Error);
        if !errors.is_empty() {
            let failure = format!("{}\n{}", run.approaches.remove(0), describe_problems(&errors));
            run.failures.push(failure);
            (run.changes, run.report, run.ending, run.scratchpad) = Default::default();
            run.plan = Plan::of(&run.goal);
            run.transcript.begin_anew();
        }
        Ok(!errors.is_empty())
    }
}
