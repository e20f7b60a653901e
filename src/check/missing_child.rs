//! The check `missing-child`.

use super::{Check, Fault, Finder, Site};
use crate::link::{Linker, Node, Part};
use crate::record::{Code, Key, Kind, Naming, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::warning(
        "missing-child",
        "A script asks for a node such as `$Gate`, and no scene that uses the script has one there. \
        In a review it is an error if any scene has lost the node.",
    )
    .hint("correct the path, or give the node its old name and place"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::Node, .. } = site.unresolved()? else { return None };
    let (linker, placements) = (site.linker, site.linker.placements(&site.from));
    let is_missing = is_needed(site, text)
        && placements.iter().all(|node| is_surely_missing(text, node, linker))
        && !is_made_elsewhere(text, site, &placements);
    let scene = &placements.first().filter(|_| is_missing)?.path;
    Fault::unsure(format!("asks for the node {text}, which {scene} does not have there"))
}

/// Whether a script counts on a node, and does not ask whether it is there.
pub fn is_needed(site: &Site<'_>, written: &str) -> bool {
    let source = site.linker.graph.source(&site.from);
    let is_asked = source.lines().any(|line| {
        line.contains(written)
            && ["_or_null", "OrNull", "has_node", "HasNode"].iter().any(|call| line.contains(call))
    });
    !is_asked
}

/// Whether a path stays inside the scene of `node`, among nodes whose children are all known.
pub fn is_surely_missing(written: &str, node: &Node, linker: &Linker<'_>) -> bool {
    let scene = linker.part(&linker.graph.file_of(node));
    let Some(mut trail) = scene.trail(node).filter(|_| !written.starts_with('/')) else {
        return false;
    };
    for step in written.split(':').take(1).flat_map(|path| path.split('/')) {
        let last: &Part = trail[trail.len() - 1];
        match step {
            "." | "" => {}
            // The first of the trail is the scene, and the second its root.
            ".." if trail.len() <= 2 => return false,
            ".." => drop(trail.pop()),
            _ => match last
                .objects()
                .find(|child| child.layers[0].name == step.trim_start_matches('%'))
            {
                Some(child) if !step.starts_with('%') => trail.push(child),
                // An imported model, or a scene that was not read, may have any children.
                _ => {
                    return trail[1..].iter().all(|part| {
                        part.layers.last().is_some_and(|base| base.fields.has("type"))
                    });
                }
            },
        }
    }
    false
}

/// Whether the game may add the node while it runs, or another scene adds it to this one.
pub fn is_made_elsewhere(written: &str, site: &Site<'_>, placements: &[Node]) -> bool {
    let (linker, source) = (site.linker, site.linker.graph.source(&site.from));
    // A scene that instances ours may add the node, or own it under a unique name.
    let is_in_outer_scene = |object: &Node| {
        let is_ours = |layer: &Node| {
            layer.version() != object.version()
                && placements.iter().any(|own| own.version() == layer.version())
        };
        let holders: Vec<Node> = if written.starts_with('%') {
            linker.graph.scan(object.version()).collect()
        } else {
            linker.graph.lineage(object).collect()
        };
        holders.iter().any(|holder| linker.layers(holder).iter().any(is_ours))
    };
    let adds_children =
        ["add_child", "AddChild", "add_sibling"].iter().any(|call| source.contains(call));
    let name = written.rsplit(['/', '%']).next().unwrap_or(written);
    let namesakes = |name: &str| {
        let found = linker.graph.answering(&Key::name(name)).into_iter();
        found
            .filter(|object| object.kind == Kind::Object && object.name == name)
            .collect::<Vec<_>>()
    };
    let is_named_in_code = |name: &str| {
        source.lines().any(|line| {
            line.to_lowercase().contains("name")
                && line.contains(&format!("\"{name}\""))
                && !line.contains("get_node")
        })
    };
    let is_root_of_added = |name: &str| {
        adds_children
            && namesakes(name).iter().any(|object| {
                object.parent_ordinal == Some(0)
                    && placements.iter().all(|own| own.version() != object.version())
            })
    };
    // A subclass's scenes may have what the base class asks for.
    let has_subclass = || {
        linker
            .class_of(&linker.graph.file_of(&site.from))
            .is_some_and(|class| !linker.extended_by(&class).is_empty())
    };
    written.split('/').any(|step| is_named_in_code(step) || is_root_of_added(step))
        || namesakes(name).iter().any(is_in_outer_scene)
        || !namesakes(name).is_empty() && has_subclass()
}
