//! Compares a listing of the disk with the store, to find the files that may have changed.

use std::collections::BTreeSet;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::stamps::Stamps;
use super::{SyncError, Syncer, read};
use crate::record::{FileVersion, path};
use crate::store::{Head, StoreError};
use crate::sync::scan::packs::{self, Pack};
use crate::sync::scan::{Found, FoundKind, OnFolder, Scope};

/// Hashing up to this many files is quicker than loading the stamps of the whole project.
const FEW_FILES: usize = 32;

/// How much of the store a sync may replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Changed files are read. The records of a mount that was not given this time are kept.
    CatchUp,
    /// Changed files are read. The records of a mount that was not given this time are removed.
    Update,
    /// Every file is extracted again.
    Full,
}

/// The work that a scan of the disk found.
pub struct Plan {
    /// The revision that the disk was compared with.
    pub base: Head,
    /// How much of the store the plan may replace.
    pub(super) reach: Reach,
    /// When the scan began.
    pub(super) started: SystemTime,
    /// Files that may have changed, each with the version that it had when it was last read.
    pub(super) suspects: Vec<(Found, Option<FileVersion>)>,
    /// The folders whose records have to be written, each with its version.
    pub(super) new_folders: Vec<(String, FileVersion)>,
    /// The paths whose records have to be removed.
    pub removed: Vec<String>,
    /// The stamps of the files. This is `None` if only a part of the project was scanned.
    pub(super) stamps: Option<Stamps>,
    /// The mounts that are in the store but were not given this time.
    pub absent_mounts: BTreeSet<String>,
    /// The folders that look like store assets or libraries.
    packs: Vec<Pack>,
}

/// What the last sync left to compare the disk with.
pub(super) struct Known {
    base: Head,
    /// The version that each file had when it was last seen on disk. For a file that has become
    /// unreadable, this is newer than the version of its records.
    stored: FxHashMap<String, FileVersion>,
    /// They are loaded at once only for a scan of the whole project.
    stamps: Option<Stamps>,
}

/// How much a plan would really change, found by hashing each file that may have changed.
#[derive(Default)]
pub struct Difference {
    /// The number of new or changed files.
    pub changed: usize,
    /// The number of removed files and folders.
    pub removed: usize,
}

impl Syncer<'_> {
    /// Scans the whole project, and compares it with the store.
    pub fn plan(&self, reach: Reach) -> Result<Plan, SyncError> {
        self.plan_within(reach, &Scope::whole(), &|_| {})
    }

    /// Scans only `scope`, and assumes that everything else is unchanged. `on_folder` is called for
    /// each folder that the scan enters.
    pub fn plan_within(
        &self,
        reach: Reach,
        scope: &Scope,
        on_folder: &OnFolder<'_>,
    ) -> Result<Plan, SyncError> {
        let started = SystemTime::now();
        let (found, known) = rayon::join(|| self.walk(scope, on_folder), || self.known(scope));
        Ok(self.compare(found?, known?, (reach, scope), started))
    }

    pub(super) fn walk(
        &self,
        scope: &Scope,
        on_folder: &OnFolder<'_>,
    ) -> Result<Vec<Found>, SyncError> {
        self.scanner.walk(scope, on_folder).map_err(|(path, cause)| SyncError::Io { path, cause })
    }

    /// Compares the files that a scan found with what is known of them.
    pub(super) fn compare(
        &self,
        mut found: Vec<Found>,
        Known { base, mut stored, stamps }: Known,
        (reach, scope): (Reach, &Scope),
        started: SystemTime,
    ) -> Plan {
        let mut stamps = stamps.or_else(|| (found.len() > FEW_FILES).then(|| self.stamps()));
        let untouched: Vec<_> = stored.extract_if(|path, _| !scope.touches(path)).collect();
        let paths =
            found.iter().map(|file| &file.path).chain(untouched.iter().map(|(path, _)| path));
        let folders = folders_above(paths.clone());
        let packs = packs::find(
            paths.map(String::as_str),
            folders.iter().copied(),
            &packs::verdicts(self.index_dir),
        );
        let new_folders =
            folders.into_iter().filter(|folder| scope.touches(folder)).filter_map(|folder| {
                let version = read::version(self.extractors, folder, &[b"folder"]);
                (stored.remove(folder) != Some(version) || reach == Reach::Full)
                    .then(|| (folder.to_owned(), version))
            });
        let new_folders = new_folders.collect();
        packs::mark_vendored(
            found.iter_mut().map(|file| (file.path.as_str(), &mut file.marks)),
            &packs,
        );

        let mut suspects = Vec::new();
        for file in found {
            let version = stored.remove(&file.path).filter(|_| reach != Reach::Full);
            let is_current = version.is_some_and(|version| match file.what {
                FoundKind::File(_) => {
                    stamps.as_mut().is_some_and(|stamps| stamps.confirm(&file, version))
                }
                _ => read::open(self.extractors, &file).version == version,
            });
            if !is_current {
                suspects.push((file, version));
            }
        }
        let (mut removed, mut absent_mounts) = (Vec::new(), BTreeSet::new());
        for path in stored.into_keys() {
            let absent_mount = self.scanner.absent_mount(&path).map(str::to_owned);
            if absent_mount.is_none() || reach != Reach::CatchUp {
                removed.push(path);
            }
            absent_mounts.extend(absent_mount);
        }
        let stamps = stamps.filter(|_| scope.is_whole());
        Plan { base, reach, started, suspects, new_folders, removed, stamps, absent_mounts, packs }
    }

    pub(super) fn known(&self, scope: &Scope) -> Result<Known, StoreError> {
        let snapshot = self.store.snapshot()?;
        let stale = snapshot
            .stale_files()?
            .into_iter()
            .filter_map(|file| Some((file.path, file.stale?.version)));
        Ok(Known {
            base: snapshot.head(),
            stored: snapshot.versions()?.into_iter().chain(stale).collect(),
            stamps: scope.is_whole().then(|| self.stamps()),
        })
    }

    fn stamps(&self) -> Stamps {
        Stamps::load(self.index_dir, self.extractors.fingerprint())
    }

    /// Counts what [`Syncer::apply`] would change, without changing anything.
    pub fn difference(&self, plan: &Plan) -> Difference {
        let differs = |(file, stored): &&(Found, Option<FileVersion>)| {
            stored.is_none_or(|stored| stored != read::open(self.extractors, file).version)
        };
        Difference {
            changed: plan.suspects.par_iter().filter(differs).count(),
            removed: plan.removed.len(),
        }
    }
}

impl Plan {
    /// Returns the paths of the indexed files that are now empty, as a file is in the middle of a
    /// save.
    pub fn emptied(&self) -> impl Iterator<Item = &str> {
        let is_empty =
            |file: &Found| matches!(file.what, FoundKind::File(stamp) if stamp.size == 0);
        self.suspects
            .iter()
            .filter(move |(file, stored)| stored.is_some() && is_empty(file))
            .map(|(file, _)| file.path.as_str())
    }

    /// Returns the packs. Those on which the plan may change the verdict count as not judged.
    pub fn packs(&self) -> Vec<Pack> {
        let adds_or_removes =
            !self.removed.is_empty() || self.suspects.iter().any(|(_, stored)| stored.is_none());
        let reopened = |pack: &Pack| {
            let is_inside = |(file, _): &(Found, _)| path::is_inside(&file.path, &pack.folder);
            let is_judged =
                pack.is_judged && !adds_or_removes && !self.suspects.iter().any(is_inside);
            Pack { is_judged, ..pack.clone() }
        };
        self.packs.iter().map(reopened).collect()
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.suspects.is_empty() && self.new_folders.is_empty() && self.removed.is_empty()
    }

    /// Whether the whole project was scanned, and not only the paths that a watcher was told of.
    pub fn is_whole(&self) -> bool {
        self.stamps.is_some()
    }

    /// Whether every file is to be extracted again.
    pub fn is_full(&self) -> bool {
        self.reach == Reach::Full
    }

    /// Returns the paths of the files that may have changed.
    pub fn suspects(&self) -> impl Iterator<Item = &str> {
        self.suspects.iter().map(|(file, _)| file.path.as_str())
    }
}

pub(super) fn folders_above<'a>(paths: impl Iterator<Item = &'a String>) -> BTreeSet<&'a str> {
    let mut folders = BTreeSet::from([path::ROOT]);
    for file in paths {
        // Stop at the first known folder, because the folders above it are known too.
        let _ = path::ancestors(file).all(|folder| !folder.is_empty() && folders.insert(folder));
    }
    folders
}
