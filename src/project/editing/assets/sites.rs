//! Finds the objects that a handle names, and says where their files have their values.

use itertools::Itertools;

use crate::edit::asset::Site;
use crate::link::{Linker, Node, Occurrence, godot_bases};
use crate::record::{Engine, Kind};

/// The occurrences that a handle names, among `found`, or else inside an instance.
pub fn named(handle: &str, found: &[Node], linker: &Linker<'_>) -> Vec<Occurrence> {
    if !found.is_empty() {
        let exact = found.iter().find(|node| node.id.as_str() == handle).map(std::slice::from_ref);
        return exact
            .unwrap_or(found)
            .iter()
            .map(|node| linker.occurrence(node))
            .unique_by(Occurrence::key)
            .collect();
    }
    let start = handle.rfind('#').unwrap_or(0);
    let Some((at, sign)) = handle.rmatch_indices(['/', '›', '#']).find(|(at, _)| *at >= start)
    else {
        return Vec::new();
    };
    let (above, name) = (handle[..at].trim(), handle[at + sign.len()..].trim());
    let placed: Vec<Node> =
        linker.find(above).into_iter().filter(|node| node.kind.is_placed()).collect();
    let inner = named(above, &placed, linker)
        .iter()
        .flat_map(|outer| linker.occurrences_in(outer))
        .collect_vec();
    inner.into_iter().filter(|own| linker.name_of(&own.layers) == name).collect()
}

/// The root object of a prefab or scene that has no values of its own, or else the occurrence itself.
pub fn root_of(occurrence: Occurrence, linker: &Linker<'_>) -> Occurrence {
    let node = &occurrence.anchor;
    if node.kind != Kind::Level || node.engine().is_level_editor() {
        return occurrence;
    }
    let roots = linker.graph.children(node).into_iter().filter(|child| child.kind == Kind::Object);
    roots.exactly_one().map_or(occurrence.clone(), |root| linker.occurrence(&root))
}

/// The records in other places that an occurrence inherits its values from, the nearest first.
pub fn sources(occurrence: &Occurrence) -> Vec<Node> {
    let mut layers = occurrence.layers.clone();
    layers
        .dedup_by(|lower, upper| lower.version() == upper.version() && upper.form() == "override");
    layers.split_off(usize::from(occurrence.is_saved_here()))
}

pub fn site(occurrence: &Occurrence, linker: &Linker<'_>) -> Site {
    let (anchor, record) = (&occurrence.anchor, occurrence.record());
    let engine = anchor.file().format.engine();
    let instance = occurrence.instance.as_ref().filter(|_| anchor.engine().overrides_by_id());
    let holder = instance.map_or(&occurrence.layers[0], |(instance, _)| instance);
    let above: Vec<String> = match engine {
        Some(_) => {
            anchor.at.iter().flat_map(|at| at.split('/')).skip(1).map(String::from).collect()
        }
        None => data_names(anchor, linker),
    };
    let class =
        occurrence.layers.iter().find_map(|layer| layer.fields.text("type")).unwrap_or_default();
    Site {
        kind: if record.form() == "override" && instance.is_some() {
            Kind::Component
        } else {
            record.kind
        },
        id: holder.fields.text("id").filter(|_| engine.is_some()).unwrap_or_default().into(),
        line: holder.line.filter(|_| !holder.is_file()),
        instance_depth: above.len() + occurrence.instance.as_ref().map_or(0, |(_, depth)| *depth),
        names: [above, occurrence.names.clone()].concat(),
        targets: instance.map(|(instance, _)| targets(occurrence, instance, engine)),
        classes: if engine == Some(Engine::Godot) { godot_bases(class) } else { Vec::new() },
        steps: Vec::new(),
    }
}

/// The ids by which an instance's overrides mean a part.
fn targets(occurrence: &Occurrence, instance: &Node, engine: Option<Engine>) -> Vec<String> {
    let id = |node: &Node| node.fields.text("id").unwrap_or_default().to_owned();
    let base = &occurrence.layers[occurrence.layers.len() - 1];
    if base.version() == instance.version() || base.form() == "instance" {
        // The prefab is a model, or is not there.
        return base
            .fields
            .text("under")
            .filter(|_| base.form() == "override")
            .map(String::from)
            .into_iter()
            .collect();
    } else if engine == Some(Engine::Cocos) {
        return occurrence.nested.iter().chain([base]).map(id).collect();
    }
    let (count, mask) =
        (if base.kind == Kind::Object { 2 } else { 1 }, id(instance).parse().unwrap_or(0_i64));
    let own = &occurrence.ids[occurrence.ids.len().saturating_sub(count)..];
    // Masking drops the sign, which an id that the prefab has itself may have.
    let direct = ["id", "transform"]
        .iter()
        .filter_map(|name| base.fields.text(name))
        .map(String::from)
        .collect();
    if occurrence.nested.is_empty() {
        direct
    } else {
        own.iter().map(|own| ((own ^ mask) & i64::MAX).to_string()).collect()
    }
}

/// The names that lead to a record of a data file. A row's is its position in its table.
fn data_names(node: &Node, linker: &Linker<'_>) -> Vec<String> {
    let name = |own: Node| match (own.kind, linker.graph.parent(&own)) {
        (Kind::Row, Some(table)) => {
            let first = linker.rows(&table).next().map_or(0, |first| first.ordinal());
            (own.ordinal() - first).to_string()
        }
        _ => own.name.clone(),
    };
    let mut names: Vec<String> =
        linker.graph.lineage(node).take_while(|own| !own.is_file()).map(name).collect();
    names.reverse();
    names
}
