//! The command `calc`.

use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use percept::{Agent, AgentOptions, printable};

use super::input;
use super::output::{COULD_NOT_BE_DONE, Exit};
use super::session::Session;

/// The arguments of `calc`.
#[derive(Args)]
pub struct CalcArgs {
    /// The program's file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// How long it may run [default: 20]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

impl CalcArgs {
    /// Runs the program, and prints what it prints.
    pub fn run(self, session: &Session) -> Exit {
        let (code, mut options) = (input::read(&self.file)?, AgentOptions::default());
        (options.calc_seconds, options.program) = (self.timeout, std::env::current_exe().ok());
        let report = Agent::new(&session.open()?).calc(&code, &options)?;
        let success = session.output.print(&report, &report.describe())?;
        let Some(error) = &report.error else { return Ok(success) };
        session.output.trace(&printable(&format!("error: {error}")));
        Ok(COULD_NOT_BE_DONE.into())
    }
}

/// Serves the process that started this one.
pub fn be_interpreter() -> Exit {
    percept::serve_calc(BufReader::new(io::stdin()), io::stdout())?;
    Ok(ExitCode::SUCCESS)
}
