//! Reads the files of a plan and publishes them as one revision.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Plan, Reach, SyncError, Syncer, read, schedule};
use crate::extract;
use crate::record::code::BAD_SYNTAX;
use crate::record::{Extraction, FileEntry, FileVersion, Origin, Stale, UnreadCause};
use crate::store::{self, Snapshot, Writer};
use crate::sync::scan::{Found, FoundKind};

/// Is told what a revision changes, before the revision is published. It is not called for a
/// store's first revision.
pub trait ChangeObserver: Sync {
    /// Reports one changed file. `old` is its entry in `base` and is `None` for an added file.
    /// `new` is `None` for a removed file. An error fails the sync.
    fn file(
        &self,
        base: &dyn Snapshot,
        old: Option<&FileEntry>,
        new: Option<(&FileEntry, &Extraction)>,
    ) -> store::Result<()>;

    /// Reports that there are no more files. Publishing the revision after `base` may still fail.
    fn finish(&self, base: &dyn Snapshot);
}

/// What applying a plan did.
#[derive(Default)]
pub struct Applied {
    /// The number of files whose records were extracted.
    pub extracted: usize,
    /// The files that could not be opened, as when another program has locked them. They should be
    /// tried again later.
    pub unopened: Vec<String>,
}

/// A revision that is being written.
struct Revision<'a> {
    writer: &'a dyn Writer,
    /// The previous revision, or `None` if this is the first.
    base: Option<&'a dyn Snapshot>,
    observer: Option<&'a dyn ChangeObserver>,
    /// Whether a file that has become unreadable keeps its earlier records.
    keeps_last_good: bool,
}

impl Syncer<'_> {
    /// Reads the plan's files, and publishes a revision if anything differs. The caller must hold
    /// the index folder's lock. `on_file` gets the number of files done and the total.
    pub fn apply(
        &self,
        mut plan: Plan,
        observer: Option<&dyn ChangeObserver>,
        on_file: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Applied, SyncError> {
        let writer = self.store.writer(plan.base)?;
        let base = (plan.base.revision > 0).then(|| self.store.snapshot()).transpose()?;
        let revision = Revision {
            writer: writer.as_ref(),
            base: base.as_deref(),
            observer,
            keeps_last_good: plan.reach != Reach::Full,
        };
        plan.removed.iter().try_for_each(|path| revision.remove(path))?;
        for (folder, version) in &plan.new_folders {
            let extraction = extract::folder(folder);
            revision.put(FileEntry::of(&extraction, *version, Origin::Own), &extraction)?;
        }
        let (done, extracted) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let settle = |(file, stored): &'_ (Found, Option<FileVersion>)| -> store::Result<_> {
            let opened = read::open(self.extractors, file);
            let (version, is_repeatable) = (opened.version, opened.is_repeatable);
            if *stored != Some(version) {
                let (entry, extraction) =
                    read::extract(self.extractors, self.scanner.root(), file, opened);
                revision.put(entry, &extraction)?;
                extracted.fetch_add(1, Ordering::Relaxed);
            }
            on_file(done.fetch_add(1, Ordering::Relaxed) + 1, plan.suspects.len());
            Ok(is_repeatable.then_some(version))
        };
        let settled = schedule::each(
            &plan.suspects,
            |(file, _)| if let FoundKind::File(stamp) = file.what { stamp.size } else { 0 },
            |(file, _)| read::memory_for(self.extractors, file),
            |suspect| settle(suspect).map(|version| (&suspect.0, version)),
        )?;
        let mut applied = Applied { extracted: extracted.into_inner(), unopened: Vec::new() };
        if applied.extracted + plan.removed.len() + plan.new_folders.len() > 0
            || plan.reach == Reach::Full
        {
            observer
                .zip(base)
                .into_iter()
                .for_each(|(observer, base)| observer.finish(base.as_ref()));
            writer.publish()?;
        }
        for (file, version) in settled {
            match version {
                Some(version) => plan
                    .stamps
                    .iter_mut()
                    .for_each(|stamps| stamps.insert(file, version, plan.started)),
                None => applied.unopened.push(file.path.clone()),
            }
        }
        let saved = plan.stamps.map_or(Ok(()), |stamps| stamps.save(self.index_dir));
        saved.map_err(|cause| SyncError::Io { path: self.index_dir.to_owned(), cause })?;
        Ok(applied)
    }
}

impl Revision<'_> {
    fn put(&self, entry: FileEntry, extraction: &Extraction) -> store::Result<()> {
        let old = self.old(&entry.path)?;
        let unreadable =
            entry.unread.as_ref().filter(|unread| unread.cause == UnreadCause::Unreadable);
        // A map or data file that is cut off is read as plain text.
        let fell_back_to_text = entry.format == crate::record::Format::Text
            && old.as_ref().is_some_and(|old| old.format != crate::record::Format::Text);
        let bad_syntax = entry
            .problems
            .iter()
            .find(|problem| fell_back_to_text && problem.code == BAD_SYNTAX.name);
        let failure = unreadable
            .map(|unread| unread.detail.clone())
            .or(bad_syntax.map(|problem| problem.message.clone()));
        let last_good = old
            .as_ref()
            .filter(|old| self.keeps_last_good && old.unread.is_none() && !old.is_folder());
        // A half-saved file will be whole in a moment. Keep its last good records, so that links to
        // it do not break in the meantime.
        if let Some((reason, last_good)) = failure.zip(last_good) {
            let stale = Some(Stale { version: entry.version, reason });
            return self.writer.amend(&FileEntry {
                stale,
                problems: entry.problems,
                ..last_good.clone()
            });
        }
        self.notify_observer(old.as_ref(), Some((&entry, extraction)))?;
        self.writer.put(&entry, extraction)
    }

    fn remove(&self, path: &str) -> store::Result<()> {
        self.notify_observer(self.old(path)?.as_ref(), None)?;
        self.writer.remove(path)
    }

    fn old(&self, path: &str) -> store::Result<Option<FileEntry>> {
        self.base.map_or(Ok(None), |base| base.file_at(path))
    }

    fn notify_observer(
        &self,
        old: Option<&FileEntry>,
        new: Option<(&FileEntry, &Extraction)>,
    ) -> store::Result<()> {
        self.observer
            .zip(self.base)
            .map_or(Ok(()), |(observer, base)| observer.file(base, old, new))
    }
}
