//! Search by meaning. Settings come from the environment, so these tests run the command.

mod download;
mod endpoint;
mod local;
mod real;
mod tiny;

use std::process::Command;

use serde_json::Value;

use crate::support::TestProject;

/// No word of a question in these tests is in these files, or among the words of the trade.
const FILES: [(&str, &str); 4] = [
    ("a.py", "def kindle_lantern(): pass"),
    ("b.py", "def cross_river(): pass"),
    ("c.py", "def slice_bread(): pass"),
    ("d.md", "# 马厩\n骏马"),
];

/// A project, and the variables that its commands run with.
struct Setup {
    project: TestProject,
    variables: Vec<(&'static str, String)>,
}

struct Outcome {
    json: Value,
    stderr: String,
}

impl Setup {
    fn new(project: TestProject) -> Setup {
        Setup { project, variables: Vec::new() }
            .with("PERCEPT_EMBED", "on")
            .with("HF_HUB_OFFLINE", "1")
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Setup {
        self.variables.push((name, value.to_string()));
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command();
        command
            .env_remove("HF_ENDPOINT")
            .env_remove("HF_TOKEN")
            .envs(self.variables.iter().cloned())
            .arg("--json")
            .args(arguments);
        command
    }

    /// Nothing that goes wrong with vectors may fail a command.
    #[track_caller]
    fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{stderr}{}", String::from_utf8_lossy(&output.stdout));
        Outcome { json: serde_json::from_slice(&output.stdout).unwrap(), stderr }
    }

    #[track_caller]
    fn index(&self) -> Outcome {
        self.run(&["index"])
    }

    #[track_caller]
    fn search(&self, words: &str) -> Outcome {
        self.run(&["search", words])
    }
}

impl Outcome {
    fn ids(&self) -> Vec<&str> {
        self.json["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["id"].as_str().unwrap())
            .collect()
    }

    fn first(&self) -> &str {
        self.ids().first().copied().unwrap_or_default()
    }

    fn notes(&self) -> String {
        self.json["notes"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    fn is_fully_embedded(&self) -> bool {
        let vectors = &self.json["vectors"];
        vectors["embedded"].as_u64() > Some(0) && vectors["embedded"] == vectors["records"]
    }

    /// The one thing that went wrong.
    #[track_caller]
    fn warning(&self) -> &str {
        let warnings: Vec<&str> =
            self.stderr.lines().filter(|line| line.starts_with("warning")).collect();
        assert_eq!(warnings.len(), 1, "{}", self.stderr);
        warnings[0]
    }
}
