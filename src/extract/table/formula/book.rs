//! A workbook as its formulas see it: raw values, with dates as numbers and text untrimmed.

use std::collections::BTreeMap;

use super::area::{Area, LAST_COLUMN, LAST_ROW, Position};
use super::references::references;

/// A sheet's index, and a cell on it.
pub type CellId = (usize, Position);

/// The value of a cell or the result of a formula.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Number(f64),
    Text(String),
    Flag(bool),
    /// An error such as `#N/A`.
    Error(String),
}

/// The formula of one cell.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// The formula as it is saved, without its `=`.
    pub text: String,
    /// The formula with cells in place of names.
    pub plain: String,
    pub form: Form,
}

/// How a formula is entered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Plain,
    /// An array formula that fills one cell.
    Array,
    /// One cell of an array formula or a data table that fills several.
    Spread,
}

/// The worksheets of a workbook.
#[derive(Default)]
pub struct Book {
    pub sheets: Vec<BookSheet>,
    /// No program has calculated the workbook, as when a script wrote it.
    pub is_uncalculated: bool,
}

/// One worksheet.
#[derive(Default)]
pub struct BookSheet {
    pub name: String,
    /// The typed values, and the saved results of formulas.
    pub values: BTreeMap<Position, Scalar>,
    pub formulas: BTreeMap<Position, Formula>,
}

impl Scalar {
    /// Whether two results are the same, apart from the noise of arithmetic.
    pub fn agrees_with(&self, other: &Scalar) -> bool {
        match (self, other) {
            (Scalar::Number(a), Scalar::Number(b)) => {
                (a - b).abs() <= 1e-12 * a.abs().max(b.abs()).max(1.0)
            }
            _ => self == other,
        }
    }
}

impl Book {
    /// Every formula with its cell, in order.
    pub fn formulas(&self) -> impl Iterator<Item = (CellId, &Formula)> {
        let sheets = self.sheets.iter().enumerate();
        sheets.flat_map(|(index, sheet)| {
            sheet.formulas.iter().map(move |(at, formula)| ((index, *at), formula))
        })
    }

    /// The formula of a cell.
    pub fn formula(&self, (sheet, at): CellId) -> Option<&Formula> {
        self.sheets.get(sheet)?.formulas.get(&at)
    }

    /// The value of a cell, which for a formula is its saved result.
    pub fn value(&self, (sheet, at): CellId) -> Option<&Scalar> {
        self.sheets.get(sheet)?.values.get(&at)
    }

    /// The index of the sheet that has this name in any letter case.
    pub fn sheet_named(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.sheets.iter().position(|sheet| sheet.name.to_lowercase() == name)
    }

    /// The areas that a formula on the sheet `own` may read, each after its sheet's index.
    pub fn reads(&self, own: usize, formula: &Formula) -> Vec<(usize, Area)> {
        let everything = Area::fixed((0, LAST_ROW), (0, LAST_COLUMN));
        if formula.plain.is_empty() || formula.plain.contains("INDIRECT(") {
            return (0..self.sheets.len()).map(|sheet| (sheet, everything)).collect();
        }
        // `A1:INDEX(…)` and `OFFSET(A1, …)` reach cells that they do not name.
        let reaches_further =
            ["OFFSET(", "):", ":INDEX("].iter().any(|sign| formula.plain.contains(sign));
        let mut areas = Vec::new();
        for reference in references(&formula.plain) {
            let name = reference.sheet.as_deref().unwrap_or(&self.sheets[own].name);
            let (first, last) = name.split_once(':').unwrap_or((name, name));
            let area = if reaches_further { everything } else { reference.area };
            if let Some((first, last)) = self.sheet_named(first).zip(self.sheet_named(last)) {
                areas.extend((first..=last).map(|sheet| (sheet, area)));
            }
        }
        areas
    }
}
