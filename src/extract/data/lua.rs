//! Reads a Lua file that is nothing but one table of literals, as exporters write them. A syntax tree
//! of such a file would take seventy times its size.

use std::ops::Range;

use super::tree::{Data, Shape};
use crate::extract::lines::Lines;
use crate::record::Value;

/// No exporter nests deeper.
const MAX_DEPTH: usize = 32;

struct Reader<'a> {
    source: &'a str,
    /// What is not read yet. It never begins with a space or a comment.
    rest: &'a str,
    lines: Lines,
}

/// Returns the one table that a file returns or assigns, and the span between its braces.
pub fn literal(source: &str) -> Option<(Data, Range<usize>)> {
    let mut reader = Reader { source, rest: source, lines: Lines::of(source) };
    reader.advance(0)?;
    reader.skip_names();
    let start = reader.at() + 1;
    reader.eat('{')?;
    let data = Data { line: reader.lines.at(start - 1), shape: reader.fields(0)? };
    let inside = start..reader.at();
    reader.eat('}')?;
    reader.skip_names();
    reader.rest.is_empty().then_some((data, inside))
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

    /// Passes over such as `local items =`, `Config["items"] =` and `return items`.
    fn skip_names(&mut self) {
        while self.word().is_some()
            || "=;]".chars().any(|sign| self.eat(sign).is_some())
            || self.eat('[').is_some() && self.text().is_some()
        {}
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
        let line = self.lines.at(self.at());
        if depth < MAX_DEPTH && self.eat('{').is_some() {
            let shape = self.fields(depth + 1)?;
            return self.eat('}').map(|_| Data { line, shape });
        }
        Some(Data::scalar(line, self.text().or_else(|| plain(self.word()?))?))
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
