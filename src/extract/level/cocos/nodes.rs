//! Makes records of the nodes of a scene or prefab, and of their components.

use super::ids::{part_number, script_uuid};
use super::instance;
use super::values::{Reader, class_of, colour, numbers};
use super::writer::Writer;
use crate::extract::builder::FILE;
use crate::extract::data::Data;
use crate::extract::level::{self, Placed};
use crate::record::{Kind, LinkKind, Ordinal, Start};

/// A node that is still to be added.
struct Waiting {
    index: usize,
    parent: Ordinal,
    /// The part of an instance that it was added to.
    under: Option<String>,
}

/// Adds a node with all that is in it, and returns its record. `is_prefab` says that it is the root
/// of a prefab.
pub fn add_tree(top: usize, is_prefab: bool, writer: &mut Writer<'_>) -> Option<Ordinal> {
    let mut waiting = vec![Waiting { index: top, parent: FILE, under: None }];
    while let Some(next) = waiting.pop() {
        // A damaged file may list a node twice, or below itself.
        if writer.ordinals[next.index].is_none() {
            let is_own_root = is_prefab && next.index == top;
            waiting.extend(add_node(next, is_own_root, writer).into_iter().rev());
        }
    }
    writer.ordinals[top]
}

/// Adds one node with its components, and returns its children.
fn add_node(
    Waiting { index, parent, under }: Waiting,
    is_own_root: bool,
    writer: &mut Writer<'_>,
) -> Vec<Waiting> {
    let objects = writer.objects;
    let node = &objects.0[index];
    let info = objects.get(node, "_prefab");
    let is_root = info.is_some_and(|info| objects.index(info.get("root")) == Some(index));
    let source = info
        .and_then(|info| info.get("asset")?.get("__uuid__"))
        .filter(|_| is_root && !is_own_root);
    let instance = info.and_then(|info| objects.get(info, "instance")).filter(|_| source.is_some());
    let mut changes =
        instance.map(|instance| instance::changes(instance, writer)).unwrap_or_default();
    let components = objects.listed(node, "_components");
    let transform = components
        .iter()
        .copied()
        .find(|own| class_of(&objects.0[*own]).starts_with("cc.UITransform"));
    let (name, mut placed, reader) =
        match info.and_then(|info| changes.shift_remove(&instance::root_number(info))) {
            Some(own) => (own.name.unwrap_or_default(), own.placed, own.reader),
            None => (
                node.text_of("_name"),
                placement(node, transform.map(|own| &objects.0[own])),
                Reader::new(objects),
            ),
        };
    // Cocos Creator 2 saves all nodes of an instance again, unless it is kept in step with its prefab.
    let is_in_step = instance.is_some()
        || info.is_some_and(|info| info.text_of("sync") == "true") && components.is_empty();
    placed.form = source.map_or("", |_| if is_in_step { "instance" } else { "copy" });
    placed.is_unnamed = name.is_empty() && source.is_some();
    let ordinal = level::add(
        parent,
        Kind::Object,
        if placed.is_unnamed { "Prefab instance" } else { &name },
        node.line,
        writer.builder,
    );
    writer.ordinals[index] = Some(ordinal);
    writer.node_count += 1;
    if let Some(uuid) = source {
        writer.builder.link(ordinal, LinkKind::Instances, Start::Guid(uuid.text()), "", uuid.line);
    }
    identify(node, instance.or(info), &mut placed);
    if let Some(transform) = transform {
        writer.ordinals[transform] = Some(ordinal);
        let info = objects.get(&objects.0[transform], "__prefab");
        info.into_iter()
            .for_each(|info| placed.more.push("transform", part_number([info.text_of("fileId")])));
    }
    under.into_iter().for_each(|part| placed.more.push("under", part));
    let in_instance = |key: &'static str| {
        instance.into_iter().flat_map(move |instance| objects.all(instance, key))
    };
    let removed: Vec<String> =
        in_instance("removedComponents").map(|info| writer.part_in(info)).collect();
    placed.more.push_filled("removed", removed);
    writer.write(ordinal, placed, reader);
    instance::add_overrides(changes, ordinal, writer);

    // What an instance adds is listed with the part of the prefab that it is added to.
    let mounted =
        |key: &'static str, list: &str, writer: &Writer<'_>| -> Vec<(usize, Option<String>)> {
            let with_part = |mount| {
                let part = objects.get(mount, "targetInfo").map(|info| writer.part_in(info));
                objects.listed(mount, list).into_iter().map(move |index| (index, part.clone()))
            };
            in_instance(key).flat_map(with_part).collect()
        };
    let own = components.into_iter().map(|index| (index, None));
    for (index, under) in mounted("mountedComponents", "components", writer).into_iter().chain(own)
    {
        if writer.ordinals[index].is_none() {
            add_component(index, ordinal, under, writer);
        }
    }
    let own = objects.listed(node, "_children").into_iter().map(|index| (index, None));
    let children = mounted("mountedChildren", "nodes", writer).into_iter().chain(own);
    children.map(|(index, under)| Waiting { index, parent: ordinal, under }).collect()
}

fn add_component(index: usize, node: Ordinal, under: Option<String>, writer: &mut Writer<'_>) {
    let objects = writer.objects;
    let component = &objects.0[index];
    let script = script_uuid(class_of(component));
    let class =
        if script.is_some() { "Component" } else { class_of(component).trim_start_matches("cc.") };
    let ordinal = level::add(node, Kind::Component, class, component.line, writer.builder);
    writer.ordinals[index] = Some(ordinal);
    let mut reader = Reader::new(objects);
    let mut placed = Placed {
        active: component.get("_enabled").map(|flag| flag.text() != "false"),
        properties: reader.properties(component),
        is_scripted: script.is_some(),
        is_unnamed: script.is_some(),
        ..Placed::of_type(class)
    };
    identify(component, objects.get(component, "__prefab"), &mut placed);
    under.into_iter().for_each(|part| placed.more.push("under", part));
    if let Some(uuid) = script {
        writer.builder.link(ordinal, LinkKind::Attaches, Start::Guid(uuid), "", component.line);
    }
    writer.write(ordinal, placed, reader);
}

/// Gives a part its id in this file, and the number by which instances mean it.
fn identify(part: &Data, info: Option<&Data>, placed: &mut Placed) {
    let file_id = info.map(|info| info.text_of("fileId")).filter(|id| !id.is_empty());
    let own = Some(part.text_of("_id")).filter(|id| !id.is_empty());
    placed.more.push_filled("id", own.or(file_id.clone()).unwrap_or_default());
    file_id.into_iter().for_each(|id| placed.more.push("part", part_number([id])));
}

/// Reads where a node is. Cocos Creator 3 keeps its size in the component `transform`.
fn placement(node: &Data, transform: Option<&Data>) -> Placed {
    let first = |keys: [&str; 2]| keys.iter().find_map(|key| node.get(key));
    let point = |value: Option<&Data>, z: f64| {
        numbers(value, ["x", "y", "z"])
            .or_else(|| numbers(value, ["x", "y"]).map(|[x, y]| [x, y, z]))
    };
    // Cocos Creator 2.1 and later save position, rotation and scale as one list.
    let packed =
        node.get("_trs").and_then(|list| list.get("array")).map(Data::items).unwrap_or_default();
    let packed: Vec<f64> = packed.iter().filter_map(|number| number.text().parse().ok()).collect();
    let (position, rotation, scale) = match packed[..] {
        [x, y, z, i, j, k, w, width, height, depth] => {
            (Some([x, y, z]), Some([i, j, k, w]), Some([width, height, depth]))
        }
        _ => (
            point(first(["_lpos", "_position"]), 0.0),
            numbers(first(["_lrot", "_quat"]), ["x", "y", "z", "w"]),
            point(first(["_lscale", "_scale"]), 1.0).or(numbers(
                Some(node),
                ["_scaleX", "_scaleY"],
            )
            .map(|[x, y]| [x, y, 1.0])),
        ),
    };
    let sized = transform.unwrap_or(node);
    let mut placed = Placed {
        position: position.map(|numbers| level::vector(&numbers)),
        rotation: rotation
            .filter(|parts| parts[..3] != [0.0; 3])
            .map(|parts| level::vector(&parts)),
        scale: scale.filter(|parts| parts[..2] != [1.0; 2]).map(|parts| level::vector(&parts)),
        size: numbers(sized.get("_contentSize"), ["width", "height"])
            .map(|[width, height]| level::size(width, height)),
        active: node.get("_active").map(|flag| flag.text() != "false"),
        ..Placed::of_type("Node")
    };
    // Older files have only an angle, which turns clockwise.
    let angle = numbers(Some(node), ["_rotationX"]).filter(|[degrees]| *degrees != 0.0);
    placed.rotation = placed.rotation.take().or(angle.map(|[degrees]| (-degrees).into()));
    numbers(sized.get("_anchorPoint"), ["x", "y"])
        .into_iter()
        .for_each(|anchor| placed.drawing.push("pivot", level::vector(&anchor)));
    if let Some([opacity]) = numbers(Some(node), ["_opacity"]).filter(|[opacity]| *opacity != 255.0)
    {
        placed.properties.push("_opacity", opacity);
    }
    let tint = node.get("_color").and_then(colour).filter(|hex| hex != "#ffffff");
    placed.properties.push_filled("_color", tint.unwrap_or_default());
    placed
}
