//! Reads an xlsx workbook as its formulas see it.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};

use super::formatting::{Formatting, Styles};
use super::shared_formulas::SharedFormulas;
use super::{failed, worksheet_names};
use crate::extract::package::Package;
use crate::extract::table::formula::{Area, Book, BookSheet, Form, Formula, Names, Scalar};
use crate::record::Unread;

/// Reads the raw values and the formulas of every worksheet.
pub fn book(bytes: &[u8]) -> Result<Book, Unread> {
    let (mut package, mut file) =
        (Package::open(bytes)?, Xlsx::new(Cursor::new(bytes)).map_err(failed)?);
    let (names, main) = (Names::read(&mut package)?, package.main_part());
    let (workbook, parts) = (package.tree(&main)?.unwrap_or_default(), package.relations(&main));
    let mut book = Book::default();
    for name in worksheet_names(&file) {
        let mut sheet = BookSheet { name: name.clone(), ..BookSheet::default() };
        let mut cells = file.worksheet_cells_reader(&name).map_err(failed)?;
        let mut shared = SharedFormulas::default();
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(failed)? {
            let formula = shared.text(cell.formula, cell.pos);
            sheet.values.extend(scalar(cell.value.into()).map(|value| (cell.pos, value)));
            if let Some(text) = formula.filter(|text| !text.is_empty()) {
                let plain = names.expand(&text, &name, cell.pos);
                sheet.formulas.insert(cell.pos, Formula { text, plain, form: Form::Plain });
            }
        }
        let entry =
            workbook.find("sheet").into_iter().find(|entry| entry.attribute("name") == Some(&name));
        let part = parts
            .iter()
            .find(|part| Some(part.id.as_str()) == entry.and_then(|entry| entry.attribute("id")));
        if let Some(part) = part {
            Formatting::read(&mut package, &part.target, &Styles::default())
                .arrays
                .into_iter()
                .for_each(|area| mark_array(&mut sheet, area));
        }
        book.sheets.push(sheet);
    }
    // XlsxWriter saves 0 for every result, and asks for a calculation when the file is opened.
    let settings =
        workbook.child("calcPr").and_then(|settings| settings.attribute("fullCalcOnLoad"));
    let is_unset =
        |value: &Scalar| *value == Scalar::Number(0.0) && matches!(settings, Some("1" | "true"));
    let is_uncalculated = book.formulas().all(|(cell, _)| book.value(cell).is_none_or(is_unset));
    for BookSheet { values, formulas, .. } in book.sheets.iter_mut().filter(|_| is_uncalculated) {
        values.retain(|at, _| !formulas.contains_key(at));
    }
    Ok(Book { is_uncalculated, ..book })
}

/// Gives an array's formula, which only its first cell stores, to each cell that it fills.
fn mark_array(sheet: &mut BookSheet, area: Area) {
    let first = (area.rows().0, area.columns().0);
    let form = if area.is_one_cell() { Form::Array } else { Form::Spread };
    let formula = Formula { form, ..sheet.formulas.get(&first).cloned().unwrap_or_default() };
    let filled = sheet.values.range(first..=(area.rows().1, area.columns().1)).map(|(at, _)| *at);
    sheet
        .formulas
        .extend(filled.filter(|at| area.holds(*at)).chain([first]).map(|at| (at, formula.clone())));
}

fn scalar(data: Data) -> Option<Scalar> {
    Some(match data {
        Data::Empty => return None,
        Data::Int(number) => Scalar::Number(number as f64),
        Data::Float(number) => Scalar::Number(number),
        Data::DateTime(time) => Scalar::Number(time.as_f64()),
        Data::Bool(flag) => Scalar::Flag(flag),
        Data::Error(error) => Scalar::Error(error.to_string()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            Scalar::Text(text)
        }
    })
}
