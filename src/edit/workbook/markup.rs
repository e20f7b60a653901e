//! Changes to a piece of XML that leave the rest of its text alone.

use std::ops::Range;

use quick_xml::escape::{escape, partial_escape};

use crate::edit::refused;
use crate::extract::sheets::{Element, parse_xml};
use crate::util::error::Result;

/// A list of replacements in one text. Where two overlap, the outer one is applied.
pub struct Splices<'a> {
    text: &'a str,
    list: Vec<(Range<usize>, String)>,
}

/// Parses XML into elements whose spans are offsets into `text`.
pub fn tree(text: &str) -> Result<Element> {
    // The parser passes over a byte order mark without counting it.
    let unmarked = text.strip_prefix('\u{feff}').map(|rest| format!("   {rest}"));
    parse_xml(unmarked.as_deref().unwrap_or(text))
        .map_err(|error| refused(format!("it holds XML that is not valid: {}", error.cause)))
}

/// Returns the namespace prefix, with its colon, of the element that a text begins with.
pub fn prefix(element: &str) -> &str {
    let name = element[1..].split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
    &name[..name.find(':').map_or(0, |colon| colon + 1)]
}

/// The length of the tag that a text begins with.
pub fn tag_length(element: &str) -> usize {
    let mut quote = None;
    for (at, byte) in element.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return at + 1,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    element.len()
}

/// Returns the span between an element's opening and closing tags.
pub fn inside(text: &str, element: &Element) -> Range<usize> {
    let Range { start, end } = element.span;
    let after_tag = start + tag_length(&text[start..]);
    after_tag..text[after_tag..end].rfind('<').map_or(after_tag, |closing| after_tag + closing)
}

/// Finds an attribute in the tag that a text begins with. Returns its span with the space before
/// it, or an empty span where the attribute would go.
fn attribute_place(element: &str, name: &str) -> Range<usize> {
    let tag = element[..tag_length(element)].trim_end_matches(['>', '/']);
    let mut at = tag.find(char::is_whitespace).unwrap_or(tag.len());
    while let Some(open) = tag[at..].find(['"', '\'']).map(|open| at + open) {
        let end =
            tag[open + 1..].find(&tag[open..=open]).map_or(tag.len(), |length| open + length + 2);
        if tag[at..open].trim().trim_end_matches('=').trim_end() == name {
            return at..end;
        }
        at = end;
    }
    at..at
}

/// Sets an attribute in the tag that a text begins with. `None` removes the attribute.
pub fn with_attribute(element: &str, name: &str, value: Option<&str>) -> String {
    let place = attribute_place(element, name);
    let written = value.map(|value| format!(r#" {name}="{}""#, escape(value))).unwrap_or_default();
    [&element[..place.start], &written, &element[place.end..]].concat()
}

impl<'a> Splices<'a> {
    /// Starts with no replacements.
    pub fn of(text: &'a str) -> Splices<'a> {
        Splices { text, list: Vec::new() }
    }

    /// Replaces a span of the original text.
    pub fn replace(&mut self, span: Range<usize>, new: String) {
        self.list.push((span, new));
    }

    /// Removes an element with its content.
    pub fn remove(&mut self, element: &Element) {
        self.replace(element.span.clone(), String::new());
    }

    /// Sets an element's attribute, unless it has that value already.
    pub fn set_attribute(&mut self, element: &Element, name: &str, value: &str) {
        if element.attribute(name) != Some(value) {
            let (start, place) =
                (element.span.start, attribute_place(&self.text[element.span.clone()], name));
            self.replace(
                start + place.start..start + place.end,
                format!(r#" {name}="{}""#, escape(value)),
            );
        }
    }

    /// Replaces the text of an element, which must not be self-closing.
    pub fn set_text(&mut self, element: &Element, text: &str) {
        if element.text != text {
            self.replace(inside(self.text, element), partial_escape(text).into_owned());
        }
    }

    /// Returns the text with all replacements applied.
    pub fn finish(mut self) -> String {
        self.list
            .sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (span, new) in self.list {
            if span.start >= done {
                text.extend([&self.text[done..span.start], &new]);
                done = span.end;
            }
        }
        text + &self.text[done..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_told_from_text_that_looks_like_it() {
        let element = r#"<x:c note=' r="1" >' r = "A1"><v/></x:c>"#;
        assert_eq!(
            with_attribute(element, "r", Some("B2")),
            r#"<x:c note=' r="1" >' r="B2"><v/></x:c>"#
        );
        assert_eq!(with_attribute("<c/>", "s", Some("1")), r#"<c s="1"/>"#);
        assert_eq!((prefix(element), prefix("<c a:b='1'/>")), ("x:", ""));
    }
}
