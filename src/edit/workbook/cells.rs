//! Writes cells into a sheet's XML.

use std::collections::BTreeMap;

use super::markup::{Splices, prefix, tree, with_attribute};
use super::rows::{Row, Shared, SheetXml, formula_text, formula_xml};
use super::shift;
use super::strings::{Storage, text_element};
use crate::edit::cell::Cell;
use crate::edit::plan::{Position, SheetPlan, Write};
use crate::edit::{needs_force, refused};
use crate::extract::sheets::{Area, Element, LAST_COLUMN, LAST_ROW, cell_name, copied};
use crate::util::error::Result;

const DAYS_TO_1904: f64 = 1462.0;

/// How the cells of one sheet are written.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Whether a formula may be overwritten.
    pub force: bool,
    /// Whether the workbook uses the 1904 date system.
    pub counts_from_1904: bool,
    /// Where the sheet stores text.
    pub storage: Storage,
    /// The header cells of Excel tables, which have to be text.
    pub headers: &'a [Position],
}

/// Returns a text's index among the shared strings, adding the text if it is new.
type InternString<'a> = &'a mut dyn FnMut(&str) -> Result<usize>;

/// The result of writing a sheet's cells.
#[derive(Default)]
pub struct Written {
    /// The sheet's new XML.
    pub text: String,
    /// The formulas that new rows copied from the row above, each after its cell's name.
    pub formulas: Vec<(String, String)>,
    /// Whether a formula was overwritten.
    pub has_lost_formulas: bool,
}

struct Writer<'a> {
    grid: &'a SheetXml<'a>,
    frame: Element,
    prefix: &'a str,
    shared: Shared,
    options: Options<'a>,
    written: Written,
}

/// Applies the plan's writes to the sheet XML in `text`, whose rows have been moved already.
pub fn write(
    text: &str,
    plan: &SheetPlan,
    options: Options<'_>,
    intern: InternString<'_>,
) -> Result<Written> {
    let grid = SheetXml::of(text)?;
    check_formulas(&grid, plan)?;
    let shared = grid.shared()?;
    // Overwriting the first cell of a shared formula would take the formula from the other cells.
    if shared.values().any(|(first, _)| plan.writes.contains_key(first)) {
        return write(&shift::unshared(&grid)?, plan, options, intern);
    }
    let prefix = grid.rows.values().next().map_or("", |first| prefix(&text[first.start..]));
    let mut writer = Writer {
        grid: &grid,
        frame: grid.frame()?,
        prefix,
        shared,
        options,
        written: Written::default(),
    };
    let mut rows: BTreeMap<u32, Row> = BTreeMap::new();
    for (&(index, column), write) in &plan.writes {
        let mut row = rows.remove(&index).map_or_else(|| writer.row(index, write), Ok)?;
        let cell = writer.cell((index, column), &row, write, intern)?;
        row.cells.extend(cell.map(|cell| (column, cell)));
        rows.insert(index, row);
    }
    let mut splices = Splices::of(text);
    for (index, row) in rows {
        let next = grid.rows.range(index..).next().map_or(grid.data.end, |(_, next)| next.start);
        splices.replace(grid.rows.get(&index).cloned().unwrap_or(next..next), row.xml(index));
    }
    if let Some(dimension) = writer.frame.child("dimension")
        && let Some(used) = Area::of(dimension)
        && dimension.span.end <= grid.data.start
    {
        let used = plan.writes.keys().copied().fold(used, Area::including);
        splices.set_attribute(dimension, "ref", &used.to_string());
    }
    let text = splices.finish();
    Ok(Written { text, ..writer.written })
}

/// Refuses writes beyond the sheet, and writes into the range of an array formula, which is stored
/// in the range's first cell only.
fn check_formulas(grid: &SheetXml<'_>, plan: &SheetPlan) -> Result<()> {
    let mut filled = None;
    grid.each_formula("ref=", |first, formula| {
        let range = Area::of(formula).filter(|_| formula.attribute("t") != Some("shared"));
        let is_hit = |range: &Area| {
            !range.is_one_cell() && plan.writes.keys().any(|cell| range.holds(*cell))
        };
        filled = filled.or(range.filter(is_hit).map(|range| (first, range)));
    })?;
    match filled {
        Some((first, range)) => {
            Err(refused(format!("{range} is filled by the array formula in {}", cell_name(first))))
        }
        None if plan
            .writes
            .keys()
            .any(|(row, column)| *row > LAST_ROW || *column > LAST_COLUMN) =>
        {
            Err(refused("the sheet is full"))
        }
        None => Ok(()),
    }
}

impl Writer<'_> {
    /// Returns the row to write into. A new row takes the height and style of the row above, and is
    /// never hidden.
    fn row(&self, index: u32, write: &Write) -> Result<Row> {
        let mut row =
            self.grid.row(index)?.unwrap_or_else(|| Row::empty(format!("<{}row>", self.prefix)));
        if let Some((above, _)) =
            write.template.filter(|(above, _)| write.is_in_new_row && *above != index)
        {
            let tag = self.grid.row(above)?.map_or(row.tag, |above| above.tag);
            row.tag = ["hidden", "collapsed"]
                .into_iter()
                .fold(tag, |tag, name| with_attribute(&tag, name, None));
        }
        row.tag = with_attribute(&row.tag, "spans", None);
        Ok(row)
    }

    /// Returns the XML of a written cell, or `None` if no cell has to be stored.
    fn cell(
        &mut self,
        at: Position,
        row: &Row,
        write: &Write,
        intern: InternString<'_>,
    ) -> Result<Option<String>> {
        let own = row.cells.get(&at.1).map(|cell| tree(cell)).transpose()?;
        let neighbours = write.template.map(|(row, _)| self.grid.row(row)).transpose()?.flatten();
        let template = write
            .template
            .and_then(|(_, column)| neighbours.as_ref()?.cells.get(&column))
            .map(|cell| tree(cell))
            .transpose()?;
        if let Some(formula) = own.as_ref().and_then(|own| own.child("f")) {
            match write.value {
                // An empty row may have been prepared with formulas, which then stay.
                None => return Ok(None),
                Some(_) if self.options.force => self.written.has_lost_formulas = true,
                Some(_) => {
                    let text = formula_text(formula, at, &self.shared).unwrap_or_default();
                    return Err(needs_force(format!(
                        "{} holds the formula ={text}, which would be lost",
                        cell_name(at)
                    )));
                }
            }
        }
        let style_of = |cell: &Element| cell.attribute("s").map(String::from);
        let is_number = |cell: &&Element| {
            matches!(cell.attribute("t"), None | Some("n")) && cell.child("v").is_some()
        };
        // A number is shown as a date only because of its style.
        let date = template
            .as_ref()
            .filter(is_number)
            .filter(|_| matches!(write.value, Some(Cell::DateTime(..))));
        let style = match (date.or(template.as_ref().filter(|_| write.is_in_new_row)), &own) {
            (Some(model), _) | (None, Some(model)) => style_of(model),
            (None, None) => self.inherited_style(row, at.1)?,
        };
        let p = self.prefix;
        let (attributes, content) = match &write.value {
            Some(cell) if self.options.headers.contains(&at) => self.text(cell.text(), intern)?,
            Some(Cell::Number(number)) => (String::new(), format!("<{p}v>{number}</{p}v>")),
            Some(Cell::Flag(flag)) => {
                (r#" t="b""#.into(), format!("<{p}v>{}</{p}v>", u8::from(*flag)))
            }
            Some(Cell::DateTime(_, days)) if date.is_some() => {
                let is_date = self.options.counts_from_1904 && *days >= DAYS_TO_1904;
                (
                    String::new(),
                    format!("<{p}v>{}</{p}v>", if is_date { days - DAYS_TO_1904 } else { *days }),
                )
            }
            Some(Cell::Text(text) | Cell::DateTime(text, _)) => self.text(text, intern)?,
            Some(Cell::Empty) => Default::default(),
            None => template
                .as_ref()
                .zip(write.template)
                .and_then(|(template, from)| self.copy_formula(template, from, at))
                .unwrap_or_default(),
        };
        let style = style.map(|style| format!(r#" s="{style}""#)).unwrap_or_default();
        let is_needed = own.is_some() || !style.is_empty() || !content.is_empty();
        Ok(is_needed.then(|| format!(r#"<{p}c r=""{style}{attributes}>{content}</{p}c>"#)))
    }

    /// The attributes and content of a cell with this text.
    fn text(&self, text: &str, intern: InternString<'_>) -> Result<(String, String)> {
        let p = self.prefix;
        let (type_, content) = match self.options.storage {
            Storage::Shared => ("s", format!("<{p}v>{}</{p}v>", intern(text)?)),
            Storage::Inline => {
                ("inlineStr", format!("<{p}is>{}</{p}is>", text_element(p, "t", text)))
            }
            Storage::Value => ("str", text_element(p, "v", text)),
        };
        Ok((format!(r#" t="{type_}""#), content))
    }

    /// The attributes and content of a cell that takes the formula of `cell`.
    fn copy_formula(
        &mut self,
        cell: &Element,
        from: Position,
        to: Position,
    ) -> Option<(String, String)> {
        let formula = cell.child("f")?;
        let text = copied(&formula_text(formula, from, &self.shared)?, from, to)?;
        let (xml, name) = (formula_xml(self.prefix, &text), cell_name(to));
        let copy = match formula.attribute("t") {
            None | Some("shared" | "normal") => (String::new(), xml),
            Some("array") if Area::of(formula)?.is_one_cell() => {
                // `cm` marks a dynamic array, which Excel would otherwise show in braces.
                let metadata = cell.attribute("cm").and_then(|index| index.parse::<u32>().ok());
                let xml =
                    with_attribute(&with_attribute(&xml, "t", Some("array")), "ref", Some(&name));
                (metadata.map(|index| format!(r#" cm="{index}""#)).unwrap_or_default(), xml)
            }
            _ => return None,
        };
        self.written.formulas.push((name, text));
        Some(copy)
    }

    /// Returns the style of a cell that is not stored: that of its row, or else that of its column.
    fn inherited_style(&self, row: &Row, column: u32) -> Result<Option<String>> {
        let tag = tree(&format!("{}/>", row.tag.trim_end_matches('>')))?;
        let number = |columns: &Element, name: &str| {
            columns.attribute(name).and_then(|number| number.parse::<u32>().ok()).unwrap_or(0)
        };
        let columns = self
            .frame
            .find("col")
            .into_iter()
            .find(|own| (number(own, "min")..=number(own, "max")).contains(&(column + 1)));
        Ok(tag.attribute("s").or_else(|| columns?.attribute("style")).map(String::from))
    }
}
