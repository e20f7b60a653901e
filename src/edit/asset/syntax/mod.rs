//! The general syntaxes, each read with the places of its values and written back.

pub mod json;
pub mod toml;
pub mod yaml;

/// No real file nests deeper, and the readers recurse.
const MAX_DEPTH: usize = 200;

/// Whether a text is a number as JSON writes one, which every syntax here takes.
pub fn is_plain_number(text: &str) -> bool {
    text.trim() == text && text.parse::<serde_json::Number>().is_ok()
}
