//! A common tree for Tiled's XML and JSON, which hold the same things. The tree has the shape of
//! the XML.

use crate::extract::data::{Data, Shape};
use crate::extract::level;
use crate::extract::lines::Lines;
use crate::extract::xml::Element;
use crate::record::Value;

/// An XML element, or the JSON object that stands for one.
#[derive(Default)]
pub struct Tag {
    /// The element's name, such as `layer`.
    pub name: String,
    /// The line on which the tag begins.
    pub line: u32,
    attributes: Vec<(String, String)>,
    /// The child tags, in order.
    pub children: Vec<Tag>,
    /// The text inside the tag, such as a layer's tiles.
    pub text: String,
}

impl Tag {
    /// Converts an XML element.
    pub fn of_xml(element: Element, lines: &Lines) -> Tag {
        let children =
            element.children.into_iter().map(|child| Tag::of_xml(child, lines)).collect();
        Tag {
            name: element.name,
            line: lines.at(element.span.start),
            attributes: element.attributes,
            children,
            text: element.text,
        }
    }

    /// Converts a JSON object to the element `name` that the XML would have.
    pub fn of_json(name: &str, data: &Data) -> Tag {
        let mut tag = Tag { name: name.to_owned(), line: data.line, ..Tag::default() };
        for (key, value) in data.pairs().unwrap_or_default() {
            match (key.as_str(), &value.shape) {
                ("properties", _) => tag.children.push(properties(value)),
                ("image", Shape::Scalar(path)) => {
                    tag.children.push(Tag::with("image", "source", path.to_string(), value.line))
                }
                ("data", _) => {
                    let ids: Vec<String> = value.items().iter().map(Data::text).collect();
                    tag.text = if ids.is_empty() { value.text() } else { ids.join(",") };
                }
                (_, Shape::Scalar(scalar)) => {
                    tag.attributes.push((key.clone(), scalar.to_string()))
                }
                // Older files key their tiles by id.
                ("tiles" | "tileproperties", Shape::Map(tiles)) => {
                    tag.children.extend(tiles.iter().map(|(id, tile)| {
                        let mut inner = if key == "tiles" {
                            Tag::of_json("tile", tile)
                        } else {
                            Tag::with("tile", "", String::new(), tile.line)
                        };
                        inner.children.extend((key != "tiles").then(|| properties(tile)));
                        inner.attributes.push(("id".into(), id.clone()));
                        inner
                    }))
                }
                ("polygon" | "polyline", Shape::List(points)) => {
                    tag.children.push(Tag::with(
                        key,
                        "points",
                        vec!["0,0"; points.len()].join(" "),
                        value.line,
                    ));
                }
                (_, Shape::Map(_)) => tag.children.push(Tag::of_json(key, value)),
                (_, Shape::List(items)) => tag.children.extend(
                    items.iter().filter(|item| item.pairs().is_some()).map(|item| {
                        let sort = item.get("type").filter(|_| key == "layers").map(Data::text);
                        Tag::of_json(sort.as_deref().unwrap_or(key.trim_end_matches('s')), item)
                    }),
                ),
            }
        }
        tag
    }

    fn with(name: &str, key: &str, value: String, line: u32) -> Tag {
        Tag {
            name: name.to_owned(),
            line,
            attributes: vec![(key.to_owned(), value)],
            ..Tag::default()
        }
    }

    /// The value of an attribute, which is empty if it is missing.
    pub fn get(&self, name: &str) -> &str {
        self.attribute(name).unwrap_or_default()
    }

    /// The value of an attribute, unless it is missing or empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(own, _)| own == name)?;
        (!value.is_empty()).then_some(value)
    }

    /// The attributes `x` and `y` as a vector.
    pub fn position(&self) -> Option<Value> {
        Some(level::vector(&[self.number("x")?, self.number("y")?]))
    }

    /// The value of an attribute, if it is a finite number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name).parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// All children of this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Tag> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first child of this name.
    pub fn child(&self, name: &str) -> Option<&Tag> {
        self.children.iter().find(|child| child.name == name)
    }
}

/// Converts JSON properties. They are a list of `{name, type, value}`, or a plain object in older
/// files and inside a class.
fn properties(data: &Data) -> Tag {
    let listed =
        data.items().iter().map(|item| listed_property("property", item.text_of("name"), item));
    let plain = data
        .pairs()
        .unwrap_or_default()
        .iter()
        .map(|(name, value)| property("property", name.clone(), String::new(), value));
    Tag {
        name: "properties".into(),
        line: data.line,
        children: listed.chain(plain).collect(),
        ..Tag::default()
    }
}

fn listed_property(tag: &str, name: String, item: &Data) -> Tag {
    property(tag, name, item.text_of("type"), item.get("value").unwrap_or(item))
}

fn property(tag: &str, name: String, type_: String, value: &Data) -> Tag {
    let mut property = Tag::with(tag, "name", name, value.line);
    property.attributes.extend([("type".into(), type_), ("value".into(), value.text())]);
    let item = |item| listed_property("item", String::new(), item);
    property.children.extend(
        value.pairs().map(|_| properties(value)).into_iter().chain(value.items().iter().map(item)),
    );
    property
}
