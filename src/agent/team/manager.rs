//! Chooses who in a team speaks next.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::chat::GroupChat;
use super::definition::{DONE, MANAGER, Member, Role};
use crate::agent::Ending;
use crate::agent::commands::text;
use crate::agent::tools::describe_problems;
use crate::model::llm::{Client, LlmError};
use crate::project::Audience;
use crate::util::error::Result;

const CONTEXT_TOKENS: u64 = 5000;
const REPLY_TOKENS: u64 = 1500;

#[derive(Default, Deserialize)]
struct Pick {
    next: String,
    message: String,
}

/// Returns the next speaker, or why there is none.
pub fn next_speaker<'a>(
    chat: &mut GroupChat<'a>,
    client: &Client,
) -> Result<std::result::Result<&'a Member, Ending>> {
    let (team, speakers) = (chat.team, chat.conversation().speakers.clone());
    let mut candidates = team.candidates(speakers.last().map(String::as_str));
    if let Some(name) = team.order.get(speakers.len() % team.order.len().max(1)) {
        candidates = team.member(name).into_iter().collect();
        // In a fixed order, the manager only says after each round whether the task is done.
        if speakers.is_empty() || !speakers.len().is_multiple_of(team.order.len()) {
            return Ok(Ok(candidates[0]));
        }
    } else if let Some(obvious) = obvious_speaker(chat, &candidates, &speakers) {
        return Ok(Ok(obvious));
    }
    // The manager needs what the members say, and not all that they looked up.
    let mut context = chat.context(CONTEXT_TOKENS, |message| {
        !message.action.is_empty() && message.speaker != MANAGER
    });
    context["members"] = chat.members_but("").into();
    context["has_interpreter"] =
        team.members.iter().any(|member| member.kind == Role::Interpreter).into();
    context["procedure"] = json!(team.procedure);
    context["candidates"] = candidates.iter().map(|member| member.name.as_str()).collect();
    context["wrong_pick"] = json!(null);
    for _ in 0..2 {
        let request = chat.prompts.chat(
            "team-manager",
            &context,
            json!({ "next": text(100), "message": text(4000) }),
            REPLY_TOKENS,
        )?;
        if chat.requests_left == 0 {
            return Ok(Err(Ending::OutOfSteps));
        } else if request.estimate_input_tokens() >= chat.tokens_left {
            return Ok(Err(Ending::OutOfTokens));
        }
        let reply = client.ask_for::<Pick>(request);
        chat.charge(MANAGER, client.take_usage());
        let Pick { next, message } =
            if let Err(LlmError::BadReply(_)) = reply { Pick::default() } else { reply? };
        let words = next.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect_vec();
        let is_named = |name: &str| words.iter().any(|word| word.eq_ignore_ascii_case(name));
        if let Ok(member) = candidates.iter().filter(|member| is_named(&member.name)).exactly_one()
        {
            if !message.trim().is_empty() {
                chat.post(MANAGER, "", &message);
            }
            return Ok(Ok(member));
        } else if next.trim().eq_ignore_ascii_case(DONE) {
            return if may_finish(chat, message)? {
                Ok(Err(Ending::Finished))
            } else {
                next_speaker(chat, client)
            };
        }
        context["wrong_pick"] = next.into();
    }
    Ok(Ok(candidates[0]))
}

/// Code goes to the interpreter, and its error back to its author, with no need to ask.
fn obvious_speaker<'a>(
    chat: &mut GroupChat<'a>,
    candidates: &[&'a Member],
    speakers: &[String],
) -> Option<&'a Member> {
    let interpreter = candidates.iter().find(|member| member.kind == Role::Interpreter);
    if let Some(interpreter) = interpreter.filter(|_| chat.conversation().code.is_some()) {
        return Some(interpreter);
    }
    let [.., author, last] = speakers else { return None };
    let has_failed =
        chat.conversation().messages.last()?.text.lines().any(|line| line.starts_with("error: "));
    candidates.iter().copied().find(|member| {
        has_failed
            && member.name == *author
            && chat.team.member(last).is_some_and(|last| last.kind == Role::Interpreter)
    })
}

/// Takes the report, unless the changes cause problems that the team has not been told of yet.
fn may_finish(chat: &mut GroupChat<'_>, report: String) -> Result<bool> {
    let (problems, state) = (
        chat.project.new_problems(&chat.run.changes, Audience::Model)?,
        chat.run.changes.fingerprint(),
    );
    if problems.is_empty() || chat.conversation().warned_of == state {
        chat.run.report = Some(report);
        return Ok(true);
    }
    chat.conversation().warned_of = state;
    chat.post(
        MANAGER,
        "check()",
        &(describe_problems(&problems) + "Have that mended, or end again and say why it stays."),
    );
    Ok(false)
}
