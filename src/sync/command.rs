//! Runs a studio's own reader on a file: with no shell, and bounded in time and output.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::config::ReaderConfig;
use crate::phrase::one_line;
use crate::record::{Unread, UnreadCause};

const MOST_OUTPUT_BYTES: u64 = 256 << 20;
const MOST_ERROR_BYTES: u64 = 64 << 10;

/// What it printed. It runs in the project's root, with the file as its input and in place of each `{}`.
pub fn run(reader: &ReaderConfig, root: &Path, file: &Path) -> Result<Vec<u8>, Unread> {
    let (program, arguments) = reader.command.split_first().expect("the settings were checked");
    let failed = |cause: String| Unread::new(UnreadCause::Unreadable, format!("its reader `{program}` {cause}"));
    let arguments = arguments.iter().map(|argument| argument.replace("{}", &file.to_string_lossy()));
    let start = || {
        let mut command = Command::new(if program.contains(['/', '\\']) { root.join(program) } else { program.into() });
        command
            .args(arguments)
            .current_dir(root)
            .stdin(std::fs::File::open(file)?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
    };
    let mut child = start().map_err(|error| failed(format!("could not be started: {error}")))?;
    let deadline = Instant::now() + Duration::from_secs(reader.timeout_seconds.min(86_400));
    let left = || deadline.saturating_duration_since(Instant::now());
    let (output, errors) =
        (collect(child.stdout.take(), MOST_OUTPUT_BYTES), collect(child.stderr.take(), MOST_ERROR_BYTES));
    let printed = output.recv_timeout(left()).ok();
    let status = loop {
        match child.try_wait() {
            Ok(None) if !left().is_zero() => std::thread::sleep(Duration::from_millis(2)),
            outcome => break outcome.ok().flatten(),
        }
    };
    // Both fail only for a process that has ended already.
    let _ = (child.kill(), child.wait());
    match printed.zip(status) {
        None => Err(failed(format!("did not finish within {} s", reader.timeout_seconds))),
        Some((printed, _)) if printed.len() as u64 == MOST_OUTPUT_BYTES => {
            Err(failed(format!("printed over {} MB", MOST_OUTPUT_BYTES >> 20)))
        }
        Some((printed, status)) if status.success() => Ok(printed),
        Some((_, status)) => {
            let errors = errors.recv_timeout(left()).unwrap_or_default();
            let errors = String::from_utf8_lossy(&errors);
            Err(failed(format!(
                "failed ({status}): {}",
                one_line(errors.trim().lines().last().unwrap_or("it said nothing"), 300)
            )))
        }
    }
}

/// On a thread that nobody waits for, since the reader's own children may hold the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>, most_bytes: u64) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut pipe, mut bytes) = (pipe?, Vec::new());
        pipe.by_ref().take(most_bytes).read_to_end(&mut bytes).ok()?;
        // The rest is dropped, so that a talkative reader is not stopped by a full pipe.
        std::io::copy(&mut pipe, &mut std::io::sink()).ok()?;
        sender.send(bytes).ok()
    });
    receiver
}
