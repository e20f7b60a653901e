//! Parses numbers as people write them.

use crate::record::Value;
use crate::record::declared::Declared;

/// The suffix after the text of a formula that has no cached value.
pub const UNCALCULATED_MARK: &str = " (uncalculated)";

/// Whether a value is a formula that has no cached value.
pub fn is_uncalculated(value: &Value) -> bool {
    value.as_text().is_some_and(|text| text.starts_with('=') && text.ends_with(UNCALCULATED_MARK))
}

/// The character before a number's fraction. The other character, spaces and apostrophes may group
/// thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What one cell shows about its file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// The cell is the same number with either mark.
    Plain,
    /// The cell is a number only with this mark.
    Only(DecimalMark),
    /// The cell, such as `1,234` or `1.234`, is a different number with each mark.
    Ambiguous(DecimalMark),
}

/// Returns what a text shows about the decimal mark, or `None` if it is not a number.
pub fn evidence(text: &str) -> Option<Evidence> {
    if !text.ends_with(|c: char| c.is_numeric() || c == '%') {
        return None;
    }
    match (parse(text, DecimalMark::Point), parse(text, DecimalMark::Comma)) {
        (Some(a), Some(b)) if a == b => Some(Evidence::Plain),
        (Some(_), Some(_)) => Some(Evidence::Ambiguous(if text.contains('.') {
            DecimalMark::Point
        } else {
            DecimalMark::Comma
        })),
        (Some(_), None) => Some(Evidence::Only(DecimalMark::Point)),
        (None, Some(_)) => Some(Evidence::Only(DecimalMark::Comma)),
        (None, None) => None,
    }
}

/// Whether a declared type is an integer or a decimal.
pub fn is_number_type(declared: Option<Declared>) -> bool {
    matches!(declared, Some(Declared::Integer { .. } | Declared::Decimal))
}

/// Whether a value is a number, or text that could be one.
pub fn is_numeric(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Float(_))
        || value.as_text().is_some_and(|text| {
            text.bytes().all(|byte| byte.is_ascii_digit()) || evidence(text).is_some()
        })
}

/// Parses a number. Returns `None` for other text, and for a number whose digits would not survive,
/// such as `007` or one of twenty digits.
pub fn parse(text: &str, mark: DecimalMark) -> Option<Value> {
    // A Chinese or Japanese keyboard types digits in full width.
    if text.ends_with(|c: char| ('０'..='９').contains(&c)) {
        let narrow = |c: char| {
            if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xFEE0) as u8) } else { c }
        };
        return parse(&text.chars().map(narrow).collect::<String>(), mark);
    }
    if let Some(percent) = text.strip_suffix('%') {
        return format!("{}e-2", parse(percent.trim_end(), mark)?)
            .parse::<f64>()
            .ok()
            .map(Value::from);
    }
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    let (mantissa, exponent) = unsigned
        .split_once(['e', 'E'])
        .filter(|(_, exponent)| exponent.starts_with(['+', '-']))
        .unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa
        .split_once(decimal)
        .map_or((mantissa, None), |(whole, fraction)| (whole, Some(fraction)));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{A0}', '\u{202F}', '\'', '’']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let is_valid = groups.iter().all(|group| is_digits(group))
        && (groups.len() == 1 || is_grouped)
        && fraction.map_or(!whole.is_empty(), |part| !part.is_empty() && is_digits(part));
    if !is_valid || whole.len() > 1 && whole.starts_with('0') {
        return None;
    }
    let digits =
        format!("{}{}", if text.starts_with(['-', '−']) { "-" } else { "" }, groups.concat());
    match (fraction, exponent) {
        (None, "0") => digits.parse().ok().map(Value::Int),
        _ => format!("{digits}.{}e{exponent}", fraction.unwrap_or("0"))
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(Value::from),
    }
}
