//! Changes to files that queries can see before they are written.

use std::sync::Arc;

use super::{AskOptions, Audience, Project, Strictness, locate};
use crate::edit::{self, Changeset, Journal, Place, Text};
use crate::link::Linker;
use crate::record::{Problem, path};
use crate::store::{Layered, Snapshot, Store};
use crate::sync::{draft_file, draft_folder};
use crate::util::error::{Error, Result};

const JOURNAL_FILE: &str = "edit-journal";
const UNDO_FILE: &str = "last-edit";

impl Project {
    /// Restores the files of the last edit or applied run, unless they have changed since. Gives their paths.
    pub fn undo_edit(&self) -> Result<Vec<String>> {
        self.with_journal(|journal| journal.undo())
    }

    pub(crate) fn write_files(&self, changes: &Changeset) -> Result<()> {
        self.with_journal(|journal| journal.write(changes))
    }

    /// Deals with a write that a killed process left unfinished. Gives what the user has to know.
    pub(super) fn recover_edit(&self) -> Option<String> {
        if !self.index_dir.join(JOURNAL_FILE).exists() {
            return None;
        }
        self.journal().and_then(|journal| journal.recover()).unwrap_or_else(|error| {
            Some([error.message].into_iter().chain(error.hint).collect::<Vec<_>>().join("; "))
        })
    }

    fn with_journal<T>(&self, work: impl FnOnce(&Journal<'_>) -> Result<T>) -> Result<T> {
        let journal = self.journal()?;
        journal.recover()?.inspect(|outcome| self.listener.warn(outcome));
        work(&journal)
    }

    fn journal(&self) -> Result<Journal<'_>> {
        let undo_file = self.kept_file()?.with_file_name(UNDO_FILE);
        Journal::lock(
            self.index_dir.join(JOURNAL_FILE),
            undo_file,
            Box::new(|path| self.place_of(path)),
        )
    }

    /// Options with which a request sees the project as if the changes were on disk.
    pub(crate) fn seeing(&self, changes: &Changeset) -> AskOptions {
        let mut drafts = Vec::new();
        let mut folders = std::collections::BTreeSet::new();
        for file in changes.files() {
            drafts.push(Arc::new(draft_file(&self.extractors, &file.path, &file.new.0)));
            folders.extend(
                path::ancestors(&file.path)
                    .filter(|folder| !self.scanner.disk_path(folder).exists()),
            );
        }
        drafts.extend(
            folders.into_iter().map(|folder| Arc::new(draft_folder(&self.extractors, folder))),
        );
        AskOptions { drafts, ..AskOptions::default() }
    }

    /// The newest revision with its summaries, and any drafts over it.
    pub(super) fn snapshot_for(
        &self,
        store: &dyn Store,
        options: &AskOptions,
    ) -> Result<Box<dyn Snapshot>> {
        let base = self.snapshot(store)?;
        Ok(if options.drafts.is_empty() {
            base
        } else {
            Box::new(Layered::new(base, &options.drafts)?)
        })
    }

    /// Catches up, and lets `work` follow the links of one revision.
    pub(crate) fn look<T>(
        &self,
        options: &AskOptions,
        work: impl Fn(&Linker<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_store(!options.no_sync, |store| {
            self.catch_up(store, !options.no_sync)?;
            let snapshot = self.snapshot_for(store, options)?;
            let linker = self.linker(snapshot.as_ref(), options)?;
            let outcome = work(&linker);
            linker.graph.finish()?;
            outcome
        })
    }

    pub(crate) fn place_of(&self, typed: &str) -> Result<Place> {
        if !self.is_checkout {
            return Err(Error::new("refused-path", "there is no checkout here, only a store")
                .hint("name one with -C DIR"));
        }
        let config = locate::user_config_file().and_then(|file| std::path::absolute(file).ok());
        let own =
            [Some(self.index_dir.clone()), locate::user_views_dir(), locate::data_dir(), config]
                .into_iter()
                .flatten();
        let own = own
            .map(|place| dunce::canonicalize(&place).unwrap_or(place))
            .filter(|place| !self.root.starts_with(place));
        Place::of(typed, &self.scanner, &own.collect::<Vec<_>>())
    }

    /// `None` for a file that is neither among the changes nor on disk.
    pub(crate) fn bytes_at(&self, place: &Place, changes: &Changeset) -> Result<Option<Vec<u8>>> {
        changes
            .get(&place.path)
            .map_or_else(|| edit::read(&place.on_disk), |staged| Ok(Some(staged.to_vec())))
    }

    pub(crate) fn text_of(&self, place: &Place, bytes: &[u8]) -> Result<Text> {
        let is_table = ["csv", "tsv", "tab"]
            .contains(&path::extension(&place.path).to_ascii_lowercase().as_str());
        let decode = if is_table { Text::decode_table } else { Text::decode };
        decode(bytes, self.extractors.encoding_of(&place.path))
            .map_err(|cause| edit::refused(format!("{}: {cause}", place.path)))
    }

    /// The bytes of a new text file: UTF-8, unless a glob in the settings names its encoding.
    pub(crate) fn encode_new(&self, place: &Place, text: &str) -> Result<Vec<u8>> {
        Text::decode(b"", self.extractors.encoding_of(&place.path))
            .and_then(|empty| empty.encode(text))
            .map_err(|cause| edit::refused(format!("{}: {cause}", place.path)))
    }

    pub(crate) fn diff(&self, changes: &Changeset) -> String {
        changes.diff(|path| self.extractors.encoding_of(path))
    }

    /// What `check` would find after the changes and does not find now, and where their own files do not parse.
    pub(crate) fn new_problems(
        &self,
        changes: &Changeset,
        audience: Audience,
    ) -> Result<Vec<Problem>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let problems = |options: AskOptions| {
            let options = AskOptions { audience, ..options };
            let mut all = self
                .check(Strictness::Normal, &AskOptions { limit: Some(0), ..options.clone() })?
                .results;
            all.extend(self.look(&options, |linker| {
                let files =
                    changes.files().iter().filter_map(|file| linker.graph.at_path(&file.path));
                let own = files.flat_map(|file| file.file().problems.clone());
                Ok(own.filter(|problem| problem.code == "partly-parsed").collect::<Vec<_>>())
            })?);
            Ok::<_, Error>(all)
        };
        let (before, mut after) =
            (problems(AskOptions::default())?, problems(self.seeing(changes))?);
        after.retain(|new| {
            !before.iter().any(|old| (&old.path, &old.message) == (&new.path, &new.message))
        });
        Ok(after)
    }
}
