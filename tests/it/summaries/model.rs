//! A model that fills in whatever schema it is given, in either protocol.

use serde_json::{Value, json};

use crate::server::{Received, Reply};

pub fn answer(request: &Received) -> Reply {
    // A probe has no objects.
    say(
        request,
        &if objects(request).is_empty() { "OK".into() } else { filled(request).to_string() },
    )
}

/// Each summary names its object, and ends with a number that follows the object's text and parts.
pub fn filled(request: &Received) -> Value {
    let mut reply = example(&schema(request));
    for (label, object) in labelled(request) {
        let content = format!("{}{}{}", object["text"], object["values"], object["contains"]);
        let number = content.bytes().map(u64::from).sum::<u64>();
        if let Some(summary) = reply.get_mut(&label) {
            summary["summary"] =
                format!("About {} {number}.", object["name"].as_str().unwrap()).into();
        }
    }
    reply
}

pub fn say(request: &Received, text: &str) -> Reply {
    let input = request.body.len() / 4;
    let body = if request.path.ends_with("/messages") {
        let (first, rest) = text.split_at(1);
        let thinking = json!({ "type": "thinking", "thinking": "{}" });
        let content =
            json!([thinking, { "type": "text", "text": first }, { "type": "text", "text": rest }]);
        json!({ "content": content, "stop_reason": "end_turn", "usage": { "input_tokens": input, "output_tokens": 50 } })
    } else {
        let choice = json!({ "message": { "content": text }, "finish_reason": "stop" });
        json!({ "choices": [choice], "usage": { "prompt_tokens": input, "completion_tokens": 50 } })
    };
    Reply::new(200, body)
}

pub fn refuse(status: u16, message: &str) -> Reply {
    Reply::new(status, json!({ "error": { "message": message } }))
}

/// How DashScope reports its limit of tokens per minute.
pub fn over_token_limit() -> Reply {
    let message = "You exceeded your current quota. See \
        https://help.example/model-studio/error-code#token-limit";
    Reply::new(429, json!({ "error": { "message": message, "code": "insufficient_quota" } }))
        .retry_soon()
}

pub fn body(request: &Received) -> Value {
    serde_json::from_str(&request.body).unwrap()
}

/// From the response format, else from the end of the system prompt, with its `$ref`s resolved.
pub fn schema(request: &Received) -> Value {
    let body = body(request);
    let sent = body.pointer("/response_format/json_schema/schema").cloned().unwrap_or_else(|| {
        let system =
            body.get("system").unwrap_or(&body["messages"][0]["content"]).as_str().unwrap();
        serde_json::from_str(system.lines().last().unwrap()).unwrap()
    });
    let mut whole = sent.clone();
    for property in whole["properties"].as_object_mut().unwrap().values_mut() {
        if let Some(shared) = property["$ref"].as_str() {
            *property = sent.pointer(&shared[1..]).unwrap().clone();
        }
    }
    whole
}

pub fn objects(request: &Received) -> Vec<Value> {
    labelled(request).into_iter().map(|(_, object)| object).collect()
}

pub fn names(request: &Received) -> Vec<String> {
    objects(request).iter().map(|object| object["name"].as_str().unwrap().to_owned()).collect()
}

fn labelled(request: &Received) -> Vec<(String, Value)> {
    let body = body(request);
    let question = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|message| message["role"] == "user")
        .unwrap();
    let pairs =
        question["content"].as_str().unwrap().lines().filter_map(|line| line.split_once(" = "));
    pairs.map(|(label, object)| (label.to_owned(), serde_json::from_str(object).unwrap())).collect()
}

fn example(schema: &Value) -> Value {
    match schema["type"].as_str().unwrap() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        "object" => {
            let properties = schema["properties"].as_object().unwrap().iter();
            Value::Object(properties.map(|(name, inner)| (name.clone(), example(inner))).collect())
        }
        "array" => json!([example(&schema["items"])]),
        "string" => "word".into(),
        "boolean" => true.into(),
        _ => 3.into(),
    }
}
