//! Writes the results of formulas into a workbook.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::markup::{Splices, prefix, tag_length, tree, with_attribute};
use super::parts::Parts;
use super::rows::SheetXml;
use super::strings::text_element;
use crate::extract::sheets::{Book, CellId, Scalar};
use crate::util::error::Result;

/// Returns the workbook with these results. A cell with `None` is left with no result.
pub fn write(
    bytes: &[u8],
    book: &Book,
    results: &BTreeMap<CellId, Option<Scalar>>,
) -> Result<Vec<u8>> {
    let mut parts = Parts::open(bytes)?;
    for (name, part) in parts.sheets.clone() {
        let Some(sheet) = book.sheet_named(&name) else { continue };
        let own: Vec<_> = results.range((sheet, (0, 0))..(sheet + 1, (0, 0))).collect();
        if own.is_empty() {
            continue;
        }
        let text = parts.text(&part)?;
        let (grid, mut splices) = (SheetXml::of(&text)?, Splices::of(&text));
        for (index, cells) in &own.into_iter().chunk_by(|((_, (row, _)), _)| *row) {
            let Some(mut row) = grid.row(index)? else { continue };
            for ((_, (_, column)), result) in cells {
                if let Some(cell) = row.cells.get_mut(column) {
                    *cell = with_result(cell, result.as_ref())?;
                }
            }
            splices.replace(grid.rows[&index].clone(), row.xml(index));
        }
        parts.put(&part, splices.finish());
    }
    parts.finish()
}

/// Returns the XML of a cell with its formula as it is, and another result.
fn with_result(cell: &str, result: Option<&Scalar>) -> Result<String> {
    let p = prefix(cell);
    let (type_, value) = match result {
        None => (None, String::new()),
        Some(Scalar::Number(number)) => (None, format!("<{p}v>{}</{p}v>", number + 0.0)),
        Some(Scalar::Flag(flag)) => (Some("b"), format!("<{p}v>{}</{p}v>", u8::from(*flag))),
        Some(Scalar::Text(text)) => (Some("str"), text_element(p, "v", text)),
        Some(Scalar::Error(error)) => (Some("e"), text_element(p, "v", error)),
    };
    let tag = format!("{}>", cell[..tag_length(cell)].trim_end_matches(['>', '/']));
    // `vm` points to more details of the old result.
    let tag = with_attribute(&with_attribute(&tag, "vm", None), "t", type_);
    let formula = tree(cell)?.child("f").map_or("", |formula| &cell[formula.span.clone()]);
    Ok(format!("{tag}{formula}{value}</{p}c>"))
}
