//! Runs a studio's own reader command on a file in an in-house format.

use std::fs::File;
use std::path::Path;

use crate::config::ReaderConfig;
use crate::record::{Unread, UnreadCause};
use crate::util::process::{self, Finished};
use crate::util::text::one_line;

const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// Runs the reader in the project's root, and returns its output. The reader gets the file as its
/// standard input, and the file's path in place of each `{}` in its arguments.
pub fn run(reader: &ReaderConfig, root: &Path, file: &Path) -> Result<Vec<u8>, Unread> {
    let (program, arguments) = reader.command.split_first().expect("the settings were checked");
    let failed = |cause: String| {
        Unread::new(UnreadCause::Unreadable, format!("its reader `{program}` {cause}"))
    };
    let mut command = process::command(program, root);
    command.args(arguments.iter().map(|argument| argument.replace("{}", &file.to_string_lossy())));
    command
        .stdin(File::open(file).map_err(|error| failed(format!("could not be started: {error}")))?);
    match process::run(command, reader.timeout_seconds, MAX_OUTPUT_BYTES).map_err(failed)? {
        Finished { output, .. } if output.is_cut => {
            Err(failed(format!("printed over {} MB", MAX_OUTPUT_BYTES >> 20)))
        }
        Finished { status, output, .. } if status.success() => Ok(output.bytes),
        Finished { status, errors, .. } => {
            let errors = String::from_utf8_lossy(&errors.bytes);
            let last = errors.trim().lines().last().unwrap_or("it said nothing");
            Err(failed(format!("failed ({status}): {}", one_line(last, 300))))
        }
    }
}
