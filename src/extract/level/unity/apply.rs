//! Turns the changes of a prefab instance into the fields of a record.

use indexmap::IndexMap;
use itertools::Itertools;

use super::overrides::Group;
use super::values::{Reader, argument_sort, field_name};
use super::yaml::Reference;
use crate::extract::level::{self, Placed};
use crate::record::{Fields, MANAGED_REFERENCES, Value};

impl Group<'_, '_> {
    /// Writes the changes to `placed`. A property is named by its path, such as `drops[2].count`.
    pub fn apply(&self, placed: &mut Placed, reader: &mut Reader<'_>) {
        let mut bindings: IndexMap<String, (Option<Reference>, &str, u32)> = IndexMap::new();
        let is_anchored =
            self.value("m_AnchoredPosition.x").or(self.value("m_AnchoredPosition.y")).is_some();
        for change in &self.changes {
            let written = change.get("value");
            let line = change.entry("value").map_or(self.line, |entry| entry.line);
            let path = plain_path(change.get("propertyPath").text());
            let reference = Reference::of(change.get("objectReference"));
            let given = if reference.is_some() { change.get("objectReference") } else { written };
            let (outer, inner) = path.rsplit_once('.').unwrap_or((&path, ""));
            let axis = |slot: &mut Option<Value>, axis: &str| {
                if let Value::Map(axes) = slot.get_or_insert_with(|| Fields::default().into()) {
                    *axes.slot(axis) = level::scalar(written.text());
                }
            };
            match (outer, inner) {
                ("m_Name" | "m_RootOrder" | "m_LocalEulerAnglesHint", _) => {}
                ("m_LocalPosition", "x" | "y") if is_anchored => {}
                ("m_LocalPosition" | "m_AnchoredPosition", _) => axis(&mut placed.position, inner),
                ("m_LocalRotation", _) => axis(&mut placed.rotation, inner),
                ("m_LocalScale", _) => axis(&mut placed.scale, inner),
                ("m_SizeDelta", _) => {
                    axis(&mut placed.size, if inner == "x" { "width" } else { "height" })
                }
                ("m_IsActive" | "m_Enabled", _) => placed.active = Some(written.text() == "1"),
                ("m_TagString", _) => placed.tags.push(written.text().to_owned()),
                (_, "m_Target") if outer.ends_with(']') => {
                    let shown =
                        reference.as_ref().map_or(Value::Null, |target| reader.describe(target));
                    placed.properties.push(format!("{outer}.target"), shown);
                    bindings.entry(outer.to_owned()).or_insert((None, "", line)).0 = reference;
                }
                (_, "m_MethodName") => {
                    placed.properties.push(format!("{outer}.method"), written.text());
                    let binding = bindings.entry(outer.to_owned()).or_insert((None, "", line));
                    binding.1 = written.text();
                    binding.2 = line;
                }
                (_, "m_Mode") if outer.ends_with(']') => {
                    placed.properties.push(format!("{outer}.mode"), argument_sort(written.text()))
                }
                (_, "m_CallState") if outer.ends_with(']') => {
                    placed.properties.push(format!("{outer}.off"), written.text() == "0")
                }
                _ if inner.ends_with("AssemblyTypeName") => {}
                _ if let Some(call) = outer.strip_suffix(".m_Arguments") => {
                    placed
                        .properties
                        .push(format!("{call}.{inner}"), reader.value(given, call, line));
                }
                _ => placed.properties.push(path.as_str(), reader.value(given, &path, line)),
            }
        }
        for (via, (target, method, line)) in bindings {
            reader.bind(target, method, &via, line);
        }
    }
}

/// Shortens a property path as Unity writes it: `drops.Array.data[2]` becomes `drops[2]`.
fn plain_path(written: &str) -> String {
    let path = written.replace(".m_PersistentCalls.m_Calls", "").replace(".Array.data[", "[");
    // The number after a managed reference is an id, not an index in a list.
    let path = match path.strip_prefix(MANAGED_REFERENCES).and_then(|rest| rest.strip_prefix('[')) {
        Some(rest) => format!("{MANAGED_REFERENCES}.{}", rest.replacen(']', "", 1)),
        None => path,
    };
    path.split('.').map(field_name).join(".")
}
