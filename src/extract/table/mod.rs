//! Extracts tables, columns and rows from workbooks and delimited text.
//!
//! `read` gives sheets of cells, `layout` finds the tables on a sheet by their shape, `typing`
//! parses the text of cells, and `records` turns the result into records. Data files enter at the
//! last step.

mod column_records;
mod dates;
mod doubt;
mod flags;
mod formula;
mod grid;
mod key;
mod layout;
mod lists;
pub mod located;
mod model;
mod numbers;
pub mod read;
mod records;
mod rules;
#[cfg(test)]
mod tests;
mod title;
mod typing;

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::builder::{Builder, FILE};
use super::package::Contents;
use crate::config::TableRule;
use crate::record::code::{DOUBTFUL_HEADER, UNCALCULATED};
use crate::record::naming::is_default_sheet_name;
use crate::record::{Kind, Ordinal, Unread, path};
use crate::util::text::some_of;
use formula::Linked;
use layout::Found;
use read::Workbook;

pub use grid::{Merge, Sheet};
pub use model::{Column, Source, Table, TableRow};
pub use read::is_tab_separated;
pub use records::add_table;
pub use rules::rule_for;

/// Extracts a workbook. `rules` are the `[[tables]]` rules of `percept.toml` that match this file.
pub fn workbook(
    bytes: &[u8],
    contents: Contents,
    rules: &[&TableRule],
    builder: &mut Builder,
) -> Result<(), Unread> {
    let Workbook { sheets, formulas, is_calculated_here } = read::workbook(bytes, contents)?;
    if is_calculated_here {
        let message = "it was saved with no results of its formulas, so Percept calculated them; an exporter finds none";
        builder.problem(UNCALCULATED, None, message.into());
    }
    let tables = add_sheets(sheets, !formulas.is_empty(), rules, builder);
    for (sheet, formulas) in &formulas {
        formula::add_links(sheet, formulas, &tables, builder);
    }
    Ok(())
}

/// Extracts a workbook that was saved as XML Spreadsheet 2003.
pub fn xml_workbook(text: &str, rules: &[&TableRule], builder: &mut Builder) -> Result<(), Unread> {
    add_sheets(read::xml_workbook(text)?, false, rules, builder);
    Ok(())
}

/// Extracts CSV or other delimited text.
pub fn delimited(text: &str, rules: &[&TableRule], builder: &mut Builder) -> Result<(), Unread> {
    let sheet = read::delimited(text, builder)?;
    add_sheets(vec![sheet], false, rules, builder);
    Ok(())
}

/// Adds a table of a document below its section. No program reads it, so none of its cells is a
/// problem.
pub fn in_document(mut sheet: Sheet, section: Ordinal, builder: &mut Builder) {
    // Markdown says which row is the header.
    let has_header = sheet.rows.first().is_some_and(|row| row.index == 0 && row.line.is_some());
    let rule =
        TableRule { names: has_header.then_some(1), prose: Some(false), ..TableRule::default() };
    sheet.separate_struck_text();
    let at = builder.record(section).at.clone();
    for found in layout::find(sheet, &rule) {
        let Found::Table(mut table) = found else { continue };
        (table.source, table.at) = (Source::Document, at.clone());
        typing::parse_cells(&mut table, None, &rule, &mut Builder::new("", Kind::File));
        table.columns.iter_mut().for_each(|column| column.at.clone_from(&at));
        table.rows.iter_mut().for_each(|row| row.at.clone_from(&at));
        add_table(*table, section, &rule, builder);
    }
}

/// Adds the records of the sheets. With `has_formulas`, returns where each table lies.
pub(super) fn add_sheets(
    mut sheets: Vec<Sheet>,
    has_formulas: bool,
    rules: &[&TableRule],
    builder: &mut Builder,
) -> Vec<Linked> {
    sheets.retain(|sheet| !sheet.is_empty());
    builder.set_cells(FxBuildHasher.hash_one(&sheets) as i64);
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let mut descriptions = Vec::new();
    let mut linked = Vec::new();
    for sheet in sheets {
        let rule = &rule_for(&sheet.name, rules, builder);
        let (name, dialect) = (sheet.name.clone(), sheet.dialect);
        for found in layout::find(sheet, rule) {
            let ordinal = match found {
                Found::Table(mut table) => {
                    if let Some(doubt) = table.doubt.take() {
                        let message =
                            doubt.message(builder.path(), dialect.is_none().then_some(&name));
                        builder.problem(DOUBTFUL_HEADER, table.line, message);
                    }
                    typing::parse_cells(&mut table, dialect, rule, builder);
                    let add = |table, builder: &mut Builder| add_table(table, FILE, rule, builder);
                    if has_formulas {
                        let (place, ordinal) = Linked::of(*table, &name, builder, add);
                        linked.push(place);
                        ordinal
                    } else {
                        add(*table, builder)
                    }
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
    linked
}
