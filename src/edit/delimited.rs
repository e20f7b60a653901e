//! Applies a plan to CSV or other delimited text. Cells outside the plan stay unchanged, character
//! for character.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::plan::SheetPlan;
use super::{Text, refused};
use crate::extract::sheets::Dialect;
use crate::util::error::Result;

/// One row of the file, with its quotes and its line ending as they are written.
#[derive(Clone, Default)]
struct Line {
    fields: Vec<String>,
    end: String,
}

/// Returns the file's text with the plan applied.
pub fn edit(file: &Text, dialect: Dialect, plan: &SheetPlan) -> Result<String> {
    let whole = file.text.trim_end_matches(['\u{1A}', '\0']);
    let (head, body) = whole.split_at(dialect.skipped_bytes);
    let old = split(body, dialect);
    let is_open_ended = old.last().is_some_and(|last| last.end.is_empty());
    let mut lines: BTreeMap<u32, Line> =
        (0..).zip(old).filter_map(|(row, line)| Some((plan.moves.row(row)?, line))).collect();
    for (&(row, column), write) in &plan.writes {
        let template =
            write.template.and_then(|(row, _)| lines.get(&row)).cloned().unwrap_or_default();
        let line = lines.entry(row).or_default();
        let width = if write.is_in_new_row && write.template.is_some_and(|(own, _)| own != row) {
            template.fields.len()
        } else {
            0
        };
        line.fields.resize(line.fields.len().max(width).max(column as usize + 1), String::new());
        let neighbour = write.template.and_then(|(_, column)| template.fields.get(column as usize));
        let example = Some(&line.fields[column as usize])
            .filter(|own| !own.is_empty())
            .or(neighbour)
            .map_or("", String::as_str);
        line.fields[column as usize] =
            field(write.value.as_ref().unwrap_or(&Cell::Empty), example, dialect)?;
    }
    let (mut text, count) =
        (head.to_owned(), lines.last_key_value().map_or(0, |(last, _)| last + 1));
    let usual_end = file.line_end();
    for row in 0..count {
        let Line { fields, end } = lines.remove(&row).unwrap_or_default();
        text += &fields.join(&char::from(dialect.separator).to_string());
        text += match end.as_str() {
            _ if is_open_ended && row + 1 == count => "",
            "" => usual_end,
            own => own,
        };
    }
    Ok(text + &file.text[whole.len()..])
}

/// Whether a spreadsheet program would run `text` as a formula, which quoting does not prevent.
/// Signed numbers and lists of them do not count.
pub fn is_formula(text: &str) -> bool {
    let opens = |signs: &[char]| text.trim_start().starts_with(signs);
    let is_numbers = text
        .split([',', ';', '|'])
        .all(|item| item.trim_end_matches('%').trim().parse::<f64>().is_ok_and(f64::is_finite));
    opens(&['=', '@', '＝', '＠']) || opens(&['+', '-', '＋', '－']) && !is_numbers && text != "-"
}

/// Writes a cell as a field. The field is quoted where its text requires that, and where `example`,
/// a comparable field of the file, is quoted without need.
fn field(cell: &Cell, example: &str, dialect: Dialect) -> Result<String> {
    let (text, separator) = (cell.text(), char::from(dialect.separator));
    let needs_quotes = |text: &str| {
        text.contains([separator, '\n'])
            || text.starts_with('"')
            || separator != '\t' && text.contains('"')
    };
    if !dialect.has_quoting && text.contains([separator, '\n']) {
        return Err(refused(
            "the file quotes nothing, so a cell cannot hold a tab or a line break",
        ));
    }
    let is_always_quoted = example
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .is_some_and(|inner| !needs_quotes(inner) && !inner.contains('"'));
    Ok(if dialect.has_quoting && (is_always_quoted || needs_quotes(text)) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    })
}

fn split(text: &str, dialect: Dialect) -> Vec<Line> {
    let (bytes, mut lines, mut line) = (text.as_bytes(), Vec::new(), Line::default());
    let (mut start, mut at, mut is_quoted) = (0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied();
        match byte {
            b'"' if is_quoted && next == Some(b'"') => at += 1,
            b'"' if is_quoted || at == start && dialect.has_quoting => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'\n' => {
                let field = text[start..at].trim_end_matches('\r');
                line.fields.push(field.into());
                line.end = text[start + field.len()..=at].into();
                lines.push(std::mem::take(&mut line));
                start = at + 1;
            }
            _ if byte == dialect.separator => {
                line.fields.push(text[start..at].into());
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    if start < text.len() || !line.fields.is_empty() {
        line.fields.push(text[start..].into());
        lines.push(line);
    }
    lines
}
