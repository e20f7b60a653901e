//! Pending changes to files, each with the contents that it replaces.

use serde::{Deserialize, Serialize};
use similar::TextDiff;

use crate::util::decode::{self, EncodingRule};

/// The old and new contents of some files, in order of path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Changeset(Vec<FileChange>);

/// The change to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileChange {
    /// The file's path in the project.
    pub path: String,
    /// The contents before the change, or `None` for a new file.
    pub old: Option<Bytes>,
    /// The contents after the change, or `None` if the file is removed.
    pub new: Option<Bytes>,
    /// The change in words, which stands in for a diff of a binary file.
    #[serde(rename = "told")]
    pub description: String,
}

/// A file's contents, serialized as one binary value and not as a list of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bytes(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl FileChange {
    /// The contents after the change, unless the file is removed.
    pub fn new_bytes(&self) -> Option<&[u8]> {
        self.new.as_ref().map(|new| new.0.as_slice())
    }
}

/// A changeset as the journal's first format has it, in which no file is removed.
#[derive(Deserialize)]
pub struct FirstFormat(Vec<(String, Option<Bytes>, Bytes, String)>);

impl From<FirstFormat> for Changeset {
    fn from(files: FirstFormat) -> Changeset {
        let file =
            |(path, old, new, description)| FileChange { path, old, new: Some(new), description };
        Changeset(files.0.into_iter().map(file).collect())
    }
}

impl Changeset {
    /// Whether no file changes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the change to each file, in order of path.
    pub fn files(&self) -> &[FileChange] {
        &self.0
    }

    /// Returns the paths of the changed files, in order.
    pub fn paths(&self) -> Vec<String> {
        self.0.iter().map(|file| file.path.clone()).collect()
    }

    /// Returns the new contents of a file if it is changed, which are `None` if it is removed.
    pub fn get(&self, path: &str) -> Option<Option<&[u8]>> {
        self.position(path).ok().map(|at| self.0[at].new_bytes())
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|file| file.path.as_str().cmp(path))
    }

    /// Sets a file's new contents. `old` is used only the first time that a path is put. A file
    /// whose new contents equal its old ones is dropped from the set.
    pub fn put(&mut self, path: &str, old: Option<Vec<u8>>, new: Vec<u8>, description: &str) {
        self.replace(path, old, Some(new), description);
    }

    /// Removes a file, which has the contents `old`.
    pub fn remove(&mut self, path: &str, old: Vec<u8>) {
        self.replace(path, Some(old), None, "");
    }

    fn replace(
        &mut self,
        path: &str,
        old: Option<Vec<u8>>,
        new: Option<Vec<u8>>,
        description: &str,
    ) {
        let at = self.position(path).unwrap_or_else(|at| {
            let file = FileChange {
                path: path.into(),
                old: old.map(Bytes),
                new: None,
                description: String::new(),
            };
            self.0.insert(at, file);
            at
        });
        self.0[at].new = new.map(Bytes);
        self.0[at].description.push_str(description);
        if self.0[at].old == self.0[at].new {
            self.0.remove(at);
        }
    }

    /// Returns the total size of all old and new contents.
    pub fn size_bytes(&self) -> usize {
        self.0
            .iter()
            .flat_map(|file| file.old.iter().chain(&file.new))
            .map(|bytes| bytes.0.len())
            .sum()
    }

    /// Returns a short hash of the paths and their new contents.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for file in &self.0 {
            hasher
                .update(file.path.as_bytes())
                .update(blake3::hash(file.new_bytes().unwrap_or_default()).as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }

    /// Returns a unified diff of all files. A workbook's changes are listed by cell.
    pub fn diff(&self, encoding_of: impl Fn(&str) -> EncodingRule) -> String {
        let diff = |FileChange { path, old, new, description }: &FileChange| {
            let text = |bytes: &Bytes| decode::decode(bytes.0.clone(), encoding_of(path)).text;
            let old_name = if old.is_some() { &format!("a/{path}") } else { "/dev/null" };
            let Some(new) = new else { return format!("--- {old_name}\n+++ /dev/null\n") };
            let new_name = format!("b/{path}");
            if !decode::is_text(&new.0, encoding_of(path)) {
                return format!("--- {old_name}\n+++ {new_name}\n{description}");
            }
            let (old, new) = (old.as_ref().map(text).unwrap_or_default(), text(new));
            TextDiff::from_lines(&old, &new).unified_diff().header(old_name, &new_name).to_string()
        };
        self.0.iter().map(diff).collect()
    }
}
