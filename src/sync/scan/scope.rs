//! The part of a project that is to be looked at again.

use rustc_hash::FxHashSet;

use super::rules::IGNORE_FILES;
use super::{engine, packs};
use crate::record::path;

/// Some project paths, each with everything below it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    paths: FxHashSet<String>,
    /// The folders on the way to them.
    above: FxHashSet<String>,
}

impl Scope {
    /// The whole project.
    pub fn whole() -> Scope {
        let mut scope = Scope::default();
        scope.add("");
        scope
    }

    /// Adds a path that may have changed. An ignore file, an engine's marker or a sign of a pack
    /// adds its whole folder.
    pub fn add(&mut self, changed: &str) {
        let name = path::file_name(changed);
        let decides =
            IGNORE_FILES.contains(&name) || name == ".gitmodules" || engine::is_marker(name);
        let decides = decides || changed.contains('/') && packs::is_sign(name);
        let top = if decides { path::folder(changed) } else { changed };
        self.above.extend(path::ancestors(top).map(String::from));
        self.paths.insert(top.to_owned());
    }

    /// Whether nothing is to be looked at.
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Whether everything is to be looked at.
    pub fn is_whole(&self) -> bool {
        self.paths.contains("")
    }

    /// The paths that were added.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    /// Whether a path was added, or lies below one that was.
    pub fn covers(&self, wanted: &str) -> bool {
        self.is_whole()
            || self.paths.contains(wanted)
            || path::ancestors(wanted).any(|above| self.paths.contains(above))
    }

    /// Whether a path is covered, or lies on the way to one that is.
    pub fn touches(&self, wanted: &str) -> bool {
        self.covers(wanted) || wanted == path::ROOT || self.above.contains(wanted)
    }
}
