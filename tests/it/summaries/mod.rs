//! Summaries, through the command and against a scripted model. Only `real` needs more.

mod kept;
pub mod model;
mod planning;
mod protocol;
mod real;
mod reuse;
mod schemas;
mod services;
mod watched;

use std::process::Command;

use serde_json::Value;

use crate::server::{Received, Reply, Server};
use crate::support::TestProject;

const KEY: &str = "sk-test-0123456789";

const UNIT: &str = "class Unit {
    int health;
    void Heal(int amount) { health += amount; }
    void Hurt(int amount) { health -= amount; }
}
";

/// A project with a model.
struct Studio {
    project: TestProject,
    server: Server,
}

/// One `index`.
struct Outcome {
    report: Value,
    warnings: String,
    requests: Vec<Received>,
}

impl Studio {
    fn new(files: &[(&str, &str)]) -> Studio {
        Studio::scripted(files, model::answer)
    }

    fn scripted(
        files: &[(&str, &str)],
        script: impl Fn(&Received) -> Reply + Send + Sync + 'static,
    ) -> Studio {
        Studio { project: TestProject::new(files), server: Server::start(script) }
    }

    fn configure(&self, settings: &str) {
        std::fs::write(self.project.beside("config.toml"), format!("[llm]\n{settings}")).unwrap();
    }

    fn with_model(&self, mut command: Command) -> Command {
        command.env("PERCEPT_LLM_URL", format!("{}/v1", self.server.url));
        command.env("PERCEPT_LLM_MODEL", "scripted").env("PERCEPT_LLM_KEY", KEY);
        command
    }

    fn command(&self) -> Command {
        self.with_model(self.project.command())
    }

    fn index(&self, arguments: &[&str]) -> Outcome {
        self.index_by(self.command().arg("index").args(arguments))
    }

    fn index_by(&self, command: &mut Command) -> Outcome {
        let (report, warnings) = run(command);
        Outcome {
            report: report["summaries"].clone(),
            warnings,
            requests: self.server.take_received(),
        }
    }

    /// As a reader with no model sees it.
    fn get(&self, handle: &str) -> Value {
        self.project.json(&format!("get({handle:?})"))["results"][0].clone()
    }
}

impl Outcome {
    /// The names of the objects in each request.
    fn asked(&self) -> Vec<String> {
        self.requests.iter().map(|request| model::names(request).join(" ")).collect()
    }

    fn is_complete(&self) -> bool {
        self.report["summarised"] == self.report["objects"] && self.report["objects"] != 0
    }

    /// What the model was shown of an object.
    fn shown(&self, name: &str) -> Value {
        self.requests.iter().flat_map(model::objects).find(|object| object["name"] == name).unwrap()
    }
}

/// What a command that must succeed prints: its JSON, and its standard error.
fn run(command: &mut Command) -> (Value, String) {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The error of a command that must fail.
fn error_of(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"].clone()
}

/// A file of `count` functions that all differ.
fn functions(prefix: &str, count: usize) -> String {
    (0..count).map(|number| format!("func {prefix}{number}():\n\treturn {number}\n\n")).collect()
}
