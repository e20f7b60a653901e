//! How a file was read, and what its name says about its kind.

use crate::util::text::is_listed;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::path;

const WORKBOOKS: &str = "xlsx xlsm xlsb xls xltx xltm ods et";
const DOCUMENTS: &str = "docx docm dotx doc odt wps";

const MEDIA: [(&str, &str); 5] = [
    (
        "image",
        "png jpg jpeg gif bmp tga tif tiff psd psb webp \
        exr hdr dds ktx ktx2 svg ico ase aseprite kra xcf cubemap",
    ),
    ("sound", "wav ogg mp3 flac aif aiff m4a opus it xm s3m mid bank bnk wem"),
    ("model", "fbx obj glb gltf blend dae 3ds max ma mb usd usdz abc ply stl vox"),
    ("font", "ttf otf ttc woff woff2 fnt"),
    ("video", "mp4 webm mov avi ogv mkv bik bk2"),
];

/// A game engine or level editor whose files are read as levels and assets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    Cocos,
    Godot,
    Ldtk,
    Tiled,
    Unity,
    Unreal,
}

/// How a file was read. It is stored and shown as its name, such as `csharp` or `workbook`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Format {
    Folder,
    /// A file that only gives its neighbour an id, as Unity's `.meta` does.
    Sidecar,
    /// An image, a sound or another file that has no text.
    Binary,
    /// A file that could not be read.
    Unread,
    /// Text of no known format.
    #[default]
    Text,
    Markdown,
    Word,
    Pdf,
    Workbook,
    Csv,
    Json,
    Yaml,
    Toml,
    Xml,
    Ini,
    Gettext,
    Yarn,
    Ink,
    LubanSchema,
    /// A format that a studio's own command reads.
    InHouse,
    /// A level or asset of an engine, with the language of any scripts inside it.
    Level(Engine, Option<String>),
    /// Source code in the language of this name.
    Code(String),
}

const ENGINES: [(Engine, &str); 6] = [
    (Engine::Cocos, "cocos"),
    (Engine::Godot, "godot"),
    (Engine::Ldtk, "ldtk"),
    (Engine::Tiled, "tiled"),
    (Engine::Unity, "unity"),
    (Engine::Unreal, "unreal"),
];

static NAMES: [(Format, &str); 20] = [
    (Format::Folder, "folder"),
    (Format::Sidecar, "sidecar"),
    (Format::Binary, "binary"),
    (Format::Unread, "unread"),
    (Format::Text, "text"),
    (Format::Markdown, "markdown"),
    (Format::Word, "word"),
    (Format::Pdf, "pdf"),
    (Format::Workbook, "workbook"),
    (Format::Csv, "csv"),
    (Format::Json, "json"),
    (Format::Yaml, "yaml"),
    (Format::Toml, "toml"),
    (Format::Xml, "xml"),
    (Format::Ini, "ini"),
    (Format::Gettext, "gettext"),
    (Format::Yarn, "yarn"),
    (Format::Ink, "ink"),
    (Format::LubanSchema, "luban-schema"),
    (Format::InHouse, "in-house"),
];

impl Engine {
    /// Whether the engine saves its levels and assets in binary form only.
    pub fn has_binary_files(self) -> bool {
        self == Engine::Unreal
    }

    /// Every engine.
    pub fn all() -> impl Iterator<Item = Engine> {
        ENGINES.iter().map(|(engine, _)| *engine)
    }
}

impl Format {
    /// The engine that the file belongs to.
    pub fn engine(&self) -> Option<Engine> {
        if let Format::Level(engine, _) = self { Some(*engine) } else { None }
    }

    /// Whether the file is prose. Its tables describe the game, and the game does not load them.
    pub fn is_document(&self) -> bool {
        matches!(self, Format::Markdown | Format::Word | Format::Pdf)
    }

    /// Whether the file is a script of dialogue.
    pub fn is_dialogue(&self) -> bool {
        matches!(self, Format::Yarn | Format::Ink)
    }

    /// The name of the language of the file's code.
    pub fn language(&self) -> Option<&str> {
        match self {
            Format::Code(language) | Format::Level(_, Some(language)) => Some(language),
            _ => None,
        }
    }
}

impl From<Engine> for Format {
    fn from(engine: Engine) -> Format {
        Format::Level(engine, None)
    }
}

impl From<String> for Format {
    fn from(name: String) -> Format {
        let (host, language) =
            name.split_once('+').map_or((&*name, None), |(host, language)| (host, Some(language)));
        let level = ENGINES
            .iter()
            .find(|(_, own)| *own == host)
            .map(|(engine, _)| Format::Level(*engine, language.map(String::from)));
        let named = || NAMES.iter().find(|(_, own)| *own == name).map(|(format, _)| format.clone());
        level.or_else(named).unwrap_or(Format::Code(name))
    }
}

impl From<Format> for String {
    fn from(format: Format) -> String {
        format.to_string()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let engine = ENGINES
            .iter()
            .find(|(engine, _)| Some(*engine) == self.engine())
            .map(|(_, name)| *name);
        let named = NAMES.iter().find(|(format, _)| format == self).map(|(_, name)| *name);
        f.write_str(&[engine.or(named), self.language()].into_iter().flatten().join("+"))
    }
}

/// Whether a file is named like a workbook or a word processor's document.
pub fn is_office_file(file: &str) -> bool {
    path::has_extension(file, WORKBOOKS) || path::has_extension(file, DOCUMENTS)
}

/// Whether an extension, in lower case, is that of a workbook.
pub fn is_workbook_extension(extension: &str) -> bool {
    is_listed(WORKBOOKS, extension)
}

/// `image`, `sound`, `model`, `font` or `video`, for a file that is named like one.
pub fn media_sort(file: &str) -> Option<&'static str> {
    MEDIA
        .iter()
        .find(|(_, extensions)| path::has_extension(file, extensions))
        .map(|(sort, _)| *sort)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_name_reads_back_as_its_format() {
        let scene = Format::Level(Engine::Godot, Some("gdscript".into()));
        assert_eq!(scene.to_string(), "godot+gdscript");
        let levels = ENGINES.iter().map(|(engine, _)| Format::from(*engine));
        for format in NAMES
            .iter()
            .map(|(format, _)| format.clone())
            .chain(levels)
            .chain([scene, Format::Code("lua".into())])
        {
            assert_eq!(Format::from(format.to_string()), format);
        }
    }
}
