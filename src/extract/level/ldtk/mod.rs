//! Reads LDtk's projects and their separate level files.

#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::extract::builder::{Builder, FILE};
use crate::extract::data::{Data, Parsed, Shape};
use crate::extract::level::reader::EngineReader;
use crate::extract::level::{self, Placed};
use crate::record::outline::{Outline, cell_places};
use crate::record::{Address, Engine, Key, Kind, LinkKind, Ordinal, Start, Value, path};
use crate::util::text::{counted, one_line, some_of};

struct Writer<'a> {
    builder: &'a mut Builder,
    /// The path of the project's file. All paths in a level are relative to it.
    project: String,
    /// The records of the entities' definitions, by name.
    entities: FxHashMap<String, Ordinal>,
}

/// Recognises and reads LDtk's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["ldtkl"],
    data_extensions: &[("ldtk", "json"), ("ldtkl", "json")],
    read_data,
    ..EngineReader::NONE
};

fn read_data(parsed: Parsed<'_>, builder: &mut Builder) -> Option<Engine> {
    let Parsed::Tree(data) = parsed else { return None };
    let has = |key: &str| data.get(key).is_some();
    (has("jsonVersion") && has("defs") || has("layerInstances")).then(|| {
        extract(data, builder);
        Engine::Ldtk
    })
}

fn extract(data: &Data, builder: &mut Builder) {
    let file = builder.path().to_owned();
    if data.get("layerInstances").is_some() {
        // Separate levels lie in a folder that is named after their project.
        level::make_level("level", builder);
        return Writer {
            builder,
            project: format!("{}.ldtk", path::folder(&file)),
            entities: FxHashMap::default(),
        }
        .level(data, FILE, "");
    }
    let mut writer = Writer { builder, project: file, entities: FxHashMap::default() };
    if let Some(definitions) = data.get("defs") {
        writer.definitions(definitions);
    }
    let mut names = Vec::new();
    for world in [data].into_iter().chain(list(data, "worlds")) {
        for level in list(world, "levels") {
            let name = level.text_of("identifier");
            let external = level.text_of("externalRelPath");
            if external.is_empty() {
                let ordinal = level::add(FILE, Kind::Level, &name, level.line, writer.builder);
                level::give_title(ordinal, &name, writer.builder);
                writer.level(level, ordinal, &world.text_of("identifier"));
            } else {
                let ordinal =
                    writer.entry(FILE, "separate level", level, &format!("Level in {external}"));
                writer.refer(ordinal, level, "externalRelPath");
            }
            names.push(name);
        }
    }
    builder.file().summary = one_line(
        &format!("LDtk project of {}: {}", counted(names.len(), "level"), some_of(&names, 6)),
        200,
    );
}

fn list<'a>(data: &'a Data, key: &str) -> &'a [Data] {
    data.get(key).map(Data::items).unwrap_or_default()
}

fn number(data: &Data, key: &str) -> f64 {
    data.text_of(key).parse().unwrap_or(0.0)
}

fn numbers(data: &Data, key: &str) -> Vec<f64> {
    list(data, key).iter().filter_map(|axis| axis.text().parse().ok()).collect()
}

/// The outline of a layer's IntGrid values, or of its tiles if it has no such values.
fn outline_of(layer: &Data) -> Option<Value> {
    let size = number(layer, "__gridSize").max(1.0);
    let places = cell_places((0, 0), number(layer, "__cWid")).zip(filled_cells(layer));
    let mut cells: Vec<_> = places.filter(|(_, is_filled)| *is_filled).map(|own| own.0).collect();
    let cell = |tile| match numbers(tile, "px")[..] {
        [x, y, ..] => Some(((y / size) as i32, (x / size) as i32)),
        _ => None,
    };
    if cells.is_empty() {
        cells.extend(
            list(layer, "gridTiles").iter().chain(list(layer, "autoLayerTiles")).filter_map(cell),
        );
    }
    Some(Outline::of_cells(cells, [size; 2])?.to_value())
}

/// For each cell of a layer's IntGrid, whether it has a value.
fn filled_cells(layer: &Data) -> impl Iterator<Item = bool> {
    list(layer, "intGridCsv").iter().map(|cell| cell.text() != "0")
}

impl Writer<'_> {
    fn definitions(&mut self, definitions: &Data) {
        let holder = self.builder.add(FILE, Kind::Entry, "definitions");
        self.builder.record(holder).line = Some(definitions.line);
        let names = |items: &[Data], key: &str| {
            items.iter().map(|item| item.text_of(key)).collect::<Vec<_>>()
        };
        for entity in list(definitions, "entities") {
            let fields = list(entity, "fieldDefs");
            let ordinal = self.entry(
                holder,
                "entity",
                entity,
                &format!("Entity: {}", some_of(&names(fields, "identifier"), 8)),
            );
            for field in fields {
                self.builder
                    .record(ordinal)
                    .fields
                    .push(field.text_of("identifier"), field.text_of("__type"));
            }
            self.entities.insert(entity.text_of("identifier"), ordinal);
        }
        for tileset in list(definitions, "tilesets") {
            let ordinal = self.entry(
                holder,
                "tileset",
                tileset,
                &format!("Tileset: {}", tileset.text_of("relPath")),
            );
            self.refer(ordinal, tileset, "relPath");
        }
        for definition in
            list(definitions, "enums").iter().chain(list(definitions, "externalEnums"))
        {
            let values = names(list(definition, "values"), "id");
            let ordinal =
                self.entry(holder, "enum", definition, &format!("Enum: {}", some_of(&values, 8)));
            self.builder.record(ordinal).fields.push("values", values);
            self.refer(ordinal, definition, "externalRelPath");
        }
    }

    fn entry(&mut self, parent: Ordinal, form: &str, data: &Data, summary: &str) -> Ordinal {
        let ordinal = self.builder.add(parent, Kind::Entry, &data.text_of("identifier"));
        let record = self.builder.record(ordinal);
        record.line = Some(data.line);
        record.summary = one_line(summary.trim_end_matches([':', ' ']), 200);
        record.fields.push("form", form);
        ordinal
    }

    fn level(&mut self, level: &Data, ordinal: Ordinal, world: &str) {
        let mut placed = Placed { form: "level", ..self.placed(level, ordinal, "level") };
        // LDtk saves -1 as the position of a level in a horizontal or vertical layout.
        placed.position = Some([number(level, "worldX"), number(level, "worldY")])
            .filter(|place| *place != [-1.0; 2])
            .map(|place| level::vector(&place));
        placed.size = Some(level::size(number(level, "pxWid"), number(level, "pxHei")));
        placed.more.push_filled("world", world);
        placed.write_custom(ordinal, self.builder);
        self.refer(ordinal, level, "bgRelPath");
        let mut names = Vec::new();
        for layer in list(level, "layerInstances") {
            let holder = self.layer(layer, ordinal);
            for entity in list(layer, "entityInstances") {
                self.entity(entity, holder);
                names.push(entity.text_of("__identifier"));
            }
        }
        let count = names.len();
        let names = Vec::from_iter(IndexSet::<String>::from_iter(names));
        self.builder.record(ordinal).summary = level::summary("LDtk level", count, &names);
    }

    fn layer(&mut self, layer: &Data, parent: Ordinal) -> Ordinal {
        let ordinal = level::add(
            parent,
            Kind::Layer,
            &layer.text_of("__identifier"),
            layer.line,
            self.builder,
        );
        let mut placed = Placed {
            active: Some(layer.text_of("visible") != "false"),
            ..self.placed(layer, ordinal, &layer.text_of("__type"))
        };
        let offset = [number(layer, "__pxTotalOffsetX"), number(layer, "__pxTotalOffsetY")];
        placed.position = (offset != [0.0; 2]).then(|| level::vector(&offset));
        let cells = filled_cells(layer)
            .filter(|is_filled| *is_filled)
            .count()
            .max(list(layer, "intGrid").len());
        let tiles = cells.max(list(layer, "gridTiles").len() + list(layer, "autoLayerTiles").len());
        if tiles > 0 {
            placed.size = Some(level::size(number(layer, "__cWid"), number(layer, "__cHei")));
            placed.more.push("tiles", tiles as i64);
            let cells = list(layer, "intGridCsv").iter().map(Data::text);
            let painted = list(layer, "gridTiles").iter().flat_map(|tile| {
                let place = list(tile, "px").iter().map(Data::text);
                place.chain([tile.text_of("t"), tile.text_of("f")])
            });
            let digest = cells.chain(painted).fold(0, |all, next| level::digest((all, next)));
            placed.digests.push("tiles", digest);
            if let Some(outline) = outline_of(layer) {
                placed.drawing.push("outline", outline);
            }
        }
        placed.write(ordinal, self.builder);
        // Only a separate level file needs this link. A project's definitions name its tilesets.
        if parent == FILE {
            self.refer(ordinal, layer, "__tilesetRelPath");
        }
        ordinal
    }

    fn entity(&mut self, entity: &Data, parent: Ordinal) {
        let type_ = entity.text_of("__identifier");
        let ordinal = level::add(parent, Kind::Object, &type_, entity.line, self.builder);
        let mut placed = Placed { active: Some(true), ..self.placed(entity, ordinal, &type_) };
        placed.position = Some(level::vector(&numbers(entity, "px")));
        placed.size = entity
            .get("width")
            .map(|_| level::size(number(entity, "width"), number(entity, "height")));
        let pivot = numbers(entity, "__pivot");
        if pivot.iter().any(|part| *part != 0.0) {
            placed.drawing.push("pivot", level::vector(&pivot));
        }
        placed.tags = list(entity, "__tags").iter().map(Data::text).collect();
        placed.write_custom(ordinal, self.builder);
        let in_project = || Address::from(Start::Path(self.project.clone())).inside(type_);
        let definition = self
            .entities
            .get(&entity.text_of("__identifier"))
            .map_or_else(in_project, |ordinal| Address::own(*ordinal));
        self.builder.link(ordinal, LinkKind::Uses, definition, "", entity.line);
    }

    fn placed(&mut self, data: &Data, ordinal: Ordinal, type_: &str) -> Placed {
        let mut placed = Placed::of_type(type_);
        placed.more.push_filled("id", data.text_of("iid"));
        if let Some(iid) = placed.more.text("id") {
            self.builder.add_key(Key::id(iid), ordinal);
        }
        for field in list(data, "fieldInstances") {
            let name = field.text_of("__identifier");
            let is_path = field.text_of("__type").contains("FilePath");
            let value = field
                .get("__value")
                .map_or(Value::Null, |value| self.value(value, is_path, &name, ordinal));
            placed.properties.push(name, value);
        }
        placed
    }

    fn value(&mut self, value: &Data, is_path: bool, via: &str, from: Ordinal) -> Value {
        let (address, shown) = match &value.shape {
            Shape::List(items) => {
                return level::list(
                    items.iter().map(|item| self.value(item, is_path, via, from)).collect(),
                );
            }
            Shape::Map(_) if let Some(iid) = value.get("entityIid") => {
                (Start::Id(iid.text()).into(), format!("iid:{}", iid.text()))
            }
            Shape::Map(pairs) => {
                let pairs = pairs
                    .iter()
                    .map(|(key, inner)| (key.as_str(), self.value(inner, false, via, from)));
                return level::map(pairs);
            }
            Shape::Scalar(Value::Text(file)) if is_path => {
                (Address::relative(&self.project, file), file.clone())
            }
            Shape::Scalar(scalar) => return scalar.clone(),
        };
        self.builder.link(from, LinkKind::Refers, address, via, value.line);
        shown.into()
    }

    fn refer(&mut self, from: Ordinal, data: &Data, key: &str) {
        if let Some(written) = data.get(key).filter(|written| !written.text().is_empty()) {
            let address = Address::relative(&self.project, &written.text());
            self.builder.link(
                from,
                LinkKind::Refers,
                address,
                key.trim_start_matches('_'),
                written.line,
            );
        }
    }
}
