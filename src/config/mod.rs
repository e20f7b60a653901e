//! The two settings files: the project's and the user's.
//!
//! A project's `percept.toml` comes with a clone and is not trusted, so its type has no field for
//! anything that reaches outside the project. Such settings exist only in the user's file.

mod check;
mod embeddings;
pub mod language;
mod llm;
pub mod resources;
mod stage;
mod store;
mod store_url;
mod tools;
mod town;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::util::decode;
use crate::util::error::Error;

pub use check::*;
pub use embeddings::*;
pub use llm::*;
pub use stage::*;
pub use store::*;
pub use store_url::{DEFAULT_DATABASE, StoreUrl};
pub use tools::*;
pub use town::*;

/// The name of the settings file in a project's root.
pub const PROJECT_FILE: &str = "percept.toml";

/// The settings that only the user may make. In a project's file they are ignored with a warning.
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

/// A settings file, rule file or template that cannot be used.
#[derive(Debug, thiserror::Error, Clone)]
#[error("{}: {cause}", path.display())]
pub struct ConfigError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with the file.
    pub cause: String,
}

impl ConfigError {
    /// An error in the file at `path`.
    pub fn new(path: impl Into<PathBuf>, cause: impl ToString) -> ConfigError {
        ConfigError { path: path.into(), cause: cause.to_string() }
    }
}

/// A project's `percept.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    /// Which files are indexed, and how they are decoded.
    pub scan: ScanConfig,
    /// Overrules how some sheets are understood. Where several rules name a sheet, the last one
    /// counts.
    pub tables: Vec<TableRule>,
    /// Where `stage` finds dialogue lines and actions.
    pub stage: StageTables,
    /// How `town` understands a level and its residents.
    pub town: TownConfig,
    /// What `check` and `review` report.
    pub check: CheckConfig,
}

/// How to read some sheets. Rows are counted from 1, and on a transposed sheet they are its
/// columns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableRule {
    /// A glob for the files. A glob with no `/` matches at any depth. By default every file
    /// matches.
    pub files: Option<String>,
    /// The sheet's name, or a glob. By default every sheet of those files.
    pub sheet: Option<String>,
    /// The row of field names.
    pub names: Option<u32>,
    /// The row of types.
    pub types: Option<u32>,
    /// The row of descriptions.
    pub descriptions: Option<u32>,
    /// The first row of data. By default it is the row after the names, types and descriptions.
    pub data: Option<u32>,
    /// The column that identifies a row, or several joined by `+`.
    pub key: Option<String>,
    /// The column with a row's human name.
    pub title: Option<String>,
    /// Whether fields run down and records across.
    pub transposed: Option<bool>,
    /// Whether the sheet is read as text instead of as a table.
    pub prose: Option<bool>,
    /// What `03/04/2025` means.
    pub dates: Option<DateOrder>,
    /// The sign before a fraction: `.` or `,`.
    pub decimal: Option<char>,
    /// The table that each column refers to, as `Item` or `Item.code`. An empty text says that the
    /// column refers to no table.
    pub links: BTreeMap<String, String>,
    /// Globs for the files that the table is exported to, in which `{name}` is the table's name. An
    /// empty list says that it has no export.
    pub exports: Option<Vec<String>>,
}

/// Which number comes first in a date such as `03/04/2025`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl TableRule {
    /// Whether the rule says where the header is. The header's rows are then not detected.
    pub fn fixes_rows(&self) -> bool {
        self.names.or(self.types).or(self.descriptions).or(self.data).is_some()
    }

    /// Which sheets the rule is for, as it is written in the settings.
    pub fn scope(&self) -> String {
        let patterns = [("files", &self.files), ("sheet", &self.sheet)].into_iter();
        let lines =
            patterns.filter_map(|(name, value)| Some(format!("`{name} = {:?}`", value.as_ref()?)));
        lines.collect::<Vec<_>>().join(" and ")
    }

    /// The columns of the key.
    pub fn key_columns(&self) -> impl Iterator<Item = &str> {
        self.key.iter().flat_map(|key| key.split(['+', ','])).map(str::trim)
    }

    /// Every column that the rule names.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.key_columns().chain(self.title.iter().chain(self.links.keys()).map(String::as_str))
    }
}

/// Which files are indexed, and how they are read. Patterns are written as in `.gitignore`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScanConfig {
    /// Files to leave out, besides those that the ignore files name.
    #[serde(alias = "ignore")]
    pub exclude: Vec<String>,
    /// Files to index even though they are hidden, ignored or taken for an engine's cache.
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
    /// The language model.
    pub llm: LlmConfig,
    /// Search by meaning.
    pub embeddings: EmbeddingsConfig,
    /// The change feed.
    pub history: HistoryConfig,
    /// A MongoDB server to store the index in.
    pub store: StoreConfig,
    /// Further tools for `run`.
    pub tools: ToolsConfig,
}

/// The change feed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HistoryConfig {
    /// How many saves of files are remembered. The oldest are dropped first.
    pub saves: u32,
}

impl Default for HistoryConfig {
    fn default() -> HistoryConfig {
        HistoryConfig { saves: 10_000 }
    }
}

/// The user's settings for one project.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserProjectConfig {
    /// Further folders to index, by name. A relative path starts at the project root.
    pub mounts: BTreeMap<String, PathBuf>,
    /// Commands that read in-house formats. The first whose glob fits a file reads it.
    pub readers: Vec<ReaderConfig>,
}

/// A command that prints a file's records as JSON.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReaderConfig {
    /// A glob for the files. A glob with no `/` matches at any depth.
    pub files: String,
    /// The program and its arguments, in which `{}` stands for the file. It runs in the project's
    /// root.
    pub command: Vec<String>,
    /// How long the command may take for one file.
    #[serde(default = "ReaderConfig::default_timeout")]
    pub timeout_seconds: u64,
}

impl ReaderConfig {
    fn default_timeout() -> u64 {
        30
    }
}

impl ProjectConfig {
    /// Reads the `percept.toml` in `root`, if there is one. Also returns a warning for each setting
    /// in it that only the user may make.
    pub fn load(root: &Path) -> Result<(ProjectConfig, Vec<String>), ConfigError> {
        let path = root.join(PROJECT_FILE);
        let text = read(&path)?;
        let mut table: toml::Table = parse(&path, &text)?;
        let warnings: Vec<String> = USER_ONLY
            .into_iter()
            .filter(|key| table.remove(*key).is_some())
            .map(|key| {
                format!(
                    "{PROJECT_FILE}: `{key}` is passed over: it is taken only from your own \
                 config or flags"
                )
            })
            .collect();
        // The original text is parsed where possible, so that errors have their true line numbers.
        let config = parse(&path, &if warnings.is_empty() { text } else { table.to_string() })?;
        Ok((config, warnings))
    }
}

impl UserConfig {
    /// Reads the user's settings. A missing file gives the defaults.
    pub fn load(path: &Path) -> Result<UserConfig, ConfigError> {
        let text = read(path)?;
        // The parser's own message quotes the line or its value, which may be an API key.
        toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            let words: Vec<&str> = error.message().split('"').step_by(2).collect();
            ConfigError::new(path, format!("line {line}: {}", words.join("…")))
        })
    }

    /// The settings for the project at `root`, a canonical path.
    pub fn for_root(&self, root: &Path) -> Option<&UserProjectConfig> {
        self.project
            .iter()
            .find_map(|(path, found)| (dunce::canonicalize(path).ok()? == root).then_some(found))
    }
}

fn read(path: &Path) -> Result<String, ConfigError> {
    match decode::read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        other => other.map_err(|error| ConfigError::new(path, error)),
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    toml::from_str(text).map_err(|error| ConfigError::new(path, error.to_string().trim_end()))
}

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Error {
        Error::new("bad-config", error.to_string())
    }
}
