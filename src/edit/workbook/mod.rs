//! Applies plans to an xlsx or xlsm file, by splicing the XML of the parts that they touch.
//!
//! A library that loads a workbook and saves it again drops the features that it does not know.
//! Here the other parts are copied without even being unpacked.

mod cells;
mod formula;
mod markup;
mod parts;
mod ranges;
mod recalculate;
mod results;
mod rows;
mod shift;
mod strings;
mod tables;
mod validation;

use super::plan::SheetPlan;
use super::{needs_force, refused};
use crate::util::error::{Error, Result};
use crate::util::text::is_listed;
use markup::{Splices, tree};
use parts::Parts;
use strings::Strings;

pub use recalculate::{Recalculated, recalculate};
pub use validation::Validations;

/// The elements that may follow `calcPr` in a workbook, whose elements have a fixed order.
const AFTER_CALCULATION: &str = "\
    oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing \
    fileRecoveryPr webPublishObjects extLst";

/// A workbook whose cells are written, and whose formulas still have their old results.
pub struct Spliced {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
    pub has_formulas: bool,
    /// The rules for what may be typed into the written cells.
    pub validations: Validations,
}

/// Applies each plan to the sheet that it names.
pub fn edit(bytes: &[u8], plans: &[(&str, &SheetPlan)], force: bool) -> Result<Spliced> {
    let (mut parts, mut notes) = (Parts::open(bytes)?, Vec::new());
    let (mut strings, mut has_lost_formulas) = (Strings::of(&mut parts), false);
    let mut validations = Validations::default();
    for (name, plan) in plans {
        let part = parts.sheets.iter().find(|(own, _)| own == name).map(|(_, part)| part.clone());
        let part =
            part.ok_or_else(|| refused(format!("the sheet {name} has no part of its own")))?;
        let is_on = |flag: Option<&str>| matches!(flag, Some("1" | "true"));
        let text = parts.text(&part)?;
        if !force
            && text.contains("sheetProtection")
            && rows::SheetXml::of(&text)?
                .frame()?
                .child("sheetProtection")
                .is_some_and(|protection| is_on(protection.attribute("sheet")))
        {
            return Err(needs_force(format!("the sheet {name} is protected")));
        }
        let (storage, references_before) = (strings.storage(&text), strings::references(&text));
        // A sheet may have a hundred megabytes of XML, so no earlier state of it is kept.
        drop(text);
        if !plan.moves.is_empty() {
            shift::apply(&mut parts, name, &plan.moves)?;
        }
        let workbook = tree(&parts.text(&parts.main.clone())?)?;
        let counts_from_1904 = workbook
            .child("workbookPr")
            .is_some_and(|settings| is_on(settings.attribute("date1904")));
        let headers = tables::rename_columns(&mut parts, &part, plan)?;
        let options = cells::Options { force, counts_from_1904, storage, headers: &headers };
        let written = cells::write(&parts.text(&part)?, plan, options, &mut |text| {
            strings.index_of(text, &mut parts)
        })?;
        strings.is_count_outdated |= strings::references(&written.text) != references_before;
        has_lost_formulas |= written.has_lost_formulas || !plan.moves.is_empty();
        notes.extend(written.formulas.into_iter().map(|(cell, formula)| {
            format!("{name}!{cell} gets its neighbour's formula: ={formula}")
        }));
        parts.put(&part, written.text);
        ranges::grow(&mut parts, &part, &plan.growths)?;
        validations.add(name, &parts.text(&part)?)?;
    }
    strings.finish(&mut parts)?;
    if has_lost_formulas {
        drop_calculation_chain(&mut parts)?;
    }
    let has_formulas = has_formulas(&mut parts)?;
    if has_formulas {
        // Charts and pivot tables keep copies of values too, which only a spreadsheet renews.
        recalculate_on_load(&mut parts)?;
    }
    Ok(Spliced { bytes: parts.finish()?, notes, has_formulas, validations })
}

/// The error for a move of rows that would damage the workbook in the way that `what` describes.
fn cannot_move_rows(what: &str) -> Error {
    refused(format!("rows cannot be moved: {what}")).hint("make this edit in a spreadsheet program")
}

fn has_formulas(parts: &mut Parts<'_>) -> Result<bool> {
    for (_, part) in parts.sheets.clone() {
        if rows::may_hold_formula(&parts.text(&part)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn recalculate_on_load(parts: &mut Parts<'_>) -> Result<()> {
    parts.change(&parts.main.clone(), |text, root, splices| {
        match root.child("calcPr") {
            Some(settings) => splices.set_attribute(settings, "fullCalcOnLoad", "1"),
            None => {
                let next = root
                    .children
                    .iter()
                    .find(|child| is_listed(AFTER_CALCULATION, child.name.as_str()));
                let at = next.map_or(markup::inside(text, root).end, |next| next.span.start);
                splices.replace(
                    at..at,
                    format!(
                        r#"<{}calcPr fullCalcOnLoad="1"/>"#,
                        markup::prefix(&text[root.span.start..])
                    ),
                );
            }
        }
        Ok(())
    })
}

/// Removes the calculation chain, which lists the cells that have formulas. Excel reports a
/// workbook as damaged if the chain is wrong, and rebuilds the chain if it is missing.
fn drop_calculation_chain(parts: &mut Parts<'_>) -> Result<()> {
    let main = parts.main.clone();
    let Some(chain) = parts.related(&main, "calcChain").pop() else { return Ok(()) };
    parts.remove(&chain);
    for (list, attribute) in
        [(parts::relations_of(&main), "Type"), ("[Content_Types].xml".into(), "ContentType")]
    {
        parts.change(&list, |_, root, splices: &mut Splices<'_>| {
            let entries = root.children.iter().filter(|entry| {
                entry.attribute(attribute).is_some_and(|type_| type_.contains("calcChain"))
            });
            entries.for_each(|entry| splices.remove(entry));
            Ok(())
        })?;
    }
    Ok(())
}
