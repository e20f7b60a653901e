//! Lays out a Word table, as rows of text and as cells.

use itertools::Itertools;

use super::paragraph::Paragraph;
use super::styles::child_number;
use crate::extract::table::{Merge, Sheet};
use crate::extract::xml::Element;

/// Word's limit on the columns of a table.
const MAX_COLUMNS: u32 = 64;

/// Makes a paragraph of each row. `read` gives the paragraphs in a cell. A table of one cell is
/// only a frame around ordinary text.
pub fn read(table: &Element, read: &mut dyn FnMut(&Element) -> Vec<Paragraph>) -> Vec<Paragraph> {
    let mut rows = table.find("tr");
    rows.retain(|row| row.child("trPr").is_none_or(|properties| properties.child("del").is_none()));
    if let Ok(only) = rows.iter().flat_map(|row| row.find("tc")).exactly_one() {
        return read(only);
    }
    let (mut paragraphs, mut sheet) = (Vec::new(), Sheet::default());
    // For each column, the index of the latest merge that begins in it.
    let mut merges_above = [None; MAX_COLUMNS as usize];
    for (row, index) in rows.into_iter().zip(0..) {
        let mut column =
            child_number(row.child("trPr"), "gridBefore").unwrap_or(0).min(MAX_COLUMNS);
        let mut text = "|".to_owned() + &" |".repeat(column as usize);
        let mut asides = Vec::new();
        for cell in row.find("tc") {
            let mut inner = read(cell);
            asides.extend(inner.iter_mut().flat_map(|own| std::mem::take(&mut own.asides)));
            let whole = inner.iter().flat_map(Paragraph::lines).join("\n");
            let lines = || whole.lines().map(str::trim).filter(|line| !line.is_empty());
            let properties = cell.child("tcPr");
            let span = child_number(properties, "gridSpan").unwrap_or(1).clamp(1, MAX_COLUMNS);
            text.extend([" ", &lines().join(" / "), &" |".repeat(span as usize)]);
            if lines().next().is_some() {
                sheet.push(index, column, lines().join("\n").into());
            }
            let merge = properties.and_then(|properties| properties.child("vMerge"));
            let continues = merge.is_some_and(|merge| merge.attribute("val") != Some("restart"));
            match merges_above.get_mut(column as usize) {
                Some(Some(above)) if continues => {
                    let above: &mut Merge = &mut sheet.merges[*above];
                    above.rows = *above.rows.start()..=index;
                }
                Some(latest) if merge.is_some() || span > 1 => {
                    *latest = Some(sheet.merges.len());
                    sheet
                        .merges
                        .push(Merge { rows: index..=index, columns: column..=column + span - 1 });
                }
                Some(latest) => *latest = None,
                None => {}
            }
            column += span;
        }
        paragraphs.push(Paragraph { text, asides, is_never_heading: true, ..Paragraph::default() });
    }
    if let Some(first) = paragraphs.first_mut() {
        first.table = Some(sheet);
    }
    paragraphs
}
