//! The steps that lead from records to other records: through the hierarchy, along links, or by
//! distance in a level.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, MAX_MATCHES, Outcome, Shape, Stream};
use crate::link::{Linker, Node, Usages};
use crate::record::LinkKind;

/// Links are resolved on demand, so following them from more records than this takes too long.
const MAX_FOLLOWED: usize = 2000;

impl Outcome {
    /// Creates an outcome with no results.
    pub(super) fn empty(shape: Shape) -> Outcome {
        Outcome {
            shape,
            subject: None,
            items: Vec::new(),
            total: 0,
            repeats: 0,
            later_files: Vec::new(),
            possible: Vec::new(),
            columns: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Replaces each record with the records that `related` gives for it, without duplicates.
    pub(super) fn expand<'a>(
        &mut self,
        items: Stream<'a>,
        related: impl Fn(&Node) -> Vec<Node> + 'a,
    ) -> Stream<'a> {
        (self.shape, self.subject, self.possible) = (Shape::List, None, Vec::new());
        let mut seen = FxHashSet::default();
        Box::new(
            items
                .flat_map(move |item| related(&item.node))
                .filter(move |node| seen.insert(node.key()))
                .map(Item::of),
        )
    }

    /// Takes up to `max` records for a step to start from, and adds a note if there were more.
    fn subjects(&mut self, mut items: Stream<'_>, shape: Shape, max: usize) -> Vec<Node> {
        let nodes: Vec<Node> = items.by_ref().take(max).map(|item| item.node).collect();
        if items.next().is_some() {
            self.notes.push(format!(
                "links were followed from the first {max} records only; narrow them with `where`"
            ));
        }
        (self.shape, self.subject) = (shape, nodes.first().filter(|_| nodes.len() == 1).cloned());
        nodes
    }

    /// Runs `uses` or `used_by`, whose links `links` finds. Returns the records with certain links,
    /// and stores the others in `possible`.
    pub(super) fn follow<'a>(
        &mut self,
        items: Stream<'_>,
        shape: Shape,
        kind: Option<LinkKind>,
        links: impl Fn(&[Node]) -> Vec<Usages>,
    ) -> Stream<'a> {
        let (mut certain, mut possible) = (Vec::new(), Vec::new());
        for usages in links(&self.subjects(items, shape, MAX_FOLLOWED)) {
            certain.extend(usages.certain.into_iter().map(Item::from));
            possible.extend(usages.possible.into_iter().map(Item::from));
        }
        let tidy = |mut items: Vec<Item>| {
            items.iter_mut().for_each(|item| {
                item.links.retain(|link| kind.is_none_or(|kind| link.kind == kind))
            });
            items.retain(|item| !item.links.is_empty());
            merged(items)
        };
        self.possible = tidy(possible);
        Box::new(tidy(certain).into_iter())
    }

    /// Returns the objects within `radius` of any of the records, nearest first.
    pub(super) fn near<'a>(
        &mut self,
        items: Stream<'_>,
        radius: f64,
        linker: &Linker<'_>,
    ) -> Stream<'a> {
        let mut found: Vec<(Node, f64)> = Vec::new();
        for subject in self.subjects(items, Shape::List, MAX_MATCHES * 20) {
            match linker.near(&subject, radius) {
                Some(near) => found.extend(near),
                None if self.notes.is_empty() => self.notes.push(format!(
                    "{} is no object of a level, so nothing is near it",
                    subject.label()
                )),
                None => {}
            }
        }
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut seen = FxHashSet::default();
        found.retain(|(node, _)| seen.insert(node.key()));
        self.possible.clear();
        Box::new(found.into_iter().map(|(node, distance)| Item {
            distance: Some((distance * 100.0).round() / 100.0),
            ..Item::of(node)
        }))
    }

    /// Returns the records that a change to any of these records would affect, nearest first.
    pub(super) fn impact<'a>(&mut self, items: Stream<'_>, linker: &Linker<'_>) -> Stream<'a> {
        let (mut affected, mut possible, mut unfollowed) = (Vec::new(), Vec::new(), 0);
        for impact in self
            .subjects(items, Shape::Impact, MAX_MATCHES * 4)
            .iter()
            .map(|node| linker.impact(node))
        {
            affected.extend(
                impact
                    .affected
                    .into_iter()
                    .map(|(usage, depth)| Item { depth: Some(depth), ..usage.into() }),
            );
            possible.extend(impact.possible.into_iter().map(Item::from));
            unfollowed += impact.unfollowed;
        }
        if unfollowed > 0 {
            self.notes.push(format!(
                "it reaches further: the users of {unfollowed} of these records were not followed"
            ));
        }
        self.possible = merged(possible);
        Box::new(merged(affected).into_iter())
    }
}

/// Merges the items of each record into one item with all of their links. The result is ordered by
/// depth, and then by position in the project.
fn merged(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| {
        (a.depth, &a.node.path, a.node.ordinal()).cmp(&(b.depth, &b.node.path, b.node.ordinal()))
    });
    let (mut merged, mut places): (Vec<Item>, FxHashMap<_, usize>) = Default::default();
    for item in items {
        match places.get(&item.node.key()) {
            Some(place) => merged[*place].links.extend(item.links),
            None => {
                places.insert(item.node.key(), merged.len());
                merged.push(item);
            }
        }
    }
    merged
}
