//! Files that only give their neighbour an id, such as Unity's `.meta` and Godot's `.uid`.

use super::reader::ReadLine;
use crate::extract::builder::{Builder, FILE};
use crate::record::{Key, path};

/// Extracts a sidecar file by passing each line to its engine's `read_line`.
pub fn extract(text: &str, read_line: ReadLine, builder: &mut Builder) {
    begin(builder);
    text.lines().zip(1..).for_each(|(line, number)| read_line(line, number, builder));
}

/// Makes the file's record that of a sidecar, which nobody looks up by its name.
pub fn begin(builder: &mut Builder) {
    builder.forget_keys();
    builder.file().summary = format!("The id of {}", path::stem(builder.path()));
}

/// Records the id that the sidecar gives. Spaces and quotes around the id are dropped.
pub fn set_id(written: &str, builder: &mut Builder) {
    let id = written.trim().trim_matches('"');
    builder.add_key(Key::id(id), FILE);
    builder.file().fields.push("id", id);
}
