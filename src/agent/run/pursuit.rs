//! A run's part in the loop: its prompts, and what is done with the replies.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Run;
use crate::agent::cycle::{Agenda, Ending, Ledger, Step};
use crate::agent::plan::Task;
use crate::agent::tools::{Argument, Call, ToolDocument, ToolRunner, describe_problems};
use crate::agent::{AgentOptions, Supervisor, model_view};
use crate::model::llm::{Chat, Client, LlmError};
use crate::model::prompts::{Prompts, object};
use crate::project::Audience;
use crate::util::error::Result;
use crate::{Project, RecallOptions};

const DEFAULT_DEPTH: usize = 2;
const MAX_TASKS: usize = 6;
/// The latest steps are shown whole, and those before them in a line each. A few of any age are recalled at more length.
const WHOLE_STEPS: usize = 3;
const LISTED_STEPS: usize = 15;
const RECALLED: usize = 3;
const PLAN_TOKENS: u64 = 500;
const STEP_TOKENS: u64 = 3000;

pub struct Pursuit<'a> {
    project: &'a Project,
    run: &'a mut Run,
    options: &'a AgentOptions,
    bench: ToolRunner<'a>,
    prompts: Prompts,
    map: String,
    is_planning: bool,
    /// The task that memories were last recalled for, and those.
    recalled: Option<(String, Json)>,
    /// The changes whose problems the model was told of when it wanted to finish.
    warned_of: Option<String>,
}

#[derive(Deserialize)]
struct Split {
    tasks: Vec<Task>,
}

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

impl<'a> Pursuit<'a> {
    pub(super) fn start(
        project: &'a Project,
        run: &'a mut Run,
        options: &'a AgentOptions,
        supervisor: &'a dyn Supervisor,
    ) -> Result<Pursuit<'a>> {
        let (bench, prompts, map) = (
            ToolRunner::new(project, options, supervisor)?,
            project.prompts()?,
            model_view::map(project)?,
        );
        run.keep(project)?;
        supervisor.on_start(&run.id);
        Ok(Pursuit {
            project,
            run,
            options,
            bench,
            prompts,
            map,
            is_planning: false,
            recalled: None,
            warned_of: None,
        })
    }

    fn memories(&mut self, task: &str) -> Result<Json> {
        if self.recalled.as_ref().is_none_or(|(known, _)| known != task) {
            let options = RecallOptions {
                agent: self.options.agent.clone(),
                limit: Some(RECALLED),
                audience: Audience::Model,
                ..RecallOptions::default()
            };
            let memories = self.project.memories().recall(task, &options)?.into_iter();
            let shown =
                memories.map(|memory| json!({ "text": memory.text, "stale": memory.stale }));
            self.recalled = Some((task.into(), shown.collect()));
        }
        Ok(self.recalled.iter().map(|(_, memories)| memories.clone()).next().unwrap_or_default())
    }

    fn history(&self, steps: &[Step], focus: &str) -> Vec<Json> {
        let old = &steps[..steps.len().saturating_sub(WHOLE_STEPS)];
        let texts: Vec<String> =
            old.iter().map(|step| format!("{} {}", step.action, step.result)).collect();
        let mut recalled = self
            .project
            .likeness(&[focus], &texts.iter().map(String::as_str).collect::<Vec<_>>())
            .best();
        recalled.truncate(RECALLED);
        let shown = |(index, step): (usize, &Step)| {
            let (is_whole, is_recalled) = (index >= old.len(), recalled.contains(&index));
            let Step { action, result, repeats, .. } = step;
            (is_recalled || index + LISTED_STEPS >= steps.len()).then(|| {
                json!({ "number": index + 1, "action": action, "result": result, "repeats": repeats, "is_whole": is_whole, "is_recalled": is_recalled })
            })
        };
        steps.iter().enumerate().filter_map(shown).collect()
    }

    fn split(&mut self, Split { tasks }: Split) -> Step {
        let action = format!("plan: {}", self.run.plan.0[self.run.plan.current()].task);
        let result = tasks.iter().map(|task| format!("{}\n", task.task)).collect();
        self.run.plan.split(tasks);
        Step { action, result, ..Step::default() }
    }

    fn act(
        &mut self,
        Decision { thoughts, reasoning, criticism, scratchpad, plan, command }: Decision,
    ) -> Result<Step> {
        if !scratchpad.is_empty() {
            self.run.scratchpad = scratchpad;
        }
        if !plan.is_empty() {
            self.run.plan.revise(plan);
        }
        let (state, action) =
            (self.run.changes.fingerprint(), Call::describe(&command.name, &command.arguments));
        let state = if command.name == "done" {
            format!("{state} {}", self.run.plan.current())
        } else {
            state
        };
        let outcome =
            self.bench.check(&command.name, command.arguments).and_then(|call| {
                match call.name.as_str() {
                    "done" => {
                        self.run.plan.complete(call.text("result"));
                        Ok(if self.run.plan.current() == 0 {
                            "No task is left. Run check, then finish."
                        } else {
                            "On to the next task."
                        }
                        .into())
                    }
                    "finish" => self.finish(call.text("report")),
                    _ => self.bench.call(&call, &mut self.run.changes),
                }
            });
        Ok(Step {
            thoughts,
            reasoning,
            criticism,
            action,
            result: model_view::or_mistake(outcome)?,
            state,
            ..Step::default()
        })
    }

    fn finish(&mut self, report: &str) -> Result<String> {
        let (problems, state) = (
            self.project.new_problems(&self.run.changes, Audience::Model)?,
            self.run.changes.fingerprint(),
        );
        if !problems.is_empty() && self.warned_of.replace(state.clone()) != Some(state) {
            return Ok(format!(
                "{}Mend that, or call finish again and say why it stays.",
                describe_problems(&problems)
            ));
        }
        (self.run.report, self.run.ending) = (Some(report.into()), Some(Ending::Finished));
        Ok(String::new())
    }
}

impl Agenda for Pursuit<'_> {
    fn prompt(&mut self, steps: &[Step], is_last: bool) -> Result<Chat> {
        let Run { goal, plan, scratchpad, changes, .. } = &*self.run;
        let task = plan.0[plan.current()].task.clone();
        let mut context = json!({
            "goal": goal, "map": self.map, "plan": plan, "current": plan.current(), "scratchpad": scratchpad,
            "staged": changes.paths(), "most_tasks": MAX_TASKS, "is_last": is_last,
        });
        let text = |most: usize| json!({ "type": "string", "maxLength": most });
        self.is_planning =
            plan.needs_splitting(self.options.depth.unwrap_or(DEFAULT_DEPTH)) && !is_last;
        if self.is_planning {
            let task = object(
                json!({ "task": { "type": "string", "minLength": 1, "maxLength": 300 }, "is_simple": { "type": "boolean" } }),
            );
            let reply =
                json!({ "tasks": { "type": "array", "items": task, "maxItems": MAX_TASKS } });
            return self.prompts.chat("run-plan", &context, reply, PLAN_TOKENS);
        }
        let focus = format!("{task} {}", steps.last().map_or("", |step| &step.thoughts));
        context["tools"] =
            self.bench.offered(&focus).into_iter().map(ToolDocument::describe).collect();
        context["steps"] = self.history(steps, &focus).into();
        context["memories"] = self.memories(&task)?;
        let argument = object(json!({ "name": text(100), "value": { "type": "string" } }));
        let reply = json!({
            "thoughts": text(600), "reasoning": text(600), "criticism": text(600), "scratchpad": text(1900),
            "plan": { "type": "array", "items": text(300), "maxItems": MAX_TASKS },
            "command": object(json!({ "name": text(200), "arguments": { "type": "array", "items": argument, "maxItems": 20 } })),
        });
        self.prompts.chat("run-step", &context, reply, STEP_TOKENS)
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<std::result::Result<Step, LlmError>> {
        if self.is_planning {
            // A task that the model cannot split is worked on whole.
            let split = client.ask_for(chat).inspect_err(|_| self.run.plan.split(Vec::new()));
            return Ok(split.map(|split| self.split(split)));
        }
        client
            .ask_for(chat)
            .map_or_else(|error| Ok(Err(error)), |decision| self.act(decision).map(Ok))
    }

    fn is_finished(&self) -> bool {
        self.run.ending.is_some()
    }

    fn keep(&mut self, ledger: &Ledger) -> Result<()> {
        self.run.ledger.clone_from(ledger);
        self.run.keep(self.project)
    }
}
