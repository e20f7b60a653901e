//! `ask`, `run`, `memory`, `tools` and `stage`, against a model that follows a script.

mod ask;
mod calc;
mod drift;
mod meaning;
mod memory;
mod real;
mod run;
mod stage;
mod team;
mod think;
mod tools;
mod town;

use std::collections::VecDeque;
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::server::{Received, Reply, Server};
use crate::summaries::model::{body, refuse, say};
use crate::support::TestProject;

/// A project together with a model server that follows a script.
pub struct Scripted {
    pub project: TestProject,
    server: Server,
}

/// What a command printed, and its exit status.
pub struct Outcome {
    pub json: Value,
    pub stderr: String,
    pub status: i32,
}

impl Scripted {
    /// The model gives these replies in turn.
    pub fn new(project: TestProject, replies: impl IntoIterator<Item = impl ToString>) -> Scripted {
        let replies =
            Mutex::new(replies.into_iter().map(|reply| reply.to_string()).collect::<VecDeque<_>>());
        Scripted::by(project, move |request| match replies.lock().unwrap().pop_front() {
            Some(reply) => say(request, &reply),
            None => refuse(401, "the script is over"),
        })
    }

    /// The model answers each request with what `script` returns.
    pub fn by(
        project: TestProject,
        script: impl Fn(&Received) -> Reply + Send + Sync + 'static,
    ) -> Scripted {
        Scripted { project, server: Server::start(script) }
    }

    /// Returns a `percept` command that uses the scripted model.
    pub fn command(&self) -> Command {
        let mut command = self.project.command();
        command.env("PERCEPT_LLM_URL", &self.server.url).env("PERCEPT_LLM_MODEL", "scripted");
        command
    }

    /// Runs `percept` with these arguments and `--json`.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        outcome(self.command().args(arguments))
    }

    /// Returns the body of each request that the model got since the last call.
    pub fn bodies(&self) -> Vec<Value> {
        self.server.take_received().iter().map(body).collect()
    }

    /// Returns the text of each request that the model got since the last call.
    pub fn prompts(&self) -> Vec<String> {
        self.server.take_received().iter().map(prompt).collect()
    }
}

/// Runs a command with `--json`.
pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.arg("--json").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{stderr}"));
    Outcome { json, stderr, status: output.status.code().unwrap() }
}

impl Outcome {
    /// Returns one field of every item in a list of the JSON output.
    pub fn column(&self, list: &str, field: &str) -> Vec<String> {
        let text = |item: &Value| {
            item[field].as_str().map_or_else(|| item[field].to_string(), String::from)
        };
        self.json[list]
            .as_array()
            .unwrap_or_else(|| panic!("{}", self.json))
            .iter()
            .map(text)
            .collect()
    }
}

fn prompt(request: &Received) -> String {
    body(request)["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| format!("{}\n", message["content"].as_str().unwrap()))
        .collect()
}

/// Returns a model's reply in a run that calls one command.
pub fn step(name: &str, arguments: &[(&str, &str)]) -> Value {
    let arguments: Vec<Value> =
        arguments.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let command = json!({ "name": name, "arguments": arguments });
    json!({
        "thoughts": "t", "reasoning": "r", "criticism": "c", "scratchpad": "", "plan": [],
        "commands": [command] })
}

/// Joins replies into one that has all their commands.
pub fn together(replies: impl IntoIterator<Item = Value>) -> Value {
    let commands: Vec<Value> =
        replies.into_iter().map(|reply| reply["commands"][0].clone()).collect();
    let mut reply = finish();
    reply["commands"] = commands.into();
    reply
}

/// Returns a model's reply that finishes a run.
pub fn finish() -> Value {
    step("finish", &[("report", "Done.")])
}
