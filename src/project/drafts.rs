//! Pending changes to files: lets queries see them before they are written, and writes them through
//! a journal, so that an edit is atomic and can be undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{AskOptions, Audience, Project, Strictness, locate};
use crate::check::Baseline;
use crate::edit::{self, Changeset, Journal, Place, Text};
use crate::record::code::PARTLY_PARSED;
use crate::record::{Problem, path};
use crate::sync::{draft_file, draft_folder};
use crate::util::error::{Error, Result};

const JOURNAL_FILE: &str = "edit-journal";
const UNDO_FILE: &str = "last-edit";

impl Project {
    /// Restores the files of the last edit or applied run, unless they have changed since. Returns
    /// their paths.
    pub fn undo_edit(&self) -> Result<Vec<String>> {
        self.recovered_journal()?.undo()
    }

    /// Writes all of the changes to disk, or none of them.
    pub(crate) fn write_files(&self, changes: &Changeset) -> Result<()> {
        self.recovered_journal()?.write(changes)
    }

    /// Cleans up after a write that a killed process left unfinished. Returns what the user has to
    /// know about that.
    pub(super) fn recover_edit(&self) -> Option<String> {
        if !self.storage.index_dir.join(JOURNAL_FILE).exists() {
            return None;
        }
        self.journal().and_then(|journal| journal.recover()).unwrap_or_else(|error| {
            Some(error.message + &error.hint.map(|hint| format!("; {hint}")).unwrap_or_default())
        })
    }

    /// Locks the journal, and first cleans up after any write that was interrupted.
    fn recovered_journal(&self) -> Result<Journal<'_>> {
        let journal = self.journal()?;
        journal.recover()?.inspect(|outcome| self.listener.warn(outcome));
        Ok(journal)
    }

    fn journal(&self) -> Result<Journal<'_>> {
        let undo_file = self.storage.kept_dir.required()?.join(UNDO_FILE);
        Journal::lock(
            self.storage.index_dir.join(JOURNAL_FILE),
            undo_file,
            Box::new(|path| self.place_of(path)),
        )
    }

    /// Returns options with which a request sees the project as if `changes` were on disk.
    pub(crate) fn with_pending(&self, changes: &Changeset) -> AskOptions {
        let mut drafts = Vec::new();
        let mut folders = BTreeSet::new();
        let mut gone = Vec::new();
        for file in changes.files() {
            let Some(bytes) = file.new_bytes() else {
                gone.push(file.path.clone());
                continue;
            };
            drafts.push(Arc::new(draft_file(&self.extractors, &file.path, bytes)));
            folders.extend(
                path::ancestors(&file.path)
                    .filter(|folder| !self.scanner.disk_path(folder).exists()),
            );
        }
        drafts.extend(
            folders.into_iter().map(|folder| Arc::new(draft_folder(&self.extractors, folder))),
        );
        AskOptions { drafts, gone, ..AskOptions::default() }
    }

    /// Resolves a typed path to a file that may be edited. Percept's own index, data and config are
    /// refused.
    pub(crate) fn place_of(&self, typed: &str) -> Result<Place> {
        if !self.storage.root.is_checkout {
            return Err(Error::new("refused-path", "there is no checkout here, only a store")
                .hint("name one with -C DIR"));
        }
        let config = locate::user_config_file().and_then(|file| std::path::absolute(file).ok());
        let index_dir = Some(self.storage.index_dir.clone());
        let reserved: Vec<_> = [index_dir, locate::user_views_dir(), locate::data_dir(), config]
            .into_iter()
            .flatten()
            .map(|place| dunce::canonicalize(&place).unwrap_or(place))
            .filter(|place| !self.root().starts_with(place))
            .collect();
        Place::of(typed, &self.scanner, &reserved)
    }

    /// Returns a file's pending bytes, or else its bytes on disk, or `None` if it has neither.
    pub(crate) fn bytes_at(&self, place: &Place, changes: &Changeset) -> Result<Option<Vec<u8>>> {
        changes
            .get(&place.path)
            .map_or_else(|| edit::read(&place.on_disk), |pending| Ok(pending.map(<[u8]>::to_vec)))
    }

    /// Decodes a file's bytes for editing.
    pub(crate) fn text_of(&self, place: &Place, bytes: &[u8]) -> Result<Text> {
        let is_table = ["csv", "tsv", "tab"]
            .contains(&path::extension(&place.path).to_ascii_lowercase().as_str());
        let decode = if is_table { Text::decode_table } else { Text::decode };
        decode(bytes, self.extractors.encoding_of(&place.path))
            .map_err(|cause| edit::refused(format!("{}: {cause}", place.path)))
    }

    /// Encodes the text of a new file as UTF-8, unless a glob in the settings names another
    /// encoding.
    pub(crate) fn encode_new(&self, place: &Place, text: &str) -> Result<Vec<u8>> {
        Text::decode(b"", self.extractors.encoding_of(&place.path))
            .and_then(|empty| empty.encode(text))
            .map_err(|cause| edit::refused(format!("{}: {cause}", place.path)))
    }

    /// Makes a folder in the index's, which is deleted when it is dropped.
    pub(crate) fn temporary_dir(&self) -> Result<tempfile::TempDir> {
        self.storage.temporary_dir()
    }

    /// Returns the changes as a diff.
    pub(crate) fn diff(&self, changes: &Changeset) -> String {
        changes.diff(|path| self.extractors.encoding_of(path))
    }

    /// Returns the problems that `check` would find after the changes and does not find now,
    /// including new syntax errors in the changed files.
    pub(crate) fn new_problems(
        &self,
        changes: &Changeset,
        audience: Audience,
    ) -> Result<Vec<Problem>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let problems = |options: AskOptions| {
            let options = AskOptions { audience, limit: Some(0), ..options };
            let mut all = self.check(Strictness::Normal, &options)?.results;
            all.extend(self.with_linker(&options, |linker| {
                let files =
                    changes.files().iter().filter_map(|file| linker.graph.at_path(&file.path));
                let own = files.flat_map(|file| file.file().problems.clone());
                Ok(own.filter(|problem| problem.code == PARTLY_PARSED.name).collect::<Vec<_>>())
            })?);
            Ok::<_, Error>(all)
        };
        let before = problems(AskOptions::default())?;
        let mut after = problems(self.with_pending(changes))?;
        Baseline::of(&before, |path| path).remove_from(&mut after);
        Ok(after)
    }
}
