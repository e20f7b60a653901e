//! The command line: reads arguments, calls the project and prints.
//!
//! Results go to stdout and everything else to stderr. The commands that other front ends offer too
//! are defined in the library. Each of the others has its arguments beside its code in this folder.

mod agent;
mod calc;
mod drift;
mod edit;
mod index;
mod init;
mod input;
mod live;
mod memory;
mod output;
mod session;
mod shared;
mod store;
mod think;
mod town;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use percept::StoreUrl;

use output::{COULD_NOT_BE_DONE, Exit, Failure, Output};
use session::{GlobalArgs, Session};

const EXAMPLES: &str = "\
Examples:
  percept search \"lower health when hit\"
  percept show Card.play
  percept refs src/cards/card.gd
  percept query 'by_parent(\"Card\") | where(kind = \"function\") | view(\"commands\")'

A HANDLE is an id, a path, Name, Parent.Name, Table[key], path#Name, path:line or a GUID.
Exit status: 0 done, 1 check or review found errors, 2 could not be done.";

/// Index a game project, and ask it questions
#[derive(Parser)]
#[command(name = "percept", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Bring the index up to date
    Index(index::IndexArgs),
    #[command(flatten)]
    Shared(shared::SharedCommand),
    /// Stay in sync, and print what changes
    Watch(live::WatchArgs),
    /// Stay in sync, and serve MCP on standard input and output
    Mcp(live::McpArgs),
    /// Stay in sync, and serve the web page, the HTTP API and MCP
    Serve(live::ServeArgs),
    /// Have a language model answer a question from the index
    Ask(agent::AskArgs),
    /// Have a language model work towards a goal, and end with a diff
    Run(agent::RunArgs),
    /// Have a team of agents work on a task, and end with a diff
    Team(agent::TeamArgs),
    /// Have a language model weigh alternatives in a tree of thoughts
    Think(think::ThinkArgs),
    /// Let generative agents live a day in one of your levels
    Town(town::TownArgs),
    /// Run Python that queries the project and draws charts, in a sandbox
    Calc(calc::CalcArgs),
    /// Be the interpreter of another percept process
    #[command(hide = true)]
    CalcWorker,
    /// Remember and recall what was learnt about the project
    Memory(memory::MemoryArgs),
    /// Find the tools that a run has
    #[command(subcommand)]
    Tools(agent::ToolsCommand),
    /// Change the rows of tables and the saved values of assets, or copy or move a file
    Edit(edit::EditArgs),
    /// Check the claims of design documents against the game
    Drift(drift::DriftArgs),
    /// Give each line of a dialogue an animation
    Stage(edit::StageArgs),
    /// Write the summaries that a MongoDB store lacks, beside any number of other workers
    Worker(store::WorkerArgs),
    /// Copy an index, or list and drop the workspaces of a MongoDB store
    #[command(subcommand)]
    Store(store::StoreCommand),
    /// Write a commented percept.toml, which is optional
    Init(init::InitArgs),
    /// Print a file as stable text, for git and other tools that compare lines
    Textconv { file: PathBuf },
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn run() -> ExitCode {
    let Cli { command, global } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            let is_json = std::env::args_os().any(|argument| argument == "--json");
            let plain = error.render().to_string();
            let hidden = redact_urls(&plain);
            if !is_json && hidden == plain {
                error.exit();
            }
            let message = if is_json { &hidden } else { hidden.trim_start_matches("error: ") };
            Output::new(is_json).fail(&Failure::Usage(message.to_owned()));
            return COULD_NOT_BE_DONE.into();
        }
        Err(error) => error.exit(),
    };
    let session = Session { output: Output::new(global.json), global };
    match execute(command, &session) {
        Ok(code) => code,
        Err(Failure::Io(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            session.output.fail(&failure);
            COULD_NOT_BE_DONE.into()
        }
    }
}

fn execute(command: Command, session: &Session) -> Exit {
    match command {
        Command::Index(args) => args.run(session),
        Command::Shared(args) => args.run(session),
        Command::Watch(args) => args.run(session),
        Command::Mcp(args) => args.run(session),
        Command::Serve(args) => args.run(session),
        Command::Ask(args) => args.run(session),
        Command::Run(args) => args.run(session),
        Command::Team(args) => args.run(session),
        Command::Think(args) => args.run(session),
        Command::Town(args) => args.run(session),
        Command::Calc(args) => args.run(session),
        Command::CalcWorker => calc::be_interpreter(),
        Command::Memory(args) => args.run(session),
        Command::Tools(args) => args.run(session),
        Command::Edit(args) => args.run(session),
        Command::Drift(args) => args.run(session),
        Command::Stage(args) => args.run(session),
        Command::Worker(args) => args.run(session),
        Command::Store(args) => args.run(session),
        Command::Init(args) => args.run(session),
        Command::Textconv { file } => {
            let file = session
                .global
                .root
                .as_ref()
                .map(|root| root.join(&file))
                .filter(|_| !file.exists())
                .unwrap_or(file);
            let text = percept::textconv(&session.options(), &file)?;
            session.output.print(&serde_json::json!({ "text": text }), &percept::printable(&text))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "percept", &mut script);
            session.output.text(&String::from_utf8_lossy(&script))
        }
    }
}

/// Hides the MongoDB URLs in a usage error, which quotes arguments that may hold a password.
fn redact_urls(text: &str) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let urls = arguments.filter_map(|argument| {
        Some(argument[argument.find("mongodb")?..].to_owned()).filter(|url| url.contains("://"))
    });
    urls.fold(text.to_owned(), |text, url| {
        text.replace(&url, &format!("{:?}", StoreUrl::from(url.as_str())))
    })
}
