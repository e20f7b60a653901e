//! Checks written cells against the drop-down lists and number ranges of their sheet.

use super::rows::SheetXml;
use crate::edit::plan::SheetPlan;
use crate::edit::{needs_force, refused};
use crate::extract::sheets::{
    Area, Element, Names, Package, Position, Sheet, cell_name, copied, references,
};
use crate::util::error::Result;
use crate::util::text::{one_line, some_of};

/// The `dataValidation` elements of the edited sheets, each after its sheet's name.
#[derive(Default)]
pub struct Validations(Vec<(String, Element)>);

impl Validations {
    /// Adds the rules in the XML of a sheet.
    pub(super) fn add(&mut self, sheet: &str, xml: &str) -> Result<()> {
        if xml.contains("dataValidation") {
            let frame = SheetXml::of(xml)?.frame()?;
            self.0.extend(
                frame
                    .find("dataValidation")
                    .into_iter()
                    .map(|rule| (sheet.to_owned(), rule.clone())),
            );
        }
        Ok(())
    }

    /// Refuses a value that a rule does not allow. `bytes` and `sheets` are the edited workbook.
    pub fn check(
        &self,
        plans: &[(&str, &SheetPlan)],
        bytes: &[u8],
        sheets: &[Sheet],
    ) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let names = Package::open(bytes).and_then(|mut package| Names::read(&mut package));
        let names = names.map_err(|unread| refused(unread.detail))?;
        for (sheet, rule) in &self.0 {
            // A rule that reads another sheet keeps its cells and formulas one element deeper.
            let covered =
                rule.attribute("sqref").or(rule.child("sqref").map(|cells| cells.text.as_str()));
            let areas: Vec<Area> =
                covered.unwrap_or_default().split_whitespace().filter_map(Area::parse).collect();
            let Some(first) = areas.first().map(|area| (area.rows().0, area.columns().0)) else {
                continue;
            };
            let writes =
                plans.iter().filter(|(name, _)| name == sheet).flat_map(|(_, plan)| &plan.writes);
            for (at, write) in writes.filter(|(at, _)| areas.iter().any(|area| area.holds(**at))) {
                let Some(text) =
                    write.value.as_ref().filter(|cell| !cell.is_blank()).map(|cell| cell.text())
                else {
                    continue;
                };
                let values = |name: &str| {
                    let formula =
                        rule.child(name).map(|formula| formula.child("f").unwrap_or(formula))?;
                    listed(
                        &names.expand(&copied(formula.text.trim(), first, *at)?, sheet, *at),
                        sheet,
                        sheets,
                    )
                };
                if let Some(allowed) = objection(rule, text, &values) {
                    let (cell, shown) = (cell_name(*at), one_line(text, 60));
                    return Err(needs_force(format!(
                        "{sheet}!{cell} takes {allowed}, and not `{shown}`"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// Says what a rule allows, if that is known and `text` is not among it.
fn objection(
    rule: &Element,
    text: &str,
    values: &dyn Fn(&str) -> Option<Vec<String>>,
) -> Option<String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let type_ = rule.attribute("type")?;
    if type_ == "list" {
        let items = values("formula1").filter(|items| !items.is_empty())?;
        let is_same = |item: &String| {
            item == text.trim()
                || item.eq_ignore_ascii_case(text) && text.to_lowercase().parse::<bool>().is_ok()
                || number(item).is_some_and(|item| Some(item) == number(text))
        };
        return (!items.iter().any(is_same)).then(|| format!("one of {}", some_of(&items, 20)));
    }
    let bound = |name: &str| number(values(name)?.first()?);
    let (what, low) = (
        [("whole", "a whole number"), ("decimal", "a number")]
            .into_iter()
            .find(|(own, _)| *own == type_)?
            .1,
        bound("formula1")?,
    );
    let value =
        number(text).filter(|value| type_ != "whole" || value.fract() == 0.0).unwrap_or(f64::NAN);
    let (fits, range) = match (rule.attribute("operator").unwrap_or("between"), bound("formula2")) {
        ("between", Some(high)) => ((low..=high).contains(&value), format!("from {low} to {high}")),
        ("notBetween", Some(high)) => {
            (value < low || value > high, format!("outside {low} to {high}"))
        }
        ("greaterThan", _) => (value > low, format!("over {low}")),
        ("greaterThanOrEqual", _) => (value >= low, format!("of at least {low}")),
        ("lessThan", _) => (value < low, format!("under {low}")),
        ("lessThanOrEqual", _) => (value <= low, format!("of at most {low}")),
        ("equal", _) => (value == low, format!("equal to {low}")),
        ("notEqual", _) => (value != low && !value.is_nan(), format!("other than {low}")),
        _ => return None,
    };
    (!fits).then(|| format!("{what} {range}"))
}

/// The values of a rule's formula, if it is a list in quotes, a number or a range.
fn listed(formula: &str, own: &str, sheets: &[Sheet]) -> Option<Vec<String>> {
    if let Some(items) = formula.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        // A long list is saved as several strings that are joined.
        return Some(
            items
                .replace("\"&\"", "")
                .split(',')
                .map(|item| item.trim().replace("\"\"", "\""))
                .collect(),
        );
    } else if formula.parse::<f64>().is_ok() {
        return Some(vec![formula.to_owned()]);
    }
    let range = references(formula)
        .next()
        .filter(|range| range.span.end == formula.len() && !formula.contains(['+', '*', '/']))?;
    let name = range.sheet.as_deref().unwrap_or(own).to_lowercase();
    let cells = sheets.iter().find(|sheet| sheet.name.to_lowercase() == name)?.cells();
    let is_above_end = |(at, _): &(Position, _)| at.0 <= range.area.rows().1;
    Some(
        cells
            .take_while(is_above_end)
            .filter(|(at, _)| range.area.holds(*at))
            .map(|(_, value)| value.to_string())
            .collect(),
    )
}
