//! Updates the ranges and formulas outside cells: merges, validation, formats, filters, tables,
//! names, notes and charts.

use itertools::Itertools;

use super::formula::Shift;
use super::markup::Splices;
use super::parts::Parts;
use super::rows::SheetXml;
use super::{cannot_move_rows, tables};
use crate::edit::plan::{Growth, Position};
use crate::extract::sheets::{Area, Element, LAST_ROW};
use crate::util::error::Result;
use crate::util::text::is_listed;

const FORMULAS: &str =
    "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula";
/// These elements are removed when their cells are.
const REMOVABLE: &str = "\
    mergeCell hyperlink dataValidation conditionalFormatting comment threadedComment \
    ignoredError protectedRange sparkline";
/// These elements are removed when their last child is.
const LISTS: &str = "\
    mergeCells hyperlinks dataValidations conditionalFormattings ignoredErrors \
    protectedRanges sparklines sparklineGroups ext extLst";
/// These elements extend over a new row if they cover the row above it.
const GROWING: [&str; 5] =
    ["dataValidation", "conditionalFormatting", "autoFilter", "table", "ignoredError"];

/// Moves every range and formula below `root` along with the rows.
pub fn shift(root: &Element, shift: Shift<'_>, splices: &mut Splices<'_>) -> Result<()> {
    match follow(root, shift, splices)? {
        Outcome::Kept => Ok(()),
        Outcome::Removed => Err(cannot_move_rows("a part of the workbook would be left empty")),
    }
}

#[derive(PartialEq)]
enum Outcome {
    Kept,
    Removed,
}

fn follow(element: &Element, shift: Shift<'_>, splices: &mut Splices<'_>) -> Result<Outcome> {
    let name = element.name.as_str();
    let formula = |text: &str| {
        shift.formula(text).map_err(|what| cannot_move_rows(&format!("`{text}` {what}")))
    };
    let is_ours = shift.is_same_sheet
        || name == "worksheetSource" && element.attribute("sheet") == Some(shift.sheet);
    // The cursor's position need not follow the rows.
    if name == "sheetViews" {
        return Ok(Outcome::Kept);
    }
    let mut inner = shift;
    if let Some(Covered { holder, attribute, areas }) = covered(element).filter(|_| is_ours) {
        let moved: Vec<Area> =
            areas.iter().filter_map(|area| shift.moves.area(*area, false)).collect();
        let is_gone = moved.is_empty() || name == "mergeCell" && moved[0].is_one_cell();
        if name == "table" {
            tables::check_move(element, areas[0], shift.moves)?;
        }
        match () {
            // A merged cell keeps its value in its first row.
            () if name == "mergeCell"
                && !moved.is_empty()
                && shift.moves.row(areas[0].rows().0).is_none() =>
            {
                return Err(cannot_move_rows(&format!(
                    "the merged cell {} would lose its value",
                    areas[0]
                )));
            }
            () if is_gone && is_listed(REMOVABLE, name) => return Ok(Outcome::Removed),
            () if is_gone => {
                return Err(cannot_move_rows(&format!(
                    "nothing would be left of the {name} at {}",
                    areas[0]
                )));
            }
            () => write(holder, attribute, &moved, splices),
        }
        if ["conditionalFormatting", "dataValidation"].contains(&name) {
            inner.anchors = first_cell(&areas, |_| true)
                .zip(first_cell(&areas, |row| shift.moves.row(*row).is_some()));
        }
    }
    // A `row` element anchors a corner of a drawing or a button.
    if name == "row"
        && shift.is_same_sheet
        && let Ok(row) = element.text.trim().parse::<u32>()
    {
        splices.set_text(element, &shift.moves.start(row.min(LAST_ROW)).to_string());
    }
    if is_listed(FORMULAS, name) && element.children.is_empty() {
        splices.set_text(element, &formula(&element.text)?);
    }
    if let Some(target) = element
        .attribute("location")
        .filter(|_| name == "hyperlink" && element.attribute("id").is_none())
    {
        splices.set_attribute(element, "location", &formula(target)?);
    }
    let mut staying = 0;
    for child in &element.children {
        match follow(child, inner, splices)? {
            Outcome::Kept => staying += 1,
            // A sparkline group is not valid without sparklines.
            Outcome::Removed if child.name == "sparklines" => return Ok(Outcome::Removed),
            Outcome::Removed => splices.remove(child),
        }
    }
    if staying < element.children.len() && element.attribute("count").is_some() {
        splices.set_attribute(element, "count", &staying.to_string());
    }
    Ok(if staying == 0 && !element.children.is_empty() && is_listed(LISTS, name) {
        Outcome::Removed
    } else {
        Outcome::Kept
    })
}

/// Returns the top left corner of all the areas, looking only at rows that pass `counts`.
fn first_cell(areas: &[Area], counts: impl Fn(&u32) -> bool) -> Option<Position> {
    let corner =
        |area: &Area| Some(((area.rows().0..=area.rows().1).find(&counts)?, area.columns().0));
    areas.iter().filter_map(corner).reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))
}

/// Extends the ranges that end at a table's last row over the table's new rows.
pub fn grow(parts: &mut Parts<'_>, sheet: &str, growths: &[Growth]) -> Result<()> {
    if growths.is_empty() {
        return Ok(());
    }
    let extend = |root: &Element, splices: &mut Splices<'_>| {
        extend(root, growths, splices);
        Ok(())
    };
    let text = SheetXml::of(&parts.text(sheet)?)?.with_frame(extend)?;
    parts.put(sheet, text);
    parts
        .related(sheet, "table")
        .iter()
        .try_for_each(|table| parts.change(table, |_, root, splices| extend(root, splices)))
}

fn extend(element: &Element, growths: &[Growth], splices: &mut Splices<'_>) {
    if let Some(Covered { holder, attribute, areas }) =
        // An Excel table's row of totals has to stay its last row.
        covered(element)
            .filter(|_| GROWING.contains(&element.name.as_str()) && !tables::has_totals(element))
    {
        let grown = |area: &Area| {
            let ((top, bottom), (left, right)) = (area.rows(), area.columns());
            let below = growths.iter().find(|growth| {
                growth.last_row == bottom && left <= growth.columns.1 && growth.columns.0 <= right
            });
            below.map_or(*area, |growth| area.with_rows(top, bottom + growth.count))
        };
        write(holder, attribute, &areas.iter().map(grown).collect::<Vec<_>>(), splices);
    }
    element.children.iter().for_each(|child| extend(child, growths, splices));
}

/// The cells that an element applies to, and where they are written: in an attribute, or else in a
/// child's text.
struct Covered<'a> {
    holder: &'a Element,
    attribute: Option<&'static str>,
    areas: Vec<Area>,
}

fn covered(element: &Element) -> Option<Covered<'_>> {
    let in_attribute = ["sqref", "ref"]
        .into_iter()
        .find_map(|name| Some((element, Some(name), element.attribute(name)?)));
    let (holder, attribute, text) = in_attribute
        .or_else(|| element.child("sqref").map(|child| (child, None, child.text.as_str())))?;
    let areas: Vec<Area> = text.split_whitespace().map(Area::parse).collect::<Option<_>>()?;
    (!areas.is_empty()).then_some(Covered { holder, attribute, areas })
}

fn write(holder: &Element, attribute: Option<&str>, areas: &[Area], splices: &mut Splices<'_>) {
    let text = areas.iter().map(Area::to_string).join(" ");
    match attribute {
        Some(name) => splices.set_attribute(holder, name, &text),
        None => splices.set_text(holder, &text),
    }
}
