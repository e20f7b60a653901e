//! Small operations on lists.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Keeps the items with the highest score.
pub fn retain_best<T, S: Ord>(items: &mut Vec<T>, score: impl Fn(&T) -> S) {
    let best = items.iter().map(&score).max();
    items.retain(|item| Some(score(item)) == best);
}

/// Adds the items that the list does not have yet. It is meant for short lists.
pub fn extend_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// Finds numbers by the hashes of their keys, in far less memory than a map takes. The caller has to
/// check what it gets, since two keys may have one hash.
pub struct HashIndex(Vec<(u64, u32)>);

impl HashIndex {
    /// The numbers that were given with a key, in order.
    pub fn get(&self, key: impl Hash) -> impl Iterator<Item = u32> {
        let hash = FxBuildHasher.hash_one(key);
        let rest = &self.0[self.0.partition_point(|(own, _)| *own < hash)..];
        rest.iter().take_while(move |(own, _)| *own == hash).map(|(_, number)| *number)
    }
}

impl<Key: Hash> FromIterator<(Key, u32)> for HashIndex {
    fn from_iter<I: IntoIterator<Item = (Key, u32)>>(entries: I) -> HashIndex {
        let hashed = entries.into_iter().map(|(key, number)| (FxBuildHasher.hash_one(key), number));
        let mut hashed: Vec<_> = hashed.collect();
        hashed.sort_unstable();
        hashed.dedup();
        HashIndex(hashed)
    }
}
