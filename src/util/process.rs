//! Runs a command that the user set up: with no shell, and bounded in time and output.

use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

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
    let path = if program.contains(['/', '\\']) { root.join(program) } else { program.into() };
    // On Windows `Command` tries only `.exe`, and programs such as `npx` are `.cmd` files.
    let mut command =
        Command::new(which::which_in(&path, std::env::var_os("PATH"), root).unwrap_or(path));
    command.current_dir(root);
    command
}

/// An error is a phrase that follows the command's name.
pub fn run(
    mut command: Command,
    timeout_seconds: u64,
    most_output_bytes: u64,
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
    let (output, errors) = (
        collect(child.stdout().take(), most_output_bytes),
        collect(child.stderr().take(), TAIL_BYTES as u64),
    );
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
