//! Finds the file that an import or include names. Roots are told from the paths, unless a package
//! or a map of paths says where the import leads.

use super::meaning::Found;
use super::{CodeLinker, symbol};
use crate::link::{Node, Resolution};
use crate::record::{Certainty, Key, Kind, path};
use crate::util::list::retain_best;

const NEAREST_ENDING: &str = "the nearest file whose path ends so";

impl CodeLinker<'_> {
    /// The file or folder that an import in `from` names.
    pub(super) fn module(&self, module: &str, from: &Node) -> Resolution {
        self.caches.modules.get_or((from.version(), module.to_owned()), || {
            match self.full_path(module, &from.path) {
                _ if module.starts_with("uid://") => self.scenes.with_uid(from, module),
                Some(full) if module.contains("://") && self.at(&full).is_empty() => {
                    Resolution::Missing(full)
                }
                Some(full) => Resolution::declared(self.at(&full)),
                None if self.language.manifest.modules.folders => {
                    Resolution::declared(self.package(module))
                }
                None => self
                    .mapped(module, from)
                    .or(|| self.below_some_root(module, from))
                    .or(|| self.by_ending(module, from))
                    .or(|| {
                        let marks = self.language.manifest.modules.alias_marks.as_slice();
                        let inside =
                            module.strip_prefix(marks).map(|rest| rest.trim_start_matches('/'));
                        inside
                            .filter(|_| module.contains('/'))
                            .map_or(Resolution::Nothing, |inside| {
                                self.below_some_root(inside, from)
                            })
                    }),
            }
        })
    }

    /// The file with the longest ending of an import, whose first names are no folders.
    fn by_ending(&self, module: &str, from: &Node) -> Resolution {
        let endings = module.match_indices('/').map(|(at, _)| &module[at + 1..]);
        let mut found = endings
            .filter(|_| self.language.manifest.modules.by_ending)
            .map(|ending| self.below_some_root(ending, from));
        match found.find(|found| matches!(found, Resolution::Found { .. })) {
            Some(Resolution::Found { targets, certainty: Certainty::Declared, .. }) => {
                Resolution::found(targets, Certainty::Inferred, NEAREST_ENDING)
            }
            other => other.unwrap_or(Resolution::Nothing),
        }
    }

    /// The path from the project's root, where the import tells it.
    fn full_path(&self, module: &str, from: &str) -> Option<String> {
        if let Some(full) = module.strip_prefix('/') {
            return Some(full.to_owned());
        }
        let mut roots = self.language.manifest.modules.roots.iter();
        let (rest, marker) =
            roots.find_map(|(prefix, marker)| Some((module.strip_prefix(prefix)?, marker)))?;
        let has_marker = |folder: &&str| self.graph.inside(folder, marker).is_some();
        path::join(path::ancestors(from).find(has_marker).unwrap_or_default(), rest)
    }

    /// The files that a module at this path may be: as written, with an extension, or its folder's
    /// index file.
    pub(super) fn at(&self, full: &str) -> Vec<Node> {
        let mut found = self.ending_in(full);
        found.retain(|(root, _)| root.is_empty());
        found.into_iter().take(1).map(|(_, file)| file).collect()
    }

    /// The files that end in a module's path, best match first, each with the root that it would
    /// lie under.
    fn ending_in(&self, module: &str) -> Vec<(String, Node)> {
        let index_files = &self.language.manifest.modules.index_files;
        let keys = if module.is_empty() {
            index_files.iter().map(|stem| Key::file(stem)).collect()
        } else {
            vec![Key::file(module)]
        };
        // TypeScript imports `./card.js` to mean `card.ts`.
        let without_ending =
            Some(path::without_extension(module)).filter(|_| !index_files.is_empty());
        let root_of = |file: &Node| {
            let is_code = file.kind != Kind::Folder && self.is_kin(file);
            let as_folder = || {
                if module.is_empty() {
                    Some(path::folder(&file.path))
                } else {
                    path::strip_tail(path::folder(&file.path), module)
                }
            };
            let roots = [
                path::strip_tail(&file.path, module).filter(|_| file.kind != Kind::Folder),
                path::strip_tail(self.language.manifest.without_extension(&file.path), module)
                    .filter(|_| is_code),
                (is_code && self.is_index_file(file)).then(as_folder).flatten(),
                without_ending
                    .and_then(|stem| path::strip_tail(path::without_extension(&file.path), stem))
                    .filter(|_| is_code),
                path::strip_tail(&file.path, module).filter(|_| !index_files.is_empty()),
            ];
            roots.into_iter().enumerate().find_map(|(rank, root)| Some((rank, root?.to_owned())))
        };
        let files = keys.iter().flat_map(|key| self.graph.answering(key));
        let mut found: Vec<_> = files.filter_map(|file| Some((root_of(&file)?, file))).collect();
        found.sort_by_key(|((rank, _), _)| *rank);
        found.into_iter().map(|((_, root), file)| (root, file)).collect()
    }

    fn below_some_root(&self, module: &str, from: &Node) -> Resolution {
        let mut found = self.ending_in(module);
        found.retain(|(_, file)| file.version() != from.version() || module.is_empty());
        // Inside a package, an import that is not relative does not see its neighbours.
        if self.language.manifest.modules.leading_dots {
            found.retain(|(root, _)| {
                !self
                    .at(root)
                    .first()
                    .is_some_and(|index| index.kind != Kind::Folder && !root.is_empty())
            });
        }
        let above = path::ancestors(&from.path)
            .find_map(|folder| found.iter().find(|(root, _)| root == folder));
        if let Some((_, file)) = above {
            return Resolution::declared([file.clone()]);
        }
        let mut files: Vec<Node> = found.into_iter().map(|(_, file)| file).collect();
        files.retain(|file| file.kind != Kind::Folder);
        retain_best(&mut files, |file| path::shared_depth(&file.path, &from.path));
        if files.len() == 1 {
            Resolution::found(files, Certainty::Inferred, NEAREST_ENDING)
        } else {
            Resolution::found(files, Certainty::Possible, "several files' paths end so")
        }
    }

    /// The folder that shares the longest ending with an import path, and the files in it.
    fn package(&self, module: &str) -> Vec<Node> {
        let shared = |folder: &Node| {
            folder.path.rsplit('/').zip(module.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let mut folders = self.graph.answering(&Key::file(module));
        // A path of one name is the standard library's.
        folders.retain(|folder| folder.kind == Kind::Folder && module.contains('/'));
        folders.retain(|folder| {
            shared(folder) == folder.path.split('/').count() || shared(folder) >= 2
        });
        let Some(folder) = folders.into_iter().max_by_key(shared) else { return Vec::new() };
        let files = self.graph.children(&folder).into_iter().filter(|file| self.is_kin(file));
        std::iter::once(folder.clone()).chain(files).collect()
    }

    /// The module of that name inside a package.
    pub(super) fn submodule(&self, module: &Node, name: &str) -> Found {
        let own = match module.kind {
            _ if self.language.manifest.modules.index_files.is_empty() => return Found::Nothing,
            Kind::Folder => &module.path,
            _ if self.is_index_file(module) => path::folder(&module.path),
            _ => path::without_extension(&module.path),
        };
        Found::of(path::join(own, name).map(|full| self.at(&full)).unwrap_or_default())
    }

    /// Whether a file stands for its folder, as `__init__.py` does.
    pub(super) fn is_index_file(&self, file: &Node) -> bool {
        self.language.manifest.is_index_file(&file.path)
    }

    /// The definition that stands for a file when it is imported whole.
    pub(super) fn main_of(&self, file: &Node) -> Option<Node> {
        self.top_level(file, symbol(file).main.as_ref()?).into_iter().next()
    }
}
