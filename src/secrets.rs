//! Tells the files whose text must never leave the machine.

use crate::record::path;

/// Whether a file is named as those that hold keys and passwords are.
pub fn is_secret_path(file: &str) -> bool {
    path::file_name(file).starts_with(".env")
}

/// Whether a text seems to hold a key or password.
pub fn holds_secret(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
}
