//! Gets an object that fits a schema out of a model, whatever its server guarantees.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::client::CONTEXT_ADVICE;
use super::conform::conform;
use super::{Chat, Client, LlmError, Message, Reply};
use crate::util::text::{one_line, some_of};

/// The properties that came out right. They were paid for, so a failure of the others does not take
/// them along.
pub struct Filled {
    pub properties: Map<String, Json>,
    /// Why some are missing.
    pub failure: Option<LlmError>,
}

impl Client {
    /// Has every property of the chat's schema filled in. Wrong ones are asked for once more, with
    /// what was wrong.
    ///
    /// What comes of this is stored, so a reply to a prompt that the server cut short is rejected.
    pub fn json(&self, chat: Chat) -> Filled {
        let mut properties = Map::new();
        let failure = fill(chat, &mut properties, |chat| match self.chat(chat)? {
            reply if reply.is_prompt_cut => Err(LlmError::Rejected(format!(
                "the server cut the prompt short; {CONTEXT_ADVICE}"
            ))),
            reply => Ok(reply),
        });
        Filled { properties, failure: failure.err() }
    }

    /// For a reply that is of use only whole.
    pub fn ask_for<T: DeserializeOwned>(&self, chat: Chat) -> Result<T, LlmError> {
        let mut properties = Map::new();
        fill(chat, &mut properties, |chat| self.chat(chat))?;
        serde_json::from_value(properties.into())
            .map_err(|error| LlmError::BadReply(error.to_string()))
    }
}

fn fill(
    mut chat: Chat,
    filled: &mut Map<String, Json>,
    send: impl Fn(&Chat) -> Result<Reply, LlmError>,
) -> Result<(), LlmError> {
    let reply = send(&chat)?;
    let Err(problem) = take_valid(&reply.text, &mut chat, filled) else { return Ok(()) };
    let wanted =
        chat.schema.as_ref().map(|schema| schema["required"].to_string()).unwrap_or_default();
    // A server with a short context drops the oldest messages, so the correction joins the request.
    if let Some(Message::User(request)) = chat.messages.last_mut() {
        *request += &format!(
            "\n\nYou replied {}.\nThat is not valid: {problem}. Reply with one JSON object with \
             only {wanted}.",
            Json::from(one_line(&reply.text, 600))
        );
    }
    if reply.is_cut_off {
        chat.reply_tokens *= 2;
    }
    take_valid(&send(&chat)?.text, &mut chat, filled).map_err(LlmError::BadReply)
}

/// Servers hold a model to a schema only if it requires every property and allows no other.
pub fn strict_object(properties: Map<String, Json>) -> Json {
    let required: Vec<&String> = properties.keys().collect();
    json!({
        "type": "object", "properties": properties, "required": required,
        "additionalProperties": false,
    })
}

/// Moves what is right to `filled`, and narrows the chat's schema to the rest.
fn take_valid(text: &str, chat: &mut Chat, filled: &mut Map<String, Json>) -> Result<(), String> {
    let mut object = find_object(text).ok_or("it holds no complete JSON object")?;
    let Some((schema, wanted)) = chat.schema.as_mut().and_then(|schema| {
        let wanted = schema.get_mut("properties")?.as_object_mut().map(std::mem::take)?;
        Some((schema, wanted))
    }) else {
        *filled = object;
        return Ok(());
    };
    let (mut problems, mut left) = (Vec::new(), Map::new());
    for (name, property) in wanted {
        match conform(object.remove(&name), &property, &name) {
            Ok(value) => drop(filled.insert(name, value)),
            Err(problem) => {
                problems.push(problem);
                left.insert(name, property);
            }
        }
    }
    schema["required"] = left.keys().cloned().collect();
    schema["properties"] = left.into();
    if problems.is_empty() { Ok(()) } else { Err(some_of(&problems, 10)) }
}

/// Reasoning may come first, with drafts in it and no opening tag. But the closing tag may as well
/// be in a string.
fn find_object(text: &str) -> Option<Map<String, Json>> {
    // This passes over a code fence, or a sentence on either side.
    let first_in = |text: &str| {
        serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter().next()?.ok()
    };
    let after_reasoning =
        || text.match_indices("</think>").find_map(|(at, _)| first_in(&text[at..]));
    serde_json::from_str(text).ok().or_else(after_reasoning).or_else(|| first_in(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_found_behind_reasoning_and_inside_fences() {
        let find = |text: &str| find_object(text).map(|object| object["a"].to_string());
        assert_eq!(find(r#"try {"a":1}</think>{"a":2}"#).unwrap(), "2");
        assert_eq!(find(r#"{"a":"</think>{}"}"#).unwrap(), r#""</think>{}""#);
        assert_eq!(find(r#"hm</think>{"a":"</think>"}"#).unwrap(), r#""</think>""#);
        assert_eq!(find("Sure:\n```json\n{\"a\": 3}\n```\nMore?").unwrap(), "3");
        assert_eq!(find(r#"{"a": {"a": 1}, "b"#), None);
    }
}
