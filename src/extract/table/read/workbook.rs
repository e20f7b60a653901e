//! Reads workbooks through calamine. Cells are streamed where the format allows, because a sheet's
//! bounding box may be huge.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Data, DataRef, Dimensions, ExcelDateTime, Ods, Reader, Xls, XlsOptions, Xlsb, Xlsx,
};

use super::formatting::{Formatting, Styles};
use super::notes::Remarks;
use super::shared_formulas::SharedFormulas;
use super::{book, failed, ods, worksheet_names};
use crate::extract::limits::{MAX_CELLS, check_size};
use crate::extract::package::{Contents, Package};
use crate::extract::table::formula::{Formula, Names, Position, Scalar, calculate};
use crate::extract::table::grid::{Merge, Sheet};
use crate::extract::table::numbers::UNCALCULATED_MARK;
use crate::record::{Unread, Value};

type Bytes<'a> = Cursor<&'a [u8]>;

#[derive(Default)]
struct Collector {
    sheets: Vec<Sheet>,
    rows: usize,
    cells: usize,
    formulas: Vec<(String, Vec<(Position, Formula)>)>,
    /// Whether some formula has a saved result other than 0.
    has_results: bool,
}

/// The worksheets of a workbook.
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    /// The name and the formulas of each sheet that has some. Only xlsx gives them.
    pub formulas: Vec<(String, Vec<(Position, Formula)>)>,
    /// The file has no results, and the sheets have those that were calculated for it.
    pub is_calculated_here: bool,
}

/// Reads every worksheet. `contents` says which workbook format the bytes have.
pub fn workbook(bytes: &[u8], contents: Contents) -> Result<Workbook, Unread> {
    let (source, mut collector) = (Cursor::new(bytes), Collector::default());
    match contents {
        Contents::Xlsb => collector.xlsb(Xlsb::new(source).map_err(failed)?)?,
        Contents::Ods => {
            let merges = ods::merges(bytes);
            let of_sheet = |name: &str| {
                merges.iter().find(|(own, _)| own == name).map(|(_, merges)| merges.clone())
            };
            collector.whole(&mut Ods::new(source).map_err(failed)?, |_, name| {
                of_sheet(name).unwrap_or_default()
            })?;
        }
        Contents::Xls => {
            let mut options = XlsOptions::default();
            options.max_cells = MAX_CELLS;
            let mut book = Xls::new_with_options(source, options).map_err(failed)?;
            collector.whole(&mut book, |book, name| {
                book.merge_cells_by_sheet_name(name).unwrap_or_default()
            })?;
        }
        _ => {
            let (read, extras) = rayon::join(|| collector.xlsx(bytes), || xlsx_extras(bytes));
            read?;
            for (name, formatting, remarks) in extras? {
                let Some(sheet) = collector.sheets.iter_mut().find(|sheet| sheet.name == name)
                else {
                    continue;
                };
                sheet.sort();
                (sheet.merges, sheet.notes, sheet.text_boxes) =
                    (formatting.merges, remarks.notes, remarks.text_boxes);
                formatting
                    .struck
                    .iter()
                    .for_each(|(position, marked)| sheet.strike(*position, marked));
            }
        }
    }
    collector.sheets.iter_mut().for_each(Sheet::sort);
    let is_calculated_here = !collector.formulas.is_empty() && collector.finish_formulas(bytes)?;
    Ok(Workbook { sheets: collector.sheets, formulas: collector.formulas, is_calculated_here })
}

/// Reads what calamine leaves out of each sheet, which comes after its name.
fn xlsx_extras(bytes: &[u8]) -> Result<Vec<(String, Formatting, Remarks)>, Unread> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    let (parts, styles) = (package.relations(&main), Styles::read(&mut package, &main));
    let people = package.related(&main, "person")?;
    let mut extras = Vec::new();
    for entry in package.tree(&main)?.unwrap_or_default().find("sheet") {
        let part = parts.iter().find(|part| Some(part.id.as_str()) == entry.attribute("id"));
        let Some((name, part)) = entry.attribute("name").zip(part) else { continue };
        let formatting = Formatting::read(&mut package, &part.target, &styles);
        let remarks = Remarks::read(&mut package, &part.target, &people)?;
        extras.push((name.to_owned(), formatting, remarks));
    }
    Ok(extras)
}

fn merged(areas: &[Dimensions]) -> Vec<Merge> {
    areas
        .iter()
        .map(|area| Merge { rows: area.start.0..=area.end.0, columns: area.start.1..=area.end.1 })
        .collect()
}

impl Collector {
    fn xlsx(&mut self, bytes: &[u8]) -> Result<(), Unread> {
        let mut book = Xlsx::new(Cursor::new(bytes)).map_err(failed)?;
        for name in worksheet_names(&book) {
            self.begin(&name, Vec::new());
            let mut formulas = Vec::new();
            let mut cells = book.worksheet_cells_reader(&name).map_err(failed)?;
            let mut shared = SharedFormulas::default();
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(failed)? {
                let formula = shared.text(cell.formula, cell.pos);
                let is_unset =
                    matches!(cell.value, DataRef::Empty | DataRef::Int(0) | DataRef::Float(0.0));
                let value = match (cell.value, &formula) {
                    (DataRef::Empty, Some(formula)) => Some(uncalculated(formula)),
                    (value, _) => value_of(value.into()),
                };
                self.push(cell.pos, value)?;
                if let Some(text) = formula.filter(|text| !text.is_empty()) {
                    self.has_results |= !is_unset;
                    formulas.push((cell.pos, Formula { text, ..Formula::default() }));
                }
            }
            self.formulas.extend((!formulas.is_empty()).then_some((name, formulas)));
        }
        Ok(())
    }

    /// Expands the names in formulas, and calculates a workbook that was saved with no results.
    /// Returns whether it did that. A single missing result stays missing, since `edit --force`
    /// drops the results that the engine gets wrong.
    fn finish_formulas(&mut self, bytes: &[u8]) -> Result<bool, Unread> {
        let names = Names::read(&mut Package::open(bytes)?)?;
        for (sheet, formulas) in &mut self.formulas {
            formulas
                .iter_mut()
                .for_each(|(at, formula)| formula.plain = names.expand(&formula.text, sheet, *at));
        }
        let book = if self.has_results { None } else { Some(book(bytes)?) };
        let Some(book) = book.filter(|book| book.is_uncalculated) else { return Ok(false) };
        let results =
            calculate(&book, &book.formulas().map(|(cell, _)| cell).collect()).unwrap_or_default();
        for (index, sheet) in self.sheets.iter_mut().enumerate() {
            for row in &mut sheet.rows {
                row.cells.retain_mut(|(column, value)| {
                    let cell = (index, (row.index, *column));
                    let calculated = match (results.get(&cell), book.formula(cell)) {
                        (_, None) => return true,
                        (None, Some(formula)) => Some(uncalculated(&formula.text)),
                        (Some(Scalar::Number(number)), _) => value_of(Data::Float(*number)),
                        (Some(Scalar::Flag(flag)), _) => Some(Value::Bool(*flag)),
                        (Some(Scalar::Text(text) | Scalar::Error(text)), _) => {
                            value_of(Data::String(text.clone()))
                        }
                    };
                    calculated.map(|calculated| *value = calculated).is_some()
                });
            }
            sheet.rows.retain(|row| !row.cells.is_empty());
        }
        Ok(!results.is_empty())
    }

    fn xlsb(&mut self, mut book: Xlsb<Bytes<'_>>) -> Result<(), Unread> {
        for name in worksheet_names(&book) {
            self.begin(&name, book.merge_cells_by_sheet_name(&name).map_err(failed)?);
            let mut cells = book.worksheet_cells_reader(&name).map_err(failed)?;
            while let Some(cell) = cells.next_cell().map_err(failed)? {
                self.push(cell.get_position(), value_of(cell.get_value().clone().into()))?;
            }
        }
        Ok(())
    }

    /// Reads a workbook in a format that calamine loads all at once.
    fn whole<'a, R: Reader<Bytes<'a>, Error: Display>>(
        &mut self,
        book: &mut R,
        merges: impl Fn(&R, &str) -> Vec<Dimensions>,
    ) -> Result<(), Unread> {
        for name in worksheet_names(book) {
            self.begin(&name, merges(book, &name));
            let range = book.worksheet_range(&name).map_err(failed)?;
            let (top, left) = range.start().unwrap_or_default();
            range.used_cells().try_for_each(|(row, column, data)| {
                self.push((top + row as u32, left + column as u32), value_of(data.clone()))
            })?;
        }
        Ok(())
    }

    fn begin(&mut self, name: &str, merges: Vec<Dimensions>) {
        self.sheets.push(Sheet {
            name: name.to_owned(),
            merges: merged(&merges),
            ..Sheet::default()
        });
    }

    fn push(&mut self, (row, column): (u32, u32), value: Option<Value>) -> Result<(), Unread> {
        if let Some((sheet, value)) = self.sheets.last_mut().zip(value) {
            self.rows += usize::from(sheet.rows.last().is_none_or(|last| last.index < row));
            self.cells += 1;
            sheet.push(row, column, value);
        }
        check_size(self.rows, self.cells)
    }
}

fn uncalculated(formula: &str) -> Value {
    format!("={formula}{UNCALCULATED_MARK}").into()
}

/// The value of a cell, or `None` if it is blank.
pub fn value_of(data: Data) -> Option<Value> {
    Some(match data {
        Data::Empty => return None,
        Data::Int(number) => Value::Int(number),
        // Every number is stored as a float, and an id must not become one.
        Data::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => {
            Value::Int(number as i64)
        }
        // Excel shows 15 digits, and what lies beyond is the noise of its arithmetic.
        Data::Float(number) if (number * 1e4).round() / 1e4 == number => Value::Float(number),
        Data::Float(number) => Value::Float(format!("{number:.14e}").parse().unwrap_or(number)),
        Data::Bool(flag) => Value::Bool(flag),
        Data::DateTime(time) => iso(time).into(),
        Data::DateTimeIso(text) => text.trim_end_matches("T00:00:00").into(),
        Data::DurationIso(text) => text.into(),
        Data::Error(error) => error.to_string().into(),
        // WPS keeps a picture in a cell as a call of this function.
        Data::String(text) if text.starts_with('=') && text.contains("DISPIMG(") => {
            "[image]".into()
        }
        Data::String(text) if text.trim().is_empty() => return None,
        Data::String(text) if text.trim().len() == text.len() => text.into(),
        Data::String(text) => text.trim().into(),
    })
}

fn iso(time: ExcelDateTime) -> String {
    if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) {
        let seconds = (time.as_f64() * 86_400.0).round() as i64;
        return format!(
            "{}{:02}:{:02}:{:02}",
            if seconds < 0 { "-" } else { "" },
            seconds.abs() / 3600,
            seconds.abs() / 60 % 60,
            seconds.abs() % 60
        );
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}
