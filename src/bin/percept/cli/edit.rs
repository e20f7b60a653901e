//! The commands that write to tables and assets: `edit` and `stage`.

use std::path::{Path, PathBuf};

use clap::Args;
use percept::{Agent, Edit, EditOptions, StageOptions, printable};
use serde_json::json;

use super::input;
use super::output::{Exit, Failure};
use super::session::Session;

/// The flags with which `edit` changes no cells of existing rows.
const NO_UPDATES: [&str; 4] = ["add", "delete", "batch", "undo"];

/// The arguments of `edit`.
#[derive(Args)]
pub struct EditArgs {
    /// A row such as Cards[1004], an asset or an object, or with --add or --where a table or script
    #[arg(required_unless_present_any = ["batch", "undo"], conflicts_with_all = ["batch", "undo"])]
    handle: Option<String>,
    /// A column or saved value, and its new text; nothing after = clears it, *=, /=, += and -= calculate, and []+= and []-= change a list
    #[arg(value_name = "COLUMN=VALUE", value_parser = parse_assignment)]
    values: Vec<(String, String)>,
    /// Change every row of the table that meets this condition, such as 'hp > 0'
    #[arg(long = "where", value_name = "CONDITION", conflicts_with_all = NO_UPDATES)]
    condition: Option<String>,
    /// Calculate a column from the row's others, as in 'price=damage*12'; may be repeated
    #[arg(long, value_name = "COLUMN=EXPRESSION", value_parser = parse_assignment, conflicts_with_all = NO_UPDATES)]
    set_expr: Vec<(String, String)>,
    /// Round calculated values to whole numbers
    #[arg(long, conflicts_with_all = NO_UPDATES)]
    round: bool,
    /// Take back an instance's override of this value; may be repeated
    #[arg(long, value_name = "VALUE", conflicts_with_all = NO_UPDATES)]
    revert: Vec<String>,
    /// Make a new asset of this name or path from the file, and give it the values
    #[arg(long, value_name = "NAME", conflicts_with_all = NO_UPDATES)]
    copy: Option<String>,
    /// Move the file with its side files, and mend the paths that name it
    #[arg(long = "move", value_name = "PATH", conflicts_with_all = NO_UPDATES, conflicts_with = "copy")]
    to: Option<String>,
    /// Add a row with these values
    #[arg(long, conflicts_with_all = ["batch", "undo"])]
    add: bool,
    /// Delete the row
    #[arg(long, conflicts_with_all = ["add", "values", "batch", "undo"])]
    delete: bool,
    /// Several edits as JSON: a file, - for standard input, or the JSON itself
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// Write the change; otherwise it is only checked and printed
    #[arg(long)]
    apply: bool,
    /// Delete a row that is referred to, overwrite a formula, go against an inferred type or link,
    /// go against a drop-down list, drop a result that cannot be recalculated, or write text such as "+5 armor" into a CSV
    #[arg(long)]
    force: bool,
    /// Restore the files of the last edit or applied run
    #[arg(long, conflicts_with = "batch")]
    undo: bool,
}

/// The arguments of `stage`.
#[derive(Args)]
pub struct StageArgs {
    /// The table of dialogue lines
    #[arg(long, value_name = "TABLE")]
    lines: Option<String>,
    /// Its column with what is said
    #[arg(long, value_name = "COLUMN")]
    text: Option<String>,
    /// Its column with who says it
    #[arg(long, value_name = "COLUMN")]
    speaker: Option<String>,
    /// Its column that groups lines into scenes
    #[arg(long, value_name = "COLUMN")]
    scene: Option<String>,
    /// Its column that takes the key of an action
    #[arg(long, value_name = "COLUMN")]
    action: Option<String>,
    /// The table of actions
    #[arg(long, value_name = "TABLE")]
    actions: Option<String>,
    /// Its column that says what an action looks like
    #[arg(long, value_name = "COLUMN")]
    description: Option<String>,
    /// Its column that lists who can play an action
    #[arg(long, value_name = "COLUMN")]
    performers: Option<String>,
    /// Leave a line empty whose best action scores less [default: 0.2, or 0.12 with no vectors]
    #[arg(long, value_name = "0..1")]
    min_score: Option<f32>,
    /// Write the choices
    #[arg(long)]
    apply: bool,
}

impl EditArgs {
    /// Checks, applies or undoes an edit, and prints what it changes.
    pub fn run(self, session: &Session) -> Exit {
        let (project, output) = (session.open()?, &session.output);
        if self.undo {
            let files = project.undo_edit()?;
            let text = printable(&format!("Restored {}\n", files.join(", ")));
            return output.print(&json!({ "restored": files }), &text);
        }
        let (row, values) = (self.handle.unwrap_or_default(), self.values);
        let copy = self.copy.map(|name| Edit::Copy { file: row.clone(), name });
        let relocation = copy.or(self.to.map(|to| Edit::Move { file: row.clone(), to }));
        let is_update = !(values.is_empty() && self.set_expr.is_empty() && self.revert.is_empty());
        let edits = match self.batch {
            Some(batch) => Edit::batch(&batch_text(&batch)?)?,
            None if self.delete => vec![Edit::Delete { row }],
            None if !is_update && relocation.is_none() => {
                return Err(Failure::Usage(
                    "there is nothing to change\nhint: give COLUMN=VALUE, or --delete".into(),
                ));
            }
            None if self.add => vec![Edit::Add { table: row, values }],
            None => {
                let update = Edit::Update {
                    handle: if relocation.is_some() { Edit::NEW_FILE.into() } else { row },
                    condition: self.condition,
                    values,
                    structures: Vec::new(),
                    reverts: self.revert,
                    expressions: self.set_expr,
                    round: self.round,
                };
                relocation.into_iter().chain(is_update.then_some(update)).collect()
            }
        };
        let mut options = EditOptions::default();
        (options.apply, options.force) = (self.apply, self.force);
        let report = project.edit(&edits, options)?;
        output.print(&report, &report.describe())
    }
}

impl StageArgs {
    /// Chooses an action for each line of dialogue, and prints the choices.
    pub fn run(self, session: &Session) -> Exit {
        let mut options = StageOptions::default();
        let tables = &mut options.tables;
        (tables.lines, tables.text, tables.speaker, tables.scene) =
            (self.lines, self.text, self.speaker, self.scene);
        (tables.action, tables.actions) = (self.action, self.actions);
        (tables.description, tables.performers) = (self.description, self.performers);
        (options.min_score, options.apply) = (self.min_score, self.apply);
        let report = Agent::new(&session.open()?).stage(&options)?;
        session.output.print(&report, &report.describe())
    }
}

/// The value of `--batch` is the JSON itself if it looks like JSON and no file has that name.
fn batch_text(given: &Path) -> Result<String, Failure> {
    let inline =
        given.to_str().filter(|text| text.trim_start().starts_with(['[', '{']) && !given.exists());
    inline.map_or_else(|| input::read(given), |json| Ok(json.into()))
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write it as COLUMN=VALUE, such as damage=11")?;
    Ok((name.into(), value.into()))
}
