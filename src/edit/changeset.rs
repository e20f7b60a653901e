//! New contents for some files, each with what it was made from.

use serde::{Deserialize, Serialize};
use similar::TextDiff;

use crate::util::decode::{self, EncodingRule};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Changeset(Vec<Changed>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changed {
    pub path: String,
    /// `None` for a new file.
    pub old: Option<Bytes>,
    pub new: Bytes,
    /// What was done, in words, for a file whose bytes say nothing to a reader.
    pub told: String,
}

/// Stored as one binary value, and not as a list of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bytes(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Changeset {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn files(&self) -> &[Changed] {
        &self.0
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.iter().map(|file| file.path.clone()).collect()
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.0.iter().find(|file| file.path == path).map(|file| file.new.0.as_slice())
    }

    /// `old` counts only the first time. A file that is again as it was drops out.
    pub fn put(&mut self, path: &str, old: Option<Vec<u8>>, new: Vec<u8>, told: &str) {
        match self.0.binary_search_by(|file| file.path.as_str().cmp(path)) {
            Ok(at) => {
                self.0[at].new = Bytes(new);
                self.0[at].told.push_str(told);
            }
            Err(at) => {
                self.0.insert(
                    at,
                    Changed {
                        path: path.into(),
                        old: old.map(Bytes),
                        new: Bytes(new),
                        told: told.into(),
                    },
                );
            }
        }
        self.0.retain(|file| file.old.as_ref() != Some(&file.new));
    }

    pub fn size_bytes(&self) -> usize {
        self.0
            .iter()
            .map(|file| file.new.0.len() + file.old.as_ref().map_or(0, |old| old.0.len()))
            .sum()
    }

    /// The same for the same contents.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for file in &self.0 {
            hasher.update(file.path.as_bytes()).update(blake3::hash(&file.new.0).as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }

    /// A unified diff. A workbook's changes are listed by cell.
    pub fn diff(&self, encoding_of: impl Fn(&str) -> EncodingRule) -> String {
        let diff = |Changed { path, old, new, told }: &Changed| {
            let text = |bytes: &Bytes| decode::decode(bytes.0.clone(), encoding_of(path)).text;
            let old_name = if old.is_some() { &format!("a/{path}") } else { "/dev/null" };
            let new_name = format!("b/{path}");
            if !decode::is_text(&new.0, encoding_of(path)) {
                return format!("--- {old_name}\n+++ {new_name}\n{told}");
            }
            let (old, new) = (old.as_ref().map(text).unwrap_or_default(), text(new));
            TextDiff::from_lines(&old, &new).unified_diff().header(old_name, &new_name).to_string()
        };
        self.0.iter().map(diff).collect()
    }
}
