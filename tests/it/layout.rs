//! Imports point one way: down the layers of `src/`, and never in a circle inside a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each may import only those before it.
const LAYERS: &str = "util record config extract store sync model link check search history \
    query answer edit memory project agent fuzz";
/// Imports that the order allows and the design does not.
const FORBIDDEN: [(&str, &str); 5] = [
    ("link", "extract"),
    ("check", "extract"),
    ("store", "extract"),
    ("agent", "link"),
    ("agent", "store"),
];

type Module = Vec<String>;

/// The code of each module of the library or the binary, without its comments and tests.
fn modules(dir: &Path, module: &[String], found: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let inner = [module, std::slice::from_ref(&name)].concat();
        if ["tests", "testing", "fixture", "schemas", "bin"].contains(&&*name) {
            continue;
        } else if path.is_dir() {
            modules(&path, &inner, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap().replace('\r', "");
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code =
                lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>();
            found.insert(
                if ["mod", "lib", "main"].contains(&&*name) { module.to_vec() } else { inner },
                code.join(" "),
            );
        }
    }
}

/// Reads one path from the start of `text`, and gives each path that its braces stand for.
fn read_paths(text: &mut &str, mut start: Module, found: &mut Vec<Module>) {
    loop {
        *text = text.trim_start();
        if let Some(rest) = text.strip_prefix('{') {
            *text = rest;
            while !text.trim_start().starts_with('}') {
                read_paths(text, start.clone(), found);
                *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            *text = &text.trim_start()[1..];
            return;
        }
        let (name, rest) = text
            .split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        start.extend((name != "self").then(|| name.to_owned()));
        *text = rest.trim_start_matches("::");
        if !rest.starts_with("::") || name.is_empty() {
            return found.push(start);
        }
    }
}

/// What a module names after each of `marks`, as paths from the crate's root.
fn paths_after(marks: &[&str], module: &Module, code: &str) -> Vec<Module> {
    let mut written = Vec::new();
    for (at, mark) in marks.iter().flat_map(|mark| code.match_indices(mark)) {
        if !code[..at].ends_with([':', '$']) && !code[..at].ends_with("(in ") {
            read_paths(
                &mut &code[at + if mark.ends_with("::") { 0 } else { mark.len() }..],
                Vec::new(),
                &mut written,
            );
        }
    }
    let absolute = |path: Module| match path.iter().take_while(|name| *name == "super").count() {
        _ if path[0] == "crate" => path[1..].to_vec(),
        steps => [&module[..module.len() - steps], &path[steps..]].concat(),
    };
    written.into_iter().map(absolute).collect()
}

/// Each module with a module that it imports from. What a folder only passes on counts for the file
/// that has it.
fn imports(root: &str) -> BTreeSet<(Module, Module)> {
    let mut all = BTreeMap::new();
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root), &[], &mut all);
    let passed_on: BTreeMap<&Module, Vec<Module>> =
        all.iter().map(|(module, code)| (module, paths_after(&["use "], module, code))).collect();
    let home = |mut path: Module| loop {
        let length = (0..=path.len()).rfind(|length| all.contains_key(&path[..*length])).unwrap();
        let folder = path[..length].to_vec();
        let is_known = |source: &&Module| {
            source.len() != length + 1 && all.contains_key(&source[..source.len() - 1])
        };
        let source = passed_on[&folder]
            .iter()
            .filter(is_known)
            .find(|source| source.last() == path.get(length));
        match source {
            Some(source) => path = source.clone(),
            None => return folder,
        }
    };
    let of = |(module, code): (&Module, &String)| {
        let paths = paths_after(&["crate::", "super::"], module, code).into_iter();
        paths.map(|path| (module.clone(), home(path))).collect::<Vec<_>>()
    };
    all.iter().flat_map(of).collect()
}

#[test]
fn imports_point_down_the_layers() {
    let rank = |name: &str| {
        LAYERS
            .split(' ')
            .position(|layer| layer == name)
            .unwrap_or_else(|| panic!("{name} is no layer"))
    };
    let is_wrong = |(from, to): &&(Module, Module)| match (from.first(), to.first()) {
        (Some(from), Some(to)) => rank(to) > rank(from) || FORBIDDEN.contains(&(from, to)),
        _ => false,
    };
    let all = imports("src");
    assert!(all.len() > 500, "the imports were not read");
    let wrong: Vec<String> = all
        .iter()
        .filter(is_wrong)
        .map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::")))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let mut edges = BTreeSet::new();
    for (from, to) in ["src", "src/bin/percept"].into_iter().flat_map(imports) {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        edges.extend(
            from.get(..=shared)
                .zip(to.get(..=shared))
                .map(|(from, to)| (from.join("::"), to.join("::"))),
        );
    }
    // An import is part of a circle if its target leads back to it.
    let leads_back = |(from, to): &&(String, String)| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![to]);
        while let Some(next) = open.pop() {
            open.extend(
                edges
                    .iter()
                    .filter(|(start, end)| start == next && seen.insert(end))
                    .map(|(_, end)| end),
            );
        }
        seen.contains(from)
    };
    let circles: Vec<String> =
        edges.iter().filter(leads_back).map(|(from, to)| format!("{from} imports {to}")).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}
