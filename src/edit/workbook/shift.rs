//! Moves the rows of one sheet, and with them everything in the workbook that names those rows.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::area::{Area, cell_name};
use super::formula::Shift;
use super::markup::{Splices, prefix, tree};
use super::parts::Parts;
use super::rows::{Grid, Row, Shared, formula_text, formula_xml, may_hold_formula};
use super::{ranges, unkeepable};
use crate::edit::plan::{Moves, Position};
use crate::util::error::Result;

pub fn apply(parts: &mut Parts<'_>, sheet: &str, moves: &Moves) -> Result<()> {
    let away = Shift { sheet, moves, is_at_home: false, row: None, anchors: None };
    for (name, part) in parts.sheets.clone() {
        let shift = Shift { is_at_home: name == sheet, ..away };
        let text = parts.text(&part)?;
        if shift.is_at_home
            || may_hold_formula(&text)
            || text.contains("formula")
            || text.contains("location=")
        {
            let moved = rows(&Grid::of(&text)?, &name, Some(shift))?;
            parts.put(
                &part,
                Grid::of(&moved)?
                    .with_frame(|frame, splices| ranges::shift(frame, shift, splices))?,
            );
        }
        if shift.is_at_home {
            attachments(parts, &part, shift)?;
        }
    }
    let names_cells = |name: &String| {
        name.ends_with(".xml")
            && (name.contains("charts/chart") || name.contains("pivotcachedefinition"))
    };
    for part in parts.names().into_iter().filter(names_cells).chain([parts.main.clone()]) {
        parts.change(&part, |_, root, splices| ranges::shift(root, away, splices))?;
    }
    Ok(())
}

/// The sheet with each shared formula written out in its cells.
pub fn unshared(grid: &Grid<'_>) -> Result<String> {
    rows(grid, "", None)
}

fn rows(grid: &Grid<'_>, name: &str, shift: Option<Shift<'_>>) -> Result<String> {
    let (shared, mut splices) = (grid.shared()?, Splices::of(grid.text));
    let moves = shift.filter(|shift| shift.is_at_home).map(|shift| shift.moves);
    // A shared formula may be right for one of its cells and wrong for the next.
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
                unkeepable(&format!("the formula in {name}!{} {what}", cell_name((index, *column))))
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

/// With no `shared`, such formulas are left as they are.
fn with_formula_moved(
    cell: &str,
    at: Position,
    shift: Option<Shift<'_>>,
    shared: Option<&Shared>,
) -> std::result::Result<String, String> {
    let (element, mut splices) = (tree(cell).map_err(|error| error.message)?, Splices::of(cell));
    let Some(formula) = element.child("f") else { return Ok(cell.to_owned()) };
    let home = shift.filter(|shift| shift.is_at_home);
    let moved = |text: &str| {
        shift.map_or(Ok(text.to_owned()), |shift| {
            Shift { row: home.map(|_| at.0), ..shift }.formula(text)
        })
    };
    match (formula.attribute("t"), shared) {
        (Some("shared"), None) => {}
        (Some("shared"), Some(shared)) => {
            let text = formula_text(formula, at, shared)
                .ok_or("is shared from a cell that is not there")?;
            splices.replace(formula.span.clone(), formula_xml(prefix(cell), &moved(&text)?));
        }
        (Some("dataTable"), _) if home.is_some() => return Err("is a data table".into()),
        _ => {
            splices.set_text(formula, &moved(&formula.text)?);
            if let Some((range, home)) = Area::of(formula).zip(home) {
                let height = |area: &Area| area.rows().1 - area.rows().0;
                let new =
                    range.moved(home.moves, false).filter(|new| height(new) == height(&range));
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

/// Tables, notes and drawings are parts of their own.
fn attachments(parts: &mut Parts<'_>, sheet: &str, shift: Shift<'_>) -> Result<()> {
    let mut is_tied =
        ["pivotTable", "control"].iter().any(|kind| !parts.related(sheet, kind).is_empty());
    for part in parts.related(sheet, "ctrlProp") {
        is_tied |=
            tree(&parts.text(&part)?)?.attributes.iter().any(|(name, _)| name.starts_with("fmla"));
    }
    if is_tied {
        return Err(unkeepable(&format!(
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

/// Their old format is not always valid XML.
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
