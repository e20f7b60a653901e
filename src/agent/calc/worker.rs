//! Runs one Python program with Monty, in a process of its own.
//!
//! Monty has no files, network, processes or environment unless its host answers for them, and this
//! host does not.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::{BufRead, Write};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use itertools::Itertools;
use monty::{MontyRun, RunProgress};
use monty_types::{
    BASELINE_MEMORY, CompileOptions, ExcType, ExtFunctionResult, LIVE_MEMORY, MontyException,
    MontyObject, NameLookupResult, OOM_EXIT_CODE, PrintWriter, PrintWriterCallback, ResourceLimits,
    ResourceTracker,
};
use regex::{Captures, Regex};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

use super::protocol::{MAX_MEGABYTES, Message, Program, Response};
use crate::util::text::one_line;

const PRELUDE: &str = include_str!("prelude.py");
const HOST: &str = "_host";
const MAX_DEPTH: usize = 1000;
const STACK_BYTES: usize = 256 << 20;
/// Random numbers are handed over so many at a time.
const RANDOM_BATCH: usize = 256;
/// What was allocated before counting began may be freed later, so the count starts this high.
const BASELINE: usize = 1 << 30;
/// Monty raises `MemoryError` at the limit. An allocation that goes this far past it ends the process.
const HEADROOM: usize = 64 << 20;
const MODULES: &str = "math, random, statistics, itertools, functools, collections, dataclasses, json, re, datetime and typing";

static IS_COUNTING: AtomicBool = AtomicBool::new(false);

/// Matches an import of modules, or of names from one of the prelude's.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^([ \t]*)(?:from (random|statistics) )?import ([\w, .]+)")
        .expect("it is valid")
});

/// The process's allocator calls this before it grows by `added` bytes or shrinks by `freed`. It
/// does nothing unless the process [is the interpreter](serve).
#[inline]
pub fn count_memory(added: usize, freed: usize) {
    if IS_COUNTING.load(Relaxed) {
        let change = added.wrapping_sub(freed);
        let live = LIVE_MEMORY.fetch_add(change, Relaxed).wrapping_add(change);
        if added > freed && (live > BASELINE + (MAX_MEGABYTES << 20) + HEADROOM || added > BASELINE)
        {
            IS_COUNTING.store(false, Relaxed);
            std::process::exit(OOM_EXIT_CODE);
        }
    }
}

/// Makes this process the interpreter, which reads one program from `input`.
pub fn serve(mut input: impl BufRead + Send, output: impl Write + Send) -> std::io::Result<()> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    let program: Program = serde_json::from_str(&line)?;
    LIVE_MEMORY.store(BASELINE, Relaxed);
    BASELINE_MEMORY.store(BASELINE, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    let mut host = Host { input, output, line: String::new() };
    let work = || {
        let error = host.run(&program).err().map(|error| describe(&error, &program.code));
        host.flush();
        host.send(&Message::Ended(error));
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop)
    })
}

struct Host<R, W> {
    input: R,
    output: W,
    /// What has been printed of the current line.
    line: String,
}

impl<R: BufRead, W: Write> Host<R, W> {
    fn run(&mut self, Program { code, seconds }: &Program) -> Result<(), MontyException> {
        let source = format!("{PRELUDE}{}", with_prelude_imports(code));
        let run = MontyRun::new(source, "calc.py", vec![HOST.into()], CompileOptions::default())?;
        let limits = ResourceLimits::default()
            .max_duration(Duration::from_secs(*seconds))
            .max_memory(MAX_MEGABYTES << 20);
        let tracker = ResourceTracker::new(limits.max_recursion_depth(MAX_DEPTH));
        let host = MontyObject::Function { name: HOST.into(), docstring: None };
        let mut progress = run.start(vec![host], tracker, PrintWriter::Callback(self))?;
        let error = |sort, text: String| MontyException::new(sort, Some(text));
        loop {
            progress = match progress {
                RunProgress::Complete(MontyObject::None) => return Ok(()),
                RunProgress::Complete(last) => {
                    return self.stdout_write(format!("{last}\n").into());
                }
                RunProgress::FunctionCall(call) => {
                    let result = match &call.args[..] {
                        [MontyObject::String(name), argument] if call.function_name == HOST => self
                            .answer(name, argument)
                            .map_err(|cause| error(ExcType::ValueError, cause)),
                        _ => Err(error(
                            ExcType::NameError,
                            format!("name '{}' is not defined", call.function_name),
                        )),
                    };
                    call.resume(
                        result.map_or_else(ExtFunctionResult::Error, ExtFunctionResult::Return),
                        PrintWriter::Callback(self),
                    )?
                }
                RunProgress::NameLookup(lookup) => {
                    lookup.resume(NameLookupResult::Undefined, PrintWriter::Callback(self))?
                }
                RunProgress::OsCall(call) => {
                    let refusal = "calc has no files, network, processes, clock or environment; read the project with query()";
                    call.abort(
                        error(ExcType::PermissionError, refusal.into()),
                        PrintWriter::Callback(self),
                    )?
                }
                RunProgress::ResolveFutures(_) => {
                    return Err(error(
                        ExcType::RuntimeError,
                        "there is nothing to wait for".into(),
                    ));
                }
            };
        }
    }

    fn answer(&mut self, name: &str, argument: &MontyObject) -> Result<MontyObject, String> {
        let message = match name {
            "random" => {
                let mut numbers =
                    fastrand::Rng::with_seed(FxBuildHasher.hash_one(argument.to_string()));
                return Ok(MontyObject::List(
                    (0..RANDOM_BATCH).map(|_| MontyObject::Float(numbers.f64())).collect(),
                ));
            }
            "query" => Message::Query(argument.to_string()),
            _ => Message::Plot(to_json(argument)),
        };
        self.flush();
        self.send(&message);
        let mut line = String::new();
        self.input.read_line(&mut line).map_err(|error| error.to_string())?;
        serde_json::from_str::<Response>(&line).map_err(|error| error.to_string())?.map(to_python)
    }

    fn flush(&mut self) {
        let line = std::mem::take(&mut self.line);
        self.send(&Message::Printed(line));
    }

    /// If nobody listens any more, the program ends at its time limit.
    fn send(&mut self, message: &Message) {
        drop(
            writeln!(self.output, "{}", serde_json::json!(message))
                .and_then(|()| self.output.flush()),
        );
    }
}

impl<R: BufRead, W: Write> PrintWriterCallback for Host<R, W> {
    fn stdout_write(&mut self, output: Cow<'_, str>) -> Result<(), MontyException> {
        self.line += &output[..output.floor_char_boundary(1 << 20)];
        if self.line.ends_with('\n') || self.line.len() > 4096 {
            self.flush();
        }
        Ok(())
    }

    fn stdout_push(&mut self, end: char) -> Result<(), MontyException> {
        self.stdout_write(end.to_string().into())
    }
}

/// Turns imports of the prelude's modules into assignments, on the same lines.
fn with_prelude_imports(code: &str) -> Cow<'_, str> {
    IMPORT.replace_all(code, |found: &Captures<'_>| {
        let statement = |item: &str| {
            let (name, alias) =
                item.trim().split_once(" as ").unwrap_or((item.trim(), item.trim()));
            match found.get(2) {
                Some(module) => format!("{alias} = _{}.{name}", module.as_str()),
                None if ["random", "statistics"].contains(&name) => format!("{alias} = _{name}"),
                None => format!("import {}", item.trim()),
            }
        };
        found[1].to_owned() + &found[3].split(',').map(statement).join("; ")
    })
}

/// An error with the lines of the program that it came through.
fn describe(error: &MontyException, code: &str) -> String {
    let numbers = error
        .traceback()
        .iter()
        .filter_map(|frame| (frame.start.line as usize).checked_sub(PRELUDE.lines().count() + 1));
    let lines = numbers.dedup().collect_vec();
    let shown = lines[lines.len().saturating_sub(4)..].iter().map(|index| {
        format!(
            "\n  line {}: {}",
            index + 1,
            one_line(code.lines().nth(*index).unwrap_or_default().trim(), 160)
        )
    });
    let advice = match error.exc_type() {
        ExcType::ModuleNotFoundError | ExcType::ImportError => format!("; calc has only {MODULES}"),
        _ => String::new(),
    };
    format!("{}{advice}{}", one_line(&error.summary(), 600), shown.format(""))
}

fn to_python(json: Json) -> MontyObject {
    match json {
        Json::Null => MontyObject::None,
        Json::Bool(flag) => MontyObject::Bool(flag),
        Json::Number(number) => number.as_i64().map_or_else(
            || MontyObject::Float(number.as_f64().unwrap_or_default()),
            MontyObject::Int,
        ),
        Json::String(text) => MontyObject::String(text),
        Json::Array(items) => MontyObject::List(items.into_iter().map(to_python).collect()),
        Json::Object(pairs) => MontyObject::dict(
            pairs
                .into_iter()
                .map(|(key, value)| (MontyObject::String(key), to_python(value)))
                .collect_vec(),
        ),
    }
}

fn to_json(object: &MontyObject) -> Json {
    match object {
        MontyObject::Int(number) => (*number).into(),
        MontyObject::Float(number) => (*number).into(),
        MontyObject::List(items) | MontyObject::Tuple(items) => items.iter().map(to_json).collect(),
        MontyObject::Dict(pairs) => Json::Object(
            pairs.into_iter().map(|(key, value)| (key.to_string(), to_json(value))).collect(),
        ),
        other => other.to_string().into(),
    }
}
