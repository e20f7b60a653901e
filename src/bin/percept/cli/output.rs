//! Where text, JSON, progress and failures go.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use percept::{Event, Listener, printable};
use serde::Serialize;
use serde_json::json;

/// Work on fewer files than this is over before a bar could be read.
const MIN_FOR_A_BAR: usize = 50;

pub struct Output {
    is_json: bool,
    bar: ProgressBar,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Project(#[from] percept::Error),
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Output {
    pub fn new(is_json: bool) -> Output {
        let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}")
            .expect("the template is valid");
        Output { is_json, bar: ProgressBar::hidden().with_style(style) }
    }

    pub fn has_colour(&self) -> bool {
        AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    pub fn listener(&self) -> Listener {
        let bar = self.bar.clone();
        Listener::new(move |event| match event {
            Event::Warning(message) => {
                bar.suspend(|| remark("warning", AnsiColor::Yellow, message))
            }
            Event::Reading { done: 1, total } if total >= MIN_FOR_A_BAR => {
                // It stays hidden where stderr is no terminal.
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.set_length(total as u64);
                bar.set_message("Reading");
                bar.enable_steady_tick(Duration::from_millis(100));
            }
            Event::Reading { done, total } if done == total => bar.set_message("Finishing"),
            Event::Reading { done, .. } => bar.set_position(done as u64),
            Event::Notice(message) => bar.suspend(|| remark("note", AnsiColor::Cyan, message)),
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

    /// Prints `data` as JSON, or else what `text` makes of it.
    pub fn print(
        &self,
        data: &impl Serialize,
        text: impl FnOnce() -> percept::Result<String>,
    ) -> Result<ExitCode, Failure> {
        if !self.is_json {
            return self.text(&text()?);
        }
        self.bar.finish_and_clear();
        let mut stdout = BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut stdout, data).map_err(io::Error::from)?;
        writeln!(stdout)?;
        stdout.flush()?;
        Ok(ExitCode::SUCCESS)
    }

    pub fn text(&self, text: &str) -> Result<ExitCode, Failure> {
        self.bar.finish_and_clear();
        anstream::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }

    pub fn note(&self, message: &str) {
        self.bar.suspend(|| remark("note", AnsiColor::Cyan, message));
    }

    pub fn trace(&self, text: &str) {
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{}", printable(text))));
    }

    pub fn warn(&self, message: &str) {
        self.bar.suspend(|| remark("warning", AnsiColor::Yellow, message));
    }

    pub fn fail(&self, failure: &Failure) {
        self.bar.finish_and_clear();
        if !self.is_json {
            return remark("error", AnsiColor::Red, &failure.to_string());
        }
        let plain = |code: &str| json!({ "code": code, "message": failure.to_string().trim(), "hint": null, "candidates": [] });
        let error = match failure {
            Failure::Project(error) => json!(error),
            Failure::Usage(_) => plain("bad-argument"),
            Failure::Io(_) => plain("io"),
        };
        // There is nowhere left to report a failure to print a failure.
        let _ = writeln!(io::stdout(), "{}", json!({ "error": error }));
    }
}

fn remark(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message));
}
