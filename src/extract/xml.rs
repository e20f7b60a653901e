//! A small XML tree, for the parts of Office files and for data files. Entities that a document
//! defines itself are never expanded.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};

/// The limit on nesting, which lets code recurse over the tree. Real documents stay far below it.
pub const MAX_DEPTH: usize = 200;

/// An XML element.
#[derive(Clone, Debug, Default)]
pub struct Element {
    /// The element's name, without its namespace prefix.
    pub name: String,
    /// The names, also without prefixes, and the values of the attributes.
    pub attributes: Vec<(String, String)>,
    /// The child elements, in order.
    pub children: Vec<Element>,
    /// The text that is directly in the element.
    pub text: String,
    /// The bytes from the start tag through the end tag.
    pub span: Range<usize>,
    /// The line of the start tag, counted from 1.
    pub line: u32,
}

/// What is wrong with a text, and at which byte.
#[derive(Debug)]
pub struct SyntaxError {
    /// The parser's message.
    pub cause: String,
    /// The offset of the error.
    pub byte: usize,
}

/// Parses a document, and returns its root element.
pub fn parse(text: &str) -> Result<Element, SyntaxError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut open = vec![Element::default()];
    let mut line = 1;
    loop {
        let start = reader.buffer_position() as usize;
        let failed = |cause: String| SyntaxError { cause, byte: start };
        let event = reader.read_event().map_err(|error| failed(error.to_string()))?;
        let depth = open.len();
        let current = open.last_mut().expect("the document itself is never closed");
        let span = start..reader.buffer_position() as usize;
        let breaks =
            memchr::memchr_iter(b'\n', text.as_bytes().get(span.clone()).unwrap_or_default())
                .count();
        match event {
            Event::Start(_) if depth > MAX_DEPTH => {
                return Err(failed(format!("elements nest more than {MAX_DEPTH} deep")));
            }
            Event::Start(tag) => open.push(Element::of(&tag, span, line)),
            Event::Empty(tag) => current.children.push(Element::of(&tag, span, line)),
            Event::End(_) if depth > 1 => {
                current.span.end = span.end;
                // Most elements have fewer children than the room that a list starts with.
                current.children.shrink_to_fit();
                let closed = std::mem::take(current);
                open.pop();
                open[depth - 2].children.push(closed);
            }
            Event::Eof if depth > 1 => {
                return Err(failed(format!("it ends inside <{}>, so it is cut off", current.name)));
            }
            Event::Eof => {
                return current.children.pop().ok_or_else(|| failed("it has no element".into()));
            }
            other => push_text(&other, &mut current.text),
        }
        line += breaks as u32;
    }
}

/// Appends the text that an event stands for, if it stands for any.
pub fn push_text(event: &Event<'_>, text: &mut String) {
    match event {
        Event::Text(more) => text.push_str(&more.xml10_content()),
        Event::CData(more) => text.push_str(&more.xml10_content()),
        Event::GeneralRef(reference) => match reference.resolve_char_ref() {
            Ok(Some(character)) => text.push(character),
            _ => text.push_str(
                resolve_predefined_entity(reference).unwrap_or(&format!("&{};", &**reference)),
            ),
        },
        _ => {}
    }
}

impl Element {
    fn of(tag: &BytesStart<'_>, span: Range<usize>, line: u32) -> Element {
        let mut attributes = tag.attributes();
        let attributes = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .filter(|attribute| !attribute.key.as_ref().starts_with("xmlns"));
        let pair = |attribute: Attribute<'_>| {
            let value =
                unescape(&attribute.value).map_or_else(|_| attribute.value.to_string(), Into::into);
            (attribute.key.local_name().as_ref().to_owned(), value)
        };
        let mut attributes: Vec<_> = attributes.map(pair).collect();
        attributes.shrink_to_fit();
        Element {
            name: tag.local_name().as_ref().to_owned(),
            attributes,
            span,
            line,
            ..Element::default()
        }
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The first child of this name.
    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    /// All children of this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The outermost descendants of this name, at any depth.
    pub fn find<'a>(&'a self, name: &str) -> Vec<&'a Element> {
        self.children
            .iter()
            .flat_map(|child| if child.name == name { vec![child] } else { child.find(name) })
            .collect()
    }
}
