//! Turns a section's values into properties, and notes where they point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Section, Variant};
use crate::extract::level::{self, Placed};
use crate::record::{Address, Fields, Start, Value, path};

/// What the editor saves for itself.
const BOOKKEEPING: [&str; 6] = [
    "_sections_unfolded",
    "editor/display_folded",
    "__meta__",
    "metadata/_custom_type_script",
    "script",
    "script/source",
];
const BULK: [&str; 6] = ["_data", "_surfaces", "_limits", "polygons", "outlines", "bones"];

pub enum Pointer {
    File(Address),
    /// The id of a resource in this file.
    Inner(String),
    /// A node's path from the holder.
    Node(String),
    /// A call in an animation, on the node at a path from the animated root.
    Method {
        path: String,
        name: String,
    },
}

pub struct Reader<'a> {
    file: String,
    /// By id: its address and its path as written.
    external: FxHashMap<String, (Address, String)>,
    /// The ids of those that have been pointed at.
    pub used: FxHashSet<String>,
    pub inner: FxHashMap<String, &'a Section>,
    /// Each with the property that holds it, and that one's byte.
    pub pointers: Vec<(Pointer, String, usize)>,
}

/// A `res://` path, a `uid://` or a path from the file's own folder, with a uid that may be empty.
pub fn address(file: &str, written: &str, uid: &str) -> Address {
    match written {
        _ if written.starts_with("uid://") => {
            Start::Resource { path: String::new(), uid: written.into() }.into()
        }
        _ if written.starts_with("res://") || written.is_empty() => {
            Start::Resource { path: written.into(), uid: uid.into() }.into()
        }
        _ => Address::relative(file, written),
    }
}

impl<'a> Reader<'a> {
    pub fn new(file: &str, sections: &'a [Section]) -> Reader<'a> {
        let tagged = |tag: &'static str| sections.iter().filter(move |section| section.tag == tag);
        let external = tagged("ext_resource").map(|section| {
            let (path, uid) = (section.text("path"), section.text("uid"));
            (
                section.text("id"),
                (address(file, &path, &uid), if path.is_empty() { uid } else { path }),
            )
        });
        let inner = tagged("sub_resource").map(|section| (section.text("id"), section)).collect();
        Reader {
            file: file.to_owned(),
            external: external.collect(),
            used: FxHashSet::default(),
            inner,
            pointers: Vec::new(),
        }
    }

    pub fn pointer(&mut self, value: &Variant) -> Option<Pointer> {
        match value {
            Variant::Call(name, _) if name == "ExtResource" => {
                self.used.insert(value.text());
                Some(Pointer::File(self.external.get(&value.text())?.0.clone()))
            }
            Variant::Call(name, _) if name == "Resource" => {
                Some(Pointer::File(address(&self.file, &value.text(), "")))
            }
            Variant::Call(name, _) if name == "SubResource" => Some(Pointer::Inner(value.text())),
            Variant::Call(name, _) if name == "NodePath" => Some(Pointer::Node(value.text())),
            _ => None,
        }
    }

    pub fn add_properties(&mut self, section: &Section, placed: &mut Placed) {
        let (mut tracks, mut tiles) = (Vec::new(), 0);
        for pair in section.properties.iter().filter(|pair| {
            !BOOKKEEPING.contains(&pair.key.as_str()) && !pair.key.starts_with("metadata/_")
        }) {
            let key = pair.key.as_str();
            if let Some((track, part)) =
                key.strip_prefix("tracks/").and_then(|rest| rest.split_once('/'))
            {
                if part == "keys" {
                    let path = section
                        .property(&format!("tracks/{track}/path"))
                        .map(|path| path.value.text())
                        .unwrap_or_default();
                    tracks.push(self.track(&pair.value, path, pair.byte));
                }
                continue;
            }
            let is_tile = key.starts_with(|c: char| c.is_ascii_digit());
            let value = self.value(&pair.value, if is_tile { "tiles" } else { key }, pair.byte);
            match value {
                _ if is_tile => tiles += 1,
                // An animation library keeps its animations under the name that a curve keeps its points under.
                Value::List(items) if BULK.contains(&key) => {
                    placed.properties.push(key, level::bulk(items.len(), "item"))
                }
                _ if key.starts_with("surfaces/")
                    && key.matches('/').count() == 1
                    && value.as_map().is_some() =>
                {
                    placed.properties.push(key, "(mesh data)")
                }
                _ => placed.properties.push(key, value),
            }
        }
        placed.properties.push_filled("tracks", tracks);
        if tiles > 0 {
            placed.properties.push("tiles", level::bulk(tiles, "setting"));
        }
    }

    /// What an animation's track changes or calls. Its keys are bulk data.
    fn track(&mut self, keys: &Variant, path: String, byte: usize) -> Value {
        self.value(keys, "tracks", byte);
        let values = keys.get("values").map(Variant::items).unwrap_or_default();
        let mut names: Vec<String> =
            values.iter().filter_map(|key| Some(key.get("method")?.text())).collect();
        names.dedup();
        let calls: String = names.iter().map(|name| format!(" {name}()")).collect();
        let pointers = names.into_iter().map(|name| {
            (Pointer::Method { path: path.clone(), name }, "animation".to_owned(), byte)
        });
        self.pointers.extend(pointers);
        format!("({path}{calls})").into()
    }

    pub fn value(&mut self, value: &Variant, via: &str, byte: usize) -> Value {
        if let Some(pointer) = self.pointer(value) {
            let shown = match &pointer {
                Pointer::Inner(id) => {
                    self.inner.get(id).map(|section| section.text("type")).unwrap_or_default()
                }
                Pointer::File(_) if let Some((_, written)) = self.external.get(&value.text()) => {
                    written.clone()
                }
                _ => value.text(),
            };
            self.pointers.push((pointer, via.to_owned(), byte));
            // The brackets tell a node or a resource of this file from a text.
            return if shown.contains("://") { shown } else { format!("({shown})") }.into();
        }
        match value {
            Variant::Scalar(Value::Text(text)) => {
                let is_path = text.starts_with("res://")
                    && !path::extension(text).is_empty()
                    && !text.contains(['\n', '%']);
                // A label may show a path as an example.
                if (is_path || text.starts_with("uid://")) && !via.ends_with("text") {
                    self.pointers.push((
                        Pointer::File(address(&self.file, text, "")),
                        via.to_owned(),
                        byte,
                    ));
                }
                level::text(text)
            }
            Variant::Scalar(value) => value.clone(),
            Variant::Map(pairs) if pairs.len() > 500 => {
                pairs.iter().for_each(|(_, inner)| drop(self.value(inner, via, byte)));
                level::bulk(pairs.len(), "pair")
            }
            Variant::Map(pairs) => pairs
                .iter()
                .map(|(key, inner)| (key.as_str(), self.value(inner, via, byte)))
                .collect::<Fields>()
                .into(),
            Variant::Call(name, _) if name.starts_with("Vector") => level::vector(&value.numbers()),
            Variant::Call(name, arguments) if !name.ends_with("Array") => {
                let arguments: Vec<String> = arguments
                    .iter()
                    .map(|argument| self.value(argument, via, byte).to_string())
                    .collect();
                format!("{name}({})", arguments.join(", ")).into()
            }
            _ => {
                level::list(value.items().iter().map(|item| self.value(item, via, byte)).collect())
            }
        }
    }
}

/// Moves what says where a node is from its properties to the fields that all engines share.
pub fn take_placement(section: &Section, placed: &mut Placed) {
    let mut take = |keys: &[&str]| {
        let key = keys.iter().find(|key| {
            section.property(key).is_some_and(|pair| !pair.value.numbers().is_empty())
        })?;
        placed.properties.take(key);
        Some(section.property(key)?.value.numbers())
    };
    let mut edge = |side: &str| {
        take(&[&format!("offset_{side}"), &format!("margin_{side}")]).map(|numbers| numbers[0])
    };
    let (left, top, right, bottom) = (edge("left"), edge("top"), edge("right"), edge("bottom"));
    let corner =
        left.or(top).or(right).or(bottom).map(|_| vec![left.unwrap_or(0.0), top.unwrap_or(0.0)]);
    let extent = right.zip(bottom).map(|(right, bottom)| {
        level::size(right - left.unwrap_or(0.0), bottom - top.unwrap_or(0.0))
    });
    let (position, scale) =
        (take(&["position", "translation"]).or(corner), take(&["scale", "rect_scale"]));
    let rotation = take(&["rotation"])
        .map(|radians| ((radians[0].to_degrees() * 100.0).round() / 100.0).into());
    let is_3d = section.property("transform").is_some_and(|pair| pair.value.numbers().len() == 12);
    let transform = is_3d.then(|| take(&["transform"])).flatten();
    (placed.position, placed.scale) = (
        position.map(|numbers| level::vector(&numbers)),
        scale.map(|numbers| level::vector(&numbers)),
    );
    (placed.size, placed.rotation) = (extent, rotation);
    if let Some((basis, origin)) =
        transform.as_ref().and_then(|numbers| numbers.split_first_chunk())
    {
        (placed.position, (placed.rotation, placed.scale)) =
            (Some(level::vector(origin)), level::basis_parts(basis));
    }
    if let Some(Value::Bool(is_visible)) = placed.properties.take("visible") {
        placed.active = Some(is_visible);
    }
}
