//! The records of one revision, fetched a page at a time and kept.
//!
//! An error from the store does not interrupt the many small lookups of a query. They find nothing,
//! and [`Graph::finish`] returns the first error at the end.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lines, Node, NodeKey};
use crate::record::{FileEntry, FileVersion, Key, Kind, Mention, Ordinal, path};
use crate::store::{self, Documents, PAGE_RECORDS, Snapshot, StoreError};

/// Reads the records of one revision, and keeps what it has read.
pub struct Graph<'a> {
    /// The revision. Reading it directly bypasses `hidden` and `deadline`.
    pub snapshot: &'a dyn Snapshot,
    failure: RefCell<Option<StoreError>>,
    /// Every lookup after this time fails, which ends a query that takes too long.
    pub deadline: Option<Instant>,
    /// Every lookup fails once this is set, which ends a query that nobody waits for.
    pub is_cancelled: Arc<AtomicBool>,
    /// Counts the lookups of records that are in memory. Only some of them look at the clock.
    lookups: Cell<u32>,
    /// The files to act as if the project did not have, such as private ones.
    pub hidden: FxHashSet<FileVersion>,
    files: Cache<FileVersion, Option<Rc<FileEntry>>>,
    paths: Cache<String, Option<FileVersion>>,
    listing: Cache<(), Rc<[(String, FileVersion)]>>,
    pages: Cache<(FileVersion, u32), Rc<Documents>>,
    nodes: Cache<NodeKey, Option<Node>>,
    families: Cache<FileVersion, Rc<FxHashMap<Ordinal, Vec<Node>>>>,
    answers: Cache<Key, Rc<[NodeKey]>>,
    mentions: Cache<FileVersion, Rc<[Mention]>>,
    sources: Cache<FileVersion, Rc<str>>,
    lines: Cache<FileVersion, Rc<Lines>>,
    popularities: Cache<(Key, Key), (u32, u32)>,
}

/// A cache whose `make` may use the cache itself, as recursive lookups do.
pub struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// The value for a key, which `make` computes the first time.
    pub fn get_or(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = make();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }

    /// As [`Cache::get_or`], for values too large to keep one for every record of a project.
    pub fn get_or_among(&self, limit: usize, key: K, make: impl FnOnce() -> V) -> V {
        if self.0.borrow().len() > limit {
            self.0.borrow_mut().clear();
        }
        self.get_or(key, make)
    }

    /// As [`Cache::get_or`], but a lookup that leads back to itself gets `on_cycle`.
    pub fn get_or_guarded(&self, key: K, on_cycle: V, make: impl FnOnce() -> V) -> V
    where
        K: Clone,
    {
        self.get_or(key.clone(), || {
            self.0.borrow_mut().insert(key, on_cycle);
            make()
        })
    }
}

impl<'a> Graph<'a> {
    /// A graph that has read nothing yet.
    pub fn new(snapshot: &'a dyn Snapshot) -> Graph<'a> {
        Graph {
            snapshot,
            failure: RefCell::default(),
            deadline: None,
            is_cancelled: Arc::default(),
            lookups: Cell::new(0),
            hidden: FxHashSet::default(),
            files: Cache::default(),
            paths: Cache::default(),
            listing: Cache::default(),
            pages: Cache::default(),
            nodes: Cache::default(),
            families: Cache::default(),
            answers: Cache::default(),
            mentions: Cache::default(),
            sources: Cache::default(),
            lines: Cache::default(),
            popularities: Cache::default(),
        }
    }

    /// Fails if any lookup did, in which case what was found is incomplete.
    pub fn finish(&self) -> store::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Reads from the store directly. A failure is kept for [`Graph::finish`].
    pub fn read<T: Default>(&self, read: impl FnOnce(&dyn Snapshot) -> store::Result<T>) -> T {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline)
            || self.is_cancelled.load(Ordering::Relaxed);
        self.or_empty(if is_late { Err(StoreError::TooSlow) } else { read(self.snapshot) })
    }

    fn or_empty<T: Default>(&self, outcome: store::Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            self.failure.borrow_mut().get_or_insert(error);
            T::default()
        })
    }

    /// The entry of a file.
    pub fn file(&self, version: FileVersion) -> Option<Rc<FileEntry>> {
        let read = || {
            self.read(|snapshot| snapshot.file(version)).filter(|_| !self.hidden.contains(&version))
        };
        self.files.get_or(version, || read().map(Rc::new))
    }

    /// Every file and folder, in order of path.
    pub fn files(&self) -> Vec<FileEntry> {
        self.visible(self.read(|snapshot| snapshot.files()), |file| file.version)
    }

    fn visible<T>(&self, mut items: Vec<T>, version: fn(&T) -> FileVersion) -> Vec<T> {
        items.retain(|item| !self.hidden.contains(&version(item)));
        items
    }

    /// Every path, in order.
    pub fn listing(&self) -> Rc<[(String, FileVersion)]> {
        self.listing.get_or((), || {
            self.visible(self.read(|snapshot| snapshot.versions()), |(_, version)| *version).into()
        })
    }

    /// The files that have a problem or were not read.
    pub fn flawed_files(&self) -> Vec<FileEntry> {
        self.visible(self.read(|snapshot| snapshot.flawed_files()), |file| file.version)
    }

    /// The files that cannot be read now, and keep the records of an earlier version.
    pub fn stale_files(&self) -> Vec<FileEntry> {
        self.visible(self.read(|snapshot| snapshot.stale_files()), |file| file.version)
    }

    /// The record of the file or folder at a path.
    pub fn at_path(&self, path: &str) -> Option<Node> {
        let version = self.paths.get_or(path.to_owned(), || {
            self.read(|snapshot| snapshot.file_at(path)).map(|file| file.version)
        });
        let in_other_spelling = || {
            let namesakes = path::other_spelling(path).map(|_| self.answering(&Key::file(path)))?;
            namesakes
                .into_iter()
                .find(|file| file.is_file() && path::composed(&file.path) == path::composed(path))
        };
        version.map_or_else(in_other_spelling, |version| self.node((version, 0)))
    }

    /// The folder of the nearest `project.godot`.
    pub fn godot_root<'p>(&self, file: &'p str) -> Option<&'p str> {
        path::ancestors(file).find(|folder| self.inside(folder, "project.godot").is_some())
    }

    /// The file or folder at a path that starts in `folder`.
    pub fn inside(&self, folder: &str, relative: &str) -> Option<Node> {
        self.at_path(&path::join(folder, relative)?)
    }

    /// The record with a key.
    pub fn node(&self, (version, ordinal): NodeKey) -> Option<Node> {
        self.lookups.set(self.lookups.get().wrapping_add(1));
        if self.lookups.get().is_multiple_of(1024) {
            self.read(|_| Ok(()));
        }
        (self.failure.borrow().is_none() && ordinal < self.file(version)?.record_count())
            .then_some(())?;
        self.nodes.get_or((version, ordinal), || {
            let (file, page) = (self.file(version)?, ordinal / PAGE_RECORDS);
            let documents = self.pages.get_or((version, page), || {
                Rc::new(self.read(|snapshot| snapshot.records(version, page..page + 1)))
            });
            let record =
                self.or_empty(documents.decode((ordinal % PAGE_RECORDS) as usize).map(Some))?;
            Some(Node::new(record, file, ordinal))
        })
    }

    /// The record of the file that a record is in.
    pub fn file_of(&self, node: &Node) -> Node {
        self.node((node.version(), 0)).unwrap_or_else(|| node.clone())
    }

    /// A file's records in order. They are not kept, so that a pass over everything needs little
    /// memory.
    pub fn scan(&self, version: FileVersion) -> impl Iterator<Item = Node> + use<'_, 'a> {
        self.scan_from(version, 0)
    }

    /// As [`Graph::scan`], beginning at the record `first`.
    pub fn scan_from(
        &self,
        version: FileVersion,
        first: Ordinal,
    ) -> impl Iterator<Item = Node> + use<'_, 'a> {
        const PAGES_AT_ONCE: u32 = 4;
        let file = self.file(version);
        let pages = file.as_ref().map_or(0, |file| file.record_count().div_ceil(PAGE_RECORDS));
        (first / PAGE_RECORDS..pages).step_by(PAGES_AT_ONCE as usize).flat_map(move |page| {
            let records = self
                .read(|snapshot| snapshot.records(version, page..page + PAGES_AT_ONCE))
                .decode_all();
            let file = file.clone();
            let numbered = self
                .or_empty(records)
                .into_iter()
                .zip(page * PAGE_RECORDS..)
                .filter(move |(_, ordinal)| *ordinal >= first);
            numbered.filter_map(move |(record, ordinal)| {
                Some(Node::new(record, file.clone()?, ordinal))
            })
        })
    }

    /// The record or folder that a record is in.
    pub fn parent(&self, node: &Node) -> Option<Node> {
        match node.parent_ordinal {
            Some(ordinal) => self.node((node.version(), ordinal)),
            None => self.at_path(node.parent.as_ref()?.as_str()),
        }
    }

    /// The record, and those around it up to its file.
    pub fn lineage(&self, node: &Node) -> impl Iterator<Item = Node> + use<'_, 'a> {
        let above = |node: &Node| self.node((node.version(), node.parent_ordinal?));
        std::iter::successors(Some(node.clone()), above).take(node.file().record_count() as usize)
    }

    /// The records whose `parent` this is.
    pub fn children(&self, node: &Node) -> Vec<Node> {
        if node.kind == Kind::Folder {
            let own = if node.path == path::ROOT { "" } else { &node.path };
            let listing = self.listing();
            let inside =
                listing.iter().filter(|(path, _)| path::folder(path) == own && path != path::ROOT);
            return inside.filter_map(|(_, version)| self.node((*version, 0))).collect();
        }
        let family = self.families.get_or(node.version(), || {
            let mut by_parent: FxHashMap<Ordinal, Vec<Node>> = FxHashMap::default();
            for child in self.scan(node.version()) {
                child
                    .parent_ordinal
                    .into_iter()
                    .for_each(|parent| by_parent.entry(parent).or_default().push(child.clone()));
            }
            Rc::new(by_parent)
        });
        family.get(&node.ordinal()).cloned().unwrap_or_default()
    }

    /// Everything in a record, each record before what is in it.
    pub fn descendants(&self, node: &Node) -> Vec<Node> {
        let (mut found, mut waiting) = (Vec::new(), vec![node.clone()]);
        while let Some(next) = waiting.pop() {
            waiting.extend(self.children(&next).into_iter().rev().filter(|child| child != node));
            found.push(next);
        }
        found.split_off(1)
    }

    /// As [`Graph::answering`], without reading the records.
    pub fn answering_keys(&self, key: &Key) -> Rc<[NodeKey]> {
        self.answers.get_or(key.clone(), || self.read(|snapshot| snapshot.answering(key)).into())
    }

    /// The records that answer to a key, in order of path. The caller checks that they are what it
    /// wants.
    pub fn answering(&self, key: &Key) -> Vec<Node> {
        self.answering_keys(key).iter().filter_map(|found| self.node(*found)).collect()
    }

    /// The records of one file that answer to a key.
    pub fn answering_in(&self, key: &Key, version: FileVersion) -> Vec<Node> {
        self.answering_keys(key)
            .iter()
            .filter(|found| found.0 == version)
            .filter_map(|found| self.node(*found))
            .collect()
    }

    /// The files that have a mention which asks for a key.
    pub fn mentioning(&self, key: &Key) -> Vec<FileVersion> {
        self.visible(self.read(|snapshot| snapshot.mentioning(key)), |version| *version)
    }

    /// All mentions in a file.
    pub fn mentions(&self, version: FileVersion) -> Rc<[Mention]> {
        self.mentions.get_or(version, || self.read(|snapshot| snapshot.mentions(version)).into())
    }

    /// As [`Graph::mentions`], for a pass over everything: they are not kept.
    pub fn mentions_once(&self, version: FileVersion) -> Vec<Mention> {
        self.read(|snapshot| snapshot.mentions(version))
    }

    /// The text of the record's whole file.
    pub fn source(&self, node: &Node) -> Rc<str> {
        self.sources
            .get_or(node.version(), || self.read(|snapshot| snapshot.source(node.version())).into())
    }

    /// The text of a file, by line.
    pub fn lines(&self, version: FileVersion) -> Rc<Lines> {
        self.lines.get_or(version, || {
            Rc::new(Lines::of(self.sources.get_or(version, || self.source_once(version).into())))
        })
    }

    /// As [`Graph::source`], for a pass over everything: it is not kept.
    pub fn source_once(&self, version: FileVersion) -> String {
        self.read(|snapshot| snapshot.source(version))
    }

    /// About how many other files name a record. Records of the same name share the count.
    pub fn popularity(&self, node: &Node) -> f32 {
        let answered = if node.is_file() { Key::file(&node.path) } else { Key::name(&node.name) };
        let count = || self.read(|snapshot| snapshot.popularity(&node.mention_key(), &answered));
        let (mentioning, answering) =
            self.popularities.get_or_among(1000, (node.mention_key(), answered.clone()), count);
        mentioning as f32 / answering.max(1) as f32
    }
}
