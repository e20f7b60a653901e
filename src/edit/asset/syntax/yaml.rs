//! YAML.
//!
//! The span of a block or of an empty value begins right after its colon or dash, so that it can
//! be replaced by a value on the same line or on the lines below.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use rustc_hash::{FxBuildHasher, FxHashMap};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{MAX_DEPTH, is_plain_number};
use crate::edit::asset::item::{Item, Layout, Spot, Syntax};
use crate::edit::asset::literal::Literal;
use crate::edit::refused;
use crate::extract::syntaxes::read_quoted;
use crate::util::error::Result;
use crate::util::text::is_listed;

/// The words that some parsers take for a boolean or for null.
const SPECIAL_WORDS: &str = "true false yes no on off y n null ~ .inf .nan";

static LONE_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\r\n]+)('\r?\n)").expect("it is valid"));

/// Parses the bytes `range` of a text. Several documents make a list.
pub fn parse(text: &str, range: Range<usize>) -> Result<Item> {
    // Unity closes a quote in the first column, which YAML forbids.
    let part = LONE_QUOTE.replace_all(&text[range.clone()], |found: &Captures<'_>| {
        " ".repeat(found[1].len()) + &found[2]
    });
    let bytes: Vec<usize> = part.char_indices().map(|(at, _)| range.start + at).collect();
    let byte = |index: usize| bytes.get(index).copied().unwrap_or(range.end);
    let mut events = Vec::new();
    for event in Parser::new_from_str(&part) {
        let (event, span) =
            event.map_err(|error| refused(format!("it is not valid YAML: {}", error.info())))?;
        if !matches!(
            event,
            Event::StreamStart | Event::StreamEnd | Event::DocumentStart(_) | Event::DocumentEnd
        ) {
            events.push((event, byte(span.start.index())..byte(span.end.index())));
        }
    }
    events.reverse();
    let (mut reader, mut documents) =
        (Reader { text, events, anchors: FxHashMap::default() }, Vec::<Item>::new());
    while !reader.events.is_empty() {
        documents.push(reader.item(documents.last().map_or(range.start, |last| last.span.end), 0)?);
    }
    Ok(if documents.len() == 1 {
        documents.remove(0)
    } else {
        Item::list(range, Layout::Fixed, documents)
    })
}

struct Reader<'a> {
    text: &'a str,
    /// The events that are still to be read, the next one last.
    events: Vec<(Event<'a>, Range<usize>)>,
    /// A hash of each anchor's value. An alias has it after its name, and so changes with the anchor.
    anchors: FxHashMap<usize, u64>,
}

impl Reader<'_> {
    /// The next byte from `at` that is no space, comment, anchor, tag or start of a document.
    fn next_sign(&self, mut at: usize) -> usize {
        loop {
            let rest = self.text[at..].trim_start();
            let length = match rest.as_bytes() {
                [b'#' | b'%', ..] => rest.find('\n'),
                [b'&' | b'!', ..] | [b'-', b'-', b'-', ..] => rest.find(char::is_whitespace),
                _ => return self.text.len() - rest.len(),
            };
            at = self.text.len() - rest.len() + length.unwrap_or(rest.len());
        }
    }

    /// Reads the value that follows the byte `after`.
    fn item(&mut self, after: usize, depth: usize) -> Result<Item> {
        let (event, span) = self
            .events
            .pop()
            .filter(|_| depth < MAX_DEPTH)
            .ok_or_else(|| refused("its values nest too deep"))?;
        let rest = &self.text[span.start..];
        let anchor = match event {
            Event::Scalar(_, _, anchor, _)
            | Event::SequenceStart(anchor, _)
            | Event::MappingStart(anchor, _) => anchor,
            _ => 0,
        };
        let item = match event {
            Event::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) => {
                let (text, length) = read_quoted(rest);
                Item::leaf(span.start..span.start + length, Literal::Text(text))
            }
            Event::Scalar(text, ScalarStyle::Plain, ..)
                if text.is_empty() || text == "~" && !rest.starts_with('~') =>
            {
                let rest = &self.text[after..];
                let spaces = rest.len() - rest.trim_start_matches(' ').len();
                Item::leaf(
                    after
                        ..after + spaces - usize::from(rest[spaces..].starts_with('#')).min(spaces),
                    Literal::Null,
                )
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) => Item::leaf(span, plain(&text)),
            Event::Scalar(text, ..) => {
                Item::leaf(after..self.text[..span.end].trim_end().len(), Literal::text(text))
            }
            Event::SequenceStart(..)
                if rest.starts_with('[') && self.next_sign(after) == span.start =>
            {
                self.children(span.start, false, Layout::Commas, depth)?
            }
            Event::MappingStart(..) if rest.starts_with('{') => {
                self.children(span.start, true, Layout::Commas, depth)?
            }
            Event::SequenceStart(..) => self.children(after, false, Layout::Lines, depth)?,
            Event::MappingStart(..) => self.children(after, true, Layout::Lines, depth)?,
            other => {
                let hash =
                    if let Event::Alias(anchor) = other { self.anchors.get(&anchor) } else { None };
                Item::leaf(
                    span.clone(),
                    Literal::Raw(format!("{} {}", &self.text[span], hash.unwrap_or(&0))),
                )
            }
        };
        self.anchors
            .extend((anchor != 0).then(|| (anchor, FxBuildHasher.hash_one(item.literal()))));
        Ok(item)
    }

    fn children(
        &mut self,
        start: usize,
        is_map: bool,
        layout: Layout,
        depth: usize,
    ) -> Result<Item> {
        let (mut children, mut end) = (Vec::new(), start + usize::from(layout == Layout::Commas));
        while !matches!(self.events.last(), Some((Event::SequenceEnd | Event::MappingEnd, _))) {
            let sign = self.next_sign(end);
            let child = if is_map {
                let key = self.item(end, depth + 1)?;
                let colon = self.next_sign(key.span.end);
                let after =
                    if self.text[colon..].starts_with(':') { colon + 1 } else { key.span.end };
                self.item(after, depth + 1)?.under(key.value.spelling(), key.span.start)
            } else if layout == Layout::Lines {
                self.item(self.text.ceil_char_boundary(sign + 1), depth + 1)?.under("", sign)
            } else {
                self.item(sign + usize::from(self.text[sign..].starts_with(',')), depth + 1)?
            };
            end = child.whole.end;
            children.push(child);
        }
        let bracket = self.events.pop().filter(|_| layout == Layout::Commas);
        let span =
            start..bracket.map_or(end, |(_, span)| self.text.ceil_char_boundary(span.start + 1));
        Ok(if is_map {
            Item::map(span, layout, children)
        } else {
            Item::list(span, layout, children)
        })
    }
}

fn plain(text: &str) -> Literal {
    match text {
        "null" | "~" => Literal::Null,
        _ if is_plain_number(text) => Literal::number(text),
        _ => text.to_lowercase().parse().map_or_else(|_| Literal::text(text), Literal::Bool),
    }
}

/// Whether a text reads back as itself with no quotes, in a block.
pub fn can_be_plain(text: &str) -> bool {
    let opens_something = text.starts_with(|c| "#,[]{}&*!|>'\"%@`".contains(c))
        || ["- ", "? ", "---"].iter().any(|start| format!("{text} ").starts_with(start));
    !opens_something
        && text.trim() == text
        && !format!("{text} ").contains(": ")
        && !text.contains(" #")
        && !text.contains(char::is_control)
}

/// What an engine does otherwise than plain YAML.
pub trait Style {
    /// Writes a value that takes no block, or returns `None` for one that does. The text begins in
    /// `column`, and its further lines are indented by `indent`.
    fn inline(&self, value: &Literal, old: &str, column: usize, indent: usize) -> Option<String>;
}

/// The style of data files.
pub struct PlainStyle;

impl Style for PlainStyle {
    fn inline(&self, value: &Literal, old: &str, _: usize, _: usize) -> Option<String> {
        let is_block = !value.items().is_empty() || !value.pairs().is_empty();
        (!is_block).then(|| flow(value, old, false))
    }
}

/// Writes a value on one line. A text keeps the quotes of `old`.
pub fn flow(value: &Literal, old: &str, is_in_brackets: bool) -> String {
    match value {
        Literal::Null | Literal::Foreign => "null".into(),
        Literal::Bool(flag) if old.starts_with(['T', 'F']) => {
            if *flag { "True" } else { "False" }.into()
        }
        Literal::Text(text) => {
            let is_other_type = is_listed(SPECIAL_WORDS, &text.to_lowercase())
                || text.chars().all(|c| c.is_ascii_digit() || "+-._:eExo".contains(c));
            let needs_quotes = is_other_type
                || old.starts_with(['\'', '"'])
                || is_in_brackets && text.contains([',', '[', ']', '{', '}']);
            let is_plain = can_be_plain(text) && !needs_quotes;
            match () {
                () if is_plain => text.clone(),
                () if old.starts_with('\'') && !text.contains(char::is_control) => {
                    format!("'{}'", text.replace('\'', "''"))
                }
                () => serde_json::Value::from(text.as_str()).to_string(),
            }
        }
        Literal::List(items) | Literal::Call(_, items) => {
            format!("[{}]", items.iter().map(|item| flow(item, "", true)).format(", "))
        }
        Literal::Map(pairs) => {
            let pair = |(key, value): &(String, Literal)| {
                format!("{}: {}", flow(&Literal::text(key), "", true), flow(value, "", true))
            };
            format!("{{{}}}", pairs.iter().map(pair).format(", "))
        }
        other => other.spelling().split(' ').next().unwrap_or_default().into(),
    }
}

/// Writes YAML in a style.
pub struct Yaml<S>(pub S);

impl<S: Style> Yaml<S> {
    /// The text after the colon or dash of an entry that begins in `column` and is `width` wide.
    fn rest(&self, value: &Literal, column: usize, width: usize, is_item: bool) -> String {
        if let Some(text) = self.0.inline(value, "", column + width + 1, column + 2) {
            return format!(" {text}");
        }
        // A list under a key is not indented.
        let inner = if is_item || value.items().is_empty() { column + 2 } else { column };
        let pairs =
            value.pairs().iter().map(|(key, value)| self.block_entry(Some(key), value, inner));
        let entries =
            pairs.chain(value.items().iter().map(|item| self.block_entry(None, item, inner)));
        let separator = format!("\n{}", " ".repeat(inner));
        format!("{}{}", if is_item { " " } else { &separator }, entries.format(&separator))
    }

    fn block_entry(&self, key: Option<&str>, value: &Literal, column: usize) -> String {
        let written =
            |key: &str| self.0.inline(&Literal::text(key), "", 0, 0).unwrap_or_default() + ":";
        let start = key.map_or("-".into(), written);
        format!("{start}{}", self.rest(value, column, start.len(), key.is_none()))
    }
}

impl<S: Style> Syntax for Yaml<S> {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        match spot.before.chars().last() {
            Some(sign @ (':' | '-')) if spot.outer == Layout::Lines => {
                self.rest(value, spot.column, spot.before.len() - spot.column, sign == '-')
            }
            _ if spot.outer == Layout::Commas => flow(value, spot.old, true),
            _ => self
                .0
                .inline(value, spot.old, spot.before.len(), spot.column + 2)
                .unwrap_or_else(|| flow(value, "", true)),
        }
    }

    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String {
        match spot.outer {
            Layout::Lines => self.block_entry(key, value, spot.column),
            _ => {
                key.map(|key| flow(&Literal::text(key), "", true) + ": ").unwrap_or_default()
                    + &flow(value, "", true)
            }
        }
    }
}
