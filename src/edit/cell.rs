//! Checks a typed text against its column, and decides what sort of cell it becomes.

use std::sync::LazyLock;

use jiff::civil::{Date, date};
use regex::Regex;

use super::{needs_force, refused};
use crate::extract::sheets::{
    DecimalMark, Declared, LocatedTable, declares_dates, declares_numbers, is_code_number, is_date,
    is_number_type, is_uncalculated, parse_number, read_flag, type_of,
};
use crate::record::Value;
use crate::record::naming::{is_id_like, is_no_reference};
use crate::util::error::Result;
use crate::util::text::one_line;

/// The longest text that Excel allows in a cell.
const MAX_CHARACTERS: usize = 32_767;
/// The most digits that Excel keeps of a number.
const MAX_DIGITS: usize = 15;
const SAMPLE_ROWS: usize = 2000;

static DATE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^(\d{4}-\d\d-\d\d)?(?:(?:^|[T ])(\d\d):([0-5]\d)(?::([0-5]\d))?)?$")
        .expect("it is valid")
});

/// The value to write into a cell, with the type that it is stored as.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    /// A number, written with a point before its fraction.
    Number(String),
    Flag(bool),
    /// An ISO date or time, with its serial number in Excel's 1900 date system.
    DateTime(String, f64),
}

/// The declared type of a column, and the types of the values that it already holds.
pub struct ColumnProfile {
    label: String,
    type_: String,
    declared: Option<Declared>,
    holds_ids: bool,
    holds_numbers: bool,
    holds_flags: bool,
    holds_dates: bool,
    /// The column has dates in a spelling other than ISO 8601.
    has_non_iso_dates: bool,
    /// The words and signs that the column uses for "none", in lower case.
    placeholders: Vec<String>,
    /// The column stores even its numbers as text, as every column of a text file does.
    is_stored_as_text: bool,
    has_decimal_commas: bool,
}

impl ColumnProfile {
    /// Samples the column at `index`. `label` names the column in errors.
    pub fn of(located: &LocatedTable, index: usize, label: String) -> ColumnProfile {
        let column = &located.table.columns[index];
        let rows = || located.table.live_rows().take(SAMPLE_ROWS);
        let is_placeholder = |value: &&Value| value.as_text().is_some_and(is_no_reference);
        let known = rows().filter_map(|row| row.get(index)).filter(|value| !is_uncalculated(value));
        let (placeholders, values): (Vec<&Value>, Vec<&Value>) = known.partition(is_placeholder);
        let all = |test: &dyn Fn(&Value) -> bool| {
            !values.is_empty() && values.iter().all(|value| test(value.typed()))
        };
        let has_comma = |(_, value): &(u32, Value)| {
            matches!(value, Value::Written(_))
                && parse_number(&value.to_string(), DecimalMark::Point).as_ref()
                    != Some(value.typed())
                && value.as_number().is_some()
        };
        ColumnProfile {
            label,
            type_: column.type_.clone(),
            declared: type_of(&column.type_).filter(|_| !column.is_part),
            holds_ids: is_id_like(&column.name),
            holds_numbers: all(&|value| value.as_number().is_some()),
            holds_flags: all(&|value| matches!(value, Value::Bool(_))),
            holds_dates: all(&|value| value.as_text().is_some_and(|text| days(text).is_some())),
            has_non_iso_dates: values.iter().any(|value| matches!(value, Value::Written(_))),
            placeholders: placeholders
                .iter()
                .map(|value| value.to_string().to_lowercase())
                .collect(),
            is_stored_as_text: located.stored_as_text[index],
            has_decimal_commas: rows().flat_map(|row| &row.cells).any(has_comma),
        }
    }

    /// Turns typed text into a cell of this column. Text that breaks the declared type is refused.
    /// Text that only differs in type from the other cells is refused unless `force` is set.
    pub fn cell(&self, text: &str, force: bool) -> Result<Cell> {
        if text.is_empty() {
            return Ok(Cell::Empty);
        }
        let is_unstorable = |c: char| {
            c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{FFFE}' | '\u{FFFF}')
        };
        if text.replace("\r\n", "\n").contains(is_unstorable)
            || text.encode_utf16().count() > MAX_CHARACTERS
        {
            let limit =
                format!("a cell holds no control characters, and {MAX_CHARACTERS} others at most");
            return Err(refused(format!("{}: {limit}", self.label)));
        }
        let number = self.number(text);
        self.check(text, number.as_ref(), force)?;
        let is_numeric = self.holds_numbers || is_number_type(self.declared);
        // `1.10` is 1.1 only where an amount is expected.
        let is_amount = is_numeric && !(self.holds_ids && text.contains('.'));
        let number =
            number.map(|number| number.to_string()).filter(|plain| is_amount || plain == text);
        let is_exact = |plain: &String| {
            let digits =
                text.trim_matches(['+', '-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
            if plain.contains('.') {
                digits <= MAX_DIGITS || plain == text
            } else {
                digits <= MAX_DIGITS && plain.len() < 16
            }
        };
        let flag = text.to_lowercase().parse::<bool>().ok();
        Ok(match (number, flag) {
            _ if self.holds_dates
                && let Some(days) = days(text) =>
            {
                Cell::DateTime(text.into(), days)
            }
            (Some(_), _)
                if self.is_stored_as_text
                    && self.has_decimal_commas
                    && is_numeric
                    && text.parse::<f64>().is_ok() =>
            {
                Cell::Text(text.replace('.', ","))
            }
            _ if self.is_stored_as_text || self.declared == Some(Declared::Text) => {
                Cell::Text(text.into())
            }
            (Some(plain), _) if is_exact(&plain) => Cell::Number(plain),
            (_, Some(flag)) if self.holds_flags || self.declared == Some(Declared::Bool) => {
                Cell::Flag(flag)
            }
            _ => Cell::Text(text.into()),
        })
    }

    fn number(&self, text: &str) -> Option<Value> {
        // A number cell keeps no spelling, and `101,102` or `50%` may not mean 101102 or 0.5.
        if !self.is_stored_as_text && text.parse::<f64>().is_err() {
            return None;
        }
        let has_comma = self.has_decimal_commas && text.contains(',');
        parse_number(text, DecimalMark::Comma)
            .filter(|_| has_comma)
            .or_else(|| parse_number(text, DecimalMark::Point))
    }

    fn check(&self, text: &str, number: Option<&Value>, force: bool) -> Result<()> {
        let is_none = number.is_none() && self.placeholders.contains(&text.to_lowercase());
        let is_date_time =
            days(text).is_some() || (self.has_non_iso_dates || !self.holds_dates) && is_date(text);
        let is_number = number.is_some() || is_code_number(text);
        let fits = match (self.declared, number) {
            _ if is_none => true,
            (Some(Declared::Integer { is_signed }), Some(Value::Int(number))) => {
                is_signed || *number >= 0
            }
            (Some(Declared::Integer { .. }), _) => {
                number.is_none() && is_number && !text.contains('.')
            }
            (Some(Declared::Decimal), _) => is_number,
            (Some(Declared::Bool), _) => read_flag(text).is_some(),
            (Some(Declared::Other), _) if declares_dates(&self.type_) => {
                is_date_time || is_number && !self.holds_dates
            }
            (Some(Declared::Other), _) if declares_numbers(&self.type_) => {
                let mut items = text.split(|c: char| !c.is_alphanumeric() && c != '.');
                items.all(|item| {
                    is_code_number(item) || item.parse::<f64>().is_ok_and(f64::is_finite)
                })
            }
            _ => true,
        };
        let (label, shown) = (&self.label, one_line(text, 60));
        if !fits {
            return Err(refused(format!(
                "{label} is of type {}, and `{shown}` is not",
                self.type_
            )));
        }
        let held = match () {
            () if force || is_none || self.declared.is_some() => return Ok(()),
            () if self.holds_numbers && !is_number => "numbers",
            () if self.holds_flags && read_flag(text).is_none() => "true and false",
            () if self.holds_dates && !is_date_time => "dates and times, such as 2025-03-01",
            () => return Ok(()),
        };
        Err(needs_force(format!("{label} holds only {held}, and `{shown}` is not such")))
    }
}

impl Cell {
    /// Whether the cell reads as empty.
    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// Whether the cell was read back as it was typed. For a date, that depends on the workbook's
    /// epoch and the cell's style. Other cells are stored unchanged, so they always pass.
    pub fn is_read_as(&self, value: &Value) -> bool {
        let Cell::DateTime(_, planned) = self else { return true };
        value.as_text().and_then(days).is_some_and(|read| (read - planned).abs() * 86_400.0 < 0.5)
    }

    /// Returns the cell's value as text.
    pub fn text(&self) -> &str {
        match self {
            Cell::Empty => "",
            Cell::Text(text) | Cell::Number(text) | Cell::DateTime(text, _) => text,
            Cell::Flag(true) => "true",
            Cell::Flag(false) => "false",
        }
    }
}

/// Converts an ISO date or time to Excel's serial number, which counts the days since 1899-12-30.
/// Excel takes 1900 for a leap year, so dates before March 1900 give `None`. A time with no date is
/// a fraction of one day.
fn days(iso: &str) -> Option<f64> {
    let parts = DATE_TIME.captures(iso).filter(|_| !iso.is_empty())?;
    let [hour, minute, second] = [2, 3, 4].map(|group| {
        parts.get(group).and_then(|digits| digits.as_str().parse::<i32>().ok()).unwrap_or(0)
    });
    let time = f64::from(hour * 3600 + minute * 60 + second) / 86_400.0;
    let Some(day) = parts.get(1) else { return Some(time) };
    let days =
        day.as_str().parse::<Date>().ok()?.duration_since(date(1899, 12, 30)).as_hours() / 24;
    (hour < 24 && days > 60).then_some(days as f64 + time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_become_excels_numbers() {
        assert_eq!(
            ["2024-02-29", "2025-12-31T18:00", "06:00:00"].map(days),
            [Some(45351.0), Some(46022.75), Some(0.25)]
        );
        assert_eq!(
            ["2025-02-29", "2025-13-01", "1899-01-01", "2025-03-01 25:00", "soon"].map(days),
            [None; 5]
        );
    }
}
