//! The names that imports bring into a file, its own and those that hold for its whole project.

use std::rc::Rc;

use super::meaning::{Found, Meaning, Want};
use super::{CodeLinker, symbol};
use crate::link::Node;
use crate::record::{Alias, GLOBAL_IMPORTS, Key, Step, path};

impl CodeLinker<'_> {
    /// What a file's imports make of a name.
    pub(super) fn imported(&self, file: &Node, name: &str, want: Want) -> Found {
        if let Some((last, chain)) = symbol(file)
            .aliases
            .iter()
            .rfind(|alias| alias.name == name)
            .and_then(|alias| alias.means.split_last())
        {
            return match last {
                Step::Member(real) => self.member(&self.evaluate(chain, file), real, file, want),
                Step::Module(module) => Found::of(self.module(module, file).into_sure_targets())
                    .or(|| Found::Outside(module.clone())),
                Step::Name(real) if real != name => self.lookup(real, file, want),
                _ => Found::Nothing,
            };
        }
        let opened = self.caches.opened.get_or_guarded(file.version(), Rc::from([]), || {
            let meanings = symbol(file).opened.iter().map(|chain| self.evaluate(chain, file));
            // Opened namespaces are weighed with the enclosing ones instead.
            meanings
                .filter(|meaning| {
                    matches!(meaning, Meaning::Module(_))
                        || !self.as_type(meaning).parts().is_empty()
                })
                .collect()
        });
        let mut found = opened.iter().map(|outer| self.member(outer, name, file, want));
        found.find(|found| matches!(found, Found::Records { .. })).unwrap_or(Found::Nothing)
    }

    /// What the global imports of other files make of a name.
    pub(super) fn imported_globally(&self, file: &Node, name: &str, want: Want) -> Found {
        let through = |other: &Node, import: &Alias| match self.evaluate(&import.means, other) {
            _ if import.name == name => self.imported(other, name, want),
            class @ Meaning::Value { .. } => self.member(&class, name, other, want),
            _ => Found::Nothing,
        };
        for other in self.sharing_imports(file).iter() {
            let imports = symbol(other).global_imports.iter();
            let mut found = imports
                .filter(|import| import.name.is_empty() || import.name == name)
                .map(|import| through(other, import));
            if let Some(found) = found.find(|found| matches!(found, Found::Records { .. })) {
                return found;
            }
        }
        Found::Nothing
    }

    /// The other files whose global imports hold in this one.
    pub(super) fn sharing_imports(&self, file: &Node) -> Rc<[Node]> {
        self.caches.sharing.get_or(file.version(), || {
            let others = self.graph.answering(&Key::member(GLOBAL_IMPORTS, "")).into_iter();
            others
                .filter(|other| {
                    other != file
                        && self.is_kin(other)
                        && self.project_of(other) == self.project_of(file)
                })
                .collect()
        })
    }

    /// The nearest folder above a file that has a project file.
    fn project_of<'f>(&self, file: &'f Node) -> Option<&'f str> {
        let folders = self.caches.projects.get_or(self.language.name.clone(), || {
            let extensions = self.language.manifest.modules.project_extensions.join(" ");
            let listing = self.graph.listing();
            let projects =
                listing.iter().filter(|(file, _)| path::has_extension(file, &extensions));
            projects.map(|(file, _)| path::folder(file).to_owned()).collect()
        });
        path::ancestors(&file.path).find(|above| folders.iter().any(|folder| folder == above))
    }
}
