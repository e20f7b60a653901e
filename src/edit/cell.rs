//! Checks a typed text against its column, and decides what sort of cell it becomes.

use std::sync::LazyLock;

use jiff::civil::{Date, date};
use regex::Regex;

use super::{needs_force, refused};
use crate::extract::sheets::{
    DecimalMark, Declared, Located, declares_dates, declares_numbers, is_code_number, is_date,
    is_uncalculated, parse_number, read_flag, type_of,
};
use crate::record::Value;
use crate::record::naming::{is_id_like, is_no_reference};
use crate::util::error::Result;
use crate::util::text::one_line;

/// Excel's limits: of a cell's text, and of the digits that a number keeps.
const MAX_CHARACTERS: usize = 32_767;
const MAX_DIGITS: usize = 15;
const SAMPLE_ROWS: usize = 2000;

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^(\d{4}-\d\d-\d\d)?(?:(?:^|[T ])(\d\d):([0-5]\d)(?::([0-5]\d))?)?$")
        .expect("it is valid")
});

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    /// With a point before its fraction.
    Number(String),
    Flag(bool),
    /// An ISO date or time, and the days since Excel's usual epoch.
    Moment(String, f64),
}

/// What a column says of itself, and what it holds.
pub struct ColumnProfile {
    label: String,
    type_: String,
    declared: Option<Declared>,
    holds_ids: bool,
    holds_numbers: bool,
    holds_flags: bool,
    holds_moments: bool,
    /// It has dates in another spelling than ISO's.
    spells_moments: bool,
    /// The words and signs that it has for "none", in lower case.
    placeholders: Vec<String>,
    /// Even its numbers are text, as all are in a text file.
    is_stored_as_text: bool,
    has_decimal_commas: bool,
}

impl ColumnProfile {
    pub fn of(located: &Located, index: usize, label: String) -> ColumnProfile {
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
            holds_moments: all(&|value| value.as_text().is_some_and(|text| days(text).is_some())),
            spells_moments: values.iter().any(|value| matches!(value, Value::Written(_))),
            placeholders: placeholders
                .iter()
                .map(|value| value.to_string().to_lowercase())
                .collect(),
            is_stored_as_text: located.stored_as_text[index],
            has_decimal_commas: rows().flat_map(|row| &row.cells).any(has_comma),
        }
    }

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
        let is_numeric = self.holds_numbers
            || matches!(self.declared, Some(Declared::Integer { .. } | Declared::Decimal));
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
            _ if self.holds_moments
                && let Some(days) = days(text) =>
            {
                Cell::Moment(text.into(), days)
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
        let is_moment =
            days(text).is_some() || (self.spells_moments || !self.holds_moments) && is_date(text);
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
                is_moment || is_number && !self.holds_moments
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
            () if self.holds_moments && !is_moment => "dates and times, such as 2025-03-01",
            () => return Ok(()),
        };
        Err(needs_force(format!("{label} holds only {held}, and `{shown}` is not such")))
    }
}

impl Cell {
    /// Whether it reads as an empty cell.
    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// Whether a date comes back as it was typed, which depends on the workbook's epoch and the
    /// cell's style. Other cells are stored as they are.
    pub fn is_read_as(&self, value: &Value) -> bool {
        let Cell::Moment(_, meant) = self else { return true };
        value.as_text().and_then(days).is_some_and(|read| (read - meant).abs() * 86_400.0 < 0.5)
    }

    pub fn text(&self) -> &str {
        match self {
            Cell::Empty => "",
            Cell::Text(text) | Cell::Number(text) | Cell::Moment(text, _) => text,
            Cell::Flag(true) => "true",
            Cell::Flag(false) => "false",
        }
    }
}

/// Since 1899-12-30, which is right from March 1900 on. A time alone is a part of one day.
fn days(iso: &str) -> Option<f64> {
    let parts = MOMENT.captures(iso).filter(|_| !iso.is_empty())?;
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
