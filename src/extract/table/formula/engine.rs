//! Calculates formulas with IronCalc.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;
use ironcalc_base::types::CellType;

use super::area::{Area, LAST_ROW};
use super::book::{Book, CellId, Form, Formula, Scalar};
use super::dependents::Dependents;
use super::names::MAX_LENGTH;
use super::references::rewrite;

/// The most formulas that are calculated at once.
const MAX_FORMULAS: usize = 200_000;
/// The most cells that those formulas may read in all, which is some seconds of work.
const MAX_READS: u64 = 200_000_000;
/// The engine recurses along a chain of formulas, and takes up to so much stack for each.
const STACK_PER_FORMULA: usize = 24 << 10;
const BASE_STACK: usize = 64 << 20;

/// The functions whose results are not settled by the workbook's cells, or may be of any size.
const NOT_CALCULATED: [&str; 12] = [
    "RAND(",
    "RANDBETWEEN(",
    "RANDARRAY(",
    "NOW(",
    "TODAY(",
    "CELL(",
    "INFO(",
    "SEQUENCE(",
    "MAKEARRAY(",
    "EXPAND(",
    "MUNIT(",
    "LAMBDA(",
];
/// The errors that a formula can truly have. Any other means that the engine could not run it.
const ERRORS: [&str; 5] = ["#DIV/0!", "#N/A", "#NUM!", "#VALUE!", "#NULL!"];

/// Returns the result of each formula in `wanted` that can be calculated. Every other formula
/// counts with its saved result. An error says which limit the work is over.
pub fn calculate(
    book: &Book,
    wanted: &BTreeSet<CellId>,
) -> Result<BTreeMap<CellId, Scalar>, String> {
    let formulas: Vec<(CellId, &Formula)> =
        wanted.iter().filter_map(|cell| Some((*cell, book.formula(*cell)?))).collect();
    if formulas.is_empty() {
        return Ok(BTreeMap::new());
    } else if formulas.len() > MAX_FORMULAS {
        return Err(format!("over {MAX_FORMULAS} formulas would have to be calculated"));
    }
    let sizes: Vec<(u32, u32)> = book
        .sheets
        .iter()
        .map(|sheet| {
            sheet
                .values
                .keys()
                .chain(sheet.formulas.keys())
                .fold((0, 0), |size, at| (at.0.max(size.0), at.1.max(size.1)))
        })
        .collect();
    let (mut needed, mut reads) = (BTreeSet::new(), 0);
    for (cell, formula) in &formulas {
        for (sheet, area) in book.reads(cell.0, formula) {
            let count = |(first, last): (u32, u32), used: u32| {
                u64::from((last.min(used) + 1).saturating_sub(first))
            };
            // A lookup goes down one column, and these two read few of the cells that they might.
            let has = |function: &str| formula.plain.contains(function);
            let rows = if has("OFFSET(") || has("INDIRECT(") {
                1
            } else {
                count(area.rows(), sizes[sheet].0)
            };
            reads += rows * if has("VLOOKUP(") { 1 } else { count(area.columns(), sizes[sheet].1) };
            needed.insert(sheet);
        }
    }
    if reads > MAX_READS {
        return Err(format!(
            "the formulas would read over {} million cells",
            MAX_READS / 1_000_000
        ));
    }
    let mut results = std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(BASE_STACK + STACK_PER_FORMULA * formulas.len());
        let work = thread.spawn_scoped(scope, || run(book, &needed, &formulas, &sizes));
        work.map_err(|cause| format!("there is no memory to calculate in ({cause})"))?
            .join()
            .map_err(|_| "the calculation failed".to_owned())?
    })?;
    // `IFERROR` would hide that a cell which it reads was not calculated.
    let failed: Vec<CellId> =
        formulas.iter().map(|(cell, _)| *cell).filter(|cell| !results.contains_key(cell)).collect();
    if !failed.is_empty() {
        Dependents::of(book).spread(failed).iter().for_each(|cell| drop(results.remove(cell)));
    }
    Ok(results)
}

fn run(
    book: &Book,
    needed: &BTreeSet<usize>,
    formulas: &[(CellId, &Formula)],
    sizes: &[(u32, u32)],
) -> Result<BTreeMap<CellId, Scalar>, String> {
    let place = |(sheet, (row, column)): CellId| (sheet as u32, row as i32 + 1, column as i32 + 1);
    let mut model = Model::new_empty("book", "en", "UTC", "en")?;
    for (index, sheet) in book.sheets.iter().enumerate() {
        if index == 0 {
            model.rename_sheet_by_index(0, &sheet.name)?
        } else {
            model.add_sheet(&sheet.name)?
        }
    }
    for &index in needed {
        for (at, value) in &book.sheets[index].values {
            let (sheet, row, column) = place((index, *at));
            match value {
                Scalar::Number(number) => {
                    model.update_cell_with_number(sheet, row, column, *number)
                }
                Scalar::Text(text) => model.update_cell_with_text(sheet, row, column, text),
                Scalar::Flag(flag) => model.update_cell_with_bool(sheet, row, column, *flag),
                Scalar::Error(error) => model.set_user_input(sheet, row, column, error.clone()),
            }?;
        }
    }
    let mut entered = Vec::new();
    for (cell, formula) in formulas.iter().filter(|(_, formula)| is_calculable(formula)) {
        // The engine would go through every row of a whole column.
        let used_part = |sheet: Option<&str>, area: Area| {
            let used = sheet
                .map_or(Some(cell.0), |name| book.sheet_named(name))
                .map(|sheet| sizes[sheet].0);
            let bottom =
                used.filter(|_| area.rows() == (0, LAST_ROW)).map(|used| (used + 1).min(LAST_ROW));
            Ok::<_, Infallible>(
                bottom.map_or(area, |bottom| Area::fixed((0, bottom), area.columns())),
            )
        };
        let (Ok(text), (sheet, row, column)) = (rewrite(&formula.plain, used_part), place(*cell));
        let outcome = match formula.form {
            Form::Array => {
                model.set_user_array_formula(sheet, row, column, 1, 1, &format!("={text}"))
            }
            _ => model.update_cell_with_formula(sheet, row, column, format!("={text}")),
        };
        entered.extend(outcome.ok().map(|()| *cell));
    }
    model.evaluate();
    let result = |cell: CellId| {
        let (sheet, row, column) = place(cell);
        let is_error = model.get_cell_type(sheet, row, column) == Ok(CellType::ErrorValue);
        let value = match model.get_cell_value_by_index(sheet, row, column).ok()? {
            CellValue::String(error) if is_error => {
                ERRORS.contains(&error.as_str()).then_some(Scalar::Error(error))?
            }
            CellValue::String(text) => Scalar::Text(text),
            CellValue::Number(number) => number.is_finite().then_some(Scalar::Number(number))?,
            CellValue::Boolean(flag) => Scalar::Flag(flag),
            CellValue::None => return None,
        };
        Some((cell, value))
    };
    Ok(entered.into_iter().filter_map(result).collect())
}

fn is_calculable(formula: &Formula) -> bool {
    let text = formula.plain.to_uppercase();
    formula.form != Form::Spread
        && text.len() <= MAX_LENGTH * 4
        && !NOT_CALCULATED.iter().any(|name| text.contains(name))
}
