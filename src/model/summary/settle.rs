//! Matches the records of one file with the summaries on the shelf.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::node::State;
use super::recipe::Recipe;
use super::schema::Shape;
use super::store::{Attachment, FileState, SummaryStore, Update};
use super::tree::Tree;
use super::{Result, short_digest};
use crate::record::FileEntry;

const KEYS_AT_ONCE: usize = 500;

pub struct Settler<'a> {
    pub shelf: &'a SummaryStore,
    pub recipe: &'a Recipe,
    pub mode: Mode,
}

#[derive(Clone, Copy)]
pub struct Mode {
    /// Whether records that their parent's summary covers get their own too.
    pub wants_covered: bool,
    /// Whether attachments are written, or only counted.
    pub attaches: bool,
}

impl Settler<'_> {
    pub fn wants(&self, shape: &Shape) -> bool {
        self.mode.wants_covered || !shape.is_covered
    }

    /// Whether a state is still true of a file.
    pub fn holds(&self, state: &FileState, file: &FileEntry) -> bool {
        state.version == file.version && state.recipe == self.recipe_stamp()
    }

    fn recipe_stamp(&self) -> i64 {
        self.recipe.hash ^ i64::from(self.mode.wants_covered)
    }

    /// Works out the key of every record that is ready, from the leaves up, and takes the summaries
    /// that there are.
    pub fn advance(&self, tree: &mut Tree<'_>) -> Result<()> {
        let mut levels: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for index in
            (0..tree.nodes.len()).filter(|index| matches!(tree.nodes[*index].state, State::Waiting))
        {
            levels.entry(Reverse(tree.outline.ancestors(index).count())).or_default().push(index);
        }
        for level in levels.values().flat_map(|level| level.chunks(KEYS_AT_ONCE)) {
            let mut keyed = Vec::new();
            for index in
                level.iter().copied().filter(|index| tree.is_ready(*index)).collect::<Vec<_>>()
            {
                match tree.input(index, self.recipe) {
                    input if input.is_empty() => tree.nodes[index].state = State::Skipped,
                    input => keyed.push((index, self.recipe.key(&input, &tree.nodes[index].shape))),
                }
            }
            let found = self
                .shelf
                .summaries(&keyed.iter().map(|(_, key)| key.as_str()).collect::<Vec<_>>())?;
            for ((index, key), summary) in keyed.into_iter().zip(found) {
                tree.nodes[index].state = match summary {
                    Some(summary) => State::Done(key, summary.gist()),
                    None => State::Missing(key),
                };
            }
        }
        Ok(())
    }

    /// Attaches what was found. A record with no new summary keeps its old one, which beats none.
    pub fn settle(&self, tree: &Tree<'_>, before: Option<&FileState>) -> Result<FileState> {
        let path = &tree.file.path;
        let old = self.shelf.attachments_in(path)?.into_iter();
        let mut old: FxHashMap<String, Attachment> =
            old.map(|found| (found.record.clone(), found)).collect();
        let own = &tree.nodes[0];
        let mut state = FileState {
            path: path.clone(),
            version: tree.file.version,
            recipe: self.recipe_stamp(),
            stamp: None,
            objects: 0,
            summarised: 0,
            outdated: 0,
            is_withheld: tree.is_withheld,
            is_pending: own.is_pending(),
            gist: own.gist().filter(|_| !own.shape.is_covered).cloned(),
        };
        let mut attach = Vec::new();
        for (node, place) in tree.nodes.iter().zip(&tree.outline.places) {
            let (was, is_done) = (old.remove(&node.id), node.gist().is_some());
            state.objects += i64::from(
                is_done || self.wants(&node.shape) && !matches!(node.state, State::Skipped),
            );
            state.summarised += i64::from(is_done);
            let (summary, basis) = match (&node.state, &was) {
                (State::Done(key, _), _) => (key.clone(), place.basis),
                (_, Some(was)) => (was.summary.clone(), was.basis),
                (_, None) => continue,
            };
            let is_outdated = basis != place.basis;
            state.outdated += i64::from(is_outdated);
            let stamp =
                short_digest(&[node.id.as_bytes(), summary.as_bytes(), &[u8::from(is_outdated)]]);
            state.stamp = Some(state.stamp.unwrap_or(0).wrapping_add(stamp));
            let now = Attachment {
                record: node.id.clone(),
                path: path.clone(),
                summary,
                basis,
                is_outdated,
            };
            attach.extend(Some(now).filter(|now| was.as_ref() != Some(now)));
        }
        if self.mode.attaches && (before != Some(&state) || !attach.is_empty() || !old.is_empty()) {
            let is_stamp_new = before.and_then(|before| before.stamp) != state.stamp;
            let update = Update {
                path: path.clone(),
                attach,
                detach: old.into_keys().collect(),
                state: Some(state.clone()),
            };
            self.shelf.apply(update, is_stamp_new)?;
        }
        Ok(state)
    }
}
