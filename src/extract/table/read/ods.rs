//! The merged cells of an OpenDocument workbook, which calamine does not read.

use calamine::Dimensions;

use crate::extract::package::Package;
use crate::extract::xml::Element;

/// Each sheet's name and merges. A workbook that is too large to be read as a tree has none.
pub fn merges(bytes: &[u8]) -> Vec<(String, Vec<Dimensions>)> {
    let content =
        Package::open(bytes).and_then(|mut package| package.tree("content.xml")).ok().flatten();
    let named = |sheet: &Element| Some((sheet.attribute("name")?.to_owned(), in_sheet(sheet)));
    content.unwrap_or_default().find("table").into_iter().filter_map(named).collect()
}

fn in_sheet(sheet: &Element) -> Vec<Dimensions> {
    let count = |element: &Element, name: &str| {
        element.attribute(name).and_then(|count| count.parse::<u32>().ok()).unwrap_or(1).max(1)
    };
    let (mut merges, mut top) = (Vec::new(), 0_u32);
    for row in sheet.find("table-row") {
        let mut left = 0_u32;
        for cell in &row.children {
            let (height, width) =
                (count(cell, "number-rows-spanned"), count(cell, "number-columns-spanned"));
            if height > 1 || width > 1 {
                let end = (top.saturating_add(height - 1), left.saturating_add(width - 1));
                merges.push(Dimensions { start: (top, left), end });
            }
            left = left.saturating_add(count(cell, "number-columns-repeated"));
        }
        top = top.saturating_add(count(row, "number-rows-repeated"));
    }
    merges
}
