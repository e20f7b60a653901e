//! Splits a sheet's XML into rows, so that only the rows that are needed have to be parsed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::escape::partial_escape;
use quick_xml::events::Event;
use regex::Regex;

use super::markup::{Splices, inside, prefix, tag_length, tree, with_attribute};
use crate::edit::plan::Position;
use crate::edit::refused;
use crate::extract::sheets::{Element, LAST_ROW, cell_name, copied, position};
use crate::util::error::{Error, Result};

/// A sheet's XML, with the span of each row.
pub struct SheetXml<'a> {
    /// The whole XML.
    pub text: &'a str,
    /// The span that holds the rows, or where they would go.
    pub data: Range<usize>,
    /// The span of each row, by its index.
    pub rows: BTreeMap<u32, Range<usize>>,
}

/// The XML of one row, split into cells.
pub struct Row {
    /// The row's opening tag.
    pub tag: String,
    /// The XML of each cell, by column.
    pub cells: BTreeMap<u32, String>,
    /// The XML that follows the cells.
    rest: String,
}

/// The first cell and the text of each shared formula, by its `si` number.
pub type Shared = BTreeMap<String, (Position, String)>;

/// A quick test that is false only for XML with no formula.
pub fn may_hold_formula(xml: &str) -> bool {
    static FORMULA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)[<:]f[\s>/]").expect("it is valid"));
    FORMULA.is_match(xml)
}

impl<'a> SheetXml<'a> {
    /// Finds the rows of a sheet, which have to be in order.
    pub fn of(text: &'a str) -> Result<SheetXml<'a>> {
        let damaged =
            |error: quick_xml::Error| refused(format!("a sheet is not valid XML: {error}"));
        let body = text.trim_start_matches('\u{feff}');
        let (mut reader, mut rows, mut data_start) =
            (Reader::from_str(body), BTreeMap::<u32, Range<usize>>::new(), None);
        let here =
            |reader: &Reader<&[u8]>| text.len() - body.len() + reader.buffer_position() as usize;
        loop {
            let start = here(&reader);
            let event = reader.read_event().map_err(damaged)?;
            match (&event, data_start) {
                (Event::Start(tag), None) if tag.local_name().as_ref() == "sheetData" => {
                    data_start = Some(here(&reader))
                }
                (Event::Empty(tag), None) if tag.local_name().as_ref() == "sheetData" => {
                    return Ok(SheetXml { text, data: start..start, rows });
                }
                (Event::Start(tag) | Event::Empty(tag), Some(_)) => {
                    let next = rows.last_key_value().map_or(0, |(last, _)| last + 1);
                    let stated = tag
                        .try_get_attribute("r")
                        .ok()
                        .flatten()
                        .and_then(|number| number.value.parse::<u32>().ok());
                    let index = stated.map_or(next, |number| number.saturating_sub(1));
                    if index < next || index > LAST_ROW {
                        return Err(out_of_order());
                    }
                    if matches!(event, Event::Start(_)) {
                        reader.read_to_end(tag.name()).map_err(damaged)?;
                    }
                    rows.insert(index, start..here(&reader));
                }
                (Event::End(_), Some(data_start)) => {
                    return Ok(SheetXml { text, data: data_start..start, rows });
                }
                (Event::Eof, _) => return Err(refused("a sheet has no cells, or is cut off")),
                _ => {}
            }
        }
    }

    /// Returns the sheet's XML without its rows.
    pub fn frame_text(&self) -> String {
        [&self.text[..self.data.start], &self.text[self.data.end..]].concat()
    }

    /// Parses the sheet without its rows.
    pub fn frame(&self) -> Result<Element> {
        tree(&self.frame_text())
    }

    /// Returns the sheet's XML after `work` has changed what surrounds the rows.
    pub fn with_frame(
        &self,
        work: impl FnOnce(&Element, &mut Splices<'_>) -> Result<()>,
    ) -> Result<String> {
        let frame = self.frame_text();
        let mut splices = Splices::of(&frame);
        work(&tree(&frame)?, &mut splices)?;
        splices.replace(self.data.start..self.data.start, self.text[self.data.clone()].to_owned());
        Ok(splices.finish())
    }

    /// Parses one row, if the sheet stores it.
    pub fn row(&self, index: u32) -> Result<Option<Row>> {
        self.rows.get(&index).map(|span| Row::of(&self.text[span.clone()])).transpose()
    }

    /// Calls `visit` with the position and formula of each cell whose XML contains `marker`.
    pub fn each_formula(
        &self,
        marker: &str,
        mut visit: impl FnMut(Position, &Element),
    ) -> Result<()> {
        for (index, span) in
            self.rows.iter().filter(|(_, span)| self.text[(*span).clone()].contains(marker))
        {
            for (column, cell) in Row::of(&self.text[span.clone()])?
                .cells
                .iter()
                .filter(|(_, cell)| cell.contains(marker))
            {
                tree(cell)?
                    .child("f")
                    .into_iter()
                    .for_each(|formula| visit((*index, *column), formula));
            }
        }
        Ok(())
    }

    /// Collects the sheet's shared formulas.
    pub fn shared(&self) -> Result<Shared> {
        let mut shared = Shared::new();
        self.each_formula("ref=", |position, formula| {
            let number = formula.attribute("si").filter(|_| !formula.text.is_empty());
            shared
                .extend(number.map(|number| (number.to_owned(), (position, formula.text.clone()))));
        })?;
        Ok(shared)
    }
}

impl Row {
    fn of(xml: &str) -> Result<Row> {
        let (element, mut cells) = (tree(xml)?, BTreeMap::<u32, String>::new());
        let Range { start: mut after_cells, end } = inside(xml, &element);
        for cell in element.all("c") {
            let next = cells.last_key_value().map_or(0, |(last, _)| last + 1);
            let column = cell.attribute("r").and_then(position).map_or(next, |(_, column)| column);
            if column < next {
                return Err(out_of_order());
            }
            cells.insert(column, xml[cell.span.clone()].to_owned());
            after_cells = cell.span.end;
        }
        let tag = format!("{}>", xml[..tag_length(xml)].trim_end_matches(['>', '/']));
        Ok(Row { tag, cells, rest: xml[after_cells..end].to_owned() })
    }

    /// Returns a row with this opening tag and no cells.
    pub fn empty(tag: String) -> Row {
        Row { tag, cells: BTreeMap::new(), rest: String::new() }
    }

    /// Returns the row's XML, with the row and its cells renumbered to `index`.
    pub fn xml(&self, index: u32) -> String {
        let mut xml = with_attribute(&self.tag, "r", Some(&(index + 1).to_string()));
        xml.extend(
            self.cells.iter().map(|(column, cell)| {
                with_attribute(cell, "r", Some(&cell_name((index, *column))))
            }),
        );
        xml + &format!("{}</{}row>", self.rest, prefix(&self.tag))
    }
}

/// Returns the text of the formula in the cell `at`, working it out if the formula is shared.
pub fn formula_text(formula: &Element, at: Position, shared: &Shared) -> Option<String> {
    match formula.attribute("si").and_then(|number| shared.get(number)) {
        Some((first, text)) if formula.text.is_empty() => copied(text, *first, at),
        _ => Some(formula.text.clone()).filter(|text| !text.is_empty()),
    }
}

/// Returns the XML of a formula that is not shared.
pub fn formula_xml(prefix: &str, text: &str) -> String {
    format!("<{prefix}f>{}</{prefix}f>", partial_escape(text))
}

fn out_of_order() -> Error {
    refused("a sheet's cells are not stored in order").hint("open it in Excel and save it")
}
