//! Reads Unity's scenes, prefabs and assets that are saved as text.
//!
//! A transform is part of its object's record. A prefab instance becomes an object, and each part
//! of the prefab that it changes becomes an `override` under it. `link` applies those overrides to
//! the prefab.

mod apply;
mod hierarchy;
mod known;
mod meta;
mod other_files;
mod overrides;
pub mod places;
pub mod quoted;
mod string_tables;
#[cfg(test)]
mod tests;
pub mod values;
pub mod yaml;

use crate::extract::builder::{Builder, FILE};
use crate::extract::level::reader::{EngineFile, EngineReader, Head, TextReader};
use crate::extract::level::{self, Placed};
use crate::record::code::{BAD_SYNTAX, NO_SCRIPT};
use crate::record::{
    Address, Engine, Key, Kind, LinkKind, Naming, Ordinal, Start, Target, Value, path,
};
use hierarchy::{Hierarchy, Role};
use values::{Pointer, Reader};
use yaml::{Document, Reference, Yaml};

struct Writer<'a> {
    documents: &'a [Document<'a>],
    hierarchy: &'a Hierarchy,
    reader: Reader<'a>,
    builder: &'a mut Builder,
    /// The record of each document, once it has one.
    ordinals: Vec<Option<Ordinal>>,
    /// Pointers to documents of this file, which are resolved once all have their records.
    pending: Vec<(Ordinal, Pointer)>,
    /// Whether other files can point into this one. They can into a prefab, but not into a scene.
    is_prefab: bool,
}

/// Recognises and reads Unity's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &LEVELS,
    asset_extensions: &ASSETS,
    identify,
    read_links: other_files::mention,
    ..EngineReader::NONE
};

const LEVELS: [&str; 2] = ["unity", "prefab"];
const ASSETS: [&str; 4] = ["asset", "mat", "controller", "anim"];

fn identify(head: &Head<'_>) -> Option<EngineFile> {
    let is_level = LEVELS.contains(&head.extension);
    let Some(text) = head.text else {
        return (is_level || ASSETS.contains(&head.extension))
            .then_some(EngineFile::NeedsText("set Unity's Asset Serialization to Force Text"));
    };
    let has_tags = text.starts_with("%YAML") && text.contains("!u!") || text.starts_with("--- !u!");
    // Cocos Creator also has `.prefab` files, which are JSON lists.
    if has_tags || is_level && !text.starts_with('[') {
        return Some(EngineFile::Text(TextReader {
            max_megabytes: 1024,
            keeps_text: false,
            read: |text, _, builder| {
                extract(text, builder);
                Ok((Engine::Unity.into(), String::new()))
            },
        }));
    }
    let is_meta = text.starts_with("fileFormatVersion") || text.starts_with("guid:");
    (head.extension == "meta" && is_meta).then_some(EngineFile::Sidecar(meta::read_line))
}

fn extract(text: &str, builder: &mut Builder) {
    let documents = yaml::documents(text);
    let hierarchy = Hierarchy::of(&documents);
    let is_object = |index: &usize| hierarchy.places[*index].role != Role::Component;
    let order = hierarchy.in_order();
    let objects = order.iter().copied().filter(is_object).count();
    let is_scene = path::extension(builder.path()).eq_ignore_ascii_case("unity");
    let form = if is_scene { "scene" } else { "prefab" };
    if !text.ends_with('\n')
        && documents.last().is_some_and(|last| last.parse().entries().len() < 2)
    {
        let line = documents.last().map(|last| last.line);
        builder.problem(BAD_SYNTAX, line, "it ends inside an object, so it is cut off".into());
    }
    builder.reserve(order.len());
    let mut writer = Writer {
        documents: &documents,
        hierarchy: &hierarchy,
        reader: Reader::new(&hierarchy),
        builder,
        ordinals: vec![None; documents.len()],
        pending: Vec::new(),
        is_prefab: !is_scene,
    };
    if is_scene || objects > 0 {
        level::make_level(form, writer.builder);
        Placed { form, ..Placed::of_type(form) }.write(FILE, writer.builder);
        let roots =
            order.iter().filter(|index| is_object(index) && hierarchy.parent(**index).is_none());
        let names: Vec<String> = roots
            .map(|index| hierarchy.places[*index].name.to_string())
            .filter(|name| !name.is_empty())
            .collect();
        writer.builder.file().summary = level::summary(&format!("Unity {form}"), objects, &names);
    } else {
        writer.builder.file().kind = Kind::Asset;
        // The id of an asset's main object is its class's number followed by five zeroes.
        let main = order
            .iter()
            .find(|index| documents[**index].id == i64::from(documents[**index].class) * 100_000);
        if let Some(main) = main.or(order.first()) {
            writer.ordinals[*main] = Some(FILE);
        }
    }
    for index in order {
        writer.add(index);
    }
    for (from, pointer) in std::mem::take(&mut writer.pending) {
        writer.mention(from, pointer);
    }
}

impl Writer<'_> {
    fn add(&mut self, index: usize) {
        let document = &self.documents[index];
        let place = &self.hierarchy.places[index];
        let body = document.parse();
        let above = self.hierarchy.parent(index);
        let (kind, mut placed) = match place.role {
            Role::Object => (Kind::Object, self.object(&body, place.transform)),
            Role::Instance => {
                (Kind::Object, Placed { form: "instance", is_scripted: true, ..Placed::default() })
            }
            _ => (Kind::Component, self.component(document, &body)),
        };
        placed.is_unnamed = place.name.is_empty()
            && (place.role == Role::Instance || placed.type_ == "MonoBehaviour");
        let name = [&*place.name, &placed.type_, "Prefab instance"]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        let parent = above.and_then(|above| self.ordinals[above.document]).unwrap_or(FILE);
        let ordinal = self.ordinals[index]
            .unwrap_or_else(|| level::add(parent, kind, name, document.line, self.builder));
        self.ordinals[index] = Some(ordinal);
        placed.more.push("id", document.id.to_string());
        if let Some(above) = above.filter(|above| above.part != 0) {
            placed.more.push("under", above.part.to_string());
        }
        if place.role == Role::Instance {
            self.instance(&body, ordinal, placed);
        } else {
            if let Some(list) =
                (ordinal == FILE).then(|| string_tables::add(&body, self.builder)).flatten()
            {
                placed.properties.take(list);
            }
            self.finish(ordinal, placed);
        }
    }

    /// Notes the properties that name something by a string.
    fn mention_names(&mut self, ordinal: Ordinal, placed: &Placed) {
        let line = self.builder.record(ordinal).line;
        for (name, value) in placed.properties.iter() {
            let target = match value.as_text() {
                _ if placed.type_ == "Material" && !name.starts_with("m_") => {
                    Target::name(name, Naming::ShaderProperty, name)
                }
                // Yarn's dialogue runner begins here.
                Some(node) if name == "startNode" => Target::name(node, Naming::Jump, name),
                _ => continue,
            };
            let kind = if placed.type_ == "Material" { LinkKind::Writes } else { LinkKind::Refers };
            self.builder.mention(ordinal, kind, target, line);
        }
        let properties = &placed.properties;
        // A `PlayerInput` sends messages in the modes 0 and 1.
        if let Some(Value::Int(0 | 1)) = properties.get("m_NotificationBehavior")
            && let Some(guid) =
                properties.text("m_Actions").and_then(|own| own.strip_prefix("guid:"))
        {
            self.builder.mention(
                ordinal,
                LinkKind::Calls,
                Target::name(guid, Naming::InputActions, ""),
                line,
            );
        }
        for entry in properties.list("m_SerializeEntries").iter().filter_map(Value::as_map) {
            for address in
                entry.get("m_Address").into_iter().chain(entry.list("m_SerializedLabels"))
            {
                self.builder.add_key(Key::address(&address.to_string()), ordinal);
            }
        }
        if placed.is_scripted {
            string_tables::mention_entries(&placed.properties, ordinal, self.builder);
        }
    }

    fn object(&mut self, body: &Yaml<'_>, transform: Option<u32>) -> Placed {
        let mut placed = Placed {
            active: Some(body.get("m_IsActive").text() != "0"),
            ..Placed::of_type("GameObject")
        };
        let tag = body.get("m_TagString").text();
        if !["", "Untagged"].contains(&tag) {
            placed.tags.push(tag.into());
        }
        if !["", "0"].contains(&body.get("m_Layer").text()) {
            placed.properties.push("m_Layer", level::scalar(body.get("m_Layer").text()));
        }
        let Some(document) = transform.map(|index| &self.documents[index as usize]) else {
            return placed;
        };
        let transform = document.parse();
        let numbers = |key: &str| -> Vec<f64> {
            transform
                .get(key)
                .entries()
                .iter()
                .filter_map(|axis| axis.value.text().parse().ok())
                .collect()
        };
        let mut position = numbers("m_LocalPosition");
        let rotation = numbers("m_LocalRotation");
        let scale = numbers("m_LocalScale");
        if let ([x, y], [width, height]) =
            (&numbers("m_AnchoredPosition")[..], &numbers("m_SizeDelta")[..])
        {
            position.splice(..position.len().min(2), [*x, *y]);
            placed.size = Some(level::size(*width, *height));
            for (name, key) in
                [("anchor_min", "m_AnchorMin"), ("anchor_max", "m_AnchorMax"), ("pivot", "m_Pivot")]
            {
                placed.drawing.push(name, level::vector(&numbers(key)));
            }
        }
        placed.position = (!position.is_empty()).then(|| level::vector(&position));
        placed.rotation =
            rotation.iter().take(3).any(|part| *part != 0.0).then(|| level::vector(&rotation));
        placed.scale = scale.iter().any(|part| *part != 1.0).then(|| level::vector(&scale));
        if self.is_prefab {
            placed.more.push("transform", document.id.to_string());
        }
        placed
    }

    fn component(&mut self, document: &Document<'_>, body: &Yaml<'_>) -> Placed {
        let mut placed = Placed::of_type(document.class_name());
        placed.active = body.entry("m_Enabled").map(|entry| entry.value.text() != "0");
        if let Some(script) = body.entry("m_Script") {
            // Newer versions add the class's name, as `Assembly::Namespace.Class`.
            let stated = body.get("m_EditorClassIdentifier").text();
            match Reference::of(&script.value) {
                Some(reference) => {
                    let known = known::class_of(&reference.guid, body);
                    placed.is_scripted = known.is_none();
                    placed.type_ = known.unwrap_or(&placed.type_).to_owned();
                    placed.more.push_filled("class", stated);
                    self.reader.point(LinkKind::Attaches, reference, "", script.line);
                }
                None if stated.is_empty() && body.get("m_GameObject").file_id() != 0 => {
                    let owner = self.hierarchy.name(document.id).unwrap_or_default();
                    let message = format!("a component of {owner} has no script");
                    self.builder.problem(NO_SCRIPT, script.line, message);
                }
                None => {}
            }
        }
        placed.properties = self.reader.properties(body);
        if document.class_name() == "EditorBuildSettings" {
            for (scene, index) in body.get("m_Scenes").items().iter().zip(0..) {
                let Some(entry) =
                    scene.entry("path").filter(|entry| !entry.value.text().is_empty())
                else {
                    continue;
                };
                let address =
                    Address::relative(self.builder.path(), &format!("../{}", entry.value.text()));
                self.builder.link(
                    FILE,
                    LinkKind::Refers,
                    address,
                    &format!("m_Scenes[{index}]"),
                    entry.line,
                );
            }
        }
        placed
    }

    fn instance(&mut self, body: &Yaml<'_>, ordinal: Ordinal, mut placed: Placed) {
        if let Some((source, line)) = overrides::source_of(body) {
            self.reader.point(LinkKind::Instances, source, "", line);
        }
        let groups = overrides::groups(body);
        let roots = [overrides::root_transform(&groups), overrides::root_object(&groups)];
        let (own, others): (Vec<_>, Vec<_>) =
            groups.iter().partition(|group| roots.contains(&Some(group.target)));
        for group in own {
            group.apply(&mut placed, &mut self.reader);
        }
        let removed = ["m_RemovedComponents", "m_RemovedGameObjects"]
            .map(|key| body.get("m_Modification").get(key).items());
        placed.more.push_filled(
            "removed",
            removed
                .iter()
                .flat_map(|list| *list)
                .map(|part| Value::from(part.file_id().to_string()))
                .collect::<Vec<_>>(),
        );
        self.finish(ordinal, placed);
        for group in others {
            let name = group.value("m_Name");
            let mut placed = Placed {
                form: "override",
                is_scripted: true,
                is_unnamed: name.is_none(),
                ..Placed::default()
            };
            group.apply(&mut placed, &mut self.reader);
            placed.more.push("under", group.target.to_string());
            let inner = level::add(
                ordinal,
                Kind::Component,
                name.unwrap_or("override"),
                group.line,
                self.builder,
            );
            self.finish(inner, placed);
        }
    }

    fn finish(&mut self, ordinal: Ordinal, placed: Placed) {
        self.mention_names(ordinal, &placed);
        placed.write(ordinal, self.builder);
        let mut pointers = std::mem::take(&mut self.reader.pointers);
        // Repeats are dropped, because a tile map can name one sprite ten thousand times.
        pointers.sort_by(|a, b| (&a.via, &a.to, &a.method).cmp(&(&b.via, &b.to, &b.method)));
        pointers.dedup_by(|a, b| {
            (&a.via, &a.to, &a.method, a.kind) == (&b.via, &b.to, &b.method, b.kind)
        });
        for pointer in pointers {
            if pointer.to.as_ref().is_some_and(|to| to.guid.is_empty()) {
                self.pending.push((ordinal, pointer));
            } else {
                self.mention(ordinal, pointer);
            }
        }
    }

    fn mention(&mut self, from: Ordinal, Pointer { kind, to, method, via, line }: Pointer) {
        let address = to.and_then(|Reference { id, guid }| match guid.is_empty() {
            true => self.hierarchy.holder(id).and_then(|holder| {
                let part = if holder.part == 0 { String::new() } else { holder.part.to_string() };
                Some(Address::own(self.ordinals[holder.document]?).inside(part))
            }),
            false => Some(Address::from(Start::Guid(guid.into())).inside(id.to_string())),
        });
        if let Some(name) = method {
            let target = Target::Member {
                holder: address.clone().map(Box::new),
                name: name.into(),
                via: via.to_string(),
            };
            self.builder.mention_once(from, kind, target, line);
        }
        if let Some(address) = address {
            let kind = if kind == LinkKind::Calls { LinkKind::Refers } else { kind };
            self.builder.mention_once(from, kind, Target::place(address, &via), line);
        }
    }
}
