//! One turn of a team's member that is a model. It runs on the same loop as `ask` and `run`.

use globset::GlobSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::chat::GroupChat;
use super::definition::{Member, Role};
use crate::agent::commands::{Command, MAX_COMMANDS, Results, text};
use crate::agent::session::{Session, Step, Transcript, Turn};
use crate::agent::tools::ToolDocument;
use crate::agent::{AgentOptions, Ending, calc, model_view};
use crate::model::llm::{Chat, Client, Usage};
use crate::model::prompts::object;
use crate::project::{Audience, RecallOptions, Request};
use crate::util::error::{Error, Result};

const FACT_TOKENS: usize = 2000;
const REVIEW_TOKENS: usize = 3000;
const REPLY_TOKENS: u64 = 4000;
const MAX_RECALLED: usize = 3;
/// The tools whose calls and results only their caller sees.
const PRIVATE_TOOLS: [&str; 2] = ["recall", "remember"];
/// The tools that steer a run, which has no manager.
const STEERING_TOOLS: [&str; 3] = ["split", "done", "finish"];

#[derive(Serialize, Deserialize)]
struct Reply {
    thoughts: String,
    commands: Vec<Command>,
    message: String,
}

struct MemberSession<'c, 'a> {
    chat: &'c mut GroupChat<'a>,
    member: &'a Member,
    tools: GlobSet,
    context_tokens: u64,
    /// What has been booked of this turn's cost.
    charged: Usage,
    has_spoken: bool,
}

/// Lets a member speak. Returns the bound of the whole team that it reached, if any.
pub fn take_turn<'a>(chat: &mut GroupChat<'a>, member: &'a Member) -> Result<Option<Ending>> {
    let llm = &chat.project.llm;
    let client = llm.other_client(member.llm.as_ref(), member.model.as_deref())?;
    let context_tokens = member
        .context_tokens
        .unwrap_or(member.llm.as_ref().unwrap_or(&llm.config).context_tokens)
        .get();
    let steps =
        member.steps.map_or(MemberSession::MAX_STEPS, usize::from).min(chat.requests_left as usize);
    let limits = AgentOptions {
        max_steps: Some(steps),
        max_tokens: Some(chat.tokens_left),
        ..AgentOptions::default()
    };
    let tools = member.tools().map_err(|cause| Error::new("bad-config", cause))?;
    let mut session = MemberSession {
        chat,
        member,
        tools,
        context_tokens,
        charged: Usage::default(),
        has_spoken: false,
    };
    Ok(match session.drive(&mut Transcript::default(), &client, context_tokens, &limits, &())? {
        Ending::Finished => None,
        Ending::OutOfTokens => Some(Ending::OutOfTokens),
        _ if chat.requests_left == 0 => Some(Ending::OutOfSteps),
        _ => {
            chat.post(&member.name, "", "(The turn ended with no message.)");
            None
        }
    })
}

impl MemberSession<'_, '_> {
    fn has_tool(&self, name: &str) -> bool {
        self.tools.is_match(name) && !STEERING_TOOLS.contains(&name)
    }

    fn execute(&mut self, command: Command) -> Result<String> {
        let call = self.chat.tools.check(&command.name, command.arguments);
        if !self.has_tool(&command.name) {
            let refusal = Error::new(
                "not-approved",
                format!("`{}` is not one of your commands", command.name),
            );
            return Err(refusal.hint("ask the member whose work it is"));
        }
        self.chat.tools.call(&call?, &mut self.chat.run.changes)
    }
}

impl Session for MemberSession<'_, '_> {
    const MAX_STEPS: usize = 6;
    const MAX_TOKENS: u64 = u64::MAX;

    fn frame(&self) -> Result<Chat> {
        let (chat, member) = (&*self.chat, self.member);
        let external = chat.tools.external_among(&chat.run.goal, &|name| self.has_tool(name));
        let tools = chat.tools.built_in().filter(|tool| self.has_tool(&tool.name)).chain(external);
        let interpreter = chat
            .team
            .members
            .iter()
            .find(|other| other.kind == Role::Interpreter)
            .map(|other| &other.name);
        let context = json!({
            "name": member.name, "role": member.prompt, "others": chat.members_but(&member.name),
            "tools": tools.map(ToolDocument::describe).collect_vec(), "most_commands": MAX_COMMANDS,
            "interpreter": interpreter, "calculates": interpreter.is_some() || self.has_tool("calc"),
        });
        Ok(Chat {
            system: chat.prompts.render("team-system", &context)?,
            messages: Vec::new(),
            reply_tokens: REPLY_TOKENS,
            schema: Some(object(
                json!({ "thoughts": text(600), "commands": Command::schema(), "message": { "type": "string" } }),
            )),
            is_continued: true,
        })
    }

    fn opening(&mut self, _: &[Step], steps_left: usize) -> Result<String> {
        let (chat, member) = (&*self.chat, self.member);
        let (project, goal, changes) = (chat.project, &chat.run.goal, &chat.run.changes);
        let share = |most: usize| most.min(self.context_tokens as usize / 8);
        let mut context = chat.context(self.context_tokens / 3, |_| false);
        let facts = model_view::view(
            project,
            &Request::explore(goal),
            &chat.tools.view(changes),
            share(FACT_TOKENS),
        );
        let recall = RecallOptions {
            agent: Some(member.stream().into()),
            limit: Some(MAX_RECALLED),
            audience: Audience::Model,
            ..RecallOptions::default()
        };
        context["facts"] = model_view::or_mistake(facts)?.into();
        context["memories"] = project
            .memories()
            .recall(goal, &recall)?
            .into_iter()
            .map(|memory| memory.text)
            .collect();
        if member.reviews && !changes.is_empty() {
            context["review"] = project.review_pending(changes, share(REVIEW_TOKENS))?.into();
        }
        (context["name"], context["steps_left"]) = (json!(member.name), json!(steps_left));
        chat.prompts.render("team-opening", &context)
    }

    fn feedback(&mut self, step: &Step, steps_left: usize) -> Result<String> {
        self.chat.prompts.render("team-step", &json!({ "step": step, "steps_left": steps_left }))
    }

    fn turn(&mut self, client: &Client, chat: Chat) -> Result<Turn> {
        let reply = match client.ask_for::<Reply>(chat) {
            Ok(reply) => reply,
            Err(error) => return Ok(Err(error)),
        };
        let (written, name, state) =
            (json!(reply).to_string(), &self.member.name, self.chat.run.changes.fingerprint());
        let mut results = Results::default();
        for command in reply.commands {
            let is_shared = !PRIVATE_TOOLS.contains(&command.name.as_str());
            results.add(command.describe(), self.execute(command))?;
            results
                .calls
                .last()
                .filter(|_| is_shared)
                .into_iter()
                .for_each(|(action, result)| self.chat.post(name, action, result));
        }
        self.has_spoken = !reply.message.trim().is_empty() && !results.has_failed;
        if self.has_spoken {
            self.chat.post(name, "", &reply.message);
            let blocks = calc::code_blocks(&reply.message, &["python", "py", "calc"]);
            let conversation = self.chat.conversation();
            conversation.code =
                (!blocks.is_empty()).then(|| blocks.concat()).or(conversation.code.take());
            conversation.end_turn();
        }
        let action = results
            .calls
            .iter()
            .map(|(action, _)| action.as_str())
            .chain(self.has_spoken.then_some("message"))
            .join("; ");
        let result = if results.calls.is_empty() && self.has_spoken {
            String::new()
        } else {
            results.describe()
        };
        Ok(Ok((
            Step { thoughts: reply.thoughts, action, result, state, ..Step::default() },
            written,
        )))
    }

    fn is_finished(&self) -> bool {
        self.has_spoken
    }

    fn save(&mut self, Transcript { steps, usage, .. }: &Transcript) -> Result<()> {
        let before = std::mem::replace(&mut self.charged, *usage);
        let (requests, input_tokens, output_tokens) = (
            usage.requests - before.requests,
            usage.input_tokens - before.input_tokens,
            usage.output_tokens - before.output_tokens,
        );
        self.chat.charge(&self.member.name, Usage { requests, input_tokens, output_tokens });
        self.chat.run.transcript.steps.extend(steps.last().cloned());
        self.chat.save()
    }
}
