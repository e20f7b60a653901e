//! The command line: reads arguments, calls the project and prints. Results go to stdout and all else to stderr.

mod agent;
mod args;
mod edit;
mod input;
mod live;
mod memory;
mod output;
mod store;

use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};
use percept::{
    AskOptions, CodingAgent, IndexReport, Options, Project, Request, Severity, Strictness,
    SummaryReport, TextOptions, VectorReport,
};
use serde_json::json;

use args::{Cli, Command, Global, IndexArgs};
use output::{Failure, Output};

const FOUND_ERRORS: u8 = 1;
const COULD_NOT_BE_DONE: u8 = 2;

pub fn run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            let is_json = std::env::args_os().any(|argument| argument == "--json");
            let plain = error.render().to_string();
            let hidden = store::without_urls(&plain);
            if !is_json && hidden == plain {
                error.exit();
            }
            let message = if is_json { &hidden } else { hidden.trim_start_matches("error: ") };
            Output::new(is_json).fail(&Failure::Usage(message.to_owned()));
            return COULD_NOT_BE_DONE.into();
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(cli.global.json);
    match execute(cli, &output) {
        Ok(code) => code,
        Err(Failure::Io(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            output.fail(&failure);
            COULD_NOT_BE_DONE.into()
        }
    }
}

fn execute(Cli { command, global }: Cli, output: &Output) -> Result<ExitCode, Failure> {
    let mut options = Options::default();
    (options.root, options.index_dir, options.mounts) =
        (global.root.clone(), global.index_dir.clone(), global.mount.clone());
    [options.store, options.summary_cache] =
        [&global.store, &global.summary_cache].map(|url| url.as_deref().map(Into::into));
    (options.workspace, options.listener) = (global.workspace.clone(), output.listener());
    let request = match command {
        Command::Search { words, kind, paths } => {
            Request::search_within(words.join(" "), kind, paths)
        }
        Command::Show { handle } => Request::show(handle),
        Command::Refs { handle } => Request::refs(handle),
        Command::Impact { handle } => Request::impact(handle),
        Command::Query { text } if text == "-" => Request::query(input::read(text.as_ref())?),
        Command::Query { text } => Request::query(text),
        Command::Map => Request::map(),
        Command::Index(arguments) => return index(&Project::open(options)?, &arguments, output),
        Command::Status { path } => {
            return status(&Project::open(options)?, path.as_deref(), &global, output);
        }
        Command::Check { strict, unused } => {
            return check(&Project::open(options)?, strict, unused, &global, output);
        }
        Command::Changes { since } => {
            let project = Project::open(options)?;
            let report = project.changes(since.unwrap_or_default(), &ask_options(&global))?;
            return output
                .print(&report, || project.render_changes(&report, text_options(&global, output)));
        }
        Command::Watch(arguments) => {
            return live::watch(options, &arguments, text_options(&global, output), output);
        }
        Command::Mcp { allow_edit, watch } => return live::mcp(options, &watch, allow_edit),
        Command::Serve { listen, token, allow_edit, watch } => {
            return live::serve(options, &watch, &listen, token.as_deref(), allow_edit, output);
        }
        Command::Ask { question, bounds } => {
            return agent::ask(&Project::open(options)?, &question.join(" "), &bounds, output);
        }
        Command::Run(arguments) => return agent::run(&Project::open(options)?, arguments, output),
        Command::Memory(arguments) => {
            return memory::run(&Project::open(options)?, arguments, &global, output);
        }
        Command::Tools(command) => {
            return agent::tools(&Project::open(options)?, &command, &global, output);
        }
        Command::Edit(arguments) => return edit::edit(&Project::open(options)?, arguments, output),
        Command::Stage(arguments) => {
            return edit::stage(&Project::open(options)?, arguments, output);
        }
        Command::Worker { until_done, cost } => {
            return store::work(options, until_done, &cost, output);
        }
        Command::Store(command) => return store::run(options, command, output),
        Command::Init { agent } => return init(&options, &agent, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "percept", &mut script);
            return output.text(&String::from_utf8_lossy(&script));
        }
    };
    let project = Project::open(options)?;
    let answer = project.ask(&request, &ask_options(&global))?;
    output.print(&answer, || project.render(&answer, text_options(&global, output)))?;
    Ok(if answer.errors().next().is_some() { COULD_NOT_BE_DONE.into() } else { ExitCode::SUCCESS })
}

fn ask_options(global: &Global) -> AskOptions {
    let mut options = AskOptions::default();
    (options.limit, options.offset, options.view, options.no_sync) =
        (global.limit, global.offset, global.view.clone(), global.no_sync);
    options
}

fn text_options(global: &Global, output: &Output) -> TextOptions {
    let mut options = TextOptions::default();
    (options.budget, options.colour) = (global.budget, output.has_colour());
    options
}

fn index(project: &Project, arguments: &IndexArgs, output: &Output) -> Result<ExitCode, Failure> {
    let mut options = arguments.models.options();
    (options.full, options.dry_run, options.take_over) =
        (arguments.full, arguments.dry_run, arguments.take_over);
    let started = Instant::now();
    let report = project.index(options)?;
    let stages = [
        report.vectors.as_ref().map(VectorReport::describe),
        report.summaries.as_ref().map(SummaryReport::describe),
    ];
    let stages: String =
        stages.into_iter().flatten().map(|line| percept::printable(&line) + "\n").collect();
    output.print(&report, || Ok(describe(&report, arguments.dry_run, started) + &stages))
}

fn describe(report: &IndexReport, is_dry_run: bool, started: Instant) -> String {
    let IndexReport { revision, files, read, records, problems, .. } = report;
    if is_dry_run {
        return format!("Files that would be read: {read}. Nothing was changed.\n");
    }
    let mut text = format!(
        "Revision {revision}: {files} files ({read} read), {records} records, in {:.2} s.\n",
        started.elapsed().as_secs_f32()
    );
    match problems.iter().filter(|problem| problem.severity != Severity::Note).count() {
        0 => {}
        count => text.push_str(&format!("Problems: {count}. `percept check` lists them.\n")),
    }
    text
}

fn check(
    project: &Project,
    is_strict: bool,
    is_for_unused: bool,
    global: &Global,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let check = if is_for_unused { Project::check_unused } else { Project::check };
    let report = check(
        project,
        if is_strict { Strictness::Strict } else { Strictness::Normal },
        &ask_options(global),
    )?;
    output.print(&report, || project.render_check(&report, text_options(global, output)))?;
    Ok(if report.errors > 0 { FOUND_ERRORS.into() } else { ExitCode::SUCCESS })
}

fn status(
    project: &Project,
    path: Option<&str>,
    global: &Global,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let (asked, text) = (ask_options(global), text_options(global, output));
    match path {
        Some(path) => {
            let status = project.file_status(path, &asked)?;
            output.print(&status, || project.render_file_status(&status, text))
        }
        None => {
            let status = project.status(&asked)?;
            output.print(&status, || project.render_status(&status, text))
        }
    }
}

fn init(options: &Options, agents: &[CodingAgent], output: &Output) -> Result<ExitCode, Failure> {
    let (file, is_new) = percept::init(options)?;
    let mut text =
        format!("{} {}\n", if is_new { "Wrote" } else { "Kept the existing" }, file.display());
    let mut report = json!({ "path": file.to_string_lossy(), "created": is_new });
    let mut registered = Vec::new();
    for agent in agents {
        let (file, is_changed) = percept::register(options, *agent)?;
        text += &format!(
            "{} {}\n",
            if is_changed { "Registered in" } else { "Already registered in" },
            file.display()
        );
        if *agent == percept::CodingAgent::Codex {
            text += "Codex reads that file only in a project that you have marked as trusted.\n";
        }
        registered.push(json!({ "path": file.to_string_lossy(), "changed": is_changed }));
        report["agents"] = json!(registered);
    }
    output.print(&report, || Ok(percept::printable(&text)))
}
