//! Brings the store in line with the disk.
//!
//! What is on disk decides. A file whose stamp is unchanged is not opened; any other is hashed, and extracted only if
//! its bytes differ from those in the store.

mod command;
mod read;
mod stamps;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::extract::{self, Extractors, Format};
use crate::record::{FileEntry, FileVersion, Origin, path};
use crate::scan::{Found, FoundKind, Scanner};
use crate::store::{Head, Store, StoreError};
use stamps::Stamps;

#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

pub struct Syncer<'a> {
    pub scanner: &'a Scanner,
    pub extractors: &'a Extractors,
    pub store: &'a dyn Store,
    pub index_dir: &'a Path,
}

/// How much of the store a run puts in question.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Changed files. Those of a mount that was not given this time stay.
    CatchUp,
    /// Changed files, and those of a mount that was not given go.
    Update,
    /// Every file is extracted again.
    Full,
}

/// What a look at the disk found to do.
pub struct Plan {
    pub base: Head,
    reach: Reach,
    started: SystemTime,
    /// Files that may have changed, each with its version in the store.
    suspects: Vec<(Found, Option<FileVersion>)>,
    new_folders: Vec<(String, FileVersion)>,
    removed: Vec<String>,
    /// The stamps that still hold.
    stamps: Stamps,
    /// Mounts that the store has and this run was not given.
    pub absent_mounts: BTreeSet<String>,
}

/// How a plan differs from the store, with each suspect hashed.
#[derive(Default)]
pub struct Difference {
    pub changed: usize,
    pub removed: usize,
}

impl Syncer<'_> {
    pub fn plan(&self, reach: Reach) -> Result<Plan, SyncError> {
        let started = SystemTime::now();
        let known = || -> Result<_, StoreError> {
            let snapshot = self.store.snapshot()?;
            let versions: FxHashMap<String, FileVersion> = snapshot.versions()?.into_iter().collect();
            Ok((snapshot.head(), versions, Stamps::load(self.index_dir, self.extractors.fingerprint())))
        };
        let (found, known) = rayon::join(|| self.scanner.walk(), known);
        let found = found.map_err(|(path, cause)| SyncError::Io { path, cause })?;
        let (base, mut stored, mut old_stamps) = known?;

        let mut folders: BTreeSet<&str> = BTreeSet::from([path::ROOT]);
        for file in &found {
            // Once a folder is known, so are those above it.
            let _ = path::ancestors(&file.path).all(|folder| !folder.is_empty() && folders.insert(folder));
        }
        let new_folders = folders.into_iter().filter_map(|folder| {
            let version = read::version(self.extractors, folder, &[b"folder"]);
            (stored.remove(folder) != Some(version) || reach == Reach::Full).then(|| (folder.to_owned(), version))
        });
        let new_folders = new_folders.collect();

        let mut stamps = Stamps::new(self.extractors.fingerprint());
        let mut suspects = Vec::new();
        for file in found {
            let version = stored.remove(&file.path).filter(|_| reach != Reach::Full);
            let is_current = version.is_some_and(|version| match file.what {
                FoundKind::File(_) => old_stamps.carry_over(&file, version, &mut stamps),
                _ => read::open(self.extractors, &file).version == version,
            });
            if !is_current {
                suspects.push((file, version));
            }
        }
        let mut plan = Plan {
            base,
            reach,
            started,
            suspects,
            new_folders,
            removed: Vec::new(),
            stamps,
            absent_mounts: BTreeSet::new(),
        };
        for path in stored.into_keys() {
            let absent_mount = self.scanner.absent_mount(&path).map(str::to_owned);
            if absent_mount.is_none() || reach != Reach::CatchUp {
                plan.removed.push(path);
            }
            plan.absent_mounts.extend(absent_mount);
        }
        Ok(plan)
    }

    /// What [`Syncer::apply`] would do.
    pub fn difference(&self, plan: &Plan) -> Difference {
        let differs =
            |(file, stored): &&(Found, Option<FileVersion>)| *stored != Some(read::open(self.extractors, file).version);
        Difference { changed: plan.suspects.par_iter().filter(differs).count(), removed: plan.removed.len() }
    }

    /// Publishes a revision if anything differs, and gives the number of files extracted. The caller holds the
    /// index folder's lock. `on_file` is told how many files are done, of how many.
    pub fn apply(&self, mut plan: Plan, on_file: &(dyn Fn(usize, usize) + Sync)) -> Result<usize, SyncError> {
        let writer = self.store.writer(plan.base)?;
        plan.removed.iter().try_for_each(|path| writer.remove(path))?;
        for (folder, version) in &plan.new_folders {
            let extraction = extract::folder(folder);
            writer.put(&FileEntry::of(&extraction, *version, Origin::Own), &extraction)?;
        }
        // The largest go first, so that no core is left alone with one at the end.
        plan.suspects.sort_by_key(|(file, _)| {
            std::cmp::Reverse(if let FoundKind::File(stamp) = file.what { stamp.size } else { 0 })
        });
        let (done, extracted) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let settle = |(file, stored): &'_ (Found, Option<FileVersion>)| -> Result<_, StoreError> {
            let opened = read::open(self.extractors, file);
            let (version, is_repeatable) = (opened.version, opened.is_repeatable);
            if *stored != Some(version) {
                let bytes = match &opened.format {
                    Format::Foreign(reader) => command::run(reader, self.scanner.root(), &file.disk_path),
                    _ => Ok(opened.bytes),
                };
                let extraction = bytes.map_or_else(
                    |unread| extract::unread_file(&file.path, unread),
                    |bytes| self.extractors.extract(&file.path, &opened.format, bytes),
                );
                writer
                    .put(&FileEntry::of(&extraction, version, file.marks.origin(extraction.generated)), &extraction)?;
                extracted.fetch_add(1, Ordering::Relaxed);
            }
            on_file(done.fetch_add(1, Ordering::Relaxed) + 1, plan.suspects.len());
            Ok(is_repeatable.then_some(version))
        };
        let settled = plan.suspects.iter().par_bridge().map(|suspect| Ok((&suspect.0, settle(suspect)?)));
        let settled: Vec<_> = settled.collect::<Result<_, StoreError>>()?;
        let extracted = extracted.into_inner();
        if extracted + plan.removed.len() + plan.new_folders.len() > 0 || plan.reach == Reach::Full {
            writer.publish()?;
        }
        for (file, version) in settled {
            version.into_iter().for_each(|version| plan.stamps.insert(file, version, plan.started));
        }
        plan.stamps.save(self.index_dir).map_err(|cause| SyncError::Io { path: self.index_dir.to_owned(), cause })?;
        Ok(extracted)
    }
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.suspects.is_empty() && self.new_folders.is_empty() && self.removed.is_empty()
    }
}
