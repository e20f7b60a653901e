//! Splits a statement into tokens. Full-width brackets, quotes and signs count as their ASCII
//! forms.

use super::QueryError;
use super::syntax::Span;

/// One word, literal or sign of a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A bare word, dots included.
    Word(String),
    /// A name in backticks.
    Quoted(String),
    /// The contents of a string in quotes.
    Text(String),
    Number(String),
    /// One of `SIGNS`.
    Sign(&'static str),
    End,
}

/// The signs, longest first. Some are not part of the language, and are read only so that an error
/// can suggest the right spelling.
const SIGNS: [&str; 26] = [
    "&&", "||", "==", "!=", "<>", "<=", ">=", "=~", "|>", "(", ")", "|", ",", "=", "<", ">", "~",
    "!", "-", ":", "+", "*", "/", "%", "[", "]",
];

/// Returns the quotes that may close a string that begins with `open`, or `None` if `open` is not a
/// quote.
pub fn closing_quotes(open: char) -> Option<&'static [char]> {
    match open {
        '"' => Some(&['"']),
        '\'' => Some(&['\'']),
        '`' => Some(&['`']),
        '“' | '”' | '＂' => Some(&['”', '“', '＂', '"']),
        '‘' | '’' => Some(&['’', '‘', '\'']),
        '「' => Some(&['」']),
        '『' => Some(&['』']),
        _ => None,
    }
}

/// Returns the ASCII form of a full-width character or a CJK angle bracket. Other characters are
/// returned unchanged.
pub fn to_half_width(character: char) -> char {
    match character {
        '！'..='～' if character != '＂' => {
            char::from_u32(u32::from(character) - 0xFEE0).unwrap_or(character)
        }
        '〈' | '《' => '<',
        '〉' | '》' => '>',
        _ => character,
    }
}

/// Returns the statement's tokens, of which the last is [`Token::End`].
pub fn lex(statement: &str) -> Result<Vec<(Token, Span)>, QueryError> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        at = statement.len() - statement[at..].trim_start().len();
        let rest = &statement[at..];
        let Some(first) = rest.chars().next() else { break };
        let is_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        let (token, length) = if let Some(closers) = closing_quotes(first) {
            let (text, length) = read_string(rest, first, closers).ok_or_else(|| {
                let end =
                    statement.rfind([')', '）']).filter(|end| *end > at).unwrap_or(statement.len());
                QueryError::with_fix(
                    statement,
                    at..end,
                    "this string never ends",
                    &format!("{}{}", &statement[at..end], closers[0]),
                )
            })?;
            (if first == '`' { Token::Quoted(text) } else { Token::Text(text) }, length)
        } else if is_word(first)
            || first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit())
        {
            let length = first.len_utf8()
                + rest[first.len_utf8()..]
                    .find(|c| !is_word(c))
                    .unwrap_or(rest.len() - first.len_utf8());
            let word = rest[..length].to_owned();
            let is_number = !first.is_alphabetic() && word.parse::<f64>().is_ok();
            (if is_number { Token::Number(word) } else { Token::Word(word) }, length)
        } else {
            let start: String = rest.chars().take(2).map(to_half_width).collect();
            let sign = SIGNS.into_iter().find(|sign| start.starts_with(sign)).ok_or_else(|| {
                let hint =
                    "put text in quotes, as in get(\"Cards[1004]\"), and odd names in backticks";
                QueryError::new(
                    statement,
                    at..at + first.len_utf8(),
                    format!("`{first}` has no meaning here"),
                    hint,
                )
            })?;
            (Token::Sign(sign), rest.chars().take(sign.len()).map(char::len_utf8).sum())
        };
        tokens.push((token, at..at + length));
        at += length;
    }
    tokens.push((Token::End, at..at));
    Ok(tokens)
}

/// Reads the quoted string at the start of `rest`. Returns its contents and its length in bytes
/// with the quotes, or `None` if the string never ends.
pub fn read_string(rest: &str, open: char, closers: &[char]) -> Option<(String, usize)> {
    let mut text = String::new();
    let mut characters = rest.char_indices().skip(1).peekable();
    while let Some((at, character)) = characters.next() {
        // A model may open with a straight quote and close with a curly one.
        let closes_curly = open == '"' && character == '”' && !rest[at..].contains('"');
        if closers.contains(&character) || closes_curly {
            return Some((text, at + character.len_utf8()));
        }
        // A backslash escapes only a closing quote or a backslash, so that Windows paths need no
        // doubling.
        let escaped = characters
            .next_if(|(_, next)| character == '\\' && (closers.contains(next) || *next == '\\'));
        text.push(escaped.map_or(character, |(_, next)| next));
    }
    None
}
