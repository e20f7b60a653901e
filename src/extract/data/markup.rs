//! XML into the common tree: attributes and children are an element's pairs, and repeated children a list.

use super::tree::{Data, Shape};
use crate::extract::lines::Lines;
use crate::extract::xml::Element;

pub fn tree(element: &Element, lines: &Lines) -> Data {
    let (line, text) = (lines.at(element.span.start), element.text.trim());
    if element.attributes.is_empty() && element.children.is_empty() {
        return Data::guessed(line, text);
    }
    let mut pairs: Vec<(String, Data)> = element
        .attributes
        .iter()
        .map(|(name, value)| (name.clone(), Data::guessed(line, value)))
        .collect();
    let mut groups: indexmap::IndexMap<&str, Vec<Data>> = indexmap::IndexMap::new();
    element
        .children
        .iter()
        .for_each(|child| groups.entry(&child.name).or_default().push(tree(child, lines)));
    for (name, mut items) in groups {
        pairs.push((
            name.to_owned(),
            if items.len() == 1 {
                items.remove(0)
            } else {
                Data { line: items[0].line, shape: Shape::List(items) }
            },
        ));
    }
    pairs.extend((!text.is_empty()).then(|| ("text".to_owned(), Data::guessed(line, text))));
    Data { line, shape: Shape::Map(pairs) }
}
