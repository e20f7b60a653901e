//! Tells code from comments and strings, without parsing.

use std::ops::Range;

use memchr::memmem;

use super::{blank, is_word_byte};
use crate::config::language::Comments;

/// Returns a copy of `source` with comments and the insides of strings blanked, and the spans of
/// the comments.
pub fn mask(source: &[u8], syntax: &Comments) -> (Vec<u8>, Vec<Range<usize>>) {
    let line_mark = syntax.line.as_bytes();
    let (open, close) = syntax
        .block
        .as_ref()
        .map_or((&[][..], &[][..]), |(open, close)| (open.as_bytes(), close.as_bytes()));
    let comment_byte = line_mark.first().or(open.first()).copied().unwrap_or(b'"');
    let mut code = source.to_vec();
    let mut comments = Vec::new();
    let mut at = 0;
    while let Some(skipped) = memchr::memchr3(b'"', b'\'', comment_byte, &source[at..]) {
        let start = at + skipped;
        let rest = &source[start..];
        let comment_length = if !open.is_empty() && rest.starts_with(open) {
            Some(
                memmem::find(&rest[open.len()..], close)
                    .map_or(rest.len(), |inner| open.len() + inner + close.len()),
            )
        } else if !line_mark.is_empty() && rest.starts_with(line_mark) {
            Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
        } else {
            None
        };
        at = start + 1;
        if let Some(length) = comment_length {
            at = start + length;
            blank(&mut code[start..at]);
            comments.push(start..at);
        } else if let Some(length) = string_length(&source[..start], rest) {
            at = start + length;
            blank(&mut code[start + 1..at - 1]);
        }
    }
    (code, comments)
}

/// The length, quotes included, of the string that `rest` begins with.
fn string_length(before: &[u8], rest: &[u8]) -> Option<usize> {
    let quote = rest[0];
    let prefix = &before[before.len()
        - before.iter().rev().take(8).take_while(|byte| is_word_byte(**byte)).count()..];
    let is_digit_separator = quote == b'\'' && prefix.first().is_some_and(u8::is_ascii_digit);
    if !matches!(quote, b'"' | b'\'') || is_digit_separator {
        return None;
    }
    let until = |opening: usize, closing: &[u8]| {
        Some(opening + memmem::find(&rest[opening..], closing)? + closing.len())
    };
    if rest.starts_with(&[quote; 3]) && !before.ends_with(b"@") {
        return until(3, &[quote; 3]);
    }
    if quote == b'"' && matches!(prefix, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
        let parenthesis = rest.iter().take(18).position(|byte| *byte == b'(')?;
        return until(parenthesis, &[b")", &rest[1..parenthesis], b"\""].concat());
    }
    if before.ends_with(b"@") || before.ends_with(b"@$") {
        return until(1, &[quote]);
    }
    let mut at = 1;
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\\' => at += if rest[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' => break,
            _ if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
    None
}
