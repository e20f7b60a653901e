//! The command `town`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use percept::{Ending, Town, TownOptions, TownWatcher};
use serde_json::json;

use super::output::{COULD_NOT_BE_DONE, Exit, FOUND_ERRORS};
use super::session::Session;

/// The arguments of `town`.
#[derive(Args)]
pub struct TownArgs {
    #[command(subcommand)]
    command: TownCommand,
    /// The run to act on [default: the latest]
    #[arg(long, global = true, value_name = "ID")]
    run: Option<String>,
}

#[derive(Subcommand)]
enum TownCommand {
    /// Print how a level and its residents are understood, and what is wrong with them
    Show {
        level: String,
        /// The table of residents
        #[arg(long, value_name = "TABLE")]
        residents: String,
    },
    /// Let the residents live a day from 06:00
    Run(RunArgs),
    /// Give a thing a state, such as `burning`
    Set {
        thing: String,
        #[arg(required = true)]
        state: Vec<String>,
    },
    /// Speak to a resident as its inner voice
    Tell {
        resident: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Interview a resident without changing it
    Ask {
        resident: String,
        #[arg(required = true)]
        question: Vec<String>,
    },
    /// Tell who met whom and what it cost, or who knows the news with these words and from whom
    Report { news: Vec<String> },
    /// Print a run again, or all that one resident did and noticed
    Replay { resident: Option<String> },
    /// Write the schedules and the dialogue as CSV
    Export {
        /// [default: town-ID in the project]
        folder: Option<PathBuf>,
        /// Replace files that are there
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
struct RunArgs {
    #[arg(required_unless_present = "resume")]
    level: Option<String>,
    /// The table of residents
    #[arg(long, value_name = "TABLE", required_unless_present = "resume")]
    residents: Option<String>,
    /// Go on with the latest run
    #[arg(long, conflicts_with_all = ["level", "residents", "seed"])]
    resume: bool,
    /// The time to stop at [default: 24:00]
    #[arg(long, value_name = "HH:MM")]
    until: Option<String>,
    /// The day to stop on [default: the present one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    day: Option<u32>,
    /// Decides where in a place each resident stands
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// Follow the routines, even if a model is set
    #[arg(long)]
    no_model: bool,
    /// Keep memories out of the prompts, to see what they are worth
    #[arg(long)]
    no_recall: bool,
    /// How often the model may be asked
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// How many tokens it may read and write [default: 1000000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
}

/// Prints a run as it goes.
struct Printer<'a>(&'a Session);

impl TownWatcher for Printer<'_> {
    fn on_note(&self, note: &str) {
        self.0.output.note(note);
    }

    fn on_saved(&self, town: &Town, mark: usize) {
        if !self.0.global.json {
            let events = town.events_since(mark);
            let told = events.iter().filter(|event| !["move", "see"].contains(&event.kind));
            // The run is kept, so it goes on even if nobody reads on.
            let _ = self.0.output.text(&told.map(|event| event.describe()).collect::<String>());
        }
    }
}

impl TownArgs {
    /// Runs the subcommand.
    pub fn run(self, session: &Session) -> Exit {
        let (project, output) = (session.open()?, &session.output);
        let open = || Town::open(&project, self.run.as_deref());
        let done = |town: &Town, text: String| {
            output.print(&json!({ "id": town.id(), "text": text }), &format!("{text}\n"))
        };
        match self.command {
            TownCommand::Show { level, residents } => {
                let overview = Town::new(&project, &level, &residents, 0)?.overview();
                let success = output.print(&overview, &overview.describe())?;
                Ok(if overview.has_errors() { FOUND_ERRORS.into() } else { success })
            }
            TownCommand::Run(args) => {
                let mut town = match args.level.zip(args.residents) {
                    Some((level, residents)) => Town::new(&project, &level, &residents, args.seed)?,
                    None => open()?,
                };
                let mut options = TownOptions::default();
                (options.until, options.day, options.no_recall) =
                    (args.until, args.day, args.no_recall);
                (options.max_requests, options.max_tokens) = (args.max_steps, args.max_tokens);
                options.uses_model = Some(!args.no_model);
                let ending = town.run(&project, &options, &Printer(session))?;
                let events = if session.global.json { town.events_since(0) } else { Vec::new() };
                let summary = town.summary(Some(ending), events);
                let success = output.print(&summary, &summary.describe())?;
                Ok(if ending == Ending::Finished { success } else { COULD_NOT_BE_DONE.into() })
            }
            TownCommand::Set { thing, state } => {
                let mut town = open()?;
                let text = town.set(&project, &thing, &state.join(" "))?;
                done(&town, text)
            }
            TownCommand::Tell { resident, text } => {
                let mut town = open()?;
                let text = town.tell(&project, &resident, &text.join(" "))?;
                done(&town, text)
            }
            TownCommand::Ask { resident, question } => {
                let interview = open()?.ask(&project, &resident, &question.join(" "))?;
                output.print(&interview, &interview.describe())
            }
            TownCommand::Report { news } => {
                let report = open()?.report((!news.is_empty()).then(|| news.join(" ")).as_deref());
                output.print(&report, &report.describe())
            }
            TownCommand::Replay { resident } => {
                let town = open()?;
                let events = resident
                    .as_ref()
                    .map_or_else(|| Ok(town.events_since(0)), |name| town.events_of(name))?;
                let is_told = |kind: &str| kind != "move" && (kind != "see" || resident.is_some());
                let text: String = events
                    .iter()
                    .filter(|own| is_told(own.kind))
                    .map(|own| own.describe())
                    .collect();
                let summary = town.summary(None, events);
                output.print(&summary, &(text + &summary.describe()))
            }
            TownCommand::Export { folder, force } => {
                let town = open()?;
                let folder =
                    folder.unwrap_or_else(|| project.root().join(format!("town-{}", town.id())));
                let files = town.export(&folder, force)?;
                let text: String =
                    files.iter().map(|file| format!("{}\n", file.display())).collect();
                output.print(&json!({ "id": town.id(), "files": files }), &text)
            }
        }
    }
}
