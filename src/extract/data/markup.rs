//! Converts XML to the common data tree.

use indexmap::IndexMap;

use super::tree::Data;
use crate::extract::xml::Element;

/// An element's attributes and children become its pairs, and children of one name become a list.
pub fn tree(element: Element) -> Data {
    let line = element.line;
    let text = element.text.trim();
    if element.attributes.is_empty() && element.children.is_empty() {
        return Data::guessed(line, text);
    }
    let mut pairs: Vec<(String, Data)> = element
        .attributes
        .into_iter()
        .map(|(name, value)| (name, Data::guessed(line, &value)))
        .collect();
    let mut groups: IndexMap<String, Vec<Data>> = IndexMap::new();
    for mut child in element.children {
        groups.entry(std::mem::take(&mut child.name)).or_default().push(tree(child));
    }
    for (name, mut items) in groups {
        let data =
            if items.len() == 1 { items.remove(0) } else { Data::list(items[0].line, items) };
        pairs.push((name, data));
    }
    pairs.extend((!text.is_empty()).then(|| ("text".to_owned(), Data::guessed(line, text))));
    pairs.shrink_to_fit();
    Data::map(line, pairs)
}
