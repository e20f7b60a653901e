//! The list `m_Modifications` of a prefab instance.

use itertools::Itertools;

use crate::edit::asset::dialect::Change;
use crate::edit::asset::literal::{Literal, Step, parse_path};
use crate::edit::asset::overrides;
use crate::edit::refused;
use crate::util::error::Result;

/// Lays the modifications of some parts of the prefab over their values.
pub fn lay(all: &[Literal], targets: &[String], values: &mut Literal) {
    for own in all.iter().filter(|own| targets.iter().any(|target| target == target_of(own))) {
        let path = path_of(own);
        let reference = own.get("objectReference").filter(|reference| reference.is_nested());
        let was_reference = values.at(&path).is_some_and(|old| {
            matches!(old, Literal::Null | Literal::Foreign) || old.get("fileID").is_some()
        });
        let value = match (reference, own.get("value")) {
            (Some(reference), _) => reference.clone(),
            (None, Some(value)) if !was_reference || !value.spelling().is_empty() => value.clone(),
            _ => Literal::Null,
        };
        overrides::lay(values, &path, &value);
    }
}

/// Brings the modifications in line with a change. `source` is the reference to the prefab, and
/// `targets` are the ids of an object and its transform, or that of a component.
pub fn update(
    all: &mut Vec<Literal>,
    change: &Change,
    targets: &[String],
    source: &Literal,
) -> Result<()> {
    all.retain(|own| {
        !targets.iter().any(|target| target == target_of(own))
            || !overrides::is_dropped(change, &path_of(own))
    });
    for (path, value) in overrides::needed(change, &|_, new| new.get("fileID").is_some())? {
        let first = if let Step::Key(key) = &path[0] { key.as_str() } else { "" };
        if ["references", "m_SavedProperties"].contains(&first) {
            return Err(refused(
                "an instance's override of a [SerializeReference] object has to be made in Unity",
            ));
        }
        let target = if super::is_of_transform(first) { targets.last() } else { targets.first() };
        let target = target
            .filter(|id| !id.is_empty())
            .ok_or_else(|| refused("its prefab cannot be read, so the override has no target"))?;
        let (value, reference) = if value.is_nested() || value == Literal::Null {
            (Literal::text(""), value)
        } else {
            (value, Literal::Null)
        };
        let mut target_reference = source.clone();
        target_reference.set("fileID", Literal::number(target));
        let siblings: Vec<usize> = all.iter().positions(|own| target_of(own) == target).collect();
        if let Some(same) = siblings.iter().find(|at| path_of(&all[**at]) == path) {
            all[*same].set("value", value);
            all[*same].set("objectReference", reference);
            continue;
        }
        // Unity orders modifications by their target, and a list's length before its items.
        let is_later = |own: &Literal| target_of(own).parse::<i64>().ok() > target.parse().ok();
        let at = match siblings.iter().rfind(|at| path_of(&all[**at]) < path) {
            Some(earlier) => earlier + 1,
            None => siblings
                .first()
                .copied()
                .or_else(|| all.iter().position(is_later))
                .unwrap_or(all.len()),
        };
        let written = Literal::Text(written_path(&path));
        all.insert(
            at,
            Literal::map([
                ("target", target_reference),
                ("propertyPath", written),
                ("value", value),
                ("objectReference", reference),
            ]),
        );
    }
    Ok(())
}

fn target_of(modification: &Literal) -> &str {
    modification.get("target").map_or("", |target| target.text_of("fileID"))
}

fn path_of(modification: &Literal) -> Vec<Step> {
    let written = modification.text_of("propertyPath").replace(".Array.data[", "[");
    match written.strip_suffix(".Array.size") {
        Some(list) => [parse_path(list), vec![Step::Length]].concat(),
        None => parse_path(&written),
    }
}

fn written_path(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => key.clone(),
        Step::Index(index) => format!("Array.data[{index}]"),
        Step::Length => "Array.size".into(),
    };
    path.iter().map(step).join(".")
}
