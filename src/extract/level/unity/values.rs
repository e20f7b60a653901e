//! Turns a document's values into properties, and notes where they point.

use std::borrow::Cow;

use super::hierarchy::Hierarchy;
use super::quoted;
use super::yaml::{Entry, Reference, Yaml};
use crate::extract::level;
use crate::record::{Fields, LinkKind, MANAGED_REFERENCES, Value};
use crate::util::text::is_listed;

/// Properties that every object has and no designer sets. They are not kept.
const BOOKKEEPING: &str = "\
    m_ObjectHideFlags m_CorrespondingSourceObject m_PrefabInstance m_PrefabAsset \
    m_PrefabParentObject m_PrefabInternal m_GameObject m_Enabled m_EditorHideFlags m_Script \
    m_Name m_EditorClassIdentifier serializedVersion m_Children m_Father m_RootOrder";
/// A list whose name has one of these endings is bulk data, however short it is.
const BULK_ENDINGS: [&str; 9] = [
    "m_Curve",
    "Curves",
    "m_Tiles",
    "Table",
    "GlyphRects",
    "TileSpriteArray",
    "TileMatrixArray",
    "TileColorArray",
    "Bindings",
];

/// A mention whose target may have no record yet.
pub struct Pointer {
    /// The kind of link.
    pub kind: LinkKind,
    /// The target. An event's call may have none.
    pub to: Option<Reference>,
    /// For an event's call, the method. It is empty if an override gives only the call's target.
    pub method: Option<Box<str>>,
    /// The property that holds the pointer.
    pub via: Box<str>,
    /// The line of that property.
    pub line: u32,
}

/// Converts the values of one file, and collects their pointers.
pub struct Reader<'a> {
    hierarchy: &'a Hierarchy,
    /// The pointers that have been found and not yet taken.
    pub pointers: Vec<Pointer>,
}

/// The name of a field as a script has it. `<Speed>k__BackingField` gives `Speed`.
pub fn field_name(key: &str) -> Cow<'_, str> {
    let own = |key: &'_ str| {
        key.strip_prefix('<')
            .and_then(|rest| rest.strip_suffix(">k__BackingField"))
            .map(String::from)
    };
    let key: Cow<'_, str> =
        if key.starts_with('"') { quoted::read(key).0.into() } else { key.into() };
    own(&key).map_or(key, Cow::Owned)
}

/// The sort of argument that a listener passes, by the number of its mode.
pub fn argument_sort(mode: &str) -> &'static str {
    match mode {
        "2" => "Object",
        "3" => "Int",
        "4" => "Float",
        "5" => "String",
        "6" => "Bool",
        _ => "",
    }
}

/// The GUID that a property holds as plain text. Addressables, localised strings and editor scripts
/// name assets in this way.
fn bare_guid<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let is_named = name.ends_with("GUID") || name.ends_with("Guid");
    let guid = if is_named { text } else { text.strip_prefix("GUID:")? };
    (guid.len() == 32 && guid.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(guid)
}

impl<'a> Reader<'a> {
    /// A reader that takes the names of objects from `hierarchy`.
    pub fn new(hierarchy: &'a Hierarchy) -> Reader<'a> {
        Reader { hierarchy, pointers: Vec::new() }
    }

    /// Collects a pointer, unless its target is built in.
    pub fn point(&mut self, kind: LinkKind, to: Reference, via: &str, line: u32) {
        if !to.is_built_in() {
            self.pointers.push(Pointer { kind, to: Some(to), method: None, via: via.into(), line });
        }
    }

    /// Collects an event's call of `method` on `to`.
    pub fn bind(&mut self, to: Option<Reference>, method: &str, via: &str, line: u32) {
        self.pointers.push(Pointer {
            kind: LinkKind::Calls,
            to,
            method: Some(method.into()),
            via: via.into(),
            line,
        });
    }

    /// Converts the properties of a document.
    pub fn properties(&mut self, body: &Yaml<'_>) -> Fields {
        let mut properties = Fields::default();
        for entry in body.entries().iter().filter(|entry| !is_listed(BOOKKEEPING, entry.key)) {
            if entry.key == "m_SavedProperties" {
                self.add_material(&entry.value, &mut properties);
            } else if entry.key == "references" && entry.value.entry("RefIds").is_some() {
                let items = entry.value.get("RefIds").items().iter();
                self.add_managed(items.map(|item| (item.get("rid").text(), item)), &mut properties);
            } else if entry.key == "references" && entry.value.get("version").text() == "1" {
                // Before Unity 2021.2, each object is under its number, padded with zeroes.
                let items = entry.value.entries().iter().map(|own| {
                    (
                        &own.key[own
                            .key
                            .find(|c| c != '0')
                            .unwrap_or(own.key.len().saturating_sub(1))..],
                        &own.value,
                    )
                });
                self.add_managed(items, &mut properties);
            } else {
                properties.push(field_name(entry.key), self.entry(entry, ""));
            }
        }
        properties
    }

    /// Adds a material's textures, numbers and colours, under the shader's names for them.
    fn add_material(&mut self, saved: &Yaml<'_>, properties: &mut Fields) {
        for item in saved.entries().iter().flat_map(|list| list.value.items()) {
            let Some(entry) = item.entry("second").or(item.entries().first()) else { continue };
            let name =
                item.entry("first").map_or(entry.key, |first| first.value.get("name").text());
            let value =
                entry.value.entry("m_Texture").map_or(&entry.value, |texture| &texture.value);
            match self.value(value, name, entry.line) {
                Value::Null => {}
                value => properties.push(name, value),
            }
        }
    }

    /// Adds the objects that `[SerializeReference]` fields hold. Each is under its id, by which
    /// fields and overrides refer to it.
    fn add_managed<'y>(
        &mut self,
        items: impl Iterator<Item = (&'y str, &'y Yaml<'y>)>,
        properties: &mut Fields,
    ) {
        let mut objects = Fields::default();
        let is_object =
            |item: &Yaml<'_>| !["", "Terminus"].contains(&item.get("type").get("class").text());
        for (id, item) in items.filter(|(_, item)| is_object(item)) {
            let mut fields = Fields::default();
            fields.push("class", item.get("type").get("class").text());
            for entry in item.get("data").entries() {
                fields.push(
                    field_name(entry.key),
                    self.entry(entry, &format!("{MANAGED_REFERENCES}.{id}")),
                );
            }
            objects.push(id, fields);
        }
        if !objects.is_empty() {
            properties.push(MANAGED_REFERENCES, objects);
        }
    }

    fn entry(&mut self, entry: &Entry<'_>, above: &str) -> Value {
        match &entry.value {
            Yaml::Plain(text) if entry.key == "functionName" && !text.is_empty() => {
                self.bind(None, text, "animation event", entry.line);
                level::text(text)
            }
            Yaml::Plain(text) if bare_guid(entry.key, text).is_none() => level::scalar(text),
            value => {
                let via = [above, if above.is_empty() { "" } else { "." }, &field_name(entry.key)]
                    .concat();
                let converted = self.value(value, &via, entry.line);
                let count = value.items().len();
                let is_bulk = count > 0
                    && entry.key.starts_with("m_")
                    && BULK_ENDINGS.iter().any(|ending| entry.key.ends_with(ending));
                match () {
                    () if is_bulk => level::bulk(count, "item", converted),
                    // A particle system lists every setting of the modules that it does not use.
                    () if entry.key.ends_with("Module") && value.get("enabled").text() == "0" => {
                        "off".into()
                    }
                    () => converted,
                }
            }
        }
    }

    /// Converts the value of the property `via`, and collects the pointers in it.
    pub fn value(&mut self, value: &Yaml<'_>, via: &str, line: u32) -> Value {
        match value {
            Yaml::Plain(text) if let Some(guid) = bare_guid(via, text) => {
                let reference = Reference { id: 0, guid: guid.into() };
                self.point(LinkKind::Refers, reference.clone(), via, line);
                self.describe(&reference)
            }
            Yaml::Plain(text) => level::scalar(text),
            Yaml::Quoted(text) => level::text(text),
            Yaml::List(items) => {
                let line_of =
                    |item: &Yaml<'_>| item.entries().first().map_or(line, |entry| entry.line);
                level::list(items.iter().map(|item| self.value(item, via, line_of(item))).collect())
            }
            Yaml::Map(_) if value.entry("fileID").is_some() => self.reference(value, via, line),
            Yaml::Map(_) if let Some(calls) = value.entry("m_PersistentCalls") => {
                let calls = calls.value.get("m_Calls").items().iter().enumerate();
                Value::List(
                    calls
                        .map(|(index, call)| self.call(call, &format!("{via}[{index}]"), line))
                        .collect(),
                )
            }
            Yaml::Map(entries) => {
                let entries = entries.iter().filter(|entry| entry.key != "serializedVersion");
                Fields::from_iter(
                    entries.map(|entry| (field_name(entry.key), self.entry(entry, via))),
                )
                .into()
            }
        }
    }

    /// Collects a reference, and returns the value that stands for it.
    fn reference(&mut self, value: &Yaml<'_>, via: &str, line: u32) -> Value {
        let Some(reference) = Reference::of(value) else { return Value::Null };
        self.point(LinkKind::Refers, reference.clone(), via, line);
        self.describe(&reference)
    }

    /// The value that stands for a reference. Another file's GUID is kept, and is replaced by that
    /// file's name when the value is shown.
    pub fn describe(&self, reference: &Reference) -> Value {
        match &*reference.guid {
            _ if reference.is_built_in() => "(built in)".into(),
            "" => format!(
                "({})",
                self.hierarchy
                    .name(reference.id)
                    .filter(|name| !name.is_empty())
                    .unwrap_or("in this file")
            )
            .into(),
            guid => format!("guid:{guid}").into(),
        }
    }

    /// Converts one listener of a UnityEvent. Its stored type name is ignored, because that goes
    /// stale when a class moves.
    fn call(&mut self, call: &Yaml<'_>, via: &str, line: u32) -> Value {
        let (method, line) =
            call.entry("m_MethodName").map_or(("", line), |entry| (entry.value.text(), entry.line));
        let target = Reference::of(call.get("m_Target"));
        let mut fields = Fields::default();
        fields.push("target", target.as_ref().map_or(Value::Null, |target| self.describe(target)));
        fields.push("method", method);
        self.bind(target, method, via, line);
        let sort = argument_sort(call.get("m_Mode").text());
        fields.push("mode", sort);
        if !sort.is_empty() {
            let argument = call.get("m_Arguments").get(&format!("m_{sort}Argument"));
            fields.push(
                "argument",
                if sort == "Bool" {
                    (argument.text() == "1").into()
                } else {
                    self.value(argument, via, line)
                },
            );
        }
        if call.get("m_CallState").text() == "0" {
            fields.push("off", true);
        }
        fields.into()
    }
}
