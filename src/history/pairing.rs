//! Finds which record of a file's old version each record of its new version is.
//!
//! Objects are paired by their engine's id, wherever they are. All else is paired among the children
//! of two records that are paired already, by ever weaker evidence.

use std::collections::VecDeque;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields;
use super::version::Version;
use crate::record::Kind;

/// Namesakes are compared each with each only while that makes no more pairs than this.
const MAX_COMPARISONS: usize = 250_000;

/// For each record of either version, the index of its counterpart in the other.
pub struct Pairs {
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
}

/// The children of two paired records that have no counterpart yet.
struct Family<'a> {
    old: &'a Version<'a>,
    new: &'a Version<'a>,
    lost: Vec<usize>,
    gained: Vec<usize>,
    pairs: &'a mut Pairs,
}

/// Pairs the records. The old rows of a table get the new names of its renamed columns.
pub fn pair(old: &mut Version<'_>, new: &Version<'_>) -> Pairs {
    let mut pairs =
        Pairs { old_of: vec![None; new.records.len()], new_of: vec![None; old.records.len()] };
    pairs.join(0, 0);
    let (lost, gained) = ((1..old.records.len()).collect(), (1..new.records.len()).collect());
    // A component never leaves its object, and Godot 3 numbers its resources anew on every save.
    Family { old, new, lost, gained, pairs: &mut pairs }.by_key(|version, at| {
        version.own_id(at).filter(|_| version.records[at].kind != Kind::Component)
    });
    let mut waiting: Vec<usize> =
        (0..new.records.len()).filter(|at| pairs.old_of[*at].is_some()).collect();
    while let Some(is) = waiting.pop() {
        let Some(was) = pairs.old_of[is].filter(|_| !new.children(is).is_empty()) else { continue };
        if new.records[is].kind == Kind::Table {
            pair_columns((old, was), (new, is), &mut pairs);
        }
        let lost =
            old.children(was).iter().copied().filter(|at| pairs.new_of[*at].is_none()).collect();
        let gained: Vec<_> =
            new.children(is).iter().copied().filter(|at| pairs.old_of[*at].is_none()).collect();
        waiting.extend(&gained);
        Family { old, new, lost, gained, pairs: &mut pairs }.pair_all();
    }
    pairs
}

impl Pairs {
    fn join(&mut self, was: usize, is: usize) {
        (self.new_of[was], self.old_of[is]) = (Some(is), Some(was));
    }
}

/// Takes a column for renamed if it has the place of one that is gone, and most of its cells.
fn pair_columns(
    (old, was): (&mut Version<'_>, usize),
    (new, is): (&Version<'_>, usize),
    pairs: &mut Pairs,
) {
    let of_kind = |version: &Version<'_>, table: usize, kind: Kind| -> Vec<usize> {
        version
            .children(table)
            .iter()
            .copied()
            .filter(|at| version.records[*at].kind == kind)
            .collect()
    };
    let (before, after) = (of_kind(old, was, Kind::Column), of_kind(new, is, Kind::Column));
    let (old_rows, new_rows) = (of_kind(old, was, Kind::Row), of_kind(new, is, Kind::Row));
    for (&lost, &gained) in before.iter().zip(&after) {
        let (from, to) = (old.records[lost].name.clone(), &new.records[gained].name);
        if after.iter().any(|at| new.records[*at].name == from)
            || before.iter().any(|at| old.records[*at].name == *to)
        {
            continue;
        }
        let cells = |version: &Version<'_>, rows: &[usize], name: &str| -> FxHashSet<String> {
            rows.iter()
                .filter_map(|at| Some(version.records[*at].fields.get(name)?.to_string()))
                .collect()
        };
        let (old_cells, new_cells) = (cells(old, &old_rows, &from), cells(new, &new_rows, to));
        if old_cells.intersection(&new_cells).count() * 2 >= old_cells.len().max(new_cells.len()) {
            pairs.join(lost, gained);
            for &row in &old_rows {
                let renamed = old.records[row].fields.iter().map(|(name, value)| {
                    (if name == from { to.as_str() } else { name }, value.clone())
                });
                old.records[row].to_mut().fields = renamed.collect();
            }
        }
    }
}

impl Family<'_> {
    fn pair_all(&mut self) {
        self.by_key(|version, at| Some((version.slot(at).to_owned(), version.content(at))));
        self.by_key(|version, at| Some((version.own_id(at)?, version.slot(at).to_owned())));
        self.by_name();
        self.by_key(|version, at| {
            version.content_without_name(at).filter(|_| version.own_id(at).is_none())
        });
        self.by_place();
        self.by_members();
    }

    /// Pairs the records of one kind that have the same key, in their order.
    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&Version<'_>, usize) -> Option<K>) {
        if self.lost.is_empty() || self.gained.is_empty() {
            return;
        }
        let key =
            |version: &Version<'_>, at: usize| Some((version.records[at].kind, key(version, at)?));
        let mut known: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for &was in &self.lost {
            key(self.old, was)
                .into_iter()
                .for_each(|key| known.entry(key).or_default().push_back(was));
        }
        for &is in &self.gained {
            let was = key(self.new, is).and_then(|key| known.get_mut(&key)?.pop_front());
            was.into_iter().for_each(|was| self.pairs.join(was, is));
        }
        self.drop_paired();
    }

    fn drop_paired(&mut self) {
        self.lost.retain(|at| self.pairs.new_of[*at].is_none());
        self.gained.retain(|at| self.pairs.old_of[*at].is_none());
    }

    /// Groups the records that may be paired by guessing. Objects with other ids are other objects.
    fn groups<K: Hash + Eq>(&self, key: impl Fn(&Version<'_>, usize) -> K) -> Vec<[Vec<usize>; 2]> {
        let mut groups: IndexMap<(Kind, K), [Vec<usize>; 2]> = IndexMap::new();
        for (side, (version, members)) in
            [(self.old, &self.lost), (self.new, &self.gained)].into_iter().enumerate()
        {
            for &at in members {
                let kind = version.records[at].kind;
                if kind == Kind::Component || version.own_id(at).is_none() {
                    groups.entry((kind, key(version, at))).or_default()[side].push(at);
                }
            }
        }
        groups.into_values().collect()
    }

    /// Pairs namesakes by the values that they share, and the rest in their order.
    fn by_name(&mut self) {
        for [mut lost, mut gained] in self.groups(|version, at| version.slot(at).to_owned()) {
            if (2..=MAX_COMPARISONS).contains(&(lost.len() * gained.len())) {
                let all = lost.iter().flat_map(|was| gained.iter().map(move |is| (*was, *is)));
                let mut alike: Vec<_> = all
                    .filter_map(|(was, is)| Some((self.differences(was, is)?, was, is)))
                    .collect();
                alike.sort_unstable();
                for (_, was, is) in alike {
                    if self.pairs.new_of[was].is_none() && self.pairs.old_of[is].is_none() {
                        self.pairs.join(was, is);
                    }
                }
                lost.retain(|at| self.pairs.new_of[*at].is_none());
                gained.retain(|at| self.pairs.old_of[*at].is_none());
            }
            if lost.len() == gained.len()
                || lost.first().is_some_and(|at| !self.old.slot(*at).is_empty())
            {
                lost.into_iter().zip(gained).for_each(|(was, is)| self.pairs.join(was, is));
            }
        }
        self.drop_paired();
    }

    /// In how many values two records differ, unless they differ in most.
    fn differences(&self, was: usize, is: usize) -> Option<usize> {
        let (before, after) =
            (fields::values(&self.old.records[was]), fields::values(&self.new.records[is]));
        let shared = before.iter().filter(|value| after.contains(value)).count();
        let all = before.len().max(after.len());
        (shared * 2 >= all).then_some(all - shared)
    }

    /// Takes a small record for renamed if it follows the same sibling, and differs only in its name.
    fn by_place(&mut self) {
        let small = |version: &Version<'_>, at: usize| {
            let is_free = version.records[at].kind != Kind::Row && version.own_id(at).is_none();
            let siblings = version.children(version.parent(at)?);
            let before =
                siblings.binary_search(&at).ok()?.checked_sub(1).map(|place| siblings[place]);
            is_free.then(|| (version.records[at].kind, version.text_without_name(at), before))
        };
        let gained: FxHashMap<_, usize> =
            self.gained.iter().filter_map(|is| Some((small(self.new, *is)?, *is))).collect();
        for &was in &self.lost {
            let key = small(self.old, was).and_then(|(kind, text, before)| {
                Some((
                    kind,
                    text,
                    before.map_or(Some(None), |before| self.pairs.new_of[before].map(Some))?,
                ))
            });
            key.and_then(|key| gained.get(&key))
                .into_iter()
                .for_each(|is| self.pairs.join(was, *is));
        }
        self.drop_paired();
    }

    /// Takes a record for renamed and edited if it is the only one of its kind that was gained, only
    /// one was lost, and most children of the two have the same names.
    fn by_members(&mut self) {
        for [lost, gained] in self.groups(|_, _| ()) {
            let (&[was], &[is]) = (&lost[..], &gained[..]) else { continue };
            let names = |version: &Version<'_>, at: usize| -> FxHashSet<String> {
                version
                    .children(at)
                    .iter()
                    .map(|child| version.records[*child].name.clone())
                    .collect()
            };
            let (before, after) = (names(self.old, was), names(self.new, is));
            if before.intersection(&after).count() * 2 > before.len().max(after.len()) {
                self.pairs.join(was, is);
            }
        }
    }
}
