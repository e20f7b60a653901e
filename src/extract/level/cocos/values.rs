//! Turns an object's values into properties, and notes where they point.

use rustc_hash::FxHashSet;

use super::ids::{file_uuid, script_uuid};
use crate::extract::data::{Data, Shape};
use crate::extract::level;
use crate::record::{Fields, Value};
use crate::util::text::is_listed;

/// Properties that every object has and no designer sets.
const BOOKKEEPING: &str =
    "__type__ _name _objFlags __editorExtras__ _native node _enabled __prefab _id _hash";
/// Values that nest deeper than this are left out.
const MAX_DEPTH: usize = 24;
/// The stores limit nesting, so deeper values are only searched for pointers.
const MAX_KEPT_DEPTH: usize = 8;

/// All objects of a file.
#[derive(Clone, Copy)]
pub struct Objects<'a>(pub &'a [Data]);

/// What a value refers to.
pub enum Pointer {
    /// The UUID of another file.
    Asset(String),
    /// The index of a node or component.
    Part(usize),
    /// An event's call of a method.
    Handler { node: Option<usize>, class: String, method: String },
}

/// Converts the values of one node or component, and collects their pointers.
pub struct Reader<'a> {
    objects: Objects<'a>,
    /// The pointers so far, each with its property and line.
    pub pointers: Vec<(Pointer, String, u32)>,
    /// The objects that have been written out in place. Each is written once, which ends a cycle.
    inlined: FxHashSet<usize>,
}

/// The class of an object, such as `cc.Node`.
pub fn class_of(object: &Data) -> &str {
    match object.get("__type__").map(|class| &class.shape) {
        Some(Shape::Scalar(Value::Text(class))) => class,
        _ => "",
    }
}

/// The numbers under some keys of a value, if it has them all.
pub fn numbers<const N: usize>(value: Option<&Data>, keys: [&str; N]) -> Option<[f64; N]> {
    let all = keys.iter().map(|key| value?.text_of(key).parse().ok());
    all.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// A colour as `#rrggbb`, with its alpha unless it is opaque.
pub fn colour(value: &Data) -> Option<String> {
    let channels = numbers(Some(value), ["r", "g", "b", "a"])?;
    let shown = if channels[3] == 255.0 { &channels[..3] } else { &channels };
    Some(shown.iter().fold("#".to_owned(), |hex, own| hex + &format!("{:02x}", *own as u8)))
}

impl<'a> Objects<'a> {
    /// The index that a value such as `{"__id__": 7}` points at.
    pub fn index(self, value: Option<&Data>) -> Option<usize> {
        value?.text_of("__id__").parse().ok().filter(|index| *index < self.0.len())
    }

    /// The object that a property points at, or holds itself.
    pub fn get(self, holder: &'a Data, key: &str) -> Option<&'a Data> {
        holder.get(key).filter(|value| !value.is_null()).map(|value| self.follow(value))
    }

    /// The object that a value points at, or else the value.
    pub fn follow(self, value: &'a Data) -> &'a Data {
        self.index(Some(value)).map_or(value, |index| &self.0[index])
    }

    /// The indexes in a list of pointers.
    pub fn listed(self, holder: &Data, key: &str) -> Vec<usize> {
        holder
            .get(key)
            .into_iter()
            .flat_map(Data::items)
            .filter_map(|item| self.index(Some(item)))
            .collect()
    }

    /// The objects in a list.
    pub fn all(self, holder: &'a Data, key: &str) -> impl Iterator<Item = &'a Data> + use<'a> {
        holder.get(key).into_iter().flat_map(Data::items).map(move |item| self.follow(item))
    }

    /// The name of a node, or of a component's node. An instance may have only that of its prefab.
    fn name(self, part: &'a Data) -> String {
        let node = self.get(part, "node").unwrap_or(part);
        let instance = self.get(node, "_prefab").and_then(|info| self.get(info, "instance"));
        let mut changes =
            instance.into_iter().flat_map(|instance| self.all(instance, "propertyOverrides"));
        let is_name =
            |change: &&Data| self.all(change, "propertyPath").map(Data::text).eq(["_name"]);
        let name =
            changes.find(is_name).map_or(node.text_of("_name"), |change| change.text_of("value"));
        if name.is_empty() { "in this file".into() } else { name }
    }
}

impl<'a> Reader<'a> {
    pub fn new(objects: Objects<'a>) -> Reader<'a> {
        Reader { objects, pointers: Vec::new(), inlined: FxHashSet::default() }
    }

    /// Converts the properties of an object.
    pub fn properties(&mut self, object: &Data) -> Fields {
        self.fields(object, "", 0)
    }

    /// Converts the value of the property `via`.
    pub fn value(&mut self, value: &Data, via: &str) -> Value {
        self.value_at(value, via, 0)
    }

    fn fields(&mut self, object: &Data, above: &str, depth: usize) -> Fields {
        let mut fields = Fields::default();
        for (key, value) in object.pairs().unwrap_or_default() {
            // Cocos Creator 2 saves a property that has a `notify` function under a prefix, and
            // often once more without it.
            let name = key.strip_prefix("_N$").unwrap_or(key);
            let is_repeat = name != key
                && [name, &format!("_{name}")].iter().any(|own| object.get(own).is_some());
            let is_bookkeeping =
                is_listed(BOOKKEEPING, key) && (depth == 0 || key.starts_with("__"));
            if !is_repeat && !is_bookkeeping {
                let via =
                    if above.is_empty() { name.to_owned() } else { format!("{above}.{name}") };
                fields.push(name, self.value_at(value, &via, depth + 1));
            }
        }
        fields
    }

    fn value_at(&mut self, value: &Data, via: &str, depth: usize) -> Value {
        let converted = match &value.shape {
            _ if depth > MAX_DEPTH => Value::Null,
            Shape::Scalar(Value::Text(text)) => level::text(text),
            Shape::Scalar(scalar) => return scalar.clone(),
            Shape::List(items) => {
                let item = |(item, index): (&Data, usize)| {
                    let is_handler = self
                        .objects
                        .index(Some(item))
                        .map_or(item, |at| &self.objects.0[at])
                        .get("handler")
                        .is_some();
                    self.value_at(
                        item,
                        &if is_handler { format!("{via}[{index}]") } else { via.to_owned() },
                        depth + 1,
                    )
                };
                level::list(items.iter().zip(0..).map(item).collect())
            }
            Shape::Map(_) => self.object(value, via, depth),
        };
        let is_nested = matches!(converted, Value::List(_) | Value::Map(_));
        if is_nested && depth > MAX_KEPT_DEPTH { "…".into() } else { converted }
    }

    fn object(&mut self, value: &Data, via: &str, depth: usize) -> Value {
        let objects = self.objects;
        if let Some(uuid) = value.get("__uuid__").map(Data::text) {
            self.pointers.push((
                Pointer::Asset(file_uuid(&uuid).to_owned()),
                via.to_owned(),
                value.line,
            ));
            return format!("guid:{uuid}").into();
        }
        if let Some(index) = objects.index(Some(value)) {
            let target = &objects.0[index];
            if is_part(target) {
                self.pointers.push((Pointer::Part(index), via.to_owned(), value.line));
                return format!("({})", objects.name(target)).into();
            }
            let is_new = self.inlined.insert(index);
            return if is_new { self.value_at(target, via, depth + 1) } else { Value::Null };
        }
        if let Some(hex) = colour(value) {
            return hex.into();
        }
        if value.get("handler").is_some() && value.get("target").is_some() {
            return self.handler(value, via);
        }
        self.fields(value, via, depth).into()
    }

    /// Converts a listener of a button, a toggle or a script's own event.
    fn handler(&mut self, event: &Data, via: &str) -> Value {
        let node = self.objects.index(event.get("target"));
        let method = event.text_of("handler");
        let class = Some(event.text_of("_componentId")).filter(|id| !id.is_empty());
        let mut fields = Fields::default();
        let name = node.map(|node| format!("({})", self.objects.name(&self.objects.0[node])));
        fields.push("target", name.map_or(Value::Null, Value::from));
        fields.push("method", method.as_str());
        fields.push_filled("argument", event.text_of("customEventData"));
        let line = event.get("handler").map_or(event.line, |handler| handler.line);
        let class = class.unwrap_or_else(|| event.text_of("component"));
        if !method.is_empty() {
            self.pointers.push((Pointer::Handler { node, class, method }, via.to_owned(), line));
        }
        fields.into()
    }
}

/// Whether an object is a node or a component, and so has a record of its own.
fn is_part(object: &Data) -> bool {
    let class = class_of(object);
    ["cc.Node", "cc.PrivateNode", "cc.Scene"].contains(&class)
        || object.get("node").is_some()
            && (object.get("_enabled").is_some() || script_uuid(class).is_some())
}
