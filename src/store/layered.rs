//! Lays drafts over a revision: files that are not saved yet, or are as another commit has them.
//! Nothing is written to the store.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::hash;
use super::{Answers, Contents, Documents, Head, PAGE_RECORDS, Result, Snapshot};
use crate::record::{Extraction, FileEntry, FileVersion, Key, Mention, Ordinal};

/// The extracted records of a file's unsaved contents.
pub struct Draft {
    entry: FileEntry,
    extraction: Extraction,
    answers: Answers,
    asks: Vec<i64>,
}

/// A snapshot in which drafts replace or add to the files of another snapshot, and some are gone.
pub struct Layered {
    base: Box<dyn Snapshot>,
    drafts: FxHashMap<FileVersion, Arc<Draft>>,
    /// The paths that differ from the base's. One that is gone has no version.
    paths: FxHashMap<String, Option<FileVersion>>,
    /// The versions of the base's files that are replaced or gone.
    hidden: FxHashSet<FileVersion>,
    /// By the hash of a key, the drafts that answer to it and those that ask for it.
    answering: FxHashMap<i64, Vec<FileVersion>>,
    asking: FxHashMap<i64, Vec<FileVersion>>,
}

impl Draft {
    /// Prepares an extracted file for lookups by key.
    pub fn new(entry: FileEntry, extraction: Extraction) -> Draft {
        let contents = Contents::of(&extraction);
        let (asks, answers) = (contents.asks(), contents.answers);
        Draft { entry, extraction, answers, asks }
    }

    fn answering(&self, key: i64) -> &[Ordinal] {
        self.answers
            .binary_search_by_key(&key, |(own, _)| *own)
            .map_or(&[], |at| &self.answers[at].1)
    }
}

impl std::fmt::Debug for Draft {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.entry.path)
    }
}

impl Layered {
    /// Lays `drafts` over `base`, and takes the files at the paths `gone` away.
    pub fn new(base: Box<dyn Snapshot>, drafts: &[Arc<Draft>], gone: &[String]) -> Result<Layered> {
        let mut paths: FxHashMap<_, _> = gone.iter().map(|path| (path.clone(), None)).collect();
        let (mut answering, mut asking) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for draft in drafts {
            let version = draft.entry.version;
            paths.insert(draft.entry.path.clone(), Some(version));
            draft
                .answers
                .iter()
                .for_each(|(key, _)| answering.entry(*key).or_default().push(version));
            draft.asks.iter().for_each(|key| asking.entry(*key).or_default().push(version));
        }
        let replaced = paths.keys().filter_map(|path| base.file_at(path).transpose());
        let hidden = replaced.map(|file| Ok(file?.version)).collect::<Result<_>>()?;
        let drafts = drafts.iter().map(|draft| (draft.entry.version, Arc::clone(draft))).collect();
        Ok(Layered { base, drafts, paths, hidden, answering, asking })
    }

    fn draft(&self, version: FileVersion) -> Option<&Draft> {
        self.drafts.get(&version).map(Arc::as_ref)
    }

    fn entries(
        &self,
        mut files: Vec<FileEntry>,
        is_wanted: fn(&FileEntry) -> bool,
    ) -> Vec<FileEntry> {
        files.retain(|file| !self.hidden.contains(&file.version));
        files.extend(self.drafts.values().map(|draft| draft.entry.clone()).filter(is_wanted));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// Merges the base's results with those of the drafts, in order of path.
    fn merged<T>(
        &self,
        mut found: Vec<T>,
        more: Vec<T>,
        version: fn(&T) -> FileVersion,
    ) -> Result<Vec<T>> {
        found.retain(|item| !self.hidden.contains(&version(item)));
        if more.is_empty() {
            return Ok(found);
        }
        let with_path = |item: T| Ok((self.file(version(&item))?.map(|file| file.path), item));
        let mut all = found.into_iter().chain(more).map(with_path).collect::<Result<Vec<_>>>()?;
        all.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(all.into_iter().map(|(_, item)| item).collect())
    }
}

impl Snapshot for Layered {
    fn head(&self) -> Head {
        self.base.head()
    }

    fn versions(&self) -> Result<Vec<(String, FileVersion)>> {
        let mut versions = self.base.versions()?;
        versions.retain(|(_, version)| !self.hidden.contains(version));
        versions.extend(
            self.drafts.values().map(|draft| (draft.entry.path.clone(), draft.entry.version)),
        );
        versions.sort();
        Ok(versions)
    }

    fn files(&self) -> Result<Vec<FileEntry>> {
        Ok(self.entries(self.base.files()?, |_| true))
    }

    fn flawed_files(&self) -> Result<Vec<FileEntry>> {
        Ok(self.entries(self.base.flawed_files()?, FileEntry::is_flawed))
    }

    fn stale_files(&self) -> Result<Vec<FileEntry>> {
        Ok(self.entries(self.base.stale_files()?, |_| false))
    }

    fn file_at(&self, path: &str) -> Result<Option<FileEntry>> {
        match self.paths.get(path) {
            Some(version) => Ok(version.and_then(|own| Some(self.draft(own)?.entry.clone()))),
            None => self.base.file_at(path),
        }
    }

    fn file(&self, version: FileVersion) -> Result<Option<FileEntry>> {
        match self.draft(version) {
            None if !self.hidden.contains(&version) => self.base.file(version),
            draft => Ok(draft.map(|draft| draft.entry.clone())),
        }
    }

    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let Some(draft) = self.draft(version) else { return self.base.records(version, pages) };
        let records = &draft.extraction.records;
        let [start, end] =
            [pages.start, pages.end].map(|page| records.len().min((page * PAGE_RECORDS) as usize));
        Documents::of(&records[start..end])
    }

    fn source(&self, version: FileVersion) -> Result<String> {
        self.draft(version)
            .map_or_else(|| self.base.source(version), |draft| Ok(draft.extraction.source.clone()))
    }

    fn mentions(&self, version: FileVersion) -> Result<Vec<Mention>> {
        self.draft(version).map_or_else(
            || self.base.mentions(version),
            |draft| Ok(draft.extraction.mentions.clone()),
        )
    }

    fn answers(&self, version: FileVersion) -> Result<Answers> {
        self.draft(version)
            .map_or_else(|| self.base.answers(version), |draft| Ok(draft.answers.clone()))
    }

    fn answering(&self, key: &Key) -> Result<Vec<(FileVersion, Ordinal)>> {
        let drafts = self.answering.get(&hash(key)).into_iter().flatten();
        let own = drafts.filter_map(|version| self.draft(*version)).flat_map(|draft| {
            draft.answering(hash(key)).iter().map(|ordinal| (draft.entry.version, *ordinal))
        });
        self.merged(self.base.answering(key)?, own.collect(), |(version, _)| *version)
    }

    fn mentioning(&self, key: &Key) -> Result<Vec<FileVersion>> {
        let own = self.asking.get(&hash(key)).cloned().unwrap_or_default();
        self.merged(self.base.mentioning(key)?, own, |version| *version)
    }

    fn summary_revision(&self) -> Result<i64> {
        self.base.summary_revision()
    }

    fn summary_stamps(&self) -> Result<Vec<(FileVersion, i64)>> {
        self.base.summary_stamps()
    }

    /// Popularity only affects ranking, so the drafts need not count.
    fn popularity(&self, mentioned: &Key, answered: &Key) -> Result<(u32, u32)> {
        self.base.popularity(mentioned, answered)
    }
}
