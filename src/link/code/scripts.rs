//! What code and levels need to know about each other.

use super::CodeLinker;
use super::meaning::{Found, Meaning};
use super::type_::Type;
use crate::link::{Node, Resolution};
use crate::record::Kind;

/// What only scenes and project settings can tell about a name in code.
pub(in crate::link) trait Scenes {
    /// The script that a global name stands for, where that is known, followed by the setting that
    /// defines the name.
    fn autoload(&self, from: &Node, name: &str) -> Vec<Node>;

    /// The script on the node at a path, where every scene agrees on it.
    fn script_at(&self, from: &Node, node_path: &str) -> Option<Node>;

    /// The file that has a `uid://`.
    fn with_uid(&self, from: &Node, uid: &str) -> Resolution;
}

impl CodeLinker<'_> {
    /// Looks a name up among Godot's autoloads.
    pub(super) fn autoload(&self, name: &str, context: &Node) -> Found {
        let has_autoloads = self.language.manifest.modules.roots.contains_key("res://");
        Found::of(if has_autoloads { self.scenes.autoload(context, name) } else { Vec::new() })
    }

    /// The type of the node at a path, which is that of its script.
    pub(super) fn node_at(&self, node_path: &str, context: &Node) -> Meaning {
        Meaning::of(
            self.scenes
                .script_at(context, node_path)
                .map(|script| self.own_type(vec![script]))
                .unwrap_or_default(),
        )
    }

    /// The class that a file is, in a language where every file is one.
    pub(in crate::link) fn script_class(&self, file: &Node) -> Option<Node> {
        self.main_of(file).or_else(|| self.is_script_class(file).then(|| file.clone()))
    }

    /// The project's type of a field, or of its items.
    pub(in crate::link) fn held_type(&self, field: &Node) -> Option<Node> {
        let type_ = self.as_type(&self.meaning_of(Found::of(vec![field.clone()])));
        let held = std::iter::successors(Some(&type_), |outer| outer.arguments().last());
        held.filter_map(|type_| type_.parts().first()).find(|part| part.kind == Kind::Type).cloned()
    }

    /// The names of a class's bases, however far up, that the project does not define.
    pub(in crate::link) fn outside_bases(&self, class: &Node) -> Vec<String> {
        let name = |base: Type| match base {
            Type::Own { .. } => None,
            Type::Library { name, .. } => name.rsplit('.').next().map(String::from),
            _ => Some(String::new()),
        };
        self.ancestry(&self.own_type(vec![class.clone()])).into_iter().filter_map(name).collect()
    }
}
