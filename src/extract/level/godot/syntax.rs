//! Parses `.tscn`, `.tres` and `project.godot`.
//!
//! A value may span lines and contain what looks like a section, so the parser reads tokens and not
//! lines.

use crate::extract::level;
use crate::record::Value;

const MAX_DEPTH: usize = 64;

/// A header such as `[node name="Hero"]`, with the lines below it.
#[derive(Default)]
pub struct Section {
    /// The first word of the header, such as `node`.
    pub tag: String,
    /// The offset of the header.
    pub byte: usize,
    /// The pairs inside the header.
    pub attributes: Vec<Pair>,
    /// The pairs below the header.
    pub properties: Vec<Pair>,
}

/// One `key = value`.
pub struct Pair {
    /// The text before the `=`.
    pub key: String,
    /// The offset of the value.
    pub byte: usize,
    /// The parsed value.
    pub value: Variant,
}

/// A value in Godot's syntax.
pub enum Variant {
    Scalar(Value),
    List(Vec<Variant>),
    Map(Vec<(String, Variant)>),
    /// `Vector2(1, 2)`, `ExtResource("1")` or any other constructor.
    Call(String, Vec<Variant>),
}

impl Section {
    /// The value of an attribute in the header.
    pub fn attribute(&self, key: &str) -> Option<&Variant> {
        self.attributes.iter().find(|pair| pair.key == key).map(|pair| &pair.value)
    }

    /// The text of an attribute, which is empty if it is missing. Godot 3's ids are numbers, and
    /// become text too.
    pub fn text(&self, key: &str) -> String {
        self.attribute(key).map(Variant::text).unwrap_or_default()
    }

    /// The last property with this key.
    pub fn property(&self, key: &str) -> Option<&Pair> {
        self.properties.iter().rfind(|pair| pair.key == key)
    }
}

impl Variant {
    /// The text of a scalar, or of a constructor's first argument.
    pub fn text(&self) -> String {
        match self {
            Variant::Scalar(value) => value.to_string(),
            Variant::Call(_, arguments) => arguments.first().map(Variant::text).unwrap_or_default(),
            _ => String::new(),
        }
    }

    /// The items of a list, or the arguments of a constructor.
    pub fn items(&self) -> &[Variant] {
        if let Variant::List(items) | Variant::Call(_, items) = self { items } else { &[] }
    }

    /// The value under `key` in a map.
    pub fn get(&self, key: &str) -> Option<&Variant> {
        let Variant::Map(pairs) = self else { return None };
        pairs.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// The value if it is a number, or else the numbers among its items or arguments.
    pub fn numbers(&self) -> Vec<f64> {
        match self {
            Variant::Scalar(value) => value.as_number().into_iter().collect(),
            _ => self.items().iter().flat_map(Variant::numbers).collect(),
        }
    }
}

/// Returns the sections, and the offset of the first syntax error. The first section has no tag,
/// and holds what comes before any header.
pub fn parse(text: &str) -> (Vec<Section>, Option<usize>) {
    let mut parser = Parser { text, rest: text };
    let mut sections = vec![Section::default()];
    let mut fault = None;
    while parser.peek().is_some() {
        let start = parser.byte();
        let is_header = parser.rest.starts_with('[');
        let outcome = match is_header {
            true => parser.header().map(|section| sections.push(section)),
            false => parser
                .pair()
                .zip(sections.last_mut())
                .map(|(pair, section)| section.properties.push(pair)),
        };
        if outcome.is_none() {
            fault = fault.or(Some(start));
            // Parsing resumes at the next header, because the lines up to it cannot be trusted.
            parser.rest = parser.rest.find("\n[").map_or("", |at| &parser.rest[at + 1..]);
        }
    }
    (sections, fault)
}

/// The outer form of one value, for the code that edits it.
#[derive(Default)]
pub struct Outline<'a> {
    /// What stands before its bracket or quote, such as `Vector2`, `Array[int]` or `&`.
    pub head: &'a str,
    /// Its opening bracket.
    pub bracket: Option<char>,
    /// The offsets of the values between its brackets. In a map, a key and its value are two.
    pub parts: Vec<usize>,
    /// Its text, if it is a string.
    pub string: Option<String>,
    /// The offset of its end.
    pub end: usize,
}

/// Returns the outer form of the value that begins at the byte `at`.
pub fn outline(text: &str, at: usize) -> Option<Outline<'_>> {
    let mut parser = Parser { text, rest: &text[at..] };
    let word = parser.until(|c| !c.is_alphanumeric() && !"_.+-#&^@".contains(c));
    if ["Array", "Dictionary"].contains(&word) && parser.take('[') {
        parser.items(']', 0)?;
    }
    let mut outline = Outline { head: &text[at..parser.byte()], ..Outline::default() };
    let closing = match parser.rest.chars().next() {
        Some('"') => {
            return parser.take('"').then(|| {
                Some(Outline { string: Some(parser.string()?), end: parser.byte(), ..outline })
            })?;
        }
        Some('(') => ')',
        Some('[') if word.is_empty() => ']',
        Some('{') if word.is_empty() => '}',
        _ => return (!word.is_empty()).then(|| Outline { end: parser.byte(), ..outline }),
    };
    outline.bracket = parser.peek().filter(|bracket| parser.take(*bracket));
    while !parser.take(closing) {
        outline.parts.push(parser.byte());
        parser.value(1)?;
        let _ = parser.take(',') || parser.take(':');
    }
    Some(Outline { end: parser.byte(), ..outline })
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn byte(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Skips spaces and comments, and returns the next character.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        self.rest.chars().next()
    }

    fn take(&mut self, sign: char) -> bool {
        let is_next = self.peek() == Some(sign);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn header(&mut self) -> Option<Section> {
        let byte = self.byte();
        self.take('[');
        let mut section = Section {
            tag: self.until(|c| c.is_whitespace() || c == ']').into(),
            byte,
            ..Section::default()
        };
        while !self.take(']') {
            section.attributes.push(self.pair()?);
        }
        Some(section)
    }

    fn pair(&mut self) -> Option<Pair> {
        let key = if self.take('"') {
            self.string()?
        } else {
            self.until(|c| c == '=' || c == '\n').trim().to_owned()
        };
        self.take('=').then_some(())?;
        self.peek();
        Some(Pair { key, byte: self.byte(), value: self.value(0)? })
    }

    fn value(&mut self, depth: usize) -> Option<Variant> {
        // A StringName and a NodePath are strings with a mark before them.
        let _ = self.take('&') || self.take('^') || self.take('@');
        match () {
            () if depth > MAX_DEPTH => None,
            () if self.take('"') => Some(Variant::Scalar(self.string()?.into())),
            () if self.take('[') => self.items(']', depth).map(Variant::List),
            () if self.take('{') => self.items('}', depth).map(pairs),
            () => self.word(depth),
        }
    }

    fn word(&mut self, depth: usize) -> Option<Variant> {
        let word = Some(self.until(|c| !c.is_alphanumeric() && !"_.+-#".contains(c)))
            .filter(|word| !word.is_empty())?;
        // A typed array such as `Array[Card]([…])` is read as the plain array inside it.
        if self.rest.starts_with('[') && ["Array", "Dictionary"].contains(&word) {
            self.take('[');
            self.items(']', depth)?;
            return self.take('(').then(|| self.items(')', depth)?.pop())?;
        }
        if !self.rest.starts_with('(') {
            let flag =
                word.parse().ok().map(Value::Bool).or((word == "null").then_some(Value::Null));
            return Some(Variant::Scalar(flag.unwrap_or_else(|| level::scalar(word))));
        }
        self.take('(');
        let is_packed =
            (word.starts_with("Packed") || word.starts_with("Pool")) && !word.contains("String");
        if is_packed && self.rest.find(')')? > 80 {
            let data = self.until(|c| c == ')');
            self.take(')');
            let (count, noun) = if data.contains('"') {
                (data.len() * 3 / 4, "byte")
            } else {
                (data.split(',').count(), "number")
            };
            return Some(Variant::Scalar(level::bulk(count, noun, data.trim())));
        }
        self.items(')', depth).map(|arguments| Variant::Call(word.to_owned(), arguments))
    }

    /// Reads values up to the `closing` bracket. In a map, a key and its value are two items.
    fn items(&mut self, closing: char, depth: usize) -> Option<Vec<Variant>> {
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(self.value(depth + 1)?);
            let _ = self.take(',') || self.take(':');
        }
        Some(items)
    }

    /// Reads a string whose opening quote has been taken.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.until(|c| "\"\\\r".contains(c)));
            let mut characters = self.rest.chars();
            let sign = characters.next()?;
            let rest = characters.as_str();
            self.rest = rest;
            match sign {
                '"' => return Some(text),
                '\\' => {
                    let escaped = characters.next()?;
                    let code = characters
                        .as_str()
                        .get(..4)
                        .filter(|_| escaped == 'u')
                        .and_then(|hex| u32::from_str_radix(hex, 16).ok());
                    self.rest = &characters.as_str()[if code.is_some() { 4 } else { 0 }..];
                    text.push(code.and_then(char::from_u32).unwrap_or(match escaped {
                        'n' => '\n',
                        't' => '\t',
                        'r' => '\r',
                        other => other,
                    }));
                }
                _ => {}
            }
        }
    }
}

fn pairs(items: Vec<Variant>) -> Variant {
    let mut items = items.into_iter();
    let key = |key: Variant| match key.numbers() {
        numbers if numbers.len() > 1 => format!("{numbers:?}"),
        _ => key.text(),
    };
    Variant::Map(std::iter::from_fn(|| Some((key(items.next()?), items.next()?))).collect())
}
