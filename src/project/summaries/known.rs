//! Tells a model what links say about the records that it summarises: what a button calls, which
//! member of an enum a number means, and what a row's ids stand for.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::config::language::Languages;
use crate::link::{Linker, Node, Usage};
use crate::model::summary::{Known, Recipe, Result};
use crate::record::{FileEntry, FileVersion, Key, Kind, LinkKind};
use crate::store::Snapshot;
use crate::util::text::one_line;

const MAX_FACT_CHARS: usize = 100;

/// Looks up links in one revision, as if its private files were not there.
pub struct Links<'a> {
    snapshot: &'a dyn Snapshot,
    languages: &'a Languages,
    private: FxHashSet<FileVersion>,
}

impl<'a> Links<'a> {
    /// `files` are all files of the snapshot.
    pub fn new(
        snapshot: &'a dyn Snapshot,
        files: &[FileEntry],
        languages: &'a Languages,
        recipe: &Recipe,
    ) -> Links<'a> {
        let private = files.iter().filter(|file| recipe.is_private(file));
        Links { snapshot, languages, private: private.map(|file| file.version).collect() }
    }

    /// Returns the facts about the records of each file.
    pub fn look_up(&self, files: &[&FileEntry]) -> Result<Vec<Known>> {
        let mut linker = Linker::new(self.snapshot, self.languages);
        linker.graph.hidden.clone_from(&self.private);
        let of_file = |file: &&FileEntry| {
            let records = linker.graph.scan(file.version);
            let facts = records.map(|node| (node.ordinal(), facts(&node, &linker)));
            facts.filter(|(_, facts)| !facts.is_empty()).collect()
        };
        let known = files.iter().map(of_file).collect();
        linker.graph.finish()?;
        Ok(known)
    }
}

fn facts(node: &Node, linker: &Linker<'_>) -> Vec<String> {
    let is_in_level =
        |version| linker.graph.file(version).is_some_and(|file| file.has(Kind::Level));
    let facts: Vec<String> = match node.kind {
        Kind::Function
            if linker.graph.mentioning(&Key::symbol(&node.name)).into_iter().any(is_in_level) =>
        {
            let users = linker.used_by(node).certain.into_iter();
            let binding = |user: Usage| {
                let event = user.links[0].via.as_deref().unwrap_or("an event");
                format!("called by {event} of {}", linker.label(&user.node))
            };
            users.filter(|user| user.node.kind.is_placed()).take(2).map(binding).collect()
        }
        // What an object or a level uses is told with the component or node that holds the link.
        Kind::Row | Kind::Component | Kind::Asset => targets(node, linker),
        Kind::Object if node.fields.has("properties") => targets(node, linker),
        _ => Vec::new(),
    };
    facts.iter().unique().map(|fact| one_line(fact, MAX_FACT_CHARS)).collect()
}

fn targets(node: &Node, linker: &Linker<'_>) -> Vec<String> {
    let fact = |used: Usage| {
        let (link, target) = (&used.links[0], &used.node);
        let name = match target.kind {
            Kind::Row => target.title.clone()?,
            // A saved value names its field already.
            Kind::Field if link.kind == LinkKind::Writes => return None,
            Kind::Field | Kind::Function | Kind::Type | Kind::Level | Kind::Asset => {
                linker.label(target)
            }
            _ => return None,
        };
        Some(link.via.as_ref().map_or(name.clone(), |via| format!("{via}: {name}")))
    };
    linker.uses(node).certain.into_iter().filter_map(fact).collect()
}
