//! Reads the scenes, prefabs and assets of Cocos Creator 2 and 3.
//!
//! A file is a JSON list of objects, which point at each other by their index in that list.

mod ids;
mod instance;
mod meta;
mod nodes;
#[cfg(test)]
mod tests;
mod values;
mod writer;

use crate::extract::builder::{Builder, FILE};
use crate::extract::data::{Data, Parsed, Syntax};
use crate::extract::level::reader::{EngineFile, EngineReader, Head, TextReader};
use crate::extract::level::{self, Placed};
use crate::record::{Engine, Format, Kind, LinkKind, Target, path};
use crate::util::text::is_listed;
use values::{Objects, Reader, class_of};
use writer::Writer;

/// Recognises and reads the files of Cocos Creator.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["fire", "scene"],
    identify,
    read_data,
    ..EngineReader::NONE
};

const EXTENSIONS: &str =
    "fire scene prefab anim mtl pmtl labelatlas animgraph animgraphvari animask";

fn identify(head: &Head<'_>) -> Option<EngineFile> {
    let text = head.text.filter(|text| text.starts_with(['[', '{']))?;
    if head.extension == "meta" && text.contains("\"uuid\"") {
        return Some(EngineFile::Text(TextReader {
            max_megabytes: 64,
            keeps_text: false,
            read: |text, _, builder| {
                meta::extract(text, builder).map(|()| (Format::Sidecar, String::new()))
            },
        }));
    }
    (is_listed(EXTENSIONS, head.extension) && text.contains("\"__type__\""))
        .then_some(EngineFile::Data(Syntax::Json))
}

fn read_data(parsed: Parsed<'_>, builder: &mut Builder) -> Option<Engine> {
    let Parsed::Tree(data) = parsed else { return None };
    let objects =
        Objects(if data.pairs().is_some() { std::slice::from_ref(data) } else { data.items() });
    let first = objects.0.first().filter(|_| path::has_extension(builder.path(), EXTENSIONS))?;
    match class_of(first) {
        "" => return None,
        "cc.SceneAsset" => level("scene", objects.index(first.get("scene")), objects, builder),
        "cc.Prefab" => level("prefab", objects.index(first.get("data")), objects, builder),
        _ => asset(first, objects, builder),
    }
    Some(Engine::Cocos)
}

fn level(form: &'static str, root: Option<usize>, objects: Objects<'_>, builder: &mut Builder) {
    level::make_level(form, builder);
    Placed { form, ..Placed::of_type(form) }.write(FILE, builder);
    let tops = match root {
        Some(scene) if form == "scene" => objects.listed(&objects.0[scene], "_children"),
        root => Vec::from_iter(root),
    };
    let mut writer = Writer::new(objects, builder);
    let added = tops.iter().filter_map(|top| nodes::add_tree(*top, form == "prefab", &mut writer));
    let added: Vec<_> = added.collect();
    let count = writer.node_count;
    writer.finish();
    let names: Vec<String> = added.iter().map(|top| builder.record(*top).name.clone()).collect();
    builder.file().summary = level::summary(&format!("Cocos {form}"), count, &names);
}

/// A material, an animation or another asset that has no nodes.
fn asset(main: &Data, objects: Objects<'_>, builder: &mut Builder) {
    builder.file().kind = Kind::Asset;
    let mut reader = Reader::new(objects);
    let mut placed = Placed::of_type(class_of(main).trim_start_matches("cc."));
    placed.properties = reader.properties(main);
    // An animation's curves are bulk data, but their frames may be pictures.
    for curves in ["curveData", "_curves", "_tracks", "_keys", "_exoticAnimation"] {
        placed.properties.take(curves);
    }
    let events =
        ["events", "_events"].iter().filter_map(|name| main.get(name)).flat_map(Data::items);
    for (name, line) in
        events.map(|event| (event.text_of("func"), event.line)).filter(|(name, _)| !name.is_empty())
    {
        let target = Target::Member { holder: None, name, via: "animation event".into() };
        builder.mention(FILE, LinkKind::Calls, target, line);
    }
    let mut writer = Writer::new(objects, builder);
    writer.write(FILE, placed, reader);
    writer.finish();
}
