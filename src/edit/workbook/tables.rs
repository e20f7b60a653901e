//! Keeps Excel tables consistent with their cells. Excel reports a workbook as damaged if they
//! differ.

use super::cannot_move_rows;
use super::markup::tree;
use super::parts::Parts;
use super::strings::with_codes_escaped;
use crate::edit::plan::{Moves, Position, SheetPlan};
use crate::edit::refused;
use crate::extract::sheets::{Area, Element, cell_name};
use crate::util::error::{Error, Result};

const MAX_NAME_CHARACTERS: usize = 255;

/// Whether an element is a table whose last row holds totals.
pub fn has_totals(table: &Element) -> bool {
    table.attribute("totalsRowCount").is_some_and(|count| count != "0")
}

fn has_header(table: &Element) -> bool {
    table.attribute("headerRowCount") != Some("0")
}

/// Refuses a move after which a table would lack its header, its totals or any row between them.
pub fn check_move(table: &Element, area: Area, moves: &Moves) -> Result<()> {
    let (top, bottom) = area.rows();
    let fixed: Vec<u32> = has_header(table)
        .then_some(top)
        .into_iter()
        .chain(has_totals(table).then_some(bottom))
        .collect();
    let height = moves.range(top, bottom, false).map_or(0, |(top, bottom)| bottom - top + 1);
    if fixed.iter().any(|row| moves.row(*row).is_none()) {
        Err(cannot_move_rows(&format!("the table at {area} would lose its header or its totals")))
    } else if height as usize <= fixed.len() {
        Err(cannot_move_rows(&format!("nothing would be left of the table at {area}")))
    } else {
        Ok(())
    }
}

/// Renames the columns whose header cells the plan writes, and returns those cells.
pub fn rename_columns(
    parts: &mut Parts<'_>,
    sheet: &str,
    plan: &SheetPlan,
) -> Result<Vec<Position>> {
    let mut headers = Vec::new();
    for part in parts.related(sheet, "table") {
        let table = tree(&parts.text(&part)?)?;
        let Some(area) = Area::of(&table) else { continue };
        let mut names: Vec<String> = table
            .find("tableColumn")
            .iter()
            .map(|column| column.attribute("name").unwrap_or_default().into())
            .collect();
        let mut renamed = Vec::new();
        for (&at, write) in plan.writes.iter().filter(|(at, _)| area.holds(**at)) {
            let Some(cell) = &write.value else { continue };
            if at.0 == area.rows().1 && has_totals(&table) {
                return Err(unwritable(at, "is in the row of totals of an Excel table"));
            }
            let index = (at.1 - area.columns().0) as usize;
            let Some(name) =
                names.get_mut(index).filter(|_| at.0 == area.rows().0 && has_header(&table))
            else {
                continue;
            };
            if cell.is_blank() || cell.text().chars().count() > MAX_NAME_CHARACTERS {
                let rule = format!(
                    "names a column of an Excel table, which takes 1 to {MAX_NAME_CHARACTERS} \
                     characters"
                );
                return Err(unwritable(at, &rule));
            }
            if is_referred_to(parts, name)? {
                return Err(unwritable(
                    at,
                    "names a column of an Excel table that a formula or pivot table refers to",
                ));
            }
            // An XML attribute would turn these characters into spaces.
            *name = with_codes_escaped(cell.text())
                .replace('\r', "_x000d_")
                .replace('\n', "_x000a_")
                .replace('\t', "_x0009_");
            renamed.push((at, index));
        }
        for &(at, index) in &renamed {
            if names
                .iter()
                .filter(|name| name.to_lowercase() == names[index].to_lowercase())
                .count()
                > 1
            {
                return Err(unwritable(at, "would give two columns of an Excel table one name"));
            }
            headers.push(at);
        }
        parts.change(&part, |_, root, splices| {
            root.find("tableColumn")
                .into_iter()
                .zip(&names)
                .for_each(|(column, name)| splices.set_attribute(column, "name", name));
            Ok(())
        })?;
    }
    Ok(headers)
}

/// Whether a formula or pivot table may refer to a column by this name.
fn is_referred_to(parts: &mut Parts<'_>, name: &str) -> Result<bool> {
    // A formula writes `'` before some characters of a name, and XML has several spellings for
    // others.
    let plain = |text: &str| {
        text.to_lowercase().replace("&apos;", "").replace('\'', "").replace("&quot;", "\"")
    };
    let name = plain(&quick_xml::escape::partial_escape(name.replace("_x000a_", "\n")));
    let (in_formula, in_pivot) = (format!("[{name}]"), format!("cachefield name=\"{name}\""));
    let may_refer = |part: &String| {
        part.ends_with(".xml") && !part.contains("sharedstrings") && !part.contains("customxml")
    };
    for part in parts.names().into_iter().filter(may_refer) {
        let text = plain(&parts.text(&part)?);
        if text.contains(&in_formula) || text.contains(&in_pivot) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn unwritable(at: Position, why: &str) -> Error {
    refused(format!("{} {why}", cell_name(at))).hint("make this edit in a spreadsheet program")
}
