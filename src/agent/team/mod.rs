//! A managed group chat, after AutoGen (Wu et al. 2023, arXiv:2308.08155). It is recorded, resumed
//! and applied as a run is.

mod chat;
mod definition;
mod manager;
mod member;

use super::record::{Conversation, Goal, Run};
use super::report::RunReport;
use super::tools::{Argument, ToolRunner};
use super::{Agent, AgentOptions, Ending, Supervisor, model_view};
use crate::project::RunStore;
use crate::util::error::{Error, Result};
use chat::GroupChat;
use definition::{Member, Role, Team};

const MAX_REQUESTS: usize = 60;
const MAX_TOKENS: u64 = 800_000;

/// Which team works, and what its user says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TeamOptions {
    /// The team's name, or the path of its file. By default `feature`, or that of a resumed run.
    pub team: Option<String>,
    /// The user's reply to a run that waits for one.
    pub reply: Option<String>,
}

impl Agent<'_> {
    /// Has a team of agents work on a task. Without [`AgentOptions::apply`], no file of the project
    /// is written.
    pub fn team(
        &self,
        goal: &Goal,
        team: &TeamOptions,
        options: &AgentOptions,
        supervisor: &dyn Supervisor,
    ) -> Result<RunReport> {
        let project = self.project;
        let mut run = Run::of(goal, true, project)?;
        if team.reply.is_some() && run.ending != Some(Ending::Waiting) {
            return Err(Error::new("bad-argument", "no team waits for a reply"));
        }
        if run.ending != Some(Ending::Finished) {
            let recorded = run.team.as_ref().map(|own| own.source.as_str());
            let (members, source) =
                Team::load(recorded.or(team.team.as_deref()).unwrap_or("feature"), project)?;
            run.team.get_or_insert_with(|| Conversation { source, ..Conversation::default() });
            run.ending = None;
            let resume = format!("`percept team --resume {}` goes on from here", run.id);
            let mut chat = GroupChat {
                project,
                team: &members,
                run: &mut run,
                tools: ToolRunner::new(project, options, supervisor)?,
                prompts: project.llm.prompts()?,
                supervisor,
                requests_left: options.max_steps.unwrap_or(MAX_REQUESTS) as u64,
                tokens_left: options.max_tokens.unwrap_or(MAX_TOKENS),
            };
            let ending = converse(&mut chat, team.reply.clone())
                .map_err(|error| Error { hint: error.hint.or(Some(resume)), ..error })?;
            run.ending = Some(ending);
            RunStore(project).put(&run)?;
        }
        RunReport::conclude(project, run, options)
    }
}

/// Lets members speak until the task is done, a bound is reached or the user has to be waited for.
fn converse(chat: &mut GroupChat<'_>, mut reply: Option<String>) -> Result<Ending> {
    let client = chat.project.llm.required_client()?;
    chat.save()?;
    chat.supervisor.on_start(&chat.run.id);
    loop {
        let interrupted =
            chat.conversation().speaker.clone().and_then(|name| chat.team.member(&name));
        let member = match interrupted
            .map_or_else(|| manager::next_speaker(chat, &client), |member| Ok(Ok(member)))?
        {
            Ok(member) => member,
            Err(ending) => return Ok(ending),
        };
        chat.conversation().speaker = Some(member.name.clone());
        chat.save()?;
        let part = member.part().map_err(|cause| Error::new("bad-config", cause))?;
        chat.tools.act_for(member.stream(), part, &member.allow)?;
        match member.kind {
            Role::Model => {
                if let Some(ending) = member::take_turn(chat, member)? {
                    return Ok(ending);
                }
            }
            Role::Interpreter => interpret(chat, member)?,
            Role::User => {
                let question = chat
                    .conversation()
                    .messages
                    .last()
                    .map(|last| last.text.clone())
                    .unwrap_or_default();
                let Some(text) = reply.take().or_else(|| chat.supervisor.asks(&question)) else {
                    return Ok(Ending::Waiting);
                };
                chat.post(&member.name, "", &text);
            }
        }
        chat.conversation().end_turn();
        chat.save()?;
    }
}

/// Runs the code that a member wrote last, and posts what came of it.
fn interpret(chat: &mut GroupChat<'_>, interpreter: &Member) -> Result<()> {
    let Some(code) = chat.conversation().code.take() else {
        chat.post(
            &interpreter.name,
            "",
            "There is no new code to run. Put it into a block that opens with ```python.",
        );
        return Ok(());
    };
    let call = chat.tools.check("calc", vec![Argument { name: "code".into(), value: code }]);
    let outcome = call.and_then(|call| chat.tools.call(&call, &mut chat.run.changes));
    chat.post(&interpreter.name, "", &model_view::or_mistake(outcome)?);
    Ok(())
}
