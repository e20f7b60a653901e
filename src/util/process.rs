//! Runs a command that the user configured, with no shell and with limits on time and output.

use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

/// How much of the end of each output stream is kept. Commands report failures at the end.
const TAIL_BYTES: usize = 32 << 10;

/// The outcome of a command that ended in time.
pub struct Finished {
    /// How the command exited.
    pub status: ExitStatus,
    /// Its standard output.
    pub output: Captured,
    /// Its standard error.
    pub errors: Captured,
}

/// What was kept of one output stream.
#[derive(Default)]
pub struct Captured {
    /// The start of the stream, followed by its end.
    pub bytes: Vec<u8>,
    /// Whether the stream was longer than the limit, so that its middle may be missing.
    pub is_cut: bool,
}

/// Prepares a command that runs in `root`. A program that is given by a relative path is looked for
/// there too.
pub fn command(program: &str, root: &Path) -> Command {
    let path = if program.contains(['/', '\\']) { root.join(program) } else { program.into() };
    // On Windows `Command` tries only `.exe`, and programs such as `npx` are `.cmd` files.
    let mut command =
        Command::new(which::which_in(&path, std::env::var_os("PATH"), root).unwrap_or(path));
    command.current_dir(root);
    command
}

/// Runs a command to its end. The error is a phrase to follow the command's name, such as
/// `did not finish within 30 s`.
pub fn run(
    mut command: Command,
    timeout_seconds: u64,
    max_output_bytes: u64,
) -> Result<Finished, String> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let mut child = command.spawn().map_err(|error| format!("could not be started: {error}"))?;
    #[cfg(unix)]
    let _watchdog = Watchdog::start(child.id());
    let deadline = Instant::now() + Duration::from_secs(timeout_seconds.min(86_400));
    let left = || deadline.saturating_duration_since(Instant::now());
    let output = collect(child.stdout().take(), max_output_bytes);
    let errors = collect(child.stderr().take(), TAIL_BYTES as u64);
    let output = output.recv_timeout(left()).ok();
    let status = loop {
        // Only the command itself is waited for, since a build tool may leave a server running.
        match child.inner_mut().try_wait() {
            Ok(None) if !left().is_zero() => std::thread::sleep(Duration::from_millis(2)),
            outcome => break outcome.ok().flatten(),
        }
    };
    let Some((output, status)) = output.zip(status) else {
        // This kills the whole group or job, and fails only where all of it has ended already.
        drop(child.kill());
        return Err(format!("did not finish within {timeout_seconds} s"));
    };
    Ok(Finished {
        status,
        output,
        errors: errors.recv_timeout(left().min(Duration::from_secs(2))).unwrap_or_default(),
    })
}

/// Kills a process group if this process dies before dropping it. Ctrl-C does not reach a command
/// in its own group.
#[cfg(unix)]
struct Watchdog(std::process::Child);

#[cfg(unix)]
impl Watchdog {
    fn start(group: u32) -> Option<Watchdog> {
        use std::os::unix::process::CommandExt;
        // Nothing is written to its input, so `read` returns when the system closes our end of the
        // pipe.
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read _; kill -s KILL -- -{group}")]).process_group(0);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()
            .map(Watchdog)
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// Reads a pipe on its own thread. Nobody joins that thread, because the command's children may
/// hold the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>, max_bytes: u64) -> mpsc::Receiver<Captured> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut pipe, mut bytes, mut tail) = (pipe?, Vec::new(), Vec::new());
        pipe.by_ref().take(max_bytes).read_to_end(&mut bytes).ok()?;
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
