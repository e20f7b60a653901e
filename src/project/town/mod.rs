//! Reads what a town is made of from the index, and keeps its runs.

mod level;
mod shape;
mod store;

use super::dialogue::{cell, column, names_in};
use super::images::IndexedFiles;
use super::{AskOptions, Project};
use crate::link::{Linker, Node};
use crate::record::Kind;
use crate::util::error::{Error, Result};
use crate::util::text::one_line;

pub use level::{Feature, TownMap};
pub use shape::Tile;
pub use store::TownStore;

const MAX_NAME_CHARS: usize = 100;
const MAX_RESIDENTS: usize = 5000;
// The names that are tried, in order, for a column that no setting names.
const NAME: &str = "name resident character npc 姓名 名字 名称";
const PERSONA: &str = "persona description personality bio 人设 性格 描述";
const HOME: &str = "home house 住所 住处 家";
const ROUTINE: &str = "routine schedule 日程 作息";
const KNOWS: &str = "knows friends acquaintances 认识 熟人";

/// A level and a table of residents, as they are written.
pub struct TownSource {
    pub map: TownMap,
    pub residents: Vec<ResidentRow>,
    /// Whether either is in a private file, which no model may read.
    pub is_private: bool,
    pub sight: Option<u8>,
    pub speed: Option<u8>,
}

/// The cells of one resident.
pub struct ResidentRow {
    /// A short name for the row, for messages.
    pub label: String,
    pub name: String,
    pub persona: String,
    pub home: String,
    pub routine: String,
    /// The names of others, in lower case.
    pub knows: Vec<String>,
    /// The column and text of each other cell.
    pub others: Vec<(String, String)>,
}

impl TownSource {
    /// Reads the level and the table that these handles name.
    pub fn read(project: &Project, level: &str, residents: &str) -> Result<TownSource> {
        let config = &project.town_config;
        project.with_linker(&AskOptions::default(), |linker| {
            let level = only_level(project, level, linker)?;
            let table = project.only_match(residents, Some(Kind::Table), linker)?;
            let find =
                |named: &Option<String>, usual| column(&table, named.as_deref(), usual, linker);
            let required = |named, usual: &'static str| {
                let setting = usual.split(' ').next().unwrap_or_default();
                find(named, usual)?.ok_or_else(|| {
                    Error::new(
                        "bad-argument",
                        format!("{} has no column `{setting}`", table.table_name()),
                    )
                    .hint(format!("name another with `{setting}` under [town] in percept.toml"))
                })
            };
            let (name, home) = (required(&config.name, NAME)?, required(&config.home, HOME)?);
            let persona = find(&config.persona, PERSONA)?.unwrap_or_default();
            let routine = find(&config.routine, ROUTINE)?.unwrap_or_default();
            let knows = find(&config.knows, KNOWS)?.unwrap_or_default();
            let read = |row: Node| ResidentRow {
                label: row.label(),
                name: one_line(&cell(&row, &name), MAX_NAME_CHARS),
                persona: cell(&row, &persona),
                home: cell(&row, &home),
                routine: cell(&row, &routine),
                knows: names_in(&cell(&row, &knows)),
                others: row
                    .fields
                    .iter()
                    .filter(|(own, _)| *own != routine && *own != persona)
                    .map(|(own, value)| (own.into(), value.to_string()))
                    .collect(),
            };
            let residents: Vec<_> = linker.rows(&table).take(MAX_RESIDENTS + 1).map(read).collect();
            if !(1..=MAX_RESIDENTS).contains(&residents.len()) {
                let message =
                    format!("{} needs from 1 to {MAX_RESIDENTS} rows", table.table_name());
                return Err(Error::new("bad-argument", message));
            }
            let privacy = project.storage.privacy()?;
            Ok(TownSource {
                map: TownMap::of(
                    &level,
                    config,
                    &IndexedFiles { project, linker, state: None },
                    linker,
                )?,
                residents,
                is_private: privacy.is_private(level.file()) || privacy.is_private(table.file()),
                sight: config.sight,
                speed: config.speed,
            })
        })
    }
}

/// The level that a handle names, or the only one in the file that it names.
fn only_level(project: &Project, handle: &str, linker: &Linker<'_>) -> Result<Node> {
    let named = project
        .only_match(handle, Some(Kind::Level), linker)
        .or_else(|_| project.only_match(handle, None, linker))?;
    let mut inner = linker
        .graph
        .children(&named)
        .into_iter()
        .filter(|own| own.kind == Kind::Level)
        .collect::<Vec<_>>();
    match inner.len() {
        1 => Ok(inner.remove(0)),
        0 if named.kind == Kind::Level => Ok(named),
        0 => Err(Error::new("bad-argument", format!("`{handle}` is no level"))),
        _ => Err(Error::new("bad-argument", format!("`{handle}` has several levels"))
            .hint(format!("name one, such as {}", inner[0].id))),
    }
}
