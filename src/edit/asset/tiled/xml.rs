//! Reads an element of Tiled's XML as its JSON would be, and writes it back.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::edit::asset::item::{self, Item, Layout, Splice, Spot, Syntax, line_start};
use crate::edit::asset::literal::Literal;
use crate::extract::sheets::Element;
use crate::util::error::Result;

static START_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^<[\w:]+(?:"[^"]*"|'[^']*'|[^"'>])*>"#).expect("it is valid"));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#).expect("it is valid"));

fn start_tag<'a>(text: &'a str, element: &Element) -> &'a str {
    START_TAG.find(&text[element.span.clone()]).map_or("", |tag| tag.as_str())
}

pub fn attributes(text: &str, element: &Element) -> Item {
    let start = element.span.start;
    let attribute = |found: regex::Captures<'_>| {
        let (name, value) = (found.get(1)?, found.get(2).or(found.get(3))?);
        let item = Item::leaf(
            start + value.start()..start + value.end(),
            Literal::text(element.attribute(name.as_str())?),
        );
        Some(Item {
            key: name.as_str().into(),
            whole: start + name.start()..start + value.end() + 1,
            ..item
        })
    };
    Item::map(
        element.span.clone(),
        Layout::Spaces,
        ATTRIBUTE.captures_iter(start_tag(text, element)).filter_map(attribute).collect(),
    )
}

/// The list of an element's properties, each with a `name`, a `value` and perhaps a `type`.
pub fn properties(text: &str, element: &Element) -> Option<Item> {
    let list = element.child("properties")?;
    Some(Item::list(
        list.span.clone(),
        Layout::Lines,
        list.all("property").map(|own| property(text, own)).collect(),
    ))
}

fn property(text: &str, element: &Element) -> Item {
    let mut item = attributes(text, element);
    if let Some(members) = properties(text, element) {
        let member = |own: &Item| {
            Some(Item { key: own.text_of("name").into(), ..own.get("value")?.clone() })
        };
        item.children.push(
            Item::map(
                members.span,
                Layout::Fixed,
                members.children.iter().filter_map(member).collect(),
            )
            .under("value", element.span.start),
        );
    } else if item.get("value").is_none()
        && let Some(end) = text[element.span.clone()].rfind("</")
    {
        // A text of several lines is the element's own.
        let span = element.span.start + start_tag(text, element).len()..element.span.start + end;
        item.children.push(
            Item::leaf(span.clone(), Literal::text(&element.text)).under("value", span.start),
        );
    }
    let type_ = item.text_of("type").to_owned();
    for value in item.children.iter_mut().filter(|own| own.key == "value") {
        match type_.as_str() {
            "int" | "float" | "object" => value.value = Literal::number(value.value.spelling()),
            "bool" => value.value = Literal::Bool(value.value.spelling() == "true"),
            _ => {}
        }
    }
    item
}

/// The splices that give an element new attributes and properties.
pub fn splices(text: &str, element: &Element, new: &Literal) -> Result<Vec<Splice>> {
    let mut plain = new.clone();
    plain.retain(|key| key != "properties" && key != "text");
    let mut all = item::splices(text, &attributes(text, element), &plain, &Xml)?;
    if let Some((old, new)) = element
        .child("text")
        .zip(new.get("text"))
        .filter(|(old, new)| old.text != new.text_of("text"))
    {
        let tag = start_tag(text, old).trim_end_matches(['>', '/']);
        all.push((old.span.clone(), format!("{tag}>{}</text>", escaped(new.text_of("text")))));
    }
    let (list, tag) = (
        new.get("properties").cloned().unwrap_or(Literal::List(Vec::new())),
        start_tag(text, element),
    );
    let indent = &text[line_start(text, element.span.start)..element.span.start];
    let (indent, tag_end) =
        (if indent.trim().is_empty() { indent } else { "" }, element.span.start + tag.len());
    match properties(text, element) {
        Some(old) if !list.items().is_empty() && !old.children.is_empty() => {
            all.extend(item::splices(text, &old, &list, &Xml)?)
        }
        Some(old)
            if list.items().is_empty()
                && !old.children.is_empty()
                && element.children.len() == 1 =>
        {
            all.push((tag_end - 1..element.span.end, "/>".into()))
        }
        _ if list.items().is_empty()
            && element.child("properties").is_none_or(|old| old.children.is_empty()) => {}
        old => {
            let lines = list
                .items()
                .iter()
                .map(|own| format!("\n{indent}  {}", write_property(own)))
                .join("");
            let block = if lines.is_empty() {
                lines
            } else {
                format!("\n{indent} <properties>{lines}\n{indent} </properties>")
            };
            all.push(match old {
                Some(old) => (text[..old.span.start].trim_end().len()..old.span.end, block),
                None if tag.ends_with("/>") => {
                    (tag_end - 2..tag_end, format!(">{block}\n{indent}</{}>", element.name))
                }
                None => (tag_end..tag_end, block),
            });
        }
    }
    Ok(all)
}

fn escaped(text: &str) -> String {
    quick_xml::escape::partial_escape(text).replace('"', "&quot;")
}

fn attribute(name: &str, value: &Literal) -> String {
    format!("{name}=\"{}\"", escaped(value.spelling()).replace('\n', "&#10;"))
}

fn write_property(property: &Literal) -> String {
    let is_written =
        |(key, value): &&(String, Literal)| (key.as_str(), value.spelling()) != ("type", "string");
    format!(
        "<property {}/>",
        property
            .pairs()
            .iter()
            .filter(is_written)
            .map(|(key, value)| attribute(key, value))
            .join(" ")
    )
}

struct Xml;

impl Syntax for Xml {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        let text = escaped(value.spelling());
        match spot.before.chars().last() {
            _ if value.is_nested() => write_property(value),
            Some('>') => text,
            Some('\'') => text.replace('\'', "&apos;").replace('\n', "&#10;"),
            _ => text.replace('\n', "&#10;"),
        }
    }

    fn entry(&self, key: Option<&str>, value: &Literal, _: Spot<'_>) -> String {
        key.map_or_else(|| write_property(value), |key| attribute(key, value))
    }
}
