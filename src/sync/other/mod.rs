//! Other states of the project than the one on disk: a git revision, or another folder.
//!
//! Such a state is held as its difference from the working tree, which is indexed already. So only
//! the files that differ are read.

mod folder;
mod git;
mod revisions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::plan::folders_above;
use super::scan::{Marks, packs};
use super::{Syncer, draft_folder, read};
use crate::extract;
use crate::record::{FileEntry, Unread, UnreadCause};
use crate::store::{self, Draft, Layered};

pub use folder::folder;
pub use git::Git;
pub use revisions::revisions;

/// Two states to compare.
#[derive(Default)]
pub struct States {
    pub old: State,
    pub new: State,
    /// The files that differ between the two, in order.
    pub changed: Vec<String>,
    /// What could not be compared.
    pub notes: Vec<String>,
}

/// One state of the project.
#[derive(Default)]
pub struct State {
    /// What it is called in answers.
    pub name: String,
    /// The files that are not as in the working tree. One that the state lacks has no source.
    pub files: BTreeMap<String, Option<Source>>,
}

/// Where the contents of a file are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    File(PathBuf),
    /// The repository lacks them. The id tells one such version from another.
    Missing {
        id: String,
        why: &'static str,
    },
}

impl State {
    fn working_tree() -> State {
        State { name: "the working tree".into(), ..State::default() }
    }

    /// Whether the state has a file or folder at a path, if that may differ from the working tree.
    pub fn has(&self, path: &str) -> Option<bool> {
        let folder = format!("{path}/");
        let mut inside =
            self.files.range(folder.clone()..).take_while(|(own, _)| own.starts_with(&folder));
        self.files
            .get(path)
            .map(Option::is_some)
            .or_else(|| inside.any(|(_, source)| source.is_some()).then_some(true))
    }
}

impl Syncer<'_> {
    /// Returns a snapshot of each state. A file that is the same in both is read once.
    pub fn snapshots(&self, states: &States) -> store::Result<[Layered; 2]> {
        let mut known = FxHashMap::default();
        Ok([self.snapshot(&states.old, &mut known)?, self.snapshot(&states.new, &mut known)?])
    }

    fn snapshot(
        &self,
        state: &State,
        known: &mut FxHashMap<(String, Source), Arc<Draft>>,
    ) -> store::Result<Layered> {
        let base = self.store.snapshot()?;
        if state.files.is_empty() {
            return Layered::new(base, &[], &[]);
        }
        let indexed = base.versions()?.into_iter().map(|(path, _)| path).collect::<Vec<_>>();
        let old_folders = folders_above(indexed.iter());
        let present = state.files.iter().filter(|(_, source)| source.is_some());
        let mut found =
            self.scanner.admitted(&present.map(|(path, _)| path.as_str()).collect::<Vec<_>>());
        let kept = indexed.iter().filter(|path| {
            !state.files.contains_key(*path) && !old_folders.contains(path.as_str())
        });
        let paths: Vec<String> =
            kept.cloned().chain(found.iter().map(|(path, _)| (*path).to_owned())).collect();
        let folders: BTreeSet<&str> = folders_above(paths.iter());
        let packs = packs::find(
            paths.iter().map(String::as_str),
            folders.iter().copied(),
            &packs::verdicts(self.index_dir),
        );
        packs::mark_vendored(found.iter_mut().map(|(path, marks)| (*path, marks)), &packs);

        let read = found.into_par_iter().filter_map(|file| {
            let key = (file.0.to_owned(), state.files[file.0].clone()?);
            let draft =
                known.get(&key).cloned().unwrap_or_else(|| Arc::new(self.draft(file, &key.1)));
            Some((key, draft))
        });
        let read: Vec<_> = read.collect();
        let mut drafts: Vec<Arc<Draft>> = read.iter().map(|(_, draft)| Arc::clone(draft)).collect();
        known.extend(read);
        drafts.extend(
            folders
                .difference(&old_folders)
                .map(|folder| Arc::new(draft_folder(self.extractors, folder))),
        );
        let gone =
            state.files.keys().map(String::as_str).chain(old_folders.difference(&folders).copied());
        let gone = gone.filter(|path| !folders.contains(path));
        Layered::new(base, &drafts, &gone.map(String::from).collect::<Vec<_>>())
    }

    fn draft(&self, (path, marks): (&str, Marks), source: &Source) -> Draft {
        match source {
            Source::File(place) => {
                let (entry, extraction) =
                    read::extract_from(self.extractors, self.scanner.root(), (path, marks), place);
                Draft::new(entry, extraction)
            }
            Source::Missing { id, why } => {
                let extraction =
                    extract::unread_file(path, Unread::new(UnreadCause::LfsPointer, *why));
                let version = read::version(self.extractors, path, &[id.as_bytes()]);
                let entry = FileEntry::of(&extraction, version, marks.origin(false));
                Draft::new(
                    FileEntry { content: read::content_hash(0, id.as_bytes()), ..entry },
                    extraction,
                )
            }
        }
    }
}

/// Whether two files have the same bytes.
fn is_same_file(one: &Path, other: &Path) -> bool {
    let size = |file: &Path| file.metadata().ok().filter(|own| own.is_file()).map(|own| own.len());
    let hash = |file: &Path| {
        Some(blake3::Hasher::new().update_reader(std::fs::File::open(file).ok()?).ok()?.finalize())
    };
    size(one).is_some()
        && size(one) == size(other)
        && hash(one).is_some_and(|own| Some(own) == hash(other))
}
