//! Follows an engine's paths and ids to a record.

use crate::link::named::OTHER_CASE;
use crate::link::{Linker, Node, Resolution};
use crate::record::{Address, Certainty, Key, Kind, LinkKind, Start, path};

impl Linker<'_> {
    pub(in crate::link) fn resolve_address(
        &self,
        from: &Node,
        address: &Address,
        kind: LinkKind,
    ) -> Resolution {
        let mut resolution = self.start(from, &address.start);
        if let Resolution::Found { targets, .. } = &mut resolution {
            for target in targets {
                let inner = match &address.start {
                    _ if kind == LinkKind::Attaches => self.class_of(target),
                    Start::Own(_) | Start::Path(_) if !address.inner.is_empty() => {
                        self.defined_in(target, &address.inner)
                    }
                    _ => None,
                };
                *target = inner.unwrap_or_else(|| target.clone());
            }
        }
        resolution
    }

    /// A tileset's tile, or a project's kind of entity.
    fn defined_in(&self, holder: &Node, name: &str) -> Option<Node> {
        let named = |name: &str| self.graph.answering_in(&Key::name(name), holder.version());
        match holder.file().format.to_string().as_str() {
            "tiled" => named(&format!("tile {name}"))
                .into_iter()
                .find(|tile| tile.parent_ordinal == Some(holder.ordinal())),
            "ldtk" => {
                named(name).into_iter().find(|entry| entry.form() == "entity" && entry.name == name)
            }
            _ => None,
        }
    }

    pub(in crate::link) fn start(&self, from: &Node, start: &Start) -> Resolution {
        let nearest = |found: Vec<Node>| {
            let closeness = |node: &Node| {
                (node.version() == from.version(), path::shared_depth(&node.path, &from.path))
            };
            found.into_iter().rev().max_by_key(closeness)
        };
        let find = || match start {
            Start::Own(ordinal) => {
                Resolution::declared(self.graph.node((from.version(), *ordinal)))
            }
            Start::Path(path) => self.at_written_path(path),
            Start::Resource { path, uid } => self.resource(from, path, uid),
            Start::Guid(guid) => nearest(self.with_id(guid))
                .map_or(Resolution::Nothing, |sidecar| self.named_by(&sidecar)),
            Start::Id(id) => Resolution::declared(nearest(self.with_id(id))),
            Start::Package(name) => self.package(from, name),
            Start::Native { module, class } => {
                let named = ["U", "A", "F", "I", "E", ""].into_iter().flat_map(|prefix| {
                    self.graph.answering(&Key::type_named(&[prefix, class].concat()))
                });
                let is_in_module = |type_: &Node| {
                    path::folder(&type_.path).split('/').any(|folder| folder == module)
                };
                Resolution::declared(nearest(named.filter(is_in_module).collect()))
            }
        };
        if matches!(start, Start::Own(_)) {
            find()
        } else {
            self.levels.starts.get_or((from.version(), start.clone()), find)
        }
    }

    fn with_id(&self, id: &str) -> Vec<Node> {
        self.graph
            .answering(&Key::id(id))
            .into_iter()
            .filter(|node| {
                node.fields.iter().any(|(name, own)| name == "id" && own.as_text() == Some(id))
            })
            .collect()
    }

    /// The file that a sidecar gives its id to, or else the record itself.
    fn named_by(&self, holder: &Node) -> Resolution {
        match holder.file().format.to_string().as_str() {
            "sidecar" => self.at_written_path(path::without_extension(&holder.path)),
            _ => Resolution::declared([holder.clone()]),
        }
    }

    fn at_written_path(&self, written: &str) -> Resolution {
        if let Some(file) = self.graph.at_path(written) {
            return Resolution::declared([file]);
        }
        let is_alike =
            |file: &Node| file.ordinal() == 0 && file.path.to_lowercase() == written.to_lowercase();
        match self.graph.answering(&Key::file(written)).into_iter().find(is_alike) {
            Some(file) => Resolution::Found {
                targets: vec![file],
                certainty: Certainty::Inferred,
                reason: Some(OTHER_CASE),
            },
            None => Resolution::Missing(written.to_owned()),
        }
    }

    /// As Godot does, by the uid where that is one file's, and else by the path.
    fn resource(&self, from: &Node, written: &str, uid: &str) -> Resolution {
        let root = self.graph.godot_root(&from.path);
        let mut holders = if uid.is_empty() { Vec::new() } else { self.with_id(uid) };
        holders.retain(|holder| self.graph.godot_root(&holder.path) == root);
        let mut files: Vec<Node> =
            holders.iter().filter_map(|holder| self.named_by(holder).into_target()).collect();
        files.dedup();
        let inside = written.trim_start_matches("res://");
        let below = |folder: &str| self.at_written_path(&path::climb(folder, inside));
        match (files.len(), root) {
            (1, _) => Resolution::declared(files),
            (0, _) if written.is_empty() => holders
                .first()
                .map_or(Resolution::Missing(uid.to_owned()), |holder| self.named_by(holder)),
            _ if written.is_empty() => Resolution::Found {
                targets: files,
                certainty: Certainty::Possible,
                reason: Some("several files have this uid"),
            },
            (_, Some(root)) => below(root),
            (_, None) => path::ancestors(&from.path)
                .map(below)
                .find(|found| matches!(found, Resolution::Found { .. }))
                .unwrap_or_else(|| below("")),
        }
    }

    /// `/Game/` is the project's `Content` folder, and any other name a plugin's.
    fn package(&self, from: &Node, name: &str) -> Resolution {
        let Some((mount, inside)) = name.trim_start_matches('/').split_once('/') else {
            return Resolution::Nothing;
        };
        let content = |owner: &str| path::join(owner, "Content").unwrap_or_default();
        let folder = if mount == "Game" {
            let is_plugin = |folder: &str| folder.split('/').any(|name| name == "Plugins");
            let mut owners = path::ancestors(&from.path).filter(|owner| !is_plugin(owner));
            owners.find(|owner| self.graph.at_path(&content(owner)).is_some()).map(content)
        } else {
            let plugins = self
                .graph
                .answering(&Key::file(mount))
                .into_iter()
                .filter(|file| file.name == format!("{mount}.uplugin"));
            plugins
                .max_by_key(|plugin| path::shared_depth(&plugin.path, &from.path))
                .map(|plugin| content(path::folder(&plugin.path)))
        };
        let Some(wanted) = folder.map(|folder| format!("{folder}/{inside}")) else {
            return Resolution::Nothing;
        };
        // Unreal's names know no letter case.
        let is_wanted = |file: &Node| {
            file.ordinal() == 0
                && file.kind.is_placed()
                && ["uasset", "umap"].contains(&path::extension(&file.path))
                && path::without_extension(&file.path).eq_ignore_ascii_case(&wanted)
        };
        let found = self
            .graph
            .answering(&Key::file(inside))
            .into_iter()
            .find(is_wanted)
            .or_else(|| self.graph.at_path(&wanted));
        found.map_or_else(
            || Resolution::Missing(wanted + ".uasset"),
            |file| Resolution::declared([file]),
        )
    }

    /// The class that a script stands for: the one named after its file, else its first, else the file itself.
    pub fn class_of(&self, script: &Node) -> Option<Node> {
        if script.kind == Kind::Type {
            return Some(script.clone());
        }
        let code = self.code(script).filter(|_| script.kind == Kind::File)?;
        let is_class = |node: &Node| {
            node.kind == Kind::Type && node.form() == "class" && node.fields.get("owner").is_none()
        };
        let named = || {
            self.graph
                .answering_in(&Key::type_named(path::stem(&script.path)), script.version())
                .into_iter()
                .find(is_class)
        };
        code.script_class(script)
            .or_else(named)
            .or_else(|| self.graph.scan(script.version()).find(is_class))
    }
}
