//! The code interpreter: runs Python that can query the project and draw charts.
//!
//! The interpreter runs in another process, so that its crash or its hunger for memory ends only it.

mod chart;
mod protocol;
mod worker;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Agent, AgentOptions};
use crate::project::{AskOptions, Project, Request};
use crate::util::error::{Error, Result};
use crate::util::text::printable;
use protocol::{MAX_MEGABYTES, Message, Program, Response};

pub use worker::{count_memory, serve};

const DEFAULT_SECONDS: u64 = 20;
/// The interpreter gets so long to notice its own time limit, and to name the line.
const GRACE: Duration = Duration::from_secs(2);
const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_RECORDS: usize = 100_000;
const MAX_CHARTS: usize = 20;

/// What a program did. It serializes to what `calc --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CalcReport {
    /// What it printed, and the value of its last expression.
    pub output: String,
    /// The SVG files of its charts.
    pub charts: Vec<String>,
    /// What its queries left out.
    pub notes: Vec<String>,
    /// Why it stopped early, with the line.
    pub error: Option<String>,
}

impl Agent<'_> {
    /// Runs a Python program in the sandbox. Its own errors are in the report.
    pub fn calc(&self, code: &str, options: &AgentOptions) -> Result<CalcReport> {
        run(self.project, code, options, &AskOptions::default())
    }
}

/// Runs a program whose queries see the project as `view` says.
pub(super) fn run(
    project: &Project,
    code: &str,
    options: &AgentOptions,
    view: &AskOptions,
) -> Result<CalcReport> {
    if code.len() > MAX_CODE_BYTES {
        return Err(Error::new("too-much-work", "a program for calc has at most 1 MB"));
    }
    let seconds = options.calc_seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, 86_400);
    let (mut interpreter, messages) =
        Interpreter::start(options.program.as_deref().unwrap_or("percept".as_ref()))?;
    let (mut report, mut deadline, mut has_asked) =
        (CalcReport::default(), Instant::now() + Duration::from_secs(seconds), false);
    interpreter.send(&Program { code: code.replace("\r\n", "\n"), seconds });
    report.error = loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let late = || Some(format!("TimeoutError: the program ran for over {seconds} s"));
        let response = match messages.recv_timeout(left + GRACE) {
            Ok(Message::Ended(error)) => break error,
            Ok(Message::Printed(text)) if report.output.len() + text.len() > MAX_OUTPUT_BYTES => {
                break Some("the program printed over 1 MB".into());
            }
            Ok(Message::Printed(text)) => {
                report.output += &text;
                continue;
            }
            Ok(_) if left.is_zero() => break late(),
            Ok(Message::Query(statement)) => {
                // The first query brings the index up to date, which is not the program's time.
                let (start, view) = (
                    Instant::now(),
                    AskOptions { no_sync: has_asked, time_limit: Some(left), ..view.clone() },
                );
                let records = query(project, &statement, view, &mut report.notes);
                deadline += if has_asked { Duration::ZERO } else { start.elapsed() };
                has_asked = true;
                records
            }
            Ok(Message::Plot(_)) if report.charts.len() == MAX_CHARTS => {
                Err(format!("a program draws at most {MAX_CHARTS} charts"))
            }
            Ok(Message::Plot(arguments)) => match chart::svg(arguments) {
                Ok(svg) => {
                    report.charts.push(project.save_chart(&svg)?);
                    Ok(Json::Null)
                }
                Err(cause) => Err(cause),
            },
            Err(RecvTimeoutError::Timeout) => break late(),
            Err(RecvTimeoutError::Disconnected) => break Some(interpreter.cause_of_end()),
        };
        interpreter.send::<Response>(&response);
    };
    Ok(report)
}

/// The records of one statement, each as a flat map, or their number if it counts them.
fn query(
    project: &Project,
    statement: &str,
    view: AskOptions,
    notes: &mut Vec<String>,
) -> Response {
    let answer = project
        .ask(&Request::query(statement), &AskOptions { limit: Some(MAX_RECORDS + 1), ..view })
        .map_err(|error| error.to_string())?;
    let mut json = serde_json::json!(answer);
    if json.get("statements").is_some_and(|all| all[1].is_object()) {
        return Err("query takes one statement".into());
    } else if let Some(error) = answer.parts.iter().find_map(|part| part.as_ref().err()) {
        return Err(error.to_string());
    }
    let records =
        if let Json::Array(records) = json["results"].take() { records } else { Vec::new() };
    if records.len() > MAX_RECORDS {
        return Err(format!(
            "query gives at most {MAX_RECORDS} records; narrow it with where, or use group"
        ));
    }
    notes.extend(
        answer
            .notes()
            .map(String::from)
            .filter(|note| !notes.contains(note))
            .take(10_usize.saturating_sub(notes.len()))
            .collect::<Vec<_>>(),
    );
    let is_count = records.is_empty() && statement.trim_end().ends_with("count");
    Ok(if is_count { json["total"].take() } else { records.into_iter().map(flat).collect() })
}

/// A record's own fields and saved values go beside its keys, and hide those of the same name.
fn flat(mut record: Json) -> Json {
    let mut flat: Map<_, _> = ["id", "kind", "name", "title", "path", "line", "summary"]
        .iter()
        .filter_map(|key| Some(((*key).into(), record.get(key)?.clone())))
        .collect();
    flat.insert("handle".into(), record["id"].take());
    let mut fields = record["fields"].take();
    let properties = fields
        .as_object_mut()
        .filter(|own| own.get("properties").is_some_and(Json::is_object))
        .and_then(|own| own.shift_remove("properties"));
    flat.extend(
        [fields]
            .into_iter()
            .chain(properties)
            .filter_map(|own| if let Json::Object(own) = own { Some(own) } else { None })
            .flatten(),
    );
    flat.into()
}

/// The interpreter's process, which is killed when this is dropped.
struct Interpreter(Child);

impl Interpreter {
    fn start(program: &Path) -> Result<(Interpreter, Receiver<Message>)> {
        let mut command = Command::new(program);
        command
            .arg("calc-worker")
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // Windows starts no process without the first, and the second finds the program.
        command.envs(
            ["SystemRoot", "PATH"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        let mut child = command.spawn().map_err(|cause| Error::io(program, &cause))?;
        let ((sender, messages), output) =
            (mpsc::sync_channel(16), child.stdout.take().expect("it is piped"));
        let lines =
            BufReader::new(output).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        std::thread::spawn(move || lines.into_iter().try_for_each(|message| sender.send(message)));
        Ok((Interpreter(child), messages))
    }

    /// If the process has ended, its messages end too, which tells.
    fn send<T: Serialize>(&mut self, message: &T) {
        let line = format!("{}\n", serde_json::json!(message));
        drop(self.0.stdin.as_mut().map(|input| input.write_all(line.as_bytes())));
    }

    fn cause_of_end(&mut self) -> String {
        drop(self.0.stdin.take());
        match self.0.wait().ok().and_then(|status| status.code()) {
            Some(monty_types::OOM_EXIT_CODE) => {
                format!("MemoryError: the program needs over {MAX_MEGABYTES} MB")
            }
            _ => "the interpreter crashed, perhaps on a value that nests too deep".into(),
        }
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

impl CalcReport {
    /// Returns what the program printed, its charts and its notes, without its error.
    pub fn describe(&self) -> String {
        let end = if self.output.is_empty() || self.output.ends_with('\n') { "" } else { "\n" };
        let lines = self
            .charts
            .iter()
            .map(|chart| format!("Chart: {chart}\n"))
            .chain(self.notes.iter().map(|note| format!("! {note}\n")));
        printable(&format!("{}{end}{}", self.output, lines.collect::<String>()))
    }
}

/// The programs in a text's fenced blocks that have one of these languages.
pub(super) fn code_blocks(text: &str, languages: &[&str]) -> Vec<String> {
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks
        .filter(|(language, _)| languages.contains(&language.trim()))
        .map(|(_, code)| code.to_owned())
        .collect()
}
