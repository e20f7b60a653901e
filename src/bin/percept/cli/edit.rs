//! `edit` and `stage`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use percept::{Agent, Edit, EditOptions, Project, StageOptions, printable};
use serde_json::json;

use super::input;
use super::output::{Failure, Output};

#[derive(Args)]
pub struct EditArgs {
    /// A row such as Cards[1004], or with --add a table
    #[arg(required_unless_present_any = ["batch", "undo"], conflicts_with_all = ["batch", "undo"])]
    handle: Option<String>,
    /// A column's name or description, and its new text; nothing after = clears the cell
    #[arg(value_name = "COLUMN=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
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
    /// or write text such as "+5 armor" into a CSV
    #[arg(long)]
    force: bool,
    /// Restore the files of the last edit or applied run
    #[arg(long, conflicts_with = "batch")]
    undo: bool,
}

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

pub fn edit(project: &Project, arguments: EditArgs, output: &Output) -> Result<ExitCode, Failure> {
    if arguments.undo {
        let files = project.undo_edit()?;
        return output.print(&json!({ "restored": files }), || {
            Ok(printable(&format!("Restored {}\n", files.join(", "))))
        });
    }
    let (row, values) = (arguments.handle.unwrap_or_default(), arguments.values);
    let edits = match arguments.batch {
        Some(batch) => Edit::batch(&batch_text(&batch)?)?,
        None if arguments.delete => vec![Edit::Delete { row }],
        None if values.is_empty() => {
            return Err(Failure::Usage(
                "there is nothing to change\nhint: give COLUMN=VALUE, or --delete".into(),
            ));
        }
        None if arguments.add => vec![Edit::Add { table: row, values }],
        None => vec![Edit::Set { row, values }],
    };
    let mut options = EditOptions::default();
    (options.apply, options.force) = (arguments.apply, arguments.force);
    let report = project.edit(&edits, options)?;
    output.print(&report, || Ok(report.describe()))
}

pub fn stage(project: &Project, given: StageArgs, output: &Output) -> Result<ExitCode, Failure> {
    let mut options = StageOptions::default();
    let tables = &mut options.tables;
    (tables.lines, tables.text, tables.speaker, tables.scene) =
        (given.lines, given.text, given.speaker, given.scene);
    (tables.action, tables.actions) = (given.action, given.actions);
    (tables.description, tables.performers) = (given.description, given.performers);
    (options.min_score, options.apply) = (given.min_score, given.apply);
    let report = Agent::new(project).stage(&options)?;
    output.print(&report, || Ok(report.describe()))
}

fn batch_text(given: &Path) -> Result<String, Failure> {
    let inline =
        given.to_str().filter(|text| text.trim_start().starts_with(['[', '{']) && !given.exists());
    inline.map_or_else(|| input::read(given), |json| Ok(json.into()))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write it as COLUMN=VALUE, such as damage=11")?;
    Ok((name.into(), value.into()))
}
