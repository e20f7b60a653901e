//! What the readers of all engines share: one set of fields for levels, layers, objects, components and assets.

pub mod engines;
mod godot;
mod ldtk;
pub mod media;
mod outline;
pub mod reader;
pub mod sidecar;
mod space;
mod tiled;
mod unity;
pub mod unreal;

use super::builder::{Builder, FILE};
use super::naming_cells;
use crate::record::naming::{title_opening, words_of};
use crate::record::{DRAWING, Fields, Key, Kind, LinkKind, Ordinal, Target, Value, path};
use crate::util::text::{counted, one_line};

pub use space::{basis_parts, rotation_of_angles, size, vector};

/// Past this, an object's id and path leave out the levels above it, or a deep chain would take quadratic room.
const MAX_PATH_BYTES: usize = 800;
/// A longer list of numbers is bulk data, and so is a longer text with no space in it.
const MAX_NUMBERS: usize = 64;
const MAX_TOKEN_BYTES: usize = 512;
/// A record has to fit one BSON document.
const MAX_ITEMS: usize = 2000;

/// What a file says about one thing in it. What is left out comes from its source, or else is the engine's default.
#[derive(Default)]
pub struct Placed {
    pub form: &'static str,
    pub type_: String,
    /// From its parent.
    pub position: Option<Value>,
    pub size: Option<Value>,
    /// Degrees in the plane, or a quaternion.
    pub rotation: Option<Value>,
    pub scale: Option<Value>,
    pub active: Option<bool>,
    pub tags: Vec<String>,
    pub properties: Fields,
    /// Its properties may be fields of a script.
    pub is_scripted: bool,
    /// Its name only stands in for that of its source or script.
    pub is_unnamed: bool,
    /// What else the format says, such as its `id`.
    pub more: Fields,
    /// See [`DRAWING`].
    pub drawing: Fields,
}

/// Makes the file's own record a level, which documents may then name.
pub fn make_level(form: &str, builder: &mut Builder) {
    let stem = path::stem(builder.path()).to_owned();
    builder.file().kind = Kind::Level;
    builder.answer(Key::name(&stem), FILE);
    // A prefab is called after a thing, and a document that names the thing does not mean the file.
    if form != "prefab" {
        give_title(FILE, &stem, builder);
    }
    builder.file().title = Some(stem);
}

/// Lets documents name a level in words: `crypt_entrance` as `Crypt Entrance`.
pub fn give_title(ordinal: Ordinal, name: &str, builder: &mut Builder) {
    title_opening(&words_of(name).join(" "))
        .into_iter()
        .for_each(|words| builder.answer(Key::title(&words), ordinal));
}

/// Adds a record with its path in the level. `between` are names on the way that have no record in this file.
pub fn add(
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
    (record.at, record.line) = (Some(steps.join("/")).filter(|at| !at.is_empty()), line);
    ordinal
}

impl Placed {
    pub fn of_type(type_: &str) -> Placed {
        Placed { type_: type_.to_owned(), ..Placed::default() }
    }

    pub fn write(self, ordinal: Ordinal, builder: &mut Builder) {
        let line = builder.record(ordinal).line;
        if self.is_scripted {
            note_names(&self.properties, builder);
            naming_cells::mention_properties(&self.properties, false, ordinal, line, builder);
        }
        self.tags.iter().for_each(|tag| builder.answer(Key::tag(tag), ordinal));
        let summary = self.summary();
        let mut fields = Fields::default();
        fields.push_filled("form", self.form);
        fields.push_filled("type", self.type_);
        let values = [
            ("position", self.position),
            ("size", self.size),
            ("rotation", self.rotation),
            ("scale", self.scale),
        ];
        for (name, value) in values.into_iter().chain([("active", self.active.map(Value::Bool))]) {
            value.into_iter().for_each(|value| fields.push(name, value));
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
        builder.set_fields(ordinal, fields);
        builder.record(ordinal).summary = summary;
    }

    /// As [`Placed::write`], where a designer chose every property, so that any may name something.
    pub fn write_custom(self, ordinal: Ordinal, builder: &mut Builder) {
        let line = builder.record(ordinal).line;
        naming_cells::mention_properties(&self.properties, true, ordinal, line, builder);
        self.write(ordinal, builder);
    }

    fn summary(&self) -> String {
        let is_telling = |value: &Value| match value.typed() {
            Value::Text(text) => {
                !text.is_empty() && !text.starts_with("guid:") && !text.starts_with("iid:")
            }
            Value::Int(_) | Value::Float(_) | Value::Bool(_) => {
                self.is_scripted || self.properties.len() <= 6
            }
            _ => false,
        };
        let told = self.properties.iter().filter(|(_, value)| is_telling(value)).take(4);
        let values: Vec<String> = told
            .map(|(name, value)| format!("{name}={}", one_line(&value.to_string(), 60)))
            .collect();
        let what = if self.type_.is_empty() { self.form } else { &self.type_ };
        one_line(
            &[
                what,
                if values.is_empty() || what.is_empty() { "" } else { ": " },
                &values.join(", "),
            ]
            .concat(),
            160,
        )
    }
}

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

/// `Scene of 12 objects: Hero, Enemy, Hud`.
pub fn summary(what: &str, objects: usize, names: &[String]) -> String {
    let listed = if names.is_empty() {
        String::new()
    } else {
        format!(": {}", crate::util::text::some_of(names, 6))
    };
    one_line(&format!("{what} of {}{listed}", counted(objects, "object")), 200)
}

/// A text, or where it is data and no words, its size.
pub fn text(text: &str) -> Value {
    let is_data = text.len() > MAX_TOKEN_BYTES && text.is_ascii() && !text.contains([' ', '\n']);
    if is_data || text.len() > 1 << 20 {
        format!("({} bytes of data)", text.len()).into()
    } else {
        text.into()
    }
}

/// A list, or where it is bulk data, its length.
pub fn list(mut items: Vec<Value>) -> Value {
    fn has_words(value: &Value) -> bool {
        match value {
            Value::Text(text) => !text.is_empty(),
            Value::List(items) => items.iter().any(has_words),
            Value::Map(fields) => fields.iter().any(|(_, inner)| has_words(inner)),
            _ => false,
        }
    }
    if items.len() > MAX_NUMBERS && !items.iter().any(has_words) {
        return bulk(items.len(), "item");
    }
    if items.len() > MAX_ITEMS {
        let more = items.split_off(MAX_ITEMS).len();
        items.push(bulk(more, "more item"));
    }
    items.shrink_to_fit();
    Value::List(items)
}

pub fn bulk(count: usize, noun: &str) -> Value {
    format!("({})", counted(count, noun)).into()
}

/// A number where the text is plainly one. `007` and a GUID that reads as `0e0` stay text.
pub fn scalar(written: &str) -> Value {
    let digits = written.strip_prefix('-').unwrap_or(written);
    let is_padded =
        digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
    let number = || match written.parse::<i64>() {
        Ok(whole) => Some(Value::Int(whole)),
        _ if written.contains('.') || digits.contains(['-', '+']) => {
            written.parse::<f64>().ok().map(Value::from)
        }
        _ => None,
    };
    (digits.starts_with(|c: char| c.is_ascii_digit()) && !is_padded)
        .then(number)
        .flatten()
        .unwrap_or_else(|| text(written))
}
