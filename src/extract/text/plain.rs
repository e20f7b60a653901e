//! Splits text of no known format at its headings, or into parts of about a screen if it has none.

use super::{Heading, Sections, add_sections};
use crate::extract::builder::Builder;

/// A part ends at the first blank line after this many lines, or else after three times as many.
const PART_LINES: usize = 50;

struct Line<'a> {
    start: usize,
    end: usize,
    text: &'a str,
}

/// Adds the sections of a plain text.
pub fn extract(text: &str, builder: &mut Builder) -> Sections {
    let mut end = 0;
    let lines: Vec<Line<'_>> = text
        .split_inclusive('\n')
        .map(|line| {
            end += line.len();
            Line { start: end - line.len(), end, text: line.trim_end() }
        })
        .collect();
    let headings = headings(&lines);
    add_sections(text, &if headings.is_empty() { parts(&lines) } else { headings }, builder)
}

fn headings(lines: &[Line<'_>]) -> Vec<Heading> {
    // As in reStructuredText, an underline's level is the order in which its character first
    // appears.
    let mut underlines = Vec::new();
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.text.len() > 120 || !line.text.starts_with(char::is_alphanumeric) {
            continue;
        }
        let stands_apart =
            index == 0 || lines[index - 1].text.is_empty() || rule(lines[index - 1].text).is_some();
        let underline = lines.get(index + 1).and_then(|next| Some((rule(next.text)?, next.end)));
        let (level, body_start_byte) = match underline.filter(|_| stands_apart) {
            Some((mark, end)) => {
                if !underlines.contains(&mark) {
                    underlines.push(mark);
                }
                (underlines.iter().take_while(|known| **known != mark).count() as u8 + 1, end)
            }
            None => match chapter_level(line.text) {
                Some(level) => (level, line.end),
                None => continue,
            },
        };
        found.push(Heading::new(level, line.text, line.start..body_start_byte));
    }
    found
}

fn rule(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(|mark| "=-~*^".contains(*mark))?;
    (line.len() >= 3 && line.chars().all(|character| character == mark)).then_some(mark)
}

/// The level of a line that begins with `第一章` or `一、`, as the parts of Chinese and Japanese notes
/// do.
fn chapter_level(line: &str) -> Option<u8> {
    let numbered = line.strip_prefix('第').unwrap_or(line);
    let rest = numbered.trim_start_matches(|character| "一二三四五六七八九十".contains(character));
    match rest.chars().next().filter(|_| rest.len() < numbered.len() && !line.ends_with('。'))? {
        '章' => Some(1),
        '节' | '節' | '、' => Some(2),
        _ => None,
    }
}

fn parts(lines: &[Line<'_>]) -> Vec<Heading> {
    let mut found = Vec::new();
    let mut length = usize::MAX;
    let mut after_blank = true;
    for line in lines {
        if !line.text.is_empty()
            && (after_blank && length >= PART_LINES || length >= PART_LINES * 3)
        {
            let title = format!("Part {}", found.len() + 1);
            found.push(Heading::new(1, &title, line.start..line.start));
            length = 0;
        }
        length = length.saturating_add(1);
        after_blank = line.text.is_empty();
    }
    found
}
