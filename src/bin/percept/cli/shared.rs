//! Makes a subcommand of each command that the library defines for the command line.

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, Command, Error, FromArgMatches, Subcommand};
use percept::command::{Context, FrontEnd, Outcome, Run};

use super::input;
use super::output::{COULD_NOT_BE_DONE, Exit, FOUND_ERRORS};
use super::session::Session;

/// One of the library's commands, with its arguments.
pub struct SharedCommand(Box<dyn Run>);

impl SharedCommand {
    /// Runs the command and prints its reply.
    pub fn run(mut self, session: &Session) -> Exit {
        if let Some(text) = self.0.stdin_argument().filter(|text| *text == "-") {
            *text = input::read("-".as_ref())?;
        }
        let text = (!session.global.json).then(|| session.text_options());
        let context = Context { project: &session.open()?, options: session.ask_options(), text };
        let reply = self.0.run(&context)?;
        session.output.reply(&reply)?;
        Ok(match reply.outcome {
            Outcome::Done => ExitCode::SUCCESS,
            Outcome::FoundErrors => FOUND_ERRORS.into(),
            Outcome::PartlyFailed => COULD_NOT_BE_DONE.into(),
        })
    }
}

impl Subcommand for SharedCommand {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(FrontEnd::Cli.commands().map(|command| {
            // The help is set last, because the flags bring along the doc comment of their type.
            (command.add_flags)(Command::new(command.name)).about(command.description)
        }))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        FrontEnd::Cli.command(name).is_some()
    }
}

impl FromArgMatches for SharedCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let (name, flags) = matches.subcommand().ok_or(Error::new(ErrorKind::MissingSubcommand))?;
        let command =
            FrontEnd::Cli.command(name).ok_or(Error::new(ErrorKind::InvalidSubcommand))?;
        (command.from_flags)(flags).map(SharedCommand)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|command| *self = command)
    }
}
