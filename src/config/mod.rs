//! The two settings files.
//!
//! A project's `percept.toml` comes with a clone and is not trusted, so its type has no place for anything that
//! reaches outside the project. Such settings exist only in the user's own file.

mod embeddings;
pub mod language;
mod llm;
pub mod resources;
mod stage;
mod store;
mod store_url;
mod tools;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::util::decode;
use crate::util::error::Error;

pub use embeddings::*;
pub use llm::*;
pub use stage::*;
pub use store::*;
pub use store_url::{DEFAULT_DATABASE, StoreUrl};
pub use tools::*;

pub const PROJECT_FILE: &str = "percept.toml";

/// Settings that are taken from the user alone. In a project's file they are passed over with a warning.
const USER_ONLY: [&str; 10] = [
    "readers",
    "mount",
    "mounts",
    "project",
    "store",
    "llm",
    "embeddings",
    "commands",
    "tools",
    "history",
];

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ConfigError {
    pub path: PathBuf,
    pub cause: String,
}

/// A project's `percept.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    pub scan: ScanConfig,
    /// Overrules how some sheets are understood. Where several rules name a sheet, the last one counts.
    pub tables: Vec<TableRule>,
    pub stage: StageTables,
}

/// How to read some sheets. Rows are counted from 1, and on a transposed sheet they are its columns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableRule {
    /// A glob for the files. One with no `/` fits at any depth, and none at all fits every file.
    pub files: Option<String>,
    /// The sheet's name. By default every sheet of those files.
    pub sheet: Option<String>,
    /// The row of field names.
    pub names: Option<u32>,
    /// The row of types.
    pub types: Option<u32>,
    /// The row of descriptions.
    pub descriptions: Option<u32>,
    /// The first row of data. By default the one after those above.
    pub data: Option<u32>,
    /// The column that identifies a row.
    pub key: Option<String>,
    /// The column with a row's human name.
    pub title: Option<String>,
    /// Whether fields run down and records across.
    pub transposed: Option<bool>,
    /// Whether the sheet is text, and no table.
    pub prose: Option<bool>,
    /// What `03/04/2025` means.
    pub dates: Option<DateOrder>,
    /// The sign before a fraction: `.` or `,`.
    pub decimal: Option<char>,
    /// The table that each column refers to, as `Item` or `Item.code`. An empty one says that it refers to none.
    pub links: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl TableRule {
    /// Whether it says where the header is, so that nothing about that is detected.
    pub fn fixes_rows(&self) -> bool {
        self.names.or(self.types).or(self.descriptions).or(self.data).is_some()
    }
}

/// Which files are indexed, and how they are read. Patterns are written as in `.gitignore`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScanConfig {
    /// Left out, besides what the ignore files name.
    #[serde(alias = "ignore")]
    pub exclude: Vec<String>,
    /// Indexed even though hidden, ignored or taken for an engine's cache.
    pub include: Vec<String>,
    /// Third-party files, which rank lower. `!pattern` marks a file as the studio's own.
    pub vendored: Vec<String>,
    /// Files written by a tool, which rank lower. `!pattern` marks a file as written by hand.
    pub generated: Vec<String>,
    /// The encoding of text files. Where it is not given, it is guessed for each file.
    pub encoding: Option<EncodingConfig>,
}

/// One encoding for the whole project, or an encoding for each glob.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`encoding` takes the name of an encoding, or a table of globs")]
pub enum EncodingConfig {
    /// The encoding of text that is not Unicode, such as `gbk`, `big5` or `shift_jis`.
    Fallback(String),
    /// The exact encoding of the files that each glob matches. The last matching glob wins, and
    /// only a byte order mark overrules it.
    ByGlob(#[schemars(with = "BTreeMap<String, String>")] toml::Table),
}

/// The user's own `config.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserConfig {
    /// Settings for single projects, by the path of their root.
    pub project: BTreeMap<PathBuf, UserProjectConfig>,
    pub llm: LlmConfig,
    pub embeddings: EmbeddingsConfig,
    pub history: HistoryConfig,
    pub store: StoreConfig,
    pub tools: ToolsConfig,
}

/// The change feed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HistoryConfig {
    /// How many saves are remembered, each of one file. The oldest go first.
    pub saves: u32,
}

impl Default for HistoryConfig {
    fn default() -> HistoryConfig {
        HistoryConfig { saves: 10_000 }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserProjectConfig {
    /// Further folders by name. A relative path starts at the project root.
    pub mounts: BTreeMap<String, PathBuf>,
    /// Commands that read in-house formats. The first whose glob fits a file reads it.
    pub readers: Vec<ReaderConfig>,
}

/// A command that prints a file's records as JSON.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReaderConfig {
    /// A glob for the files. One with no `/` fits at any depth.
    pub files: String,
    /// The program and its arguments, in which `{}` stands for the file. It runs in the project's root.
    pub command: Vec<String>,
    #[serde(default = "ReaderConfig::usual_timeout")]
    pub timeout_seconds: u64,
}

impl ReaderConfig {
    fn usual_timeout() -> u64 {
        30
    }
}

impl ProjectConfig {
    /// Reads the file in `root`, if there is one. Also gives a warning for each setting that it may not make.
    pub fn load(root: &Path) -> Result<(ProjectConfig, Vec<String>), ConfigError> {
        let path = root.join(PROJECT_FILE);
        let text = read(&path)?;
        let mut table: toml::Table = parse(&path, &text)?;
        let warnings: Vec<String> = USER_ONLY
            .into_iter()
            .filter(|key| table.remove(*key).is_some())
            .map(|key| {
                format!("{PROJECT_FILE}: `{key}` is passed over: it is taken only from your own config or flags")
            })
            .collect();
        // The original text gives errors their true line.
        let config = parse(&path, &if warnings.is_empty() { text } else { table.to_string() })?;
        Ok((config, warnings))
    }
}

impl UserConfig {
    pub fn load(path: &Path) -> Result<UserConfig, ConfigError> {
        let text = read(path)?;
        // The usual message quotes the line or its value, and that may be a key.
        toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            let words: Vec<&str> = error.message().split('"').step_by(2).collect();
            ConfigError {
                path: path.to_owned(),
                cause: format!("line {line}: {}", words.join("…")),
            }
        })
    }

    /// The settings for the project at `root`, a canonical path.
    pub fn for_root(&self, root: &Path) -> Option<&UserProjectConfig> {
        self.project
            .iter()
            .find(|(path, _)| path.canonicalize().is_ok_and(|path| path == root))
            .map(|(_, found)| found)
    }
}

fn read(path: &Path) -> Result<String, ConfigError> {
    match decode::read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        other => {
            other.map_err(|error| ConfigError { path: path.to_owned(), cause: error.to_string() })
        }
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    toml::from_str(text).map_err(|error| ConfigError {
        path: path.to_owned(),
        cause: error.to_string().trim_end().to_owned(),
    })
}

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Error {
        Error::new("bad-config", error.to_string())
    }
}
