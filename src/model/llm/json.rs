//! Gets a JSON object that fits a schema from a model, even if its server enforces no schema.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::client::CONTEXT_ADVICE;
use super::conform::conform;
use super::{Chat, Client, LlmError, Message, Reply};
use crate::util::text::{one_line, some_of};

/// A reply that may be only partly valid. The valid properties were paid for, so they are kept even
/// when others fail.
pub struct PartialObject {
    /// The properties that fit the schema.
    pub properties: Map<String, Json>,
    /// Why some properties are missing.
    pub failure: Option<LlmError>,
}

impl Client {
    /// Asks for every property of the chat's schema. Invalid properties are asked for once more,
    /// with a note on what was wrong.
    ///
    /// The result gets stored, so a reply to a prompt that the server cut short is rejected.
    pub fn json(&self, chat: Chat) -> PartialObject {
        let mut properties = Map::new();
        let failure = fill(chat, &mut properties, |chat| match self.chat(chat)? {
            reply if reply.is_prompt_cut => Err(LlmError::Rejected(format!(
                "the server cut the prompt short; {CONTEXT_ADVICE}"
            ))),
            reply => Ok(reply),
        });
        PartialObject { properties, failure: failure.err() }
    }

    /// Asks for an object of which every property has to be valid.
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

/// Returns the schema of an object that requires all these properties and allows no other. Servers
/// enforce a schema only in that form.
pub fn strict_object(properties: Map<String, Json>) -> Json {
    let required: Vec<&String> = properties.keys().collect();
    json!({
        "type": "object", "properties": properties, "required": required,
        "additionalProperties": false,
    })
}

/// Moves the valid properties to `filled`, and narrows the chat's schema to the remaining ones.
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

/// Finds the JSON object in a reply. Reasoning may come first, with draft objects in it and no
/// opening tag. The closing tag may also occur inside a string of the answer.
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
