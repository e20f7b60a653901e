//! Follows an engine's paths and ids to a record.

use crate::link::{Linker, Node, OTHER_CASE, Resolution};
use crate::record::{Address, Certainty, Format, Key, Kind, LinkKind, Start, path};

impl Linker<'_> {
    /// What an address leads to. An attached script stands for its class.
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
                        target.engine().definition(&self.graph, target, &address.inner)
                    }
                    _ => None,
                };
                *target = inner.unwrap_or_else(|| target.clone());
            }
        }
        resolution
    }

    /// The record that an address starts at, as it is meant in the file of `from`.
    pub fn start(&self, from: &Node, start: &Start) -> Resolution {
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
                Resolution::declared(nearest(self.native_types(module, class)))
            }
        };
        if matches!(start, Start::Own(_)) {
            find()
        } else {
            self.levels.starts.get_or((from.version(), start.clone()), find)
        }
    }

    /// The records that have an engine's id.
    pub fn with_id(&self, id: &str) -> Vec<Node> {
        self.graph
            .answering(&Key::id(id))
            .into_iter()
            .filter(|node| {
                node.fields.iter().any(|(name, own)| name == "id" && own.as_text() == Some(id))
            })
            .collect()
    }

    /// The file that a sidecar gives its id to, or else the record itself.
    pub(in crate::link) fn named_by(&self, holder: &Node) -> Resolution {
        match holder.file().format {
            Format::Sidecar => self.at_written_path(path::without_extension(&holder.path)),
            _ => Resolution::declared([holder.clone()]),
        }
    }

    /// The file at a path, or else the file whose path differs only in letter case.
    pub fn at_written_path(&self, written: &str) -> Resolution {
        if let Some(file) = self.graph.at_path(written) {
            return Resolution::declared([file]);
        }
        let is_alike =
            |file: &Node| file.is_file() && file.path.to_lowercase() == written.to_lowercase();
        match self.graph.answering(&Key::file(written)).into_iter().find(is_alike) {
            Some(file) => Resolution::found(vec![file], Certainty::Inferred, OTHER_CASE),
            None => Resolution::Missing(written.to_owned()),
        }
    }

    /// The class that a script stands for: the script itself where the language says so, else the
    /// class that is named after the file, else the first class.
    pub fn class_of(&self, script: &Node) -> Option<Node> {
        if script.kind == Kind::Type {
            return Some(script.clone());
        }
        let code = self.code(script).filter(|_| script.kind == Kind::File)?;
        let is_class = |node: &Node| {
            node.kind == Kind::Type && node.form() == "class" && !node.fields.has("owner")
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
