//! The readers of game engines and level editors, with a folder for each.
//!
//! This file holds what they share: one set of fields for levels, layers, objects, components and
//! assets.

mod bulk;
mod cocos;
pub mod engines;
pub mod godot;
mod ldtk;
pub mod media;
pub mod reader;
pub mod sidecar;
mod space;
pub mod tiled;
pub mod unity;
pub mod unreal;

use super::builder::{Builder, FILE};
use super::value_mentions;
use crate::record::naming::{title_opening, words_of};
use crate::record::{DRAWING, Fields, INTERNAL, Key, Kind, LinkKind, Ordinal, Target, Value, path};
use crate::util::text::{counted, one_line, some_of};

pub use bulk::{bulk, digest, list, stand_in, take_digest, text};
pub use space::{basis_parts, rotation_of_angles, size, vector};

/// Below an object whose path is longer than this, ids and paths leave out the ancestors. Otherwise
/// a deep chain would take quadratic memory.
const MAX_PATH_BYTES: usize = 800;

/// The fields of one level, layer, object, component or asset, before they are written to its
/// record.
///
/// A field that is left out comes from the prefab or scene that is instanced, or else has the
/// engine's default.
#[derive(Default)]
pub struct Placed {
    /// The record's form, such as `instance` or `override`. It is empty for a plain object.
    pub form: &'static str,
    /// The class or type, as the engine names it.
    pub type_: String,
    /// The position relative to the parent.
    pub position: Option<Value>,
    /// The width and height.
    pub size: Option<Value>,
    /// The rotation, as degrees in the plane or as a quaternion.
    pub rotation: Option<Value>,
    /// The scale on each axis.
    pub scale: Option<Value>,
    /// Whether the object is enabled or visible.
    pub active: Option<bool>,
    /// Its tags or groups.
    pub tags: Vec<String>,
    /// The values that a designer set.
    pub properties: Fields,
    /// Whether the properties may be fields of a script.
    pub is_scripted: bool,
    /// Whether the name is only a placeholder for that of the prefab or script.
    pub is_unnamed: bool,
    /// Further fields of this format, such as `id`.
    pub more: Fields,
    /// What is only needed to draw the object. See [`DRAWING`].
    pub drawing: Fields,
    /// Hashes of what is saved but not kept, each under a name for it, such as `tiles`.
    pub digests: Fields,
    /// The name of the property from which on the values are those of the script, if that is known.
    pub first_script_value: String,
}

/// Makes the file's own record a level, which documents may then name.
pub fn make_level(form: &str, builder: &mut Builder) {
    let stem = path::stem(builder.path()).to_owned();
    builder.file().kind = Kind::Level;
    builder.add_key(Key::name(&stem), FILE);
    // A prefab is named after a thing, and a document that names the thing does not mean the file.
    if form != "prefab" {
        give_title(FILE, &stem, builder);
    }
    builder.file().title = Some(stem);
}

/// Lets documents name a level in words: `crypt_entrance` as `Crypt Entrance`.
pub fn give_title(ordinal: Ordinal, name: &str, builder: &mut Builder) {
    if let Some(words) = title_opening(&words_of(name).join(" ")) {
        builder.add_key(Key::title(&words), ordinal);
    }
}

/// Adds a record under `parent`, and gives it its path in the level.
pub fn add(
    parent: Ordinal,
    kind: Kind,
    name: &str,
    line: impl Into<Option<u32>>,
    builder: &mut Builder,
) -> Ordinal {
    add_below(parent, &[], kind, name, line.into(), builder)
}

/// As [`add`], but the path passes through the names in `between`, which have no record here.
fn add_below(
    parent: Ordinal,
    between: &[String],
    kind: Kind,
    name: &str,
    line: Option<u32>,
    builder: &mut Builder,
) -> Ordinal {
    let name = if name.trim().is_empty() { "(no name)".to_owned() } else { one_line(name, 200) };
    let above = builder.record(parent).at.clone().unwrap_or_default();
    let is_deep = above.len() > MAX_PATH_BYTES;
    let ordinal = if is_deep {
        let ordinal = builder.add_qualified(FILE, &["…".into()], kind, &name);
        builder.set_parent(ordinal, parent);
        ordinal
    } else {
        builder.add_qualified(parent, between, kind, &name)
    };
    let steps =
        [if is_deep { "…" } else { &above }].into_iter().chain(between.iter().map(String::as_str));
    let steps: Vec<&str> = steps
        .chain((kind != Kind::Component).then_some(&*name))
        .filter(|step| !step.is_empty())
        .collect();
    let record = builder.record(ordinal);
    record.at = Some(steps.join("/")).filter(|at| !at.is_empty());
    record.line = line;
    ordinal
}

impl Placed {
    /// An object of this type that has no other field.
    pub fn of_type(type_: &str) -> Placed {
        Placed { type_: type_.to_owned(), ..Placed::default() }
    }

    /// Writes the fields, summary and keys to a record.
    pub fn write(mut self, ordinal: Ordinal, builder: &mut Builder) {
        self.take_digests();
        let line = builder.record(ordinal).line;
        if self.is_scripted {
            note_names(&self.properties, builder);
            value_mentions::mention_properties(&self.properties, false, ordinal, line, builder);
        }
        self.tags.iter().for_each(|tag| builder.add_key(Key::tag(tag), ordinal));
        let summary = self.summary();
        let mut fields = Fields::default();
        fields.push_filled("form", self.form);
        fields.push_filled("type", self.type_);
        let values = [
            ("position", self.position),
            ("size", self.size),
            ("rotation", self.rotation),
            ("scale", self.scale),
            ("active", self.active.map(Value::Bool)),
        ];
        for (name, value) in values {
            if let Some(value) = value {
                fields.push(name, value);
            }
        }
        fields.push_filled("tags", self.tags);
        self.more.iter().for_each(|(name, value)| fields.push(name, value.clone()));
        if self.is_unnamed {
            fields.push("unnamed", true);
        }
        if !self.properties.is_empty() {
            fields.push("properties", self.properties);
        }
        if !self.drawing.is_empty() {
            fields.push(DRAWING, self.drawing);
        }
        let mut internal = Fields::default();
        if !self.digests.is_empty() {
            internal.push("digests", self.digests);
        }
        internal.push_filled("first_script_value", self.first_script_value);
        if !internal.is_empty() {
            fields.push(INTERNAL, internal);
        }
        builder.set_fields(ordinal, fields);
        builder.record(ordinal).summary = summary;
    }

    /// As [`Placed::write`], for a format in which a designer chooses every property, so that any
    /// of them may name something.
    pub fn write_custom(mut self, ordinal: Ordinal, builder: &mut Builder) {
        self.take_digests();
        let line = builder.record(ordinal).line;
        value_mentions::mention_properties(&self.properties, true, ordinal, line, builder);
        self.write(ordinal, builder);
    }

    fn take_digests(&mut self) {
        for (name, value) in self.properties.iter_mut() {
            take_digest(value).into_iter().for_each(|digest| self.digests.push(name, digest));
        }
    }

    fn summary(&self) -> String {
        let is_informative = |value: &Value| match value.typed() {
            Value::Text(text) => {
                !text.is_empty() && !text.starts_with("guid:") && !text.starts_with("iid:")
            }
            Value::Int(_) | Value::Float(_) | Value::Bool(_) => {
                self.is_scripted || self.properties.len() <= 6
            }
            _ => false,
        };
        let shown = self.properties.iter().filter(|(_, value)| is_informative(value)).take(4);
        let values: Vec<String> = shown
            .map(|(name, value)| format!("{name}={}", one_line(&value.to_string(), 60)))
            .collect();
        let what = if self.type_.is_empty() { self.form } else { &self.type_ };
        let colon = if values.is_empty() || what.is_empty() { "" } else { ": " };
        one_line(&format!("{what}{colon}{}", values.join(", ")), 160)
    }
}

/// Notes the name of each property as a write to a script's field of that name.
fn note_names(properties: &Fields, builder: &mut Builder) {
    for (path, value) in properties.iter() {
        let names = path.split('.').map(|name| name.split('[').next().unwrap_or(name));
        for name in names.filter(|name| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        }) {
            builder.mention(FILE, LinkKind::Writes, Target::Property(name.to_owned()), None);
        }
        value.items().iter().filter_map(Value::as_map).for_each(|inner| note_names(inner, builder));
    }
}

/// The summary of a level, such as `Scene of 12 objects: Hero, Enemy, Hud`.
pub fn summary(what: &str, objects: usize, names: &[String]) -> String {
    let listed = if names.is_empty() { String::new() } else { format!(": {}", some_of(names, 6)) };
    one_line(&format!("{what} of {}{listed}", counted(objects, "object")), 200)
}

/// A map of named values.
pub fn map<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Fields::from_iter(pairs).into()
}

/// Converts a text that is plainly a number to that number. `007`, and a GUID that looks like
/// `0e0`, stay text.
pub fn scalar(written: &str) -> Value {
    let digits = written.strip_prefix('-').unwrap_or(written);
    let is_padded =
        digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
    if !digits.starts_with(|c: char| c.is_ascii_digit()) || is_padded {
        text(written)
    } else if let Ok(whole) = written.parse() {
        Value::Int(whole)
    } else if (written.contains('.') || digits.contains(['-', '+']))
        && let Ok(number) = written.parse::<f64>()
    {
        number.into()
    } else {
        text(written)
    }
}
