//! Reads a dialogue and a library of actions from their tables, for `stage`.

use rustc_hash::FxHashMap;

use super::{AskOptions, Project, Sensitivity};
use crate::config::StageTables;
use crate::link::{Linker, Node};
use crate::record::Kind;
use crate::record::naming::{is_no_reference, words_of};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

// The names that are tried, in order, for a table or column that no option or setting names.
const LINES: &str = "dialogue dialog dialogueline line 对话 对白 台词";
const ACTIONS: &str = "action animation gesture emote 动作 动画";
const TEXT: &str = "text line content dialogue 台词 对白 文本 内容";
const SPEAKER: &str = "speaker character actor npc role 说话人 角色";
const SCENE: &str = "scene conversation 场景";
const ACTION: &str = "action animation anim gesture emote 动作 动画";
const DESCRIPTION: &str = "description desc 描述 说明";
const PERFORMERS: &str = "performers speakers characters actors roles 适用角色 角色";

/// A dialogue, and the actions that its lines can be played with.
pub struct Script {
    /// The lines that have a text, in the table's order.
    pub lines: Vec<Line>,
    /// The actions that have a description.
    pub actions: Vec<Action>,
    /// `Private` if either table is in a private file.
    pub sensitivity: Sensitivity,
}

/// One line of a dialogue.
#[derive(Clone)]
pub struct Line {
    /// The id of the line's row.
    pub id: String,
    /// A short name for the line, for people.
    pub label: String,
    /// The name by which an edit sets the line's action.
    pub action_cell: String,
    /// The scene that the line belongs to.
    pub scene: String,
    /// Who says the line.
    pub speaker: String,
    /// What is said.
    pub text: String,
    /// The key of the line's action. It is empty until the line is staged.
    pub action: String,
}

/// An animation that a line can be played with.
pub struct Action {
    /// What a line's cell holds to play this action.
    pub key: String,
    /// What the action looks like.
    pub description: String,
    /// Who can play the action, in lower case. An empty list means anyone.
    pub performers: Vec<String>,
}

impl Script {
    /// Reads the tables and columns that `given` names. Where it names none, the project's
    /// settings decide, and then the usual names are tried.
    pub fn read(project: &Project, given: &StageTables) -> Result<Script> {
        let configured = &project.stage_tables;
        let setting = |field: fn(&StageTables) -> &Option<String>| {
            field(given).as_deref().or(field(configured).as_deref())
        };
        project.with_linker(&AskOptions::default(), |linker| {
            let table = |named: Option<&str>, usual: &str, flag| {
                let name = named
                    .or_else(|| usual.split(' ').find(|name| !linker.tables_named(name).is_empty()))
                    .ok_or_else(|| not_found(&format!("table of {flag}"), flag))?;
                project.only_match(name, Some(Kind::Table), linker)
            };
            let required = |table: &Node, named, usual, flag| {
                column(table, named, usual, linker)?.ok_or_else(|| {
                    not_found(&format!("column of {} with the {flag}", table.table_name()), flag)
                })
            };
            let optional = |table: &Node, named, usual| {
                column(table, named, usual, linker).map(Option::unwrap_or_default)
            };
            let lines = table(setting(|names| &names.lines), LINES, "lines")?;
            let actions = table(setting(|names| &names.actions), ACTIONS, "actions")?;
            let privacy = project.storage.privacy()?;
            let is_private = privacy.is_private(lines.file()) || privacy.is_private(actions.file());
            let sensitivity = if is_private { Sensitivity::Private } else { Sensitivity::Public };
            let text = required(&lines, setting(|names| &names.text), TEXT, "text")?;
            let action = required(&lines, setting(|names| &names.action), ACTION, "action")?;
            let description = required(
                &actions,
                setting(|names| &names.description),
                DESCRIPTION,
                "description",
            )?;
            let speaker = optional(&lines, setting(|names| &names.speaker), SPEAKER)?;
            let scene = optional(&lines, setting(|names| &names.scene), SCENE)?;
            let performers = optional(&actions, setting(|names| &names.performers), PERFORMERS)?;
            // The lines may refer to actions by another column than the key.
            let key_column =
                linker.columns(&lines).iter().find(|column| column.name == action).and_then(
                    |column| {
                        let references = linker.references(column);
                        references.iter().find(|own| own.tables.contains(&actions))?.column.clone()
                    },
                );
            if !actions.fields.has("key") && key_column.is_none() {
                let message =
                    format!("{} has no column that identifies a row", actions.table_name());
                return Err(Error::new("bad-argument", message)
                    .hint("name one with `key` under [[tables]] in percept.toml"));
            }
            let mut lines = lines_of(project, &lines, [&scene, &speaker, &text, &action], linker)?;
            let to_action = |row: Node| Action {
                key: key_column.as_ref().map_or(row.name.clone(), |column| cell(&row, column)),
                description: cell(&row, &description),
                performers: names_in(&cell(&row, &performers)),
            };
            let mut actions: Vec<Action> = linker.rows(&actions).map(to_action).collect();
            for Line { action, .. } in &mut lines {
                // A value such as 0 means "no action", unless an action has it as its key.
                if is_no_reference(action) && actions.iter().all(|known| known.key != *action) {
                    action.clear();
                }
            }
            actions.retain(|action| !action.description.is_empty());
            Ok(Script { lines, actions, sensitivity })
        })
    }

    /// Returns the lines that should not play the same action as the line at `index`. Within its
    /// scene, these are the previous and next line, and its speaker's previous and next line.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let line = &self.lines[index];
        let is_in_scene = |other: &usize| self.lines[*other].scene == line.scene;
        let has_speaker = |other: &usize| self.lines[*other].speaker == line.speaker;
        let mut before = (0..index).rev().take_while(is_in_scene);
        let mut after = (index + 1..self.lines.len()).take_while(is_in_scene);
        let adjacent = [before.clone().next(), after.clone().next()];
        adjacent.into_iter().chain([before.find(has_speaker), after.find(has_speaker)]).flatten()
    }
}

impl Action {
    /// Returns whether `speaker` can play this action.
    pub fn suits(&self, speaker: &str) -> bool {
        let accepted = ["*", "all", "any", "全部", "所有", &speaker.to_lowercase()];
        self.performers.is_empty()
            || self.performers.iter().any(|name| accepted.contains(&name.as_str()))
    }
}

/// Reads the lines of a table. `columns` names the scene, speaker, text and action.
///
/// A conversation may be one record that spans several rows, with a line in each. A scene is often
/// named only in its first line.
fn lines_of(
    project: &Project,
    table: &Node,
    columns: [&str; 4],
    linker: &Linker<'_>,
) -> Result<Vec<Line>> {
    let [.., text_column, action_column] = columns;
    let rows: Vec<Node> = linker.rows(table).collect();
    let has_many_lines =
        |row: &Node| row.fields.iter().filter(|(name, _)| *name == text_column).count() > 1;
    let cells: Vec<Vec<[String; 4]>> = if rows.iter().any(has_many_lines) {
        let select = |cells: &FxHashMap<String, String>| {
            columns.map(|name| cells.get(name).cloned().unwrap_or_default())
        };
        let records = project.cells_by_row(&rows, table, linker)?;
        records.iter().map(|record| record.iter().map(select).collect()).collect()
    } else {
        rows.iter().map(|row| vec![columns.map(|name| cell(row, name))]).collect()
    };
    let mut lines = Vec::new();
    let mut current_scene = String::new();
    for (row, cells) in rows.iter().zip(cells) {
        let is_alone = cells.len() == 1;
        for ([scene, speaker, text, action], number) in cells.into_iter().zip(1..) {
            if !scene.is_empty() {
                current_scene = scene;
            }
            let suffix = if is_alone { String::new() } else { format!("[{number}]") };
            lines.push(Line {
                id: row.id.to_string(),
                label: row.label() + &suffix,
                action_cell: format!("{action_column}{suffix}"),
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

/// Finds the column that is `named`, which must exist, or else a column with a `usual` name.
pub(super) fn column(
    table: &Node,
    named: Option<&str>,
    usual: &str,
    linker: &Linker<'_>,
) -> Result<Option<String>> {
    let columns = linker.columns(table);
    let bare =
        |name: &str| words_of(name).into_iter().filter(|word| word != "id").collect::<String>();
    let find = |name: &str| {
        columns
            .iter()
            .find(|column| column.name == name)
            .or_else(|| columns.iter().find(|column| bare(&column.name) == bare(name)))
            .or_else(|| {
                columns.iter().find(|column| column.fields.text("description") == Some(name))
            })
            .map(|column| column.name.clone())
    };
    let Some(name) = named else { return Ok(usual.split(' ').find_map(find)) };
    find(name).map(Some).ok_or_else(|| {
        let names: Vec<_> = columns.iter().map(|column| &column.name).collect();
        Error::new("bad-argument", format!("{} has no column `{name}`", table.table_name()))
            .hint(format!("its columns are {}", some_of(&names, 30)))
    })
}

fn not_found(what: &str, flag: &str) -> Error {
    Error::new("bad-argument", format!("no {what} was found"))
        .hint(format!("name it with --{flag}, or `{flag}` under [stage] in percept.toml"))
}

pub(super) fn cell(row: &Node, column: &str) -> String {
    row.fields.get(column).map(ToString::to_string).unwrap_or_default()
}

pub(super) fn names_in(list: &str) -> Vec<String> {
    list.split([',', ';', '|', '/', '，', '；', '、', '\n'])
        .map(|name| name.trim().to_lowercase())
        .filter(|name| !name.is_empty())
        .collect()
}
