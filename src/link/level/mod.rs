//! Levels and assets: where their addresses lead, and what their objects are once prefabs and
//! scenes are laid together.

mod address;
mod compose;
mod effective;
mod lost_values;
mod names;
mod occurrence;
mod placement;
mod routes;
mod saved_values;
mod script;
mod space;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::Cache;
use super::{Link, Linker, Node, NodeKey, Resolution};
use crate::record::{FileVersion, Key, Kind, Mention, Ordinal, Start, Value, path};

pub use compose::Part;
pub use effective::{Effective, saved_fields};
pub use occurrence::Occurrence;
pub use placement::Placement;
pub use saved_values::{Saved, former_names, packed_width};
pub use script::Binding;
pub use space::Frame;

/// A field, and the project's type of it or of its items.
type TypedField = (Node, Option<Node>);

/// What one request has worked out about levels.
#[derive(Default)]
pub struct Caches {
    /// For each record, the indexes of its mentions among those of its file.
    mention_places: Cache<FileVersion, Rc<FxHashMap<Ordinal, Vec<u32>>>>,
    starts: Cache<(FileVersion, Start), Resolution>,
    file_keys: Cache<FileVersion, Rc<[Key]>>,
    /// What a file or template is when it is placed somewhere.
    sources: Cache<NodeKey, Option<Rc<Part>>>,
    compositions: Cache<NodeKey, Rc<Part>>,
    /// How many parts have been copied out of sources, and how deep sources are nested just now.
    copied: Cell<usize>,
    nesting: Cell<usize>,
    effective: Cache<NodeKey, Rc<Effective>>,
    /// By class and name.
    fields: Cache<(NodeKey, String), Option<TypedField>>,
    enums: Cache<NodeKey, Rc<[(i64, Node)]>>,
    saved_values: Cache<FileVersion, Rc<[(Node, Link)]>>,
    /// For each class, its bases outside the project, if all of its fields are known.
    known_classes: Cache<NodeKey, Option<Rc<[String]>>>,
    placed_scripts: Cache<FileVersion, Rc<[Node]>>,
}

impl Linker<'_> {
    /// What one record mentions.
    pub fn mentions_of(&self, node: &Node) -> Vec<Mention> {
        let mentions = self.graph.mentions(node.version());
        let places = self.levels.mention_places.get_or(node.version(), || {
            let mut places: FxHashMap<Ordinal, Vec<u32>> = FxHashMap::default();
            mentions
                .iter()
                .zip(0..)
                .for_each(|(mention, place)| places.entry(mention.from).or_default().push(place));
            Rc::new(places)
        });
        places
            .get(&node.ordinal())
            .into_iter()
            .flatten()
            .map(|place| mentions[*place as usize].clone())
            .collect()
    }

    /// The keys by which levels, assets and the strings of engines' functions may mean a record.
    pub(super) fn level_keys(&self, node: &Node) -> Vec<Key> {
        let is_code = node.is_code();
        let mut keys: Vec<Key> =
            node.fields.list("tags").iter().filter_map(Value::as_text).map(Key::tag).collect();
        if node.is_file() || node.kind == Kind::Type {
            keys.extend(self.file_keys(node).iter().cloned());
        }
        match node.kind {
            Kind::Asset => keys.extend(self.axis_keys(node)),
            // Unreal names a class without its prefix.
            Kind::Type => keys
                .extend([Some(&*node.name), node.name.get(1..)].into_iter().flatten().map(Key::id)),
            // An override may give a binding a new target, and leave its method unnamed.
            Kind::Function if is_code => keys.push(Key::symbol("")),
            Kind::Field if node.form() == "property" => {
                keys.push(Key::symbol(&format!("set_{}", node.name)))
            }
            Kind::Function | Kind::Field | Kind::Event | Kind::Entry if !is_code => {
                keys.push(Key::symbol(&node.name))
            }
            _ => {}
        }
        if !node.is_file() && node.engine().is_level_editor() {
            keys.extend(
                node.fields.text("id").map(Key::id).into_iter().chain([Key::file(&node.path)]),
            );
        } else if node.is_file() {
            keys.extend(node.fields.text("id").map(Key::id));
        }
        keys
    }

    /// The ids that a file's sidecars give it.
    fn file_keys(&self, node: &Node) -> Rc<[Key]> {
        self.levels.file_keys.get_or(node.version(), || {
            let sidecars = path::SIDE_FILE_ENDINGS
                .iter()
                .filter_map(|ending| self.graph.at_path(&format!("{}.{ending}", node.path)));
            let ids = |sidecar: Node| {
                let ids = sidecar.fields.iter().filter(|(name, _)| *name == "id");
                ids.filter_map(|(_, id)| id.as_text().map(Key::id)).collect::<Vec<_>>()
            };
            sidecars.flat_map(ids).collect()
        })
    }
}
