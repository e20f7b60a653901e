//! Parses Unity's YAML, which YAML libraries refuse. It has tags that outlive their document,
//! repeated and empty keys, and quotes that close in column 0.
//!
//! Scalars stay text, and whatever cannot be understood is skipped.

use std::borrow::Cow;

use super::quoted;

/// Values that nest deeper than this are dropped. Real files nest about a dozen deep.
const MAX_DEPTH: usize = 64;

/// One object of a file, not parsed yet.
pub struct Document<'a> {
    /// Unity's number for the object's class.
    pub class: u32,
    /// The object's id within the file.
    pub id: i64,
    /// Whether the document only stands for a part of a prefab instance.
    pub is_stripped: bool,
    /// The line of the document's header.
    pub line: u32,
    /// The offset of `body` in the file.
    pub start: usize,
    /// The text below the header.
    pub body: &'a str,
}

/// A parsed value.
#[derive(Debug)]
pub enum Yaml<'a> {
    /// A scalar without quotes, which may be a number.
    Plain(Cow<'a, str>),
    /// A scalar in quotes, with its escapes resolved.
    Quoted(String),
    List(Vec<Yaml<'a>>),
    Map(Vec<Entry<'a>>),
}

/// One key of a map, with its value.
#[derive(Debug)]
pub struct Entry<'a> {
    /// The key. It may be empty, or repeat an earlier key.
    pub key: &'a str,
    /// The line of the key.
    pub line: u32,
    /// The parsed value.
    pub value: Yaml<'a>,
}

/// A reference as it is written: `{fileID: …, guid: …}`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// The id of the target within its file.
    pub id: i64,
    /// The GUID of the target's file. It is empty for the same file.
    pub guid: Box<str>,
}

impl Reference {
    /// Reads a reference. Returns `None` for a reference to nothing.
    pub fn of(value: &Yaml<'_>) -> Option<Reference> {
        Some(Reference { id: value.file_id(), guid: value.get("guid").text().into() })
            .filter(|reference| reference.id != 0)
    }

    /// Whether the target is one of Unity's built-in assets.
    pub fn is_built_in(&self) -> bool {
        self.guid.starts_with("0000000000000000")
    }
}

const EMPTY: Yaml<'static> = Yaml::Plain(Cow::Borrowed(""));

/// Splits a file into its documents, without parsing them.
pub fn documents(text: &str) -> Vec<Document<'_>> {
    let mut starts: Vec<usize> = memchr::memmem::find_iter(text.as_bytes(), "--- !u!").collect();
    starts.retain(|start| *start == 0 || text.as_bytes()[start - 1] == b'\n');
    let mut documents = Vec::with_capacity(starts.len());
    let mut line = 1;
    let mut counted = 0;
    for (index, start) in starts.iter().enumerate() {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..*start]).count() as u32;
        counted = *start;
        let whole =
            &text[start + "--- !u!".len()..starts.get(index + 1).copied().unwrap_or(text.len())];
        let (header, body) = whole.split_once('\n').unwrap_or((whole, ""));
        let mut words = header.split_whitespace();
        let class = words.next().and_then(|class| class.parse().ok()).unwrap_or(0);
        let id = words.next().and_then(|id| id.strip_prefix('&')?.parse().ok()).unwrap_or(0);
        documents.push(Document {
            class,
            id,
            is_stripped: words.next() == Some("stripped"),
            line,
            start: start + "--- !u!".len() + whole.len() - body.len(),
            body,
        });
    }
    documents
}

/// Parses the settings of the importer in a `.meta` file.
pub fn importer(text: &str) -> Yaml<'_> {
    let Yaml::Map(entries) = (Parser { text, at: 0, line: 1 }).node(0, 0, 0) else { return EMPTY };
    entries.into_iter().find(|entry| entry.key.ends_with("Importer")).map_or(EMPTY, |own| own.value)
}

impl<'a> Document<'a> {
    /// The name of the object's class, such as `MonoBehaviour`.
    pub fn class_name(&self) -> &'a str {
        self.body.split([':', '\n']).next().unwrap_or_default().trim()
    }

    /// Parses the object's properties, which stand under its class's name.
    pub fn parse(&self) -> Yaml<'a> {
        match (Parser { text: self.body, at: 0, line: self.line + 1 }).node(0, 0, 0) {
            Yaml::Map(mut entries) if !entries.is_empty() => entries.swap_remove(0).value,
            _ => EMPTY,
        }
    }

    /// The `fileID` after a key. It is found by searching, because parsing the document could mean
    /// parsing megabytes.
    pub fn find_file_id(&self, key: &str) -> Option<i64> {
        let after =
            &self.body[memchr::memmem::find(self.body.as_bytes(), key.as_bytes())? + key.len()..];
        after.strip_prefix(": {fileID: ")?.split([',', '}']).next()?.parse().ok()
    }
}

impl<'a> Yaml<'a> {
    /// The entries of a map. Any other value has none.
    pub fn entries(&self) -> &[Entry<'a>] {
        if let Yaml::Map(entries) = self { entries } else { &[] }
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Yaml<'a>] {
        if let Yaml::List(items) = self { items } else { &[] }
    }

    /// The first entry with this key.
    pub fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The value under `key`, or an empty scalar if there is none.
    pub fn get(&self, key: &str) -> &Yaml<'a> {
        self.entry(key).map_or(&EMPTY, |entry| &entry.value)
    }

    /// The text of a scalar. A list or a map gives an empty text.
    pub fn text(&self) -> &str {
        match self {
            Yaml::Plain(text) => text,
            Yaml::Quoted(text) => text,
            _ => "",
        }
    }

    /// The `fileID` of a reference. Any other value gives 0, as a reference to nothing does.
    pub fn file_id(&self) -> i64 {
        self.get("fileID").text().parse().unwrap_or(0)
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    line: u32,
}

/// Where the next line that is not blank begins.
struct Next {
    at: usize,
    column: usize,
    lines: u32,
    is_item: bool,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        &self.rest()[..memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(self.rest().len())]
    }

    fn skip(&mut self, bytes: usize) -> &'a str {
        let skipped = &self.rest()[..bytes];
        self.line += skipped.bytes().filter(|byte| *byte == b'\n').count() as u32;
        self.at += bytes;
        skipped
    }

    fn next_line(&self) -> Option<Next> {
        let after = &self.rest()[self.rest_of_line().len()..];
        let content = after.trim_ascii_start();
        let gap = &after[..after.len() - content.len()];
        let column = gap.len() - gap.rfind('\n')? - 1;
        let lines = gap.bytes().filter(|byte| *byte == b'\n').count() as u32;
        (!content.is_empty()).then(|| Next {
            at: self.text.len() - content.len(),
            column,
            lines,
            is_item: is_item(content),
        })
    }

    fn go_to(&mut self, next: &Next) {
        self.at = next.at;
        self.line += next.lines;
    }

    /// Moves to the next entry or item in `column`, skipping deeper lines that were not understood.
    /// Returns whether there is one.
    fn go_to_sibling(&mut self, column: usize, is_item: bool) -> bool {
        while let Some(next) = self.next_line() {
            if next.column < column || next.column == column && next.is_item != is_item {
                break;
            }
            self.go_to(&next);
            if next.column == column {
                return true;
            }
        }
        false
    }

    fn key(&self) -> Option<&'a str> {
        let line = self.rest_of_line().trim_ascii_end();
        // A name that is not ASCII is quoted, with escapes.
        if line.starts_with('"') {
            let (_, length) = quoted::read(line);
            return line.get(length..)?.starts_with(':').then(|| &line[..length]);
        }
        let is_end = |at: &usize| matches!(line.as_bytes().get(at + 1), None | Some(b' '));
        let end = memchr::memchr_iter(b':', line.as_bytes()).find(is_end)?;
        (!line.starts_with(['{', '[', '\''])).then(|| &line[..end])
    }

    /// Reads the value that begins here, in `column`. Its parent begins in the column `outer`.
    fn node(&mut self, column: usize, outer: usize, depth: usize) -> Yaml<'a> {
        match () {
            () if depth > MAX_DEPTH => EMPTY,
            () if is_item(self.rest()) => self.list(column, depth),
            () if self.key().is_some() => self.map(column, depth),
            () => self.scalar(outer, depth),
        }
    }

    fn list(&mut self, column: usize, depth: usize) -> Yaml<'a> {
        let mut items = Vec::new();
        loop {
            self.at += 1;
            items.push(match self.rest_of_line().trim_ascii().is_empty() {
                true => self.below(column, false, depth),
                false => {
                    self.at += 1;
                    self.node(column + 2, column, depth + 1)
                }
            });
            if !self.go_to_sibling(column, true) {
                return Yaml::List(items);
            }
        }
    }

    fn map(&mut self, column: usize, depth: usize) -> Yaml<'a> {
        let mut entries = Vec::new();
        loop {
            if let Some(key) = self.key() {
                self.at += key.len() + 1;
                let line = self.line;
                let rest = self.rest_of_line();
                self.at += rest.len() - rest.trim_ascii_start().len();
                let is_below = rest.trim_ascii().is_empty();
                let value = if is_below {
                    self.below(column, true, depth)
                } else {
                    self.scalar(column, depth)
                };
                entries.push(Entry { key, line, value });
            }
            if !self.go_to_sibling(column, false) {
                return Yaml::Map(entries);
            }
        }
    }

    /// Reads a value that begins on a later line. A list under a key may be in the key's own
    /// column.
    fn below(&mut self, column: usize, is_of_key: bool, depth: usize) -> Yaml<'a> {
        let is_inside = |next: &Next| {
            next.column > column || is_of_key && next.is_item && next.column == column
        };
        let Some(next) = self.next_line().filter(is_inside) else { return EMPTY };
        self.go_to(&next);
        self.node(next.column, column, depth + 1)
    }

    fn scalar(&mut self, outer: usize, depth: usize) -> Yaml<'a> {
        if self.rest().starts_with(['{', '[', '\'', '"']) {
            return self.flow(depth);
        }
        let mut text = Cow::Borrowed(self.rest_of_line().trim_ascii_end());
        while let Some(next) = self.next_line().filter(|next| next.column > outer) {
            self.go_to(&next);
            text.to_mut().extend([
                quoted::fold(next.lines as usize).as_str(),
                self.rest_of_line().trim_ascii_end(),
            ]);
        }
        Yaml::Plain(text)
    }

    /// Reads a value in brackets or quotes, or a plain value inside brackets.
    fn flow(&mut self, depth: usize) -> Yaml<'a> {
        self.skip(self.rest().len() - self.rest().trim_ascii_start().len());
        let opening = self.rest().bytes().next();
        if let Some(b'\'' | b'"') = opening {
            let (text, length) = quoted::read(self.rest());
            self.skip(length);
            return Yaml::Quoted(text);
        }
        if !matches!(opening, Some(b'{' | b'[')) || depth > MAX_DEPTH {
            return Yaml::Plain(
                self.skip(self.rest().find([',', '}', ']']).unwrap_or(self.rest().len()))
                    .trim_ascii()
                    .into(),
            );
        }
        self.at += 1;
        let mut entries = Vec::new();
        let mut items = Vec::new();
        loop {
            self.skip(
                self.rest().len() - self.rest().trim_start_matches([' ', '\r', '\n', ',']).len(),
            );
            if self.rest().is_empty() || self.rest().starts_with(['}', ']']) {
                self.at += usize::from(!self.rest().is_empty());
                return if opening == Some(b'{') { Yaml::Map(entries) } else { Yaml::List(items) };
            }
            match self
                .rest()
                .find([':', ',', '}'])
                .filter(|end| opening == Some(b'{') && self.rest()[*end..].starts_with(':'))
            {
                Some(end) => entries.push(Entry {
                    key: &self.skip(end + 1)[..end],
                    line: self.line,
                    value: self.flow(depth + 1),
                }),
                None => items.push(self.flow(depth + 1)),
            }
        }
    }
}

fn is_item(text: &str) -> bool {
    matches!(text.as_bytes(), [b'-'] | [b'-', b' ' | b'\r' | b'\n', ..])
}
