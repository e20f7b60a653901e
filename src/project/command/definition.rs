//! How a front end offers a command, and how a call's arguments become the command's own type.

use clap::{ArgMatches, Args};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::context::Run;
use super::parameter::{Arguments, Parameter};
use crate::{Error, Result};

/// A way in which commands are called.
#[derive(Clone, Copy, PartialEq)]
pub enum FrontEnd {
    /// A subcommand of `percept`.
    Cli,
    /// A tool of the MCP server.
    Mcp,
    /// A route under `/api/`.
    Http,
    /// A built-in tool of `percept run`.
    Tool,
}

/// What a command may change.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It adds to the memories.
    Remembers,
    /// It changes the project's files, so the MCP server offers it only with `--allow-edit`.
    WritesFiles,
}

/// A command as one front end offers it.
#[derive(Clone)]
pub struct Command {
    /// The name of the subcommand, tool or route.
    pub name: &'static str,
    pub(super) front_end: FrontEnd,
    /// One line on what the command does, worded for the readers of this front end.
    pub description: &'static str,
    /// The parameters in the order of the fields. The command line has flags instead.
    pub parameters: Vec<Parameter>,
    /// What the command may change.
    pub effect: Effect,
    /// For HTTP: the name of the reply's schema in the OpenAPI document, if it has one.
    pub reply_schema: Option<&'static str>,
    /// For HTTP: whether the arguments are posted as JSON instead of written in the URL.
    pub is_posted: bool,
    /// For `run`: an example of a call.
    pub example: &'static str,
    /// For `run`: when to use the tool.
    pub advice: &'static str,
    /// For the command line: adds the flags to a subcommand.
    pub add_flags: fn(clap::Command) -> clap::Command,
    /// For the command line: reads the flags.
    pub from_flags: fn(&ArgMatches) -> Parsed<clap::Error>,
    from_json: fn(&Arguments) -> Parsed<serde_json::Error>,
}

type Parsed<E> = std::result::Result<Box<dyn Run>, E>;

/// Starts the definition of a command for each front end. Every type of arguments has this.
pub trait Define: Run + DeserializeOwned + JsonSchema + 'static {
    /// Offers the command on the command line, with flags from the type's `clap::Args`.
    fn cli(name: &'static str, help: &'static str) -> Command
    where
        Self: Args,
    {
        Command {
            parameters: Vec::new(),
            add_flags: Self::augment_args,
            from_flags: |matches| Ok(Box::new(Self::from_arg_matches(matches)?)),
            ..Self::on(FrontEnd::Cli, name, help)
        }
    }

    /// Offers the command on MCP, on HTTP or to `run`, with a parameter for each field.
    fn on(front_end: FrontEnd, name: &'static str, description: &'static str) -> Command {
        Command {
            name,
            front_end,
            description,
            parameters: Parameter::list::<Self>(),
            effect: Effect::Reads,
            reply_schema: None,
            is_posted: false,
            example: "",
            advice: "",
            add_flags: |command| command,
            from_flags: |_| Err(clap::Error::new(clap::error::ErrorKind::InvalidSubcommand)),
            from_json: |arguments| Ok(Box::new(<Self as Deserialize>::deserialize(arguments)?)),
        }
    }
}

impl<T: Run + DeserializeOwned + JsonSchema + 'static> Define for T {}

impl Command {
    /// Checks the arguments of a call. Gives the command, ready to run, and the checked values,
    /// from which the front end reads the options that it applies itself, such as `view`.
    pub fn parse(
        &self,
        given: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<(Box<dyn Run>, Arguments)> {
        let wrong = |message| Error::new("bad-argument", message);
        let misused = |message| wrong(message).hint(self.usage());
        let mut arguments = Arguments::new();
        // Models fill the parameters that they do not want with null or with an empty string.
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let parameter = self.parameter(&name);
            let parameter =
                parameter.ok_or_else(|| misused(format!("there is no argument `{name}`")))?;
            let value = parameter.convert(&value).map_err(wrong)?;
            if value == "" && !parameter.is_required && self.front_end != FrontEnd::Http {
                continue;
            }
            if arguments.insert(parameter.field.clone(), value).is_some() {
                return Err(wrong(format!("`{name}` is given twice")));
            }
        }
        let is_missing =
            |each: &&Parameter| each.is_required && !arguments.contains_key(&each.field);
        if let Some(missing) = self.parameters.iter().find(is_missing) {
            return Err(misused(format!("`{}` is missing", missing.name)));
        }
        Ok(((self.from_json)(&arguments).map_err(|cause| wrong(cause.to_string()))?, arguments))
    }

    /// The parameter that callers know as `name`.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    fn usage(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|each| each.name.as_str()).collect();
        match self.parameters.first() {
            None => format!("`{}` takes no arguments", self.name),
            Some(first) => {
                let needs = if first.is_required { ", and needs the first" } else { "" };
                format!("`{}` takes {}{needs}", self.name, names.join(", "))
            }
        }
    }

    /// For MCP: adds `offset`, `limit`, `budget` and `page`. HTTP routes always take a page.
    pub(super) fn paged(mut self) -> Command {
        let integer = |name| Parameter::new(name, json!({ "type": "integer" }));
        self.parameters.extend(["offset", "limit", "budget", "page"].map(integer));
        self
    }

    /// For MCP: adds `budget` and `page`, for a result that is no list.
    pub(super) fn with_budget(self) -> Command {
        self.paged().without("offset").without("limit")
    }

    /// For `run`: adds `offset`, by which a model gets the rest of a list.
    pub(super) fn with_offset(self) -> Command {
        self.paged().without("limit").without("budget").without("page")
    }

    /// Adds `view`, with which a caller chooses the template for the results.
    pub(super) fn with_view(mut self) -> Command {
        let description = "The template, which also decides how much of each record is given";
        let schema = json!({ "type": "string", "description": description });
        self.parameters.push(Parameter::new("view", schema));
        self
    }

    /// For HTTP: says that the reply is an `Answer`, whose view a caller may choose.
    pub(super) fn answering(self) -> Command {
        self.with_view().replying("Answer")
    }

    /// For HTTP: names the schema of the reply.
    pub(super) fn replying(self, schema: &'static str) -> Command {
        Command { reply_schema: Some(schema), ..self }
    }

    /// For HTTP: takes the arguments from a JSON body.
    pub(super) fn posted(self) -> Command {
        Command { is_posted: true, ..self }
    }

    /// Says what the command changes.
    pub(super) fn effect(self, effect: Effect) -> Command {
        Command { effect, ..self }
    }

    /// For `run`: adds an example of a call, and advice on when to make one.
    pub(super) fn example(self, example: &'static str, advice: &'static str) -> Command {
        Command { example, advice, ..self }
    }

    /// Gives a parameter another name on this front end.
    pub(super) fn rename(mut self, name: &str, new_name: &str) -> Command {
        let index = self.index_of(name);
        self.parameters[index].name = new_name.into();
        self
    }

    /// Gives a parameter another description on this front end.
    pub(super) fn describe(mut self, name: &str, description: &str) -> Command {
        let index = self.index_of(name);
        self.parameters[index].schema["description"] = description.into();
        self
    }

    /// Leaves an optional parameter out on this front end.
    pub(super) fn without(mut self, name: &str) -> Command {
        self.parameters.remove(self.index_of(name));
        self
    }

    fn index_of(&self, name: &str) -> usize {
        let index = self.parameters.iter().position(|parameter| parameter.name == name);
        index.expect("a command's file names only its own parameters")
    }
}
