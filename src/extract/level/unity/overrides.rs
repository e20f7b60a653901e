//! Groups the changes of a prefab instance, and tells which are changes to its root.
//!
//! An instance is only a link to its prefab and a list of changes. The prefab is another file, so
//! the root has to be told from the changes alone.

use indexmap::IndexMap;

use super::yaml::{Reference, Yaml};

/// The changes to one part of the prefab.
pub struct Group<'y, 'a> {
    /// The id of that part in the prefab.
    pub target: i64,
    /// The line of the first change.
    pub line: u32,
    /// The changes, each a `propertyPath` with its new value.
    pub changes: Vec<&'y Yaml<'a>>,
}

/// The prefab that an instance is made from, and the line that names it.
pub fn source_of(instance: &Yaml<'_>) -> Option<(Reference, u32)> {
    let entry = instance.entry("m_SourcePrefab").or_else(|| instance.entry("m_ParentPrefab"))?;
    Some((Reference::of(&entry.value)?, entry.line))
}

/// An instance's changes, grouped by the part that they change.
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

/// The id of the root's transform. Unity writes the root's whole position and rotation, but for
/// other transforms only what was changed.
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
    let max = groups.iter().map(weight).max().filter(|max| *max > 0)?;
    let mut heaviest = groups.iter().filter(|group| weight(group) == max);
    heaviest.next().filter(|_| heaviest.next().is_none()).map(|group| group.target)
}

/// The id of the root's object, if exactly one object is given a name.
pub fn root_object(groups: &[Group<'_, '_>]) -> Option<i64> {
    let mut named = groups.iter().filter(|group| group.value("m_Name").is_some());
    named.next().filter(|_| named.next().is_none()).map(|group| group.target)
}

/// The instance's name. If several objects are renamed, the root is the one whose id is nearest to
/// the root transform's, since Unity makes those two together.
pub fn root_name<'y>(groups: &[Group<'y, '_>]) -> &'y str {
    let transform = root_transform(groups).unwrap_or(0);
    let named = groups
        .iter()
        .filter_map(|group| Some((group.target.abs_diff(transform), group.value("m_Name")?)));
    named.min_by_key(|(distance, _)| *distance).map_or("", |(_, name)| name)
}

impl<'y> Group<'y, '_> {
    /// The new value of the property at `path`.
    pub fn value(&self, path: &str) -> Option<&'y str> {
        self.changes
            .iter()
            .find(|change| change.get("propertyPath").text() == path)
            .map(|change| change.get("value").text())
    }
}
