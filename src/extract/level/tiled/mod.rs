//! Reads Tiled's maps, tilesets, templates and worlds, as XML or JSON.

mod tag;
#[cfg(test)]
mod tests;
pub mod tiles;

use rustc_hash::FxHashMap;

use crate::extract::builder::{Builder, FILE};
use crate::extract::data::{self, Data, Parsed, Syntax};
use crate::extract::level::reader::{EngineFile, EngineReader};
use crate::extract::level::{self, Placed};
use crate::extract::lines::Lines;
use crate::extract::xml::{self, Element};
use crate::record::code::NO_SUCH_OBJECT;
use crate::record::geometry::Point;
use crate::record::{Address, Engine, Fields, Kind, LinkKind, Ordinal, Value, path};
use crate::util::text::counted;

/// The attributes that only say how something is drawn, and are not kept.
const APPEARANCE: &str = "opacity tintcolor parallaxx parallaxy backgroundcolor";

struct Writer<'a> {
    builder: &'a mut Builder,
    /// The map's tilesets, each with the number of its first tile.
    tilesets: Vec<(u32, Address)>,
    /// The records of the map's objects, by id.
    objects: FxHashMap<String, Ordinal>,
    /// Properties that name an object by its id, which are resolved once all objects are known.
    /// Each is a record, an id, a property and a line.
    pending: Vec<(Ordinal, String, String, u32)>,
    /// How many objects have been added.
    count: usize,
    /// The size of a tile, in the units that objects are placed in.
    tile_size: Point,
}

/// Recognises and reads Tiled's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["tmx", "tmj"],
    data_extensions: &[
        ("tmj", "json"),
        ("tsj", "json"),
        ("tj", "json"),
        ("tmx", "xml"),
        ("tx", "xml"),
    ],
    // TypeScript has the same extension as a tileset.
    identify: |head| {
        (head.extension == "tsx" && head.text?.starts_with("<tileset"))
            .then_some(EngineFile::Data(Syntax::Xml))
    },
    read_data,
    ..EngineReader::NONE
};

fn read_data(parsed: Parsed<'_>, builder: &mut Builder) -> Option<Engine> {
    match parsed {
        Parsed::Xml(root) => is_tiled_xml(root).then(|| write(root, builder))?,
        Parsed::Tree(data) => {
            write(&Element::of_json(sort_of_json(builder.path(), data)?, data), builder)
        }
    }
    Some(Engine::Tiled)
}

/// Parses one of Tiled's files to the elements that its XML has or would have.
pub fn tree(file: &str, text: &str) -> Option<Element> {
    if !text.trim_start().starts_with('{') {
        return xml::parse(text).ok();
    }
    let data = data::json(text, &Lines::of(text)).ok()?;
    Some(Element::of_json(sort_of_json(file, &data)?, &data))
}

fn is_tiled_xml(root: &Element) -> bool {
    root.attribute("tilewidth").is_some() && ["map", "tileset"].contains(&root.name.as_str())
        || root.name == "map" && root.attribute("orientation").is_some()
        || root.name == "template" && root.child("object").is_some()
}

/// Whether a JSON file is a Tiled `map`, `tileset`, `template` or `world`. The keys decide, because
/// older files do not state their type.
fn sort_of_json(file: &str, data: &Data) -> Option<&'static str> {
    let has = |key: &str| data.get(key).is_some();
    match () {
        () if has("tilewidth") && has("layers") => Some("map"),
        () if has("tilewidth")
            && has("name")
            && (has("tilecount") || has("image") || has("tiles")) =>
        {
            Some("tileset")
        }
        () if has("object") && data.get("type").is_some_and(|sort| sort.text() == "template") => {
            Some("template")
        }
        () => (path::extension(file) == "world" && (has("maps") || has("patterns")))
            .then_some("world"),
    }
}

fn write(root: &Element, builder: &mut Builder) {
    let mut writer = Writer {
        builder,
        tilesets: Vec::new(),
        objects: FxHashMap::default(),
        pending: Vec::new(),
        count: 0,
        tile_size: [1.0; 2],
    };
    writer.builder.file().kind = Kind::Asset;
    match root.name.as_str() {
        "map" => writer.map(root),
        "tileset" => writer.tileset(root, FILE),
        "world" => writer.world(root),
        _ => {
            Placed::of_type("template").write(FILE, writer.builder);
            writer.add_children(root, FILE);
        }
    }
    for (from, id, via, line) in writer.pending {
        if root.name == "map" && !id.is_empty() && !writer.objects.contains_key(&id) {
            let message = format!(
                "{}, by {via}, names the object {id}, which is not in this map",
                writer.builder.record(from).name
            );
            writer.builder.problem(NO_SUCH_OBJECT, line, message);
        }
        if let Some(ordinal) = writer.objects.get(&id) {
            writer.builder.link(from, LinkKind::Refers, Address::own(*ordinal), &via, line);
        }
    }
}

impl Writer<'_> {
    fn map(&mut self, map: &Element) {
        level::make_level("map", self.builder);
        let mut placed = Placed { form: "map", ..self.placed(map, FILE, "map") };
        let number = |name: &str| map.number(name).unwrap_or(0.0);
        placed.size = Some(level::size(
            number("width") * number("tilewidth"),
            number("height") * number("tileheight"),
        ));
        placed.more.push("tile_size", level::size(number("tilewidth"), number("tileheight")));
        let across = if map.get("orientation") == "isometric" { "tileheight" } else { "tilewidth" };
        self.tile_size = [number(across), number("tileheight")];
        placed.more.push_filled("orientation", map.get("orientation"));
        placed.write_custom(FILE, self.builder);
        self.add_children(map, FILE);
        let layers = map
            .children
            .iter()
            .filter(|child| child.name != "tileset" && !child.get("name").is_empty());
        let names: Vec<String> = layers.map(|layer| layer.get("name").to_owned()).collect();
        self.builder.file().summary = level::summary("Tiled map", self.count, &names);
    }

    fn add_children(&mut self, holder: &Element, parent: Ordinal) {
        for tileset in holder.all("tileset") {
            let address = match tileset.get("source") {
                "" => {
                    let ordinal = level::add(
                        parent,
                        Kind::Component,
                        tileset.get("name"),
                        tileset.line,
                        self.builder,
                    );
                    self.tileset(tileset, ordinal);
                    Address::own(ordinal)
                }
                source => self.refer(parent, LinkKind::Refers, source, "tileset", tileset.line),
            };
            self.tilesets.push((tileset.get("firstgid").parse().unwrap_or(1), address));
        }
        for child in &holder.children {
            match child.name.as_str() {
                "object" => self.object(child, parent),
                "layer" | "tilelayer" => self.layer(child, parent, "tile layer"),
                "objectgroup" => self.layer(child, parent, "object layer"),
                "imagelayer" => self.layer(child, parent, "image layer"),
                "group" => self.layer(child, parent, "group"),
                _ => {}
            }
        }
    }

    fn layer(&mut self, layer: &Element, parent: Ordinal, sort: &'static str) {
        let name = layer.given("name").unwrap_or(sort);
        let ordinal = level::add(parent, Kind::Layer, name, layer.line, self.builder);
        let mut placed = Placed { form: sort, ..self.placed(layer, ordinal, sort) };
        let offset = ["offsetx", "offsety"].map(|name| layer.number(name).unwrap_or(0.0));
        placed.position = (offset != [0.0; 2]).then(|| level::vector(&offset));
        if sort == "tile layer" {
            tiles::describe(layer, self.tile_size, &mut placed);
        } else {
            placed.size = None;
        }
        placed.active.get_or_insert(true);
        placed.write_custom(ordinal, self.builder);
        self.add_children(layer, ordinal);
    }

    fn object(&mut self, object: &Element, parent: Ordinal) {
        let id = object.get("id");
        let template = object.get("template");
        let fallback = format!("{} {id}", class_of(object).unwrap_or("object"));
        let name = object.given("name").unwrap_or(fallback.trim());
        let ordinal = level::add(parent, Kind::Object, name, object.line, self.builder);
        self.objects.insert(id.to_owned(), ordinal);
        self.count += 1;
        let mut placed = Placed {
            is_unnamed: object.get("name").is_empty(),
            ..self.placed(object, ordinal, "")
        };
        placed.position = object.position();
        placed.rotation =
            object.number("rotation").filter(|degrees| *degrees != 0.0).map(Value::from);
        placed.more.push_filled("id", id);
        for shape in ["ellipse", "point", "capsule", "polygon", "polyline"] {
            let points =
                object.child(shape).map(|tag| tag.get("points").split_whitespace().count());
            if points.is_some() || object.get(shape) == "true" {
                placed.more.push(
                    "shape",
                    points
                        .filter(|count| *count > 0)
                        .map_or(shape.into(), |count| format!("{shape} of {count} points")),
                );
            }
        }
        for shape in ["polygon", "polyline"] {
            placed
                .drawing
                .push_filled(shape, object.child(shape).map_or("", |tag| tag.get("points")));
        }
        if let Some(text) = object.child("text") {
            placed.properties.push("text", [&text.text, text.get("text")].concat());
        }
        if template.is_empty() {
            placed.active.get_or_insert(true);
        } else {
            placed.form = "instance";
            self.refer(ordinal, LinkKind::Instances, template, "", object.line);
        }
        let number = object.get("gid").parse::<u32>().unwrap_or(0) & tiles::NUMBER_MASK;
        if let Some((first, tileset)) = self
            .tilesets
            .iter()
            .filter(|(first, _)| number > 0 && *first <= number)
            .max_by_key(|(first, _)| *first)
        {
            placed.more.push("tile", i64::from(number - first));
            placed.drawing.push("pivot", level::vector(&[0.0, 1.0]));
            let tile = tileset.clone().inside((number - first).to_string());
            self.builder.link(ordinal, LinkKind::Instances, tile, "tile", object.line);
        }
        placed.write_custom(ordinal, self.builder);
    }

    fn tileset(&mut self, tileset: &Element, ordinal: Ordinal) {
        let mut placed = Placed { form: "tileset", ..self.placed(tileset, ordinal, "tileset") };
        if let Some(count) = tileset.number("tilecount") {
            placed.more.push("tiles", count);
        }
        placed.write_custom(ordinal, self.builder);
        let says_something = |tile: &&Element| {
            class_of(tile).is_some()
                || ["properties", "image", "objectgroup"]
                    .iter()
                    .any(|name| tile.child(name).is_some())
        };
        for tile in tileset.all("tile").filter(says_something) {
            let inner = level::add(
                ordinal,
                Kind::Component,
                &format!("tile {}", tile.get("id")),
                tile.line,
                self.builder,
            );
            let mut placed =
                Placed { form: "tile", is_unnamed: true, ..self.placed(tile, inner, "") };
            placed.more.push("id", tile.get("id"));
            // Collision shapes are only counted, because they belong to the tile and have no place
            // in a level.
            if let Some(shapes) = tile.child("objectgroup") {
                placed.more.push("shapes", shapes.all("object").count() as i64);
            }
            placed.write_custom(inner, self.builder);
        }
    }

    fn world(&mut self, world: &Element) {
        level::make_level("world", self.builder);
        let mut placed = Placed { form: "world", ..Placed::of_type("world") };
        placed.more.push_filled(
            "patterns",
            world.all("pattern").map(|pattern| pattern.get("regexp")).collect::<Vec<_>>(),
        );
        placed.write(FILE, self.builder);
        for map in world.all("map") {
            let ordinal = level::add(
                FILE,
                Kind::Layer,
                path::stem(map.get("fileName")),
                map.line,
                self.builder,
            );
            Placed { position: map.position(), ..self.placed(map, ordinal, "map") }
                .write(ordinal, self.builder);
            self.refer(ordinal, LinkKind::Refers, map.get("fileName"), "", map.line);
        }
        self.builder.file().summary =
            format!("Tiled world of {}", counted(world.all("map").count(), "listed map"));
    }

    /// Reads what every tag may have: a class, a size, visibility, an image and properties.
    fn placed(&mut self, tag: &Element, ordinal: Ordinal, otherwise: &str) -> Placed {
        let mut placed = Placed::of_type(class_of(tag).unwrap_or(otherwise));
        placed.size = tag
            .number("width")
            .zip(tag.number("height"))
            .filter(|size| *size != (0.0, 0.0))
            .map(|(width, height)| level::size(width, height));
        placed.active = tag.given("visible").map(|flag| !["0", "false"].contains(&flag));
        for image in tag.all("image").filter(|image| !image.get("source").is_empty()) {
            placed.more.push("image", image.get("source"));
            self.refer(ordinal, LinkKind::Refers, image.get("source"), "image", image.line);
        }
        placed.properties = self.properties(tag, ordinal);
        for name in APPEARANCE.split(' ') {
            let written = tag.given(name).filter(|value| !["0", "1"].contains(value));
            written.into_iter().for_each(|value| placed.digests.push(name, level::digest(value)));
        }
        for shape in tag.all("polygon").chain(tag.all("polyline")) {
            placed.digests.push("shape", level::digest(shape.get("points")));
        }
        placed
    }

    fn properties(&mut self, holder: &Element, from: Ordinal) -> Fields {
        let properties = holder.all("properties").flat_map(|list| list.all("property"));
        properties
            .map(|property| {
                (property.get("name"), self.value(property, property.get("name"), from))
            })
            .collect()
    }

    fn value(&mut self, property: &Element, via: &str, from: Ordinal) -> Value {
        let written = property.given("value").unwrap_or(property.text.trim());
        match property.get("type") {
            _ if property.child("properties").is_some() => self.properties(property, from).into(),
            _ if property.child("item").is_some() => {
                level::list(property.all("item").map(|item| self.value(item, via, from)).collect())
            }
            "file" if !written.is_empty() => {
                self.refer(from, LinkKind::Refers, written, via, property.line);
                written.into()
            }
            "object" if written != "0" => {
                self.pending.push((from, written.to_owned(), via.to_owned(), property.line));
                level::scalar(written)
            }
            "string" | "color" => level::text(written),
            // With no type it is a string. Old maps have no types at all, so a plain number is one.
            "" if level::scalar(written).to_string() != written => level::text(written),
            _ => written.parse().map_or_else(|_| level::scalar(written), Value::Bool),
        }
    }

    fn refer(
        &mut self,
        from: Ordinal,
        kind: LinkKind,
        written: &str,
        via: &str,
        line: u32,
    ) -> Address {
        let address = Address::relative(self.builder.path(), written);
        // Tiled's built-in files and addresses on the web are not in the project.
        if !written.starts_with(":/") && !written.contains("://") && !written.starts_with("qrc:") {
            self.builder.link(from, kind, address.clone(), via, line);
        }
        address
    }
}

/// The class of a tag. For objects and tiles it is in `type`, except in one version of Tiled. For
/// other tags in JSON, `type` says which kind of tag it is.
fn class_of(tag: &Element) -> Option<&str> {
    let has_type = ["object", "tile"].contains(&tag.name.as_str());
    tag.given("class").or(tag.given("type").filter(|_| has_type))
}
