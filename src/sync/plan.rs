//! Compares the disk with the store, opening no file.

use std::collections::BTreeSet;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::stamps::Stamps;
use super::{SyncError, Syncer, read};
use crate::record::{FileVersion, path};
use crate::store::{Head, StoreError};
use crate::sync::scan::{Found, FoundKind, OnFolder, Scope};

/// Hashing this many files costs less than loading the stamps of all.
const FEW_FILES: usize = 32;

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
    pub(super) reach: Reach,
    pub(super) started: SystemTime,
    /// Files that may have changed, each with the version that it had when it was last read.
    pub(super) suspects: Vec<(Found, Option<FileVersion>)>,
    pub(super) new_folders: Vec<(String, FileVersion)>,
    pub removed: Vec<String>,
    /// The stamps that still hold, after a look at everything.
    pub(super) stamps: Option<Stamps>,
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
        self.plan_within(reach, &Scope::whole(), &|_| {})
    }

    /// What lies outside the scope is taken to be unchanged.
    pub fn plan_within(
        &self,
        reach: Reach,
        scope: &Scope,
        on_folder: &OnFolder<'_>,
    ) -> Result<Plan, SyncError> {
        let started = SystemTime::now();
        let load_stamps = || Stamps::load(self.index_dir, self.extractors.fingerprint());
        let known = || Ok::<_, StoreError>((self.last_read()?, scope.is_whole().then(load_stamps)));
        let (found, known) = rayon::join(|| self.scanner.walk(scope, on_folder), known);
        let found = found.map_err(|(path, cause)| SyncError::Io { path, cause })?;
        let ((base, mut stored), old_stamps) = known?;
        let mut old_stamps = old_stamps.or_else(|| (found.len() > FEW_FILES).then(load_stamps));

        let untouched: Vec<_> = stored.extract_if(|path, _| !scope.touches(path)).collect();
        let paths =
            found.iter().map(|file| &file.path).chain(untouched.iter().map(|(path, _)| path));
        let new_folders = folders_above(paths)
            .into_iter()
            .filter(|folder| scope.touches(folder))
            .filter_map(|folder| {
                let version = read::version(self.extractors, folder, &[b"folder"]);
                (stored.remove(folder) != Some(version) || reach == Reach::Full)
                    .then(|| (folder.to_owned(), version))
            });
        let new_folders = new_folders.collect();

        let mut stamps = Stamps::new(self.extractors.fingerprint());
        let mut suspects = Vec::new();
        for file in found {
            let version = stored.remove(&file.path).filter(|_| reach != Reach::Full);
            let is_current = version.is_some_and(|version| match file.what {
                FoundKind::File(_) => old_stamps
                    .as_mut()
                    .is_some_and(|old| old.carry_over(&file, version, &mut stamps)),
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
        let stamps = scope.is_whole().then_some(stamps);
        Ok(Plan { base, reach, started, suspects, new_folders, removed, stamps, absent_mounts })
    }

    /// Each file's version as it was last seen on disk, which for a stale file is not that of its records.
    fn last_read(&self) -> Result<(Head, FxHashMap<String, FileVersion>), StoreError> {
        let snapshot = self.store.snapshot()?;
        let stale = snapshot
            .stale_files()?
            .into_iter()
            .filter_map(|file| Some((file.path, file.stale?.version)));
        Ok((snapshot.head(), snapshot.versions()?.into_iter().chain(stale).collect()))
    }

    /// What [`Syncer::apply`] would do.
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
    /// The known files that now hold nothing.
    pub fn emptied(&self) -> impl Iterator<Item = &str> {
        let is_empty =
            |file: &Found| matches!(file.what, FoundKind::File(stamp) if stamp.size == 0);
        self.suspects
            .iter()
            .filter(move |(file, stored)| stored.is_some() && is_empty(file))
            .map(|(file, _)| file.path.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.suspects.is_empty() && self.new_folders.is_empty() && self.removed.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.reach == Reach::Full
    }

    pub fn suspects(&self) -> impl Iterator<Item = &str> {
        self.suspects.iter().map(|(file, _)| file.path.as_str())
    }
}

fn folders_above<'a>(paths: impl Iterator<Item = &'a String>) -> BTreeSet<&'a str> {
    let mut folders = BTreeSet::from([path::ROOT]);
    for file in paths {
        // Once a folder is known, so are those above it.
        let _ = path::ancestors(file).all(|folder| !folder.is_empty() && folders.insert(folder));
    }
    folders
}
