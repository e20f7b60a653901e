//! `ask`, `run` and `tools`.

use std::io::{BufRead, IsTerminal, Write};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use percept::{
    Agent, AgentOptions, Ending, Goal, Project, RunReport, Severity, Step, Supervisor, printable,
};
use serde_json::json;

use super::args::Global;
use super::output::{Failure, Output};
use super::{COULD_NOT_BE_DONE, FOUND_ERRORS};

#[derive(Args)]
pub struct Bounds {
    /// How often the model may be asked [default: 8 for ask, 40 for run]
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// How many tokens it may read and write [default: 100000 for ask, 400000 for run]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Show each step whole, on standard error
    #[arg(long)]
    trace: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[arg(required_unless_present_any = ["resume", "list"], conflicts_with_all = ["resume", "list"])]
    goal: Vec<String>,
    /// Write the changes, once the run has finished
    #[arg(long)]
    apply: bool,
    /// Go on with an earlier run [default: the last]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "last")]
    resume: Option<String>,
    /// List the recorded runs
    #[arg(long, conflicts_with = "resume")]
    list: bool,
    /// Run these commands and external tools without asking; a glob, and may be repeated
    #[arg(long, value_name = "TOOL")]
    allow: Vec<String>,
    /// How often the goal is split into smaller tasks [default: 2]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Whose memories to use, beside the shared ones
    #[arg(long, env = "PERCEPT_AGENT", value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(Subcommand)]
pub enum ToolsCommand {
    /// Find the few that fit some words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// List all
    List,
}

struct Terminal<'a> {
    output: &'a Output,
    is_tracing: bool,
    /// A run takes long, so each of its steps gets a line.
    is_run: bool,
}

pub fn ask(
    project: &Project,
    question: &str,
    bounds: &Bounds,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let terminal = Terminal { output, is_tracing: bounds.trace, is_run: false };
    let report = Agent::new(project).ask(question, &bounds.options(), &terminal)?;
    output.print(&report, || Ok(report.describe()))?;
    Ok(if report.ending == Ending::Finished { ExitCode::SUCCESS } else { COULD_NOT_BE_DONE.into() })
}

pub fn run(project: &Project, arguments: RunArgs, output: &Output) -> Result<ExitCode, Failure> {
    if arguments.list {
        let runs = Agent::new(project).runs()?;
        let line = |run: &RunReport| {
            format!(
                "{} {}\n  {}{}\n",
                run.id,
                run.goal,
                run.describe_ending(),
                if run.applied { "; applied" } else { "" }
            )
        };
        return output.print(&json!({ "total": runs.len(), "results": runs }), || {
            Ok(printable(&runs.iter().map(line).collect::<String>()))
        });
    }
    let mut options = arguments.bounds.options();
    (options.apply, options.allow, options.depth, options.agent) =
        (arguments.apply, arguments.allow, arguments.depth, arguments.agent);
    let goal = arguments.resume.map_or_else(|| Goal::New(arguments.goal.join(" ")), Goal::Resumed);
    let report = Agent::new(project).run(
        &goal,
        &options,
        &Terminal { output, is_tracing: arguments.bounds.trace, is_run: true },
    )?;
    output.print(&report, || Ok(report.describe()))?;
    Ok(match report.ending {
        Some(Ending::Finished)
            if report.problems.iter().any(|problem| problem.severity == Severity::Error) =>
        {
            FOUND_ERRORS.into()
        }
        Some(Ending::Finished) => ExitCode::SUCCESS,
        _ => COULD_NOT_BE_DONE.into(),
    })
}

pub fn tools(
    project: &Project,
    command: &ToolsCommand,
    global: &Global,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let (tools, usual) = match command {
        ToolsCommand::Search { words } => (Agent::new(project).tools(Some(&words.join(" ")))?, 5),
        ToolsCommand::List => (Agent::new(project).tools(None)?, 0),
    };
    let page = global.page(&tools, usual);
    let text = || {
        page.iter()
            .map(|tool| tool.describe() + "\n")
            .reduce(|all, more| all + &more)
            .unwrap_or("No results.\n".into())
    };
    output.print(&json!({ "total": tools.len(), "results": page }), || Ok(text()))
}

impl Bounds {
    fn options(&self) -> AgentOptions {
        let mut options = AgentOptions::default();
        (options.max_steps, options.max_tokens) = (self.max_steps, self.max_tokens);
        options
    }
}

impl Supervisor for Terminal<'_> {
    fn on_start(&self, run_id: &str) {
        self.output.note(&format!("this is run {run_id}"));
    }

    fn on_step(&self, number: usize, step: &Step) {
        let repeat =
            step.repeats.map(|earlier| format!(" (repeats step {earlier})")).unwrap_or_default();
        let action = if step.action.is_empty() { &step.result } else { &step.action };
        if self.is_tracing {
            let said = [&step.thoughts, &step.reasoning, &step.criticism]
                .into_iter()
                .filter(|text| *text != action);
            let lines = said
                .flat_map(|text| text.lines().map(|line| format!("\n  {line}")))
                .chain(step.result.lines().map(|line| format!("\n  │{line}")));
            self.output.trace(&format!("{number}. {action}{repeat}{}", lines.collect::<String>()));
        } else if self.is_run {
            self.output.trace(&format!(
                "{number}. {}{repeat}",
                action.chars().take(100).collect::<String>()
            ));
        }
    }

    /// Only a person at a terminal can: piped input could come from anywhere.
    fn approves(&self, call: &str) -> bool {
        if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
            self.output.warn(&format!("not run, since no --allow names it: {call}"));
            return false;
        }
        let mut reply = String::new();
        let asked = write!(std::io::stderr(), "Run {}? [y/N] ", printable(call))
            .and_then(|()| std::io::stdin().lock().read_line(&mut reply));
        asked.is_ok() && ["y", "yes"].contains(&reply.trim().to_lowercase().as_str())
    }
}
