//! Reads a dialogue and an action library from their tables.

use rustc_hash::FxHashMap;

use crate::link::{Linker, Node};
use crate::project::Reach;
use crate::record::Kind;
use crate::record::naming::{is_no_reference, words_of};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;
use crate::{AskOptions, Project, StageTables};

/// What each is looked for under, where nothing names it.
const LINES: &str = "dialogue dialog dialogueline line 对话 对白 台词";
const ACTIONS: &str = "action animation gesture emote 动作 动画";
const TEXT: &str = "text line content dialogue 台词 对白 文本 内容";
const SPEAKER: &str = "speaker character actor npc role 说话人 角色";
const SCENE: &str = "scene conversation 场景";
const ACTION: &str = "action animation anim gesture emote 动作 动画";
const DESCRIPTION: &str = "description desc 描述 说明";
const PERFORMERS: &str = "performers speakers characters actors roles 适用角色 角色";

pub struct Script {
    pub lines: Vec<Line>,
    pub actions: Vec<Action>,
    /// Where their texts may be sent.
    pub reach: Reach,
}

pub struct Line {
    pub id: String,
    pub label: String,
    /// What an edit calls the cell of its action.
    pub action_cell: String,
    pub scene: String,
    pub speaker: String,
    pub text: String,
    /// Empty until it is staged.
    pub action: String,
}

pub struct Action {
    /// What a line's cell holds to play it.
    pub key: String,
    pub description: String,
    /// In lower case.
    performers: Vec<String>,
}

impl Script {
    pub fn read(project: &Project, given: &StageTables) -> Result<Script> {
        let setting = |field: fn(&StageTables) -> &Option<String>| {
            field(given).as_deref().or(field(&project.stage_tables).as_deref())
        };
        project.look(&AskOptions::default(), |linker| {
            let lines = table(project, setting(|tables| &tables.lines), LINES, "lines", linker)?;
            let actions =
                table(project, setting(|tables| &tables.actions), ACTIONS, "actions", linker)?;
            let reach = project.reach_of(&[lines.file(), actions.file()])?;
            let needed = |table: &Node, named: Option<&str>, usual: &str, flag: &str| {
                column(table, named, usual, linker)?.ok_or_else(|| {
                    unnamed(&format!("column of {} with the {flag}", table.table_name()), flag)
                })
            };
            let text = needed(&lines, setting(|tables| &tables.text), TEXT, "text")?;
            let action_column = needed(&lines, setting(|tables| &tables.action), ACTION, "action")?;
            let description = needed(
                &actions,
                setting(|tables| &tables.description),
                DESCRIPTION,
                "description",
            )?;
            let speaker = column(&lines, setting(|tables| &tables.speaker), SPEAKER, linker)?
                .unwrap_or_default();
            let scene =
                column(&lines, setting(|tables| &tables.scene), SCENE, linker)?.unwrap_or_default();
            let performers =
                column(&actions, setting(|tables| &tables.performers), PERFORMERS, linker)?
                    .unwrap_or_default();
            let declared = linker
                .columns(&lines)
                .iter()
                .find(|column| column.name == action_column)
                .and_then(|column| linker.reference(column));
            let key_column = declared
                .filter(|reference| reference.tables.contains(&actions))
                .and_then(|reference| reference.column.clone());

            let action = |row: Node| Action {
                key: key_column
                    .as_ref()
                    .map_or_else(|| row.name.clone(), |column| cell(&row, column)),
                description: cell(&row, &description),
                performers: names_in(&cell(&row, &performers)),
            };
            if actions.fields.get("key").is_none() && key_column.is_none() {
                let hint = "name one with `key` under [[tables]] in percept.toml";
                return Err(Error::new(
                    "bad-argument",
                    format!("{} has no column that identifies a row", actions.table_name()),
                )
                .hint(hint));
            }
            let mut lines =
                lines_of(project, &lines, [&scene, &speaker, &text, &action_column], linker)?;
            let mut actions: Vec<Action> = linker.rows(&actions).map(action).collect();
            let is_none =
                |key: &str| is_no_reference(key) && actions.iter().all(|action| action.key != key);
            lines
                .iter_mut()
                .filter(|line| is_none(&line.action))
                .for_each(|line| line.action.clear());
            actions.retain(|action| !action.description.is_empty());
            Ok(Script { lines, actions, reach })
        })
    }

    /// The lines of its scene that may not play the same: the one on either side, and its speaker's own on either side.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let own = &self.lines[index];
        let is_in_scene = move |other: &usize| self.lines[*other].scene == own.scene;
        let is_own = move |other: &usize| self.lines[*other].speaker == own.speaker;
        let (before, after) = (
            (0..index).rev().take_while(is_in_scene),
            (index + 1..self.lines.len()).take_while(is_in_scene),
        );
        [
            before.clone().next(),
            after.clone().next(),
            before.clone().find(is_own),
            after.clone().find(is_own),
        ]
        .into_iter()
        .flatten()
    }
}

impl Action {
    pub fn suits(&self, speaker: &str) -> bool {
        let is_anyone =
            |name: &String| ["*", "all", "any", "全部", "所有"].contains(&name.as_str());
        self.performers.is_empty()
            || self.performers.iter().any(is_anyone)
            || self.performers.contains(&speaker.to_lowercase())
    }
}

/// A conversation may be one record with a line in each of its rows, and a scene is often named in its first line alone.
fn lines_of(
    project: &Project,
    table: &Node,
    columns: [&str; 4],
    linker: &Linker<'_>,
) -> Result<Vec<Line>> {
    let ([.., text_column, action_column], rows) =
        (columns, linker.rows(table).collect::<Vec<Node>>());
    let is_long =
        |row: &Node| row.fields.iter().filter(|(name, _)| *name == text_column).count() > 1;
    let cells: Vec<Vec<[String; 4]>> = if rows.iter().any(is_long) {
        let chosen = |cells: &FxHashMap<String, String>| {
            columns.map(|name| cells.get(name).cloned().unwrap_or_default())
        };
        project
            .cells_by_row(&rows, table, linker)?
            .iter()
            .map(|own| own.iter().map(chosen).collect())
            .collect()
    } else {
        rows.iter().map(|row| vec![columns.map(|name| cell(row, name))]).collect()
    };
    let (mut lines, mut current_scene) = (Vec::new(), String::new());
    for (row, cells) in rows.iter().zip(cells) {
        let is_alone = cells.len() == 1;
        for ([scene, speaker, text, action], number) in cells.into_iter().zip(1..) {
            current_scene = if scene.is_empty() { current_scene } else { scene };
            let place = if is_alone { String::new() } else { format!("[{number}]") };
            lines.push(Line {
                id: row.id.to_string(),
                label: row.label() + &place,
                action_cell: format!("{action_column}{place}"),
                scene: current_scene.clone(),
                speaker,
                text,
                action,
            });
        }
    }
    lines.retain(|line| !line.text.is_empty());
    Ok(lines)
}

fn table(
    project: &Project,
    named: Option<&str>,
    usual: &str,
    flag: &str,
    linker: &Linker<'_>,
) -> Result<Node> {
    let name =
        named.or_else(|| usual.split(' ').find(|name| !linker.tables_named(name).is_empty()));
    project.only_match(
        name.ok_or_else(|| unnamed(&format!("table of {flag}"), flag))?,
        Some(Kind::Table),
        linker,
    )
}

/// One that is named has to be there.
fn column(
    table: &Node,
    named: Option<&str>,
    usual: &str,
    linker: &Linker<'_>,
) -> Result<Option<String>> {
    let columns = linker.columns(table);
    let bare =
        |name: &str| words_of(name).into_iter().filter(|word| word != "id").collect::<String>();
    let called = |name: &str| {
        let by_name = columns
            .iter()
            .find(|column| column.name == name)
            .or_else(|| columns.iter().find(|column| bare(&column.name) == bare(name)));
        by_name
            .or_else(|| {
                columns.iter().find(|column| column.fields.text("description") == Some(name))
            })
            .map(|column| column.name.clone())
    };
    let Some(name) = named else { return Ok(usual.split(' ').find_map(called)) };
    called(name).map(Some).ok_or_else(|| {
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        Error::new("bad-argument", format!("{} has no column `{name}`", table.table_name()))
            .hint(format!("its columns are {}", some_of(&names, 30)))
    })
}

fn unnamed(what: &str, flag: &str) -> Error {
    Error::new("bad-argument", format!("no {what} was found"))
        .hint(format!("name it with --{flag}, or `{flag}` under [stage] in percept.toml"))
}

fn cell(row: &Node, column: &str) -> String {
    row.fields.get(column).map(ToString::to_string).unwrap_or_default()
}

fn names_in(list: &str) -> Vec<String> {
    let names = list
        .split([',', ';', '|', '/', '，', '；', '、', '\n'])
        .map(|name| name.trim().to_lowercase());
    names.filter(|name| !name.is_empty()).collect()
}
