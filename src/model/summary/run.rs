//! One pass of summarising over a project. Only a few files are in memory at a time, and each of
//! the others is represented by its [`FileState`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::attach::{Attacher, Mode};
use super::author::Summarizer;
use super::input::Name;
use super::node::State;
use super::recipe::Recipe;
use super::store::{FileState, SummaryStore, Update};
use super::tree::{Known, Tree};
use super::{Result, batch};
use crate::record::{FileEntry, Format, path};
use crate::store::Snapshot;

/// Files are finished in groups of about this many records. That is enough to fill the requests,
/// and few enough that an interrupted run leaves whole files summarised, not only their functions.
const RECORDS_PER_GROUP: u32 = 1600;

/// The state of one pass over a snapshot.
pub struct Run<'a> {
    snapshot: &'a dyn Snapshot,
    attacher: Attacher<'a>,
    /// The files and folders directly inside each folder.
    contents: FxHashMap<&'a str, Vec<&'a FileEntry>>,
    files: Vec<&'a FileEntry>,
    /// The folders by depth, deepest first.
    folders: BTreeMap<Reverse<usize>, Vec<&'a FileEntry>>,
    states: FxHashMap<String, FileState>,
    /// Tells what links say about the records of some files, for the model to read.
    pub look_up: Option<&'a LookUp<'a>>,
}

/// Returns what is known about the records of each file.
pub type LookUp<'a> = dyn Fn(&[&FileEntry]) -> Result<Vec<Known>> + Sync + 'a;

/// How many records have summaries.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    /// The records that should have a summary.
    pub objects: u64,
    /// The records that have a current summary.
    pub summarised: u64,
    /// The records that have changed since their summary was written.
    pub outdated: u64,
    /// The files that are never sent, because they seem to hold credentials.
    pub withheld_files: u64,
}

impl<'a> Run<'a> {
    /// Finds the stored summaries for `entries`, the files of the snapshot. No model is asked.
    pub fn survey(
        snapshot: &'a dyn Snapshot,
        entries: &'a [FileEntry],
        store: &'a SummaryStore,
        recipe: &'a Recipe,
        mode: Mode,
    ) -> Result<Run<'a>> {
        let mut run = Run {
            snapshot,
            attacher: Attacher { store, recipe, mode },
            contents: FxHashMap::default(),
            files: Vec::new(),
            folders: BTreeMap::new(),
            states: FxHashMap::default(),
            look_up: None,
        };
        let mut known: FxHashMap<_, _> =
            store.files()?.into_iter().map(|state| (state.path.clone(), state)).collect();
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
            let detach = store
                .attachments_in(&path)?
                .into_iter()
                .map(|attachment| attachment.record)
                .collect();
            store.apply(
                Update { path, attach: Vec::new(), detach, state: None },
                gone.stamp.is_some(),
            )?;
        }
        let is_known = |file: &FileEntry| {
            run.states.get(&file.path).is_some_and(|state| run.attacher.holds(state, file))
        };
        run.refresh(run.files.iter().copied().filter(|file| !is_known(file)).collect())?;
        Ok(run)
    }

    /// Adds up the counts of all files and folders.
    pub fn coverage(&self) -> Coverage {
        self.states.values().fold(Coverage::default(), |sum, state| Coverage {
            objects: sum.objects + state.objects as u64,
            summarised: sum.summarised + state.summarised as u64,
            outdated: sum.outdated + state.outdated as u64,
            withheld_files: sum.withheld_files + u64::from(state.is_withheld),
        })
    }

    /// Re-examines the files that lack summaries, which other workers may have written since.
    pub fn refresh_unfinished(&mut self) -> Result<()> {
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
        self.examine(&files)?;
        self.folders.clone().into_values().try_for_each(|folders| self.examine(&folders))
    }

    /// Leaves the files whose paths pass `waits` for a later run.
    pub fn pass_over(&mut self, waits: &dyn Fn(&str) -> bool) {
        self.files.retain(|file| !waits(&file.path));
    }

    /// Has the missing summaries written, until the author stops. `on_progress` receives the number
    /// of objects done and the total.
    pub fn fill(
        &mut self,
        author: &dyn Summarizer,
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
        // Folders are visited even after a stop, since a folder's summary may be stored already.
        self.folders
            .clone()
            .into_values()
            .try_for_each(|folders| self.finish(&folders, author, &on_done))?;
        if !author.has_stopped() {
            on_progress(total, total);
        }
        Ok(())
    }

    /// Groups the files that lack summaries. The studio's own files come first, and among them
    /// those with the most referenced objects.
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
                .filter(|group| records <= RECORDS_PER_GROUP && group[0].origin == file.origin)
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

    /// Summarises some files in rounds. Each round asks for the objects whose parts the round
    /// before has summarised.
    fn finish(
        &mut self,
        files: &[&'a FileEntry],
        author: &dyn Summarizer,
        on_done: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let mut trees = files.iter().map(|file| self.read(file)).collect::<Result<Vec<_>>>()?;
        let known = self.look_up.map_or(Ok(Vec::new()), |look_up| look_up(files))?;
        trees.iter_mut().zip(known).for_each(|(tree, known)| tree.known = known);
        loop {
            for tree in &mut trees {
                self.attacher.advance(tree)?;
                let state = self.attacher.attach(tree, self.states.get(&tree.file.path))?;
                self.states.insert(state.path.clone(), state);
            }
            let batches = batch::plan(
                &trees,
                |schema| self.attacher.wants(schema),
                self.attacher.recipe,
                self.snapshot,
            )?;
            if batches.is_empty() || author.has_stopped() {
                return Ok(());
            }
            let answers = author.write(&batches, on_done)?;
            // Other workers hold the leases on everything that is left.
            if answers.is_empty() {
                return Ok(());
            }
            for node in trees.iter_mut().flat_map(|tree| &mut tree.nodes) {
                if let State::Missing(key) = &node.state
                    && let Some(answer) = answers.get(key)
                {
                    node.state = answer
                        .clone()
                        .map_or(State::Failed, |excerpt| State::Done(key.clone(), excerpt));
                }
            }
        }
    }

    fn examine(&mut self, files: &[&'a FileEntry]) -> Result<()> {
        let look = |file: &&'a FileEntry| {
            let mut tree = self.read(file)?;
            self.attacher.advance(&mut tree)?;
            self.attacher.attach(&tree, self.states.get(&file.path))
        };
        let states = files.par_iter().map(look).collect::<Result<Vec<_>>>()?;
        self.states.extend(states.into_iter().map(|state| (state.path.clone(), state)));
        Ok(())
    }

    fn read(&self, file: &'a FileEntry) -> Result<Tree<'a>> {
        let mut tree = Tree::read(self.snapshot, file, self.attacher.recipe)?;
        if file.is_folder() {
            let (mut contents, mut others, mut has_pending) = (Vec::new(), BTreeSet::new(), false);
            for inner in self.contents.get(file.path.as_str()).into_iter().flatten() {
                let state = self.states.get(&inner.path);
                has_pending |= state.is_some_and(|state| state.is_pending);
                match state.and_then(|state| state.excerpt.clone()) {
                    Some(excerpt) => contents.push((
                        Name { text: path::file_name(&inner.path).into(), is_by_location: true },
                        Some(excerpt),
                    )),
                    // Unread files are listed by extension only, so that one more picture costs no
                    // request.
                    None if inner.unread.is_some()
                        && !self.attacher.recipe.schemas.is_private(inner) =>
                    {
                        others.insert(path::extension(&inner.path).to_lowercase());
                    }
                    None => {}
                }
            }
            let others = others.into_iter().filter(|ending| !ending.is_empty());
            contents.extend(others.map(|ending| {
                (Name { text: format!(".{ending} files"), is_by_location: false }, None)
            }));
            tree.set_contents(contents, has_pending);
        }
        Ok(tree)
    }
}
