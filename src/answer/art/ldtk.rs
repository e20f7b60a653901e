//! Paints an LDtk level. LDtk saves the tiles that its rules chose, so no rule is run here.

use itertools::Itertools;
use serde_json::Value as Json;

use super::painter::{Fit, Mark, Painter, Piece, Sprite, hex_colour, multiply, opacity};
use crate::link::Node;
use crate::record::geometry::{Matrix, Point, Shape, around};
use crate::record::naming::is_wall_name;
use crate::record::outline::cell_places;
use crate::record::path;

struct Walk<'w, 'a> {
    painter: &'w mut Painter<'a>,
    /// The folder of the project's file, and the definitions in that file.
    folder: &'w str,
    definitions: &'w Json,
}

pub fn paint(level: &Node, painter: &mut Painter<'_>) -> Option<()> {
    let parse = |file: &str| serde_json::from_str::<Json>(&painter.read(file)?).ok();
    let own = parse(&level.path)?;
    // Separate levels lie in a folder that is named after their project.
    let project = level.is_file().then(|| format!("{}.ldtk", path::folder(&level.path)));
    let other = project.as_deref().and_then(parse);
    let worlds = [&own].into_iter().chain(list(&own["worlds"]));
    let is_meant = |data: &&Json| match level.fields.text("id") {
        Some(iid) => data["iid"] == iid,
        None => data["identifier"] == level.name.as_str(),
    };
    let data = worlds.flat_map(|world| list(&world["levels"])).find(is_meant).unwrap_or(&own);
    painter.art.bounds = Some([0.0, 0.0, number(&data["pxWid"]), number(&data["pxHei"])]);
    painter.art.background = data["__bgColor"].as_str().and_then(hex_colour);
    let folder = path::folder(project.as_ref().unwrap_or(&level.path));
    let mut walk = Walk { painter, folder, definitions: &other.as_ref().unwrap_or(&own)["defs"] };
    walk.background(data);
    // The index has each layer before its entities. The first layer lies on top.
    let mut thing = 0;
    for layer in list(&data["layerInstances"]) {
        let offset = ["__pxTotalOffsetX", "__pxTotalOffsetY"].map(|key| number(&layer[key]));
        let mut mark = Mark {
            thing: Some(thing),
            matrix: Matrix::shift(offset),
            colour: Some(opacity(layer["__opacity"].as_f64().unwrap_or(1.0))),
            order: [-(thing as f64), 0.0, 0.0, 0.0],
            ..Mark::default()
        };
        walk.cells(layer, &mark);
        walk.tiles(layer, &mark);
        for entity in list(&layer["entityInstances"]) {
            thing += 1;
            mark.thing = Some(thing);
            walk.entity(entity, mark.clone());
        }
        thing += 1;
    }
    Some(())
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Json) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

fn numbers<const N: usize>(value: &Json) -> [f64; N] {
    std::array::from_fn(|index| number(&value[index]))
}

impl<'w> Walk<'w, '_> {
    fn definition(&self, sort: &str, uid: &Json) -> &'w Json {
        list(&self.definitions[sort]).iter().find(|own| own["uid"] == *uid).unwrap_or(&Json::Null)
    }

    fn image(&mut self, written: &Json) -> Option<Sprite> {
        Some(self.painter.image(&path::climb(self.folder, written.as_str()?), None))
    }

    fn background(&mut self, level: &Json) -> Option<()> {
        let place = &level["__bgPos"];
        let sprite = self.image(&level["bgRelPath"])?.part(numbers(place.get("cropRect")?));
        let ([x, y], [across, down]) = (numbers(&place["topLeftPx"]), numbers(&place["scale"]));
        let mark = Mark { order: [f64::MIN; 4], ..Mark::default() };
        let bounds = [x, y, sprite.from[2] * across, sprite.from[3] * down];
        self.painter.sprite(mark, sprite, bounds, Fit::Stretched);
        Some(())
    }

    /// Paints an IntGrid in the colours of its values, unless it has tiles to show.
    fn cells(&mut self, layer: &Json, of_layer: &Mark) {
        let size = number(&layer["__gridSize"]);
        let cells = cell_places((0, 0), number(&layer["__cWid"])).zip(list(&layer["intGridCsv"]));
        let cells = cells.filter_map(|((row, column), value)| {
            let value = value.as_u64().filter(|value| *value > 0)?;
            Some((value, [column, row].map(|count| f64::from(count) * size)))
        });
        let values = list(&self.definition("layers", &layer["layerDefUid"])["intGridValues"]);
        let square = self.painter.piece(Piece { to: Matrix::scale([size; 2]), ..Piece::default() });
        for (value, corners) in cells.into_group_map().into_iter().sorted_by_key(|own| own.0) {
            let definition = values.iter().find(|own| own["value"] == value).unwrap_or(&Json::Null);
            let colour = definition["color"].as_str().and_then(hex_colour).unwrap_or([0.5; 4]);
            let mut mark = of_layer.clone();
            mark.colour = mark.colour.map(|own| multiply(own, colour));
            let names = [&layer["__identifier"], &definition["identifier"]];
            let is_wall = names.into_iter().filter_map(Json::as_str).any(is_wall_name);
            for [x, y] in corners {
                mark.solid.extend(is_wall.then(|| Shape::rectangle([x, y, size, size])));
                if list(&layer["autoLayerTiles"]).is_empty() {
                    self.painter.stamp(&mut mark, square, [x, y]);
                }
            }
            self.painter.add(mark);
        }
    }

    fn tiles(&mut self, layer: &Json, of_layer: &Mark) -> Option<()> {
        let whole = self.image(&layer["__tilesetRelPath"])?;
        let tileset = self.definition("tilesets", &layer["__tilesetDefUid"]);
        let cell = number(&layer["__gridSize"]);
        let size = tileset["tileGridSize"].as_f64().unwrap_or(cell);
        // A tile that is larger than its cell is aligned with it at the layer's pivot.
        let definition = self.definition("layers", &layer["layerDefUid"]);
        let [left, top] =
            ["tilePivotX", "tilePivotY"].map(|key| number(&definition[key]) * (cell - size));
        let tiles = list(&layer["autoLayerTiles"]).iter().chain(list(&layer["gridTiles"]));
        for (alpha, run) in &tiles.chunk_by(|tile| tile["a"].as_f64().unwrap_or(1.0)) {
            let mut mark = of_layer.clone();
            mark.colour = mark.colour.map(|own| multiply(own, opacity(alpha)));
            for tile in run {
                let ([x, y], flips) = (numbers(&tile["src"]), tile["f"].as_u64().unwrap_or(0));
                let mirror = Matrix::mirror([1, 2].map(|bit| flips & bit != 0)).about([0.5; 2]);
                let (from, to) =
                    ([x, y, size, size], Matrix::onto([left, top, size, size]) * mirror);
                let piece =
                    self.painter.piece(Piece { image: whole.image, from, to, solid: Vec::new() });
                self.painter.stamp(&mut mark, piece, numbers(&tile["px"]));
            }
            self.painter.add(mark);
        }
        Some(())
    }

    fn entity(&mut self, entity: &Json, mut mark: Mark) {
        let definition = self.definition("entities", &entity["defUid"]);
        let size: Point =
            ["width", "height"].map(|key| number(entity.get(key).unwrap_or(&definition[key])));
        let pivot = numbers(&entity["__pivot"]);
        let bounds = around(pivot, size);
        mark.matrix = mark.matrix * Matrix::shift(numbers(&entity["px"]));
        let tile = &entity["__tile"];
        let Some(whole) = self.image(&self.definition("tilesets", &tile["tilesetUid"])["relPath"])
        else {
            let colour = entity.get("__smartColor").unwrap_or(&definition["color"]).as_str();
            let shape = if definition["renderMode"] == "Ellipse" {
                Shape::ellipse
            } else {
                Shape::rectangle
            };
            let share = if definition["hollow"] == true { 0.0 } else { 0.5 };
            mark.colour = colour.and_then(hex_colour).map(|own| multiply(own, opacity(share)));
            (mark.fill, mark.outline) = (Some(shape(bounds)), Some(shape(bounds)));
            return self.painter.add(mark);
        };
        // Before LDtk 1.0, the rectangle of a tile was a list.
        let named = || ["x", "y", "w", "h"].map(|key| number(&tile[key]));
        let mut sprite = whole.part(tile.get("srcRect").map_or_else(named, numbers));
        let [top, right, bottom, left] = numbers(&definition["nineSliceBorders"]);
        sprite.border = [left, top, right, bottom];
        let (bounds, fit) = match definition["tileRenderMode"].as_str().unwrap_or_default() {
            "Repeat" => (bounds, Fit::Repeated(1.0)),
            "NineSlice" => (bounds, Fit::Sliced(1.0)),
            "FitInside" => (bounds, Fit::Inside),
            "FullSizeUncropped" | "FullSizeCropped" => {
                (around(pivot, sprite.size()), Fit::Stretched)
            }
            _ => (bounds, Fit::Stretched),
        };
        self.painter.sprite(mark, sprite, bounds, fit);
    }
}
