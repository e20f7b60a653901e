//! Runs the programs that the user's config offers as tools, with no shell.

use std::path::Path;
use std::process::Stdio;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Call;
use crate::config::CommandConfig;
use crate::util::decode::to_text;
use crate::util::error::{Error, Result};
use crate::util::process::{self, Finished};

const MAX_OUTPUT_BYTES: u64 = 32 << 10;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([\w-]+)\}").expect("it is valid"));

/// Says what is wrong with a program's settings, as a phrase that follows the tool's name.
pub fn config_error(config: &CommandConfig) -> Option<String> {
    match config.command.first() {
        None => Some("has no `command`".into()),
        Some(program) if PLACEHOLDER.is_match(program) => {
            Some("has a parameter as its program".into())
        }
        // If an optional value were left out, the option before it would take the next word.
        Some(_) => config.command.windows(3).find_map(|words| {
            let name = words[1].strip_prefix('{')?.strip_suffix('}')?;
            let is_optional = config.parameters.contains_key(&format!("{name}?"));
            (is_optional && words[0].starts_with('-') && !words[0].contains('=')).then(|| {
                format!(
                    "may leave `{0}` without its value; write `{0}={1}`, or put it last",
                    words[0], words[1]
                )
            })
        }),
    }
}

/// The program and its arguments, with the call's values filled in. A value stays inside its one
/// argument, and cannot turn that argument into an option.
pub fn command_line(config: &CommandConfig, call: &Call) -> Result<Vec<String>> {
    let is_parameter =
        |name: &str| config.parameters.keys().any(|own| own.trim_end_matches('?') == name);
    let mut words = Vec::new();
    for word in &config.command {
        if PLACEHOLDER
            .captures_iter(word)
            .any(|found| is_parameter(&found[1]) && !call.arguments.contains_key(&found[1]))
        {
            continue;
        }
        let value = |found: &Captures<'_>| match call.arguments.get(&found[1]) {
            Some(value) => value.as_str().map_or_else(|| value.to_string(), String::from),
            None => found[0].to_owned(),
        };
        let filled = PLACEHOLDER.replace_all(word, value).into_owned();
        let is_option = |text: &str| {
            text.starts_with(['-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite)
        };
        if is_option(&filled) && !is_option(word) {
            return Err(Error::new(
                "bad-argument",
                format!("`{filled}` would be taken for an option"),
            ));
        }
        words.push(filled);
    }
    Ok(words)
}

/// Runs a program, and gives its exit status and output. An error is a phrase that follows the
/// tool's name.
pub fn run(
    words: &[String],
    timeout_seconds: u64,
    root: &Path,
) -> std::result::Result<String, String> {
    let mut command = command_without_secrets(&words[0], root);
    command.args(&words[1..]).stdin(Stdio::null());
    let Finished { status, output, errors } =
        process::run(command, timeout_seconds, MAX_OUTPUT_BYTES)?;
    Ok(format!("{status}\n{}{}", to_text(output.bytes), to_text(errors.bytes)))
}

/// A command without Percept's secrets in its environment, because a program may print its
/// environment and its output goes to a model.
pub fn command_without_secrets(program: &str, root: &Path) -> std::process::Command {
    let mut command = process::command(program, root);
    for name in ["LLM_KEY", "LLM_URL", "EMBED_KEY", "STORE", "SUMMARY_CACHE", "TOKEN"] {
        command.env_remove(format!("PERCEPT_{name}"));
    }
    command
}
