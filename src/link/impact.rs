//! Finds what would break if a record changed: its users, then their users, and so on.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::usage::THROUGH_BASE;
use super::{Linker, Node, Usage};
use crate::record::{Certainty, EXPORT, Kind, LinkKind};

/// Past this the answer is "most of the project", and finding the rest only takes time.
const MAX_FOLLOWED: usize = 400;

/// The records that depend on a subject.
#[derive(Default)]
pub struct Impact {
    /// Nearest first, each with the number of links between it and the subject.
    pub affected: Vec<(Usage, u32)>,
    /// Possible uses of the subject itself. Guesses are not followed further.
    pub possible: Vec<Usage>,
    /// How many affected records were not followed, because of the limit.
    pub unfollowed: usize,
}

impl Linker<'_> {
    /// Follows the uses of a record outward, nearest first.
    pub fn impact(&self, node: &Node) -> Impact {
        let mut impact = Impact::default();
        let mut seen: FxHashSet<_> =
            self.counterparts(node).iter().chain([node]).map(Node::key).collect();
        let (mut followed, mut generated) = (seen.clone(), FxHashSet::default());
        let mut waiting = VecDeque::from([(node.clone(), 1, false)]);
        for _ in 0..MAX_FOLLOWED {
            let Some((next, depth, is_for_part)) = waiting.pop_front() else { break };
            let mut usages = if depth == 1 {
                self.used_by_each(std::slice::from_ref(&next)).remove(0)
            } else {
                self.used_by(&next)
            };
            if is_for_part {
                // A record that names another part of that file is not affected.
                usages.certain.retain(|usage| usage.links.iter().any(|link| link.target == next));
            }
            // A call of the base function may reach the override, so it counts as a use.
            let is_dispatch = |usage: &Usage| {
                usage.links.iter().any(|link| {
                    link.reason.as_ref().is_some_and(|reason| reason.starts_with(THROUGH_BASE))
                })
            };
            let (mut dispatched, guesses): (Vec<Usage>, Vec<Usage>) =
                usages.possible.into_iter().partition(is_dispatch);
            for link in dispatched.iter_mut().flat_map(|usage| &mut usage.links) {
                (link.certainty, link.reason) = (
                    Certainty::Inferred,
                    Some("it calls the base function that this one overrides".into()),
                );
            }
            if depth == 1 {
                impact.possible = guesses;
            }
            for usage in usages.certain.into_iter().chain(dispatched) {
                let is_inside =
                    depth > 1 && self.graph.lineage(&usage.node).any(|above| above == *node);
                // A generated class fills its members itself, whatever their values are.
                let is_loader = generated.contains(&usage.node.version())
                    && usage.links.iter().all(|link| link.kind == LinkKind::Writes);
                if usage.links.iter().any(|link| link.via.as_deref() == Some(EXPORT)) {
                    generated.insert(usage.node.version());
                }
                if is_inside || is_loader || !seen.insert(usage.node.key()) {
                    continue;
                }
                // What breaks in a prefab, scene or asset breaks wherever that is placed or loaded.
                let file = (usage.node.kind.is_placed() || usage.node.engine().file_is_class())
                    .then(|| self.graph.file_of(&usage.node));
                let is_for_part = file.is_some() && !usage.node.engine().file_is_class();
                let next = file.unwrap_or_else(|| usage.node.clone());
                if spreads(&usage, depth) && followed.insert(next.key()) {
                    waiting.push_back((next, depth + 1, is_for_part));
                }
                impact.affected.push((usage, depth));
            }
        }
        impact.unfollowed = waiting.len();
        impact.affected.sort_by(|(a, near), (b, far)| {
            (near, &a.node.path, a.node.ordinal()).cmp(&(far, &b.node.path, b.node.ordinal()))
        });
        impact
    }
}

/// Whether the users of a user are affected too. An import alone affects none, since the code that
/// uses the imported thing is listed by itself.
fn spreads(usage: &Usage, depth: u32) -> bool {
    // Past the first step, what merely leads to a broken level still works.
    if depth > 1
        && usage
            .links
            .iter()
            .all(|link| link.kind == LinkKind::Refers && link.target.kind == Kind::Level)
    {
        return false;
    }
    if usage.node.kind.is_placed() {
        return true;
    }
    let is_holder = matches!(usage.node.kind, Kind::File | Kind::Namespace);
    // A document that names something goes out of date with it, and breaks nothing further.
    usage.links.iter().filter(|link| link.kind != LinkKind::Mentions).any(|link| {
        if is_holder { link.kind == LinkKind::Extends } else { link.kind != LinkKind::Imports }
    })
}
