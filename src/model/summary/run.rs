//! One pass over a project. Only a few files are in memory at a time, and what is known of the rest
//! is one [`FileState`] each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::author::Author;
use super::input::Name;
use super::node::State;
use super::recipe::Recipe;
use super::settle::{Mode, Settler};
use super::store::{FileState, SummaryStore, Update};
use super::tree::Tree;
use super::{Result, batch};
use crate::record::{FileEntry, Format, path};
use crate::store::Snapshot;

/// Files are finished in groups of about so many records: enough to fill the requests, and few
/// enough that a run which is cut short leaves whole files, not functions alone.
const RECORDS_AT_ONCE: u32 = 400;

pub struct Run<'a> {
    snapshot: &'a dyn Snapshot,
    settler: Settler<'a>,
    /// What is in each folder.
    contents: FxHashMap<&'a str, Vec<&'a FileEntry>>,
    files: Vec<&'a FileEntry>,
    /// The deepest come first.
    folders: BTreeMap<Reverse<usize>, Vec<&'a FileEntry>>,
    states: FxHashMap<String, FileState>,
}

#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub objects: u64,
    pub summarised: u64,
    pub outdated: u64,
    pub withheld_files: u64,
}

impl<'a> Run<'a> {
    /// Finds the summaries that there are for `entries`, the files of the snapshot. No model is
    /// asked.
    pub fn survey(
        snapshot: &'a dyn Snapshot,
        entries: &'a [FileEntry],
        shelf: &'a SummaryStore,
        recipe: &'a Recipe,
        mode: Mode,
    ) -> Result<Run<'a>> {
        let mut run = Run {
            snapshot,
            settler: Settler { shelf, recipe, mode },
            contents: FxHashMap::default(),
            files: Vec::new(),
            folders: BTreeMap::new(),
            states: FxHashMap::default(),
        };
        let mut known: FxHashMap<_, _> =
            shelf.files()?.into_iter().map(|state| (state.path.clone(), state)).collect();
        for entry in entries.iter().filter(|entry| entry.format != Format::Sidecar) {
            let depth =
                if entry.path == path::ROOT { 0 } else { path::ancestors(&entry.path).count() };
            if depth > 0 {
                let folder = if depth == 1 { path::ROOT } else { path::folder(&entry.path) };
                run.contents.entry(folder).or_default().push(entry);
            }
            match entry.unread {
                _ if entry.is_folder() => {
                    run.folders.entry(Reverse(depth)).or_default().push(entry)
                }
                None => run.files.push(entry),
                Some(_) => continue,
            }
            run.states.extend(known.remove_entry(&entry.path));
        }
        for (path, gone) in known.into_iter().filter(|_| mode.attaches) {
            let detach = shelf
                .attachments_in(&path)?
                .into_iter()
                .map(|attachment| attachment.record)
                .collect();
            shelf.apply(
                Update { path, attach: Vec::new(), detach, state: None },
                gone.stamp.is_some(),
            )?;
        }
        let is_known = |file: &FileEntry| {
            run.states.get(&file.path).is_some_and(|state| run.settler.holds(state, file))
        };
        run.refresh(run.files.iter().copied().filter(|file| !is_known(file)).collect())?;
        Ok(run)
    }

    pub fn coverage(&self) -> Coverage {
        self.states.values().fold(Coverage::default(), |sum, state| Coverage {
            objects: sum.objects + state.objects as u64,
            summarised: sum.summarised + state.summarised as u64,
            outdated: sum.outdated + state.outdated as u64,
            withheld_files: sum.withheld_files + u64::from(state.is_withheld),
        })
    }

    /// Looks once more at the files that lack summaries, which others may have written since.
    pub fn look_again(&mut self) -> Result<()> {
        self.refresh(self.unfinished())
    }

    fn unfinished(&self) -> Vec<&'a FileEntry> {
        let is_unfinished = |file: &&FileEntry| {
            let state = &self.states[&file.path];
            state.summarised < state.objects
        };
        self.files.iter().copied().filter(is_unfinished).collect()
    }

    /// Updates the states of `files`, and then those of all folders from the deepest up.
    fn refresh(&mut self, files: Vec<&'a FileEntry>) -> Result<()> {
        self.look_at(&files)?;
        self.folders.clone().into_values().try_for_each(|folders| self.look_at(&folders))
    }

    /// Leaves some files for a later run.
    pub fn pass_over(&mut self, waits: &dyn Fn(&str) -> bool) {
        self.files.retain(|file| !waits(&file.path));
    }

    /// Has the missing summaries written, until the author stops. `on_progress` gets the done and
    /// the total.
    pub fn fill(
        &mut self,
        author: &dyn Author,
        on_progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<()> {
        let start = self.coverage();
        let total = start.objects - start.summarised;
        if total == 0 {
            return Ok(());
        }
        let done = AtomicU64::new(0);
        let on_done = |more: usize| {
            on_progress(
                (done.fetch_add(more as u64, Ordering::Relaxed) + more as u64).min(total),
                total,
            )
        };
        on_done(0);
        for group in self.unfinished_groups()?.into_iter().take_while(|_| !author.has_stopped()) {
            self.finish(&group, author, &on_done)?;
            // Objects that share a summary were not counted above.
            done.fetch_max(
                self.coverage().summarised.saturating_sub(start.summarised),
                Ordering::Relaxed,
            );
            on_done(0);
        }
        // Even after a stop, since a folder's summary may be there already.
        self.folders
            .clone()
            .into_values()
            .try_for_each(|folders| self.finish(&folders, author, &on_done))?;
        if !author.has_stopped() {
            on_progress(total, total);
        }
        Ok(())
    }

    /// The studio's own files come first, and among them those with the most referenced objects.
    fn unfinished_groups(&self) -> Result<Vec<Vec<&'a FileEntry>>> {
        let weigh = |file: &&'a FileEntry| Ok((self.read(file)?.weight(self.snapshot)?, *file));
        let mut files: Vec<_> = self.unfinished().par_iter().map(weigh).collect::<Result<_>>()?;
        files.sort_by(|one, other| {
            one.1.origin.cmp(&other.1.origin).then(other.0.total_cmp(&one.0))
        });
        let (mut groups, mut records): (Vec<Vec<&FileEntry>>, u32) = (Vec::new(), 0);
        for (_, file) in files {
            records += file.record_count();
            match groups
                .last_mut()
                .filter(|group| records <= RECORDS_AT_ONCE && group[0].origin == file.origin)
            {
                Some(group) => group.push(file),
                None => {
                    groups.push(vec![file]);
                    records = file.record_count();
                }
            }
        }
        Ok(groups)
    }

    /// Each round asks for the objects whose parts the round before has summarised.
    fn finish(
        &mut self,
        files: &[&'a FileEntry],
        author: &dyn Author,
        on_done: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let mut trees = files.iter().map(|file| self.read(file)).collect::<Result<Vec<_>>>()?;
        loop {
            for tree in &mut trees {
                self.settler.advance(tree)?;
                let state = self.settler.settle(tree, self.states.get(&tree.file.path))?;
                self.states.insert(state.path.clone(), state);
            }
            let batches = batch::plan(
                &trees,
                |shape| self.settler.wants(shape),
                self.settler.recipe,
                self.snapshot,
            )?;
            if batches.is_empty() || author.has_stopped() {
                return Ok(());
            }
            let answers = author.write(&batches, on_done)?;
            // Others hold all that is left.
            if answers.is_empty() {
                return Ok(());
            }
            for node in trees.iter_mut().flat_map(|tree| &mut tree.nodes) {
                if let State::Missing(key) = &node.state
                    && let Some(answer) = answers.get(key)
                {
                    node.state =
                        answer.clone().map_or(State::Failed, |gist| State::Done(key.clone(), gist));
                }
            }
        }
    }

    fn look_at(&mut self, files: &[&'a FileEntry]) -> Result<()> {
        let look = |file: &&'a FileEntry| {
            let mut tree = self.read(file)?;
            self.settler.advance(&mut tree)?;
            self.settler.settle(&tree, self.states.get(&file.path))
        };
        let states = files.par_iter().map(look).collect::<Result<Vec<_>>>()?;
        self.states.extend(states.into_iter().map(|state| (state.path.clone(), state)));
        Ok(())
    }

    fn read(&self, file: &'a FileEntry) -> Result<Tree<'a>> {
        let mut tree = Tree::read(self.snapshot, file, self.settler.recipe)?;
        if file.is_folder() {
            let (mut contents, mut others, mut has_pending) = (Vec::new(), BTreeSet::new(), false);
            for inner in self.contents.get(file.path.as_str()).into_iter().flatten() {
                let state = self.states.get(&inner.path);
                has_pending |= state.is_some_and(|state| state.is_pending);
                match state.and_then(|state| state.gist.clone()) {
                    Some(gist) => contents.push((
                        Name { text: path::file_name(&inner.path).into(), is_by_place: true },
                        Some(gist),
                    )),
                    // By their sort alone, so that one more picture costs no request.
                    None if inner.unread.is_some()
                        && !self.settler.recipe.schemas.is_private(inner) =>
                    {
                        others.insert(path::extension(&inner.path).to_lowercase());
                    }
                    None => {}
                }
            }
            let others = others.into_iter().filter(|ending| !ending.is_empty());
            contents.extend(others.map(|ending| {
                (Name { text: format!(".{ending} files"), is_by_place: false }, None)
            }));
            tree.hold(contents, has_pending);
        }
        Ok(tree)
    }
}
