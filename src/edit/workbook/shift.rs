//! Moves the rows of one sheet, and with them everything in the workbook that names those rows.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::formula::Shift;
use super::markup::{Splices, prefix, tree};
use super::parts::Parts;
use super::rows::{Row, Shared, SheetXml, formula_text, formula_xml, may_hold_formula};
use super::{cannot_move_rows, ranges};
use crate::edit::plan::{Moves, Position};
use crate::extract::sheets::{Area, cell_name};
use crate::util::error::Result;

/// Moves the rows of `sheet`, and updates the references to them in all parts.
pub fn apply(parts: &mut Parts<'_>, sheet: &str, moves: &Moves) -> Result<()> {
    let other_sheet = Shift { sheet, moves, is_same_sheet: false, row: None, anchors: None };
    for (name, part) in parts.sheets.clone() {
        let shift = Shift { is_same_sheet: name == sheet, ..other_sheet };
        let text = parts.text(&part)?;
        if shift.is_same_sheet
            || may_hold_formula(&text)
            || text.contains("formula")
            || text.contains("location=")
        {
            let moved = rows(&SheetXml::of(&text)?, &name, Some(shift))?;
            parts.put(
                &part,
                SheetXml::of(&moved)?
                    .with_frame(|frame, splices| ranges::shift(frame, shift, splices))?,
            );
        }
        if shift.is_same_sheet {
            attachments(parts, &part, shift)?;
        }
    }
    let names_cells = |name: &String| {
        name.ends_with(".xml")
            && (name.contains("charts/chart") || name.contains("pivotcachedefinition"))
    };
    for part in parts.names().into_iter().filter(names_cells).chain([parts.main.clone()]) {
        parts.change(&part, |_, root, splices| ranges::shift(root, other_sheet, splices))?;
    }
    Ok(())
}

/// Returns the sheet's XML with each shared formula written out in its cells.
pub fn unshared(grid: &SheetXml<'_>) -> Result<String> {
    rows(grid, "", None)
}

fn rows(grid: &SheetXml<'_>, name: &str, shift: Option<Shift<'_>>) -> Result<String> {
    let (shared, mut splices) = (grid.shared()?, Splices::of(grid.text));
    let moves = shift.filter(|shift| shift.is_same_sheet).map(|shift| shift.moves);
    // After a move, a shared formula may be right for one of its cells and wrong for the next.
    let keeps_shared =
        moves.is_none() && shift.is_some() && shared.values().all(|(_, text)| !text.contains('!'));
    for (&index, span) in &grid.rows {
        let Some(new_index) = moves.map_or(Some(index), |moves| moves.row(index)) else {
            splices.replace(span.clone(), String::new());
            continue;
        };
        if new_index == index && !may_hold_formula(&grid.text[span.clone()]) {
            continue;
        }
        let mut row: Row = grid.row(index)?.expect("the grid lists it");
        let mut is_changed = new_index != index;
        for (column, cell) in row.cells.iter_mut().filter(|(_, cell)| may_hold_formula(cell)) {
            let rewritten = with_formula_moved(
                cell,
                (index, *column),
                shift,
                (!keeps_shared).then_some(&shared),
            );
            let rewritten = rewritten.map_err(|what| {
                cannot_move_rows(&format!(
                    "the formula in {name}!{} {what}",
                    cell_name((index, *column))
                ))
            })?;
            is_changed |= rewritten != *cell;
            *cell = rewritten;
        }
        if is_changed {
            splices.replace(span.clone(), row.xml(new_index));
        }
    }
    Ok(splices.finish())
}

/// Returns a cell's XML with its formula moved. Shared formulas are written out if `shared` is
/// given, and otherwise left as they are.
fn with_formula_moved(
    cell: &str,
    at: Position,
    shift: Option<Shift<'_>>,
    shared: Option<&Shared>,
) -> std::result::Result<String, String> {
    let (element, mut splices) = (tree(cell).map_err(|error| error.message)?, Splices::of(cell));
    let Some(formula) = element.child("f") else { return Ok(cell.to_owned()) };
    let same_sheet = shift.filter(|shift| shift.is_same_sheet);
    let moved = |text: &str| {
        shift.map_or(Ok(text.to_owned()), |shift| {
            Shift { row: same_sheet.map(|_| at.0), ..shift }.formula(text)
        })
    };
    match (formula.attribute("t"), shared) {
        (Some("shared"), None) => {}
        (Some("shared"), Some(shared)) => {
            let text = formula_text(formula, at, shared)
                .ok_or("is shared from a cell that is not there")?;
            splices.replace(formula.span.clone(), formula_xml(prefix(cell), &moved(&text)?));
        }
        (Some("dataTable"), _) if same_sheet.is_some() => return Err("is a data table".into()),
        _ => {
            splices.set_text(formula, &moved(&formula.text)?);
            if let Some((range, same_sheet)) = Area::of(formula).zip(same_sheet) {
                let height = |area: &Area| area.rows().1 - area.rows().0;
                let new =
                    same_sheet.moves.area(range, false).filter(|new| height(new) == height(&range));
                splices.set_attribute(
                    formula,
                    "ref",
                    &new.ok_or("fills a range that would be cut")?.to_string(),
                );
            }
        }
    }
    Ok(splices.finish())
}

/// Updates the sheet's tables, notes and drawings, which are parts of their own.
fn attachments(parts: &mut Parts<'_>, sheet: &str, shift: Shift<'_>) -> Result<()> {
    let mut is_tied =
        ["pivotTable", "control"].iter().any(|kind| !parts.related(sheet, kind).is_empty());
    for part in parts.related(sheet, "ctrlProp") {
        is_tied |=
            tree(&parts.text(&part)?)?.attributes.iter().any(|(name, _)| name.starts_with("fmla"));
    }
    if is_tied {
        return Err(cannot_move_rows(&format!(
            "the sheet {} has a pivot table, or a control that is tied to cells",
            shift.sheet
        )));
    }
    for part in ["table", "comments", "threadedComment", "drawing"]
        .map(|kind| parts.related(sheet, kind))
        .concat()
    {
        parts.change(&part, |_, root, splices| ranges::shift(root, shift, splices))?;
    }
    for part in parts.related(sheet, "vmlDrawing") {
        let moved = note_boxes(&parts.text(&part)?, shift.moves);
        parts.put(&part, moved);
    }
    Ok(())
}

/// Moves the boxes of cell notes. Their format, VML, is not always valid XML, so this uses
/// patterns.
fn note_boxes(text: &str, moves: &Moves) -> String {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?s)<\w+:shape\s.*?</\w+:shape>",
            r"(:Row>\s*)(\d{1,7})",
            r"(:Anchor>(?:\s*\d+\s*,){2}\s*)(\d{1,7})((?:\s*,\s*\d+){3}\s*,\s*)(\d{1,7})",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [shape, row, anchor] = &*PATTERNS;
    let number = |digits: &str| digits.parse::<u32>().unwrap_or_default();
    let moved = |digits: &str| moves.start(number(digits));
    let each = |found: &Captures<'_>| match row.captures(&found[0]) {
        Some(own) if moves.row(number(&own[2])).is_none() => String::new(),
        _ => {
            let text = row
                .replace(&found[0], |own: &Captures<'_>| format!("{}{}", &own[1], moved(&own[2])));
            anchor
                .replace(&text, |own: &Captures<'_>| {
                    format!("{}{}{}{}", &own[1], moved(&own[2]), &own[3], moved(&own[4]))
                })
                .into_owned()
        }
    };
    shape.replace_all(text, each).into_owned()
}
