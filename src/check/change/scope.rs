//! Finds the files whose problems a change can affect, so that a review need not check the others.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Change;
use crate::link::{DESIGN_EXTENSIONS, Linker, Node};
use crate::record::{FileVersion, Format, Key, Kind, LinkKind, Target, path};

/// The changed files, those that name something that came or went in them, and those that take a
/// script, a field's type or a prefab from any of these.
pub fn of(change: &Change<'_>) -> BTreeSet<String> {
    let described = change.paths.iter().filter_map(|path| path::described_by(path));
    let mut paths: BTreeSet<String> =
        change.paths.iter().cloned().chain(described.map(String::from)).collect();
    let (mut keys, mut reshaped) = (FxHashSet::default(), Vec::new());
    for path in &paths {
        let [before, after] = [change.old, change.new].map(|linker| outline(path, linker));
        // A file that is not indexed has no keys, and may be named all the same.
        keys.extend(
            before.is_empty().then(|| [Key::file(path), Key::word(path)]).into_iter().flatten(),
        );
        keys.extend(before.symmetric_difference(&after).map(|(key, _)| key.clone()));
        let is_code = change
            .new
            .graph
            .at_path(path)
            .is_some_and(|file| matches!(file.file().format, Format::Code(_)));
        reshaped.extend((!is_code || before != after).then(|| path.clone()));
    }
    for linker in [change.old, change.new] {
        let files = affected(&reshaped, &keys, linker)
            .into_iter()
            .filter_map(|version| linker.graph.file(version));
        paths.extend(files.map(|file| file.path.clone()));
    }
    paths
}

/// The keys that lead into a file, each with a hash of what other files can see of its record.
fn outline(path: &str, linker: &Linker<'_>) -> FxHashSet<(Key, u64)> {
    let records =
        linker.graph.at_path(path).into_iter().flat_map(|file| linker.graph.scan(file.version()));
    let keys = records.flat_map(|node| {
        let is_seen = |name: &str| {
            node.is_code() && name != "doc" || node.kind == Kind::Asset || name == "id"
        };
        let seen: Vec<_> = node.fields.iter().filter(|(name, _)| is_seen(name)).collect();
        let hash =
            FxBuildHasher.hash_one((node.id.as_str(), seen, node.file().problems.is_empty()));
        linker.keys_that_lead_to(&node).into_iter().map(move |key| (key, hash))
    });
    keys.collect()
}

fn affected(
    changed: &[String],
    keys: &FxHashSet<Key>,
    linker: &Linker<'_>,
) -> FxHashSet<FileVersion> {
    let graph = &linker.graph;
    let files: Vec<Node> = changed.iter().filter_map(|path| graph.at_path(path)).collect();
    let mut found: FxHashSet<_> = keys.iter().flat_map(|key| graph.mentioning(key)).collect();
    for file in &files {
        let twins = file.fields.text("id").map(|id| graph.answering_keys(&Key::id(id)));
        found.extend(twins.iter().flat_map(|twins| twins.iter()).map(|(version, _)| *version));
        let records =
            file.file().has(Kind::Table).then(|| graph.scan(file.version())).into_iter().flatten();
        for table in records.filter(|node| node.kind == Kind::Table) {
            found.extend(linker.referring_columns(&table).iter().map(Node::version));
            found.extend(linker.sources_of(&table).iter().map(Node::version));
        }
    }
    // A document may give a number of any row or asset.
    if files.iter().any(|file| file.file().has(Kind::Row) || file.file().has(Kind::Asset)) {
        let listing = graph.listing();
        let documents =
            listing.iter().filter(|(path, _)| path::has_extension(path, DESIGN_EXTENSIONS));
        found.extend(documents.map(|(_, version)| *version));
    }
    // A schema says which column refers to which table, in any file.
    let schemas = graph.answering_keys(&Key::table_schema());
    if files.iter().any(|file| schemas.iter().any(|own| own.0 == file.version())) {
        found.extend(
            graph.files().iter().filter(|file| file.has(Kind::Column)).map(|file| file.version),
        );
    }
    let (mut waiting, mut seen) = (files, FxHashSet::default());
    while let Some(file) = waiting.pop() {
        if seen.insert(file.version()) {
            waiting.extend(dependents(&file, linker));
            found.extend(scripts(&file, linker).iter().map(Node::version));
        }
    }
    found.extend(seen);
    found
}

/// The files whose objects are made of something in `file`: as instances of it, through its script,
/// or through a class that derives from its types or has fields of them.
fn dependents(file: &Node, linker: &Linker<'_>) -> Vec<Node> {
    let graph = &linker.graph;
    let types =
        file.file().has(Kind::Type).then(|| graph.scan(file.version())).into_iter().flatten();
    let subjects = types.filter(|node| node.kind == Kind::Type).chain([file.clone()]);
    let keys: FxHashSet<Key> = subjects.flat_map(|node| linker.keys_that_lead_to(&node)).collect();
    let versions: BTreeSet<_> = keys
        .iter()
        .filter(|key| **key != Key::any_file())
        .flat_map(|key| graph.mentioning(key))
        .collect();
    let depends = |version: &FileVersion| {
        graph.mentions(*version).iter().any(|mention| {
            mention.target.keys().any(|key| keys.contains(&key))
                && match (mention.kind, &mention.target) {
                    (LinkKind::Extends | LinkKind::Instances | LinkKind::Attaches, _) => true,
                    (_, Target::Symbol { .. }) => graph
                        .node((*version, mention.from))
                        .is_some_and(|from| from.kind == Kind::Field),
                    _ => false,
                }
        })
    };
    versions.into_iter().filter(depends).filter_map(|version| graph.node((version, 0))).collect()
}

/// The scripts of a level, whose node paths lead into it.
fn scripts(file: &Node, linker: &Linker<'_>) -> Vec<Node> {
    let has_objects = file.file().has(Kind::Object);
    let mentions =
        if has_objects { linker.graph.mentions(file.version()) } else { Default::default() };
    let attaching = mentions.iter().filter(|mention| mention.kind == LinkKind::Attaches);
    attaching.filter_map(|mention| linker.target_of(file, mention)).collect()
}
