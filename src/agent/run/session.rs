//! The prompts of a run, and what is done with the model's replies.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Run;
use crate::agent::model_view;
use crate::agent::plan::Task;
use crate::agent::session::{AgentOptions, Ending, Session, Step, Supervisor, Transcript, Turn};
use crate::agent::tools::{Argument, Call, ToolDocument, ToolRunner, describe_problems};
use crate::model::llm::{Chat, Client};
use crate::model::prompts::{Prompts, object};
use crate::project::{Audience, Project, RecallOptions, RunStore, Sensitivity, text_schema};
use crate::util::error::Result;

const DEFAULT_DEPTH: usize = 2;
const MAX_TASKS: usize = 6;
/// How many of the latest steps the prompt shows whole.
const WHOLE_STEPS: usize = 3;
/// How many of the latest steps the prompt shows at all. Those not shown whole get a line each.
const LISTED_STEPS: usize = 15;
/// How many memories, and how many older steps, are added to the prompt for their relevance.
const MAX_RECALLED: usize = 3;
const PLAN_TOKENS: u64 = 500;
const STEP_TOKENS: u64 = 3000;

/// A run that is under way.
pub(super) struct RunSession<'a> {
    project: &'a Project,
    run: &'a mut Run,
    options: &'a AgentOptions,
    tools: ToolRunner<'a>,
    prompts: Prompts,
    /// The overview of the project that every prompt includes.
    map: String,
    /// Whether the last prompt asked the model to split a task, instead of to act.
    is_planning: bool,
    /// The task that `memories` were recalled for.
    recalled_for: Option<String>,
    memories: Json,
    /// The fingerprint of the changes whose problems the model saw when it last tried to finish.
    warned_of: Option<String>,
}

/// The model's reply when it is asked to split a task.
#[derive(Deserialize)]
struct Split {
    tasks: Vec<Task>,
}

/// The model's reply when it is asked to act.
#[derive(Deserialize)]
struct Decision {
    thoughts: String,
    reasoning: String,
    criticism: String,
    scratchpad: String,
    plan: Vec<String>,
    command: Command,
}

#[derive(Deserialize)]
struct Command {
    name: String,
    arguments: Vec<Argument>,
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
            map: model_view::map(project)?,
            is_planning: false,
            recalled_for: None,
            memories: Json::Null,
            warned_of: None,
        };
        RunStore(project).put(session.run)?;
        supervisor.on_start(&session.run.id);
        Ok(session)
    }

    /// Returns the memories that are relevant to `task`. They are recalled once for each task.
    fn recall(&mut self, task: String) -> Result<Json> {
        if self.recalled_for.as_ref() != Some(&task) {
            let options = RecallOptions {
                agent: self.options.agent.clone(),
                limit: Some(MAX_RECALLED),
                audience: Audience::Model,
                ..RecallOptions::default()
            };
            let memories = self.project.memories().recall(&task, &options)?.into_iter();
            self.memories = memories
                .map(|memory| json!({ "text": memory.text, "stale": memory.stale }))
                .collect();
            self.recalled_for = Some(task);
        }
        Ok(self.memories.clone())
    }

    /// Returns the steps that the prompt shows: the latest, and older ones relevant to `focus`.
    fn history(&self, steps: &[Step], focus: &str) -> Json {
        let old = &steps[..steps.len().saturating_sub(WHOLE_STEPS)];
        let texts: Vec<String> =
            old.iter().map(|step| format!("{} {}", step.action, step.result)).collect();
        let mut recalled =
            self.project.vectors.likeness(Sensitivity::Public, &[focus], &texts).best();
        recalled.truncate(MAX_RECALLED);
        let shown = steps.iter().enumerate().filter_map(|(index, step)| {
            let is_recalled = recalled.contains(&index);
            (is_recalled || index + LISTED_STEPS >= steps.len()).then(|| {
                json!({
                    "number": index + 1, "action": step.action, "result": step.result,
                    "repeats": step.repeats, "is_whole": index >= old.len(),
                    "is_recalled": is_recalled
                })
            })
        });
        shown.collect()
    }

    fn split(&mut self, Split { tasks }: Split) -> Step {
        let action = format!("plan: {}", self.run.plan.current_task().task);
        let result = tasks.iter().map(|task| format!("{}\n", task.task)).collect();
        self.run.plan.split(tasks);
        Step { action, result, ..Step::default() }
    }

    fn act(&mut self, decision: Decision) -> Result<Step> {
        let Decision { thoughts, reasoning, criticism, scratchpad, plan, command } = decision;
        if !scratchpad.is_empty() {
            self.run.scratchpad = scratchpad;
        }
        if !plan.is_empty() {
            self.run.plan.revise(plan);
        }
        let action = Call::describe(&command.name, &command.arguments);
        let mut state = self.run.changes.fingerprint();
        if command.name == "done" {
            state += &format!(" {}", self.run.plan.current());
        }
        let result = model_view::or_mistake(self.execute(command))?;
        Ok(Step { thoughts, reasoning, criticism, action, result, state, repeats: None })
    }

    fn execute(&mut self, command: Command) -> Result<String> {
        let call = self.tools.check(&command.name, command.arguments)?;
        match call.name.as_str() {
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

    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat> {
        let Run { goal, plan, scratchpad, changes, .. } = &*self.run;
        let task = plan.current_task().task.clone();
        let mut context = json!({
            "goal": goal, "map": self.map, "plan": plan, "current": plan.current(),
            "scratchpad": scratchpad, "staged": changes.paths(), "most_tasks": MAX_TASKS,
            "is_last": is_last
        });
        let text = |max: usize| json!({ "type": "string", "maxLength": max });
        let list = |item, max: usize| json!({ "type": "array", "items": item, "maxItems": max });
        self.is_planning =
            plan.needs_splitting(self.options.depth.unwrap_or(DEFAULT_DEPTH)) && !is_last;
        if self.is_planning {
            let task =
                object(json!({ "task": text_schema(300), "is_simple": { "type": "boolean" } }));
            let reply = json!({ "tasks": list(task, MAX_TASKS) });
            return self.prompts.chat("run-plan", &context, reply, PLAN_TOKENS);
        }
        let focus = format!("{task} {}", steps.last().map_or("", |step| &step.thoughts));
        context["tools"] =
            self.tools.offered(&focus).into_iter().map(ToolDocument::describe).collect();
        context["steps"] = self.history(steps, &focus);
        context["memories"] = self.recall(task)?;
        let argument = object(json!({ "name": text(100), "value": { "type": "string" } }));
        let reply = json!({
            "thoughts": text(600), "reasoning": text(600), "criticism": text(600),
            "scratchpad": text(1900), "plan": list(text(300), MAX_TASKS),
            "command": object(json!({ "name": text(200), "arguments": list(argument, 20) }))
        });
        self.prompts.chat("run-step", &context, reply, STEP_TOKENS)
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn> {
        if self.is_planning {
            // A task that the model cannot split is worked on whole.
            let split = client.ask_for(chat).inspect_err(|_| self.run.plan.split(Vec::new()));
            return Ok(split.map(|split| self.split(split)));
        }
        match client.ask_for(chat) {
            Ok(decision) => self.act(decision).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    }

    fn is_finished(&self) -> bool {
        self.run.ending.is_some()
    }

    fn save(&mut self, transcript: &Transcript) -> Result<()> {
        self.run.transcript.clone_from(transcript);
        RunStore(self.project).put(self.run)
    }
}
