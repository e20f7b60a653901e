//! What views show of a level or a part of one: its values, its hierarchy in sentences, and its
//! controls.

mod behaviour;
mod controls;
mod long_value;
mod map;
mod plan;
mod sentence;
mod tree;

use itertools::Itertools;
use serde::Serialize;

use super::Needs;
use crate::link::{Effective, Linker, Node, Part};
use crate::record::{Certainty, Kind, LinkKind, Value};

pub use controls::{controls, remark};
pub use map::LevelMap;
pub use plan::{KEY_SEPARATOR, LevelPlan};

/// One line of a nested list.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    depth: usize,
    text: String,
}

/// An object with its components, or an asset with what is in it.
#[derive(Clone, Debug, Serialize)]
pub struct Object {
    groups: Vec<Group>,
    /// The prefab, scene or template that the overridden values are set over.
    source: Option<String>,
}

/// The values of one object or component.
#[derive(Clone, Debug, Serialize)]
struct Group {
    heading: String,
    /// The component is the engine's own, so most of its values are defaults.
    is_built_in: bool,
    /// Several components of its type come before it.
    is_repeat: bool,
    values: Vec<Shown>,
    calls: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Shown {
    name: String,
    value: String,
    is_overridden: bool,
    /// The value is a text or a reference, which tells a reader more than a bare number does.
    is_telling: bool,
    targets: String,
}

/// A terse view only counts the further components of one type.
const MAX_OF_A_TYPE: usize = 3;

/// Whether a record is a level, a part of one, or a file with levels in it.
pub fn holds_objects(node: &Node) -> bool {
    node.kind.is_placed() && node.file().unread.is_none()
        || node.is_file()
            && node.file().kinds.iter().any(|(kind, _)| kind.is_placed() && *kind != node.kind)
}

/// The values of `node`, whose part is `whole`, and the sentences about what is in it.
pub fn describe(
    whole: &Part,
    node: &Node,
    needs: Needs,
    linker: &Linker<'_>,
) -> (Option<Object>, Vec<Line>) {
    let with_values = needs.values && node.kind.is_placed();
    let mut tree =
        if needs.tree || with_values { tree::of(whole, node, linker) } else { Vec::new() };
    if needs.tree && tree.is_empty() {
        tree = behaviour::lines(node, linker);
    }
    if !with_values {
        return (None, tree);
    }
    // A prefab or scene with a single root object is shown as that object.
    let objects: Vec<&Part> = whole.objects().collect();
    let root = objects
        .first()
        .copied()
        .filter(|root| objects.len() == 1 && node.is_file() && root.record().kind == Kind::Object);
    let mut groups: Vec<Group> =
        [whole].into_iter().chain(root).flat_map(|part| groups(part, linker)).collect();
    if root.is_some() {
        groups.drain(..usize::from(groups[0].values.is_empty()));
        tree.retain(|line| line.depth > 0 || needs.tree);
        tree.iter_mut().for_each(|line| line.depth = line.depth.saturating_sub(1));
    }
    let effective = linker.effective_of(&root.unwrap_or(whole).layers);
    let has_marks = groups.iter().flat_map(|group| &group.values).any(|value| value.is_overridden);
    let source = effective.fields.text("source").filter(|_| has_marks).map(String::from);
    (Some(Object { source, groups }), tree)
}

fn groups(part: &Part, linker: &Linker<'_>) -> Vec<Group> {
    let effective = linker.effective_of(&part.layers);
    let mut groups =
        vec![group(sentence::of(part, &effective, false, linker), part, &effective, part, linker)];
    let mut counts: indexmap::IndexMap<String, usize> = indexmap::IndexMap::new();
    for component in part.components() {
        let effective = linker.effective_of(&component.layers);
        let type_ = effective.fields.text("type").unwrap_or(component.record().form()).to_owned();
        let count = *counts.entry(type_.clone()).and_modify(|count| *count += 1).or_insert(1);
        let heading = [
            Some(effective.name.clone()),
            (effective.name != type_).then(|| format!("({type_})")),
            effective.fields.text("image").map(String::from),
            effective.is_inactive().then(|| "(disabled)".into()),
        ];
        let group =
            group(heading.into_iter().flatten().join(" "), component, &effective, part, linker);
        groups.push(Group { is_repeat: count > MAX_OF_A_TYPE && group.is_built_in, ..group });
    }
    groups
}

fn group(
    heading: String,
    part: &Part,
    effective: &Effective,
    holder: &Part,
    linker: &Linker<'_>,
) -> Group {
    let is_set_here = part.layers[0].version() == holder.layers[0].version();
    let is_component = part.record().kind == Kind::Component;
    let named = named_targets(part, linker);
    let shown = |(name, value): (&str, &Value)| {
        let targets: Vec<&str> = named
            .iter()
            .filter(|(via, ..)| via == name)
            .map(|(_, target, _)| target.as_str())
            .collect();
        Shown {
            name: name.to_owned(),
            value: long_value::line(value),
            is_overridden: is_set_here && effective.overrides(name),
            is_telling: value.items().iter().any(|item| {
                item.as_text().is_some_and(|text| {
                    text.contains(char::is_alphabetic) && text != "off" && !text.contains(['('])
                })
            }),
            targets: targets.join(", "),
        }
    };
    let is_built_in = is_component
        && !effective.fields.has("script")
        && !part.record().engine().is_level_editor();
    let is_empty = |value: &Value| {
        value.items().iter().all(|item| matches!(item, Value::Null) || item.as_text() == Some(""))
    };
    let properties =
        effective.fields.map("properties").into_iter().flat_map(|fields| fields.iter());
    let calls = controls::actions(part, effective, linker);
    let is_event = |value: &Value| {
        value.items().iter().any(|item| {
            item.as_map()
                .is_some_and(|call| call.get("method").is_some() && call.get("target").is_some())
        })
    };
    let values = properties
        .filter(|(name, value)| {
            !(is_built_in && is_empty(value) && !effective.overrides(name) || is_event(value))
        })
        .map(shown)
        .chain(effective.fields.map("lost").into_iter().flat_map(|lost| lost.iter()).map(|value| {
            Shown { targets: "(lost: the script has no such field)".into(), ..shown(value) }
        }))
        .collect();
    Group { heading, is_built_in, is_repeat: false, values, calls }
}

/// The records that a part's properties refer to by name or number. Each has its property, its text
/// for the answer, and whether it is a level.
fn named_targets(part: &Part, linker: &Linker<'_>) -> Vec<(String, String, bool)> {
    let mut named: Vec<(String, String, bool)> = Vec::new();
    for (place, layer) in part.layers.iter().enumerate() {
        let is_hidden = |via: &str| {
            part.layers[..place].iter().any(|upper| {
                upper.fields.map("properties").is_some_and(|own| own.get(via).is_some())
            })
        };
        for link in linker.own_links(layer).into_iter().filter(|link| link.kind == LinkKind::Refers)
        {
            let is_level = link.target.kind == Kind::Level && link.target.form() != "prefab";
            let is_unsaid = link.certainty == Certainty::Inferred
                || is_level
                || layer.engine().refers_by_number() && !link.target.is_file();
            if let Some(via) = link.via.filter(|via| is_unsaid && !is_hidden(via)) {
                let target = if link.target.is_file() {
                    link.target.path.clone()
                } else {
                    linker.label(&link.target)
                };
                let title = link
                    .target
                    .title
                    .as_ref()
                    .filter(|_| link.target.kind == Kind::Row)
                    .map(|title| format!(" {title}"));
                let arrow = if link.certainty == Certainty::Inferred { "~>" } else { "->" };
                named.push((
                    via,
                    format!("{arrow} {target}{}", title.unwrap_or_default()),
                    is_level,
                ));
            }
        }
    }
    named
}
