//! Matches the records of one file with stored summaries, and attaches those to them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::node::State;
use super::recipe::Recipe;
use super::schema::SummarySchema;
use super::store::{Attachment, FileState, SummaryStore, Update};
use super::tree::Tree;
use super::{Result, short_digest};
use crate::record::FileEntry;

const KEYS_PER_LOOKUP: usize = 500;

/// Looks up and attaches the summaries of one recipe.
pub struct Attacher<'a> {
    pub store: &'a SummaryStore,
    pub recipe: &'a Recipe,
    pub mode: Mode,
}

/// The options of a run.
#[derive(Clone, Copy)]
pub struct Mode {
    /// Whether a record gets its own summary even when its parent's summary covers it.
    pub wants_covered: bool,
    /// Whether attachments are written, or only counted.
    pub attaches: bool,
}

impl Attacher<'_> {
    /// Whether records with this schema should have a summary.
    pub fn wants(&self, schema: &SummarySchema) -> bool {
        self.mode.wants_covered || !schema.is_covered
    }

    /// Whether a stored state still applies to a file.
    pub fn holds(&self, state: &FileState, file: &FileEntry) -> bool {
        state.version == file.version && state.recipe == self.recipe_stamp()
    }

    fn recipe_stamp(&self) -> i64 {
        self.recipe.hash ^ i64::from(self.mode.wants_covered)
    }

    /// Computes the key of every record that is ready, from the leaves up, and looks up the stored
    /// summaries.
    pub fn advance(&self, tree: &mut Tree<'_>) -> Result<()> {
        let mut levels: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for index in
            (0..tree.nodes.len()).filter(|index| matches!(tree.nodes[*index].state, State::Waiting))
        {
            levels.entry(Reverse(tree.outline.ancestors(index).count())).or_default().push(index);
        }
        for level in levels.values().flat_map(|level| level.chunks(KEYS_PER_LOOKUP)) {
            let mut keyed = Vec::new();
            for index in
                level.iter().copied().filter(|index| tree.is_ready(*index)).collect::<Vec<_>>()
            {
                match tree.input(index, self.recipe) {
                    input if input.is_empty() => tree.nodes[index].state = State::Skipped,
                    input => {
                        keyed.push((index, self.recipe.key(&input, &tree.nodes[index].schema)))
                    }
                }
            }
            let found = self
                .store
                .summaries(&keyed.iter().map(|(_, key)| key.as_str()).collect::<Vec<_>>())?;
            for ((index, key), summary) in keyed.into_iter().zip(found) {
                tree.nodes[index].state = match summary {
                    Some(summary) => State::Done(key, summary.excerpt()),
                    None => tree.sole_summary(index).unwrap_or(State::Missing(key)),
                };
            }
        }
        Ok(())
    }

    /// Attaches the summaries that were found, and returns the file's new state. A record with no
    /// new summary keeps its old one, which is better than none.
    pub fn attach(&self, tree: &Tree<'_>, before: Option<&FileState>) -> Result<FileState> {
        let path = &tree.file.path;
        let old = self.store.attachments_in(path)?.into_iter();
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
            excerpt: own.excerpt().filter(|_| !own.schema.is_covered).cloned(),
        };
        let mut attach = Vec::new();
        for (node, place) in tree.nodes.iter().zip(&tree.outline.places) {
            let (was, is_done) = (old.remove(&node.id), node.excerpt().is_some());
            state.objects += i64::from(
                is_done || self.wants(&node.schema) && !matches!(node.state, State::Skipped),
            );
            state.summarised += i64::from(is_done);
            let (summary, content_hash) = match (&node.state, &was) {
                (State::Done(key, _), _) => (key.clone(), place.content_hash),
                (_, Some(was)) => (was.summary.clone(), was.content_hash),
                (_, None) => continue,
            };
            let is_outdated = content_hash != place.content_hash;
            state.outdated += i64::from(is_outdated);
            let stamp =
                short_digest(&[node.id.as_bytes(), summary.as_bytes(), &[u8::from(is_outdated)]]);
            state.stamp = Some(state.stamp.unwrap_or(0).wrapping_add(stamp));
            let now = Attachment {
                record: node.id.clone(),
                path: path.clone(),
                summary,
                content_hash,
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
            self.store.apply(update, is_stamp_new)?;
        }
        Ok(state)
    }
}
