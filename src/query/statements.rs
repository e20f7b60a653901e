//! Finds the statements in a text. They are either in angle brackets, as a model writes them in its
//! prose, or one on each line.

use super::lex::{closing_quotes, read_string, to_half_width};
use super::parse::SOURCES;

/// Returns the statements in angle brackets if there are any, and otherwise the lines that are not
/// comments. A `|` at the start or the end of a line joins that line to its neighbour.
pub fn statements(text: &str) -> Vec<String> {
    let bracketed = bracketed(text);
    if !bracketed.is_empty() {
        return bracketed;
    }
    let mut found: Vec<String> = Vec::new();
    for line in
        text.lines().map(|line| line.trim_start_matches('\u{feff}').trim().trim_end_matches(';'))
    {
        let is_comment =
            line.is_empty() || ["#", "//", "```"].iter().any(|mark| line.starts_with(mark));
        match found.last_mut() {
            _ if is_comment => {}
            Some(last) if line.starts_with('|') || last.ends_with('|') => last.extend([" ", line]),
            _ => found.push(line.to_owned()),
        }
    }
    found
}

/// Returns the statements that stand in angle brackets, without the brackets.
pub fn bracketed(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some((at, open)) =
        rest.char_indices().find(|(_, character)| to_half_width(*character) == '<')
    {
        let line_so_far = text[..text.len() - rest.len() + at]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start();
        rest = &rest[at + open.len_utf8()..];
        // In `search("<b>(x)")` the bracket is part of a plain statement.
        let is_in_plain_statement = found.is_empty()
            && (is_call(line_so_far)
                && line_so_far.starts_with(|c: char| c.is_ascii() || c == '通')
                || line_so_far.starts_with('|'));
        // In `hp<max(0, armour)` the bracket is a less-than sign.
        let follows_operand =
            line_so_far.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')');
        if (names_source(rest) || is_call(rest) && !follows_operand) && !is_in_plain_statement {
            let length = statement_length(rest);
            found.push(rest[..length].trim().replace('\n', " "));
            rest = &rest[length..];
        }
    }
    found
}

/// Whether a text begins with a source. Small mistakes are accepted, so that the parser gets to
/// report them.
fn names_source(text: &str) -> bool {
    let text = text.trim_start_matches(' ');
    let after_name = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
    let name = text[..text.len() - after_name.len()].replace('-', "_");
    let opens_argument = |next: char| to_half_width(next) == '(' || closing_quotes(next).is_some();
    SOURCES.contains(&name.as_str())
        && after_name.trim_start_matches([' ', '\u{3000}', ':', '=']).starts_with(opens_argument)
}

/// Whether a text begins with a name and an opening bracket.
fn is_call(text: &str) -> bool {
    let after_name = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    after_name.len() < text.len()
        && after_name.trim_start_matches([' ', '\u{3000}']).starts_with(['(', '（'])
}

/// Returns the number of bytes before the closing angle bracket. A broken statement ends with its
/// line, so that it is reported and not skipped.
fn statement_length(text: &str) -> usize {
    let (mut at, mut depth) = (0, 0_i32);
    let line_end = text.find('\n').unwrap_or(text.len());
    while let Some(character) = text[at..].chars().next() {
        let length = match closing_quotes(character) {
            Some(closers) => {
                read_string(text[at..].lines().next().unwrap_or_default(), character, closers)
                    .map(|(_, length)| length)
            }
            None => Some(character.len_utf8()),
        };
        let Some(length) = length else { break };
        match to_half_width(character) {
            '(' => depth += 1,
            ')' => depth -= 1,
            '>' if depth <= 0 => return at,
            '\n' if depth <= 0 && !text[at..].trim_start().starts_with('|') => return at,
            _ => {}
        }
        at += length;
    }
    text[..line_end].rfind(['>', '＞']).filter(|_| depth > 0).unwrap_or(line_end)
}
