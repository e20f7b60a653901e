//! Reads a Lua table of literals, as exporters write them. Its syntax tree would take seventy times its
//! size.

use std::ops::Range;

use super::tree::{Data, Shape};
use crate::extract::lines::Lines;
use crate::record::Value;
use crate::util::text::is_listed;

/// No exporter nests deeper.
const MAX_DEPTH: usize = 32;
/// The signs and words that show a file to do more than name one table.
const CODE: &str = "( { : do function if repeat";

struct Reader<'a> {
    source: &'a str,
    /// What is not read yet. It never begins with a space or a comment.
    rest: &'a str,
    lines: Lines,
}

/// Returns the largest table of literals that a file returns or assigns, and the span between its
/// braces. Unless it `may_have_code`, the file may only give that table names besides.
pub fn literal(source: &str, may_have_code: bool) -> Option<(Data, Range<usize>)> {
    let mut reader = Reader { source, rest: source, lines: Lines::of(source) };
    let (mut largest, mut token) = (None::<(Data, Range<usize>)>, reader.advance(0)?);
    while !reader.rest.is_empty() {
        let (before, is_value) = (reader.rest, ["=", "return"].contains(&token));
        let is_wanted = is_value && (may_have_code || largest.is_none());
        if let Some(table) = is_wanted.then(|| reader.table(0)).flatten() {
            largest = largest.into_iter().chain([table]).max_by_key(|(_, inside)| inside.len());
            token = "}";
            continue;
        }
        reader.rest = before;
        token = reader.token()?;
        if !may_have_code && is_listed(CODE, token) {
            return None;
        }
    }
    largest
}

impl<'a> Reader<'a> {
    fn at(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    /// Takes `length` bytes, and passes over the spaces and comments after them.
    fn advance(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        while let Some(comment) = self.rest.strip_prefix("--") {
            let end = match long_bracket(comment) {
                Some(level) => long_end(comment, level)?,
                None => comment.find('\n').unwrap_or(comment.len()),
            };
            self.rest = comment[end..].trim_ascii_start();
        }
        Some(taken)
    }

    fn eat(&mut self, sign: char) -> Option<&'a str> {
        self.rest.starts_with(sign).then(|| self.advance(1))?
    }

    /// Takes a name or a number.
    fn word(&mut self) -> Option<&'a str> {
        let is_part = |c: char| c.is_alphanumeric() || "_.".contains(c);
        let is_number = self.rest.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c));
        let end = self.rest.find(|c: char| !(is_part(c) || is_number && "+-".contains(c)));
        let word = &self.rest[..end.unwrap_or(self.rest.len())];
        let length = word.find("--").unwrap_or(word.len());
        (length > 0).then(|| self.advance(length))?
    }

    /// Takes a word, a text or a sign. A text is given as nothing.
    fn token(&mut self) -> Option<&'a str> {
        let sign = self.rest.chars().next()?.len_utf8();
        if self.rest.starts_with(['"', '\'']) || long_bracket(self.rest).is_some() {
            return self.text().map(|_| "");
        }
        self.word().or_else(|| self.advance(sign))
    }

    fn text(&mut self) -> Option<Value> {
        if let Some(level) = long_bracket(self.rest) {
            let whole = self.advance(long_end(self.rest, level)?)?;
            return Some(whole[level + 2..whole.len() - level - 2].into());
        }
        let quote = self.rest.bytes().next().filter(|first| b"\"'".contains(first))?;
        let mut is_escaped = true;
        let end = self.rest.bytes().position(|byte| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && byte == b'\\';
            !was_escaped && byte == quote
        })?;
        Some(unescaped(&self.advance(end + 1)?[1..end]).into())
    }

    fn value(&mut self, depth: usize) -> Option<Data> {
        if depth < MAX_DEPTH && self.rest.starts_with('{') {
            return self.table(depth + 1).map(|(data, _)| data);
        }
        let line = self.lines.at(self.at());
        Some(Data::scalar(line, self.text().or_else(|| plain(self.word()?))?))
    }

    fn table(&mut self, depth: usize) -> Option<(Data, Range<usize>)> {
        let start = self.at();
        self.eat('{')?;
        let data = Data { line: self.lines.at(start), shape: self.fields(depth)? };
        let inside = start + 1..self.at();
        self.eat('}').map(|_| (data, inside))
    }

    /// Reads up to the closing brace.
    fn fields(&mut self, depth: usize) -> Option<Shape> {
        let (mut items, mut pairs) = (Vec::new(), Vec::new());
        while !self.rest.starts_with('}') {
            let before = self.rest;
            let key = if long_bracket(before).is_none() && self.eat('[').is_some() {
                let key = self.value(MAX_DEPTH)?.into_value().to_string();
                self.eat(']').map(|_| key)
            } else {
                self.word().map(String::from)
            };
            if let Some(key) = key.filter(|_| self.eat('=').is_some()) {
                pairs.push((key, self.value(depth)?));
            } else {
                self.rest = before;
                items.push(self.value(depth)?);
            }
            if self.eat(',').or_else(|| self.eat(';')).is_none() {
                break;
            }
        }
        if pairs.is_empty() {
            items.shrink_to_fit();
            return Some(Shape::List(items));
        }
        pairs.extend(
            items.into_iter().zip(1..).map(|(item, number): (_, u32)| (number.to_string(), item)),
        );
        pairs.shrink_to_fit();
        Some(Shape::Map(pairs))
    }
}

fn plain(word: &str) -> Option<Value> {
    let fraction = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    match word {
        "nil" => Some(Value::Null),
        "true" | "false" => Some(Value::Bool(word == "true")),
        _ if let Some(digits) = word.strip_prefix("0x") => {
            i64::from_str_radix(digits, 16).ok().map(Value::Int)
        }
        _ => word.parse().ok().map(Value::Int).or_else(fraction),
    }
}

/// The number of `=` in the `[==[` that a text begins with.
fn long_bracket(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('[')?.trim_start_matches('=');
    rest.starts_with('[').then(|| text.len() - rest.len() - 1)
}

/// The end of the bracket that closes such a text.
fn long_end(text: &str, level: usize) -> Option<usize> {
    Some(text.find(&format!("]{}]", "=".repeat(level)))? + level + 2)
}

fn unescaped(content: &str) -> String {
    let (mut text, mut characters) = (String::new(), content.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => text.push(character),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(sign @ ('"' | '\'' | '\\')) => text.push(sign),
            Some(other) => text.extend([character, other]),
        }
    }
    text
}
