//! The list of the engines' readers. The rest of `extract` reaches an engine only through it.

use super::reader::{EngineFile, EngineReader, Head};
use crate::extract::builder::Builder;
use crate::extract::data::Parsed;
use crate::record::Engine;

/// The first reader that recognises a file gets it. Unreal and Godot know their binary files by
/// magic numbers, so they come before Unity, which has only the extension to go by.
static READERS: &[EngineReader] = &[
    super::unreal::READER,
    super::godot::READER,
    super::cocos::READER,
    super::unity::READER,
    super::ldtk::READER,
    super::tiled::READER,
];

/// How to read a file that an engine recognises by its name and first bytes.
pub fn identify(head: &Head<'_>) -> Option<EngineFile> {
    READERS.iter().find_map(|reader| (reader.identify)(head))
}

/// Extracts a parsed data file if it belongs to an engine, and returns that engine.
pub fn read_data(parsed: Parsed<'_>, builder: &mut Builder) -> Option<Engine> {
    READERS.iter().find_map(|reader| (reader.read_data)(parsed, builder))
}

/// Notes the references that an engine keeps in a text file of a general format.
pub fn read_links(text: &str, builder: &mut Builder) {
    READERS.iter().for_each(|reader| (reader.read_links)(text, builder));
}

/// The general extension that an engine's own stands for, such as `xml` for `tmx`. Any other
/// extension is returned as it is.
pub fn data_extension(extension: &str) -> &str {
    let mut known = READERS.iter().flat_map(|reader| reader.data_extensions);
    known.find(|(own, _)| *own == extension).map_or(extension, |(_, general)| general)
}

/// Whether some engine saves its levels with this extension.
pub fn is_level(extension: &str) -> bool {
    READERS.iter().any(|reader| reader.level_extensions.contains(&extension))
}

/// Whether some engine saves its assets with this extension.
pub fn is_asset(extension: &str) -> bool {
    READERS.iter().any(|reader| reader.asset_extensions.contains(&extension))
}
