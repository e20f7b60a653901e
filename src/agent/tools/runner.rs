//! Runs the calls that a model makes.
//!
//! Whether an external tool may run is decided here, and only by what the user has allowed.

use std::path::MAIN_SEPARATOR;

use globset::{Glob, GlobMatcher};

use super::document::{BUILT_IN, PROGRAM};
use super::mirror::Mirror;
use super::{Argument, Call, Catalogue, ToolDocument, files, programs, rank};
use crate::agent::{AgentOptions, Supervisor};
use crate::edit::{Changeset, Edit};
use crate::project::Audience;
use crate::project::command::{Context, FrontEnd};
use crate::util::error::{Error, Result};
use crate::util::secrets::mask_plain;
use crate::util::text::{nearest, one_line};
use crate::{AskOptions, Memory, NewMemory, Problem, Project, RecallOptions, TextOptions};

/// The most external tools that one prompt lists.
const MAX_EXTERNAL_TOOLS: usize = 5;
const MAX_LISTED_TOOLS: usize = 1000;
const RESULT_TOKENS: usize = 2000;
const MAX_RESULT_CHARACTERS: usize = 6000;
/// A run is stored as one document, which holds each changed file both before and after.
const MAX_PENDING_BYTES: usize = 10 << 20;

/// Checks and runs the calls of one run.
pub struct ToolRunner<'a> {
    project: &'a Project,
    catalogue: Catalogue,
    allowed: Vec<GlobMatcher>,
    mirror: Mirror,
    agent: Option<String>,
    supervisor: &'a dyn Supervisor,
}

impl<'a> ToolRunner<'a> {
    /// Reads the allow-list and connects to the user's MCP servers.
    pub fn new(
        project: &'a Project,
        options: &AgentOptions,
        supervisor: &'a dyn Supervisor,
    ) -> Result<ToolRunner<'a>> {
        let globs = project
            .user_config
            .tools
            .allow
            .iter()
            .chain(&options.allow)
            .map(|glob| Ok(Glob::new(glob)?.compile_matcher()));
        let allowed = globs.collect::<std::result::Result<_, globset::Error>>();
        let allowed = allowed.map_err(|error| {
            Error::new("bad-argument", format!("the allow-list is not valid: {error}"))
        })?;
        Ok(ToolRunner {
            project,
            catalogue: Catalogue::open(project)?,
            allowed,
            mirror: Mirror::default(),
            agent: options.agent.clone(),
            supervisor,
        })
    }

    /// The tools that every run has.
    pub fn built_in(&self) -> impl Iterator<Item = &ToolDocument> {
        self.catalogue.documents.iter().filter(|tool| tool.source == BUILT_IN)
    }

    /// The few of the user's tools that best fit some words, or the one that they name.
    pub fn external(&self, query: &str) -> Vec<&ToolDocument> {
        let all: Vec<&ToolDocument> = self.all_external().collect();
        match all.iter().find(|tool| tool.name == query.trim()) {
            Some(named) => vec![named],
            None if all.len() <= MAX_EXTERNAL_TOOLS => all,
            None => rank(self.project, query, all).into_iter().take(MAX_EXTERNAL_TOOLS).collect(),
        }
    }

    fn all_external(&self) -> impl Iterator<Item = &ToolDocument> {
        self.catalogue.documents.iter().filter(|tool| tool.source != BUILT_IN)
    }

    /// Checks that the tool exists and that the arguments fit its parameters.
    pub fn check(&self, name: &str, arguments: Vec<Argument>) -> Result<Call> {
        let documents = &self.catalogue.documents;
        let tool = documents.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let near = nearest(name, documents.iter().map(|tool| tool.name.as_str()));
            let hint =
                near.first().map_or("use one that is listed, or find_tools".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            Error::new("bad-argument", format!("there is no command `{name}`")).hint(hint)
        })?;
        Call::new(tool, arguments)
    }

    /// Runs a call and gives its result. Edits go into `changes`, which an error leaves as it was.
    pub fn call(&mut self, call: &Call, changes: &mut Changeset) -> Result<String> {
        if call.source != BUILT_IN {
            return self.call_external(call, changes);
        }
        let mut after = changes.clone();
        let result = self.call_built_in(call, &mut after)?;
        if after.size_bytes() > MAX_PENDING_BYTES {
            return Err(Error::new(
                "too-much-work",
                format!("a run stages {} MB of files at most", MAX_PENDING_BYTES >> 21),
            ));
        }
        *changes = after;
        Ok(result)
    }

    fn call_built_in(&self, call: &Call, changes: &mut Changeset) -> Result<String> {
        let (project, agent) = (self.project, self.agent.clone());
        let optional =
            |name: &str| Some(call.text(name).to_owned()).filter(|text| !text.is_empty());
        if let Some(command) = FrontEnd::Tool.command(&call.name) {
            let (command, _) = command.parse(call.arguments.clone())?;
            let options = AskOptions {
                view: optional("view"),
                offset: call.number("offset").unwrap_or(0),
                ..project.with_pending(changes)
            }
            .for_model();
            let text = Some(TextOptions { budget: RESULT_TOKENS, colour: false });
            return Ok(command.run(&Context { project, options, text })?.body);
        }
        let or_none =
            |text: String| Ok(if text.is_empty() { "There are none.".into() } else { text });
        match call.name.as_str() {
            "read_file" => files::read(
                project,
                changes,
                call.text("path"),
                call.number("from_line").unwrap_or(1),
            ),
            "create_file" => files::create(project, changes, call.text("path"), call.text("text")),
            "patch_file" => files::patch(
                project,
                changes,
                call.text("path"),
                call.text("old"),
                call.text("new"),
            ),
            "edit_table" => {
                let report = project.add_edits(
                    &Edit::batch(call.text("edits"))?,
                    false,
                    Audience::Model,
                    changes,
                );
                // Only a person can force an edit.
                let report = report.map_err(|error| Error {
                    hint: error.hint.clone().filter(|hint| !hint.contains("--force")),
                    ..error
                })?;
                Ok(shorten(&report.describe_cells()) + "Staged.")
            }
            "check" => Ok(describe_problems(&project.new_problems(changes, Audience::Model)?)),
            "remember" => {
                let importance = call.number("importance").map_or(5, |number| number as u8);
                let new = NewMemory {
                    text: call.text("text").into(),
                    importance: Some(importance),
                    about: optional("about"),
                    agent,
                };
                project.memories().remember(&new).map(|_| "Remembered.".into())
            }
            "recall" => {
                let options = RecallOptions {
                    agent,
                    limit: Some(5),
                    audience: Audience::Model,
                    ..RecallOptions::default()
                };
                let recalled = project.memories().recall(call.text("query"), &options)?;
                or_none(recalled.iter().map(Memory::describe).collect())
            }
            "list_tools" => or_none(
                self.all_external()
                    .take(MAX_LISTED_TOOLS)
                    .map(|tool| tool.title() + "\n")
                    .collect(),
            ),
            _ => or_none(
                self.external(call.text("query"))
                    .into_iter()
                    .map(|tool| tool.describe() + "\n")
                    .collect(),
            ),
        }
    }

    fn call_external(&mut self, call: &Call, changes: &Changeset) -> Result<String> {
        let project = self.project;
        let configured = &project.user_config.tools.commands;
        let command = configured.get(&call.name).filter(|_| call.source == PROGRAM);
        let words = command.map(|command| programs::command_line(command, call)).transpose()?;
        let shown = words.as_ref().map_or_else(
            || serde_json::Value::from(call.arguments.clone()).to_string(),
            |words| format!("{words:?}"),
        );
        if !self.allowed.iter().any(|glob| glob.is_match(&call.name))
            && !self.supervisor.approves(&format!("{} {shown}", call.name))
        {
            return Err(Error::new(
                "not-approved",
                format!("the user has not approved `{}`", call.name),
            )
            .hint("go on without it"));
        }
        let is_in_copy = !changes.is_empty() && command.is_some_and(|command| !command.in_place);
        let root = if is_in_copy { self.mirror.with(changes, project)? } else { project.root() };
        let outcome = match command.zip(words) {
            Some((command, words)) => programs::run(&words, command.timeout_seconds, root),
            None => self.catalogue.servers.call(call),
        };
        let failed = |cause| Error::new("tool", shorten(&format!("`{}` {cause}", call.name)));
        // The model knows the files by their paths in the project.
        let output =
            outcome.map_err(failed)?.replace(&format!("{}{MAIN_SEPARATOR}", root.display()), "");
        let misses = |path: &String| !is_in_copy || path.starts_with('@');
        let caveat = if changes.paths().iter().any(misses) {
            "\n! It saw the files on disk, without your staged changes."
        } else {
            ""
        };
        Ok(shorten(&mask_plain(&output)) + caveat)
    }
}

/// Lists the first few problems, one on each line.
pub fn describe_problems(problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}\n", problem.path, one_line(&problem.message, 300))
    };
    if problems.is_empty() {
        "No new problem.\n".into()
    } else {
        problems.iter().take(20).map(line).collect()
    }
}

/// Cuts the middle out of a long text. The end is kept because failures are usually reported there.
fn shorten(text: &str) -> String {
    let (count, half) = (text.chars().count(), MAX_RESULT_CHARACTERS / 2);
    if count <= MAX_RESULT_CHARACTERS {
        return text.to_owned();
    }
    let (start, end): (String, String) =
        (text.chars().take(half).collect(), text.chars().skip(count - half).collect());
    format!("{start}\n… the middle is left out …\n{end}")
}
