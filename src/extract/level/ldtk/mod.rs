//! LDtk's projects and their separate level files.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::extract::builder::{Builder, FILE};
use crate::extract::data::{Data, Parsed, Shape};
use crate::extract::level::reader::EngineReader;
use crate::extract::level::{self, Placed, outline};
use crate::record::{
    Address, Engine, Fields, Key, Kind, LinkKind, Ordinal, Start, Target, Value, path,
};
use crate::util::text::{counted, one_line, some_of};

struct Writer<'a> {
    builder: &'a mut Builder,
    /// The project's file, from which every path starts.
    project: String,
    /// Definitions of entities, by name.
    entities: FxHashMap<String, Ordinal>,
}

/// Recognises and reads LDtk's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["ldtkl"],
    data_extensions: &[("ldtk", "json"), ("ldtkl", "json")],
    read_data,
    ..EngineReader::NONE
};

fn read_data(parsed: &mut Parsed<'_>, builder: &mut Builder) -> Option<Engine> {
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
    data.get("defs").into_iter().for_each(|definitions| writer.definitions(definitions));
    let mut names = Vec::new();
    for world in [data].into_iter().chain(list(data, "worlds")) {
        for level in list(world, "levels") {
            let (name, external) = (text(level, "identifier"), text(level, "externalRelPath"));
            if external.is_empty() {
                let ordinal =
                    level::add(FILE, &[], Kind::Level, &name, Some(level.line), writer.builder);
                level::give_title(ordinal, &name, writer.builder);
                writer.level(level, ordinal, &text(world, "identifier"));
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

fn text(data: &Data, key: &str) -> String {
    data.get(key).map(Data::text).unwrap_or_default()
}

fn number(data: &Data, key: &str) -> f64 {
    text(data, key).parse().unwrap_or(0.0)
}

/// Of its grid of values, or where it has none of its tiles.
fn outline_of(layer: &Data) -> Option<Value> {
    let (size, values) = (number(layer, "__gridSize").max(1.0), list(layer, "intGridCsv"));
    let mut cells: Vec<_> = outline::filled(
        values.iter().map(|cell| cell.text() != "0"),
        (0, 0),
        number(layer, "__cWid"),
    )
    .collect();
    let cell = |tile: &Data| {
        let axis =
            |at: usize| Some((list(tile, "px").get(at)?.text().parse::<f64>().ok()? / size) as i32);
        axis(1).zip(axis(0))
    };
    if cells.is_empty() {
        cells.extend(
            list(layer, "gridTiles").iter().chain(list(layer, "autoLayerTiles")).filter_map(cell),
        );
    }
    outline::of_cells(cells, (size, size))
}

impl Writer<'_> {
    fn definitions(&mut self, definitions: &Data) {
        let holder = self.builder.add(FILE, Kind::Entry, "definitions");
        self.builder.record(holder).line = Some(definitions.line);
        let names = |items: &[Data], key: &str| {
            items.iter().map(|item| text(item, key)).collect::<Vec<_>>()
        };
        for entity in list(definitions, "entities") {
            let fields = list(entity, "fieldDefs");
            let ordinal = self.entry(
                holder,
                "entity",
                entity,
                &format!("Entity: {}", some_of(&names(fields, "identifier"), 8)),
            );
            fields.iter().for_each(|field| {
                self.builder
                    .record(ordinal)
                    .fields
                    .push(text(field, "identifier"), text(field, "__type"))
            });
            self.entities.insert(text(entity, "identifier"), ordinal);
        }
        for tileset in list(definitions, "tilesets") {
            let ordinal = self.entry(
                holder,
                "tileset",
                tileset,
                &format!("Tileset: {}", text(tileset, "relPath")),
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
        let ordinal = self.builder.add(parent, Kind::Entry, &text(data, "identifier"));
        let record = self.builder.record(ordinal);
        (record.line, record.summary) =
            (Some(data.line), one_line(summary.trim_end_matches([':', ' ']), 200));
        record.fields.push("form", form);
        ordinal
    }

    fn level(&mut self, level: &Data, ordinal: Ordinal, world: &str) {
        let mut placed = Placed { form: "level", ..self.placed(level, ordinal, "level") };
        // In a row or column of levels, no place is saved.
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
                names.push(text(entity, "__identifier"));
            }
        }
        let count = names.len();
        let names: Vec<String> =
            names.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        self.builder.record(ordinal).summary = level::summary("LDtk level", count, &names);
    }

    fn layer(&mut self, layer: &Data, parent: Ordinal) -> Ordinal {
        let ordinal = level::add(
            parent,
            &[],
            Kind::Layer,
            &text(layer, "__identifier"),
            Some(layer.line),
            self.builder,
        );
        let mut placed = Placed {
            active: Some(text(layer, "visible") != "false"),
            ..self.placed(layer, ordinal, &text(layer, "__type"))
        };
        let offset = [number(layer, "__pxTotalOffsetX"), number(layer, "__pxTotalOffsetY")];
        placed.position = (offset != [0.0; 2]).then(|| level::vector(&offset));
        let cells = list(layer, "intGridCsv")
            .iter()
            .filter(|cell| cell.text() != "0")
            .count()
            .max(list(layer, "intGrid").len());
        let tiles = cells.max(list(layer, "gridTiles").len() + list(layer, "autoLayerTiles").len());
        if tiles > 0 {
            placed.size = Some(level::size(number(layer, "__cWid"), number(layer, "__cHei")));
            placed.more.push("tiles", tiles as i64);
            outline_of(layer)
                .into_iter()
                .for_each(|outline| placed.drawing.push("outline", outline));
        }
        placed.write(ordinal, self.builder);
        // A project names its tilesets itself, once.
        if parent == FILE {
            self.refer(ordinal, layer, "__tilesetRelPath");
        }
        ordinal
    }

    fn entity(&mut self, entity: &Data, parent: Ordinal) {
        let type_ = text(entity, "__identifier");
        let ordinal =
            level::add(parent, &[], Kind::Object, &type_, Some(entity.line), self.builder);
        let mut placed = Placed { active: Some(true), ..self.placed(entity, ordinal, &type_) };
        let place: Vec<f64> =
            list(entity, "px").iter().filter_map(|axis| axis.text().parse().ok()).collect();
        placed.position = Some(level::vector(&place));
        placed.size = entity
            .get("width")
            .map(|_| level::size(number(entity, "width"), number(entity, "height")));
        let pivot: Vec<f64> =
            list(entity, "__pivot").iter().filter_map(|axis| axis.text().parse().ok()).collect();
        if pivot.iter().any(|part| *part != 0.0) {
            placed.drawing.push("pivot", level::vector(&pivot));
        }
        placed.tags = list(entity, "__tags").iter().map(Data::text).collect();
        placed.write_custom(ordinal, self.builder);
        let in_project = || Address::from(Start::Path(self.project.clone())).inside(type_);
        let definition = self
            .entities
            .get(&text(entity, "__identifier"))
            .map_or_else(in_project, |ordinal| Address::own(*ordinal));
        self.builder.mention(
            ordinal,
            LinkKind::Uses,
            Target::place(definition, ""),
            Some(entity.line),
        );
    }

    fn placed(&mut self, data: &Data, ordinal: Ordinal, type_: &str) -> Placed {
        let mut placed = Placed::of_type(type_);
        placed.more.push_filled("id", text(data, "iid"));
        placed
            .more
            .text("id")
            .into_iter()
            .for_each(|iid| self.builder.answer(Key::id(iid), ordinal));
        for field in list(data, "fieldInstances") {
            let (name, is_path) =
                (text(field, "__identifier"), text(field, "__type").contains("FilePath"));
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
                return pairs
                    .iter()
                    .map(|(key, inner)| (key.as_str(), self.value(inner, false, via, from)))
                    .collect::<Fields>()
                    .into();
            }
            Shape::Scalar(Value::Text(file)) if is_path => {
                (Address::relative(&self.project, file), file.clone())
            }
            Shape::Scalar(scalar) => return scalar.clone(),
        };
        self.builder.mention(from, LinkKind::Refers, Target::place(address, via), Some(value.line));
        shown.into()
    }

    fn refer(&mut self, from: Ordinal, data: &Data, key: &str) {
        if let Some(written) = data.get(key).filter(|written| !written.text().is_empty()) {
            let target = Target::place(
                Address::relative(&self.project, &written.text()),
                key.trim_start_matches('_'),
            );
            self.builder.mention(from, LinkKind::Refers, target, Some(written.line));
        }
    }
}
