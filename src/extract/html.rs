//! Reads HTML into the tree that XML has. Each run of text is a child of its own, so that its place
//! among the elements is kept.

use html5gum::{DefaultEmitter, HtmlString, Token, Tokenizer};

use super::xml::Element;
use crate::util::text::is_listed;

/// The name of a child that is only text.
pub const TEXT: &str = "#text";
/// Deeper elements are left out, and their text is kept.
const MAX_DEPTH: usize = 60;
const EMPTY_TAGS: &str = "area base br col embed hr img input link meta source track wbr";

/// Parses any text. The result has no name, and holds the top elements.
pub fn parse(html: &str) -> Element {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let text = |bytes: &HtmlString| String::from_utf8_lossy(bytes).into_owned();
    let mut open = vec![Element::default()];
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = text(&tag.name);
                end_implied(&name, &mut open);
                let is_empty = tag.self_closing || is_listed(EMPTY_TAGS, &name);
                let pairs = tag.attributes.iter().map(|(name, value)| (text(name), text(value)));
                open.push(Element { name, attributes: pairs.collect(), ..Element::default() });
                if is_empty || open.len() > MAX_DEPTH {
                    end_from(open.len() - 1, &mut open);
                }
            }
            Token::EndTag(tag) => {
                let name = text(&tag.name);
                if let Some(depth) = open.iter().rposition(|element| element.name == name) {
                    end_from(depth, &mut open);
                }
            }
            Token::String(words) => {
                open.push(Element { name: TEXT.into(), text: text(&words), ..Element::default() });
                end_from(open.len() - 1, &mut open);
            }
            _ => {}
        }
    }
    end_from(1, &mut open);
    open.remove(0)
}

/// Ends the cell, row, item or paragraph that a new one of its sort follows.
fn end_implied(name: &str, open: &mut Vec<Element>) {
    let (ended, within) = match name {
        "td" | "th" => ("td th", "table"),
        "tr" => ("tr", "table"),
        "li" => ("li", "ul ol"),
        "p" => ("p", "table div li"),
        _ => return,
    };
    let nearest = open
        .iter()
        .rposition(|element| is_listed(ended, &element.name) || is_listed(within, &element.name));
    if let Some(depth) = nearest.filter(|depth| is_listed(ended, &open[*depth].name)) {
        end_from(depth, open);
    }
}

fn end_from(depth: usize, open: &mut Vec<Element>) {
    while open.len() > depth.max(1)
        && let Some(ended) = open.pop()
        && let Some(holder) = open.last_mut()
    {
        holder.children.push(ended);
    }
}
