//! Writes values as Unity does.

use itertools::Itertools;

use crate::edit::asset::literal::Literal;
use crate::edit::asset::syntax::yaml::{Style, can_be_plain};

/// Unity breaks a line at the first space past this column.
const WIDTH: usize = 80;

pub struct UnityStyle {
    /// Some versions break a long reference too, and others do not.
    breaks_references: bool,
}

impl UnityStyle {
    pub fn like(text: &str) -> UnityStyle {
        let is_unbroken = |line: &str| line.find(", type: ").is_some_and(|comma| comma >= WIDTH);
        UnityStyle { breaks_references: !text.lines().any(is_unbroken) }
    }

    fn map(&self, pairs: &[(String, Literal)], column: usize, indent: usize) -> String {
        let mut text = String::from("{");
        for (index, (key, value)) in pairs.iter().enumerate() {
            if index > 0 {
                let is_full =
                    self.breaks_references && !text.contains('\n') && column + text.len() >= WIDTH;
                text += &if is_full { format!(",\n{}", " ".repeat(indent)) } else { ", ".into() };
            }
            text += &format!("{key}: {}", value.spelling());
        }
        text + "}"
    }
}

impl Style for UnityStyle {
    fn inline(&self, value: &Literal, _: &str, column: usize, indent: usize) -> Option<String> {
        let is_on_one_line = |key: &str| key.len() == 1 && "xyzwrgba".contains(key);
        Some(match value {
            Literal::Null | Literal::Foreign => "{fileID: 0}".into(),
            Literal::Bool(flag) => u8::from(*flag).to_string(),
            Literal::Text(text) => scalar(text, column, indent),
            Literal::Call(width, items) => {
                let bytes =
                    |item: &Literal| item.spelling().parse::<i128>().unwrap_or(0).to_le_bytes();
                let bytes = items
                    .iter()
                    .flat_map(|item| bytes(item).into_iter().take(width.parse().unwrap_or(4)));
                bytes.map(|byte| format!("{byte:02x}")).collect()
            }
            Literal::List(items) => items.is_empty().then_some("[]")?.into(),
            Literal::Map(pairs)
                if value.get("fileID").is_some()
                    || pairs.iter().all(|(key, own)| is_on_one_line(key) && !own.is_nested()) =>
            {
                self.map(pairs, column, indent)
            }
            Literal::Map(_) => return None,
            Literal::Number(text) | Literal::Raw(text) => text.clone(),
        })
    }
}

/// A text as Unity writes it, which begins in `column`.
pub fn scalar(text: &str, column: usize, indent: usize) -> String {
    let needs_escapes = text.contains(|c: char| !c.is_ascii() || c.is_control() && c != '\n')
        || text.contains(" \n")
        || text.contains("\n ");
    let escaped = |unit: u16| match unit {
        0x22 | 0x5C => format!("\\{}", char::from(unit as u8)),
        0x09 => "\\t".into(),
        0x0A => "\\n".into(),
        0x0D => "\\r".into(),
        0x20..0x7F => char::from(unit as u8).into(),
        ..=0xFF => format!("\\x{unit:02X}"),
        _ => format!("\\u{unit:04X}"),
    };
    let character = |c: char| {
        u16::try_from(u32::from(c)).map_or_else(|_| format!("\\U{:08X}", u32::from(c)), escaped)
    };
    let quoted = match () {
        () if needs_escapes => format!("\"{}\"", text.chars().map(character).format("")),
        () if can_be_plain(text) => text.to_owned(),
        () => format!("'{}'", text.replace('\'', "''")),
    };
    folded(&quoted, column, indent)
}

/// Breaks long lines at single spaces, and doubles the text's own line breaks, as YAML needs.
fn folded(text: &str, mut column: usize, indent: usize) -> String {
    let (bytes, mut lines) = (text.as_bytes(), String::new());
    for (at, sign) in text.char_indices() {
        let (before, after) = (at.checked_sub(1).map(|at| bytes[at]), bytes.get(at + 1).copied());
        let is_last = at + 2 >= bytes.len();
        let is_break = sign == ' '
            && column > WIDTH
            && at > 1
            && !is_last
            && before != Some(b' ')
            && after != Some(b' ');
        if sign != '\n' && !is_break {
            lines.push(sign);
            column += 1;
            continue;
        }
        lines.push_str(if sign == '\n' && before != Some(b'\n') { "\n\n" } else { "\n" });
        column = if after == Some(b'\n') || is_last && after == Some(b'\'') { 0 } else { indent };
        lines.push_str(&" ".repeat(column));
    }
    lines
}
