//! Reads XML Spreadsheet 2003, which studios save so that their workbooks can be merged as text.

use calamine::Data;

use super::workbook::value_of;
use crate::extract::limits::Density;
use crate::extract::table::grid::{Merge, Sheet};
use crate::extract::table::numbers::UNCALCULATED_MARK;
use crate::extract::xml::{self, Element};
use crate::extract::{html, unreadable};
use crate::record::{Unread, Value};

/// The last row or column that a spreadsheet program has.
const MAX_INDEX: u32 = 1 << 20;

/// Reads every worksheet.
pub fn xml_workbook(source: &str) -> Result<Vec<Sheet>, Unread> {
    Density::XML.check(source)?;
    let root = xml::parse(source)
        .map_err(|error| unreadable(format!("not valid XML: {}", error.cause)))?;
    let is_struck = |style: &&Element| {
        style.child("Font").and_then(|font| font.attribute("StrikeThrough")) == Some("1")
    };
    let styles = root.child("Styles").into_iter().flat_map(|styles| &styles.children);
    let struck: Vec<&str> =
        styles.filter(is_struck).filter_map(|style| style.attribute("ID")).collect();
    Ok(root.all("Worksheet").map(|worksheet| sheet(worksheet, source, &struck)).collect())
}

fn sheet(worksheet: &Element, source: &str, struck_styles: &[&str]) -> Sheet {
    let name = worksheet.attribute("Name").unwrap_or("Sheet").to_owned();
    let mut sheet = Sheet { name, ..Sheet::default() };
    let number = |element: &Element, name: &str| {
        Some(element.attribute(name)?.trim().parse::<u32>().ok()?.min(MAX_INDEX))
    };
    // An element follows the one before it, unless its index says where it is.
    let place = |element: &Element, next: u32| {
        number(element, "Index").map_or(next.min(MAX_INDEX), |index| index.saturating_sub(1))
    };
    let (mut next_row, mut struck) = (0, Vec::new());
    for cells in worksheet.all("Table").flat_map(|table| table.all("Row")) {
        let (row, mut next_column) = (place(cells, next_row), 0);
        next_row = row + 1 + number(cells, "Span").unwrap_or(0);
        for cell in cells.all("Cell") {
            let column = place(cell, next_column);
            let [down, across] =
                ["MergeDown", "MergeAcross"].map(|name| number(cell, name).unwrap_or(0));
            next_column = column + across + 1;
            if down + across > 0 {
                sheet
                    .merges
                    .push(Merge { rows: row..=row + down, columns: column..=column + across });
            }
            let note = cell.child("Comment").and_then(|note| note.child("Data"));
            sheet
                .notes
                .extend(note.map(|note| ((row, column), text(note, source).trim().to_owned())));
            let marked = cell.child("Data").map(|data| text(data, source)).unwrap_or_default();
            let is_rich = cell.child("Data").is_some_and(|data| !data.find("S").is_empty());
            value(cell, &if is_rich { marked.replace("~~", "") } else { marked.clone() })
                .into_iter()
                .for_each(|value| sheet.push(row, column, value));
            if is_rich {
                struck.push(((row, column), marked));
            } else if cell.attribute("StyleID").is_some_and(|style| struck_styles.contains(&style))
            {
                struck.push(((row, column), String::new()));
            }
        }
    }
    sheet.sort();
    struck.into_iter().for_each(|(position, marked)| sheet.strike(position, &marked));
    sheet
}

fn value(cell: &Element, text: &str) -> Option<Value> {
    let Some(data) = cell.child("Data") else {
        return Some(format!("{}{UNCALCULATED_MARK}", cell.attribute("Formula")?).into());
    };
    value_of(match data.attribute("Type") {
        Some("Number") if let Ok(number) = text.trim().parse() => Data::Float(number),
        Some("Boolean") => Data::Bool(text.trim() == "1"),
        // A time of day is stored as a moment of the day before the calendar begins.
        Some("DateTime") => Data::DateTimeIso(
            text.trim_end_matches(".000").trim_start_matches("1899-12-31T").into(),
        ),
        _ => Data::String(text.into()),
    })
}

/// The text of a `Data` element. Formatted text is HTML, whose struck-out parts get `~~`.
fn text(data: &Element, source: &str) -> String {
    fn join(element: &Element) -> String {
        let inner: String = element.children.iter().map(join).collect();
        if element.name == "s" { format!("~~{inner}~~") } else { inner + &element.text }
    }
    if data.children.is_empty() {
        data.text.clone()
    } else {
        join(&html::parse(&source[data.span.clone()]))
    }
}
