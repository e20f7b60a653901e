//! Writes a revision under a lease. Callers' threads encode, and whichever fills a batch sends it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use bson::{RawDocumentBuf, rawdoc};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use super::MongoStore;
use super::layout::{self, FILES, KEYS, MANIFESTS, MENTIONS, RECORDS, SOURCES};
use super::manifest::{Manifest, ManifestEntry, ManifestLink, Page};
use super::parts::{self, Outgoing};
use crate::record::{FileEntry, Mention};
use crate::store::mongo_client::Heartbeat;
use crate::store::{Contents, Head, Result, StoreError, Writer};

const BATCH_BYTES: usize = 4 << 20;
const SOURCE_BYTES: usize = 1 << 20;
/// The most mentions, keys or files in one document.
const MAX_ITEMS: usize = 2000;
/// A new reader has to read every link, so after this many links a manifest lists all files again.
const MAX_LINKS: usize = 64;

/// A revision that is being written to MongoDB.
pub struct MongoWriter {
    store: MongoStore,
    base: Arc<Manifest>,
    /// The workspace's [`Head::store`], which a base of revision 0 does not carry.
    salt: i64,
    write: i64,
    next_id: AtomicI64,
    state: Mutex<State>,
    /// A batch or the lease has been lost.
    has_failed: Arc<AtomicBool>,
    may_be_published: bool,
    _heartbeat: Heartbeat,
}

#[derive(Default)]
struct State {
    outgoing: Outgoing,
    bytes: usize,
    /// `None` for a file that is removed.
    changed: BTreeMap<String, Option<ManifestEntry>>,
    retired: Vec<i64>,
}

#[derive(Serialize)]
struct Mentions<'a> {
    mentions: &'a [Mention],
}

#[derive(Default, Serialize)]
struct Keys {
    answers: Vec<i64>,
    /// The records that have each key in `answers`.
    ordinals: Vec<Vec<i32>>,
    asks: Vec<i64>,
}

impl MongoWriter {
    /// Takes the workspace's lease, and cleans up after earlier writers that did not finish.
    pub fn begin(store: &MongoStore, base: Head) -> Result<MongoWriter> {
        layout::make(&store.mongo)?;
        let manifest = Some(store.manifest()?)
            .filter(|manifest| manifest.head == base)
            .ok_or(StoreError::Conflict)?;
        let write = store.mongo.next_number("writes")?;
        let (head, has_failed) = (store.take_lease(base, write)?, Arc::<AtomicBool>::default());
        let (renewer, flag) = (store.clone(), Arc::clone(&has_failed));
        let renew = move || {
            flag.fetch_or(matches!(renewer.renew_lease(write), Ok(false)), Ordering::Relaxed);
        };
        let writer = MongoWriter {
            store: store.clone(),
            base: manifest,
            salt: head.store,
            write,
            next_id: parts::ids_of(write).start.into(),
            state: Mutex::default(),
            has_failed,
            may_be_published: false,
            _heartbeat: Heartbeat::start(store.mongo.lease, renew),
        };
        head.unfinished
            .iter()
            .filter(|other| **other != write)
            .try_for_each(|other| store.undo(*other))?;
        head.unsettled.iter().try_for_each(|link| store.mark_files(link))?;
        Ok(writer)
    }

    fn reserve(&self, count: usize) -> i64 {
        self.next_id.fetch_add(count as i64, Ordering::Relaxed)
    }

    fn add(
        &self,
        collection: &'static str,
        header: RawDocumentBuf,
        body: &impl Serialize,
    ) -> Result<()> {
        let mut documents = Outgoing::new();
        parts::add(&mut documents, collection, header, body)?;
        let mut state = self.state.lock();
        state.bytes +=
            documents.iter().map(|(_, document)| document.as_bytes().len()).sum::<usize>();
        state.outgoing.extend(documents);
        if state.bytes > BATCH_BYTES { self.send(state) } else { Ok(()) }
    }

    fn add_all<T: Serialize>(
        &self,
        collection: &'static str,
        file: i64,
        bodies: impl IntoIterator<Item = T>,
    ) -> Result<()> {
        let workspace = self.store.workspace.as_str();
        let header = |id: i64| rawdoc! { "_id": id, "workspace": workspace, "file": file };
        bodies
            .into_iter()
            .zip(file..)
            .try_for_each(|(body, id)| self.add(collection, header(id), &body))
    }

    fn send(&self, mut state: MutexGuard<'_, State>) -> Result<()> {
        let outgoing = std::mem::take(&mut state.outgoing);
        state.bytes = 0;
        drop(state);
        if self.has_failed.load(Ordering::Relaxed) {
            return Err(StoreError::Conflict);
        }
        let mut batches: BTreeMap<&str, Vec<RawDocumentBuf>> = BTreeMap::new();
        outgoing.into_iter().for_each(|(collection, document)| {
            batches.entry(collection).or_default().push(document)
        });
        let outcome = batches
            .iter()
            .try_for_each(|(collection, documents)| self.store.mongo.insert(collection, documents));
        self.has_failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
        Ok(outcome?)
    }

    fn list(&self, path: &str, new: Option<ManifestEntry>) {
        let (mut state, kept) = (self.state.lock(), new.as_ref().map(|file| file.file));
        let old = match state.changed.insert(path.to_owned(), new) {
            Some(earlier) => earlier.map(|file| file.file),
            None => self.base.at_path(path).map(|file| file.file),
        };
        state.retired.extend(old.filter(|old| Some(*old) != kept));
    }

    fn keys(&self, contents: &Contents<'_>) -> Vec<Keys> {
        let (mut all, mut room) = (Vec::<Keys>::new(), 0);
        for (key, ordinals) in &contents.answers {
            for some in ordinals.chunks(MAX_ITEMS) {
                if room < some.len() {
                    all.push(Keys::default());
                    room = MAX_ITEMS;
                }
                room -= some.len();
                let last = all.last_mut().expect("there was no room at first");
                last.answers.push(key ^ self.salt);
                last.ordinals.push(some.iter().map(|ordinal| *ordinal as i32).collect());
            }
        }
        for (at, some) in contents.asks().chunks(MAX_ITEMS).enumerate() {
            all.resize_with(all.len().max(at + 1), Keys::default);
            all[at].asks = some.iter().map(|key| key ^ self.salt).collect();
        }
        all
    }

    /// Writes this revision's link, and returns the manifest of the whole revision.
    fn write_manifest(&self) -> Result<Manifest> {
        let (mut changes, mut state) = (Page::default(), self.state.lock());
        for (path, file) in std::mem::take(&mut state.changed) {
            match file {
                Some(file) => changes.listed.push(Arc::new(file)),
                None => changes.removed.push(path),
            }
        }
        changes.retired = std::mem::take(&mut state.retired);
        drop(state);
        let files = self.base.files_after(std::slice::from_ref(&changes));
        let starts_anew = self.base.chain.len() >= MAX_LINKS
            || changes.listed.len() + changes.removed.len() > files.len() / 2;
        let (listed, removed) =
            if starts_anew { (&files, &[][..]) } else { (&changes.listed, &changes.removed[..]) };
        let count = [listed.len(), removed.len(), changes.retired.len(), 1]
            .into_iter()
            .max()
            .unwrap_or(1)
            .div_ceil(MAX_ITEMS);
        let (first, revision) = (self.reserve(count), self.base.head.revision + 1);
        for at in 0..count {
            let page = Page {
                listed: chunk(listed, at),
                removed: chunk(removed, at),
                retired: chunk(&changes.retired, at),
            };
            let header = rawdoc! {
                "_id": first + at as i64, "workspace": self.store.workspace.as_str(),
                "revision": revision as i64,
            };
            self.add(MANIFESTS, header, &page)?;
        }
        self.send(self.state.lock())?;
        let mut chain = if starts_anew { Vec::new() } else { self.base.chain.clone() };
        chain.push(ManifestLink { revision: revision as i64, first, end: first + count as i64 });
        Ok(Manifest::new(Head { store: self.salt, revision }, chain, files))
    }
}

impl Writer for MongoWriter {
    fn put_contents(&self, entry: &FileEntry, contents: &Contents<'_>) -> Result<()> {
        let (texts, mentions, keys) =
            (pieces(contents.source), contents.mentions.chunks(MAX_ITEMS), self.keys(contents));
        let counts = [contents.records.len(), texts.len(), mentions.len(), keys.len()];
        let span = counts.into_iter().fold(1, usize::max);
        let file = self.reserve(span);
        self.add_all(RECORDS, file, contents.records)?;
        self.add_all(SOURCES, file, texts)?;
        self.add_all(MENTIONS, file, mentions.map(|mentions| Mentions { mentions }))?;
        self.add_all(KEYS, file, keys)?;
        let header = rawdoc! {
            "_id": file, "workspace": self.store.workspace.as_str(), "end": file + span as i64,
        };
        self.add(FILES, header, entry)?;
        let [records, sources, mentions, keys] = counts.map(|count| count as u32);
        let listed = ManifestEntry {
            path: entry.path.clone(),
            version: entry.version,
            file,
            records,
            sources,
            mentions,
            keys,
            flawed: entry.is_flawed(),
            stale: entry.stale.is_some(),
            amended: None,
            entry: entry.clone().into(),
        };
        self.list(&entry.path, Some(listed));
        Ok(())
    }

    fn amend(&self, entry: &FileEntry) -> Result<()> {
        if let Some(old) = self.base.of_version(entry.version) {
            let (flawed, stale, amended) =
                (entry.is_flawed(), entry.stale.is_some(), Some(Box::new(entry.clone())));
            self.list(&entry.path, Some(ManifestEntry { flawed, stale, amended, ..old.clone() }));
        }
        Ok(())
    }

    fn remove(&self, path: &str) -> Result<()> {
        self.list(path, None);
        Ok(())
    }

    fn publish(mut self: Box<Self>) -> Result<Head> {
        let manifest = Arc::new(self.write_manifest()?);
        let outcome = self.store.advance(self.write, &manifest.chain);
        self.may_be_published = !matches!(outcome, Err(StoreError::Conflict));
        outcome?;
        // The revision is valid without the cleanup, which the next writer repeats.
        drop(self.store.clean_up(&manifest.chain));
        Ok(self.store.remember(manifest).head)
    }
}

impl Drop for MongoWriter {
    fn drop(&mut self) {
        // If the server is unreachable, the lease expires and the next writer cleans up.
        if !self.may_be_published {
            drop(self.store.give_up_lease(self.write).and_then(|()| self.store.undo(self.write)));
        }
    }
}

fn pieces(mut text: &str) -> Vec<RawDocumentBuf> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(SOURCE_BYTES));
        pieces.push(rawdoc! { "text": piece });
    }
    pieces
}

fn chunk<T: Clone>(items: &[T], at: usize) -> Vec<T> {
    items.chunks(MAX_ITEMS).nth(at).unwrap_or_default().to_vec()
}
