//! Runs the calls that a model makes.
//!
//! Whether an external tool may run is decided here, and only by what the user has allowed.

use std::path::MAIN_SEPARATOR;

use globset::{Glob, GlobMatcher};

use super::document::{BUILT_IN, PROGRAM};
use super::mirror::Mirror;
use super::{Argument, Call, Catalogue, ToolDocument, files, programs, rank};
use crate::agent::{AgentOptions, Supervisor, calc};
use crate::edit::{Changeset, Edit};
use crate::project::command::{Context, FrontEnd};
use crate::project::{Audience, Part};
use crate::record::path;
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
    /// What the team's member who has the turn may run besides.
    allowed_now: Vec<GlobMatcher>,
    mirror: Mirror,
    options: AgentOptions,
    /// The part of the project that the caller sees and changes, unless that is all of it.
    part: Option<Part>,
    charts: Vec<String>,
    supervisor: &'a dyn Supervisor,
}

impl<'a> ToolRunner<'a> {
    /// Reads the allow-list and connects to the user's MCP servers.
    pub fn new(
        project: &'a Project,
        options: &AgentOptions,
        supervisor: &'a dyn Supervisor,
    ) -> Result<ToolRunner<'a>> {
        let allowed = matchers(project.user_config.tools.allow.iter().chain(&options.allow))?;
        Ok(ToolRunner {
            project,
            catalogue: Catalogue::open(project)?,
            allowed,
            mirror: Mirror::default(),
            allowed_now: Vec::new(),
            options: options.clone(),
            part: None,
            charts: Vec::new(),
            supervisor,
        })
    }

    /// Has the next calls made for a team's member, with its memories, its part of the project and
    /// the tools that it may run without asking.
    pub fn act_for(&mut self, stream: &str, part: Option<Part>, allow: &[String]) -> Result<()> {
        (self.options.agent, self.part, self.allowed_now) =
            (Some(stream.into()), part, matchers(allow.iter())?);
        Ok(())
    }

    /// The project as the caller sees it.
    pub fn view(&self, changes: &Changeset) -> AskOptions {
        AskOptions { part: self.part.clone(), ..self.project.with_pending(changes) }.for_model()
    }

    /// The files of the charts that were drawn since the last call of this.
    pub fn take_charts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.charts)
    }

    /// The tools that every run has.
    pub fn built_in(&self) -> impl Iterator<Item = &ToolDocument> {
        self.catalogue.documents.iter().filter(|tool| tool.source == BUILT_IN)
    }

    /// The few of the user's tools that best fit some words, or the one that they name.
    pub fn external(&self, query: &str) -> Vec<&ToolDocument> {
        self.external_among(query, &|_| true)
    }

    /// As [`ToolRunner::external`], among the tools whose names pass a test.
    pub fn external_among(
        &self,
        query: &str,
        is_offered: &dyn Fn(&str) -> bool,
    ) -> Vec<&ToolDocument> {
        let all: Vec<&ToolDocument> =
            self.all_external().filter(|tool| is_offered(&tool.name)).collect();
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
        if call.name == "calc" {
            let mut report =
                calc::run(self.project, call.text("code"), &self.options, &self.view(changes))?;
            let error =
                report.error.take().map(|error| format!("error: {error}\n")).unwrap_or_default();
            self.charts.extend(report.charts.clone());
            return Ok(Some(shorten(&report.describe()) + &error)
                .filter(|text| !text.is_empty())
                .unwrap_or("It printed nothing.".into()));
        }
        let mut after = changes.clone();
        if ["read_file", "patch_file"].contains(&call.name.as_str()) {
            self.check_in_part(&[self.project.place_of(call.text("path"))?.path], changes)?;
        }
        let result = self.call_built_in(call, &mut after)?;
        let is_written = |path: &String| {
            after.get(path) != changes.get(path)
                && after.get(path).flatten().is_some()
                && path::described_by(path).is_none()
        };
        self.check_in_part(
            &after.paths().into_iter().filter(is_written).collect::<Vec<_>>(),
            &after,
        )?;
        if after.size_bytes() > MAX_PENDING_BYTES {
            return Err(Error::new(
                "too-much-work",
                format!("a run stages {} MB of files at most", MAX_PENDING_BYTES >> 21),
            ));
        }
        *changes = after;
        Ok(result)
    }

    fn check_in_part(&self, paths: &[String], changes: &Changeset) -> Result<()> {
        if self.part.is_none() || paths.is_empty() {
            return Ok(());
        }
        match self.project.first_unseen(paths, &self.view(changes))? {
            Some(path) => Err(Error::new(
                "refused-path",
                format!("`{path}` is outside your part of the project"),
            )
            .hint("ask the member whose work it is")),
            None => Ok(()),
        }
    }

    fn call_built_in(&self, call: &Call, changes: &mut Changeset) -> Result<String> {
        let (project, agent) = (self.project, self.options.agent.clone());
        let optional =
            |name: &str| Some(call.text(name).to_owned()).filter(|text| !text.is_empty());
        if let Some(command) = FrontEnd::Tool.command(&call.name) {
            let (command, _) = command.parse(call.arguments.clone())?;
            let options = AskOptions {
                view: optional("view"),
                offset: call.number("offset").unwrap_or(0),
                ..self.view(changes)
            };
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
        if !self.allowed.iter().chain(&self.allowed_now).any(|glob| glob.is_match(&call.name))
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

fn matchers<'g>(globs: impl Iterator<Item = &'g String>) -> Result<Vec<GlobMatcher>> {
    let wrong = |error| Error::new("bad-argument", format!("the allow-list is not valid: {error}"));
    globs.map(|glob| Ok(Glob::new(glob).map_err(wrong)?.compile_matcher())).collect()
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
