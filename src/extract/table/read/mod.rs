//! Reads files into sheets of cells.

mod book;
mod delimited;
mod formatting;
mod notes;
mod ods;
mod shared_formulas;
mod workbook;
mod xml_workbook;

pub use book::book;
pub use delimited::{delimited, is_tab_separated};
pub use workbook::{Workbook, workbook};
pub use xml_workbook::xml_workbook;

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Reader, SheetType};

use crate::extract::{package, unreadable};
use crate::record::Unread;

fn failed(error: impl Display) -> Unread {
    let cause = error.to_string();
    if cause.contains("password") {
        package::encrypted()
    } else {
        unreadable(format!("it is cut off or damaged ({cause})"))
    }
}

fn worksheet_names<'a>(book: &impl Reader<Cursor<&'a [u8]>>) -> Vec<String> {
    book.sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .map(|sheet| sheet.name.clone())
        .collect()
}
