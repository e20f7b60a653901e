//! The saved values of a Unity or Cocos component, and the shapes of their colliders.

use crate::link::{Linker, Node, Part, saved_fields};
use crate::record::geometry::{Point, Shape, around};
use crate::record::{Address, Fields, Value};

/// A component with its overrides applied. Its ids and enums are as they are saved.
pub struct Component<'p> {
    pub part: &'p Part,
    pub type_: String,
    pub values: Fields,
}

impl<'p> Component<'p> {
    /// The enabled components of an object that are the engine's own.
    pub fn all(object: &'p Part) -> Vec<Component<'p>> {
        let read = |part: &'p Part| {
            let base = part.layers.last()?;
            let type_ =
                base.fields.text("type").filter(|_| !base.fields.has("unnamed"))?.to_owned();
            let mut fields = saved_fields(&part.layers);
            let Some(Value::Map(values)) = fields.take("properties") else { return None };
            (fields.get("active") != Some(&false.into())).then_some(Component {
                part,
                type_,
                values,
            })
        };
        object.components().filter_map(read).collect()
    }

    /// The value under the first of some names that is saved. Versions of an engine differ in them.
    pub fn get(&self, names: &str) -> Option<&Value> {
        names.split(' ').find_map(|name| self.values.get(name))
    }

    pub fn number(&self, names: &str) -> Option<f64> {
        self.get(names)?.as_number()
    }

    /// A vector or a size.
    pub fn point(&self, names: &str) -> Option<Point> {
        point(self.get(names)?)
    }

    /// Where the reference under `name` points, with the id inside its file.
    pub fn address(&self, name: &str, linker: &Linker<'_>) -> Option<Address> {
        let sets = |layer: &&Node| layer.fields.map("properties").is_some_and(|own| own.has(name));
        let mentions = linker.mentions_of(self.part.layers.iter().find(sets)?);
        mentions.iter().find(|own| own.target.via() == Some(name))?.target.address().cloned()
    }

    /// The shapes of a 2D collider, with y pointing up.
    pub fn collider(&self) -> Vec<Shape> {
        let line = |list: &Value, is_closed| Shape {
            points: list.items().iter().filter_map(point).collect(),
            is_closed,
        };
        let centred = |size: Point| around([0.5; 2], size);
        let size = self.point("m_Size _size size").map(centred);
        let sort = self.type_.trim_start_matches("Physics").trim_end_matches("2D");
        let points = self.get("m_Points _points points");
        // The 3D colliders have the same names without `2D`, and no offset.
        let Some([x, y]) = self.point("m_Offset _offset offset") else { return Vec::new() };
        let shapes = match (sort, points) {
            ("BoxCollider", _) => Vec::from_iter(size.map(Shape::rectangle)),
            ("CapsuleCollider", _) => Vec::from_iter(size.map(Shape::ellipse)),
            ("CircleCollider", _) => {
                let radius = self.number("m_Radius _radius radius").unwrap_or(0.0);
                vec![Shape::ellipse(centred([radius * 2.0; 2]))]
            }
            ("PolygonCollider", Some(Value::Map(own))) => {
                own.list("m_Paths").iter().map(|path| line(path, true)).collect()
            }
            ("PolygonCollider", Some(points)) => vec![line(points, true)],
            ("EdgeCollider" | "ChainCollider", Some(points)) => vec![line(points, false)],
            _ => Vec::new(),
        };
        shapes.into_iter().map(|shape| shape.map(|own| [own[0] + x, own[1] + y])).collect()
    }
}

fn point(value: &Value) -> Option<Point> {
    let number =
        |names: [&str; 2]| names.iter().find_map(|name| value.as_map()?.get(name)?.as_number());
    Some([number(["x", "width"])?, number(["y", "height"])?])
}
