//! Writes files that other programs may hold. On Windows, a virus scanner or a reader may have a file
//! open for a moment, and it cannot be replaced meanwhile.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

/// The pauses before each further try, which add up to about two seconds.
const PAUSES_MS: [u64; 7] = [1, 4, 15, 60, 250, 500, 1000];
/// Windows's `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`, which have no `ErrorKind`.
const FILE_IN_USE: [i32; 2] = [32, 33];

/// Replaces a file in one step, so that a reader sees the old contents or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{:x}", RandomState::new().hash_one(path)));
    fs::write(&draft, bytes)
        .and_then(|()| retry_if(|| fs::rename(&draft, path), |error| Some(error)))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Tries an operation again for as long as the `cause` of its error is that access is denied.
pub fn retry_if<T, E>(
    mut operation: impl FnMut() -> Result<T, E>,
    cause: fn(&E) -> Option<&io::Error>,
) -> Result<T, E> {
    let is_denied = |cause: &io::Error| {
        cause.kind() == ErrorKind::PermissionDenied
            || cfg!(windows) && cause.raw_os_error().is_some_and(|code| FILE_IN_USE.contains(&code))
    };
    for pause in PAUSES_MS {
        match operation() {
            Err(error) if cause(&error).is_some_and(is_denied) => {
                std::thread::sleep(Duration::from_millis(pause))
            }
            outcome => return outcome,
        }
    }
    operation()
}
