//! Prints results, progress and failures, as text or as JSON.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use percept::command::Reply;
use percept::{Event, Listener, printable};
use serde::Serialize;
use serde_json::json;

/// The exit status of a command that worked, and found errors in the project.
pub const FOUND_ERRORS: u8 = 1;
/// The exit status of a command that failed.
pub const COULD_NOT_BE_DONE: u8 = 2;
/// Fewer files than this are read before anyone could see a progress bar.
const MIN_FILES_FOR_BAR: usize = 50;

/// How a command ended: with an exit status, or with a failure that is still to be printed.
pub type Exit = Result<ExitCode, Failure>;

/// Writes to stdout and stderr without garbling the progress bar.
pub struct Output {
    is_json: bool,
    bar: ProgressBar,
}

/// Why a command could not be done.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Project(#[from] percept::Error),
    /// An argument or an input file is wrong.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Output {
    /// An output whose results and failures are JSON if `is_json` is set.
    pub fn new(is_json: bool) -> Output {
        let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}")
            .expect("the template is valid");
        Output { is_json, bar: ProgressBar::hidden().with_style(style) }
    }

    /// Whether stdout should get colours.
    pub fn has_colour(&self) -> bool {
        AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// A listener that shows the project's warnings and progress on stderr.
    pub fn listener(&self) -> Listener {
        let bar = self.bar.clone();
        Listener::new(move |event| match event {
            Event::Warning(message) => {
                bar.suspend(|| print_labelled("warning", AnsiColor::Yellow, message))
            }
            Event::Reading { done: 1, total } if total >= MIN_FILES_FOR_BAR => {
                // The bar stays hidden if stderr is not a terminal.
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.set_length(total as u64);
                bar.set_message("Reading");
                bar.enable_steady_tick(Duration::from_millis(100));
            }
            Event::Reading { done, total } if done == total => bar.set_message("Finishing"),
            Event::Reading { done, .. } => bar.set_position(done as u64),
            Event::Notice(message) => {
                bar.suspend(|| print_labelled("note", AnsiColor::Cyan, message))
            }
            Event::Progress { stage, done, total } => {
                if bar.message() != stage {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.set_message(stage.to_owned());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
                bar.set_length(total);
                bar.set_position(done);
            }
            _ => {}
        })
    }

    /// Prints `data` if JSON is wanted, and `text` otherwise.
    pub fn print(&self, data: &impl Serialize, text: &str) -> Exit {
        if self.is_json {
            self.json(&serde_json::to_string(data).map_err(io::Error::from)?)
        } else {
            self.text(text)
        }
    }

    /// Prints the reply of one of the library's commands.
    pub fn reply(&self, reply: &Reply) -> Exit {
        reply.notes.iter().for_each(|note| self.note(note));
        if reply.is_json { self.json(&reply.body) } else { self.text(&reply.body) }
    }

    /// Prints text on stdout, without its colours if stdout does not take them.
    pub fn text(&self, text: &str) -> Exit {
        self.bar.finish_and_clear();
        anstream::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }

    fn json(&self, json: &str) -> Exit {
        self.bar.finish_and_clear();
        writeln!(io::stdout(), "{json}")?;
        Ok(ExitCode::SUCCESS)
    }

    /// Prints a note on stderr.
    pub fn note(&self, message: &str) {
        self.bar.suspend(|| print_labelled("note", AnsiColor::Cyan, message));
    }

    /// Prints a line on stderr, with no label.
    pub fn trace(&self, text: &str) {
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{}", printable(text))));
    }

    /// Prints a warning on stderr.
    pub fn warn(&self, message: &str) {
        self.bar.suspend(|| print_labelled("warning", AnsiColor::Yellow, message));
    }

    /// Prints a failure: as text on stderr, or as JSON on stdout.
    pub fn fail(&self, failure: &Failure) {
        self.bar.finish_and_clear();
        if !self.is_json {
            return print_labelled("error", AnsiColor::Red, &failure.to_string());
        }
        let plain = |code: &str| {
            let message = failure.to_string();
            json!({ "code": code, "message": message.trim(), "hint": null, "candidates": [] })
        };
        let error = match failure {
            Failure::Project(error) => json!(error),
            Failure::Usage(_) => plain("bad-argument"),
            Failure::Io(_) => plain("io"),
        };
        // There is nowhere left to report a failure to print a failure.
        let _ = writeln!(io::stdout(), "{}", json!({ "error": error }));
    }
}

/// Gives `text`, or `fallback` if the text is empty.
pub fn text_or(text: String, fallback: &str) -> String {
    if text.is_empty() { fallback.into() } else { text }
}

fn print_labelled(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message));
}
