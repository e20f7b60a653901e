//! Converts Tiled's JSON to the elements that its XML would have, and reads their attributes.

use crate::extract::data::{Data, Shape};
use crate::extract::level;
use crate::extract::xml::Element;
use crate::record::Value;

impl Element {
    /// Converts a JSON object to the element `name` that the XML would have.
    pub(super) fn of_json(name: &str, data: &Data) -> Element {
        let mut tag = Element { name: name.to_owned(), line: data.line, ..Element::default() };
        for (key, value) in data.pairs().unwrap_or_default() {
            match (key.as_str(), &value.shape) {
                ("properties", _) => tag.children.push(properties(value)),
                ("image", Shape::Scalar(path)) => tag.children.push(Element::with(
                    "image",
                    "source",
                    path.to_string(),
                    value.line,
                )),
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
                            Element::of_json("tile", tile)
                        } else {
                            Element::with("tile", "", String::new(), tile.line)
                        };
                        inner.children.extend((key != "tiles").then(|| properties(tile)));
                        inner.attributes.push(("id".into(), id.clone()));
                        inner
                    }))
                }
                ("polygon" | "polyline", Shape::List(points)) => {
                    let point = |own: &Data| format!("{},{}", own.text_of("x"), own.text_of("y"));
                    let points = points.iter().map(point).collect::<Vec<_>>().join(" ");
                    tag.children.push(Element::with(key, "points", points, value.line));
                }
                (_, Shape::Map(_)) => tag.children.push(Element::of_json(key, value)),
                (_, Shape::List(items)) => tag.children.extend(
                    items.iter().filter(|item| item.pairs().is_some()).map(|item| {
                        let sort = item.get("type").filter(|_| key == "layers").map(Data::text);
                        Element::of_json(sort.as_deref().unwrap_or(key.trim_end_matches('s')), item)
                    }),
                ),
            }
        }
        tag
    }

    fn with(name: &str, key: &str, value: String, line: u32) -> Element {
        Element {
            name: name.to_owned(),
            line,
            attributes: vec![(key.to_owned(), value)],
            ..Element::default()
        }
    }

    /// The value of an attribute, which is empty if it is missing.
    pub fn get(&self, name: &str) -> &str {
        self.given(name).unwrap_or_default()
    }

    /// The value of an attribute, unless it is missing or empty.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.attribute(name).filter(|value| !value.is_empty())
    }

    /// The attributes `x` and `y` as a vector.
    pub(super) fn position(&self) -> Option<Value> {
        Some(level::vector(&[self.number("x")?, self.number("y")?]))
    }

    /// The value of an attribute, if it is a finite number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name).parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// Converts JSON properties. They are a list of `{name, type, value}`, or a plain object in older
/// files and inside a class.
fn properties(data: &Data) -> Element {
    let listed =
        data.items().iter().map(|item| listed_property("property", item.text_of("name"), item));
    let plain = data
        .pairs()
        .unwrap_or_default()
        .iter()
        .map(|(name, value)| property("property", name.clone(), String::new(), value));
    Element {
        name: "properties".into(),
        line: data.line,
        children: listed.chain(plain).collect(),
        ..Element::default()
    }
}

fn listed_property(tag: &str, name: String, item: &Data) -> Element {
    property(tag, name, item.text_of("type"), item.get("value").unwrap_or(item))
}

fn property(tag: &str, name: String, type_: String, value: &Data) -> Element {
    let mut property = Element::with(tag, "name", name, value.line);
    property.attributes.extend([("type".into(), type_), ("value".into(), value.text())]);
    let item = |item| listed_property("item", String::new(), item);
    property.children.extend(
        value.pairs().map(|_| properties(value)).into_iter().chain(value.items().iter().map(item)),
    );
    property
}
