//! A prefab instance is only a link and a list of changes, each to some part of a file that is not at hand.

use indexmap::IndexMap;

use super::values::{Reader, Reference, field_name};
use super::yaml::Yaml;
use crate::extract::level::Placed;
use crate::record::{Fields, MANAGED_REFERENCES, Value};

/// The changes to one part of the prefab.
pub struct Group<'y, 'a> {
    pub target: i64,
    pub line: u32,
    changes: Vec<&'y Yaml<'a>>,
}

pub fn source_of(instance: &Yaml<'_>) -> Option<(Reference, u32)> {
    let entry = instance.entry("m_SourcePrefab").or_else(|| instance.entry("m_ParentPrefab"))?;
    Some((Reference::of(&entry.value)?, entry.line))
}

pub fn groups<'y, 'a>(instance: &'y Yaml<'a>) -> Vec<Group<'y, 'a>> {
    let mut groups: IndexMap<i64, Group<'_, '_>> = IndexMap::new();
    for change in instance.get("m_Modification").get("m_Modifications").items() {
        let (target, line) =
            change.entry("target").map_or((0, 0), |entry| (entry.value.file_id(), entry.line));
        groups
            .entry(target)
            .or_insert(Group { target, line, changes: Vec::new() })
            .changes
            .push(change);
    }
    groups.into_values().collect()
}

/// The root's transform: Unity writes all of its place, and of any other only what was changed.
pub fn root_transform(groups: &[Group<'_, '_>]) -> Option<i64> {
    let weight = |group: &Group<'_, '_>| {
        let is_of_place = |path: &&str| {
            path.starts_with("m_Local") && !path.starts_with("m_LocalScale")
                || *path == "m_RootOrder"
        };
        group
            .changes
            .iter()
            .map(|change| change.get("propertyPath").text())
            .filter(is_of_place)
            .count()
    };
    let most = groups.iter().map(weight).max().filter(|most| *most > 0)?;
    let mut heaviest = groups.iter().filter(|group| weight(group) == most);
    heaviest.next().filter(|_| heaviest.next().is_none()).map(|group| group.target)
}

/// The root's object, where it is the only one that is given a name.
pub fn root_object(groups: &[Group<'_, '_>]) -> Option<i64> {
    let mut named = groups.iter().filter(|group| group.value("m_Name").is_some());
    named.next().filter(|_| named.next().is_none()).map(|group| group.target)
}

/// Of several new names, that of the object whose id is nearest the root transform's, as they are made together.
pub fn root_name<'y>(groups: &[Group<'y, '_>]) -> &'y str {
    let transform = root_transform(groups).unwrap_or(0);
    let named = groups
        .iter()
        .filter_map(|group| Some((group.target.abs_diff(transform), group.value("m_Name")?)));
    named.min_by_key(|(distance, _)| *distance).map_or("", |(_, name)| name)
}

impl<'y> Group<'y, '_> {
    pub fn value(&self, path: &str) -> Option<&'y str> {
        self.changes
            .iter()
            .find(|change| change.get("propertyPath").text() == path)
            .map(|change| change.get("value").text())
    }

    /// Properties are named by their path, such as `drops[2].count`.
    pub fn apply(&self, placed: &mut Placed, reader: &mut Reader<'_>) {
        let mut bindings: IndexMap<String, (Option<Reference>, &str, u32)> = IndexMap::new();
        let is_anchored =
            self.value("m_AnchoredPosition.x").or(self.value("m_AnchoredPosition.y")).is_some();
        for change in &self.changes {
            let (written, line) =
                (change.get("value"), change.entry("value").map_or(self.line, |entry| entry.line));
            let path = plain_path(change.get("propertyPath").text());
            let reference = Reference::of(change.get("objectReference"));
            let given = if reference.is_some() { change.get("objectReference") } else { written };
            let (outer, inner) = path.rsplit_once('.').unwrap_or((&path, ""));
            let axis = |slot: &mut Option<Value>, axis: &str| {
                if let Value::Map(axes) = slot.get_or_insert_with(|| Fields::default().into()) {
                    *axes.slot(axis) = crate::extract::level::scalar(written.text());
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
                    (binding.1, binding.2) = (written.text(), line);
                }
                (_, "m_Mode" | "m_CallState") if outer.ends_with(']') => {}
                _ if inner.ends_with("AssemblyTypeName") => {}
                _ if let Some(call) = outer.strip_suffix(".m_Arguments") => {
                    placed
                        .properties
                        .push_filled(&format!("{call}.argument"), reader.value(given, call, line));
                }
                _ => placed.properties.push(path.as_str(), reader.value(given, &path, line)),
            }
        }
        bindings
            .into_iter()
            .for_each(|(via, (target, method, line))| reader.bind(target, method, &via, line));
    }
}

fn plain_path(written: &str) -> String {
    let path = written.replace(".m_PersistentCalls.m_Calls", "").replace(".Array.data[", "[");
    // The number there is an id, and no place in a list.
    let path = match path.strip_prefix(MANAGED_REFERENCES).and_then(|rest| rest.strip_prefix('[')) {
        Some(rest) => format!("{MANAGED_REFERENCES}.{}", rest.replacen(']', "", 1)),
        None => path,
    };
    path.split('.').map(field_name).collect::<Vec<_>>().join(".")
}
