//! Reads edited assets back, and refuses an edit that did more than it should or broke something.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::relocation::Moved;
use crate::Project;
use crate::check::Strictness;
use crate::edit::{Changeset, needs_force, refused};
use crate::history;
use crate::link::{Linker, Node, NodeKey};
use crate::project::{AskOptions, Audience};
use crate::record::{Kind, Problem, Severity};
use crate::util::error::Result;
use crate::util::text::some_of;

const MAX_WARNINGS: usize = 5;

impl Project {
    /// `states` are the pending changes before the batch, after its copies and moves, and after all
    /// of it. `touched` has each edited file with the records that may differ. Returns warnings.
    pub(super) fn verify(
        &self,
        states: [&Changeset; 3],
        touched: &[(String, FxHashSet<NodeKey>)],
        moves: &[Moved],
        force: bool,
        audience: Audience,
    ) -> Result<Vec<String>> {
        let paths: Vec<String> = states[2]
            .paths()
            .into_iter()
            .chain(states[0].paths())
            .unique()
            .filter(|path| states[0].get(path) != states[2].get(path))
            .sorted()
            .collect();
        let states = states.map(|changes| self.with_pending(changes));
        let verify = |audience: Audience| {
            self.with_store(false, |store| {
                let options = AskOptions { audience, ..AskOptions::default() };
                let snapshots: Vec<_> =
                    states.iter().map(|state| self.snapshot_for(store, state)).try_collect()?;
                let linkers: Vec<_> = snapshots
                    .iter()
                    .map(|snapshot| self.linker(snapshot.as_ref(), &options))
                    .try_collect()?;
                let (before, relocated, after) = (&linkers[0], &linkers[1], &linkers[2]);
                touched.iter().try_for_each(|(path, records)| {
                    check_rest_unchanged(path, records, relocated, after)
                })?;
                moves
                    .iter()
                    .filter(|_| !force)
                    .try_for_each(|moved| check_still_found(moved, before, after))?;
                let mut problems = history::review(before, after, &paths)?.problems;
                // A reference that an edit clears was asked to be cleared.
                problems.retain(|problem| problem.code != "cleared-reference");
                self.policy.apply(&mut problems, Strictness::Normal, after);
                linkers.iter().try_for_each(|linker| linker.graph.finish())?;
                let told = |problem: &Problem| {
                    format!("{}: {} [{}]", problem.path, problem.message, problem.code)
                };
                // The rows of a data file get the same care for their keys as those of a sheet.
                let is_grave = |problem: &&Problem| {
                    problem.severity == Severity::Error || problem.code.ends_with("-key")
                };
                match problems.iter().find(is_grave).filter(|_| !force) {
                    Some(error) => Err(needs_force(format!(
                        "after the edit, `check` would find a problem in {}",
                        told(error)
                    ))),
                    None => Ok(problems.iter().take(MAX_WARNINGS).map(told).collect()),
                }
            })
        };
        let warnings = verify(audience)?;
        if audience == Audience::Model {
            // That did not see private files, and this error must not name them.
            verify(Audience::User).map_err(|_| refused("the edit would break a private file"))?;
        }
        Ok(warnings)
    }
}

/// Refuses an edit that changed a record which it was not for, as one of a YAML anchor does.
fn check_rest_unchanged(
    path: &str,
    touched: &FxHashSet<NodeKey>,
    old: &Linker<'_>,
    new: &Linker<'_>,
) -> Result<()> {
    let Some(before) = old.graph.at_path(path) else { return Ok(()) };
    let after = new.graph.at_path(path).filter(|file| file.file().format == before.file().format);
    let after = after.ok_or_else(|| refused(format!("{path} could not be read after the edit")))?;
    // Adding an override renumbers the ids of the others, so records are told by their values alone.
    let hash = |node: &Node| FxBuildHasher.hash_one((&node.name, &node.fields));
    let kept: FxHashSet<u64> = new.graph.scan(after.version()).map(|node| hash(&node)).collect();
    let around: FxHashSet<NodeKey> = touched
        .iter()
        .filter_map(|key| old.graph.node(*key))
        .flat_map(|node| old.graph.lineage(&node))
        .map(|above| above.key())
        .collect();
    // In a data file, a record also has the values of those in it.
    let may_differ = |node: &Node| match node.kind.is_placed() {
        true => touched.contains(&node.key()),
        false => {
            let is_inside = || old.graph.lineage(node).any(|above| touched.contains(&above.key()));
            node.kind == Kind::Column || around.contains(&node.key()) || is_inside()
        }
    };
    match old
        .graph
        .scan(before.version())
        .find(|node| !kept.contains(&hash(node)) && !may_differ(node))
    {
        Some(other) => Err(refused(format!(
            "{path}: the edit would also change {}, so nothing was written",
            old.label(&other)
        ))),
        None => Ok(()),
    }
}

/// Refuses a move after which a file no longer finds what it named.
fn check_still_found(Moved { from, to }: &Moved, old: &Linker<'_>, new: &Linker<'_>) -> Result<()> {
    let users = |linker: &Linker<'_>, path: &str| {
        let users = linker
            .graph
            .at_path(path)
            .map(|file| linker.used_by(&file).certain)
            .unwrap_or_default();
        users
            .into_iter()
            .filter(|user| !user.node.file().format.is_document())
            .map(|user| user.node.path.clone())
            .unique()
            .collect_vec()
    };
    let (mut lost, kept) = (users(old, from), users(new, to));
    lost.retain(|user| !kept.contains(user) && new.graph.at_path(user).is_some());
    match lost.is_empty() || new.graph.at_path(to).is_none() {
        true => Ok(()),
        false => Err(needs_force(format!(
            "{} would no longer find {to}, and cannot be mended",
            some_of(&lost, 5)
        ))),
    }
}
