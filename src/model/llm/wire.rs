//! The bodies of requests and replies in both protocols.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::Chat;
use crate::config::LlmApi;

/// The form of request that one server has been found to accept. No temperature is ever sent, since
/// reasoning models refuse one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// How JSON is asked for.
    pub json_mode: JsonMode,
    /// Whether the reply's limit is sent as `max_completion_tokens`.
    pub wants_completion_tokens: bool,
    /// Room for the reasoning that a model does before it answers.
    pub reasoning_tokens: u64,
}

/// Ways to ask for JSON, from the most reliable to the one that any server accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JsonMode {
    #[default]
    Schema,
    Object,
    Prompt,
}

/// Why a model stopped writing.
#[derive(Clone, Debug, PartialEq)]
pub enum FinishReason {
    Complete,
    OutOfTokens,
    ContextFull,
    /// The model or a filter refused, in these words.
    Refused(String),
    /// The server stopped early, for this reason.
    Interrupted(String),
}

/// A reply as the server sent it.
pub struct Completion {
    /// The answer, without any reasoning.
    pub text: String,
    /// Why the model stopped.
    pub ending: FinishReason,
    /// The size of the prompt, if the server reports it.
    pub input_tokens: Option<u64>,
    /// The size of the reply, if the server reports it.
    pub output_tokens: Option<u64>,
}

impl Dialect {
    /// Adopts the dialect of a request that succeeded. That request may have begun before another
    /// one raised the reasoning budget, so the larger budget is kept.
    pub fn learn(&mut self, worked: Dialect) {
        *self = Dialect {
            reasoning_tokens: self.reasoning_tokens.max(worked.reasoning_tokens),
            ..worked
        };
    }

    /// Returns the name of the field that limits the reply's length.
    pub fn token_parameter(self) -> &'static str {
        if self.wants_completion_tokens { "max_completion_tokens" } else { "max_tokens" }
    }
}

impl JsonMode {
    /// Returns the next mode to try, if there is one.
    pub fn weaker(self, api: LlmApi) -> Option<JsonMode> {
        match (self, api) {
            (JsonMode::Schema, LlmApi::OpenAi) => Some(JsonMode::Object),
            (JsonMode::Prompt, _) => None,
            _ => Some(JsonMode::Prompt),
        }
    }
}

/// Builds the body of a chat request.
pub fn request(api: LlmApi, model: &str, chat: &Chat, dialect: Dialect) -> Json {
    let mut body = json!({ "model": model, "stream": false });
    body[dialect.token_parameter()] = (chat.reply_tokens + dialect.reasoning_tokens).into();
    let mut system = chat.system.clone();
    if let Some(whole) = &chat.schema {
        let schema = without_repeats(whole);
        match (dialect.json_mode, api) {
            (JsonMode::Schema, LlmApi::OpenAi) => {
                let format = json!({ "name": "reply", "strict": true, "schema": schema });
                body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
            }
            (JsonMode::Schema, LlmApi::Anthropic) => {
                let bare = without_repeats(&unbounded(whole));
                body["output_config"] =
                    json!({ "format": { "type": "json_schema", "schema": bare } });
            }
            (JsonMode::Object, _) => body["response_format"] = json!({ "type": "json_object" }),
            (JsonMode::Prompt, _) => {}
        }
        // Many servers that speak Anthropic's protocol silently ignore the format, so the prompt
        // states it too.
        if dialect.json_mode != JsonMode::Schema || api == LlmApi::Anthropic {
            // DeepSeek looks for the word "json".
            system += &format!(
                "\n\nReply with one json object that fits this JSON Schema, and nothing else:\n\
                 {schema}"
            );
        }
    }
    let mut messages: Vec<Json> = chat.messages.iter().map(|message| json!(message)).collect();
    // Other servers cache a repeated beginning by themselves.
    if let Some(last) =
        messages.last_mut().filter(|_| chat.is_continued && api == LlmApi::Anthropic)
    {
        let mark = json!({ "type": "ephemeral" });
        last["content"] =
            json!([{ "type": "text", "text": last["content"], "cache_control": mark }]);
    }
    match api {
        _ if system.is_empty() => {}
        LlmApi::OpenAi => messages.insert(0, json!({ "role": "system", "content": system })),
        LlmApi::Anthropic => body["system"] = system.into(),
    }
    body["messages"] = messages.into();
    body
}

/// Moves the schemas that several properties share to `$defs`, since servers bill each copy.
pub fn without_repeats(schema: &Json) -> Json {
    let mut schema = schema.clone();
    let Some(properties) = schema.get_mut("properties").and_then(Json::as_object_mut) else {
        return schema;
    };
    let objects = properties.values().filter(|property| property["type"] == "object");
    let repeated: Vec<Json> = objects.duplicates().cloned().collect();
    for property in properties.values_mut() {
        if let Some(index) = repeated.iter().position(|shared| shared == property) {
            *property = json!({ "$ref": format!("#/$defs/d{index}") });
        }
    }
    if !repeated.is_empty() {
        let named =
            repeated.into_iter().enumerate().map(|(index, shared)| (format!("d{index}"), shared));
        schema["$defs"] = Json::Object(named.collect());
    }
    schema
}

/// Removes the limits from a schema, because Anthropic refuses them. The client checks them in the
/// reply anyway.
fn unbounded(schema: &Json) -> Json {
    let Json::Object(mut keywords) = schema.clone() else { return schema.clone() };
    keywords.retain(|name, _| !name.starts_with("min") && !name.starts_with("max"));
    keywords.get_mut("items").into_iter().for_each(|items| *items = unbounded(items));
    let properties = keywords.get_mut("properties").and_then(Json::as_object_mut);
    properties
        .into_iter()
        .flat_map(|all| all.values_mut())
        .for_each(|property| *property = unbounded(property));
    keywords.into()
}

/// Reads a response body, or returns `None` if it is not a reply in this protocol.
pub fn completion(api: LlmApi, chat: &Chat, body: &Json) -> Option<Completion> {
    let (message, stop, input, output): (_, _, &[&str], _) = match api {
        LlmApi::OpenAi => {
            let choice = &body["choices"][0];
            // A filtered reply may have no message at all.
            choice.get("message").or(choice.get("finish_reason"))?;
            (&choice["message"], &choice["finish_reason"], &["prompt_tokens"], "completion_tokens")
        }
        LlmApi::Anthropic => {
            body.get("content")?;
            let input = &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            (body, &body["stop_reason"], input, "output_tokens")
        }
    };
    let blocks = message["content"].as_array().map_or(&[][..], Vec::as_slice);
    let texts = blocks.iter().filter(|block| block["type"] == "text").map(|block| &block["text"]);
    let text: String = texts.chain([&message["content"]]).filter_map(Json::as_str).collect();
    let field = |name: &str| message[name].as_str().filter(|text| !text.is_empty());
    let ending =
        field("refusal").map_or_else(|| ending(stop), |words| FinishReason::Refused(words.into()));
    let has_reasoning_apart = field("reasoning_content").or(field("reasoning")).is_some()
        || blocks.iter().any(|block| block["type"] == "thinking");
    let opens_as_json = chat.schema.is_some() && text.trim_start().starts_with(['{', '`']);
    let is_answer_alone =
        !text.trim_start().starts_with("<think>") && (has_reasoning_apart || opens_as_json);
    let answer = if is_answer_alone {
        text.trim()
    } else {
        without_reasoning(&text, ending != FinishReason::Complete)
    };
    // Some servers report zeros. Those counts are estimated instead, so that a token cap still
    // works.
    let count =
        |name: &str| body["usage"][name].as_u64().filter(|count| (1..1 << 32).contains(count));
    Some(Completion {
        text: answer.to_owned(),
        ending,
        input_tokens: input.iter().filter_map(|name| count(name)).reduce(|sum, count| sum + count),
        output_tokens: count(output),
    })
}

/// Servers have many words for a normal end, so an unknown reason counts as one.
fn ending(stop: &Json) -> FinishReason {
    let stop = stop.as_str().unwrap_or_default();
    // Gemini adds a reason after a colon.
    match stop.split(':').next().unwrap_or(stop) {
        "length" | "max_tokens" | "pause_turn" => FinishReason::OutOfTokens,
        "model_context_window_exceeded" | "model_length" => FinishReason::ContextFull,
        "content_filter" | "refusal" | "sensitive" => FinishReason::Refused(stop.into()),
        "error" | "abort" | "network_error" | "insufficient_system_resource" => {
            FinishReason::Interrupted(stop.into())
        }
        _ => FinishReason::Complete,
    }
}

/// Removes the reasoning from a reply. Some chat templates put the opening tag in the prompt.
/// Reasoning is then known only by its closing tag, so a reply that was cut off before that tag may
/// be nothing but reasoning.
fn without_reasoning(text: &str, is_cut_off: bool) -> &str {
    let text = text.trim();
    match text.split_once("</think>") {
        // A pair of tags in the middle is part of an answer about them.
        Some((before, answer)) if before.find("<think>").is_none_or(|at| at == 0) => answer.trim(),
        _ if is_cut_off || text.starts_with("<think>") => "",
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::llm::Message;

    #[test]
    fn a_plain_chat_keeps_its_turns_and_asks_for_no_format() {
        let messages = vec![
            Message::User("a".into()),
            Message::Assistant("b".into()),
            Message::User("c".into()),
        ];
        let chat = Chat {
            system: "s".into(),
            messages,
            reply_tokens: 9,
            schema: None,
            is_continued: false,
        };
        let turns = concat!(
            r#"{"role":"user","content":"a"},{"role":"assistant","content":"b"},"#,
            r#"{"role":"user","content":"c"}"#
        );
        let start = r#""model":"m","stream":false,"max_tokens":9"#;
        assert_eq!(
            request(LlmApi::OpenAi, "m", &chat, Dialect::default()).to_string(),
            format!(r#"{{{start},"messages":[{{"role":"system","content":"s"}},{turns}]}}"#)
        );
        assert_eq!(
            request(LlmApi::Anthropic, "m", &chat, Dialect::default()).to_string(),
            format!(r#"{{{start},"system":"s","messages":[{turns}]}}"#)
        );
    }

    #[test]
    fn limits_go_but_a_property_named_like_one_stays() {
        let schema =
            json!({ "properties": { "max_hp": { "maxItems": 2, "items": { "minimum": 1 } } } });
        assert_eq!(unbounded(&schema), json!({ "properties": { "max_hp": { "items": {} } } }));
    }

    #[test]
    fn reasoning_is_no_answer_however_it_is_marked() {
        for (text, is_cut_off, answer) in [
            ("<think>maybe {\"a\": 1}", false, ""),
            ("\n<think>hm</think> Yes.", false, "Yes."),
            ("hm</think>\nYes.", false, "Yes."),
            ("hm</think>Ye", true, "Ye"),
            ("Let me see, perhaps", true, ""),
            ("It strips <think>…</think> tags.", false, "It strips <think>…</think> tags."),
        ] {
            assert_eq!(without_reasoning(text, is_cut_off), answer);
        }
    }
}
