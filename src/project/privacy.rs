//! Keeps private files and secrets from a model that reads files without going through the index.
//!
//! Queries need nothing from here, since `Audience::Model` hides private files from them.

use super::{AskOptions, Project};
use crate::record::{FileEntry, FileVersion, Origin};
use crate::sync::extract_unsaved;
use crate::util::error::{Error, Result};
use crate::util::secrets::Replacer;

/// Whether a text may leave this machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Sensitivity {
    /// The text may be sent to any model.
    Public,
    /// The text must stay on this machine.
    Private,
}

impl Project {
    /// The first of some files that a request would not see.
    pub(crate) fn first_unseen(
        &self,
        paths: &[String],
        options: &AskOptions,
    ) -> Result<Option<String>> {
        self.with_linker(options, |linker| {
            Ok(paths.iter().find(|path| linker.graph.at_path(path).is_none()).cloned())
        })
    }

    /// Returns an error for a file on disk that no model may read.
    pub(crate) fn check_not_private(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let indexed = self.with_linker(&AskOptions::default(), |linker| {
            Ok(linker.graph.at_path(path).map(|node| node.file().clone()))
        })?;
        let privacy = self.storage.privacy()?;
        let is_private = match indexed {
            Some(file) => privacy.is_private(&file),
            None => {
                // The origin of a file that is not indexed is unknown, so every origin is tried.
                let extraction = extract_unsaved(&self.extractors, path, bytes);
                [Origin::Own, Origin::Generated, Origin::Vendored].into_iter().any(|origin| {
                    privacy.is_private(&FileEntry::of(&extraction, FileVersion(0), origin))
                })
            }
        };
        if is_private {
            return Err(
                Error::new("refused-path", format!("`{path}` is private")).hint("go on without it")
            );
        }
        Ok(())
    }

    /// Returns an error for a file with secrets, since a run stores a copy of each file that it
    /// changes.
    pub(crate) fn check_no_secrets(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.secrets_of(path, bytes).is_none() {
            return Ok(());
        }
        let message = format!("`{path}` holds a secret, so a run cannot change it");
        Err(Error::new("refused-path", message).hint("say in your report what has to change in it"))
    }

    /// Returns a file's text without the secrets that indexing would mask.
    pub(crate) fn masked(&self, path: &str, bytes: &[u8], mut text: String) -> String {
        self.secrets_of(path, bytes).inspect(|secrets| secrets.mask(&mut text));
        text
    }

    /// Returns a replacer that masks the file's secrets, or `None` if the file has none.
    fn secrets_of(&self, path: &str, bytes: &[u8]) -> Option<Replacer> {
        Replacer::new(&extract_unsaved(&self.extractors, path, bytes).secrets)
    }
}
