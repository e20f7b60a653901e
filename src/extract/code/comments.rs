//! Finds the comment that documents a definition or a file.
//!
//! This works on the text, because comments may be blanked before parsing, and grammars attach
//! them in odd places.

use std::ops::Range;

use crate::config::language::Comments;
use crate::util::text::is_listed;

/// A comment that documents a definition.
pub struct Comment {
    /// The words, without comment marks.
    pub text: String,
    /// The bytes from the comment to the definition, or from the definition to the comment's end.
    pub span: Range<usize>,
}

/// A definition that starts further right than this shares its line with others, as in minified
/// code.
const MAX_COLUMN: usize = 200;
const MAX_DOC_BYTES: usize = 4000;

/// The comment on the lines just above `span`, or else the one after it on its last line.
pub fn of_definition(source: &str, span: &Range<usize>, syntax: &Comments) -> Option<Comment> {
    above(source, span.start, syntax).or_else(|| behind(source, span.end, syntax))
}

/// The first comment before `first_definition_byte` that is not a licence or a line for tools.
pub fn of_file(source: &str, first_definition_byte: usize, syntax: &Comments) -> Option<String> {
    let head = &source[..source.floor_char_boundary(first_definition_byte.min(4000))];
    let mut at = 0;
    while at < head.len() {
        let rest = &head[at..];
        let length = match &syntax.block {
            Some((open, close)) if rest.starts_with(open) => rest.find(close)? + close.len(),
            _ => rest
                .split_inclusive('\n')
                .take_while(|line| is_line_comment(line, syntax))
                .map(str::len)
                .sum(),
        };
        let text = clean(&rest[..length], syntax);
        let lower = text.to_lowercase();
        if !text.is_empty()
            && !is_listed(
                "strict nonstrict nocheck native",
                text.lines().next().unwrap_or_default(),
            )
            && !["copyright", "license", "licence", "coding:", "/usr/"]
                .iter()
                .any(|word| lower.contains(word))
        {
            return Some(text);
        }
        at += if length > 0 { length } else { rest.find('\n')? + 1 };
    }
    None
}

/// The comment, as written, above the line that holds `byte`.
pub fn above_line<'t>(source: &'t str, byte: usize, syntax: &Comments) -> Option<&'t str> {
    let window = source.as_bytes().get(byte.saturating_sub(MAX_COLUMN)..byte)?;
    let line_start = byte - window.len() + memchr::memrchr(b'\n', window)? + 1;
    source.get(above(source, line_start, syntax)?.span)
}

/// The comment, as written, that follows `end` on its line.
pub fn behind_on_line<'t>(source: &'t str, end: usize, syntax: &Comments) -> Option<&'t str> {
    source.get(behind(source, end, syntax)?.span)
}

fn is_line_comment(line: &str, syntax: &Comments) -> bool {
    !syntax.line.is_empty() && line.trim_start().starts_with(&syntax.line)
}

fn above(source: &str, start: usize, syntax: &Comments) -> Option<Comment> {
    let before = source.get(..start)?;
    let indent = before
        .bytes()
        .rev()
        .take(MAX_COLUMN)
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    let before = before[..start - indent].strip_suffix('\n')?;
    let last_line = before.rsplit('\n').next()?;
    let comment_start = match &syntax.block {
        Some((open, close))
            if last_line.trim_end().ends_with(close) && !is_line_comment(last_line, syntax) =>
        {
            let window = before.ceil_char_boundary(before.len().saturating_sub(MAX_DOC_BYTES * 2));
            let opened = window + before[window..].rfind(open)?;
            let is_whole = before[opened..].matches(close).count() == 1;
            (is_whole && before[..opened].rsplit('\n').next()?.trim().is_empty())
                .then_some(opened)?
        }
        _ => {
            let lines = before.rsplit('\n').take_while(|line| is_line_comment(line, syntax));
            before.len() + 1 - lines.map(|line| line.len() + 1).sum::<usize>()
        }
    };
    let text = clean(before.get(comment_start..)?, syntax);
    (!text.is_empty()).then_some(Comment { text, span: comment_start..start })
}

fn behind(source: &str, end: usize, syntax: &Comments) -> Option<Comment> {
    let comment = source.get(end..)?.trim_start_matches([' ', '\t', ';', ',']);
    let is_block = syntax.block.as_ref().is_some_and(|(open, _)| comment.starts_with(open));
    if !is_block && (syntax.line.is_empty() || !comment.starts_with(&syntax.line)) {
        return None;
    }
    let line = comment.lines().next()?;
    let text = clean(line, syntax);
    (!text.is_empty())
        .then_some(Comment { text, span: end..source.len() - comment.len() + line.len() })
}

/// The words of a comment or documentation string, without comment marks, rulers and commented-out
/// code.
pub fn clean(comment: &str, syntax: &Comments) -> String {
    let (open, close) = syntax.block.as_ref().map_or(("", ""), |(open, close)| (open, close));
    let mut text = String::new();
    for line in comment[..comment.floor_char_boundary(MAX_DOC_BYTES)].lines() {
        let line = line.trim();
        let line = line.strip_prefix(open).unwrap_or(line);
        let line = line.strip_suffix(close).unwrap_or(line);
        let line =
            line.trim_start_matches(|mark| syntax.line.contains(mark) || "*!".contains(mark));
        let line = without_markup(
            line.strip_prefix("< ").unwrap_or(line).trim().trim_end_matches(['*', '=', '-']).trim(),
        );
        let is_code = line.ends_with([';', '{', '}']) && line.contains(['(', '=']);
        let is_region = line.starts_with("region ") || line.starts_with("endregion");
        if line.contains(char::is_alphanumeric) && !is_code && !is_region {
            text.push_str(line.trim_start_matches(['=', '-']).trim());
            text.push('\n');
        } else if !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    text.trim_end().to_owned()
}

/// Drops the tags of XML documentation and keeps what they name.
fn without_markup(line: &str) -> String {
    const TAGS: &str = "\
        summary remarks para param paramref typeparam typeparamref returns see seealso c \
        value exception inheritdoc";
    let mut rest =
        line.strip_prefix("@brief").or_else(|| line.strip_prefix("\\brief")).unwrap_or(line);
    let mut text = String::new();
    while let Some((before, (tag, after))) =
        rest.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    {
        text.push_str(before);
        let name = tag.trim_matches('/').split(' ').next().unwrap_or_default();
        match (is_listed(TAGS, name), tag.split('"').nth(1)) {
            (false, _) => text.extend(["<", tag, ">"]),
            (true, Some(named)) => text.extend([named, if tag.ends_with('/') { "" } else { ": " }]),
            (true, None) => {}
        }
        rest = after;
    }
    text + rest
}
