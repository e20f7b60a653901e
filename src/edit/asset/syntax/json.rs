//! JSON.

use itertools::Itertools;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use crate::edit::asset::item::{Item, Layout, Spot, Syntax};
use crate::edit::asset::literal::Literal;
use crate::edit::refused;
use crate::util::error::Result;

/// Parses JSON, which may have comments, or one value on each line.
pub fn parse(text: &str) -> Result<Item> {
    let part = |start: usize, part: &str| {
        let parsed = jsonc_parser::parse_to_ast(part, &Default::default(), &Default::default());
        let value =
            parsed.map_err(|error| refused(format!("it is not valid JSON: {error}")))?.value;
        Ok(value.map(|value| item(value, start)))
    };
    let by_line = |whole| {
        let starts = text
            .split_inclusive('\n')
            .scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        let lines: Result<Vec<_>> =
            starts.filter_map(|(start, line)| part(start, line).transpose()).collect();
        lines.map(|lines| Item::list(0..text.len(), Layout::Lines, lines)).map_err(|_| whole)
    };
    part(0, text).map(Option::unwrap_or_default).or_else(by_line)
}

fn item(value: Value<'_>, offset: usize) -> Item {
    let span = offset + value.start()..offset + value.end();
    match value {
        Value::StringLit(text) => Item::leaf(span, Literal::text(text.value)),
        Value::NumberLit(number) => Item::leaf(span, Literal::number(number.value)),
        Value::BooleanLit(flag) => Item::leaf(span, Literal::Bool(flag.value)),
        Value::NullKeyword(_) => Item::leaf(span, Literal::Null),
        Value::Array(array) => Item::list(
            span,
            Layout::Commas,
            array.elements.into_iter().map(|own| item(own, offset)).collect(),
        ),
        Value::Object(object) => {
            let members = object.properties.into_iter();
            let members = members.map(|own| {
                item(own.value, offset).under(own.name.as_str(), offset + own.range.start)
            });
            Item::map(span, Layout::Commas, members.collect())
        }
    }
}

/// Writes JSON as one file has it.
pub struct Json {
    /// One level of indentation. It is empty if the file has none.
    unit: String,
    colon: &'static str,
    escapes_unicode: bool,
    /// Whether even a list of scalars has a line for each item.
    pub breaks_all_lists: bool,
}

impl Json {
    pub fn like(text: &str) -> Json {
        let second = text.lines().nth(1).unwrap_or_default();
        let is_tight = text.split_once("\":").is_some_and(|(_, rest)| !rest.starts_with(' '));
        Json {
            unit: second[..second.len() - second.trim_start().len()].into(),
            colon: if is_tight { ":" } else { ": " },
            escapes_unicode: text.is_ascii() && text.contains("\\u"),
            breaks_all_lists: false,
        }
    }

    fn quoted(&self, text: &str) -> String {
        let quoted = serde_json::Value::from(text).to_string();
        let escaped = |unit: u16| {
            if unit < 0x80 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") }
        };
        if self.escapes_unicode { quoted.encode_utf16().map(escaped).collect() } else { quoted }
    }

    /// Writes a value whose line begins with `indent`, or with `None` on one line.
    pub fn write(&self, value: &Literal, indent: Option<&str>) -> String {
        let is_flat = matches!(value, Literal::List(items) if !self.breaks_all_lists && !items.iter().any(Literal::is_nested));
        let inner = indent
            .filter(|_| !self.unit.is_empty() && !is_flat)
            .map(|indent| format!("{indent}{}", self.unit));
        let write = |value| self.write(value, inner.as_deref());
        let (brackets, parts): (_, Vec<_>) = match value {
            Literal::Null | Literal::Foreign => return "null".into(),
            Literal::Text(text) => return self.quoted(text),
            Literal::Map(pairs) => (
                ["{", "}"],
                pairs
                    .iter()
                    .map(|(key, value)| [self.quoted(key), write(value)].join(self.colon))
                    .collect(),
            ),
            Literal::List(items) | Literal::Call(_, items) => {
                (["[", "]"], items.iter().map(write).collect())
            }
            other => return other.spelling().into(),
        };
        match inner.as_deref().zip(indent).filter(|_| !parts.is_empty()) {
            Some((inner, indent)) => brackets.join(&format!(
                "\n{inner}{}\n{indent}",
                parts.iter().format(&format!(",\n{inner}"))
            )),
            None => brackets.join(&parts.join(&self.colon.replace(':', ","))),
        }
    }
}

impl Syntax for Json {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        let is_compact =
            spot.old.starts_with(['[', '{']) && spot.old.len() > 2 && !spot.old.contains('\n');
        let has_own_line =
            spot.column == spot.indent().len() && spot.outer != Layout::Lines && !is_compact;
        let text = self.write(value, Some(spot.indent()).filter(|_| has_own_line));
        if spot.old.contains("\\/") { text.replace('/', "\\/") } else { text }
    }

    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String {
        key.map(|key| self.quoted(key) + self.colon).unwrap_or_default() + &self.value(value, spot)
    }
}
