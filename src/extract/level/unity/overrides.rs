//! A prefab instance is only a link and a list of changes, each to some part of a file that is not at hand.

use indexmap::IndexMap;

use super::yaml::{Reference, Yaml};

/// The changes to one part of the prefab.
pub struct Group<'y, 'a> {
    pub target: i64,
    pub line: u32,
    pub changes: Vec<&'y Yaml<'a>>,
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
}
