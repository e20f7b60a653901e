//! Which files make up a revision. A process keeps the newest list, and reads only the links that
//! it lacks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bson::doc;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::MANIFESTS;
use super::parts;
use crate::record::{FileEntry, FileVersion};
use crate::store::mongo_client::Mongo;
use crate::store::{Head, Result};

/// The documents of one revision's manifest.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub revision: i64,
    pub first: i64,
    pub end: i64,
}

/// One of those documents.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    pub listed: Vec<Arc<Listed>>,
    pub removed: Vec<String>,
    /// The ids of the files that no revision from this one on has.
    pub retired: Vec<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub path: String,
    pub version: FileVersion,
    /// Its id, which is also that of its first document in each collection.
    pub file: i64,
    /// How many documents it has in those collections.
    pub records: u32,
    pub sources: u32,
    pub mentions: u32,
    pub keys: u32,
    pub flawed: bool,
    pub stale: bool,
    /// In place of the entry that it was written with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amended: Option<Box<FileEntry>>,
    #[serde(skip)]
    pub entry: OnceLock<FileEntry>,
}

#[derive(Default)]
pub struct Manifest {
    pub head: Head,
    pub chain: Vec<Link>,
    /// In order of path.
    pub files: Vec<Arc<Listed>>,
    by_version: FxHashMap<FileVersion, usize>,
    by_id: FxHashMap<i64, usize>,
    /// How many files have a key in a field. Ranking asks for the same few again and again.
    pub counts: Mutex<FxHashMap<(&'static str, i64), u32>>,
}

impl Link {
    pub fn ids(&self) -> Range<i64> {
        self.first..self.end
    }
}

impl Manifest {
    /// `None` where some of its documents are missing.
    pub fn at(
        head: Head,
        chain: &[Link],
        known: Arc<Manifest>,
        mongo: &Mongo,
    ) -> Result<Option<Arc<Manifest>>> {
        let known = if chain.starts_with(&known.chain) { known } else { Arc::default() };
        let links = &chain[known.chain.len()..];
        if links.is_empty() {
            return Ok(Some(known));
        }
        let ids: Vec<i64> = links.iter().flat_map(Link::ids).collect();
        let mut found = parts::read(mongo, MANIFESTS, doc! { "_id": { "$in": &ids } })?;
        if found.len() < ids.len() {
            return Ok(None);
        }
        // Writes are numbered before they get the lease, so not always in the order of their
        // revisions.
        found.sort_by_key(|page| page.get_i64("revision").unwrap_or(0));
        let pages = found.iter().map(|page| parts::decode(page)).collect::<Result<Vec<Page>>>()?;
        Ok(Some(Arc::new(Manifest::new(head, chain.to_vec(), known.files_after(&pages)))))
    }

    pub fn new(head: Head, chain: Vec<Link>, files: Vec<Arc<Listed>>) -> Manifest {
        let by_version = files.iter().enumerate().map(|(at, file)| (file.version, at)).collect();
        let by_id = files.iter().enumerate().map(|(at, file)| (file.file, at)).collect();
        Manifest { head, chain, files, by_version, by_id, counts: Mutex::default() }
    }

    pub fn files_after(&self, pages: &[Page]) -> Vec<Arc<Listed>> {
        let mut files: BTreeMap<&str, &Arc<Listed>> =
            self.files.iter().map(|file| (file.path.as_str(), file)).collect();
        for page in pages {
            for path in &page.removed {
                files.remove(path.as_str());
            }
            files.extend(page.listed.iter().map(|file| (file.path.as_str(), file)));
        }
        files.into_values().cloned().collect()
    }

    pub fn at_path(&self, path: &str) -> Option<&Listed> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| self.files[at].as_ref())
    }

    pub fn of_version(&self, version: FileVersion) -> Option<&Listed> {
        self.by_version.get(&version).map(|at| self.files[*at].as_ref())
    }

    /// Its place in [`Manifest::files`].
    pub fn place_of(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }
}
