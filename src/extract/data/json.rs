//! Builds the common data tree from JSON's tokens. The library's own tree would take several times
//! the memory.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::tree::{Data, Invalid, MAX_DEPTH, Shape};
use crate::extract::lines::Lines;
use crate::record::Value;
use crate::util::text::one_line;

struct Reader<'a> {
    scanner: Scanner<'a>,
    lines: &'a Lines,
    /// The members of the open lists and objects, which get their own room once they are counted.
    items: Vec<Data>,
    pairs: Vec<(String, Data)>,
}

/// Parses JSON. JSON5, JSON Lines, and commas that are missing or trail are accepted.
pub fn json(source: &str, lines: &Lines) -> Result<Data, Invalid> {
    let scanner = Scanner::new(source, &ScannerOptions::default());
    let mut reader = Reader { scanner, lines, items: Vec::new(), pairs: Vec::new() };
    let mut values: Vec<Data> = Vec::new();
    // In JSON Lines, each value is an object that has a line to itself.
    let mut are_lines = true;
    while let Some(token) = reader.next()? {
        let (line, earlier) = (reader.line(), values.last().map(|last| last.line));
        are_lines &= token == Token::OpenBrace && earlier != Some(line);
        if are_lines || earlier.is_none() {
            values.push(reader.value(token, 0)?);
            are_lines &= reader.line() == line;
        }
        if !are_lines && earlier.is_some() {
            return Err(Invalid { cause: "there is more after its value".into(), line });
        }
    }
    Ok(match values.len() {
        0 => Data::scalar(1, Value::Null),
        1 => values.remove(0),
        _ => Data::list(1, values),
    })
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>, Invalid> {
        loop {
            let token = self.scanner.scan().map_err(|error| Invalid {
                cause: error.kind().to_string(),
                line: self.lines.at(error.range().start),
            })?;
            if !matches!(token, Some(Token::CommentLine(_) | Token::CommentBlock(_))) {
                return Ok(token);
            }
        }
    }

    /// The next token of a list or object.
    fn inner(&mut self) -> Result<Token<'a>, Invalid> {
        self.next()?
            .ok_or_else(|| self.invalid("it ends inside a list or object, so it is cut off"))
    }

    /// The token that begins the next member, or else closes the list or object.
    fn after_member(&mut self) -> Result<Token<'a>, Invalid> {
        match self.inner()? {
            Token::Comma => self.inner(),
            other => Ok(other),
        }
    }

    fn value(&mut self, token: Token<'a>, depth: usize) -> Result<Data, Invalid> {
        let line = self.line();
        let shape = match token {
            _ if depth > MAX_DEPTH => return Err(Invalid::too_deep(line)),
            Token::String(text) => Shape::Scalar(text.into_owned().into()),
            Token::Number(digits) => Shape::Scalar(number(digits)),
            Token::Boolean(flag) => Shape::Scalar(flag.into()),
            Token::Null => Shape::Scalar(Value::Null),
            Token::OpenBracket => self.list(depth + 1)?,
            Token::OpenBrace => self.object(depth + 1)?,
            other => return Err(self.unexpected(&other, "a value")),
        };
        Ok(Data { line, shape })
    }

    fn list(&mut self, depth: usize) -> Result<Shape, Invalid> {
        let (start, mut token) = (self.items.len(), self.inner()?);
        while token != Token::CloseBracket {
            let item = self.value(token, depth)?;
            self.items.push(item);
            token = self.after_member()?;
        }
        Ok(Shape::List(self.items.split_off(start)))
    }

    fn object(&mut self, depth: usize) -> Result<Shape, Invalid> {
        let (start, mut token) = (self.pairs.len(), self.inner()?);
        while token != Token::CloseBrace {
            let line = self.line();
            let name = match token {
                Token::String(name) => name.into_owned(),
                Token::Word(_) | Token::Number(_) | Token::Boolean(_) | Token::Null => {
                    token.as_str().to_owned()
                }
                other => return Err(self.unexpected(&other, "a name")),
            };
            let first = match self.inner()? {
                Token::Colon => self.inner()?,
                other => return Err(self.unexpected(&other, "a colon")),
            };
            let value = Data { line, ..self.value(first, depth)? };
            self.pairs.push((name, value));
            token = self.after_member()?;
        }
        Ok(Shape::Map(self.pairs.split_off(start)))
    }

    fn line(&self) -> u32 {
        self.lines.at(self.scanner.token_start())
    }

    fn invalid(&self, cause: impl Into<String>) -> Invalid {
        Invalid { cause: cause.into(), line: self.line() }
    }

    fn unexpected(&self, token: &Token<'_>, wanted: &str) -> Invalid {
        self.invalid(format!("`{}` stands where {wanted} belongs", one_line(token.as_str(), 30)))
    }
}

fn number(digits: &str) -> Value {
    match digits.parse() {
        Ok(whole) => Value::Int(whole),
        // A whole number that does not fit keeps its digits.
        Err(_) if !digits.contains(['.', 'e', 'E']) => digits.into(),
        Err(_) => digits.parse().map_or_else(|_| digits.into(), Value::Float),
    }
}
