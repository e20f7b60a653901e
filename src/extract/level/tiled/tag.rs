//! Tiled writes the same things as XML and as JSON. Both are read into the shape of the XML.

use crate::extract::data::{Data, Shape};
use crate::extract::lines::Lines;
use crate::extract::xml::Element;

#[derive(Default)]
pub struct Tag {
    pub name: String,
    pub line: u32,
    attributes: Vec<(String, String)>,
    pub children: Vec<Tag>,
    pub text: String,
}

impl Tag {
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

    /// Empty where there is no such attribute.
    pub fn get(&self, name: &str) -> &str {
        self.attributes.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name).parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Tag> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Tag> {
        self.children.iter().find(|child| child.name == name)
    }
}

/// A list of `{name, type, value}`, or in older files and inside a class, a plain object.
fn properties(data: &Data) -> Tag {
    let listed = data.items().iter().map(|item| {
        let text = |key: &str| item.get(key).map(Data::text).unwrap_or_default();
        property("property", text("name"), text("type"), item.get("value").unwrap_or(item))
    });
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

fn property(tag: &str, name: String, type_: String, value: &Data) -> Tag {
    let mut property = Tag::with(tag, "name", name, value.line);
    property.attributes.extend([("type".into(), type_), ("value".into(), value.text())]);
    let item = |item: &Data| {
        self::property(
            "item",
            String::new(),
            item.get("type").map(Data::text).unwrap_or_default(),
            item.get("value").unwrap_or(item),
        )
    };
    property.children.extend(
        value.pairs().map(|_| properties(value)).into_iter().chain(value.items().iter().map(item)),
    );
    property
}
