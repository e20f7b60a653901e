//! Follows the imports that `tsconfig.json` and a workspace's `package.json` files give a meaning.

use std::rc::Rc;

use jsonc_parser::{JsonObject, JsonValue};

use super::CodeLinker;
use crate::link::{Node, Resolution};
use crate::record::{Certainty, Key, path};
use crate::util::list::retain_best;

/// The folders that a package's entry is compiled into, and those that its source may be in.
const BUILT_FOLDERS: [&str; 4] = ["dist", "lib", "build", "out"];
const SOURCE_FOLDERS: [&str; 2] = ["src", ""];

/// Where one settings file sends imports.
#[derive(Default)]
pub struct ImportMap {
    /// Patterns, each with a path from the project's root. A `*` in both stands for the same text.
    routes: Vec<(String, String)>,
    /// The folder in which any import may start.
    base: Option<String>,
}

impl ImportMap {
    /// The paths that an import may mean, those of the most exact pattern first.
    fn paths(&self, module: &str) -> Vec<String> {
        let follow = |(pattern, target): &(String, String)| match pattern.split_once('*') {
            Some((head, tail)) => {
                let middle = module.strip_prefix(head)?.strip_suffix(tail)?;
                Some((head.len(), target.replace('*', middle)))
            }
            None => (pattern == module).then(|| (usize::MAX, target.clone())),
        };
        let mut found: Vec<(usize, String)> = self.routes.iter().filter_map(follow).collect();
        found.sort_by_key(|(exactness, _)| std::cmp::Reverse(*exactness));
        let from_base = self.base.as_ref().and_then(|base| path::join(base, module));
        found.into_iter().map(|(_, path)| path).chain(from_base).collect()
    }

    fn add(&mut self, pattern: &str, folder: &str, target: &str) {
        self.routes.extend(path::join(folder, target).map(|full| (pattern.to_owned(), full)));
    }
}

impl CodeLinker<'_> {
    /// The file that the nearest map of paths, or else a package of the project, gives to an import.
    pub(super) fn mapped(&self, module: &str, from: &Node) -> Resolution {
        let names = &self.language.manifest.modules.path_files;
        let nearest = path::ancestors(&from.path)
            .find_map(|folder| names.iter().find_map(|name| self.graph.inside(folder, name)));
        let first_file = |settings: &Node| {
            let paths = self.import_map(settings).paths(module);
            paths.iter().find_map(|full| self.at(full).into_iter().find(|file| self.is_kin(file)))
        };
        Resolution::declared(nearest.as_ref().and_then(first_file)).or(|| {
            let mut files: Vec<Node> = self.package_files().iter().filter_map(first_file).collect();
            retain_best(&mut files, |file| path::shared_depth(&file.path, &from.path));
            let certainty =
                if files.len() == 1 { Certainty::Inferred } else { Certainty::Possible };
            Resolution::found(files, certainty, "a package in the project has that name")
        })
    }

    /// The imports that mean a file without naming it.
    pub(super) fn import_names(&self, file: &Node) -> Vec<String> {
        let maps = self
            .language
            .manifest
            .modules
            .path_files
            .iter()
            .flat_map(|name| self.graph.answering(&Key::file(name)));
        let mut names = Vec::new();
        for settings in
            maps.filter(|map| path::extension(&map.path) == "json").chain(self.package_files())
        {
            let map = self.import_map(&settings);
            let exact = map.routes.iter().filter(|(pattern, _)| !pattern.contains('*'));
            names.extend(
                exact
                    .filter(|(_, target)| self.at(target).contains(file))
                    .map(|(pattern, _)| pattern.clone()),
            );
        }
        names
    }

    fn package_files(&self) -> Vec<Node> {
        let Some(name) = &self.language.manifest.modules.package_file else { return Vec::new() };
        let mut files = self.graph.answering(&Key::file(name));
        files.retain(|file| file.is_file() && path::file_name(&file.path) == name);
        files
    }

    fn import_map(&self, settings: &Node) -> Rc<ImportMap> {
        self.caches.import_maps.get_or_guarded(settings.version(), Rc::default(), || {
            let source = self.graph.source(settings);
            let Ok(Some(JsonValue::Object(object))) =
                jsonc_parser::parse_to_value(&source, &Default::default())
            else {
                return Rc::default();
            };
            let folder = path::folder(&settings.path);
            let is_package = self.language.manifest.modules.package_file.as_deref()
                == Some(path::file_name(&settings.path));
            Rc::new(if is_package {
                package_map(&object, folder)
            } else {
                self.compiler_map(&object, folder)
            })
        })
    }

    /// `paths` and `baseUrl`, each from the file itself or else from one that it extends.
    fn compiler_map(&self, settings: &JsonObject<'_>, folder: &str) -> ImportMap {
        let mut map = ImportMap::default();
        for name in settings.get("extends").into_iter().flat_map(strings) {
            let file = self
                .graph
                .inside(folder, name)
                .or_else(|| self.graph.inside(folder, &format!("{name}.json")));
            let inherited = file
                .map(|file| self.deeper(Rc::default(), || self.import_map(&file)))
                .unwrap_or_default();
            if !inherited.routes.is_empty() {
                map.routes.clone_from(&inherited.routes);
            }
            map.base = inherited.base.clone().or(map.base);
        }
        let Some(options) = settings.get_object("compilerOptions") else { return map };
        map.base =
            options.get_string("baseUrl").and_then(|base| path::join(folder, base)).or(map.base);
        if let Some(paths) = options.get_object("paths") {
            let base = map.base.clone().unwrap_or_else(|| folder.to_owned());
            map.routes.clear();
            for (pattern, targets) in paths.clone() {
                strings(&targets).into_iter().for_each(|target| map.add(&pattern, &base, target));
            }
        }
        map
    }
}

/// Where a package's name leads. Its entries are usually built files, so their sources come first.
fn package_map(package: &JsonObject<'_>, folder: &str) -> ImportMap {
    let mut map = ImportMap::default();
    let Some(name) = package.get_string("name") else { return map };
    let mut add = |subpath: &str, target: &str| {
        let pattern = format!("{name}{}", subpath.trim_start_matches('.'));
        let built = target
            .trim_start_matches("./")
            .split_once('/')
            .filter(|(top, _)| BUILT_FOLDERS.contains(top));
        if let Some((_, rest)) = built {
            map.add(&pattern, folder, &format!("src/{}", rest.trim_end_matches(".d.ts")));
        }
        map.add(&pattern, folder, target);
    };
    for (subpath, targets) in package.get_object("exports").cloned().into_iter().flatten() {
        let subpath = if subpath.starts_with('.') { &subpath[..] } else { "." };
        strings(&targets).into_iter().for_each(|target| add(subpath, target));
    }
    for key in ["exports", "source", "module", "main", "types"] {
        package.get_string(key).into_iter().for_each(|target| add(".", target));
    }
    for source in SOURCE_FOLDERS {
        add(".", &format!("./{source}/index"));
        add("./*", &format!("./{source}/*"));
    }
    map
}

/// The paths in a value, which may be a list of them or a package's conditional export.
fn strings<'v>(value: &'v JsonValue<'_>) -> Vec<&'v str> {
    const CONDITIONS: [&str; 6] = ["source", "import", "default", "require", "node", "types"];
    match value {
        JsonValue::String(text) => vec![text],
        JsonValue::Array(items) => items.iter().flat_map(strings).collect(),
        JsonValue::Object(object) => {
            CONDITIONS.iter().filter_map(|key| object.get(key)).flat_map(strings).collect()
        }
        _ => Vec::new(),
    }
}
