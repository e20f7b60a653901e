//! Unquotes YAML strings. Unity wraps long lines in them, and escapes whatever is not ASCII.

use std::str::Chars;

/// The text that YAML folds this many line breaks in a row into.
pub fn fold(breaks: usize) -> String {
    if breaks == 1 { " ".into() } else { "\n".repeat(breaks - 1) }
}

/// Reads the quoted string that `written` begins with. Returns its text, and its length in bytes
/// with the quotes.
pub fn read(written: &str) -> (String, usize) {
    let mut rest = written.chars();
    let quote = rest.next();
    let mut text = String::new();
    while let Some(character) = rest.next() {
        match character {
            '\'' if quote == Some('\'') && rest.as_str().starts_with('\'') => {
                text.extend(rest.next())
            }
            _ if Some(character) == quote => break,
            '\\' if quote == Some('"') && rest.as_str().starts_with(['\r', '\n']) => {
                rest = rest.as_str().trim_ascii_start().chars()
            }
            '\\' if quote == Some('"') => text.extend(escape(&mut rest)),
            '\r' => {}
            '\n' => {
                let after = rest.as_str().trim_ascii_start();
                text.truncate(text.trim_end_matches(' ').len());
                text.push_str(&fold(
                    1 + rest.as_str()[..rest.as_str().len() - after.len()].matches('\n').count(),
                ));
                rest = after.chars();
            }
            _ => text.push(character),
        }
    }
    (text, written.len() - rest.as_str().len())
}

fn escape(rest: &mut Chars<'_>) -> Option<char> {
    let hex = |rest: &mut Chars<'_>, digits: usize| {
        let number = u32::from_str_radix(rest.as_str().get(..digits)?, 16).ok()?;
        rest.nth(digits - 1);
        Some(number)
    };
    match rest.next()? {
        'n' => Some('\n'),
        't' => Some('\t'),
        'r' => Some('\r'),
        '0' => Some('\0'),
        '_' => Some('\u{A0}'),
        'x' => char::from_u32(hex(rest, 2)?),
        'U' => char::from_u32(hex(rest, 8)?),
        'u' => match hex(rest, 4)? {
            high @ 0xD800..0xDC00 => {
                *rest = rest.as_str().strip_prefix("\\u")?.chars();
                char::decode_utf16([high as u16, hex(rest, 4)? as u16]).next()?.ok()
            }
            code => char::from_u32(code),
        },
        other => Some(other),
    }
}
