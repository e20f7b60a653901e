//! What an engine's folder tells the rest of `extract` about that engine's files.

use crate::extract::builder::Builder;
use crate::extract::code::Languages;
use crate::extract::data::{Parsed, Syntax};
use crate::record::{Engine, Format, Unread};

/// How to recognise and read the files of one engine. Extensions are in lower case, with no dot.
pub struct EngineReader {
    /// A file with one of these extensions is a level, even if it cannot be read.
    pub level_extensions: &'static [&'static str],
    /// A file with one of these extensions is an asset, even if it cannot be read.
    pub asset_extensions: &'static [&'static str],
    /// The engine's own extensions for general syntaxes, such as `("tmx", "xml")`.
    pub data_extensions: &'static [(&'static str, &'static str)],
    /// Recognises a file of the engine by its name and first bytes.
    pub identify: fn(&Head<'_>) -> Option<EngineFile>,
    /// Is offered every parsed JSON, XML or other data file. It extracts the file and returns
    /// its engine, or returns `None` and changes nothing.
    pub read_data: fn(Parsed<'_>, &mut Builder) -> Option<Engine>,
    /// Is offered the text of every file that is not a level, and notes what the file refers to in
    /// the engine's own way.
    pub read_links: fn(&str, &mut Builder),
}

impl EngineReader {
    /// A reader that claims no file. An engine takes from it the fields that it has no use for.
    pub const NONE: EngineReader = EngineReader {
        level_extensions: &[],
        asset_extensions: &[],
        data_extensions: &[],
        identify: |_| None,
        read_data: |_, _| None,
        read_links: |_, _| {},
    };
}

/// The name and the start of a file, from which its format is told.
pub struct Head<'a> {
    /// The file's path in the project.
    pub path: &'a str,
    /// The extension, in lower case.
    pub extension: &'a str,
    /// The first bytes.
    pub bytes: &'a [u8],
    /// Those bytes as text, without leading white space. It is `None` for a binary file.
    pub text: Option<&'a str>,
}

/// How a file that an engine has recognised is to be read.
pub enum EngineFile {
    /// In a binary format of the engine's own.
    Binary {
        /// A larger file is not read.
        max_megabytes: u64,
        /// Extracts the file.
        read: ReadBinary,
    },
    /// In a text format of the engine's own.
    Text(TextReader),
    /// In a general syntax. The parsed file then goes to [`EngineReader::read_data`].
    Data(Syntax),
    /// As a file that gives its neighbour an id.
    Sidecar(ReadLine),
    /// Not at all, because it was saved in binary form. The text says how to save it as text.
    NeedsText(&'static str),
}

/// Extracts a binary file, and returns its engine.
pub type ReadBinary = fn(&[u8], &mut Builder) -> Result<Engine, Unread>;
/// Extracts a text file, and returns its format and the text to keep, such as embedded scripts.
pub type ReadText = fn(&str, &Languages, &mut Builder) -> Result<(Format, String), Unread>;
/// Extracts one line of a sidecar file, given with its number.
pub type ReadLine = fn(&str, u32, &mut Builder);

/// Reads a text format of an engine's own.
#[derive(Clone, Copy)]
pub struct TextReader {
    /// A larger file is not read.
    pub max_megabytes: u64,
    /// Whether `read` may keep some of the text, so that secrets must be masked in it first.
    pub keeps_text: bool,
    /// Extracts the file.
    pub read: ReadText,
}
