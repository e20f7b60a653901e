//! Reads text from a file or from standard input.

use std::io::{self, Read};
use std::path::Path;

use super::output::Failure;

const MAX_MEGABYTES: u64 = 64;

/// Reads all of `file`, where `-` stands for standard input.
pub fn read(file: &Path) -> Result<String, Failure> {
    let (is_piped, mut bytes) = (file == Path::new("-"), Vec::new());
    let name = if is_piped { Path::new("standard input") } else { file };
    let wrong = |cause: &str| Failure::Usage(format!("{}: {cause}", name.display()));
    let source: io::Result<Box<dyn Read>> = if is_piped {
        Ok(Box::new(io::stdin()))
    } else {
        std::fs::File::open(file).map(|file| Box::new(file) as _)
    };
    source
        .and_then(|source| source.take((MAX_MEGABYTES << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| wrong(&cause.to_string()))?;
    if bytes.len() as u64 > MAX_MEGABYTES << 20 {
        return Err(wrong(&format!("it holds over {MAX_MEGABYTES} MB")));
    }
    // PowerShell may write UTF-16, which `decode` recognises by its byte order mark.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(wrong("it is not in UTF-8; save it so")),
    }
}
