//! Reads one revision from MongoDB. The files that its manifest lists never change, and all other
//! documents are ignored.

use std::ops::Range;
use std::sync::Arc;

use bson::{RawDocumentBuf, doc};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::layout::{FILES, KEYS, MENTIONS, RECORDS, SOURCES};
use super::manifest::{Manifest, ManifestEntry};
use super::parts;
use crate::record::{FileEntry, FileVersion, Key, Mention, Ordinal};
use crate::store::contents::hash;
use crate::store::mongo_client::{Find, Mongo, MongoError};
use crate::store::{Answers, Documents, Head, PAGE_RECORDS, Result, Snapshot, StoreError, damaged};

const ENTRIES_PER_QUERY: usize = 5000;
/// A file with more records than this is not prefetched.
const MAX_PREFETCHED_RECORDS: u32 = 1000;
const MAX_COUNTS_KEPT: usize = 100_000;

/// One revision of a workspace.
pub struct MongoSnapshot {
    pub mongo: Arc<Mongo>,
    pub manifest: Arc<Manifest>,
    /// The documents that [`Snapshot::expect`] has prefetched.
    pub fetched: Mutex<Fetched>,
}

/// All of a file's documents by collection and file id, kept until they are read.
type Fetched = FxHashMap<(&'static str, i64), Vec<RawDocumentBuf>>;

#[derive(Deserialize)]
struct Mentions {
    mentions: Vec<Mention>,
}

#[derive(Deserialize)]
struct Keys {
    answers: Vec<i64>,
    ordinals: Vec<Vec<Ordinal>>,
}

impl MongoSnapshot {
    fn entries<'a>(
        &self,
        files: impl IntoIterator<Item = &'a ManifestEntry>,
    ) -> Result<Vec<FileEntry>> {
        let files: Vec<&ManifestEntry> = files.into_iter().collect();
        let known = |file: &ManifestEntry| file.amended.as_deref().or(file.entry.get()).cloned();
        let unknown: Vec<i64> = files
            .iter()
            .filter(|file| file.amended.is_none() && file.entry.get().is_none())
            .map(|file| file.file)
            .collect();
        for ids in unknown.chunks(ENTRIES_PER_QUERY) {
            for found in parts::read(&self.mongo, FILES, doc! { "_id": { "$in": ids } })? {
                let entry: FileEntry = parts::decode(&found)?;
                self.manifest
                    .of_version(entry.version)
                    .map(|file| file.entry.get_or_init(|| entry));
            }
        }
        files.into_iter().map(|file| known(file).ok_or_else(|| self.gone(file))).collect()
    }

    /// `pick` says which of the file's documents are wanted.
    fn documents(
        &self,
        collection: &'static str,
        version: FileVersion,
        pick: impl Fn(&ManifestEntry) -> Range<u32>,
    ) -> Result<Vec<RawDocumentBuf>> {
        let Some(file) = self.manifest.of_version(version).filter(|file| !pick(file).is_empty())
        else {
            return Ok(Vec::new());
        };
        let wanted = pick(file);
        let ids = file.file + i64::from(wanted.start)..file.file + i64::from(wanted.end);
        let prefetched = self.fetched.lock().remove(&(collection, file.file));
        let prefetched = prefetched.filter(|all| all.len() == wanted.len());
        let found = prefetched
            .map_or_else(|| parts::read(&self.mongo, collection, parts::among(ids)), Ok)?;
        if found.len() == wanted.len() { Ok(found) } else { Err(self.gone(file)) }
    }

    fn gone(&self, file: &ManifestEntry) -> StoreError {
        let message = format!(
            "{} of revision {} is no longer in the store",
            file.path, self.manifest.head.revision
        );
        MongoError::new("store", message, "try again; if it stays so, run `percept index --full`")
            .into()
    }

    /// Returns a key's hash as this workspace stores it. The salt keeps it apart from other
    /// workspaces' hashes.
    fn salted(&self, key: &Key) -> i64 {
        hash(key) ^ self.manifest.head.store
    }

    /// Returns the manifest indexes of the files with a key in `field`, which is `answers` or
    /// `asks`. The server answers this from its index alone.
    fn having(&self, field: &str, key: i64) -> Result<Vec<usize>> {
        let found = self
            .mongo
            .find(KEYS, Find::all(doc! { field: key }).only(doc! { "_id": 0, "file": 1 }))?;
        let mut places: Vec<usize> =
            found.iter().filter_map(|found| self.place_of(found)).collect();
        places.sort_unstable();
        places.dedup();
        Ok(places)
    }

    fn place_of(&self, document: &RawDocumentBuf) -> Option<usize> {
        self.manifest.place_of(document.get_i64("file").ok()?)
    }

    fn count(&self, field: &'static str, key: &Key) -> Result<u32> {
        let key = self.salted(key);
        if let Some(known) = self.manifest.counts.lock().get(&(field, key)) {
            return Ok(*known);
        }
        let count = self.having(field, key)?.len() as u32;
        let mut counts = self.manifest.counts.lock();
        if counts.len() < MAX_COUNTS_KEPT {
            counts.insert((field, key), count);
        }
        Ok(count)
    }

    fn listed(&self) -> impl Iterator<Item = &ManifestEntry> {
        self.manifest.files.iter().map(Arc::as_ref)
    }
}

impl Snapshot for MongoSnapshot {
    fn head(&self) -> Head {
        self.manifest.head
    }

    fn versions(&self) -> Result<Vec<(String, FileVersion)>> {
        Ok(self.listed().map(|file| (file.path.clone(), file.version)).collect())
    }

    fn files(&self) -> Result<Vec<FileEntry>> {
        self.entries(self.listed())
    }

    fn flawed_files(&self) -> Result<Vec<FileEntry>> {
        self.entries(self.listed().filter(|file| file.flawed))
    }

    fn stale_files(&self) -> Result<Vec<FileEntry>> {
        self.entries(self.listed().filter(|file| file.stale))
    }

    fn file_at(&self, path: &str) -> Result<Option<FileEntry>> {
        Ok(self.entries(self.manifest.at_path(path))?.pop())
    }

    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>> {
        Ok(self.entries(self.manifest.of_version(version))?.pop())
    }

    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let ordinal =
            |page: u32, file: &ManifestEntry| page.saturating_mul(PAGE_RECORDS).min(file.records);
        let mut documents = Documents::default();
        for record in self.documents(RECORDS, version, |file| {
            ordinal(pages.start, file)..ordinal(pages.end, file)
        })? {
            documents.append(record.as_bytes())?;
        }
        Ok(documents)
    }

    fn expect(&self, versions: &[FileVersion]) -> Result<()> {
        let mut files: Vec<&ManifestEntry> =
            versions.iter().filter_map(|version| self.manifest.of_version(*version)).collect();
        self.entries(files.iter().copied())?;
        files.retain(|file| file.records <= MAX_PREFETCHED_RECORDS && file.sources <= 1);
        let ranges: Vec<_> = files
            .iter()
            .map(|file| parts::among(file.file..file.file + i64::from(file.records)))
            .collect();
        for collection in [RECORDS, SOURCES].into_iter().filter(|_| !ranges.is_empty()) {
            let found = parts::read(&self.mongo, collection, doc! { "$or": &ranges })?;
            let mut fetched = self.fetched.lock();
            for document in found {
                fetched
                    .entry((collection, document.get_i64("file").map_err(damaged)?))
                    .or_default()
                    .push(document);
            }
        }
        Ok(())
    }

    fn source(&self, version: FileVersion) -> Result<String> {
        let pieces = self.documents(SOURCES, version, |file| 0..file.sources)?;
        pieces.iter().map(|piece| piece.get_str("text").map_err(damaged)).collect()
    }

    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>> {
        let mut all = Vec::new();
        for some in self.documents(MENTIONS, version, |file| 0..file.mentions)? {
            all.extend(parts::decode::<Mentions>(&some)?.mentions);
        }
        Ok(all)
    }

    fn answers(&self, version: FileVersion) -> Result<Answers> {
        let mut all = Answers::new();
        for some in self.documents(KEYS, version, |file| 0..file.keys)? {
            let Keys { answers, ordinals } = parts::decode(&some)?;
            for (key, ordinals) in
                answers.into_iter().map(|key| key ^ self.manifest.head.store).zip(ordinals)
            {
                match all.last_mut().filter(|(last, _)| *last == key) {
                    Some((_, earlier)) => earlier.extend(ordinals),
                    None => all.push((key, ordinals)),
                }
            }
        }
        Ok(all)
    }

    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>> {
        let key = self.salted(key);
        let own = doc! { "$arrayElemAt": ["$ordinals", { "$indexOfArray": ["$answers", key] }] };
        let mut placed = Vec::new();
        for found in self
            .mongo
            .find(KEYS, Find::all(doc! { "answers": key }).only(doc! { "file": 1, "own": own }))?
        {
            let Some(place) = self.place_of(&found) else { continue };
            let ordinals = found.get_array("own").map_err(damaged)?.into_iter().flatten();
            placed
                .extend(ordinals.filter_map(|ordinal| Some((place, ordinal.as_i32()? as Ordinal))));
        }
        placed.sort_unstable();
        Ok(placed
            .into_iter()
            .map(|(place, ordinal)| (self.manifest.files[place].version, ordinal))
            .collect())
    }

    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>> {
        Ok(self
            .having("asks", self.salted(key))?
            .into_iter()
            .map(|place| self.manifest.files[place].version)
            .collect())
    }

    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)> {
        Ok((self.count("asks", mentioned)?, self.count("answers", answered)?))
    }
}
