//! Runs a command that the user set up: with no shell, and bounded in time and output.

use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Of either stream, so much of its end is kept, since that is where a failure is told.
const TAIL_BYTES: usize = 32 << 10;

pub struct Finished {
    pub status: ExitStatus,
    pub output: Captured,
    pub errors: Captured,
}

#[derive(Default)]
pub struct Captured {
    /// Its start and its end.
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

/// It runs in `root`, where a program given by a path is looked for too.
pub fn command(program: &str, root: &Path) -> Command {
    let mut command = Command::new(if program.contains(['/', '\\']) { root.join(program) } else { program.into() });
    command.current_dir(root);
    command
}

/// An error is a phrase that follows the command's name.
pub fn run(command: &mut Command, timeout_seconds: u64, most_output_bytes: u64) -> Result<Finished, String> {
    let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| format!("could not be started: {error}"))?;
    let deadline = Instant::now() + Duration::from_secs(timeout_seconds.min(86_400));
    let left = || deadline.saturating_duration_since(Instant::now());
    let (output, errors) =
        (collect(child.stdout.take(), most_output_bytes), collect(child.stderr.take(), TAIL_BYTES as u64));
    let output = output.recv_timeout(left()).ok();
    let status = loop {
        match child.try_wait() {
            Ok(None) if !left().is_zero() => std::thread::sleep(Duration::from_millis(2)),
            outcome => break outcome.ok().flatten(),
        }
    };
    if status.is_none() {
        kill_descendants(child.id());
    }
    // Both fail only for a process that has ended already.
    let _ = (child.kill(), child.wait());
    let (output, status) = output.zip(status).ok_or_else(|| format!("did not finish within {timeout_seconds} s"))?;
    Ok(Finished { status, output, errors: errors.recv_timeout(left().min(Duration::from_secs(2))).unwrap_or_default() })
}

/// As far as the system's own programs can. A process group would do it too, but Ctrl-C would then miss the command.
fn kill_descendants(root: u32) {
    let run = |program: &str, arguments: &[&str]| Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let mut family = vec![root.to_string()];
    if cfg!(windows) {
        return drop(run("taskkill", &["/T", "/F", "/PID", &family[0]]));
    }
    let Ok(listing) = run("ps", &["-A", "-o", "pid=", "-o", "ppid="]) else { return };
    let listing = String::from_utf8_lossy(&listing.stdout);
    let mut others: Vec<(&str, &str)> = listing.lines().filter_map(|line| line.trim().split_once(' ')).collect();
    while let Some(place) = others.iter().position(|(_, parent)| family.iter().any(|id| id == parent.trim())) {
        family.push(others.swap_remove(place).0.to_owned());
    }
    drop(run("kill", &["-KILL"].into_iter().chain(family.iter().map(String::as_str)).collect::<Vec<_>>()));
}

/// On a thread that nobody waits for, since the command's own children may hold the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>, most_bytes: u64) -> mpsc::Receiver<Captured> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut pipe, mut bytes, mut tail) = (pipe?, Vec::new(), Vec::new());
        pipe.by_ref().take(most_bytes).read_to_end(&mut bytes).ok()?;
        // The rest is read too, so that a talkative command is not stopped by a full pipe.
        while pipe.by_ref().take(TAIL_BYTES as u64).read_to_end(&mut tail).ok()? > 0 {
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        }
        let is_cut = !tail.is_empty();
        bytes.append(&mut tail);
        sender.send(Captured { bytes, is_cut }).ok()
    });
    receiver
}
