//! The commands in which a language model does the work: `ask`, `run`, `team` and `tools`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use percept::{
    Agent, AgentOptions, Ending, Goal, RunReport, Severity, Step, Supervisor, TeamMessage,
    TeamOptions, printable,
};
use serde_json::json;

use super::output::{COULD_NOT_BE_DONE, Exit, FOUND_ERRORS, Output, text_or};
use super::session::Session;

/// The options that `ask`, `run` and `team` share.
#[derive(Args)]
struct StepArgs {
    /// How often the model may be asked [default: 8 for ask, 40 for run, 60 for team]
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// How many tokens it may read and write [default: 100000 for ask, 400000 for run, 800000 for team]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Show each step whole, on standard error
    #[arg(long)]
    trace: bool,
}

/// The arguments of `ask`.
#[derive(Args)]
pub struct AskArgs {
    #[arg(required = true)]
    question: Vec<String>,
    #[command(flatten)]
    steps: StepArgs,
}

/// The arguments of `run`.
#[derive(Args)]
pub struct RunArgs {
    #[arg(required_unless_present_any = ["resume", "list"])]
    #[arg(conflicts_with_all = ["resume", "list"])]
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
    /// How often the goal may be split into smaller tasks [default: 2]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Choose among so many plans, and back out of one whose changes cause errors
    #[arg(long, value_name = "N", conflicts_with_all = ["resume", "list"])]
    branches: Option<usize>,
    /// Whose memories to use, beside the shared ones
    #[arg(long, env = "PERCEPT_AGENT", value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    steps: StepArgs,
}

/// The arguments of `team`.
#[derive(Args)]
pub struct TeamArgs {
    #[arg(required_unless_present_any = ["resume", "reply"], conflicts_with_all = ["resume", "reply"])]
    task: Vec<String>,
    /// feature, balance, or the name or file of your own team [default: feature]
    #[arg(long, value_name = "NAME")]
    team: Option<String>,
    /// Go on with an earlier run [default: the last]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "last")]
    resume: Option<String>,
    /// Answer a team that waits for you
    #[arg(long, value_name = "TEXT")]
    reply: Option<String>,
    /// Write the changes, once the team has finished
    #[arg(long)]
    apply: bool,
    /// Run these commands and external tools without asking; a glob, and may be repeated
    #[arg(long, value_name = "TOOL")]
    allow: Vec<String>,
    #[command(flatten)]
    steps: StepArgs,
}

/// The subcommands of `tools`.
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

/// Shows the model's steps to the user, and asks the user to approve calls.
struct Terminal<'a> {
    output: &'a Output,
    is_tracing: bool,
    /// A run takes long, so each of its steps gets a line.
    is_run: bool,
}

impl AskArgs {
    /// Has the model answer the question, and prints its answer.
    pub fn run(self, session: &Session) -> Exit {
        let output = &session.output;
        let terminal = Terminal { output, is_tracing: self.steps.trace, is_run: false };
        let (question, options) = (self.question.join(" "), self.steps.options());
        let report = Agent::new(&session.open()?).ask(&question, &options, &terminal)?;
        let success = output.print(&report, &report.describe())?;
        Ok(if report.ending == Ending::Finished { success } else { COULD_NOT_BE_DONE.into() })
    }
}

impl RunArgs {
    /// Starts or resumes a run and prints its report, or lists the recorded runs.
    pub fn run(self, session: &Session) -> Exit {
        let (project, output) = (session.open()?, &session.output);
        if self.list {
            let runs = Agent::new(&project).runs()?;
            let line = |run: &RunReport| {
                let applied = if run.applied { "; applied" } else { "" };
                format!("{} {}\n  {}{applied}\n", run.id, run.goal, run.describe_ending())
            };
            let text = printable(&runs.iter().map(line).collect::<String>());
            return output.print(&json!({ "total": runs.len(), "results": runs }), &text);
        }
        let mut options = self.steps.options();
        (options.apply, options.allow, options.depth, options.agent) =
            (self.apply, self.allow, self.depth, self.agent);
        let goal = self.resume.map_or_else(|| Goal::New(self.goal.join(" ")), Goal::Resumed);
        let terminal = Terminal { output, is_tracing: self.steps.trace, is_run: true };
        options.branches = self.branches;
        print_run(&Agent::new(&project).run(&goal, &options, &terminal)?, output)
    }
}

impl TeamArgs {
    /// Starts or resumes a team's run, and prints its report.
    pub fn run(self, session: &Session) -> Exit {
        let (mut options, mut team, output) =
            (self.steps.options(), TeamOptions::default(), &session.output);
        (options.apply, options.allow, team.team, team.reply) =
            (self.apply, self.allow, self.team, self.reply);
        let goal = if self.task.is_empty() {
            Goal::Resumed(self.resume.unwrap_or("last".into()))
        } else {
            Goal::New(self.task.join(" "))
        };
        let terminal = Terminal { output, is_tracing: self.steps.trace, is_run: true };
        print_run(&Agent::new(&session.open()?).team(&goal, &team, &options, &terminal)?, output)
    }
}

fn print_run(report: &RunReport, output: &Output) -> Exit {
    output.print(report, &report.describe())?;
    let has_errors = report.problems.iter().any(|problem| problem.severity == Severity::Error);
    Ok(match report.ending {
        Some(Ending::Finished) if has_errors => FOUND_ERRORS.into(),
        Some(Ending::Finished) => ExitCode::SUCCESS,
        _ => COULD_NOT_BE_DONE.into(),
    })
}

impl ToolsCommand {
    /// Prints the documents of the tools.
    pub fn run(self, session: &Session) -> Exit {
        let (query, default_limit) = match self {
            ToolsCommand::Search { words } => (Some(words.join(" ")), 5),
            ToolsCommand::List => (None, 0),
        };
        let tools = Agent::new(&session.open()?).tools(query.as_deref())?;
        let page = session.page(&tools, default_limit);
        let text =
            text_or(page.iter().map(|tool| tool.describe() + "\n").collect(), "No results.\n");
        session.output.print(&json!({ "total": tools.len(), "results": page }), &text)
    }
}

impl StepArgs {
    fn options(&self) -> AgentOptions {
        let mut options = AgentOptions::default();
        (options.max_steps, options.max_tokens) = (self.max_steps, self.max_tokens);
        options.program = std::env::current_exe().ok();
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

    fn on_message(&self, TeamMessage { speaker, action, text, .. }: &TeamMessage) {
        let said = if action.is_empty() { text } else { action };
        let line: String = said.lines().next().unwrap_or_default().chars().take(100).collect();
        let whole: String = text.lines().map(|line| format!("\n  │{line}")).collect();
        self.output.trace(&if self.is_tracing {
            format!("{speaker}: {action}{whole}")
        } else {
            format!("{speaker}: {line}")
        });
    }

    fn asks(&self, question: &str) -> Option<String> {
        let mut reply = String::new();
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then_some(())?;
        write!(io::stderr(), "{}\n> ", printable(question))
            .and_then(|()| io::stdin().lock().read_line(&mut reply))
            .ok()?;
        Some(reply.trim().to_owned()).filter(|reply| !reply.is_empty())
    }

    /// Only a person at a terminal can approve a call, since piped input could come from anywhere.
    fn approves(&self, call: &str) -> bool {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            self.output.warn(&format!("not run, since no --allow names it: {call}"));
            return false;
        }
        let mut reply = String::new();
        let asked = write!(io::stderr(), "Run {}? [y/N] ", printable(call))
            .and_then(|()| io::stdin().lock().read_line(&mut reply));
        asked.is_ok() && ["y", "yes"].contains(&reply.trim().to_lowercase().as_str())
    }
}
