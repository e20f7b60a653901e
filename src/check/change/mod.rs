//! Finds the problems that a change brought or mended. Some of them show only in a pair of versions,
//! and each of those checks has a file here.

mod broken_link;
mod cleared_reference;
mod lost_child;
mod renamed_field;
mod renumbered_row;
mod scope;
mod shifted_enum;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Baseline, run};
use crate::link::{Linker, Node, NodeKey};
use crate::record::{Code, Key, Kind, Problem, UnreadCause};

/// The kinds of problem that only a review finds.
pub(super) const CODES: [Code; 3] =
    [cleared_reference::CODE, shifted_enum::CODE, renumbered_row::CODE];

/// Two states of a project, and what is known of their difference.
pub struct Change<'a> {
    pub old: &'a Linker<'a>,
    pub new: &'a Linker<'a>,
    /// The files that were added, removed or changed.
    pub paths: &'a [String],
    /// The files and records that have another path or name, before and after.
    pub renamed: Vec<(Node, Node)>,
    /// The parts of levels and assets whose values changed.
    pub objects: Vec<EditedObject>,
}

/// An object, component or asset whose values changed.
pub struct EditedObject {
    /// The record in the changed file that is, or holds, the part.
    pub place: Node,
    /// What the part is called in answers.
    pub label: String,
    /// The properties that the file changed.
    pub names: Vec<String>,
    /// The part's layers before and after.
    pub layers: [Vec<Node>; 2],
}

/// Returns the problems that a change brought, and those that it mended.
pub fn problems(change: &Change<'_>) -> (Vec<Problem>, Vec<Problem>) {
    let scope = scope::of(change);
    let (before, after) = (check(&scope, change.old), check(&scope, change.new));
    let moves = change.renamed.iter().filter(|(old, _)| old.is_file());
    let forth: FxHashMap<&str, &str> = moves.map(|(old, new)| (&*old.path, &*new.path)).collect();
    let back: FxHashMap<&str, &str> = forth.iter().map(|(old, new)| (*new, *old)).collect();
    let only_in = |own: &[Problem], other: &[Problem], moves: &FxHashMap<&str, &str>| {
        let mut own = own.to_vec();
        Baseline::of(other, |path| moves.get(path).copied().unwrap_or(path)).remove_from(&mut own);
        own.retain(|problem| !change.lacks_contents(&problem.path));
        own
    };
    let (mut plain, fixed) = (only_in(&after, &before, &forth), only_in(&before, &after, &back));
    let mut problems = [
        cleared_reference::find(change),
        shifted_enum::find(change),
        renumbered_row::find(change),
        renamed_field::find(change),
        lost_child::find(change, &scope),
    ]
    .concat();
    // What knows both versions says more than what the plain check says of the same place.
    let same_place =
        |a: &Problem, b: &Problem| a.id.is_some() && (&a.id, a.line) == (&b.id, b.line);
    for mut broken in broken_link::find(change, &scope) {
        if let Some(twin) = plain.iter().find(|twin| same_place(twin, &broken)) {
            (broken.code, broken.severity) =
                (twin.code.clone(), twin.severity.min(broken.severity));
        }
        if !problems
            .iter()
            .any(|known| same_place(known, &broken) && known.code == renumbered_row::CODE.name)
        {
            problems.push(broken);
        }
    }
    let said: BTreeSet<_> =
        problems.iter().map(|problem| (problem.id.clone(), problem.line)).collect();
    plain.retain(|problem| {
        problem.id.is_none() || !said.contains(&(problem.id.clone(), problem.line))
    });
    problems.append(&mut plain);
    (problems, fixed)
}

fn check<'a>(paths: &BTreeSet<String>, linker: &'a Linker<'a>) -> Vec<Problem> {
    run::in_files(
        paths.iter().filter_map(|path| Some(linker.graph.at_path(path)?.version())),
        linker,
    )
}

impl Change<'_> {
    /// Whether either version of a file is only a pointer to contents that are not at hand.
    fn lacks_contents(&self, path: &str) -> bool {
        let files =
            [self.old, self.new].into_iter().filter_map(|linker| linker.graph.at_path(path));
        files
            .filter_map(|file| file.file().unread.clone())
            .any(|unread| unread.cause == UnreadCause::LfsPointer)
    }

    /// The records of one kind in the changed files that are still there, before and after.
    fn both_versions(&self, kind: Kind) -> Vec<(Node, Node)> {
        let files = self.paths.iter().filter_map(|path| self.old.graph.at_path(path));
        let records = files
            .filter(|file| file.file().has(kind))
            .flat_map(|file| self.old.graph.scan(file.version()));
        records
            .filter(|old| old.kind == kind)
            .filter_map(|old| Some((old.clone(), self.successor(&old)?)))
            .collect()
    }

    /// What a record of the old state is in the new one.
    fn successor(&self, old: &Node) -> Option<Node> {
        let renamed = |key: NodeKey| {
            self.renamed.iter().find(|(own, _)| own.key() == key).map(|(_, new)| new.clone())
        };
        if self.new.graph.file(old.version()).is_some() {
            return self.new.graph.node(old.key());
        }
        renamed(old.key()).or_else(|| {
            let Some(parent) = old.parent_ordinal.and_then(|_| self.old.graph.parent(old)) else {
                return self.new.graph.at_path(&old.path);
            };
            let namesakes = |linker: &Linker<'_>, parent: &Node| {
                let found =
                    linker.graph.answering_in(&Key::name(&old.name), parent.version()).into_iter();
                found
                    .filter(|own| {
                        own.kind == old.kind
                            && own.name == old.name
                            && own.parent_ordinal == Some(parent.ordinal())
                    })
                    .collect::<Vec<_>>()
            };
            let place = namesakes(self.old, &parent).iter().position(|own| own == old).unwrap_or(0);
            namesakes(self.new, &self.successor(&parent)?).into_iter().nth(place)
        })
    }
}
