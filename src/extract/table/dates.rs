//! Parses dates as people write them, and converts them to ISO 8601.

use jiff::civil::Date;

use crate::config::DateOrder;
use crate::record::naming::DateName;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date's ISO form under each order of day and month. The two differ only for a date such as
/// `03/04/2025`.
pub struct ParsedDate {
    /// The date if the day comes first, or `None` if that gives no valid date.
    pub day_first: Option<String>,
    /// The date if the month comes first, or `None` if that gives no valid date.
    pub month_first: Option<String>,
    /// How surely the text is meant as a date.
    pub confidence: Confidence,
}

/// How surely a text is meant as a date. Games also write levels as `10/20/30` and drops as
/// `2001-1-10`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Three small numbers: `10/20/30`.
    #[default]
    Doubtful,
    /// With a full year or a leading zero: `2025/3/4`, `03/04/25`.
    Likely,
    /// Two digits each before a full year: `25/12/2025`.
    FullWidth,
    /// With a month's name, a time of day, or both a full year and a leading zero: `25/03/2025`.
    Certain,
}

impl Confidence {
    /// Whether a column holds dates, given the confidence of its surest cell and what its name
    /// says. `is_mixed` says that some other cells are not dates.
    pub fn suffices(self, name: DateName, is_mixed: bool) -> bool {
        match name {
            DateName::Date => true,
            DateName::DateOrDuration => self >= Confidence::Likely,
            DateName::Other => {
                self == Confidence::Certain || self == Confidence::FullWidth && !is_mixed
            }
        }
    }

    fn of(date: &str, parts: [&str; 3], has_time: bool) -> Confidence {
        let (has_year, has_zero) = (
            parts.iter().any(|part| part.len() == 4),
            parts.iter().any(|part| part.len() == 2 && part.starts_with('0')),
        );
        match parts.map(str::len) {
            _ if has_time || date.contains(char::is_alphabetic) || has_year && has_zero => {
                Confidence::Certain
            }
            // A round number is more likely an amount.
            [2, 2, 4] if !parts[2].ends_with("00") => Confidence::FullWidth,
            _ if has_year || has_zero => Confidence::Likely,
            _ => Confidence::Doubtful,
        }
    }
}

impl ParsedDate {
    /// Returns the date under an order. With no order, both readings have to agree.
    pub fn under(self, order: Option<DateOrder>) -> Option<String> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|date| Some(date) == self.month_first.as_ref()),
        }
    }
}

/// Whether a text can be read as a date.
pub fn is_date(text: &str) -> bool {
    read(text).is_some()
}

/// Parses a date with an optional time. At least one reading of the result is valid.
pub fn read(text: &str) -> Option<ParsedDate> {
    if !(6..=40).contains(&text.len()) || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (date, time) = split_time(text)?;
    let parts: Vec<&str> = date
        .split(['-', '/', '.', ' ', ',', '年', '月', '日'])
        .filter(|part| !part.is_empty())
        .collect();
    let [a, b, c] = parts[..] else { return None };
    let confidence = Confidence::of(date, [a, b, c], date.len() < text.len());
    let both = |year: &str, month: u32, day: u32| {
        let date = iso(year, month, day, &time)?;
        Some(ParsedDate { day_first: Some(date.clone()), month_first: Some(date), confidence })
    };
    let number = |part: &str| {
        let digits = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| part.strip_suffix(ending))
            .unwrap_or(part);
        digits.parse::<u32>().ok().filter(|_| part.len() <= 4)
    };
    let month = |part: &str| {
        MONTHS
            .iter()
            .position(|name| part.len() >= 3 && name.starts_with(&part.to_lowercase()))
            .map(|index| index as u32 + 1)
    };
    match (number(a), number(b), number(c)) {
        (Some(day), None, Some(_)) => both(c, month(b)?, day),
        (None, Some(day), Some(_)) => both(c, month(a)?, day),
        // Numbers with only commas or spaces between them are a list, and `1.2.10` is a version.
        _ if date.contains(',') || !date.contains(['-', '/', '.', '年']) => None,
        (Some(_), Some(month), Some(day)) if a.len() == 4 => both(a, month, day),
        (Some(day), Some(month), Some(_)) if date.contains('.') => {
            both(c, month, day).filter(|_| c.len() == 4)
        }
        (Some(first), Some(second), Some(_))
            if c.len() == 4 || date.contains('/') && c.len() == 2 =>
        {
            let readings = ParsedDate {
                day_first: iso(c, second, first, &time),
                month_first: iso(c, first, second, &time),
                confidence,
            };
            (readings.day_first.is_some() || readings.month_first.is_some()).then_some(readings)
        }
        _ => None,
    }
}

/// Splits a text into its date, and its time as an ISO suffix. Midnight is left out, because a
/// workbook cannot tell it from no time.
fn split_time(text: &str) -> Option<(&str, String)> {
    let Some(colon) = text.find(':') else { return Some((text, String::new())) };
    let (date, _) = text[..colon].rsplit_once([' ', 'T'])?;
    let clock = text[date.len() + 1..].to_lowercase();
    let (digits, half) = clock
        .strip_suffix("am")
        .map(|rest| (rest, Some(0)))
        .or(clock.strip_suffix("pm").map(|rest| (rest, Some(12))))
        .unwrap_or((&clock, None));
    let numbers: Vec<u32> = digits
        .trim()
        .split(':')
        .map(|part| part.parse().ok().filter(|number| *number < 60))
        .collect::<Option<_>>()?;
    let (hour, minute, second) = (
        half.map_or(numbers[0], |half| numbers[0] % 12 + half),
        *numbers.get(1)?,
        numbers.get(2).copied().unwrap_or(0),
    );
    let time = if hour + minute + second == 0 {
        String::new()
    } else {
        format!("T{hour:02}:{minute:02}:{second:02}")
    };
    (hour < 24 && numbers.len() <= 3).then_some((date, time))
}

fn iso(year: &str, month: u32, day: u32, time: &str) -> Option<String> {
    let year = match (year.len(), year.parse::<u16>().ok()?) {
        // Excel's own rule for two digits.
        (2, short) => short + if short < 30 { 2000 } else { 1900 },
        (4, year @ 1900..=2200) => year,
        _ => return None,
    };
    let date = Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(format!("{date}{time}"))
}
