//! Strings that mean a level or something in one: in calls of the engine's functions, and in custom
//! properties.

use super::Part;
use crate::link::code::Scenes;
use crate::link::{Linker, Node, Resolution};
use crate::record::naming::names_files;
use crate::record::naming::{column_subjects, is_distinctive, is_id_like, names_levels};
use crate::record::{Certainty, FileVersion, Key, Kind, LinkKind, Start, Value, path};
use crate::util::list::retain_best;

/// A node path in a script is followed from at most so many of the nodes that have the script.
const MAX_PLACEMENTS: usize = 20;

impl Linker<'_> {
    /// The scenes and maps of that name, or whose path ends so, nearest first.
    pub fn levels_named(&self, from: &Node, text: &str) -> Vec<Node> {
        let mut levels = self.graph.answering(&Key::name(path::stem(text)));
        levels.retain(|level| {
            let is_named = match level.ordinal() {
                0 => [&level.path, path::without_extension(&level.path)]
                    .iter()
                    .any(|own| path::strip_tail(own, text).is_some()),
                _ => level.name == text,
            };
            level.kind == Kind::Level && is_named && path::extension(&level.path) != "prefab"
        });
        let closeness = |level: &Node| {
            (
                level.version() == from.version(),
                level.file().format == from.file().format,
                path::shared_depth(&level.path, &from.path),
            )
        };
        retain_best(&mut levels, closeness);
        levels
    }

    /// The objects with a tag or in a group.
    pub(in crate::link) fn tagged(&self, from: &Node, tag: &str) -> Resolution {
        let root = self.graph.godot_root(&from.path);
        let mut objects = self.graph.answering(&Key::tag(tag));
        objects.retain(|object| {
            object.fields.list("tags").contains(&Value::from(tag))
                && self.graph.godot_root(&object.path) == root
        });
        Resolution::found(objects, Certainty::Inferred, "the object has that tag or group")
    }

    /// The tables that a property is named after.
    pub fn tables_for_property(&self, name: &str) -> Vec<Node> {
        let subjects = column_subjects(name).into_iter();
        let found = subjects.flat_map(|subject| self.graph.answering(&Key::table(&subject)));
        found.filter(|table| table.kind == Kind::Table).collect()
    }

    /// A custom property's value: a row of the table that it is named after, a level, a file, a
    /// class or an id.
    pub(in crate::link) fn named_by_property(
        &self,
        from: &Node,
        text: &str,
        via: &str,
    ) -> Resolution {
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let tables = self.tables_for_property(via).into_iter();
        let is_telling = !is_number || is_id_like(via) || is_distinctive(text);
        let rows: Vec<Node> = tables
            .filter(|_| is_telling)
            .flat_map(|table| self.rows_with_key(&table, text))
            .collect();
        let as_level = || {
            let mut levels = self.levels_named(from, text);
            levels.retain(|level| !self.graph.lineage(from).any(|above| above == *level));
            let is_meant = levels.len() == 1 && (names_levels(via) || is_distinctive(text));
            Resolution::found(
                levels,
                if is_meant { Certainty::Inferred } else { Certainty::Possible },
                "a level of that name",
            )
        };
        let is_file = names_files(via);
        Resolution::found(rows, Certainty::Inferred, "the property is named after the table")
            .or(|| {
                if is_file && !names_levels(via) || is_number {
                    Resolution::Nothing
                } else {
                    as_level()
                }
            })
            .or(|| {
                if is_file && !is_number {
                    self.by_bare_name(from, text, via)
                } else {
                    Resolution::Nothing
                }
            })
            .or(|| if is_distinctive(text) { self.row_by_id(text) } else { Resolution::Nothing })
    }

    /// The records of the nodes that a path means, in each scene that has the script of `from` on a
    /// node.
    pub(in crate::link) fn nodes_at(&self, from: &Node, written: &str) -> Vec<Vec<Node>> {
        self.placements(from)
            .iter()
            .filter(|own| own.kind == Kind::Object)
            .filter_map(|node| self.node_from(node, written))
            .collect()
    }

    /// The records of the node that a path leads to from another, within that one's scene.
    pub fn node_from(&self, node: &Node, written: &str) -> Option<Vec<Node>> {
        let scene = self.composition(&self.graph.file_of(node));
        let mut trail = scene.trail(node)?;
        let node_layers = trail.last()?.layers.clone();
        for step in written.split(':').next()?.split('/').filter(|step| *step != ".") {
            let last = *trail.last()?;
            match step.strip_prefix('%') {
                _ if step == ".." => drop(trail.pop()),
                Some(name) => {
                    // A unique name belongs to one scene: that of the node on the way so far.
                    let owners =
                        last.layers.iter().filter(|layer| last.record() != node || *layer == node);
                    let mut owners = owners.map(Node::version).chain([node.version()]);
                    let found = owners.find_map(|owner| {
                        unique(last, name, owner).or_else(|| unique(&scene, name, owner))
                    });
                    let inherited = || {
                        node_layers.iter().find_map(|layer| unique(&scene, name, layer.version()))
                    };
                    trail = scene.trail(found.or_else(inherited)?.record())?
                }
                None => trail.push(last.children.iter().find(|child| {
                    child.layers[0].name == step && child.layers[0].kind == Kind::Object
                })?),
            }
        }
        Some(trail.get(1..)?.last()?.layers.clone())
    }

    /// The objects at a path from the top of a scene, in the scenes that have the script if any has
    /// such an object.
    pub(in crate::link) fn at_scene_path(&self, from: &Node, written: &str) -> Resolution {
        let mut objects = self.objects_ending_in(written);
        objects.retain(|object| {
            object.at.as_deref() == Some(written.trim_start_matches('/'))
                && self.graph.file_of(object).form() == "scene"
        });
        let placed = self.placements(from);
        retain_best(&mut objects, |object| {
            placed.iter().any(|own| own.version() == object.version())
        });
        Resolution::found(objects, Certainty::Inferred, "a scene has an object at that path")
    }

    /// The objects that a script may find by name, nearest to the script's own object first.
    pub(in crate::link) fn child_named(&self, from: &Node, written: &str) -> Resolution {
        let (mut objects, placed) = (self.objects_ending_in(written), self.placements(from));
        let nearness = |object: &Node| {
            let holders = placed.iter().filter(|own| own.version() == object.version());
            let steps = written.split('/').count();
            let depth = |holder: Node| self.graph.lineage(object).position(|above| above == holder);
            holders
                .filter_map(|own| self.graph.parent(own))
                .map(|holder| depth(holder).map_or(1, |depth| 2 + usize::from(depth == steps)))
                .max()
        };
        retain_best(&mut objects, nearness);
        let certainty = match objects.first().and_then(nearness) {
            Some(3) => Certainty::Inferred,
            _ if objects.len() == 1 => Certainty::Inferred,
            _ if objects.len() <= MAX_PLACEMENTS => Certainty::Possible,
            _ => return Resolution::Nothing,
        };
        Resolution::found(objects, certainty, "an object has that name")
    }

    fn objects_ending_in(&self, written: &str) -> Vec<Node> {
        let mut objects = self.graph.answering(&Key::name(path::file_name(written)));
        objects.retain(|object| {
            object.kind == Kind::Object
                && object.engine().overrides_by_id()
                && object.at.as_deref().is_some_and(|at| {
                    path::strip_tail(at, written.trim_start_matches('/')).is_some()
                })
        });
        objects
    }

    /// The nodes or components that have the script that a record is in.
    pub fn placements(&self, code: &Node) -> std::rc::Rc<[Node]> {
        self.levels.placed_scripts.get_or(code.version(), || {
            let file = self.graph.file_of(code);
            let keys = [self.level_keys(&file), vec![Key::file(&file.path)]].concat();
            let mut versions: Vec<_> = keys
                .iter()
                .flat_map(|key| self.graph.mentioning(key))
                .chain([file.version()])
                .collect();
            versions.sort_unstable();
            versions.dedup();
            let in_file = |version| {
                let mentions = self.graph.mentions(version);
                let attaching =
                    mentions.iter().filter(|mention| mention.kind == LinkKind::Attaches);
                let nodes = attaching.filter_map(|mention| {
                    Some((self.graph.node((version, mention.from))?, mention))
                });
                let is_this = |script: Node| script.version() == file.version();
                nodes
                    .filter(|(node, mention)| {
                        matches!(node.kind, Kind::Object | Kind::Component)
                            && self.resolve(node, mention).into_target().is_some_and(is_this)
                    })
                    .map(|(node, _)| node)
                    .collect::<Vec<_>>()
            };
            versions.into_iter().flat_map(in_file).take(MAX_PLACEMENTS).collect()
        })
    }
}

/// The first node in a part that has that name, and that the scene `owner` marks as unique.
fn unique<'p>(part: &'p Part, name: &str, owner: FileVersion) -> Option<&'p Part> {
    let is_marked = |layer: &Node| {
        layer.version() == owner
            && layer
                .fields
                .map("properties")
                .is_some_and(|properties| properties.has("unique_name_in_owner"))
    };
    let is_wanted = part.layers[0].name == name && part.layers.iter().any(is_marked);
    is_wanted
        .then_some(part)
        .or_else(|| part.children.iter().find_map(|child| unique(child, name, owner)))
}

impl Scenes for Linker<'_> {
    fn autoload(&self, from: &Node, name: &str) -> Vec<Node> {
        let Some(entry) = self.setting(from, "autoload", name) else { return Vec::new() };
        let loaded = self
            .mentions_of(&entry)
            .first()
            .and_then(|mention| self.resolve(&entry, mention).into_target());
        let root =
            |scene: &Node| self.graph.scan(scene.version()).find(|node| node.kind == Kind::Object);
        let script = loaded.and_then(|loaded| {
            self.class_of(&loaded).or_else(|| self.script_of(&self.layers(&root(&loaded)?)))
        });
        script.into_iter().chain([entry]).collect()
    }

    fn script_at(&self, from: &Node, node_path: &str) -> Option<Node> {
        if let Some(name) = node_path.strip_prefix("/root/") {
            return self.autoload(from, name).into_iter().find(|found| found.kind != Kind::Entry);
        }
        let mut scripts: Vec<Option<Node>> =
            self.nodes_at(from, node_path).iter().map(|layers| self.script_of(layers)).collect();
        scripts.dedup();
        scripts.pop().filter(|_| scripts.is_empty()).flatten()
    }

    fn with_uid(&self, from: &Node, uid: &str) -> Resolution {
        self.start(from, &Start::Resource { path: String::new(), uid: uid.to_owned() })
    }
}
