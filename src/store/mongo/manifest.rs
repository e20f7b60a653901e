//! Lists the files that make up a revision. A process keeps the newest list, and reads only the
//! links that it lacks.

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

/// Points at the documents of one revision's manifest.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ManifestLink {
    pub revision: i64,
    /// The id of the first document.
    pub first: i64,
    /// The id after that of the last document.
    pub end: i64,
}

/// One document of a manifest.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// The files that were added or changed.
    pub listed: Vec<Arc<ManifestEntry>>,
    /// The paths that were removed.
    pub removed: Vec<String>,
    /// The ids of the files that no revision from this one on has.
    pub retired: Vec<i64>,
}

/// One file in a manifest.
#[derive(Clone, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub path: String,
    pub version: FileVersion,
    /// The file's id, which is also the id of its first document in each collection.
    pub file: i64,
    /// The number of the file's documents in `records`. The next three fields count likewise.
    pub records: u32,
    pub sources: u32,
    pub mentions: u32,
    pub keys: u32,
    /// Whether [`FileEntry::is_flawed`] holds.
    pub flawed: bool,
    /// Whether [`FileEntry::stale`] is set.
    pub stale: bool,
    /// An entry that replaces the one that the file was written with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amended: Option<Box<FileEntry>>,
    /// The file's entry, once it has been read.
    #[serde(skip)]
    pub entry: OnceLock<FileEntry>,
}

/// All the files of one revision.
#[derive(Default)]
pub struct Manifest {
    pub head: Head,
    /// The links that the list was built from.
    pub chain: Vec<ManifestLink>,
    /// The files, in order of path.
    pub files: Vec<Arc<ManifestEntry>>,
    by_version: FxHashMap<FileVersion, usize>,
    by_id: FxHashMap<i64, usize>,
    /// A cache of how many files have a key in a field. Ranking asks for the same few keys again
    /// and again.
    pub counts: Mutex<FxHashMap<(&'static str, i64), u32>>,
}

impl ManifestLink {
    /// Returns the ids of the manifest's documents.
    pub fn ids(&self) -> Range<i64> {
        self.first..self.end
    }
}

impl Manifest {
    /// Builds the manifest of `chain`, reading only the links that `known` lacks. Returns `None` if
    /// some documents are missing.
    pub fn at(
        head: Head,
        chain: &[ManifestLink],
        known: Arc<Manifest>,
        mongo: &Mongo,
    ) -> Result<Option<Arc<Manifest>>> {
        let known = if chain.starts_with(&known.chain) { known } else { Arc::default() };
        let links = &chain[known.chain.len()..];
        if links.is_empty() {
            return Ok(Some(known));
        }
        let ids: Vec<i64> = links.iter().flat_map(ManifestLink::ids).collect();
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

    /// Indexes `files`, which must be in order of path.
    pub fn new(head: Head, chain: Vec<ManifestLink>, files: Vec<Arc<ManifestEntry>>) -> Manifest {
        let by_version = files.iter().enumerate().map(|(at, file)| (file.version, at)).collect();
        let by_id = files.iter().enumerate().map(|(at, file)| (file.file, at)).collect();
        Manifest { head, chain, files, by_version, by_id, counts: Mutex::default() }
    }

    /// Returns the files that result from applying `pages` to this manifest.
    pub fn files_after(&self, pages: &[Page]) -> Vec<Arc<ManifestEntry>> {
        let mut files: BTreeMap<&str, &Arc<ManifestEntry>> =
            self.files.iter().map(|file| (file.path.as_str(), file)).collect();
        for page in pages {
            for path in &page.removed {
                files.remove(path.as_str());
            }
            files.extend(page.listed.iter().map(|file| (file.path.as_str(), file)));
        }
        files.into_values().cloned().collect()
    }

    /// Finds a file by its path.
    pub fn at_path(&self, path: &str) -> Option<&ManifestEntry> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| self.files[at].as_ref())
    }

    /// Finds a file by its version.
    pub fn of_version(&self, version: FileVersion) -> Option<&ManifestEntry> {
        self.by_version.get(&version).map(|at| self.files[*at].as_ref())
    }

    /// Returns the index in [`Manifest::files`] of the file with this id.
    pub fn place_of(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }
}
