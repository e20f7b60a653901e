//! Writes a project's first `percept.toml`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::{Options, locate};
use crate::config::PROJECT_FILE;
use crate::util::error::{Error, Result};

const TEMPLATE: &str = include_str!("percept.toml");

/// Writes a commented `percept.toml` in the project's root. Returns its path, and whether it is
/// new. An existing file is left as it is.
pub fn init(options: &Options) -> Result<(PathBuf, bool)> {
    let file = locate::find_root(options, false)?.dir.join(PROJECT_FILE);
    match File::create_new(&file).and_then(|mut made| made.write_all(TEMPLATE.as_bytes())) {
        Ok(()) => Ok((file, true)),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok((file, false)),
        Err(cause) => Err(Error::io(&file, &cause)),
    }
}
