//! Unreal Engine.

mod members;
mod redirects;
mod renamed;
mod tags;

use super::{Axes, EngineRules};
use crate::link::{Linker, Node, Resolution};
use crate::record::{Key, path};

pub use redirects::Redirects;

/// Unreal's rules.
pub struct Unreal;

impl EngineRules for Unreal {
    fn axes(&self) -> Axes {
        Axes::ZUp
    }

    fn file_is_class(&self) -> bool {
        true
    }
}

impl Linker<'_> {
    /// The C++ types of a module that packages call `class`, which is their name without its
    /// prefix.
    fn types_in_module(&self, module: &str, class: &str) -> Vec<Node> {
        let mut types: Vec<Node> = ["U", "A", "F", "I", "E", ""]
            .into_iter()
            .flat_map(|prefix| self.graph.answering(&Key::type_named(&[prefix, class].concat())))
            .filter(|type_| path::folder(&type_.path).split('/').any(|folder| folder == module))
            .collect();
        // An interface is a pair of classes, of which the one with `U` is empty.
        if types.iter().any(|type_| type_.name.starts_with('I')) {
            types.sort_by_key(|type_| self.graph.children(type_).is_empty());
        }
        types
    }

    /// The file of a package. `/Game/` is the project's `Content` folder, and any other first name
    /// is a plugin's.
    fn package_file(&self, from: &Node, name: &str) -> Resolution {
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
        // Unreal ignores letter case in the names of packages.
        let is_wanted = |file: &Node| {
            file.is_file()
                && file.kind.is_placed()
                && path::has_extension(&file.path, "uasset umap")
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
}
