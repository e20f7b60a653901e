//! Extracts tables, columns and rows from workbooks and delimited text.
//!
//! `read` gives sheets of cells, `layout` finds the tables on a sheet by their shape, `typing`
//! parses the text of cells, and `records` turns the result into records. Data files enter at the
//! last step.

mod dates;
mod flags;
mod grid;
mod key;
mod layout;
mod lists;
pub mod located;
mod model;
mod numbers;
pub mod read;
mod records;
#[cfg(test)]
mod tests;
mod typing;

use super::builder::{Builder, FILE};
use super::package::Contents;
use crate::config::TableRule;
use crate::record::naming::is_default_sheet_name;
use crate::record::{Unread, path};
use crate::util::text::some_of;
use grid::Sheet;
use layout::Found;

pub use model::{Column, Table, TableRow};
pub use read::is_tab_separated;
pub use records::add_table;

/// Extracts a workbook. `rules` are the `[[tables]]` rules of `percept.toml` that match this file.
pub fn workbook(
    bytes: &[u8],
    contents: Contents,
    rules: &[&TableRule],
    builder: &mut Builder,
) -> Result<(), Unread> {
    add_sheets(read::workbook(bytes, contents)?, rules, builder);
    Ok(())
}

/// Extracts CSV or other delimited text.
pub fn delimited(text: &str, rules: &[&TableRule], builder: &mut Builder) -> Result<(), Unread> {
    let sheet = read::delimited(text, builder)?;
    add_sheets(vec![sheet], rules, builder);
    Ok(())
}

fn add_sheets(mut sheets: Vec<Sheet>, rules: &[&TableRule], builder: &mut Builder) {
    sheets.retain(|sheet| !sheet.rows.is_empty() || !sheet.notes.is_empty());
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let mut descriptions = Vec::new();
    for sheet in sheets {
        let rule = &rule_for(&sheet, rules);
        let (name, dialect) = (sheet.name.clone(), sheet.dialect);
        for found in layout::find(sheet, rule) {
            let ordinal = match found {
                Found::Table(mut table) => {
                    typing::parse_cells(&mut table, dialect, rule, builder);
                    add_table(*table, FILE, rule, builder)
                }
                Found::Prose { at, text } => records::add_prose(&name, at, &text, builder),
            };
            descriptions.push(builder.record(ordinal).summary.clone());
        }
    }
    let is_unnamed =
        names.iter().all(|name| is_default_sheet_name(name) || name == path::stem(builder.path()));
    builder.file().summary = match descriptions.as_slice() {
        [] => "No cell has a value".into(),
        [only] => only.clone(),
        [first, ..] if is_unnamed => first.clone(),
        _ => format!("Sheets: {}", some_of(&names, 12)),
    };
}

fn rule_for(sheet: &Sheet, rules: &[&TableRule]) -> TableRule {
    let names_it = |rule: &&&TableRule| {
        rule.sheet.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&sheet.name))
    };
    rules.iter().rfind(names_it).copied().cloned().unwrap_or_default()
}
