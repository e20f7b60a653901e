//! Turns a section's values into properties, and notes where they point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Section, Variant};
use crate::extract::level::{self, Placed};
use crate::record::{Address, Start, Value, path};

/// Properties that the editor saves for itself, and that are not kept.
const BOOKKEEPING: [&str; 6] = [
    "_sections_unfolded",
    "editor/display_folded",
    "__meta__",
    "metadata/_custom_type_script",
    "script",
    "script/source",
];
/// Properties whose lists are bulk data.
const BULK: [&str; 6] = ["_data", "_surfaces", "_limits", "polygons", "outlines", "bones"];

/// What a value refers to.
pub enum Pointer {
    /// Another file.
    File(Address),
    /// The id of a resource in this file.
    Inner(String),
    /// A node, by its path from the node that holds the value.
    Node(String),
    /// A call in an animation, on the node at a path from the animated root.
    Method {
        /// The node's path.
        path: String,
        /// The method's name.
        name: String,
    },
}

/// Converts the values of one file, and collects their pointers.
#[derive(Default)]
pub struct Reader<'a> {
    file: String,
    /// For the id of each external resource, its address and its path as written.
    external: FxHashMap<String, (Address, String)>,
    /// The ids of the external resources that some value points to.
    pub used: FxHashSet<String>,
    /// The file's own resources, by id.
    pub inner: FxHashMap<String, &'a Section>,
    /// The pointers found so far, each with the name and the offset of its property.
    pub pointers: Vec<(Pointer, String, usize)>,
}

/// The address of `written`, which is a `res://` path, a `uid://` or a path relative to `file`.
/// `uid` may be empty.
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

/// A remap of a resource is its path and a locale, as in `res://flag.png:ja`.
fn without_locale(text: &str) -> &str {
    text.rsplit_once(':')
        .filter(|(_, rest)| !rest.contains(['/', '.']))
        .map_or(text, |(path, _)| path.trim_end_matches(':'))
}

impl<'a> Reader<'a> {
    /// Indexes the resources that the sections of `file` declare.
    pub fn new(file: &str, sections: &'a [Section]) -> Reader<'a> {
        let tagged = |tag: &'static str| sections.iter().filter(move |section| section.tag == tag);
        let external = tagged("ext_resource").map(|section| {
            let path = section.text("path");
            let uid = section.text("uid");
            (
                section.text("id"),
                (address(file, &path, &uid), if path.is_empty() { uid } else { path }),
            )
        });
        let inner = tagged("sub_resource").map(|section| (section.text("id"), section)).collect();
        Reader { file: file.to_owned(), external: external.collect(), inner, ..Reader::default() }
    }

    /// What `value` points to, if it is a reference.
    pub fn pointer(&mut self, value: &Variant) -> Option<Pointer> {
        let Variant::Call(name, _) = value else { return None };
        Some(match name.as_str() {
            "ExtResource" => {
                self.used.insert(value.text());
                Pointer::File(self.external.get(&value.text())?.0.clone())
            }
            "Resource" => Pointer::File(address(&self.file, &value.text(), "")),
            "SubResource" => Pointer::Inner(value.text()),
            "NodePath" => Pointer::Node(value.text()),
            _ => return None,
        })
    }

    /// Adds a section's properties to `placed`, with bulk data counted and not kept.
    pub fn add_properties(&mut self, section: &Section, placed: &mut Placed) {
        let mut tracks = Vec::new();
        let mut tiles = Vec::new();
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
                _ if is_tile => tiles.push((key, value)),
                // Only lists count as bulk. An animation library has a map of its animations under
                // `_data`, where a curve has its points.
                Value::List(items) if BULK.contains(&key) => {
                    placed.properties.push(key, level::bulk(items.len(), "item", items))
                }
                _ if key.starts_with("surfaces/")
                    && key.matches('/').count() == 1
                    && value.as_map().is_some() =>
                {
                    placed.properties.push(key, level::stand_in("mesh data", value))
                }
                _ => placed.properties.push(key, value),
            }
        }
        placed.properties.push_filled("tracks", tracks);
        // Godot saves an object's own properties, then its script, and then the script's variables.
        let script = section.properties.iter().position(|pair| pair.key == "script");
        let (own, rest) = section.properties.split_at(script.unwrap_or(section.properties.len()));
        placed.first_script_value = rest
            .iter()
            .find(|pair| {
                placed.properties.has(&pair.key) && own.iter().all(|own| own.key != pair.key)
            })
            .map(|pair| pair.key.clone())
            .unwrap_or_default();
        if !tiles.is_empty() {
            placed.properties.push("tiles", level::bulk(tiles.len(), "setting", tiles));
        }
    }

    /// Describes what an animation's track changes or calls. Its keys are bulk data, and are not
    /// kept.
    fn track(&mut self, keys: &Variant, path: String, byte: usize) -> Value {
        let data = self.value(keys, "tracks", byte);
        let values = keys.get("values").map(Variant::items).unwrap_or_default();
        let mut names: Vec<String> =
            values.iter().filter_map(|key| Some(key.get("method")?.text())).collect();
        names.dedup();
        let calls: String = names.iter().map(|name| format!(" {name}()")).collect();
        let pointers = names.into_iter().map(|name| {
            (Pointer::Method { path: path.clone(), name }, "animation".to_owned(), byte)
        });
        self.pointers.extend(pointers);
        level::stand_in(&(path + &calls), data)
    }

    /// Converts the value of the property `via`, which is at `byte`, and collects the pointers in
    /// it.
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
            // Brackets tell a node or a resource of this file apart from a plain text.
            return if shown.contains("://") { shown } else { format!("({shown})") }.into();
        }
        match value {
            Variant::Scalar(Value::Text(text)) => {
                let is_path = text.starts_with("res://")
                    && !path::extension(text).is_empty()
                    && !text.contains(['\n', '%']);
                // A label's text may show a path only as an example.
                if (is_path || text.starts_with("uid://")) && !via.ends_with("text") {
                    self.pointers.push((
                        Pointer::File(address(&self.file, without_locale(text), "")),
                        via.to_owned(),
                        byte,
                    ));
                }
                level::text(text)
            }
            Variant::Scalar(value) => value.clone(),
            Variant::Map(pairs) if pairs.len() > 500 => {
                let data = pairs.iter().map(|(key, inner)| (key, self.value(inner, via, byte)));
                level::bulk(pairs.len(), "pair", data.collect::<Vec<_>>())
            }
            Variant::Map(pairs) => level::map(
                pairs.iter().map(|(key, inner)| (key.as_str(), self.value(inner, via, byte))),
            ),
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

/// Moves a node's position, size, rotation, scale and visibility from its properties to the fields
/// that all engines share.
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
    let edges = ["left", "top", "right", "bottom"].map(|side| (side, edge(side)));
    let [left, top, right, bottom] = edges.map(|(_, offset)| offset);
    // Godot leaves out an offset that is 0, or in an instance one that is as in its scene.
    let is_control = edges.iter().any(|(_, offset)| offset.is_some());
    let is_moved = placed.form.is_empty() || left.or(top).is_some();
    let corner = (is_control && is_moved).then(|| vec![left.unwrap_or(0.0), top.unwrap_or(0.0)]);
    let extent = is_control.then(|| {
        level::size(
            right.unwrap_or(0.0) - left.unwrap_or(0.0),
            bottom.unwrap_or(0.0) - top.unwrap_or(0.0),
        )
    });
    let position = take(&["position", "translation"]).or(corner);
    let scale = take(&["scale", "rect_scale"]);
    let rotation = take(&["rotation"])
        .map(|radians| ((radians[0].to_degrees() * 100.0).round() / 100.0).into());
    let is_3d = section.property("transform").is_some_and(|pair| pair.value.numbers().len() == 12);
    let transform = is_3d.then(|| take(&["transform"])).flatten();
    placed.position = position.map(|numbers| level::vector(&numbers));
    placed.scale = scale.map(|numbers| level::vector(&numbers));
    placed.size = extent;
    if is_control {
        let given = edges.into_iter().filter_map(|(side, offset)| Some((side, offset?.into())));
        placed.drawing.push("offsets", level::map(given));
    }
    placed.rotation = rotation;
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
