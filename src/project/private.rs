//! Keeps private files and secrets from a model, where it reaches past the index.
//!
//! Queries need nothing from here: [`Audience::Model`](super::Audience) hides those files from them.

use super::{AskOptions, Project};
use crate::memory::Memory;
use crate::record::{FileEntry, FileVersion, Origin};
use crate::sync::extract_unsaved;
use crate::util::error::{Error, Result};
use crate::util::secrets::Replacer;

/// Where a text may be sent.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Anywhere,
    ThisMachine,
}

impl Project {
    /// Where the contents of these indexed files may be sent.
    pub(crate) fn reach_of(&self, files: &[&FileEntry]) -> Result<Reach> {
        let privacy = self.privacy()?;
        Ok(if files.iter().any(|file| privacy.is_private(file)) {
            Reach::ThisMachine
        } else {
            Reach::Anywhere
        })
    }

    /// Refuses a file on disk that no model may read.
    pub(crate) fn check_not_private(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let indexed = self.look(&AskOptions::default(), |linker| {
            Ok(linker.graph.at_path(path).map(|node| node.file().clone()))
        })?;
        // Nothing tells who wrote a file that is not indexed.
        let guesses = || {
            let extraction = extract_unsaved(&self.extractors, path, bytes);
            [Origin::Own, Origin::Generated, Origin::Vendored]
                .map(|origin| FileEntry::of(&extraction, FileVersion(0), origin))
                .to_vec()
        };
        let entries = indexed.map_or_else(guesses, |entry| vec![entry]);
        match self.reach_of(&entries.iter().collect::<Vec<_>>())? {
            Reach::Anywhere => Ok(()),
            Reach::ThisMachine => {
                Err(Error::new("refused-path", format!("`{path}` is private"))
                    .hint("go on without it"))
            }
        }
    }

    /// Refuses a file with secrets, since a run stores a copy of each file that it changes.
    pub(crate) fn check_no_secrets(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.secrets_of(path, bytes).is_none() {
            return Ok(());
        }
        Err(Error::new(
            "refused-path",
            format!("`{path}` holds a secret, so a run cannot change it"),
        )
        .hint("say in your report what has to change in it"))
    }

    /// A file's text without the secrets that indexing would mask.
    pub(crate) fn masked(&self, path: &str, bytes: &[u8], mut text: String) -> String {
        self.secrets_of(path, bytes).inspect(|secrets| secrets.mask(&mut text));
        text
    }

    /// `None` for a file that has none.
    pub(crate) fn secrets_of(&self, path: &str, bytes: &[u8]) -> Option<Replacer> {
        Replacer::new(&extract_unsaved(&self.extractors, path, bytes).secrets)
    }

    /// Leaves out the memories about private files.
    pub(super) fn drop_private_memories(&self, memories: &mut Vec<Memory>) -> Result<()> {
        if memories.iter().all(|memory| memory.about.is_none()) {
            return Ok(());
        }
        let privacy = self.privacy()?;
        let is_public = self.look(&AskOptions::default(), |linker| {
            let is_private = |id: &str| {
                let paths = id.match_indices('#').map(|(at, _)| &id[..at]).chain([id]);
                let indexed = paths.clone().find_map(|path| linker.graph.at_path(path));
                let by_path = |path: &str| {
                    FileEntry::of(
                        &extract_unsaved(&self.extractors, path, &[]),
                        FileVersion(0),
                        Origin::Own,
                    )
                };
                indexed.map_or_else(
                    || paths.map(by_path).any(|file| privacy.is_private(&file)),
                    |node| privacy.is_private(node.file()),
                )
            };
            Ok(memories
                .iter()
                .map(|memory| !memory.about.as_deref().is_some_and(is_private))
                .collect::<Vec<_>>())
        })?;
        let mut is_public = is_public.into_iter();
        memories.retain(|_| is_public.next() == Some(true));
        Ok(())
    }
}
