//! The prompts of a run, and what is done with the model's replies.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::agent::commands::{Command, MAX_COMMANDS, Results, list, text};
use crate::agent::model_view;
use crate::agent::record::Run;
use crate::agent::session::{AgentOptions, Ending, Session, Step, Supervisor, Transcript, Turn};
use crate::agent::tools::{ToolDocument, ToolRunner, describe_problems};
use crate::model::llm::{Chat, Client};
use crate::model::prompts::{Prompts, object};
use crate::project::{Audience, Project, RecallOptions, RunStore};
use crate::util::error::{Error, Result};

const DEFAULT_DEPTH: usize = 2;
const MAX_TASKS: usize = 6;
/// How many memories are recalled for a task.
const MAX_RECALLED: usize = 3;
/// The budget of what `explore` finds for the goal.
const FACT_TOKENS: usize = 2500;
const STEP_TOKENS: u64 = 4000;

/// A run that is under way.
pub(super) struct RunSession<'a> {
    project: &'a Project,
    run: &'a mut Run,
    options: &'a AgentOptions,
    tools: ToolRunner<'a>,
    prompts: Prompts,
    /// The plan as the model last saw it.
    told_plan: Json,
    /// The tools and memories that the history has already.
    told: FxHashSet<String>,
    /// The fingerprint of the changes whose problems the model saw when it last tried to finish.
    warned_of: Option<String>,
}

/// The model's reply.
#[derive(Serialize, Deserialize)]
struct Decision {
    thoughts: String,
    reasoning: String,
    criticism: String,
    scratchpad: String,
    plan: Vec<String>,
    commands: Vec<Command>,
}

impl<'a> RunSession<'a> {
    /// Prepares the tools and prompts, and records the run so that it can be resumed.
    pub fn start(
        project: &'a Project,
        run: &'a mut Run,
        options: &'a AgentOptions,
        supervisor: &'a dyn Supervisor,
    ) -> Result<RunSession<'a>> {
        let session = RunSession {
            project,
            run,
            options,
            tools: ToolRunner::new(project, options, supervisor)?,
            prompts: project.llm.prompts()?,
            told_plan: Json::Null,
            told: FxHashSet::default(),
            warned_of: None,
        };
        RunStore(project).put(session.run)?;
        supervisor.on_start(&session.run.id);
        Ok(session)
    }

    /// What the model has to know of the run's state. Tools and memories are chosen anew for each
    /// task, and each is told once.
    fn state(&mut self, steps_left: usize) -> Result<Json> {
        let Run { plan, changes, .. } = &*self.run;
        let mut state = json!({ "current": plan.current(), "staged": changes.paths(), "steps_left": steps_left, "plan": [] });
        if self.told_plan == json!(plan) {
            return Ok(state);
        }
        (self.told_plan, state["plan"]) = (json!(plan), json!(plan));
        let task = &plan.current_task().task;
        let tools = self
            .tools
            .external(task)
            .into_iter()
            .filter(|tool| self.told.insert(tool.name.clone()));
        state["tools"] = tools.map(ToolDocument::describe).collect();
        let options = RecallOptions {
            agent: self.options.agent.clone(),
            limit: Some(MAX_RECALLED),
            audience: Audience::Model,
            ..RecallOptions::default()
        };
        let memories = self.project.memories().recall(task, &options)?.into_iter();
        let memories = memories.filter(|memory| self.told.insert(memory.text.clone()));
        state["memories"] =
            memories.map(|memory| json!({ "text": memory.text, "stale": memory.stale })).collect();
        Ok(state)
    }

    fn act(&mut self, decision: Decision) -> Result<Step> {
        let Decision { thoughts, reasoning, criticism, scratchpad, plan, commands } = decision;
        if !scratchpad.is_empty() {
            self.run.scratchpad = scratchpad;
        }
        if !plan.is_empty() {
            self.run.plan.revise(plan);
        }
        let actions = commands.iter().map(Command::describe).collect_vec();
        let mut state = self.run.changes.fingerprint();
        if commands.iter().any(|command| command.name == "done") {
            state += &format!(" {}", self.run.plan.current());
        }
        let mut results = Results::default();
        for (command, action) in commands.into_iter().zip(&actions) {
            let outcome = match command.name.as_str() {
                _ if self.is_finished() => break,
                // The model said this before it knew of the failure.
                "done" | "finish" if results.has_failed => {
                    Err(Error::new("tool", "not run, since a command before it failed"))
                }
                _ => self.execute(command),
            };
            results.add(action.clone(), outcome)?;
        }
        let result = results.describe();
        Ok(Step {
            thoughts,
            reasoning,
            criticism,
            action: actions.join("; "),
            result,
            state,
            repeats: None,
        })
    }

    fn execute(&mut self, command: Command) -> Result<String> {
        let call = self.tools.check(&command.name, command.arguments)?;
        match call.name.as_str() {
            "split" => {
                let max_depth = self.options.depth.unwrap_or(DEFAULT_DEPTH);
                let parts =
                    call.text("tasks").lines().map(str::trim).filter(|task| !task.is_empty());
                let has_split = self
                    .run
                    .plan
                    .split(parts.take(MAX_TASKS).map(String::from).collect(), max_depth);
                Ok(if has_split {
                    "On to its first part."
                } else {
                    "It stays one task. Work on it as it is."
                }
                .into())
            }
            "done" => {
                self.run.plan.complete(call.text("result"));
                Ok(match self.run.plan.current() {
                    0 => "No task is left. Run check, then finish.".into(),
                    _ => "On to the next task.".into(),
                })
            }
            "finish" => self.finish(call.text("report")),
            _ => self.tools.call(&call, &mut self.run.changes),
        }
    }

    /// Ends the run, unless its changes cause problems that the model has not been told of yet.
    fn finish(&mut self, report: &str) -> Result<String> {
        let problems = self.project.new_problems(&self.run.changes, Audience::Model)?;
        let state = Some(self.run.changes.fingerprint());
        if !problems.is_empty() && self.warned_of != state {
            self.warned_of = state;
            return Ok(describe_problems(&problems)
                + "Mend that, or call finish again and say why it stays.");
        }
        self.run.report = Some(report.into());
        self.run.ending = Some(Ending::Finished);
        Ok(String::new())
    }
}

impl Session for RunSession<'_> {
    const MAX_STEPS: usize = 40;
    const MAX_TOKENS: u64 = 400_000;

    fn frame(&self) -> Result<Chat> {
        let reply = json!({
            "thoughts": text(600), "reasoning": text(600), "criticism": text(600),
            "scratchpad": text(1900), "plan": list(text(300), MAX_TASKS),
            "commands": Command::schema()
        });
        let tools = self.tools.built_in().map(ToolDocument::describe).collect_vec();
        let map = model_view::map(self.project)?;
        let context = json!({ "tools": tools, "map": map, "most_commands": MAX_COMMANDS });
        Ok(Chat {
            system: self.prompts.render("run-system", &context)?,
            messages: Vec::new(),
            reply_tokens: STEP_TOKENS,
            schema: Some(object(reply)),
            is_continued: true,
        })
    }

    fn opening(&mut self, earlier: &[Step], steps_left: usize) -> Result<String> {
        (self.told_plan, self.told) = Default::default();
        let mut context = self.state(steps_left)?;
        let Run { goal, scratchpad, approaches, failures, .. } = &*self.run;
        (context["approach"], context["failures"]) = (json!(approaches.first()), json!(failures));
        context["facts"] = model_view::facts(self.project, goal, FACT_TOKENS)?.into();
        (context["goal"], context["scratchpad"], context["earlier"]) =
            (json!(goal), json!(scratchpad), json!(earlier));
        self.prompts.render("run-opening", &context)
    }

    fn feedback(&mut self, step: &Step, steps_left: usize) -> Result<String> {
        let mut context = self.state(steps_left)?;
        context["step"] = json!(step);
        self.prompts.render("run-step", &context)
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn> {
        match client.ask_for::<Decision>(chat) {
            Ok(decision) => {
                let reply = json!(decision).to_string();
                Ok(Ok((self.act(decision)?, reply)))
            }
            Err(error) => Ok(Err(error)),
        }
    }

    fn is_finished(&self) -> bool {
        self.run.ending.is_some()
    }

    fn save(&mut self, transcript: &Transcript) -> Result<()> {
        self.run.transcript.clone_from(transcript);
        self.run.charts.extend(self.tools.take_charts());
        RunStore(self.project).put(self.run)
    }
}
