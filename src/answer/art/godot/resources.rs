//! Reads the values of Godot's nodes and resources from their files, where packed arrays are whole.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::answer::art::painter::{Colour, Painter, Sprite, WHITE};
use crate::extract::syntaxes::{
    GodotPair, GodotSection, GodotVariant, Lines, godot_address, godot_packed, godot_sections,
};
use crate::link::{Node, Part, Resolution, godot_shape};
use crate::record::geometry::{Point, Shape};
use crate::record::{Value, path};

/// Textures that wrap textures are followed this deep.
const MAX_NESTING: usize = 8;

/// A parsed scene or resource file.
struct File {
    node: Node,
    text: String,
    sections: Vec<GodotSection>,
    /// The indexes of sections, by their line, and by their tag and id.
    by_line: FxHashMap<u32, usize>,
    by_id: FxHashMap<(String, String), usize>,
    /// For each section, the indexes of its properties by name. A tile set has thousands.
    keys: Vec<FxHashMap<String, usize>>,
}

/// A node or resource: the sections that make it up, the outermost first.
#[derive(Clone, Default)]
pub struct Object(Vec<(Rc<File>, usize)>);

/// A value, with the file whose ids it uses.
#[derive(Clone, Copy)]
pub struct Saved<'o> {
    file: &'o Rc<File>,
    pub value: &'o GodotVariant,
}

/// The files that have been parsed, by path.
#[derive(Default)]
pub struct Resources(FxHashMap<String, Option<Rc<File>>>);

impl Resources {
    fn file(&mut self, node: &Node, painter: &Painter<'_>) -> Option<Rc<File>> {
        let read = || {
            let text = painter.read(&node.path)?;
            let (lines, (sections, _)) = (Lines::of(&text), godot_sections(&text));
            let all = || sections.iter().zip(0..);
            let keys = |own: &GodotSection| {
                own.properties.iter().map(|pair| pair.key.clone()).zip(0..).collect()
            };
            Some(Rc::new(File {
                node: node.clone(),
                by_line: all().map(|(own, index)| (lines.at(own.byte), index)).collect(),
                by_id: all()
                    .map(|(own, index)| ((own.tag.clone(), own.text("id")), index))
                    .collect(),
                keys: sections.iter().map(keys).collect(),
                sections,
                text,
            }))
        };
        self.0.entry(node.path.clone()).or_insert_with(read).clone()
    }

    pub fn node(&mut self, part: &Part, painter: &Painter<'_>) -> Object {
        let section = |layer: &Node| {
            let file = self.file(layer, painter)?;
            Some((Rc::clone(&file), *file.by_line.get(&layer.line?)?))
        };
        Object(part.layers.iter().filter_map(section).collect())
    }

    /// The resource that a value names, in its own file or in another.
    pub fn resource(&mut self, saved: Saved<'_>, painter: &Painter<'_>) -> Option<Object> {
        let (file, key) = match saved.target(painter) {
            Some(Ok(target)) if path::has_extension(&target.path, "tres") => {
                (self.file(&target, painter)?, ("resource".into(), String::new()))
            }
            Some(_) => return None,
            None => (Rc::clone(saved.file), ("sub_resource".into(), saved.id("SubResource")?)),
        };
        Some(Object(vec![(Rc::clone(&file), *file.by_id.get(&key)?)]))
    }

    /// The pixels of a texture. One that the engine makes itself, such as a gradient, has none.
    pub fn texture(&mut self, saved: Saved<'_>, painter: &mut Painter<'_>) -> Option<Sprite> {
        self.nested_texture(saved, 0, painter)
    }

    fn nested_texture(
        &mut self,
        saved: Saved<'_>,
        depth: usize,
        painter: &mut Painter<'_>,
    ) -> Option<Sprite> {
        let Some(texture) = self.resource(saved, painter).filter(|_| depth < MAX_NESTING) else {
            let path = saved.target(painter)?.map_or_else(|path| path, |file| file.path.clone());
            return Some(painter.image(&path, None));
        };
        let inner = ["atlas", "diffuse_texture", "frame_0/texture"]
            .into_iter()
            .find_map(|key| texture.get(key));
        let whole = self.nested_texture(inner?, depth + 1, painter)?;
        Some(
            texture.array("region").filter(|own| own[2] > 0.0).map_or(whole, |own| whole.part(own)),
        )
    }

    /// The collision shape that a value names.
    pub fn shape(&mut self, saved: Saved<'_>, painter: &Painter<'_>) -> Option<Shape> {
        let shape = self.resource(saved, painter)?;
        let (file, index) = shape.0.first()?;
        // A file's own resource has its type in the header.
        let types = [*index, 1].map(|own| file.sections.get(own).map(|own| own.text("type")));
        godot_shape(&types.into_iter().flatten().find(|own| !own.is_empty())?, &|key| {
            shape.numbers(key)
        })
    }
}

impl<'o> Saved<'o> {
    fn id(self, constructor: &str) -> Option<String> {
        matches!(self.value, GodotVariant::Call(name, _) if name == constructor)
            .then(|| self.value.text())
    }

    /// The other file that it names, or the path of one that is missing.
    fn target(self, painter: &Painter<'_>) -> Option<Result<Node, String>> {
        let File { node, sections, by_id, .. } = &**self.file;
        let section = &sections[*by_id.get(&("ext_resource".into(), self.id("ExtResource")?))?];
        let address = godot_address(&node.path, &section.text("path"), &section.text("uid"));
        Some(match painter.linker.start(node, &address.start) {
            Resolution::Found { mut targets, .. } => Ok(targets.swap_remove(0)),
            _ => Err(section.text("path")),
        })
    }

    pub fn get(self, key: &str) -> Option<Saved<'o>> {
        Some(Saved { value: self.value.get(key)?, ..self })
    }

    pub fn items(self) -> impl Iterator<Item = Saved<'o>> {
        self.value.items().iter().map(move |value| Saved { value, ..self })
    }
}

impl Object {
    fn pair(&self, key: &str) -> Option<(&Rc<File>, &GodotPair)> {
        self.0.iter().find_map(|(file, index)| {
            Some((file, &file.sections[*index].properties[*file.keys[*index].get(key)?]))
        })
    }

    pub fn get(&self, key: &str) -> Option<Saved<'_>> {
        self.pair(key).map(|(file, pair)| Saved { file, value: &pair.value })
    }

    /// The text between the brackets of a packed array.
    pub fn packed(&self, key: &str) -> Option<&str> {
        self.pair(key).and_then(|(file, pair)| godot_packed(&file.text, pair))
    }

    pub fn numbers(&self, key: &str) -> Vec<f64> {
        match self.packed(key) {
            Some(text) => text.split(',').filter_map(|own| own.trim().parse().ok()).collect(),
            None => self.get(key).map(|saved| saved.value.numbers()).unwrap_or_default(),
        }
    }

    pub fn array<const N: usize>(&self, key: &str) -> Option<[f64; N]> {
        self.numbers(key).try_into().ok()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.array(key).map(|[number]| number)
    }

    /// A vector, which is zero if it is not saved.
    pub fn point(&self, key: &str) -> Point {
        self.array(key).unwrap_or_default()
    }

    pub fn polygon(&self, key: &str) -> Option<Shape> {
        let points = self.numbers(key).as_chunks().0.to_vec();
        (!points.is_empty()).then_some(Shape { points, is_closed: true })
    }

    pub fn colour(&self, key: &str) -> Colour {
        self.array(key).map_or(WHITE, |channels| channels.map(|own| own as f32))
    }

    /// Whether a flag is saved as `value`.
    pub fn is(&self, key: &str, value: bool) -> bool {
        self.get(key).is_some_and(
            |own| matches!(own.value, GodotVariant::Scalar(Value::Bool(own)) if *own == value),
        )
    }
}
